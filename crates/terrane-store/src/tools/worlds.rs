//! How the tools learn which world a record belongs to. Only the program knows what its keys mean.

use std::cell::RefCell;

use super::snapshot::Snapshot;
use crate::segment::Merge;
use crate::{Record, Result};

/// The worlds of one save.
pub trait Worlds {
    /// The name of each.
    fn names(&self) -> Vec<&str>;
    /// The name of the world that a record belongs to, unless it belongs to the whole shard.
    fn world_of(&self, type_name: &str, key: &[u8]) -> Option<&str>;
    /// Where such a record is, in words for a message.
    fn place_of(&self, type_name: &str, key: &[u8]) -> Option<String>;
}

/// Finds the [`Worlds`] of a save, which may be damaged.
pub type ReadWorlds = fn(SaveReader<'_>) -> Box<dyn Worlds>;

/// Reads the records of a save that no server has to have open.
#[derive(Clone, Copy)]
pub struct SaveReader<'a>(pub(super) &'a Snapshot);

impl SaveReader<'_> {
    /// Hands `visit` each record of a type, in the order of their keys. A corrupt index hides some:
    /// that is an error, once the others have been visited.
    pub fn visit<R: Record>(self, mut visit: impl FnMut(&[u8], Result<R>)) -> Result<()> {
        let is_its_name = |name: &str| name == R::NAME || R::ALIASES.contains(&name);
        let Some(ty) = self.0.manifest.types.iter().find(|ty| is_its_name(&ty.name)) else {
            return Ok(());
        };
        let readers = self.0.readers()?;
        let holes = RefCell::default();
        let mut entries = Merge::around_holes(&readers, ty.hash, &holes)?;
        while let Some(entry) = entries.next()? {
            if !entry.is_tombstone() {
                visit(entry.key(), entry.decode());
            }
        }
        match holes.take().into_iter().next() {
            Some(hole) => Err(hole.problem),
            None => Ok(()),
        }
    }
}
