//! The layers of one world.

use std::sync::Arc;

use terrane_data::WorldId;
use terrane_store::Heap;
use terrane_sync::Epoch;
use terrane_sync::shim::Mutex;
use terrane_sync::shim::atomic::{AtomicUsize, Ordering};

use super::index::{ChunkLayerV1, IndexEntry};
use crate::keys::Layer;

pub struct WorldStorage {
    pub(crate) world: WorldId,
    /// The world that it is a copy of, and the newest layer of that which it reads.
    pub(crate) source: Option<(Arc<WorldStorage>, Layer)>,
    /// How many times over it is a copy of a copy.
    pub(super) depth: usize,
    state: Mutex<State>,
    loaded_cells: AtomicUsize,
}

struct State {
    now: Writing,
    /// What held until this epoch began. Regions capture an epoch after it has ended.
    earlier: Option<(Epoch, Writing)>,
}

/// Where a world's changes go.
#[derive(Clone, Copy)]
pub(crate) struct Writing {
    world: WorldId,
    is_copy: bool,
    pub(crate) top: Layer,
    /// The newest layer that a copy reads.
    pinned: Option<Layer>,
    /// Whether `top` is pinned once these changes are in it, so that a copy starts from them.
    pub(crate) ends_layer: bool,
}

/// Counts one cell as loaded, from the start of its load until its last changes are in the store.
pub struct LoadedCellCount(Arc<WorldStorage>);

impl WorldStorage {
    pub(super) fn new(world: WorldId, source: Option<(Arc<Self>, Layer)>, top: Layer) -> Arc<Self> {
        let now =
            Writing { world, is_copy: source.is_some(), top, pinned: None, ends_layer: false };
        Arc::new(Self {
            world,
            depth: source.as_ref().map_or(0, |(source, _)| source.depth + 1),
            source,
            state: Mutex::new(State { now, earlier: None }),
            loaded_cells: AtomicUsize::new(0),
        })
    }

    pub fn count_cell(self: Arc<Self>) -> LoadedCellCount {
        self.loaded_cells.fetch_add(1, Ordering::SeqCst);
        LoadedCellCount(self)
    }

    /// If it has none, the store has all that is in the world.
    pub fn has_loaded_cells(&self) -> bool {
        self.loaded_cells.load(Ordering::SeqCst) > 0
    }

    /// Where the changes of `epoch` go.
    pub(crate) fn writing(&self, epoch: Epoch) -> Writing {
        let state = self.state.lock();
        state.earlier.filter(|(end, _)| epoch < *end).map_or(state.now, |(_, earlier)| earlier)
    }

    pub(crate) fn top(&self) -> Layer {
        self.state.lock().now.top
    }

    pub(crate) fn has_index(&self) -> bool {
        self.source.is_some() || self.top() != self.world.0
    }

    /// Pins every layer so far. The changes of `epoch` and later go into `top`.
    pub(super) fn begin_layer(&self, top: Layer, epoch: Epoch) {
        let mut state = self.state.lock();
        state.earlier = Some((epoch, Writing { ends_layer: true, ..state.now }));
        state.now = Writing { top, pinned: Some(state.now.top), ..state.now };
    }

    pub(super) fn set_pinned(&self, pinned: Option<Layer>) {
        self.state.lock().now.pinned = pinned;
    }
}

impl Writing {
    /// Whether the records of this layer are the world's own, and no copy reads them.
    #[inline]
    pub(crate) fn may_change(self, layer: Layer) -> bool {
        layer >= self.world.0 && Some(layer) > self.pinned
    }

    /// Notes in the index that a part of a chunk is written in this layer of the world's own.
    pub(crate) fn list(self, heap: &mut Heap, entry: IndexEntry) {
        if self.is_copy || entry.layer != self.world.0 {
            heap.put(&entry.key(self.world), &ChunkLayerV1);
        }
    }
}

impl LoadedCellCount {
    pub fn storage(&self) -> &WorldStorage {
        &self.0
    }
}

impl Drop for LoadedCellCount {
    fn drop(&mut self) {
        self.0.loaded_cells.fetch_sub(1, Ordering::SeqCst);
    }
}
