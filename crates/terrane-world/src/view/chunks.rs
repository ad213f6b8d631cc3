//! Which chunks one client has, and streaming it the rest, nearest first, at the rate that it
//! asks for and reads.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::ChunkPos;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{ChunkBatchFinished, ChunkBatchStart, UnloadChunk, ViewCenter};
use terrane_regions::{Bounds, CellPos};

use super::signs::OwedSigns;
use super::{Backlog, Outlook, Scene};
use crate::grid::{cell_of, cells_around, chunk_slot, chunks_of};

/// Until the client has said what it wants.
const FIRST_CHUNKS_PER_TICK: f32 = 9.0;
/// Streaming pauses at this many batches that the client has not answered.
const MAX_OPEN_BATCHES: u8 = 10;
/// A client keeps the chunks this far beyond its view, so that pacing over a border sends none again.
/// The game itself holds up to 3.
const MARGIN_CHUNKS: i32 = 1;

pub(crate) struct ChunkView {
    /// The centre and radius that `wanted` was planned for.
    plan: Option<(ChunkPos, i32)>,
    /// For each cell, a bit for each [`chunk_slot`].
    sent: FxHashMap<CellPos, u16>,
    /// The nearest is last.
    wanted: Vec<ChunkPos>,
    /// The chunks whose changes the client has missed by being far behind. They are wanted again.
    stale: FxHashSet<ChunkPos>,
    signs: OwedSigns,
    chunks_per_tick: f32,
    allowance: f32,
    open_batches: u8,
}

impl ChunkView {
    pub(crate) fn new() -> Self {
        Self {
            plan: None,
            sent: FxHashMap::default(),
            wanted: Vec::new(),
            stale: FxHashSet::default(),
            signs: OwedSigns::default(),
            chunks_per_tick: FIRST_CHUNKS_PER_TICK,
            allowance: 0.0,
            open_batches: 0,
        }
    }

    pub(crate) fn has(&self, chunk: ChunkPos) -> bool {
        self.sent.get(&cell_of(chunk)).is_some_and(|slots| slots & 1 << chunk_slot(chunk) != 0)
    }

    /// Whether the chunk is in view and has yet to be sent, as of the last update.
    pub(crate) fn awaits(&self, chunk: ChunkPos) -> bool {
        !self.has(chunk) && self.wanted.contains(&chunk)
    }

    /// Whether the client has been told of every block change so far.
    pub(crate) fn has_all_changes(&self) -> bool {
        self.stale.is_empty()
    }

    /// The cells that [`update`](Self::update) needs its outlook to cover.
    pub(crate) fn reach(center: ChunkPos, radius: i32) -> Bounds {
        cells_around(center, radius + MARGIN_CHUNKS)
    }

    /// The cells in view, and those of `held` that are still in the margin. Otherwise a player who
    /// paces over a border would have a row of cells unloaded and made again on every lap.
    pub(crate) fn cells_to_hold(center: ChunkPos, radius: i32, held: Option<Bounds>) -> Bounds {
        let in_view = cells_around(center, radius);
        let kept = held.and_then(|held| held.intersection(Self::reach(center, radius)));
        kept.map_or(in_view, |kept| in_view.including(kept.min).including(kept.max))
    }

    pub(crate) fn batch_received(&mut self, chunks_per_tick: f32) {
        self.open_batches = self.open_batches.saturating_sub(1);
        self.chunks_per_tick = chunks_per_tick;
    }

    pub(crate) fn update(
        &mut self,
        (center, radius): (ChunkPos, i32),
        outlook: &Outlook<'_>,
        (framing, backlog): (Framing, Backlog),
        out: &mut Vec<u8>,
    ) {
        let mut replan = self.plan != Some((center, radius));
        self.copy_block_changes(outlook, backlog, out);
        // Its changes would be missed while another region has it.
        for &cell in &outlook.missing {
            if let Some(mut slots) = self.sent.remove(&cell) {
                unload(cell, &mut slots, |_| true, framing, out);
                replan = true;
            }
        }
        if replan {
            self.replan(center, radius, framing, out);
        }
        if !self.wanted.is_empty() && self.open_batches < MAX_OPEN_BATCHES {
            self.send_batch(outlook.scene, framing, out.len() + backlog.room_for_chunks(), out);
        }
        self.send_signs(outlook, out.len() + backlog.room_for_signs(), out);
    }

    /// Makes the client forget every chunk.
    pub(crate) fn clear(&mut self, framing: Framing, out: &mut Vec<u8>) {
        self.sent.drain().for_each(|(cell, mut it)| unload(cell, &mut it, |_| true, framing, out));
        self.stale.clear();
        self.plan = None;
    }

