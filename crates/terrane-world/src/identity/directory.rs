//! Finding a loaded entity by its UUID.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::{EntityId, Uuid};
use terrane_sync::Sharded;

use super::info::EntityRef;

/// The loaded entities that somebody has asked to be able to find.
#[derive(Clone, Default)]
pub struct Directory(Arc<Sharded<FxHashMap<Uuid, (EntityId, EntityRef)>>>);

/// Keeps one entity in the [`Directory`] for as long as it is in memory.
pub struct Listing {
    directory: Directory,
    uuid: Uuid,
    id: EntityId,
}

impl Directory {
    pub fn find(&self, uuid: Uuid) -> Option<EntityRef> {
        self.0.lock(&uuid).get(&uuid).map(|(_, entity)| entity.clone())
    }

    pub fn list(&self, id: EntityId, entity: EntityRef) -> Listing {
        let uuid = entity.info.uuid;
        self.0.lock(&uuid).insert(uuid, (id, entity));
        Listing { directory: self.clone(), uuid, id }
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        // A cell can load again before the copy that unloaded has been dropped.
        let mut entries = self.directory.0.lock(&self.uuid);
        if entries.get(&self.uuid).is_some_and(|(id, _)| *id == self.id) {
            entries.remove(&self.uuid);
        }
    }
}
