//! Neighbour updates, and asking for scheduled ticks.
//!
//! Invariant: an update or a tick that cannot run now is not lost. It waits in the cell of the block
//! that caused it, and is saved with that chunk.

use std::collections::VecDeque;

use terrane_data::{Block, BlockPos, Direction};

use super::context::{PlaceError, Region};
use super::extent::Extent;
use crate::cell::BlockWork;

/// One change leads to at most this many updates at once. The rest wait for the next tick.
const MAX_CHAINED_UPDATES: usize = 65_536;
/// How often an update is tried again while its block is not loaded.
const RETRY_TICKS: u32 = 20;
/// The game's order.
const UPDATE_ORDER: [Direction; 6] = [
    Direction::West,
    Direction::East,
    Direction::Down,
    Direction::Up,
    Direction::North,
    Direction::South,
];

/// The updates that one change has yet to lead to.
pub(super) struct UpdateChain {
    queue: VecDeque<(BlockPos, Direction)>,
    /// How many more may run in this tick.
    allowance: usize,
}

impl Region<'_> {
    /// Tells the six neighbours that the block at `at` has changed. What they change in turn is
    /// passed on too, before the outermost call returns. In a patch, the updates from the first one
    /// that does not fit wait for the end of the patch.
    pub fn update_neighbours(&mut self, at: BlockPos) {
        self.run_updates(UPDATE_ORDER.map(|side| (at, side)));
    }

    /// Has the behaviour of `block` run at `at` after so many ticks, at least one. It does nothing if
    /// such a tick waits there already.
    pub fn schedule_tick(
        &mut self,
        at: BlockPos,
        block: Block,
        delay_ticks: u32,
    ) -> Result<(), PlaceError> {
        self.block(at)?;
        self.postpone(at, BlockWork::Tick(block), delay_ticks);
        Ok(())
    }

    pub(super) fn run_updates(&mut self, updates: impl IntoIterator<Item = (BlockPos, Direction)>) {
        if let Some(queue) = &mut self.updates {
            queue.extend(updates);
            return;
        }
        let queue = updates.into_iter().collect();
        self.run_chain(UpdateChain { queue, allowance: MAX_CHAINED_UPDATES });
    }

    pub(super) fn run_chain(&mut self, UpdateChain { queue, mut allowance }: UpdateChain) {
        self.updates = Some(queue);
        while allowance > 0
            && let Some(&(source, side)) = self.updates.as_ref().and_then(VecDeque::front)
            && self.can_run_hooks_at(source.neighbor(side))
        {
            self.updates.as_mut().and_then(VecDeque::pop_front);
            allowance -= 1;
            self.update_neighbour(source, side);
        }
        let queue = self.updates.take().unwrap_or_default();
        if let Extent::Patch { leftovers, .. } = &mut self.extent
            && !queue.is_empty()
        {
            leftovers.chains.push(UpdateChain { queue, allowance });
            return;
        }
        for (source, side) in queue {
            self.postpone(source, BlockWork::UpdateNeighbour(side), 1);
        }
    }

    fn update_neighbour(&mut self, source: BlockPos, side: Direction) {
        let at = source.neighbor(side);
        match self.block(at) {
            Ok(state) => {
                let behaviour = self.registries.blocks.of(state.block());
                behaviour.neighbour_changed(self, at, state, Some(side.opposite()));
            }
            Err(PlaceError::Access(_)) => {
                self.postpone(source, BlockWork::UpdateNeighbour(side), RETRY_TICKS)
            }
            Err(PlaceError::OutOfWorld | PlaceError::Quarantined) => {}
        }
    }

    fn postpone(&mut self, at: BlockPos, work: BlockWork, delay_ticks: u32) {
        if let Ok(cell) = self.cell_at_mut(at.chunk()) {
            cell.block_ticks.add(at, work, cell.age_ticks + u64::from(delay_ticks.max(1)));
        }
    }
}
