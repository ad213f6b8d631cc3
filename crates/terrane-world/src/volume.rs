//! Blocks that are in no world: a part of a copy, or what an edit has replaced.

use terrane_data::{BlockPos, BlockState, ChunkPos};

use crate::cell::BlockEntity;

/// A box of blocks, with its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockBox {
    pub min: BlockPos,
    pub max: BlockPos,
}

#[derive(Clone)]
pub struct BlockVolume {
    pub area: BlockBox,
    /// In the order of [`BlockBox::positions`]. Where there is `None`, pasting leaves the world as it is.
    pub blocks: Vec<Option<BlockState>>,
    pub held: Vec<(BlockPos, BlockEntity)>,
}

impl BlockBox {
    /// From any two opposite corners.
    pub fn between(a: BlockPos, b: BlockPos) -> Self {
        Self {
            min: BlockPos::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)),
            max: BlockPos::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z)),
        }
    }

    /// Along x, y and z.
    pub fn size(self) -> [usize; 3] {
        let Self { min, max } = self;
        [max.x.abs_diff(min.x), max.y.abs_diff(min.y), max.z.abs_diff(min.z)]
            .map(|it| it as usize + 1)
    }

    pub fn count(self) -> usize {
        self.size().into_iter().fold(1, usize::saturating_mul)
    }

    pub fn moved(self, [x, y, z]: [i32; 3]) -> Self {
        Self { min: self.min.offset(x, y, z), max: self.max.offset(x, y, z) }
    }

    pub fn contains(self, at: BlockPos) -> bool {
        self.overlap(Self { min: at, max: at }).is_some()
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (a, b) = (self, other);
        let min = BlockPos::new(a.min.x.max(b.min.x), a.min.y.max(b.min.y), a.min.z.max(b.min.z));
        let max = BlockPos::new(a.max.x.min(b.max.x), a.max.y.min(b.max.y), a.max.z.min(b.max.z));
        (min.x <= max.x && min.y <= max.y && min.z <= max.z).then_some(Self { min, max })
    }

    /// Its part in each chunk that it reaches into.
    pub fn by_chunk(self) -> impl Iterator<Item = (ChunkPos, Self)> {
        let (first, last) = (self.min.chunk(), self.max.chunk());
        let chunks = (first.x..=last.x)
            .flat_map(move |x| (first.z..=last.z).map(move |z| ChunkPos::new(x, z)));
        chunks.filter_map(move |chunk| {
            let column =
                Self { min: chunk.block(0, self.min.y, 0), max: chunk.block(15, self.max.y, 15) };
            Some((chunk, self.overlap(column)?))
        })
    }

    /// Layer by layer from the lowest, and in each row by row from the north.
    pub fn positions(self) -> impl Iterator<Item = BlockPos> {
        let Self { min, max } = self;
        let rows = (min.y..max.y + 1).flat_map(move |y| (min.z..max.z + 1).map(move |z| (y, z)));
        rows.flat_map(move |(y, z)| (min.x..max.x + 1).map(move |x| BlockPos::new(x, y, z)))
    }

    /// The place among its [`positions`](Self::positions) of a block inside it.
    #[inline]
    pub fn index_of(self, at: BlockPos) -> usize {
        let [width, _, length] = self.size();
        ((at.y - self.min.y) as usize * length + (at.z - self.min.z) as usize) * width
            + (at.x - self.min.x) as usize
    }
}

impl BlockVolume {
    /// One that says nothing about any block.
    pub fn empty(area: BlockBox) -> Self {
        Self { area, blocks: vec![None; area.count()], held: Vec::new() }
    }

    /// Takes in the part of `other` that lies in this one's area once it is moved `by` so much.
    pub fn take_from(&mut self, other: &Self, by: [i32; 3]) {
        let moved = other.area.moved(by);
        let Some(shared) = self.area.overlap(moved) else { return };
        let [width, ..] = shared.size();
        for row in
            (BlockBox { max: BlockPos { x: shared.min.x, ..shared.max }, ..shared }).positions()
        {
            let (from, to) = (moved.index_of(row), self.area.index_of(row));
            self.blocks[to..to + width].copy_from_slice(&other.blocks[from..from + width]);
        }
        let held = other.held.iter().map(|(at, held)| (at.offset(by[0], by[1], by[2]), held));
        self.held.extend(
            held.filter(|(at, _)| shared.contains(*at)).map(|(at, held)| (at, held.clone())),
        );
    }
}
