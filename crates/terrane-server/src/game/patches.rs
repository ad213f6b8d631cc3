//! Parallel phases whose items change cells.
//!
//! A *patch* is a cell and the eight around it. Cells have nine colours, in a pattern that repeats
//! every three cells, so the patches around the cells of one colour do not overlap. Each is one item,
//! and borrows its cells exclusively. The colours run one after another.

use std::time::Duration;

use terrane_regions::{AccessError, CellPos, PhasePool, activity};
use terrane_world::{Cell, Cells, Extent, Leftovers, Region};

use super::cell::LoadedCell;
use super::region_step::RegionStep;
use super::sharing::{Shared, for_each};
use super::slot::CellSlot;

const PITCH: i32 = 3;
const PATCH_CELLS: usize = (PITCH * PITCH) as usize;

/// One item's share of the region.
pub(super) struct Patch<'a> {
    cells: PatchCells<'a>,
    leftovers: Leftovers,
}

struct PatchCells<'a> {
    shared: &'a Shared<'a>,
    middle: CellPos,
    /// These go row by row from the north-west. `None` is a cell that is not loaded.
    slots: [Option<&'a mut CellSlot>; PATCH_CELLS],
}

/// Sorts work into its colours. The order does not depend on how the region came by its cells.
pub(super) fn by_colour<T>(
    work: &mut [T],
    cell_of: fn(&T) -> CellPos,
) -> impl Iterator<Item = &mut [T]> {
    work.sort_by_key(|it| (colour(cell_of(it)), cell_of(it)));
    work.chunk_by_mut(move |a, b| colour(cell_of(a)) == colour(cell_of(b)))
}

/// Runs `work` on each item in the patch around its cell, and then finishes what the patches have left.
/// The items' cells must differ and have one colour.
pub(super) fn in_patches<T: Send>(
    step: &mut RegionStep<'_, '_>,
    pool: Option<&PhasePool>,
    items: &mut [T],
    cell_of: fn(&T) -> CellPos,
    work: impl Fn(&mut Patch<'_>, &mut T) + Sync,
) {
    let shared = Shared::new(step);
    let (index, cells) = step.context.cells();
    let mut free = Vec::from_iter(cells.iter_mut().map(|cell| Some(&mut cell.state)));
    let mut patches = Vec::with_capacity(items.len());
    for item in items {
        let middle = cell_of(item);
        let slots = std::array::from_fn(|slot| {
            let pos = middle.offset(slot as i32 % PITCH - 1, slot as i32 / PITCH - 1);
            Some(free[index.get(pos)?].take().expect("patches of one colour do not overlap"))
        });
        let cells = PatchCells { shared: &shared, middle, slots };
        patches.push((Patch { cells, leftovers: Leftovers::default() }, item));
    }
    for_each(pool, &mut patches, |(patch, item)| {
        activity::visit(patch.cells.middle, 0);
        work(patch, item);
    });
    let leftovers = patches.into_iter().map(|(patch, _)| patch.leftovers).collect();
    step.region().finish(leftovers);
}

impl Patch<'_> {
    #[inline]
    pub(super) fn region(&mut self) -> Region<'_> {
        let extent = Extent::Patch { middle: self.cells.middle, leftovers: &mut self.leftovers };
        self.cells.shared.region(&mut self.cells, extent)
    }

    pub(super) fn middle(&mut self) -> &mut LoadedCell {
        self.cells.slots[PATCH_CELLS / 2].as_mut().expect("an item's cell is loaded").wake()
    }
}

impl PatchCells<'_> {
    #[inline]
    fn slot_of(&self, pos: CellPos) -> usize {
        let (x, z) = (pos.x - self.middle.x + 1, pos.z - self.middle.z + 1);
        assert!(
            pos.world == self.middle.world && (0..PITCH).contains(&x) && (0..PITCH).contains(&z),
            "the patch around {:?} has reached for {pos:?}, which needs the whole region",
            self.middle
        );
        (z * PITCH + x) as usize
    }
}

impl Cells for PatchCells<'_> {
    #[inline]
    fn cell(&self, pos: CellPos) -> Result<&Cell, AccessError> {
        let slot = self.slots[self.slot_of(pos)].as_ref().ok_or(AccessError::NotLoaded)?;
        Ok(&slot.loaded.cell)
    }

    #[inline]
    fn cell_mut(&mut self, pos: CellPos) -> Result<&mut Cell, AccessError> {
        let slot = self.slots[self.slot_of(pos)].as_mut().ok_or(AccessError::NotLoaded)?;
        Ok(&mut slot.wake().cell)
    }

    fn positions(&self) -> Vec<CellPos> {
        self.slots.iter().flatten().map(|slot| slot.loaded.cell.pos).collect()
    }

    fn now(&self) -> Duration {
        self.shared.now()
    }
}

fn colour(cell: CellPos) -> i32 {
    cell.z.rem_euclid(PITCH) * PITCH + cell.x.rem_euclid(PITCH)
}
