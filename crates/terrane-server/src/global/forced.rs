//! Chunks that stay loaded with nobody near.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use terrane_data::{ChunkPos, WorldId};
use terrane_records as records;
use terrane_regions::{Tickets, Urgency};
use terrane_store::Heap;
use terrane_world::ChunkLocation;

use super::context::Global;
use crate::game::Game;

#[derive(Default)]
pub(super) struct ForcedChunks {
    held: BTreeMap<ChunkLocation, Tickets<Game>>,
    unsaved: BTreeSet<ChunkLocation>,
}

impl Global {
    /// Forces a chunk or lets it go, and says whether that was a change. To wait until it is
    /// loaded, use [`load`](Self::load).
    pub fn set_forced(&self, chunk: ChunkLocation, is_forced: bool) -> bool {
        let mut forced = self.0.forced.borrow_mut();
        if forced.held.contains_key(&chunk) == is_forced
            || (is_forced && self.shard().world(chunk.world).is_none())
        {
            return false;
        }
        if is_forced {
            forced.held.insert(chunk, self.hold_forced(chunk));
        } else {
            forced.held.remove(&chunk);
        }
        forced.unsaved.insert(chunk);
        true
    }

    /// Every forced chunk of a world, in order.
    pub fn forced_chunks(&self, world: WorldId) -> Vec<ChunkPos> {
        let corner = |along| ChunkLocation::new(world, ChunkPos::new(along, along));
        self.0
            .forced
            .borrow()
            .held
            .range(corner(i32::MIN)..=corner(i32::MAX))
            .map(|(chunk, _)| chunk.pos)
            .collect()
    }

    pub(crate) async fn forced_chunks_loaded(&self) {
        let cells: BTreeSet<_> =
            self.0.forced.borrow().held.keys().map(|chunk| chunk.cell()).collect();
        join_all(cells.into_iter().map(|cell| self.reach(cell))).await;
    }

    /// Those of a world that is gone are deleted by the next save.
    pub(super) fn restore_forced(&self, saved: &[ChunkLocation]) {
        let mut forced = self.0.forced.borrow_mut();
        for &chunk in saved {
            if self.shard().world(chunk.world).is_some() {
                forced.held.insert(chunk, self.hold_forced(chunk));
            } else {
                forced.unsaved.insert(chunk);
            }
        }
    }

    fn hold_forced(&self, chunk: ChunkLocation) -> Tickets<Game> {
        Tickets::with_urgency(self.engine(), [chunk.cell()], Urgency::Idle)
    }
}

impl ForcedChunks {
    pub(super) fn capture(&mut self, heap: &mut Heap) {
        if heap.wants_everything() {
            self.unsaved.extend(self.held.keys());
        }
        for chunk in std::mem::take(&mut self.unsaved) {
            records::save_forced(heap, chunk, self.held.contains_key(&chunk));
        }
    }
}
