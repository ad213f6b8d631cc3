//! Capturing the entities of a cell, and those that are between cells.
//!
//! A routine save passes over an entity that has only wandered. Its record then stays as it was,
//! perhaps under another chunk. Invariant: that chunk is in the entity's own cell, so the record is
//! never loaded while the entity is in memory.

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::{ChunkPos, Uuid, WorldId};
use terrane_store::{Heap, SaveKind, Store};
use terrane_sync::Epoch;
use terrane_world::{Cell, ChunkLocation, Custom, Entity, chunk_slot};

use super::{Capture, CellRecords, CellStore};
use crate::entity::{LocatorV1, MobV3, custom_key, entity_key, save_entity, uuid_in};
use crate::error::LoadError;
use crate::keys::{Layer, split_chunk_key};
use crate::layers::{ChunkLayers, IndexEntry, Part, WorldStorage};

#[derive(Default)]
pub(super) struct EntityRecords {
    /// The records of entities that have left or died. They stay with the cell that the key belongs
    /// to, so if it unloads and loads again it does not bring back an entity that is now elsewhere.
    left: Vec<(Layer, ChunkPos, Uuid)>,
    /// The dead that have a locator.
    dead_located: Vec<Uuid>,
    /// The dead of added types, and where each one's value is.
    dead_custom: Vec<(&'static str, (WorldId, Layer), Uuid)>,
    pub(super) unregistered: Vec<Unregistered>,
}

/// The record of a creature whose type is not registered. It is not loaded, but a new version of its
/// chunk must take it along.
pub(super) struct Unregistered {
    pub(super) layer: Layer,
    pub(super) chunk: ChunkPos,
    pub(super) uuid: Uuid,
    pub(super) record: MobV3,
}

impl CellRecords {
    /// Call for an entity that leaves the cell, alive or not.
    pub fn note_leaving(&mut self, entity: &mut Entity) {
        if let Some((layer, chunk)) = entity.stored_at.take() {
            self.entities.left.push((layer, chunk, entity.uuid));
        }
    }

    /// Call after [`note_leaving`](Self::note_leaving) for an entity that is gone for good.
    pub fn note_death(&mut self, entity: &Entity) {
        if entity.data.is_some() {
            self.entities.dead_located.push(entity.uuid);
        }
        if let Some(Custom { type_name, stored_in: Some(stored_in), .. }) = entity.custom.as_deref()
        {
            self.entities.dead_custom.push((type_name, *stored_in, entity.uuid));
        }
    }
}

impl Capture<'_> {
    pub(super) fn entities(
        &mut self,
        cell: &mut Cell,
        records: &mut EntityRecords,
        store: CellStore<'_>,
        epoch: Epoch,
    ) {
        for uuid in records.dead_located.drain(..) {
            self.heap.delete::<LocatorV1>(uuid.as_bytes());
        }
        for (type_name, stored_in, uuid) in records.dead_custom.drain(..) {
            delete_value(self.heap, store, epoch, type_name, stored_in, uuid);
        }
        // Deletions come first, since an entity may have left and come back to the same key.
        let mut has_new_version = false;
        for (layer, chunk, uuid) in records.left.drain(..) {
            has_new_version |= self.delete(layer, chunk, uuid);
        }
        let is_routine = self.heap.save_kind() == SaveKind::Routine && !self.writing.ends_layer;
        cell.entities.visit_touched(|entity| {
            has_new_version |= self.entity(entity, is_routine, store, epoch);
            entity.inbox.take_if(|inbox| inbox.is_forgotten());
            // An inbox that is still in use is looked at again, to be dropped then.
            entity.inbox.is_some() || entity.state.has_changed()
        });
        while has_new_version {
            has_new_version = self.complete_new_versions(cell, records, store, epoch);
        }
    }

    /// Writes the entity if it has changed, and says whether that has begun a new version of a chunk.
    #[inline(always)]
    fn entity(
        &mut self,
        entity: &mut Entity,
        is_routine: bool,
        store: CellStore<'_>,
        epoch: Epoch,
    ) -> bool {
        let has_value_moved = entity.custom.is_some()
            && save_value(self.heap, store, epoch, self.writing.top, entity);
        // An entity that has come from another cell has no record, since that cell deletes it.
        let can_wait = is_routine && !entity.state.is_due() && entity.stored_at.is_some();
        if (can_wait || !entity.state.has_changed()) && !has_value_moved {
            return false;
        }
        entity.state.take_change();
        let chunk = entity.state.pose.position.chunk();
        let (layer, mut is_new_version) = self.claim_entities(chunk);
        let before = entity.stored_at.replace((layer, chunk));
        if let Some((old_layer, old_chunk)) = before.filter(|&it| it != (layer, chunk)) {
            is_new_version |= self.delete(old_layer, old_chunk, entity.uuid);
        }
        save_entity(self.heap, layer, entity);
        is_new_version
    }

    /// The entities of a quarantined chunk are not known, so one that comes there adds to them.
    #[inline]
    fn claim_entities(&mut self, chunk: ChunkPos) -> (Layer, bool) {
        if self.layers[chunk_slot(chunk)].is_some() {
            return self.claim(chunk, Part::Entities);
        }
        let layer = self.writing.top;
        self.writing.list(self.heap, IndexEntry { chunk, part: Part::Arrivals, layer });
        (layer, false)
    }

