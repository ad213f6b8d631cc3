//! The layers of all worlds, and which of them are pinned.
//!
//! A removed world stays here while copies read its layers. It lets go of its own source only once
//! its removal is on disk, since the source then changes those layers in place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use terrane_data::WorldId;
use terrane_store::{Heap, Store};
use terrane_sync::Epoch;
use terrane_sync::shim::Mutex;
use terrane_world::{MAX_COPY_DEPTH, WorldError};

use super::saved::{LastLayerV1, WorldLayersV1, mend_lost_layers};
use super::storage::WorldStorage;
use crate::error::{LoadError, unknown};
use crate::keys::{FIRST_LAYER, Layer, number_in, world_key};

/// Only the global tick changes it, and the save's cut while a copy is being made.
pub struct Storages(Mutex<Table>);

struct Table {
    last_layer: Layer,
    worlds: BTreeMap<WorldId, Entry>,
    unsaved: BTreeSet<WorldId>,
    copy: Option<PendingCopy>,
}

struct Entry {
    storage: Arc<WorldStorage>,
    /// The newest layer that each of its copies reads.
    pins: BTreeMap<WorldId, Layer>,
    removed_in: Option<Epoch>,
    /// It is to be swept once this epoch is on disk.
    sweep_after: Option<Epoch>,
    has_forgotten_entities: bool,
}

/// The copy that is being made. There is one at a time.
struct PendingCopy {
    source: WorldId,
    /// The source's top layer at the copy's instant, or `None` until that has come.
    pinned: Option<Layer>,
}

/// A world that may have records which nobody reads.
pub struct DueSweep {
    pub world: WorldId,
    is_removed: bool,
    /// Whether it has been removed, and its entities have yet to be forgotten. That is done once,
    /// before any record is deleted: older versions may hold entities that have moved on.
    pub(crate) has_lost_entities: bool,
    pub(crate) storage: Arc<WorldStorage>,
    /// For each reader, the newest layer that it sees.
    pub(crate) limits: Vec<Layer>,
    /// Layers that begin during the sweep are none of its concern.
    pub(crate) top: Layer,
    after: Epoch,
}

impl Storages {
    /// `live` are the shard's worlds. Any other that the save has layers of has been removed.
    pub fn load(store: &Store, live: &BTreeSet<WorldId>) -> Result<Self, LoadError> {
        let mut saved = BTreeMap::new();
        for (key, layers) in store.load_all::<WorldLayersV1>()? {
            let id = number_in(&key, 0).ok_or_else(|| unknown("layers under the key", &key))?;
            saved.insert(WorldId(id), layers);
        }
        let unsaved = mend_lost_layers(store, live, &mut saved)?;
        // A repair may have dropped the count, or taken an older one from a backup.
        let counted = store.get(&[])?.map_or(FIRST_LAYER, |LastLayerV1(last)| last);
        let last_layer = saved.values().map(|layers| layers.top).fold(counted, Layer::max);
        let mut table = Table { last_layer, worlds: BTreeMap::new(), unsaved, copy: None };
        // The ids ascend, so a source comes before its copies.
        for (id, WorldLayersV1 { source, top, needs_sweep, has_forgotten_entities }) in saved {
            let source = source.map(|(source, pinned)| (WorldId(source), pinned));
            if source.is_some_and(|(source, _)| source >= id) {
                return Err(unknown("a copy of a later world, which is", id.0));
            }
            let is_removed = !live.contains(&id);
            let entry = table.insert(id, source, top);
            entry.has_forgotten_entities = has_forgotten_entities;
            entry.removed_in = is_removed.then_some(Epoch(0));
            entry.sweep_after = (needs_sweep || is_removed).then_some(Epoch(0));
        }
        table.leave_pinned_layers();
        Ok(Self(Mutex::new(table)))
    }

    /// Whether the shard has never had more than its first world.
    pub fn has_only_had_one_world(&self) -> bool {
        self.0.lock().last_layer == FIRST_LAYER
    }

    pub fn get(&self, world: WorldId) -> Option<Arc<WorldStorage>> {
        self.0.lock().worlds.get(&world).map(|entry| entry.storage.clone())
    }

