//! What a step may touch: the cells of its own region.

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::{Pace, Pass};

use crate::region::Region;
use crate::region_table::{Berth, Call};
use crate::scheduler::Runner;
use crate::{
    Cell, CellIndex, CellPos, Engine, Heap, Journal, PhasePool, RegionId, Simulation, activity,
};

/// One region, held exclusively by the current thread.
pub struct RegionContext<'a, S: Simulation> {
    pub(crate) engine: &'a Arc<Engine<S>>,
    pub(crate) runner: &'a Runner<Call<S>>,
    pub(crate) berth: &'a Berth<S>,
    pub(crate) region: Box<Region<S>>,
    pub(crate) pass: Pass<'a>,
    pub(crate) started: Duration,
    pub(crate) play_was_due: Option<Duration>,
    pub(crate) next_deadline: Duration,
}

/// Why a region cannot reach a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AccessError {
    /// The cell is in the region's margin.
    #[error("that position is not loaded")]
    NotLoaded,
    /// The cell is beyond the region's margin.
    #[error("that position is outside this region: schedule the work there")]
    NotOwned,
}

impl<'a, S: Simulation> RegionContext<'a, S> {
    /// This region's id.
    pub fn id(&self) -> RegionId {
        self.berth.id
    }

    /// How many beats it has had. Another region counts differently.
    pub fn beats(&self) -> u64 {
        self.region.beats
    }

    /// The engine, for reaching beyond this region.
    pub fn engine(&self) -> &'a Arc<Engine<S>> {
        self.engine
    }

    /// Helpers for a parallel phase. It has none while regions with a like claim fill the cores.
    pub fn phase_pool(&self) -> &'a PhasePool {
        if self.runner.may_have_helpers() {
            &self.engine.phase_pool
        } else {
            &self.engine.serial_pool
        }
    }

    /// When this turn began.
    pub fn started(&self) -> Duration {
        self.started
    }

    /// The time at the last safepoint. It reads no clock.
    #[inline]
    pub fn last_safepoint(&self) -> Duration {
        self.runner.last_safepoint()
    }

    /// When the tick after this turn is due.
    pub fn next_deadline(&self) -> Duration {
        self.next_deadline
    }

    /// Whether this turn's tick is so late that the global tick has played again since it was due.
    pub fn is_behind_global_tick(&self) -> bool {
        self.play_was_due.is_some_and(|due| due < self.engine.global_played_at())
    }

    /// Work is left in `cell`. If play goes in rounds, the cell is knocked at, so the round waits for it.
    pub fn prolong_round(&self, cell: CellPos) {
        if self.berth.is_in_rounds() {
            self.engine.mailer().knock(cell);
        }
    }

    /// One of the region's cells.
    #[inline]
    pub fn cell(&mut self, pos: CellPos) -> Result<&mut Cell<S>, AccessError> {
        let at = self.find(pos)?;
        Ok(&mut self.region.cells[at])
    }

    /// The same, only to read.
    #[inline]
    pub fn read_cell(&self, pos: CellPos) -> Result<&Cell<S>, AccessError> {
        Ok(&self.region.cells[self.find(pos)?])
    }

    /// All the region's cells, only to read.
    pub fn read_cells(&self) -> &[Cell<S>] {
        &self.region.cells
    }

    /// All the region's cells. Which they are, and their order, do not change within a turn.
    pub fn cells(&mut self) -> (&CellIndex, &mut [Cell<S>]) {
        (&self.region.index, &mut self.region.cells)
    }

    /// Ends a step. A save may happen here, so every entity must be in a cell or a mailbox. Regions
    /// with a better claim may run here too.
    #[inline]
    pub fn safepoint(&mut self) {
        activity::between_steps(|| {
            let (gate, runner) = (&self.engine.gate, self.runner);
            // A slow pass can be held for long, and must not keep a core from the healthy meanwhile.
            if gate.would_hold(Pace::Slow) && self.pass.pace() == Pace::Slow {
                runner.pass_permit_on();
            }
            self.pass.safepoint();
            while runner.end_step() {
                let is_slow = self.pass.pace() == Pace::Slow;
                self.pass.step_outside(|| {
                    activity::while_idle(|| runner.pause_between_steps());
                    if is_slow && gate.would_hold(Pace::Slow) {
                        runner.pass_permit_on();
                    }
                });
            }
            if self.region.epoch != self.pass.epoch() {
                self.engine.capture_in_turn(self.berth, &mut self.region, self.pass.epoch());
            }
        });
    }

    /// Records state that leaves the world in this step.
    pub fn depart(&self, fill: impl FnOnce(&mut Heap<S>)) {
        self.engine.simulation().journal().depart(self.pass.epoch(), fill);
    }

    #[inline]
    fn find(&self, pos: CellPos) -> Result<usize, AccessError> {
        let index = &self.region.index;
        match index.get(pos) {
            Some(at) => Ok(at),
            None if pos.around(1).any(|near| index.get(near).is_some()) => {
                Err(AccessError::NotLoaded)
            }
            None => Err(AccessError::NotOwned),
        }
    }
}
