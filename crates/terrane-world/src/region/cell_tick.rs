//! One tick of one cell's blocks: what is scheduled, then the random ticks, then the block entities.

use std::collections::{BTreeSet, VecDeque};

use terrane_data::BlockPos;
use terrane_regions::CellPos;

use super::block_behaviour::BlockTable;
use super::context::Region;
use crate::cell::{BlockWork, Cell};

/// A cell runs at most this many waiting ticks and updates in one tick.
const MAX_WORK_PER_TICK: usize = 65_536;
/// How many blocks of each section are picked in each tick.
const RANDOM_TICK_SPEED: usize = 3;

/// What is left of a cell's tick. A patch begins it, and the whole region does what did not fit.
pub struct CellTick {
    pub cell: CellPos,
    work_left: usize,
    /// The blocks that have yet to get their random tick, once they have been picked.
    picked: Option<VecDeque<BlockPos>>,
    block_entities: BTreeSet<BlockPos>,
}

impl Cell {
    /// Whether this or a later tick may have anything to do for the cell's blocks.
    pub fn has_block_work(&self) -> bool {
        self.terrain.has_ticking_sections
            || self.block_ticks.iter().next().is_some()
            || !self.block_entities.awake.is_empty()
    }

    /// Moves the cell's age on, and gives this tick's work if there is any. Call it for every cell
    /// before any of the work runs, so that a delay means the same on both sides of a border.
    pub fn begin_block_tick(&mut self) -> Option<CellTick> {
        self.age_ticks += 1;
        let has_work = self.terrain.has_ticking_sections
            || self.block_ticks.first_due(self.age_ticks).is_some()
            || !self.block_entities.awake.is_empty();
        has_work.then(|| CellTick {
            cell: self.pos,
            work_left: MAX_WORK_PER_TICK,
            picked: None,
            block_entities: std::mem::take(&mut self.block_entities.awake),
        })
    }

    /// About how many hooks and sections `tick` has to visit. It counts no further than `most`.
    pub fn size_of_tick(&self, tick: &CellTick, most: usize) -> usize {
        let due = self.block_ticks.iter().take_while(|&(_, _, due_age)| due_age <= self.age_ticks);
        let sections = self.terrain.chunks.iter().flatten().map(|it| it.ticking_sections.len());
        (due.take(most).count() + sections.sum::<usize>() + tick.block_entities.len()).min(most)
    }
}

impl Region<'_> {
    /// Goes on with a cell's tick up to the first work that does not fit this step's extent, and says
    /// whether the tick is over.
    pub fn tick_blocks(&mut self, tick: &mut CellTick) -> bool {
        self.run_due_work(tick) && self.run_random_ticks(tick) && self.tick_block_entities(tick)
    }

    /// Has the block at `at` get [`block_entity_tick`](super::BlockBehaviour::block_entity_tick) from
    /// the next tick on. Changing or loading a block entity does that too.
    pub fn wake_block_entity(&mut self, at: BlockPos) {
        if let Ok(cell) = self.cell_at_mut(at.chunk()) {
            cell.block_entities.awake.insert(at);
        }
    }

    fn run_due_work(&mut self, tick: &mut CellTick) -> bool {
        while tick.work_left > 0 {
            let cell = self.ticking_cell(tick);
            let Some((at, work)) = cell.block_ticks.first_due(cell.age_ticks) else { break };
            if !self.can_run_hooks_at(at) {
                return false;
            }
            self.ticking_cell(tick).block_ticks.remove_first();
            tick.work_left -= 1;
            match work {
                BlockWork::UpdateNeighbour(side) => self.run_updates([(at, side)]),
                BlockWork::Tick(block) => {
                    let state = self.block_or_air(at);
                    if state.block() == block {
                        self.registries.blocks.of(block).scheduled_tick(self, at, state);
                    }
                }
            }
        }
        true
    }

    fn run_random_ticks(&mut self, tick: &mut CellTick) -> bool {
        let blocks = &self.registries.blocks;
        let cell = self.ticking_cell(tick);
        let picked = tick.picked.get_or_insert_with(|| pick_random_blocks(cell, blocks));
        while let Some(&at) = picked.front() {
            if !self.can_run_hooks_at(at) {
                return false;
            }
            picked.pop_front();
            let state = self.block_or_air(at);
            if blocks.has_random_ticks(state) {
                blocks.of(state.block()).random_tick(self, at, state);
            }
        }
        true
    }

    fn tick_block_entities(&mut self, tick: &mut CellTick) -> bool {
        while let Some(&at) = tick.block_entities.first() {
            if !self.can_run_hooks_at(at) {
                return false;
            }
            tick.block_entities.pop_first();
            let state = self.block_or_air(at);
            if self.registries.blocks.of(state.block()).block_entity_tick(self, at, state) {
                self.wake_block_entity(at);
            }
        }
        true
    }

    fn ticking_cell(&mut self, tick: &CellTick) -> &mut Cell {
        self.cell_mut(tick.cell).expect("a region's cells stay for the whole turn")
    }
}

fn pick_random_blocks(cell: &mut Cell, blocks: &BlockTable) -> VecDeque<BlockPos> {
    let mut picked = VecDeque::new();
    for chunk in cell.terrain.chunks.iter().flatten() {
        for &section in &chunk.ticking_sections {
            let bottom = chunk.column.height().min_y + 16 * section as i32;
            for _ in 0..RANDOM_TICK_SPEED {
                let index = cell.random.i32(0..4096);
                let at = chunk.pos.block(index & 15, bottom + (index >> 8), index >> 4 & 15);
                if blocks.has_random_ticks(chunk.column.get(at)) {
                    picked.push_back(at);
                }
            }
        }
    }
    picked
}
