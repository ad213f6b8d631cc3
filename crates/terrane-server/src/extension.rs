//! Saved types that a program built on the `terrane` library adds: entities and global systems.
//!
//! An added entity is a creature with a [`Behaviour`]. The creature's record names the behaviour's
//! type, and the behaviour has a record of its own. A creature whose type is not registered is not
//! loaded, and both records stay as they are.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use terrane_plugins::BuiltIn;
use terrane_records::{CustomRecords, LoadError};
use terrane_store::{Heap, Registry, Store};
use terrane_world::Custom;

use crate::game::EntityContext;
use crate::global::Global;

/// Every added type.
#[derive(Clone)]
pub struct Extensions {
    /// The server's own record types and the added ones.
    pub registry: Registry,
    /// The kinds of entity.
    pub behaviours: Vec<BehaviourType>,
    /// Loads each system, at start-up.
    pub systems: Vec<LoadSystem>,
    /// The plugins that are compiled into the program.
    pub plugins: Vec<Arc<dyn BuiltIn>>,
}

/// Reads a system from the store, or makes a new one.
pub type LoadSystem = fn(&Store) -> terrane_store::Result<Box<dyn GlobalSystem>>;

/// Reads the behaviour under a key.
pub type LoadBehaviour = fn(&Store, &[u8]) -> terrane_store::Result<Option<Box<dyn Behaviour>>>;

/// How to find, load and delete one type of [`Behaviour`].
#[derive(Clone, Copy)]
pub struct BehaviourType {
    /// The name of its record.
    pub name: &'static str,
    /// Earlier names.
    pub aliases: &'static [&'static str],
    /// Runs on the background pool.
    pub load: LoadBehaviour,
    /// Removes the record under a key.
    pub delete: fn(&mut Heap, &[u8]),
}

/// The added state and code of one entity.
pub trait Behaviour: Any + Send {
    /// One step of each tick. It must contain its own panics.
    fn tick(&mut self, entity: &mut EntityContext<'_, '_>);

    /// Writes the state under `key`, if it has changed or `is_forced`.
    fn capture(&mut self, key: &[u8], heap: &mut Heap, is_forced: bool);
}

/// Added state and code on the global tick.
pub trait GlobalSystem: Send {
    /// Part of each global tick. It must contain its own panics.
    fn tick(&mut self, global: &Global);

    /// Writes the state, if it has changed.
    fn capture(&mut self, heap: &mut Heap);
}

/// The added types of entity, as the records need them.
pub(crate) struct BehaviourTable {
    types: Vec<BehaviourType>,
    /// The unregistered types that the log has named.
    unknown: Mutex<FxHashSet<String>>,
}

impl Default for Extensions {
    fn default() -> Self {
        Self {
            registry: terrane_records::registry(),
            behaviours: Vec::new(),
            systems: Vec::new(),
            plugins: Vec::new(),
        }
    }
}

impl BehaviourType {
    pub(crate) fn custom(self, behaviour: Box<dyn Behaviour>) -> Custom {
        Custom { type_name: self.name, value: Some(Box::new(behaviour)), stored_in: None }
    }
}

impl BehaviourTable {
    pub(crate) fn new(extensions: &Extensions) -> Self {
        Self { types: extensions.behaviours.clone(), unknown: Mutex::default() }
    }

    fn find(&self, name: &str) -> Option<BehaviourType> {
        self.types.iter().find(|kind| kind.name == name || kind.aliases.contains(&name)).copied()
    }
}

impl CustomRecords for BehaviourTable {
    fn load(
        &self,
        store: &Store,
        type_name: &str,
        key: &[u8],
    ) -> Result<Option<Custom>, LoadError> {
        let Some(kind) = self.find(type_name) else {
            if self.unknown.lock().insert(type_name.to_owned()) {
                tracing::warn!(
                    "Entities of the unknown type {type_name:?} stay in the save, unloaded"
                );
            }
            return Ok(None);
        };
        let missing = || LoadError::Unknown(format!("a mob that lacks its record {type_name:?}"));
        Ok(Some(kind.custom((kind.load)(store, key)?.ok_or_else(missing)?)))
    }

    fn save(&self, heap: &mut Heap, custom: &mut Custom, key: &[u8], is_forced: bool) {
        let value = custom.value.as_deref_mut().expect("no step is under way");
        behaviour_in(value).capture(key, heap, is_forced);
    }

    fn delete(&self, heap: &mut Heap, type_name: &str, key: &[u8]) {
        if let Some(kind) = self.find(type_name) {
            (kind.delete)(heap, key);
        }
    }
}

pub(crate) fn behaviour_in(value: &mut (dyn Any + Send)) -> &mut dyn Behaviour {
    &mut **value.downcast_mut::<Box<dyn Behaviour>>().expect("every custom value is a behaviour")
}
