//! Changing blocks, and bringing the light and packets of the chunks around up to date afterwards.
//!
//! Invariant: a loaded chunk whose packet may have the wrong light has a drift, is in doubt, or is
//! in its cell's job. Cells that touch are in one region, so a change reaches all that it concerns.
//! Upkeep keeps no cell loaded, since a cell that loads is lit anew.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use futures::channel::oneshot;
use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_regions::CellPos;

use super::edited::{EditMark, Reading};
use super::light::REACH;
use super::repack::{Order, Repack, Repacked};
use super::{Column, Terrain, wall};
use crate::game::Game;
use crate::grid::{CELL_CHUNKS, cell_of, chunk_slot, chunks_of};
use crate::region::Region;

/// How long a changed cell waits, so that a burst of changes costs one job.
const DELAY_TICKS: u8 = 20;
/// A cell that keeps changing gets one job in this time, once it has had [`QUICK_JOBS`]. The game's
/// client lights the changes that it is sent, so a job only corrects it.
const PACE_TICKS: u16 = 100;
const QUICK_JOBS: u16 = 5;

/// One cell's. The arrays go by [`chunk_slot`].
#[derive(Default)]
pub(super) struct Upkeep {
    due_in_ticks: Option<u8>,
    /// Each job adds [`PACE_TICKS`], and each tick takes one off.
    debt_ticks: u16,
    job: Option<oneshot::Receiver<Vec<Repacked>>>,
    /// The XOR of a hash of each change within reach since the chunk was last lit. A change that is
    /// undone in time cancels out, and costs nothing.
    drifts: [u64; CELL_CHUNKS],
    /// Those that must be lit again whatever their drift.
    in_doubt: [bool; CELL_CHUNKS],
    /// Of the cells around, from when this one loaded until its first tick.
    readings: Vec<Reading>,
    mark: Option<EditMark>,
}

/// Puts `after` in the place of `before`, in a chunk that the region has.
pub(crate) fn replace(
    region: &mut Region<'_, '_>,
    at: BlockPos,
    before: BlockState,
    after: BlockState,
) {
    let (game, cell) = (region.game(), cell_of(at.chunk()));
    let now = region.0.engine().now();
    let terrain = &mut region.contents(cell).terrain;
    terrain.history.note(at, before, now);
    terrain.chunk_mut(at.chunk()).expect("the block was just read").set(at, after);
    (terrain.changed, terrain.revision) = (true, terrain.revision.wrapping_add(1));
    terrain.upkeep.schedule();
    if before.optics() == after.optics() {
        return;
    }
    terrain.upkeep.mark.get_or_insert_with(|| game.edited_cells.mark(cell));
    let hash = |state: BlockState| {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((at, state.optics()))
    };
    let (change, (index, cells)) = (hash(before) ^ hash(after), region.0.cells());
    for chunk in chunks_in_reach(at) {
        let Some(cell) = index.get(cell_of(chunk)) else { continue };
        let upkeep = &mut cells[cell].state.terrain.upkeep;
        upkeep.drifts[chunk_slot(chunk)] ^= change;
        // A job reads what was not loaded later than the rest, and may have seen half of a pair.
        upkeep.in_doubt[chunk_slot(chunk)] |= upkeep.job.is_some();
        upkeep.schedule();
    }
}

