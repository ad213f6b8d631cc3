//! The chunks that a player's client has. The view keeps the set, and the rules of moving read it.

use rustc_hash::FxHashMap;
use terrane_data::ChunkPos;
use terrane_regions::CellPos;

use super::body::Player;
use crate::grid::{ChunkLocation, chunk_slot};

/// For each cell, a bit for each [`chunk_slot`](crate::chunk_slot).
#[derive(Default)]
pub struct KnownChunks(pub FxHashMap<CellPos, u16>);

impl Player {
    /// Whether the client has this chunk of the player's world.
    pub fn knows_chunk(&self, chunk: ChunkPos) -> bool {
        self.known_chunks.has(ChunkLocation::new(self.state.world, chunk))
    }
}

impl KnownChunks {
    pub fn has(&self, chunk: ChunkLocation) -> bool {
        self.0.get(&chunk.cell()).is_some_and(|slots| slots & 1 << chunk_slot(chunk.pos) != 0)
    }

    pub fn insert(&mut self, chunk: ChunkLocation) {
        *self.0.entry(chunk.cell()).or_default() |= 1 << chunk_slot(chunk.pos);
    }
}