    /// Whether the client has the chunk, with all its changes.
    fn is_current(&self, chunk: ChunkPos) -> bool {
        self.has(chunk) && !self.stale.contains(&chunk)
    }

    fn copy_block_changes(&mut self, outlook: &Outlook<'_>, backlog: Backlog, out: &mut Vec<u8>) {
        for (chunk, packets) in outlook.feeds.iter().flat_map(|(_, feed)| feed.block_changes()) {
            if !self.is_current(chunk) {
                continue;
            }
            if backlog.is_far_behind() {
                self.stale.insert(chunk);
                self.wanted.push(chunk);
            } else {
                out.extend_from_slice(packets);
            }
        }
    }

    /// Appends the signs that have changed, and then those that are owed, until `out` has `end` bytes.
    fn send_signs(&mut self, outlook: &Outlook<'_>, end: usize, out: &mut Vec<u8>) {
        let mut owed = std::mem::take(&mut self.signs);
        for (chunk, packet) in outlook.feeds.iter().flat_map(|(_, feed)| &feed.signs) {
            if !self.is_current(*chunk) {
                continue;
            }
            if out.len() < end {
                out.extend_from_slice(packet);
            } else {
                owed.owe(*chunk);
            }
        }
        owed.send(outlook.scene, |chunk| self.is_current(chunk), end, out);
        self.signs = owed;
    }

    fn replan(&mut self, center: ChunkPos, radius: i32, framing: Framing, out: &mut Vec<u8>) {
        let is_too_far = |chunk: ChunkPos| chunk.distance(center) > (radius + MARGIN_CHUNKS) as u32;
        self.sent.retain(|&cell, slots| {
            unload(cell, slots, is_too_far, framing, out);
            *slots != 0
        });
        if self.plan.replace((center, radius)).is_none_or(|(before, _)| before != center) {
            framing.write(out, &ViewCenter(center));
        }
        let stale = std::mem::take(&mut self.stale);
        self.stale = stale.into_iter().filter(|&chunk| self.has(chunk)).collect();
        self.wanted = self.stale.iter().copied().collect();
        for cell in cells_around(center, radius).cells() {
            let unsent = chunks_in(cell, !self.sent.get(&cell).unwrap_or(&0));
            self.wanted.extend(unsent.filter(|chunk| chunk.distance(center) <= radius as u32));
        }
        let distance = |chunk: &ChunkPos| (chunk.x - center.x).pow(2) + (chunk.z - center.z).pow(2);
        self.wanted.sort_unstable_by_key(|chunk| Reverse(distance(chunk)));
    }

    /// It begins no chunk once `out` has `end` bytes.
    fn send_batch(&mut self, scene: &Scene<'_>, framing: Framing, end: usize, out: &mut Vec<u8>) {
        self.allowance = (self.allowance + self.chunks_per_tick).min(self.chunks_per_tick.max(1.0));
        let mut chunks = 0;
        while self.allowance >= 1.0
            && out.len() < end
            && let Some(&pos) = self.wanted.last()
            && let Some((terrain, _)) = scene.cell(cell_of(pos))
        {
            self.wanted.pop();
            let Some(chunk) = terrain.chunk(pos) else { continue };
            if chunks == 0 {
                framing.write(out, &ChunkBatchStart);
            }
            chunk.show(out);
            self.stale.remove(&pos);
            if chunk.has_signs() {
                self.signs.owe(pos);
            }
            *self.sent.entry(cell_of(pos)).or_default() |= 1 << chunk_slot(pos);
            self.allowance -= 1.0;
            chunks += 1;
        }
        if chunks > 0 {
            framing.write(out, &ChunkBatchFinished { chunks });
            self.open_batches += 1;
        }
    }
}

fn chunks_in(cell: CellPos, slots: u16) -> impl Iterator<Item = ChunkPos> {
    chunks_of(cell).into_iter().filter(move |&chunk| slots & 1 << chunk_slot(chunk) != 0)
}

fn unload(
    cell: CellPos,
    slots: &mut u16,
    is_unwanted: impl Fn(ChunkPos) -> bool,
    framing: Framing,
    out: &mut Vec<u8>,
) {
    for chunk in chunks_in(cell, *slots).filter(|&chunk| is_unwanted(chunk)) {
        *slots &= !(1 << chunk_slot(chunk));
        framing.write(out, &UnloadChunk(chunk));
    }
}
