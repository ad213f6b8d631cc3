//! Which chunks one client has, and streaming it the rest, nearest first, at the rate that it
//! asks for and reads.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use terrane_data::ChunkPos;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{ChunkBatchFinished, ChunkBatchStart, UnloadChunk, ViewCenter};
use terrane_regions::{Bounds, CellPos};
use terrane_world::{ChunkLocation, KnownChunks, Player, cell_of, chunk_slot, chunks_of};

use super::signs::OwedSigns;
use crate::cell::{RegionView, VisibleCells};
use crate::pacing::Backlog;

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
            wanted: Vec::new(),
            stale: FxHashSet::default(),
            signs: OwedSigns::default(),
            chunks_per_tick: FIRST_CHUNKS_PER_TICK,
            allowance: 0.0,
            open_batches: 0,
        }
    }

    /// Whether the chunk is in view and has yet to be sent, as of the last update.
    pub(crate) fn awaits(&self, player: &Player, chunk: ChunkPos) -> bool {
        !player.knows_chunk(chunk) && self.wanted.contains(&chunk)
    }

    /// Whether the client has been told of every block change so far.
    pub(crate) fn has_all_changes(&self) -> bool {
        self.stale.is_empty()
    }

    /// The cells that [`update`](Self::update) needs to be visible.
    pub(crate) fn reach(center: ChunkLocation, radius: i32) -> Bounds {
        center.cells_around(radius + MARGIN_CHUNKS)
    }

    /// The cells in view, and those of `held` that are still in the margin. Otherwise a player who
    /// paces over a border would have a row of cells unloaded and made again on every lap.
    pub(crate) fn cells_to_hold(
        center: ChunkLocation,
        radius: i32,
        held: Option<Bounds>,
    ) -> Bounds {
        let in_view = center.cells_around(radius);
        let kept = held.and_then(|held| held.intersection(Self::reach(center, radius)));
        kept.map_or(in_view, |kept| in_view.including(kept.min).including(kept.max))
    }

    pub(crate) fn batch_received(&mut self, chunks_per_tick: f32) {
        self.open_batches = self.open_batches.saturating_sub(1);
        self.chunks_per_tick = chunks_per_tick;
    }

    pub(crate) fn update(
        &mut self,
        player: &mut Player,
        radius: i32,
        visible: &VisibleCells<'_>,
        (framing, backlog): (Framing, Backlog),
        out: &mut Vec<u8>,
    ) {
        let center = player.state.pose.position.chunk();
        let mut replan = self.plan != Some((center, radius));
        self.copy_block_changes(player, visible, backlog, out);
        // Its changes would be missed while another region has it.
        for &cell in &visible.missing {
            if let Some(mut slots) = player.known_chunks.0.remove(&cell) {
                unload(cell, &mut slots, |_| true, framing, out);
                replan = true;
            }
        }
        if replan {
            self.replan(player, radius, framing, out);
        }
        if !self.wanted.is_empty() && self.open_batches < MAX_OPEN_BATCHES {
            self.send_batch(
                player,
                visible.region,
                framing,
                out.len() + backlog.room_for_chunks(),
                out,
            );
        }
        self.send_signs(player, visible, out.len() + backlog.room_for_signs(), out);
    }

    /// Makes the client forget every chunk.
    pub(crate) fn clear(&mut self, known: &mut KnownChunks, framing: Framing, out: &mut Vec<u8>) {
        for (cell, mut slots) in known.0.drain() {
            unload(cell, &mut slots, |_| true, framing, out);
        }
        self.stale.clear();
        self.plan = None;
    }

    /// Whether the client has the chunk, with all its changes.
    fn is_current(&self, player: &Player, chunk: ChunkPos) -> bool {
        player.knows_chunk(chunk) && !self.stale.contains(&chunk)
    }

    fn copy_block_changes(
        &mut self,
        player: &Player,
        visible: &VisibleCells<'_>,
        backlog: Backlog,
        out: &mut Vec<u8>,
    ) {
        for (chunk, packets) in visible.feeds.iter().flat_map(|(_, feed)| feed.block_changes()) {
            if !self.is_current(player, chunk) {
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
    fn send_signs(
        &mut self,
        player: &Player,
        visible: &VisibleCells<'_>,
        end: usize,
        out: &mut Vec<u8>,
    ) {
        let mut owed = std::mem::take(&mut self.signs);
        for (chunk, packet) in visible.feeds.iter().flat_map(|(_, feed)| &feed.block_data) {
            if !self.is_current(player, *chunk) {
                continue;
            }
            if out.len() < end {
                out.extend_from_slice(packet);
            } else {
                owed.owe(*chunk);
            }
        }
        owed.send(
            visible.region,
            player.state.world,
            |chunk| self.is_current(player, chunk),
            end,
            out,
        );
        self.signs = owed;
    }

    fn replan(&mut self, player: &mut Player, radius: i32, framing: Framing, out: &mut Vec<u8>) {
        let center = player.state.pose.position.chunk();
        let is_too_far = |chunk: ChunkPos| chunk.distance(center) > (radius + MARGIN_CHUNKS) as u32;
        player.known_chunks.0.retain(|&cell, slots| {
            unload(cell, slots, is_too_far, framing, out);
            *slots != 0
        });
        if self.plan.replace((center, radius)).is_none_or(|(before, _)| before != center) {
            framing.write(out, &ViewCenter(center));
        }
        let stale = std::mem::take(&mut self.stale);
        self.stale = stale.into_iter().filter(|&chunk| player.knows_chunk(chunk)).collect();
        self.wanted = self.stale.iter().copied().collect();
        for cell in player.location().chunk().cells_around(radius).cells() {
            let unsent = chunks_in(cell, !player.known_chunks.0.get(&cell).unwrap_or(&0));
            self.wanted.extend(unsent.filter(|chunk| chunk.distance(center) <= radius as u32));
        }
        let distance = |chunk: &ChunkPos| (chunk.x - center.x).pow(2) + (chunk.z - center.z).pow(2);
        self.wanted.sort_unstable_by_key(|chunk| Reverse(distance(chunk)));
    }

    /// It begins no chunk once `out` has `end` bytes.
    fn send_batch(
        &mut self,
        player: &mut Player,
        region: &RegionView<'_>,
        framing: Framing,
        end: usize,
        out: &mut Vec<u8>,
    ) {
        self.allowance = (self.allowance + self.chunks_per_tick).min(self.chunks_per_tick.max(1.0));
        let mut chunks = 0;
        while self.allowance >= 1.0
            && out.len() < end
            && let Some(&pos) = self.wanted.last()
            && let Some(cell) = region.cell(cell_of(player.state.world, pos))
        {
            self.wanted.pop();
            let Some(chunk) = cell.terrain.chunk(pos) else { continue };
            if chunks == 0 {
                framing.write(out, &ChunkBatchStart);
            }
            chunk.show(out);
            self.stale.remove(&pos);
            if chunk.has_data() {
                self.signs.owe(pos);
            }
            player.known_chunks.insert(ChunkLocation::new(player.state.world, pos));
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
