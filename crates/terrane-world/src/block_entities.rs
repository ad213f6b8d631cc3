//! What blocks hold beyond their state. A chest that was never filled, or a blank sign, has nothing here.

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::{BlockPos, BlockState, ChunkPos, Components};
use terrane_store::Heap;

use crate::building::{Sign, part_chest};
use crate::grid::cell_of;
use crate::items::{CONTAINER_SLOTS, Slot, size_of_slots};
use crate::records;
use crate::region::Region;

/// What one block holds.
#[derive(Clone, Default)]
pub struct BlockEntity {
    /// What players have put in it or written on it.
    pub content: BlockContent,
    /// The components of the item that it was placed from, such as a name or a lock. A container's
    /// stacks are not among them.
    pub components: Components,
}

/// The part of a [`BlockEntity`] that depends on the kind of block.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub enum BlockContent {
    #[default]
    Nothing,
    Container(Box<[Slot; CONTAINER_SLOTS]>),
    Sign(Box<Sign>),
}

/// The block entities of one cell.
#[derive(Default)]
pub(crate) struct BlockEntities {
    held: FxHashMap<BlockPos, BlockEntity>,
    totals: FxHashMap<ChunkPos, Totals>,
    unsaved: FxHashSet<BlockPos>,
    /// How many players have each container open.
    openers: FxHashMap<BlockPos, i32>,
    /// The signs that have changed or gone in this tick.
    pub(crate) rewritten: FxHashSet<BlockPos>,
}

/// What the limits of a chunk count.
#[derive(Clone, Copy, Default)]
struct Totals {
    size: usize,
    signs: usize,
}

impl BlockEntity {
    /// The size of all the item data in it.
    pub(crate) fn size(&self) -> usize {
        self.components.size() + size_of_slots(self.slots())
    }

    /// A container's slots. Any other block has none.
    pub(crate) fn slots(&self) -> &[Slot] {
        if let BlockContent::Container(slots) = &self.content { &slots[..] } else { &[] }
    }

    pub(crate) fn sign(&self) -> Option<&Sign> {
        if let BlockContent::Sign(sign) = &self.content { Some(sign) } else { None }
    }
}

impl BlockEntities {
    pub(crate) fn saved(held: Vec<(BlockPos, BlockEntity)>) -> Self {
        let mut saved = Self::default();
        for (at, entity) in held {
            saved.replace(at, Some(entity));
        }
        saved
    }

    pub(crate) fn get(&self, at: BlockPos) -> Option<&BlockEntity> {
        self.held.get(&at)
    }

    /// Returns what was there.
    pub(crate) fn set(&mut self, at: BlockPos, new: Option<BlockEntity>) -> Option<BlockEntity> {
        self.unsaved.insert(at);
        self.replace(at, new)
    }

    /// Leaves the block's components as they are.
    pub(crate) fn set_content(&mut self, at: BlockPos, content: BlockContent) {
        let components = self.get(at).map(|old| old.components.clone()).unwrap_or_default();
        self.set(at, Some(BlockEntity { content, components }));
    }

    /// The size of the item data in a chunk's blocks.
    pub(crate) fn size_in(&self, chunk: ChunkPos) -> usize {
        self.totals.get(&chunk).map_or(0, |totals| totals.size)
    }

    pub(crate) fn signs_in(&self, chunk: ChunkPos) -> usize {
        self.totals.get(&chunk).map_or(0, |totals| totals.signs)
    }

    /// Returns how many there are now.
    pub(crate) fn count_opener(&mut self, at: BlockPos, change: i32) -> i32 {
        let now = self.openers.remove(&at).unwrap_or(0) + change;
        self.openers.extend((now > 0).then_some((at, now)));
        now
    }

    pub(crate) fn capture(&mut self, heap: &mut Heap) {
        if heap.wants_everything() {
            self.unsaved.extend(self.held.keys());
        }
        for at in self.unsaved.drain() {
            records::save_block_entity(heap, at, self.held.get(&at));
        }
    }

    fn replace(&mut self, at: BlockPos, new: Option<BlockEntity>) -> Option<BlockEntity> {
        let added = Totals::of(new.as_ref());
        let old = match new {
            Some(new) => self.held.insert(at, new),
            None => self.held.remove(&at),
        };
        let removed = Totals::of(old.as_ref());
        let totals = self.totals.entry(at.chunk()).or_default();
        totals.size = totals.size + added.size - removed.size;
        totals.signs = totals.signs + added.signs - removed.signs;
        if added.signs + removed.signs > 0 {
            self.rewritten.insert(at);
        }
        old
    }
}

impl Totals {
    fn of(entity: Option<&BlockEntity>) -> Self {
        let Some(entity) = entity else { return Self::default() };
        Self { size: entity.size(), signs: entity.sign().is_some().into() }
    }
}

impl Region<'_, '_> {
    pub(crate) fn block_entity(&mut self, at: BlockPos) -> Option<&BlockEntity> {
        self.0.cell(cell_of(at.chunk())).ok()?.state.block_entities.get(at)
    }

    /// The block entities around `at`, which must be in this region.
    pub(crate) fn block_entities(&mut self, at: BlockPos) -> &mut BlockEntities {
        &mut self.contents(cell_of(at.chunk())).block_entities
    }

    /// Call before the block at `at`, which is `state`, gives way to another kind.
    pub(crate) fn remove_block_entity(&mut self, at: BlockPos, state: BlockState) {
        if self.block_entity(at).is_some() {
            self.block_entities(at).set(at, None);
        }
        if state.block().entity_type_id().is_some() {
            part_chest(self, at, state);
        }
    }
}
