//! Blocks: how they are held, generated, lit and shown.

mod chunk;
mod column;
mod edited;
mod generator;
mod hills;
mod history;
mod light;
mod paletted;
mod recent;
mod repack;
mod section;
mod upkeep;

use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_regions::CellPos;

pub(crate) use self::chunk::{Chunk, SignPlace};
pub(crate) use self::column::{Biomes, Column};
pub(crate) use self::edited::EditedCells;
pub use self::generator::GeneratorKind;
pub(crate) use self::generator::{Generator, block, platform_under};
use self::history::History;
pub(crate) use self::history::LONGEST_LAG;
use self::light::{Area, Lighting, Window};
pub use self::paletted::{Palette, Paletted};
pub(crate) use self::section::Section;
use self::upkeep::Upkeep;
pub(crate) use self::upkeep::{replace, tend};
use crate::game::Game;
use crate::grid::{CELL_CHUNKS, cell_of, chunk_slot, chunks_of};
use crate::records::{self, LoadError};

/// The chunks of one cell.
pub(crate) struct Terrain {
    /// By [`chunk_slot`]. `None` is a chunk whose record could not be read: it is left on disk as
    /// it is, not generated again, and in play it is a wall.
    pub(crate) chunks: Box<[Option<Chunk>; CELL_CHUNKS]>,
    /// Whether any chunk has changes to announce.
    pub(crate) changed: bool,
    /// Counts changes of blocks, from a random start, so that a sum of several names their state.
    pub(crate) revision: u64,
    pub(crate) history: History,
    upkeep: Upkeep,
}

impl Terrain {
    /// Reads or generates the cell's chunks. It waits for the disk.
    ///
    /// `load_rest` reads what else is saved with a chunk. If that fails, the chunk is quarantined.
    pub(crate) fn load(
        game: &Game,
        cell: CellPos,
        mut load_rest: impl FnMut(ChunkPos) -> Result<(), LoadError>,
    ) -> Self {
        let upkeep = Upkeep::before_load(game, cell);
        let area = Area::holding(chunks_of(cell)).expect("a cell has chunks");
        let mut quarantined = Vec::new();
        let window = Window::new(area, |pos @ ChunkPos { x, z }| {
            let column = read_column(game, pos);
            if cell_of(pos) != cell {
                return column.unwrap_or_else(|_| wall());
            }
            column.and_then(|column| load_rest(pos).map(|()| column)).unwrap_or_else(|error| {
                tracing::error!("Chunk {x}, {z} is quarantined and left as it is on disk: {error}");
                quarantined.push(pos);
                wall()
            })
        });
        let (mut lighting, framing) = (Lighting::new(&window), game.settings.framing);
        let chunks = chunks_of(cell).map(|pos| {
            let chunk =
                || Chunk::new(pos, window.column(pos).clone(), &lighting.take(pos), framing);
            (!quarantined.contains(&pos)).then(chunk)
        });
        Self {
            chunks: Box::new(chunks),
            changed: false,
            revision: fastrand::u64(..),
            history: History::default(),
            upkeep,
        }
    }

    /// `pos` must be in this cell.
    #[inline]
    pub(crate) fn chunk(&self, pos: ChunkPos) -> Option<&Chunk> {
        self.chunks[chunk_slot(pos)].as_ref()
    }

    /// `pos` must be in this cell.
    pub(crate) fn chunk_mut(&mut self, pos: ChunkPos) -> Option<&mut Chunk> {
        self.chunks[chunk_slot(pos)].as_mut()
    }

    /// `at` must be in this cell.
    #[inline]
    pub(crate) fn block(&self, at: BlockPos) -> Option<BlockState> {
        Some(self.chunk(at.chunk())?.column.get(at))
    }
}

/// A chunk as it would load now. It waits for the disk.
fn read_column(game: &Game, pos: ChunkPos) -> Result<Column, LoadError> {
    Ok(records::load_column(&game.store, pos)?.unwrap_or_else(|| game.generator.column(pos)))
}

/// What a quarantined chunk is to light.
fn wall() -> Column {
    let mut column = generator::empty_column("the_void");
    column.sections.fill(Section::Uniform(block("bedrock")));
    column
}
