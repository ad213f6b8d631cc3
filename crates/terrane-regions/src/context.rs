//! What a step may touch: the cells of its own region.

use std::sync::Arc;

use terrane_sync::Pass;

use crate::region::Region;
use crate::{
    Cell, CellIndex, CellPos, Engine, Heap, Journal, PhasePool, RegionId, Simulation, activity,
};

/// One region, held exclusively by the current thread.
pub struct RegionContext<'a, S: Simulation> {
    pub(crate) engine: &'a Arc<Engine<S>>,
    pub(crate) id: RegionId,
    pub(crate) region: Box<Region<S>>,
    pub(crate) pass: Pass<'a>,
    pub(crate) phase_pool: &'a PhasePool,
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
        self.id
    }

    /// How many beats it has had. Another region counts differently.
    pub fn beats(&self) -> u64 {
        self.region.beats
    }

    /// The engine, for reaching beyond this region.
    pub fn engine(&self) -> &'a Arc<Engine<S>> {
        self.engine
    }

    /// Helpers for a parallel phase. A slow region gets low-priority ones.
    pub fn phase_pool(&self) -> &'a PhasePool {
        self.phase_pool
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

    /// Ends a step. A save may happen here, so every entity must be in a cell or a mailbox.
    #[inline]
    pub fn safepoint(&mut self) {
        activity::between_steps(|| {
            self.pass.safepoint();
            if self.region.epoch != self.pass.epoch() {
                self.engine.capture_in_turn(self.id, &mut self.region, self.pass.epoch());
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
