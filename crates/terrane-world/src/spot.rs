//! Telling the profiler which block a thread works for.

use terrane_regions::{Bounds, CellPos, activity};

use crate::grid::{BlockLocation, blocks_of};

/// The side of a cell.
pub const CELL_BLOCKS: i32 = 64;

/// This thread works for what is at `block` from now on.
#[inline]
pub fn note_work_at(block: BlockLocation) {
    let [x, z] = [block.pos.x, block.pos.z].map(|along| along.rem_euclid(CELL_BLOCKS));
    activity::visit(block.chunk().cell(), 1 + (z * CELL_BLOCKS + x) as u32);
}

/// The x and z that [`note_work_at`] was given, or for spot 0 the middle of the cell.
pub fn block_at_spot(cell: CellPos, spot: u32) -> [i32; 2] {
    let (corner, _) = blocks_of(Bounds::of(cell));
    match spot as i32 - 1 {
        ..0 => [corner.x + CELL_BLOCKS / 2, corner.z + CELL_BLOCKS / 2],
        spot => [corner.x + spot % CELL_BLOCKS, corner.z + spot / CELL_BLOCKS],
    }
}
