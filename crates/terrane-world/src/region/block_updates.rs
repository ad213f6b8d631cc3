//! Neighbour updates, scheduled ticks and random ticks.
//!
//! Invariant: an update or a tick that cannot run now is not lost. It waits in the cell of the block
//! that caused it, and is saved with that chunk.

use std::collections::VecDeque;

use terrane_data::{Block, BlockPos, Direction};
use terrane_regions::CellPos;

use super::block_behaviour::BlockTable;
use super::context::{PlaceError, Region};
use crate::cell::{BlockWork, Cell};

/// One change leads to at most this many updates at once. The rest wait for the next tick.
const MAX_CHAINED_UPDATES: usize = 65_536;
/// A cell runs at most this many waiting ticks and updates in one tick.
const MAX_WORK_PER_TICK: usize = 65_536;
/// How often an update is tried again while its block is not loaded.
const RETRY_TICKS: u32 = 20;
/// How many blocks of each section are picked in each tick.
const RANDOM_TICK_SPEED: usize = 3;
/// The game's order.
const UPDATE_ORDER: [Direction; 6] = [
    Direction::West,
    Direction::East,
    Direction::Down,
    Direction::Up,
    Direction::North,
    Direction::South,
];

impl Region<'_> {
    /// Tells the six neighbours that the block at `at` has changed. What they change in turn is
    /// passed on too, before the outermost call returns.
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

    /// Runs what is due in a cell, and its random ticks. Call it once a tick, after every cell's age
    /// has moved on, so that a delay means the same on both sides of a border.
    pub fn tick_blocks(&mut self, pos: CellPos) {
        let blocks = &self.registries.blocks;
        for _ in 0..MAX_WORK_PER_TICK {
            let Ok(cell) = self.cell_mut(pos) else { return };
            match cell.block_ticks.pop_due(cell.age_ticks) {
                None => break,
                Some((at, BlockWork::UpdateNeighbour(side))) => self.run_updates([(at, side)]),
                Some((at, BlockWork::Tick(block))) => {
                    let state = self.block_or_air(at);
                    if state.block() == block {
                        blocks.of(block).scheduled_tick(self, at, state);
                    }
                }
            }
        }
        let picked = self.cell_mut(pos).map(|cell| pick_random_blocks(cell, blocks));
        for at in picked.unwrap_or_default() {
            let state = self.block_or_air(at);
            if blocks.has_random_ticks(state) {
                blocks.of(state.block()).random_tick(self, at, state);
            }
        }
    }

    fn run_updates(&mut self, updates: impl IntoIterator<Item = (BlockPos, Direction)>) {
        if let Some(queue) = &mut self.updates {
            queue.extend(updates);
            return;
        }
        self.updates = Some(updates.into_iter().collect());
        for _ in 0..MAX_CHAINED_UPDATES {
            let Some((source, side)) = self.updates.as_mut().and_then(VecDeque::pop_front) else {
                break;
            };
            self.update_neighbour(source, side);
        }
        for (source, side) in self.updates.take().unwrap_or_default() {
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

impl Cell {
    /// Whether [`Region::tick_blocks`] may have anything to do here.
    pub fn has_block_work(&self) -> bool {
        self.terrain.has_ticking_sections || self.block_ticks.iter().next().is_some()
    }
}

fn pick_random_blocks(cell: &mut Cell, blocks: &BlockTable) -> Vec<BlockPos> {
    let mut picked = Vec::new();
    for chunk in cell.terrain.chunks.iter().flatten() {
        for &section in &chunk.ticking_sections {
            let bottom = chunk.column.height().min_y + 16 * section as i32;
            for _ in 0..RANDOM_TICK_SPEED {
                let index = cell.random.i32(0..4096);
                let at = chunk.pos.block(index & 15, bottom + (index >> 8), index >> 4 & 15);
                if blocks.has_random_ticks(chunk.column.get(at)) {
                    picked.push(at);
                }
            }
        }
    }
    picked
}