/// Call once a tick, before the feeds are written.
pub(crate) fn tend(region: &mut Region<'_, '_>) {
    let (game, engine) = (region.game(), region.0.engine());
    let now = engine.now();
    let (index, cells) = region.0.cells();
    for at in 0..cells.len() {
        let (cell, terrain) = (cells[at].pos(), &mut cells[at].state.terrain);
        terrain.upkeep.check_readings(game, cell);
        terrain.history.forget_old(now);
        terrain.collect_job();
        if !terrain.count_down() {
            continue;
        }
        let repack = Repack::new(terrain.take_orders(), |pos| {
            let chunk = cells[index.get(cell_of(pos))?].state.terrain.chunk(pos);
            Some(chunk.map_or_else(wall, |chunk| Column::clone(&chunk.column)))
        });
        let upkeep = &mut cells[at].state.terrain.upkeep;
        upkeep.job = repack.map(|repack| {
            upkeep.debt_ticks = (upkeep.debt_ticks + PACE_TICKS).min(QUICK_JOBS * PACE_TICKS);
            let engine = Arc::downgrade(engine);
            let run = move || Some(repack.run(engine.upgrade()?.simulation()));
            game.background.run(|| run().unwrap_or_default())
        });
    }
}

impl Upkeep {
    /// Call before the cell's neighbours are read from the store.
    pub(super) fn before_load(game: &Game, cell: CellPos) -> Self {
        let around = cell.around(1).filter(|&near| near != cell);
        Self { readings: around.map(|it| game.edited_cells.read(it)).collect(), ..Self::default() }
    }

    fn schedule(&mut self) {
        self.due_in_ticks.get_or_insert(DELAY_TICKS);
    }

    fn check_readings(&mut self, game: &Game, cell: CellPos) {
        let readings = std::mem::take(&mut self.readings);
        for edited in readings.iter().filter_map(|reading| game.edited_cells.outdated(reading)) {
            let theirs = chunks_of(edited);
            for (in_doubt, chunk) in self.in_doubt.iter_mut().zip(chunks_of(cell)) {
                *in_doubt |= theirs.iter().any(|near| near.distance(chunk) == 1);
            }
            self.due_in_ticks = Some(0);
        }
    }
}

impl Terrain {
    /// Returns whether to start a job now. Patches that pile up do not wait for the pace.
    fn count_down(&mut self) -> bool {
        let upkeep = &mut self.upkeep;
        upkeep.debt_ticks = upkeep.debt_ticks.saturating_sub(1);
        let Some(ticks) = &mut upkeep.due_in_ticks else { return false };
        *ticks = ticks.saturating_sub(1);
        let is_ready = *ticks == 0
            && upkeep.job.is_none()
            && (upkeep.debt_ticks <= (QUICK_JOBS - 1) * PACE_TICKS
                || self.chunks.iter().flatten().any(|chunk| chunk.order().is_overgrown));
        upkeep.due_in_ticks.take_if(|_| is_ready).is_some()
    }

    fn collect_job(&mut self) {
        let Some(job) = &mut self.upkeep.job else { return };
        let Ok(Some(results)) = job.try_recv() else { return };
        self.upkeep.job = None;
        for repacked in results {
            self.changed |= !repacked.update.is_empty();
            self.chunk_mut(repacked.order.pos).expect("it gave the order").adopt(repacked);
        }
    }

    fn take_orders(&mut self) -> Vec<Order> {
        let drifts = std::mem::take(&mut self.upkeep.drifts);
        let in_doubt = std::mem::take(&mut self.upkeep.in_doubt);
        // This tick's changes are not patches yet, and may be many.
        if self.changed {
            self.upkeep.schedule();
        }
        let orders = self.chunks.iter().flatten().map(|chunk| chunk.order());
        let is_stale = |slot: usize| drifts[slot] != 0 || in_doubt[slot];
        orders.filter(|order| order.is_overgrown || is_stale(chunk_slot(order.pos))).collect()
    }
}

/// The chunks whose light a block can change.
fn chunks_in_reach(at: BlockPos) -> impl Iterator<Item = ChunkPos> {
    let steps = |at: i32| [(-1, (at & 15) + 1), (0, 0), (1, 16 - (at & 15))];
    steps(at.x).into_iter().flat_map(move |(x, across)| {
        let near = steps(at.z).into_iter().filter(move |(_, along)| across + along <= REACH);
        near.map(move |(z, _)| ChunkPos::new(at.chunk().x + x, at.chunk().z + z))
    })
}
