//! What blocks hold beyond their state. A chest that was never filled, or a blank sign, has nothing here.

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_store::Heap;

use crate::building::{Sign, part_chest};
use crate::grid::cell_of;
use crate::items::{CONTAINER_SLOTS, Slot};
use crate::records;
use crate::region::Region;

/// What one block holds.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum BlockEntity {
    Container(Box<[Slot; CONTAINER_SLOTS]>),
    Sign(Box<Sign>),
}

/// Those of one cell.
#[derive(Default)]
pub(crate) struct BlockEntities {
    held: FxHashMap<BlockPos, BlockEntity>,
    unsaved: FxHashSet<BlockPos>,
    /// How many players have each container open.
    openers: FxHashMap<BlockPos, i32>,
    /// The chunks whose signs have changed in this tick.
    pub(crate) rewritten: FxHashSet<ChunkPos>,
}

impl BlockEntities {
    pub(crate) fn saved(held: Vec<(BlockPos, BlockEntity)>) -> Self {
        let signs = held.iter().filter(|(_, it)| matches!(it, BlockEntity::Sign(_)));
        let rewritten = signs.map(|(at, _)| at.chunk()).collect();
        Self { held: held.into_iter().collect(), rewritten, ..Self::default() }
    }

    pub(crate) fn set(&mut self, at: BlockPos, new: Option<BlockEntity>) {
        let is_sign = |it: &Option<BlockEntity>| matches!(it, Some(BlockEntity::Sign(_)));
        let becomes_sign = is_sign(&new);
        let old = match new {
            Some(new) => self.held.insert(at, new),
            None => self.held.remove(&at),
        };
        self.unsaved.insert(at);
        self.rewritten.extend((becomes_sign || is_sign(&old)).then(|| at.chunk()));
    }

    pub(crate) fn signs_in(&self, chunk: ChunkPos) -> impl Iterator<Item = (BlockPos, &Sign)> {
        self.held.iter().filter_map(move |(&at, held)| match held {
            BlockEntity::Sign(sign) if at.chunk() == chunk => Some((at, &**sign)),
            _ => None,
        })
    }

    /// Returns how many there are now.
    pub(crate) fn count_opener(&mut self, at: BlockPos, change: i32) -> i32 {
        let now = self.openers.remove(&at).unwrap_or(0) + change;
        self.openers.extend((now > 0).then_some((at, now)));
        now
    }

    pub(crate) fn capture(&mut self, heap: &mut Heap) {
        for at in self.unsaved.drain() {
            records::save_block_entity(heap, at, self.held.get(&at));
        }
    }
}

impl Region<'_, '_> {
    pub(crate) fn block_entity(&mut self, at: BlockPos) -> Option<&BlockEntity> {
        self.0.cell(cell_of(at.chunk())).ok()?.state.block_entities.held.get(&at)
    }

    /// Call before the block at `at`, which is `state`, gives way to another kind.
    pub(crate) fn remove_block_entity(&mut self, at: BlockPos, state: BlockState) {
        if self.block_entity(at).is_some() {
            self.contents(cell_of(at.chunk())).block_entities.set(at, None);
        }
        if state.block().entity_type_id().is_some() {
            part_chest(self, at, state);
        }
    }
}
