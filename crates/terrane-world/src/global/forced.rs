//! Chunks that stay loaded with nobody near.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::join_all;
use terrane_data::ChunkPos;
use terrane_regions::{Engine, Tickets};
use terrane_store::Heap;

use super::Global;
use crate::grid::cell_of;
use crate::{Game, records};

pub(super) struct ForcedChunks {
    held: BTreeMap<ChunkPos, Tickets<Game>>,
    unsaved: BTreeSet<ChunkPos>,
}

impl Global {
    /// Forces a chunk or lets it go, and says whether that was a change. To wait until it is
    /// loaded, use [`load`](Self::load).
    pub fn set_forced(&self, chunk: ChunkPos, is_forced: bool) -> bool {
        let mut forced = self.0.forced.borrow_mut();
        let before = match is_forced {
            true => forced.held.insert(chunk, Tickets::new(self.engine(), [cell_of(chunk)])),
            false => forced.held.remove(&chunk),
        };
        let changed = before.is_some() != is_forced;
        forced.unsaved.extend(changed.then_some(chunk));
        changed
    }

    /// Every forced chunk, in order.
    pub fn forced_chunks(&self) -> Vec<ChunkPos> {
        self.0.forced.borrow().held.keys().copied().collect()
    }

    pub(crate) async fn forced_chunks_loaded(&self) {
        let cells: BTreeSet<_> = self.forced_chunks().into_iter().map(cell_of).collect();
        join_all(cells.into_iter().map(|cell| self.reach(cell))).await;
    }
}

impl ForcedChunks {
    pub(super) fn new(engine: &Arc<Engine<Game>>, saved: &[ChunkPos]) -> Self {
        let hold = |&chunk: &ChunkPos| (chunk, Tickets::new(engine, [cell_of(chunk)]));
        Self { held: saved.iter().map(hold).collect(), unsaved: BTreeSet::new() }
    }

    pub(super) fn capture(&mut self, heap: &mut Heap) {
        if heap.wants_everything() {
            self.unsaved.extend(self.held.keys());
        }
        for chunk in std::mem::take(&mut self.unsaved) {
            records::save_forced(heap, chunk, self.held.contains_key(&chunk));
        }
    }
}
