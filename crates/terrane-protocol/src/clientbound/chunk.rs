//! A chunk's blocks and light, written from the caller's own storage.
//!
//! Within a section, the block at x, y and z has the index `y << 8 | z << 4 | x`.

mod blocks;

use terrane_data::{
    Biome, BlockPos, BlockState, ChunkPos, LIGHT_BYTES, SECTION_BIOMES, SECTION_BLOCKS,
};

pub use self::blocks::ChunkBlocks;
use super::Clientbound;
use crate::writer::{Writer, patch_length};

/// A whole chunk. Sections go from the bottom up.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    pub position: ChunkPos,
    pub sections: &'a [Section<'a>],
    /// For the column at `z << 4 | x`, the distance from the bottom of the world to the top of its
    /// highest block; 0 if it is empty. It serves for all of the client's heightmaps.
    pub heights: &'a [u16; 256],
    /// The place and type id of each block entity. The client draws no chest, bed or sign that is
    /// not listed. Their data is left empty.
    pub block_entities: &'a [(BlockPos, i32)],
    pub light: &'a Light<'a>,
}

/// New light for a chunk that the client has.
#[derive(Clone, Copy, Debug)]
pub struct UpdateLight<'a> {
    pub position: ChunkPos,
    pub light: &'a Light<'a>,
}

/// 16×16×16 blocks.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    pub blocks: Blocks<'a>,
    /// How many blocks are not air.
    pub block_count: u16,
    /// How many blocks hold a fluid.
    pub fluid_count: u16,
    /// The one at x, y and z, each from 0 to 3, has the index `y << 4 | z << 2 | x`.
    pub biomes: [Biome; SECTION_BIOMES],
}

/// The blocks of a section.
#[derive(Clone, Copy, Debug)]
pub enum Blocks<'a> {
    /// All the same.
    Single(BlockState),
    /// Indexes into `palette` of 4 to 8 `bits` each. They fill each long from its low end, and
    /// none spans two longs. Encoding panics if the sizes do not agree.
    Palette { bits: u8, palette: &'a [BlockState], packed: &'a [u64] },
    /// Each block by itself.
    Direct(&'a [BlockState; SECTION_BLOCKS]),
}

/// A chunk's light, from the section below the world to the one above it. A world with no sky has no
/// sky light.
#[derive(Clone, Debug)]
pub struct Light<'a> {
    pub sky: Vec<SectionLight<'a>>,
    pub block: Vec<SectionLight<'a>>,
}

/// One kind of light in one section.
#[derive(Clone, Copy, Debug)]
pub enum SectionLight<'a> {
    /// 0 everywhere.
    Dark,
    /// 15 everywhere.
    Full,
    /// A level for each block.
    Levels(&'a [u8; LIGHT_BYTES]),
    /// Not sent. In an update the client keeps what it has. In a new chunk it assumes full sky
    /// light for sections more than one above the highest block.
    Omitted,
}

impl Clientbound for Chunk<'_> {
    const ID: i32 = 0x2d;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i32(self.position.x).i32(self.position.z);
        write_heightmaps(out, self.heights, 16 * self.sections.len());
        let length_at = out.len();
        out.push(0);
        for section in self.sections {
            section.write(out);
        }
        patch_length(out, length_at);
        let no_data = 0;
        out.list(self.block_entities, |out, &(BlockPos { x, y, z }, type_id)| {
            out.u8(((x & 15) << 4 | z & 15) as u8).i16(y as i16).var_int(type_id).u8(no_data)
        });
        self.light.write(out);
    }
}

impl Clientbound for UpdateLight<'_> {
    const ID: i32 = 0x30;

    fn write_fields(&self, out: &mut Vec<u8>) {
        self.light.write(out.var_int(self.position.x).var_int(self.position.z));
    }
}

const DIRECT_BITS: usize = BlockState::COUNT.next_power_of_two().ilog2() as usize;
/// With more biomes than this can tell apart, a section has their ids and no palette.
const MAX_BIOME_PALETTE_BITS: usize = 3;
/// World surface, motion blocking, and motion blocking without leaves.
const HEIGHTMAP_KINDS: [u8; 3] = [1, 4, 5];