    /// Takes a record out of its chunk, and says whether that has begun a new version of the chunk.
    fn delete(&mut self, layer: Layer, chunk: ChunkPos, uuid: Uuid) -> bool {
        if self.writing.may_change(layer) {
            self.heap.delete::<MobV3>(&entity_key(layer, chunk, uuid));
        }
        self.claim_entities(chunk).1
    }

    /// Writes the entities that were passed over into the new versions of their chunks. One that has
    /// wandered into another chunk can begin a new version of that, which the result says.
    #[cold]
    fn complete_new_versions(
        &mut self,
        cell: &mut Cell,
        records: &mut EntityRecords,
        store: CellStore<'_>,
        epoch: Epoch,
    ) -> bool {
        let mut has_newer_version = false;
        let layers = *self.layers;
        let current = |chunk| layers[chunk_slot(chunk)].map(|layers| layers.of(Part::Entities));
        for entity in cell.entities.values_mut() {
            if entity.stored_at.is_some_and(|(layer, chunk)| Some(layer) < current(chunk)) {
                entity.state.mark_unsaved();
                has_newer_version |= self.entity(entity, false, store, epoch);
            }
        }
        for Unregistered { layer, chunk, uuid, record } in &mut records.unregistered {
            if let Some(newer) = current(*chunk).filter(|newer| newer > layer) {
                self.heap.put(&entity_key(newer, *chunk, *uuid), record);
                *layer = newer;
            }
        }
        has_newer_version
    }
}

/// Writes an entity that is on its way to a cell, under the chunk that it is going to.
pub fn save_traveller(heap: &mut Heap, store: CellStore<'_>, epoch: Epoch, entity: &mut Entity) {
    let storage = store.storages.get(entity.world).expect("the cell that it is going to is loaded");
    let writing = storage.writing(epoch);
    let place = (writing.top, entity.state.pose.position.chunk());
    let before = entity.stored_at.replace(place);
    let has_value_moved = save_value(heap, store, epoch, writing.top, entity);
    let has_changed = entity.state.take_change().is_some() || has_value_moved;
    if has_changed || before != Some(place) || heap.wants_everything() {
        if let Some((layer, chunk)) = before.filter(|&it| it != place && writing.may_change(it.0)) {
            heap.delete::<MobV3>(&entity_key(layer, chunk, entity.uuid));
        }
        writing.list(heap, IndexEntry { chunk: place.1, part: Part::Arrivals, layer: place.0 });
        save_entity(heap, place.0, entity);
    }
}

/// The chunks under which the store has these entities. It reads the key of every saved entity.
pub fn search_entities(
    store: CellStore<'_>,
    wanted: &FxHashSet<Uuid>,
) -> Result<FxHashMap<Uuid, ChunkLocation>, LoadError> {
    let mut keys = Vec::new();
    store.store.visit(
        |key| uuid_in(key).is_some_and(|uuid| wanted.contains(&uuid)),
        |key, _: MobV3| keys.push(key.to_vec()),
    )?;
    let worlds = store.shard.worlds();
    let mut found = FxHashMap::default();
    for key in keys {
        let (Some((layer, chunk)), Some(uuid)) = (split_chunk_key(&key), uuid_in(&key)) else {
            continue;
        };
        for storage in worlds.iter().filter_map(|world| store.storages.get(world.id)) {
            if (storage.world.0..=storage.top()).contains(&layer)
                && reads_entities_of(store.store, &storage, layer, chunk)?
            {
                found.insert(uuid, ChunkLocation::new(storage.world, chunk));
            }
        }
    }
    Ok(found)
}

/// Whether the entities that a chunk has in this layer are in the world now.
pub(crate) fn reads_entities_of(
    store: &Store,
    storage: &WorldStorage,
    layer: Layer,
    chunk: ChunkPos,
) -> Result<bool, LoadError> {
    let (layers, arrivals) = ChunkLayers::find(store, storage, chunk)?;
    Ok(layers.of(Part::Entities) == layer || arrivals.contains(&layer))
}

/// Writes the value of a creature of an added type, and says whether its key has changed, which the
/// creature's record must then say too. A value goes into its world's `top` layer and never back into
/// an older one, so an old record names no value that is still in use.
fn save_value(
    heap: &mut Heap,
    store: CellStore<'_>,
    epoch: Epoch,
    top: Layer,
    entity: &mut Entity,
) -> bool {
    let Some(custom) = &mut entity.custom else { return false };
    let before = custom.stored_in.replace((entity.world, top));
    let has_moved = before != custom.stored_in;
    if let Some(before) = before.filter(|_| has_moved) {
        delete_value(heap, store, epoch, custom.type_name, before, entity.uuid);
    }
    store.custom.save(heap, custom, &custom_key(top, entity.uuid), has_moved);
    has_moved
}

fn delete_value(
    heap: &mut Heap,
    store: CellStore<'_>,
    epoch: Epoch,
    type_name: &str,
    (world, layer): (WorldId, Layer),
    uuid: Uuid,
) {
    if store.storages.get(world).is_none_or(|storage| storage.writing(epoch).may_change(layer)) {
        store.custom.delete(heap, type_name, &custom_key(layer, uuid));
    }
}
