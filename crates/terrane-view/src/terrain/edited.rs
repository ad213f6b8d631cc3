//! Which cells may hold blocks that the store lacks.
//!
//! A cell that loads is lit with its neighbours as the store has them. This tells it afterwards
//! whether that was good enough, even if the neighbour has unloaded meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use terrane_regions::CellPos;

/// Cells share a counter if they are a multiple of this apart, which costs only a needless relight.
const SIDE: i32 = 64;
/// A counter's low half is how many [`EditMark`]s there are, and its high half how many were made.
const ONE_MADE: u64 = 1 << 32;

#[derive(Clone)]
pub struct EditedCells(Arc<[AtomicU64]>);

/// Held by a cell from its first edit until it has unloaded, when the store has all its blocks.
pub(crate) struct EditMark(EditedCells, CellPos);

/// A cell's counter, from just before its chunks were read from the store.
pub(crate) struct Reading(CellPos, u64);

impl Default for EditedCells {
    fn default() -> Self {
        Self((0..SIDE * SIDE).map(|_| AtomicU64::new(0)).collect())
    }
}

impl EditedCells {
    pub(crate) fn mark(&self, cell: CellPos) -> EditMark {
        self.counter(cell).fetch_add(ONE_MADE + 1, Ordering::SeqCst);
        EditMark(self.clone(), cell)
    }

    pub(crate) fn read(&self, cell: CellPos) -> Reading {
        Reading(cell, self.counter(cell).load(Ordering::SeqCst))
    }

    /// The cell, unless it surely still is as the store had it at that reading.
    pub(crate) fn outdated(&self, &Reading(cell, then): &Reading) -> Option<CellPos> {
        (!then.is_multiple_of(ONE_MADE) || self.read(cell).1 != then).then_some(cell)
    }

    fn counter(&self, cell: CellPos) -> &AtomicU64 {
        // Copies of a world are edited in the same places, so each world starts at another counter.
        let place = (cell.z.rem_euclid(SIDE) * SIDE + cell.x.rem_euclid(SIDE)) as usize;
        &self.0[(place + (cell.world as usize).wrapping_mul(1237)) % self.0.len()]
    }
}

impl Drop for EditMark {
    fn drop(&mut self) {
        self.0.counter(self.1).fetch_sub(1, Ordering::SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_is_outdated_unless_all_edits_had_reached_the_store_before_it() {
        let (cells, cell) = (EditedCells::default(), CellPos { world: 0, x: -3, z: 7 });
        let (before, beside) = (cells.read(cell), cells.read(cell.offset(1, 0)));
        assert_eq!(cells.outdated(&before), None);
        let mark = cells.mark(cell);
        let during = cells.read(cell);
        assert_eq!(cells.outdated(&during), Some(cell));
        drop(mark);
        let found = [before, during, cells.read(cell), beside].map(|it| cells.outdated(&it));
        assert_eq!(found, [Some(cell), Some(cell), None, None]);
    }
}