impl Section<'_> {
    fn write(&self, out: &mut Vec<u8>) {
        out.i16(self.block_count as i16).i16(self.fluid_count as i16);
        match self.blocks {
            Blocks::Single(state) => _ = out.u8(0).var_int(state.id().into()),
            Blocks::Palette { bits, palette, packed } => {
                assert!((4..=8).contains(&bits) && palette.len() <= 1 << bits, "bad palette width");
                assert_eq!(packed.len(), SECTION_BLOCKS.div_ceil(64 / usize::from(bits)));
                out.u8(bits).list(palette, |out, state| out.var_int(state.id().into()));
                out.extend(packed.iter().flat_map(|long| long.to_be_bytes()));
            }
            Blocks::Direct(states) => {
                pack(out.u8(DIRECT_BITS as u8), states, DIRECT_BITS, BlockState::id);
            }
        }
        write_biomes(out, &self.biomes);
    }
}

fn write_biomes(out: &mut Vec<u8>, biomes: &[Biome; SECTION_BIOMES]) {
    if biomes.iter().all(|&biome| biome == biomes[0]) {
        out.u8(0).var_int(biomes[0].id());
        return;
    }
    let ids = biomes.map(|biome| biome.id() as u16);
    let mut palette = ids.to_vec();
    palette.sort_unstable();
    palette.dedup();
    let bits_for = |count: usize| count.next_power_of_two().ilog2() as usize;
    match bits_for(palette.len()) {
        bits @ ..=MAX_BIOME_PALETTE_BITS => {
            out.u8(bits as u8).list(&palette, |out, &id| out.var_int(id.into()));
            pack(out, &ids, bits, |id| palette.partition_point(|&other| other < id) as u16);
        }
        _ => {
            let bits = bits_for(Biome::count());
            pack(out.u8(bits as u8), &ids, bits, |id| id);
        }
    }
}

fn write_heightmaps(out: &mut Vec<u8>, heights: &[u16; 256], world_height: usize) {
    let bits = world_height.ilog2() as usize + 1;
    out.count(HEIGHTMAP_KINDS.len());
    for kind in HEIGHTMAP_KINDS {
        out.u8(kind).count(heights.len().div_ceil(64 / bits));
        pack(out, heights, bits, |height| height);
    }
}

impl Light<'_> {
    fn write(&self, out: &mut Vec<u8>) {
        let kinds = [&self.sky, &self.block];
        for kind in kinds {
            write_mask(out, kind, |light| light.array().is_some());
        }
        for kind in kinds {
            write_mask(out, kind, |light| matches!(light, SectionLight::Dark));
        }
        for kind in kinds {
            let arrays = kind.iter().filter_map(SectionLight::array);
            out.count(arrays.clone().count());
            for array in arrays {
                out.count(LIGHT_BYTES).raw(array);
            }
        }
    }
}

/// Writes a bit for each section.
fn write_mask(
    out: &mut Vec<u8>,
    sections: &[SectionLight<'_>],
    is_set: fn(&SectionLight<'_>) -> bool,
) {
    out.count(sections.len().div_ceil(64));
    for group in sections.chunks(64) {
        out.i64(group.iter().rfold(0, |mask, light| mask << 1 | i64::from(is_set(light))));
    }
}

impl SectionLight<'_> {
    fn array(&self) -> Option<&[u8; LIGHT_BYTES]> {
        match self {
            Self::Full => Some(&[0xff; LIGHT_BYTES]),
            Self::Levels(levels) => Some(levels),
            Self::Dark | Self::Omitted => None,
        }
    }
}

fn pack<T: Copy>(out: &mut Vec<u8>, values: &[T], bits: usize, number: impl Fn(T) -> u16) {
    for group in values.chunks(64 / bits) {
        out.i64(group.iter().rfold(0, |long, &value| long << bits | i64::from(number(value))));
    }
}