    /// Makes room for a new world, and gives its id.
    pub fn create(&self) -> WorldId {
        self.0.lock().add_world(None)
    }

    /// Begins a copy. If the store has all that is in the source, the copy's instant is now and the
    /// result is true. Otherwise its instant is the next cut.
    pub fn begin_copy(&self, source: WorldId) -> Result<bool, WorldError> {
        let mut table = self.0.lock();
        let storage = table.worlds[&source].storage.clone();
        if storage.depth >= MAX_COPY_DEPTH {
            return Err(WorldError::TooDeep);
        }
        table.copy = Some(PendingCopy { source, pinned: None });
        // Only the global tick, which is here, loads a cell in a world that has none.
        let is_at_rest = !storage.has_loaded_cells();
        if is_at_rest {
            table.pin_source(Epoch(0));
        }
        Ok(is_at_rest)
    }

    /// Call at the instant of each cut, with the epoch that begins.
    pub fn cut(&self, epoch: Epoch) {
        self.0.lock().pin_source(epoch);
    }

    /// Call once the store has all of the source as of the copy's instant. Gives the copy's id.
    pub fn finish_copy(&self) -> WorldId {
        let mut table = self.0.lock();
        let PendingCopy { source, pinned } = table.copy.take().expect("a copy has begun");
        table.add_world(Some((source, pinned.expect("its instant has come"))))
    }

    /// Gives up the copy that was begun, in `epoch`.
    pub fn abandon_copy(&self, epoch: Epoch) {
        let mut table = self.0.lock();
        if let Some(PendingCopy { source, pinned: Some(_) }) = table.copy.take() {
            table.note_unpinned(source, epoch);
        }
    }

    pub fn remove(&self, world: WorldId, epoch: Epoch) {
        let mut table = self.0.lock();
        let entry = table.entry(world);
        entry.removed_in = Some(epoch);
        entry.sweep_after = Some(Epoch(0));
    }

    /// Whether there is a sweep, or a removed world to drop, now or later.
    pub fn has_work(&self) -> bool {
        let has_work = |entry: &Entry| {
            entry.sweep_after.is_some() || (entry.removed_in.is_some() && entry.pins.is_empty())
        };
        self.0.lock().worlds.values().any(has_work)
    }

    /// Drops the removed worlds that have nothing left, and gives the worlds that can be swept now.
    pub fn due_sweeps(&self, durable: Epoch, now: Epoch) -> Vec<DueSweep> {
        let mut table = self.0.lock();
        if table.copy.is_some() {
            return Vec::new();
        }
        table.drop_empty_worlds(durable, now);
        let mut due = Vec::new();
        for (&world, entry) in &table.worlds {
            let is_removed = entry.removed_in.is_some();
            let Some(after) = entry.sweep_after.filter(|&after| after <= durable) else { continue };
            if is_removed && entry.storage.has_loaded_cells() {
                continue;
            }
            let top = entry.storage.top();
            let limits = entry.pins.values().copied().chain((!is_removed).then_some(top)).collect();
            due.push(DueSweep {
                world,
                is_removed,
                has_lost_entities: is_removed && !entry.has_forgotten_entities,
                storage: entry.storage.clone(),
                limits,
                top,
                after,
            });
        }
        due
    }

    /// Call once the sweep's lost entities have been dealt with, and before its deletions.
    pub fn note_entities_forgotten(&self, sweep: &DueSweep) {
        if sweep.has_lost_entities {
            let mut table = self.0.lock();
            table.entry(sweep.world).has_forgotten_entities = true;
            table.unsaved.insert(sweep.world);
        }
    }

    /// Call once the store has every deletion of the sweep.
    pub fn finish_sweep(&self, sweep: &DueSweep) {
        let mut table = self.0.lock();
        let entry = table.entry(sweep.world);
        // A world that was removed meanwhile needs another.
        if entry.sweep_after == Some(sweep.after) && entry.removed_in.is_some() == sweep.is_removed
        {
            entry.sweep_after = None;
            table.unsaved.insert(sweep.world);
        }
    }

