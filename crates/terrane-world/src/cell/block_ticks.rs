//! The work on blocks that waits for a later tick. It counts the cell's own ticks, so it keeps its
//! remaining time through a merge, an unload and a restart.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use terrane_data::{Block, BlockPos, Direction};

/// Something to do at a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockWork {
    /// A scheduled tick. It is dropped if another block is there by then.
    Tick(Block),
    /// The block has changed, and its neighbour on this side has yet to be told.
    UpdateNeighbour(Direction),
}

/// The waiting work of one cell. The same work waits at a block only once.
#[derive(Default)]
pub struct BlockTicks {
    /// The key is the cell's age at which the work is due, and then the order of asking.
    queue: BTreeMap<(u64, u64), (BlockPos, BlockWork)>,
    waiting: FxHashSet<(BlockPos, BlockWork)>,
    asked: u64,
}

impl BlockTicks {
    /// Does nothing if the same work waits there already.
    pub fn add(&mut self, at: BlockPos, work: BlockWork, due_age: u64) {
        if self.waiting.insert((at, work)) {
            self.asked += 1;
            self.queue.insert((due_age, self.asked), (at, work));
        }
    }

    /// All that waits, in the order in which it will run, with the cell's age at which it is due.
    pub fn iter(&self) -> impl Iterator<Item = (BlockPos, BlockWork, u64)> {
        self.queue.iter().map(|(&(due_age, _), &(at, work))| (at, work, due_age))
    }

    pub(crate) fn first_due(&self, age: u64) -> Option<(BlockPos, BlockWork)> {
        let (&(due_age, _), &first) = self.queue.first_key_value()?;
        (due_age <= age).then_some(first)
    }

    pub(crate) fn remove_first(&mut self) {
        if let Some((_, first)) = self.queue.pop_first() {
            self.waiting.remove(&first);
        }
    }
}
