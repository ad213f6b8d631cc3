//! The values of creatures of the types that a program adds. Their records are the program's own.

use terrane_store::{Heap, Store};
use terrane_world::Custom;

use crate::error::LoadError;

/// Reads and writes those values, by the name of their type.
pub trait CustomRecords: Sync {
    /// The result is `None` if the type is not registered. The creature then stays in the save, unloaded.
    fn load(&self, store: &Store, type_name: &str, key: &[u8])
    -> Result<Option<Custom>, LoadError>;

    /// Writes the value under `key`, if it has changed or `is_forced`.
    fn save(&self, heap: &mut Heap, custom: &mut Custom, key: &[u8], is_forced: bool);

    fn delete(&self, heap: &mut Heap, type_name: &str, key: &[u8]);
}
