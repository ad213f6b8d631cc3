//! Bringing the light and the packets of a cell's chunks up to date after blocks have changed.
//!
//! Invariant: once a beat's changes have been noted, a loaded chunk whose packet may have the wrong
//! light has a drift, is in doubt, or is in its cell's job. Cells that touch are in one region, so a
//! change reaches all that it concerns. Upkeep keeps no cell loaded, since a cell that loads is lit anew.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use futures::channel::oneshot;
use terrane_data::{BlockPos, BlockState, ChunkPos, DimensionType};
use terrane_protocol::Framing;
use terrane_regions::CellPos;
use terrane_terrain::{Area, Column, LIGHT_REACH, Lighting, Window};
use terrane_world::{BlockChange, CELL_CHUNKS, Cell, cell_of, chunk_slot, chunks_of};

use super::chunk_packets::ChunkPackets;
use super::edited::{EditMark, EditedCells, Reading};
use super::repack::{Order, Repack, Repacked};

/// How long a changed cell waits, so that a burst of changes costs one job.
const DELAY_TICKS: u8 = 20;
/// A cell that keeps changing gets one job in this time, once it has had [`QUICK_JOBS`]. The game's
/// client lights the changes that it is sent, so a job only corrects it.
const PACE_TICKS: u16 = 100;
const QUICK_JOBS: u16 = 5;

/// The packets of one cell's chunks. The arrays go by [`chunk_slot`].
pub struct TerrainView {
    /// A quarantined chunk has none.
    pub(crate) chunks: Box<[Option<ChunkPackets>; CELL_CHUNKS]>,
    /// Whether a chunk has new light to announce.
    pub(crate) has_new_light: bool,
    upkeep: Upkeep,
}

#[derive(Default)]
struct Upkeep {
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

/// Whether the cells around one had been edited, from just before their chunks are read from the store.
pub struct NeighbourReadings(Vec<Reading>);

/// A change of a block's light, for one chunk within its reach.
pub struct LightChange {
    pub chunk: ChunkPos,
    hash: u64,
}

impl NeighbourReadings {
    pub fn take(edited: &EditedCells, cell: CellPos) -> Self {
        Self(cell.around(1).filter(|&near| near != cell).map(|near| edited.read(near)).collect())
    }
}

impl TerrainView {
    /// Lights the cell's chunks and makes their packets, which is too slow for a tick thread. `beside`
    /// gives the blocks of a chunk of another cell.
    pub fn new(
        cell: &Cell,
        readings: NeighbourReadings,
        framing: Framing,
        beside: impl Fn(ChunkPos) -> Column,
    ) -> Self {
        let area = Area::holding(chunks_of(cell.pos)).expect("a cell has chunks");
        let window = Window::new(area, |pos| {
            if cell_of(cell.world.id, pos) == cell.pos { snapshot(cell, pos) } else { beside(pos) }
        });
        let mut lighting = Lighting::new(&window, cell.world.dimension);
        let chunks = cell.terrain.chunks.each_ref().map(|chunk| {
            let chunk = chunk.as_ref()?;
            Some(ChunkPackets::new(chunk.pos, &chunk.column, &lighting.take(chunk.pos), framing))
        });
        Self {
            chunks: Box::new(chunks),
            has_new_light: false,
            upkeep: Upkeep { readings: readings.0, ..Upkeep::default() },
        }
    }

    /// Call once a beat for each cell, before its feed is written. Each of the changes that this
    /// appends is for [`note_light_change`](Self::note_light_change) of the cell that has its chunk.
    pub fn note_block_changes(
        &mut self,
        cell: &Cell,
        edited: &EditedCells,
        changes: &mut Vec<LightChange>,
    ) {
        if cell.changes.blocks.is_empty() {
            return;
        }
        self.upkeep.schedule();
        // A cell's light reaches fewer than 8 chunks across, so each of those has its own place here.
        let mut by_chunk = [[None; 8]; 8];
        for &BlockChange { at, before, after } in &cell.changes.blocks {
            if before.optics() == after.optics() {
                continue;
            }
            self.upkeep.mark.get_or_insert_with(|| edited.mark(cell.pos));
            let hash = |state: BlockState| {
                BuildHasherDefault::<DefaultHasher>::default().hash_one((at, state.optics()))
            };
            let hash = hash(before) ^ hash(after);
            for chunk in chunks_in_reach(at) {
                let place = &mut by_chunk[chunk.x as usize % 8][chunk.z as usize % 8];
                place.get_or_insert((chunk, 0)).1 ^= hash;
            }
        }
        changes.extend(
            by_chunk
                .into_iter()
                .flatten()
                .flatten()
                .map(|(chunk, hash)| LightChange { chunk, hash }),
        );
    }

    pub fn note_light_change(&mut self, LightChange { chunk, hash }: LightChange) {
        let upkeep = &mut self.upkeep;
        upkeep.drifts[chunk_slot(chunk)] ^= hash;
        // A job reads what was not loaded later than the rest, and may have seen half of a pair.
        upkeep.in_doubt[chunk_slot(chunk)] |= upkeep.job.is_some();
        upkeep.schedule();
    }

