//! The blocks of one cell.

use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_terrain::Column;

use super::history::History;
use crate::grid::{CELL_CHUNKS, chunk_slot};
use crate::region::BlockTable;
use crate::tracked::Tracked;

pub struct Terrain {
    /// These go by [`chunk_slot`]. `None` is a chunk whose record could not be read: it is left on
    /// disk as it is, not generated again, and in play it is a wall.
    pub chunks: [Option<Chunk>; CELL_CHUNKS],
    /// This counts changes of blocks from a random start, so that a sum of several names their state.
    pub revision: u64,
    pub history: History,
    /// Whether any chunk has a section with random ticks.
    pub(crate) has_ticking_sections: bool,
}

pub struct Chunk {
    pub pos: ChunkPos,
    pub column: Tracked<Column>,
    /// The indexes of the sections that may have a block with random ticks.
    pub ticking_sections: Vec<usize>,
}

impl Terrain {
    pub fn new(chunks: [Option<Chunk>; CELL_CHUNKS]) -> Self {
        let has_ticking_sections =
            chunks.iter().flatten().any(|chunk| !chunk.ticking_sections.is_empty());
        Self {
            chunks,
            has_ticking_sections,
            revision: fastrand::u64(..),
            history: History::default(),
        }
    }

    /// `pos` must be in this cell.
    #[inline]
    pub fn chunk(&self, pos: ChunkPos) -> Option<&Chunk> {
        self.chunks[chunk_slot(pos)].as_ref()
    }

    /// `at` must be in this cell.
    #[inline]
    pub fn block(&self, at: BlockPos) -> Option<BlockState> {
        Some(self.chunk(at.chunk())?.column.get(at))
    }
}

impl Chunk {
    /// A chunk as it was saved or generated.
    pub fn new(pos: ChunkPos, column: Column, blocks: &BlockTable) -> Self {
        let mut ticking_sections = Vec::new();
        for (index, section) in column.sections().iter().enumerate() {
            if section.palette().iter().any(|&state| blocks.has_random_ticks(state)) {
                ticking_sections.push(index);
            }
        }
        Self { pos, column: Tracked::saved(column), ticking_sections }
    }

    pub(crate) fn set(&mut self, at: BlockPos, state: BlockState, blocks: &BlockTable) {
        self.column.edit().set(at, state);
        let section = self.column.section_index(at.y);
        if blocks.has_random_ticks(state) && !self.ticking_sections.contains(&section) {
            self.ticking_sections.push(section);
        }
    }
}
