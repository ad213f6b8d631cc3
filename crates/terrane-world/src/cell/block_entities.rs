//! What blocks hold beyond their state. A chest that was never filled, or a blank sign, has nothing here.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::{BlockPos, ChunkPos, Components};

use crate::slots::{Slot, size_of_slots};

/// What one block holds.
#[derive(Clone, Default)]
pub struct BlockEntity {
    /// A block that holds no items has none, and so has a container that was never filled.
    pub slots: Box<[Slot]>,
    /// The components of the item that it was placed from, such as a name or a lock. A container's
    /// stacks are not among them.
    pub components: Components,
    pub data: Option<Arc<dyn BlockData>>,
}

/// What one kind of block entity has of its own, such as a sign's text. Any crate can add a kind:
/// see [`Registries::add_block_data`](crate::Registries::add_block_data).
pub trait BlockData: Any + Send + Sync {
    /// The name that it is saved under.
    fn kind(&self) -> &'static str;

    /// Whether clients are sent it with its chunk.
    fn is_shown(&self) -> bool {
        true
    }

    /// Its saved form. Every later version of the kind must be able to read it.
    fn to_json(&self) -> String;
}

/// The block entities of one cell.
#[derive(Default)]
pub struct BlockEntities {
    held: FxHashMap<BlockPos, BlockEntity>,
    totals: FxHashMap<ChunkPos, Totals>,
    /// How many players have each container open.
    openers: FxHashMap<BlockPos, i32>,
    /// The blocks that get a block entity's tick in the next tick. This is not saved, since loading
    /// wakes them all.
    pub(crate) awake: BTreeSet<BlockPos>,
    /// The blocks that have changed since the last capture.
    pub unsaved: FxHashSet<BlockPos>,
    /// The blocks whose data has changed or gone since the view last looked.
    pub unannounced: FxHashSet<BlockPos>,
}

/// What the limits of a chunk count.
#[derive(Clone, Copy, Default)]
struct Totals {
    size: usize,
    with_data: usize,
}

impl BlockEntity {
    /// The size of all the item data in it.
    pub fn size(&self) -> usize {
        self.components.size() + size_of_slots(&self.slots)
    }

    pub fn has_shown_data(&self) -> bool {
        self.data.as_ref().is_some_and(|data| data.is_shown())
    }

    /// Its data, if that is a `T`.
    pub fn data<T: BlockData>(&self) -> Option<&T> {
        (&**self.data.as_ref()? as &dyn Any).downcast_ref()
    }
}

impl BlockEntities {
    pub fn get(&self, at: BlockPos) -> Option<&BlockEntity> {
        self.held.get(&at)
    }

    pub fn iter(&self) -> impl Iterator<Item = (BlockPos, &BlockEntity)> {
        self.held.iter().map(|(&at, held)| (at, held))
    }

    /// Adds one as it was saved.
    pub fn restore(&mut self, at: BlockPos, saved: BlockEntity) {
        self.replace(at, Some(saved));
    }

    pub fn set(&mut self, at: BlockPos, new: Option<BlockEntity>) {
        if new.is_some() || self.held.contains_key(&at) {
            self.unsaved.insert(at);
            self.replace(at, new);
        }
    }

    /// Changes what the block holds, which is nothing at first.
    pub fn edit(&mut self, at: BlockPos, edit: impl FnOnce(&mut BlockEntity)) {
        let mut held = self.get(at).cloned().unwrap_or_default();
        edit(&mut held);
        self.set(at, Some(held));
    }

    /// The size of the item data in a chunk's blocks.
    pub fn size_in(&self, chunk: ChunkPos) -> usize {
        self.totals.get(&chunk).map_or(0, |totals| totals.size)
    }

    /// How many blocks of a chunk have [`BlockData`] that is shown.
    pub fn with_data_in(&self, chunk: ChunkPos) -> usize {
        self.totals.get(&chunk).map_or(0, |totals| totals.with_data)
    }

    /// Returns how many players have the container open now.
    pub fn count_opener(&mut self, at: BlockPos, change: i32) -> i32 {
        let now = self.openers.remove(&at).unwrap_or(0) + change;
        if now > 0 {
            self.openers.insert(at, now);
        }
        now
    }

    fn replace(&mut self, at: BlockPos, new: Option<BlockEntity>) {
        let added = Totals::of(new.as_ref());
        let old = match new {
            Some(new) => {
                self.awake.insert(at);
                self.held.insert(at, new)
            }
            None => self.held.remove(&at),
        };
        let removed = Totals::of(old.as_ref());
        let totals = self.totals.entry(at.chunk()).or_default();
        totals.size = totals.size + added.size - removed.size;
        totals.with_data = totals.with_data + added.with_data - removed.with_data;
        if added.with_data + removed.with_data > 0 {
            self.unannounced.insert(at);
        }
    }
}

impl Totals {
    fn of(entity: Option<&BlockEntity>) -> Self {
        let Some(entity) = entity else { return Self::default() };
        Self { size: entity.size(), with_data: entity.has_shown_data().into() }
    }
}
