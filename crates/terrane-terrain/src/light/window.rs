//! The chunks that are to be lit, with the ring of chunks around them.

use terrane_data::{ChunkPos, Direction, Optics};

use crate::column::Column;

/// A rectangle of chunks, 14 a side at most.
#[derive(Clone, Copy)]
pub struct Area {
    min: ChunkPos,
    max: ChunkPos,
}

/// Snapshots of all the blocks that an area's light depends on.
pub struct Window {
    area: Area,
    /// Chunks from west to east, the ring included.
    width: usize,
    /// Light has one more section below the world and one more above it.
    pub(super) light_sections: usize,
    /// In the order of [`Area::with_ring`].
    pub(super) columns: Vec<Column>,
    /// The area's least and greatest x, then z, as a [`Spot`] counts them.
    edges: [(u8, u8); 2],
}

/// A block of a window, counted from its north-west corner and from one section below the world.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) x: u8,
    pub(super) z: u8,
    pub(super) y: u16,
}

impl Area {
    /// The smallest that holds these chunks, if there are any.
    pub fn holding(chunks: impl IntoIterator<Item = ChunkPos>) -> Option<Self> {
        chunks.into_iter().map(|chunk| Self { min: chunk, max: chunk }).reduce(|a, b| Self {
            min: ChunkPos::new(a.min.x.min(b.min.x), a.min.z.min(b.min.z)),
            max: ChunkPos::new(a.max.x.max(b.max.x), a.max.z.max(b.max.z)),
        })
    }

    /// Its chunks and their neighbours, row by row.
    pub fn with_ring(self) -> impl Iterator<Item = ChunkPos> {
        let row = move |z| (self.min.x - 1..=self.max.x + 1).map(move |x| ChunkPos::new(x, z));
        (self.min.z - 1..=self.max.z + 1).flat_map(row)
    }
}

impl Window {
    /// `column` is called in the order of [`Area::with_ring`].
    pub fn new(area: Area, column: impl FnMut(ChunkPos) -> Column) -> Self {
        let sides = [area.max.x - area.min.x + 1, area.max.z - area.min.z + 1];
        assert!(sides.iter().all(|&side| side <= 14), "a spot's x and z are bytes");
        let edges = sides.map(|side| (16, 16 * side as u8 + 15));
        let columns: Vec<Column> = area.with_ring().map(column).collect();
        let light_sections = columns[0].sections().len() + 2;
        Self { area, width: sides[0] as usize + 2, light_sections, columns, edges }
    }

    pub fn column(&self, chunk: ChunkPos) -> &Column {
        &self.columns[self.index_of(chunk)]
    }

    pub(super) fn index_of(&self, chunk: ChunkPos) -> usize {
        let min = self.area.min;
        (chunk.z - min.z + 1) as usize * self.width + (chunk.x - min.x + 1) as usize
    }

    #[inline]
    pub(super) fn index_at(&self, spot: Spot) -> usize {
        usize::from(spot.z >> 4) * self.width + usize::from(spot.x >> 4)
    }

    /// The place of the spot's section among those of all columns.
    #[inline]
    pub(super) fn section_at(&self, spot: Spot) -> usize {
        self.index_at(spot) * self.light_sections + spot.section()
    }

    /// The next block, or `None` above and below the light's sections.
    #[inline]
    pub(super) fn step(&self, from: Spot, direction: Direction) -> Option<Spot> {
        let (x, y, z) = direction.offset();
        let next = Spot {
            x: from.x.wrapping_add(x as u8),
            z: from.z.wrapping_add(z as u8),
            y: from.y.wrapping_add(y as u16),
        };
        (next.section() < self.light_sections).then_some(next)
    }

    /// The block with this index within this light section of the column with this index.
    #[inline]
    pub(super) fn spot(&self, column: usize, section: usize, block: usize) -> Spot {
        Spot {
            x: ((column % self.width) << 4 | block & 15) as u8,
            z: ((column / self.width) << 4 | block >> 4 & 15) as u8,
            y: (section << 4 | block >> 8) as u16,
        }
    }

    #[inline]
    pub(super) fn optics(&self, spot: Spot) -> Optics {
        let section =
            self.columns[self.index_at(spot)].sections().get(spot.section().wrapping_sub(1));
        section.map_or(Optics::CLEAR, |section| section.get(spot.block()).optics())
    }

    /// Whether light of this level can reach the area. Where it can, a step stays in the window.
    #[inline]
    pub(super) fn matters(&self, spot: Spot, level: u8) -> bool {
        let outside =
            |at: u8, (min, max): (u8, u8)| min.saturating_sub(at) + at.saturating_sub(max);
        level > outside(spot.x, self.edges[0]) + outside(spot.z, self.edges[1])
    }
}

impl Spot {
    #[inline]
    pub(super) fn section(self) -> usize {
        usize::from(self.y >> 4)
    }

    /// Its index within its section.
    #[inline]
    pub(super) fn block(self) -> usize {
        usize::from(self.y & 15) << 8 | usize::from(self.z & 15) << 4 | usize::from(self.x & 15)
    }
}