    /// Writes what has changed.
    pub fn capture(&self, heap: &mut Heap) {
        let mut table = self.0.lock();
        let mut unsaved = std::mem::take(&mut table.unsaved);
        if heap.wants_everything() {
            unsaved.extend(table.worlds.keys());
        }
        if !unsaved.is_empty() {
            heap.put(&[], &LastLayerV1(table.last_layer));
        }
        for world in unsaved {
            let Some(Entry { storage, sweep_after, has_forgotten_entities, .. }) =
                table.worlds.get(&world)
            else {
                heap.delete::<WorldLayersV1>(&world_key(world));
                continue;
            };
            let source = storage.source.as_ref().map(|(source, pinned)| (source.world.0, *pinned));
            heap.put(
                &world_key(world),
                &WorldLayersV1 {
                    source,
                    top: storage.top(),
                    needs_sweep: sweep_after.is_some(),
                    has_forgotten_entities: *has_forgotten_entities,
                },
            );
        }
    }
}

impl Table {
    fn entry(&mut self, world: WorldId) -> &mut Entry {
        self.worlds.get_mut(&world).expect("a world stays until nothing refers to it")
    }

    fn new_layer(&mut self) -> Layer {
        self.last_layer += 1;
        self.last_layer
    }

    fn add_world(&mut self, source: Option<(WorldId, Layer)>) -> WorldId {
        let id = WorldId(self.new_layer());
        self.insert(id, source, id.0);
        self.unsaved.insert(id);
        id
    }

    fn insert(&mut self, id: WorldId, source: Option<(WorldId, Layer)>, top: Layer) -> &mut Entry {
        let source = source.map(|(source, pinned)| {
            let entry = self.entry(source);
            entry.pins.insert(id, pinned);
            // A later copy has a later id and pins a later layer.
            entry.storage.set_pinned(Some(pinned));
            (entry.storage.clone(), pinned)
        });
        let storage = WorldStorage::new(id, source, top);
        self.worlds.insert(
            id,
            Entry {
                storage,
                pins: BTreeMap::new(),
                removed_in: None,
                sweep_after: None,
                has_forgotten_entities: false,
            },
        );
        self.entry(id)
    }

    /// Makes this the instant of the copy that waits for one, if any does.
    fn pin_source(&mut self, epoch: Epoch) {
        let Some(PendingCopy { source, pinned: None }) = self.copy else { return };
        let top = self.new_layer();
        let storage = self.entry(source).storage.clone();
        self.copy = Some(PendingCopy { source, pinned: Some(storage.top()) });
        storage.begin_layer(top, epoch);
        self.unsaved.insert(source);
    }

    /// After a repair a world's newest layer can be one that a copy reads.
    fn leave_pinned_layers(&mut self) {
        let is_pinned =
            |entry: &Entry| entry.pins.values().any(|&pinned| pinned >= entry.storage.top());
        let pinned: Vec<WorldId> =
            self.worlds.iter().filter(|(_, entry)| is_pinned(entry)).map(|(&id, _)| id).collect();
        for id in pinned {
            let top = self.new_layer();
            self.entry(id).storage.begin_layer(top, Epoch(0));
            self.unsaved.insert(id);
        }
    }

    fn drop_empty_worlds(&mut self, durable: Epoch, now: Epoch) {
        let is_empty = |entry: &Entry| {
            entry.removed_in.is_some_and(|epoch| epoch <= durable)
                && entry.sweep_after.is_none()
                && entry.pins.is_empty()
        };
        let empty: Vec<WorldId> =
            self.worlds.iter().filter(|(_, entry)| is_empty(entry)).map(|(&id, _)| id).collect();
        for id in empty {
            let entry = self.worlds.remove(&id).expect("it has just been listed");
            self.unsaved.insert(id);
            if let Some((source, _)) = &entry.storage.source {
                self.entry(source.world).pins.remove(&id);
                self.note_unpinned(source.world, now);
            }
        }
    }

    /// The sweep waits for the save of `now`, which holds every version that the pin has caused.
    fn note_unpinned(&mut self, world: WorldId, now: Epoch) {
        let entry = self.entry(world);
        entry.storage.set_pinned(entry.pins.last_key_value().map(|(_, &pinned)| pinned));
        entry.sweep_after = Some(now);
        self.unsaved.insert(world);
    }
}
