//! Places in a world, how chunks map to the engine's cells, and where a world ends.

use terrane_data::{BlockPos, ChunkPos, Vec3, WorldId};
use terrane_regions::{Bounds, CellPos};

/// A cell is 4×4 chunks. Nothing that is saved depends on this.
const CELL_SHIFT: i32 = 2;
const CELL_SIDE: i32 = 1 << CELL_SHIFT;
pub const CELL_CHUNKS: usize = (CELL_SIDE * CELL_SIDE) as usize;
/// No block or entity is this far from the origin, along x or z. The client refuses more.
pub const WORLD_RADIUS: f64 = 30_000_000.0;
const HIGHEST_ENTITY: f64 = 20_000_000.0;

/// A point in a world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    pub world: WorldId,
    pub position: Vec3,
}

/// A block of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockLocation {
    pub world: WorldId,
    pub pos: BlockPos,
}

/// A chunk of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkLocation {
    pub world: WorldId,
    pub pos: ChunkPos,
}

impl Location {
    pub fn new(world: WorldId, position: Vec3) -> Self {
        Self { world, position }
    }

    pub fn block(self) -> BlockLocation {
        BlockLocation::new(self.world, self.position.block())
    }

    pub fn chunk(self) -> ChunkLocation {
        self.block().chunk()
    }

    pub fn cell(self) -> CellPos {
        self.chunk().cell()
    }
}

impl BlockLocation {
    pub fn new(world: WorldId, pos: BlockPos) -> Self {
        Self { world, pos }
    }

    pub fn chunk(self) -> ChunkLocation {
        ChunkLocation::new(self.world, self.pos.chunk())
    }
}

impl ChunkLocation {
    #[inline]
    pub fn new(world: WorldId, pos: ChunkPos) -> Self {
        Self { world, pos }
    }

    /// The cell that holds this chunk.
    #[inline]
    pub fn cell(self) -> CellPos {
        cell_of(self.world, self.pos)
    }

    /// The cells that hold the chunks within `radius`.
    pub fn cells_around(self, radius: i32) -> Bounds {
        let corner = |by: i32| cell_of(self.world, ChunkPos::new(self.pos.x + by, self.pos.z + by));
        Bounds { min: corner(-radius), max: corner(radius) }
    }
}

/// The cell that holds a chunk.
#[inline]
pub fn cell_of(world: WorldId, chunk: ChunkPos) -> CellPos {
    CellPos { world: world.0, x: chunk.x >> CELL_SHIFT, z: chunk.z >> CELL_SHIFT }
}

/// The north-west and south-east blocks of some cells, at y=0.
pub fn blocks_of(cells: Bounds) -> (BlockPos, BlockPos) {
    let corner = |cell: CellPos| ChunkPos::new(cell.x << CELL_SHIFT, cell.z << CELL_SHIFT);
    let beyond = corner(cells.max.offset(1, 1));
    (corner(cells.min).block(0, 0, 0), beyond.block(-1, 0, -1))
}

/// Whether an entity can be here. False for a point that is not finite.
pub fn is_in_world(at: Vec3) -> bool {
    let across = -WORLD_RADIUS..WORLD_RADIUS;
    across.contains(&at.x) && across.contains(&at.z) && at.y.abs() < HIGHEST_ENTITY
}

/// A chunk's place among [`chunks_of`] its cell.
#[inline]
pub fn chunk_slot(chunk: ChunkPos) -> usize {
    ((chunk.z & (CELL_SIDE - 1)) << CELL_SHIFT | chunk.x & (CELL_SIDE - 1)) as usize
}

pub fn chunks_of(cell: CellPos) -> [ChunkPos; CELL_CHUNKS] {
    std::array::from_fn(|slot| {
        let (x, z) = (slot as i32 % CELL_SIDE, slot as i32 / CELL_SIDE);
        ChunkPos::new((cell.x << CELL_SHIFT) + x, (cell.z << CELL_SHIFT) + z)
    })
}

pub fn nearest_first(cells: Bounds, to: CellPos) -> Vec<CellPos> {
    let mut cells = Vec::from_iter(cells.cells());
    cells.sort_by_key(|cell| (cell.x - to.x).pow(2) + (cell.z - to.z).pow(2));
    cells
}