    /// Call once a beat, when all changes have been noted. Gives the chunks that are to be made again
    /// now, if any are.
    pub fn tend(&mut self, cell: &Cell, edited: &EditedCells) -> Option<StaleChunks> {
        self.upkeep.check_readings(edited, cell.pos);
        self.collect_job();
        if !self.count_down() {
            return None;
        }
        let drifts = std::mem::take(&mut self.upkeep.drifts);
        let in_doubt = std::mem::take(&mut self.upkeep.in_doubt);
        // This tick's changes are not patches yet, and may be many.
        if !cell.changes.blocks.is_empty() {
            self.upkeep.schedule();
        }
        let is_stale = |chunk: &&ChunkPackets| {
            let slot = chunk_slot(chunk.pos);
            chunk.is_overgrown() || drifts[slot] != 0 || in_doubt[slot]
        };
        Some(StaleChunks(
            self.chunks.iter().flatten().filter(is_stale).map(ChunkPackets::order).collect(),
        ))
    }

    /// Hands over the future result of a [`Repack`].
    pub fn await_job(&mut self, job: oneshot::Receiver<Vec<Repacked>>) {
        self.upkeep.debt_ticks = (self.upkeep.debt_ticks + PACE_TICKS).min(QUICK_JOBS * PACE_TICKS);
        self.upkeep.job = Some(job);
    }

    pub(crate) fn is_idle(&self) -> bool {
        let Upkeep { due_in_ticks, debt_ticks, job, readings, .. } = &self.upkeep;
        due_in_ticks.is_none() && *debt_ticks == 0 && job.is_none() && readings.is_empty()
    }

    /// `pos` must be in this cell.
    pub(crate) fn chunk(&self, pos: ChunkPos) -> Option<&ChunkPackets> {
        self.chunks[chunk_slot(pos)].as_ref()
    }

    /// Returns whether to start a job now. Patches that pile up do not wait for the pace.
    fn count_down(&mut self) -> bool {
        let upkeep = &mut self.upkeep;
        upkeep.debt_ticks = upkeep.debt_ticks.saturating_sub(1);
        let Some(ticks) = &mut upkeep.due_in_ticks else { return false };
        *ticks = ticks.saturating_sub(1);
        let is_ready = *ticks == 0
            && upkeep.job.is_none()
            && (upkeep.debt_ticks <= (QUICK_JOBS - 1) * PACE_TICKS
                || self.chunks.iter().flatten().any(|chunk| chunk.is_overgrown()));
        if is_ready {
            upkeep.due_in_ticks = None;
        }
        is_ready
    }

    fn collect_job(&mut self) {
        let Some(job) = &mut self.upkeep.job else { return };
        let Ok(Some(results)) = job.try_recv() else { return };
        self.upkeep.job = None;
        for repacked in results {
            self.has_new_light |= !repacked.update.is_empty();
            self.chunks[chunk_slot(repacked.order.pos)]
                .as_mut()
                .expect("it gave the order")
                .adopt(repacked);
        }
    }
}

/// The chunks of one cell whose packets may be out of date.
pub struct StaleChunks(Vec<Order>);

impl StaleChunks {
    /// Takes a snapshot of the blocks around them, from the cells that `loaded` finds. The result is
    /// `None` if there is nothing to do.
    pub fn snapshot<'c>(self, loaded: impl Fn(ChunkPos) -> Option<&'c Cell>) -> Option<Repack> {
        Repack::new(self.0, |pos| Some(snapshot(loaded(pos)?, pos)))
    }
}

impl Upkeep {
    fn schedule(&mut self) {
        self.due_in_ticks.get_or_insert(DELAY_TICKS);
    }

    fn check_readings(&mut self, cells: &EditedCells, cell: CellPos) {
        let readings = std::mem::take(&mut self.readings);
        for edited in readings.iter().filter_map(|reading| cells.outdated(reading)) {
            let theirs = chunks_of(edited);
            for (in_doubt, chunk) in self.in_doubt.iter_mut().zip(chunks_of(cell)) {
                *in_doubt |= theirs.iter().any(|near| near.distance(chunk) == 1);
            }
            self.due_in_ticks = Some(0);
        }
    }
}

/// What a chunk that cannot be read is to light.
pub fn quarantined_column(dimension: &DimensionType) -> Column {
    Column::filled(dimension.height, terrane_terrain::block("bedrock"), "the_void")
}

fn snapshot(cell: &Cell, pos: ChunkPos) -> Column {
    cell.terrain.chunk(pos).map_or_else(
        || quarantined_column(cell.world.dimension),
        |chunk| Column::clone(&chunk.column),
    )
}

/// The chunks whose light a block can change.
fn chunks_in_reach(at: BlockPos) -> impl Iterator<Item = ChunkPos> {
    let steps = |at: i32| [(-1, (at & 15) + 1), (0, 0), (1, 16 - (at & 15))];
    steps(at.x).into_iter().flat_map(move |(x, across)| {
        let near = steps(at.z).into_iter().filter(move |(_, along)| across + along <= LIGHT_REACH);
        near.map(move |(z, _)| ChunkPos::new(at.chunk().x + x, at.chunk().z + z))
    })
}
