//! The blocks of one chunk, and their packet.

use std::sync::Arc;

use bytes::Bytes;
use terrane_data::{Biome, BlockPos, BlockState, ChunkPos, MIN_Y, SECTION_COUNT};
use terrane_data::{SECTION_BIOMES, SECTION_BLOCKS};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{self as wire, Blocks};

use super::light::ChunkLight;
use super::section::{Section, block_index};

/// Sections from the bottom up. Cloning copies no blocks.
#[derive(Clone)]
pub(crate) struct Column {
    pub(crate) sections: [Section; SECTION_COUNT],
    pub(crate) biomes: Biomes,
}

#[derive(Clone)]
pub(crate) enum Biomes {
    One(Biome),
    /// For each section, one for every 4×4×4 blocks.
    Many(Arc<[[Biome; SECTION_BIOMES]; SECTION_COUNT]>),
}

impl Column {
    /// Above and below the world there is air.
    #[inline]
    pub(crate) fn get(&self, at: BlockPos) -> BlockState {
        let section = self.sections.get(section_index(at.y));
        section.map_or(BlockState::AIR, |section| section.get(block_index(at.x, at.y, at.z)))
    }

    /// `at` must be within the world's height.
    pub(crate) fn set(&mut self, at: BlockPos, state: BlockState) {
        self.sections[section_index(at.y)].set(block_index(at.x, at.y, at.z), state);
    }

    /// The framed packet. Too slow for a tick thread.
    pub(super) fn packet(&self, position: ChunkPos, light: &ChunkLight, framing: Framing) -> Bytes {
        let direct = self.sections.each_ref().map(|section| match section {
            Section::Mixed(packed) if packed.bits > 8 => {
                Some(Box::new(std::array::from_fn::<_, SECTION_BLOCKS, _>(|at| section.get(at))))
            }
            _ => None,
        });
        let sections: [_; SECTION_COUNT] =
            std::array::from_fn(|at| self.wire_section(at, direct[at].as_deref()));
        let used = self.sections.iter().rposition(|section| !section.is_air()).map_or(0, |i| i + 1);
        let heights = std::array::from_fn(|column| {
            let is_filled =
                |&y: &usize| !self.sections[y / 16].get((y % 16) << 8 | column).is_air();
            (0..used * 16).rfind(is_filled).map_or(0, |y| y as u16 + 1)
        });
        let mut out = Vec::new();
        let (sections, heights, light) = (&sections, &heights, &light.whole(used));
        let block_entities = &self.block_entities(position);
        framing
            .write(&mut out, &wire::Chunk { position, sections, heights, block_entities, light });
        Bytes::copy_from_slice(&out)
    }

    fn block_entities(&self, chunk: ChunkPos) -> Vec<(BlockPos, i32)> {
        let mut found = Vec::new();
        for (bottom, section) in (MIN_Y..).step_by(16).zip(&self.sections) {
            let types = section.palette().iter().map(|state| state.block().entity_type_id());
            if types.clone().all(|id| id.is_none()) {
                continue;
            }
            let types = Vec::from_iter(types);
            for index in 0..SECTION_BLOCKS {
                let entry = match section {
                    Section::Uniform(_) => 0,
                    Section::Mixed(packed) => packed.palette_index(index),
                };
                let [x, y, z] = [index & 15, index >> 8, index >> 4 & 15].map(|it| it as i32);
                found.extend(types[entry].map(|id| (chunk.block(x, bottom + y, z), id)));
            }
        }
        found
    }

    fn wire_section<'a>(
        &'a self,
        index: usize,
        direct: Option<&'a [BlockState; SECTION_BLOCKS]>,
    ) -> wire::Section<'a> {
        let section = &self.sections[index];
        let blocks = match (section, direct) {
            (_, Some(states)) => Blocks::Direct(states),
            (Section::Uniform(state), _) => Blocks::Single(*state),
            (Section::Mixed(mixed), _) => {
                Blocks::Palette { bits: mixed.bits, palette: &mixed.palette, packed: &mixed.words }
            }
        };
        let census = section.census();
        let count = |wanted: fn(BlockState) -> bool| {
            census.iter().filter(|(state, _)| wanted(*state)).map(|(_, count)| count).sum()
        };
        let (block_count, fluid_count) = (count(|s| !s.is_air()), count(BlockState::has_fluid));
        wire::Section { blocks, block_count, fluid_count, biomes: self.biomes.of_section(index) }
    }
}

impl Biomes {
    pub(crate) fn of_section(&self, index: usize) -> [Biome; SECTION_BIOMES] {
        match self {
            Self::One(biome) => [*biome; SECTION_BIOMES],
            Self::Many(sections) => sections[index],
        }
    }
}

impl From<[[Biome; SECTION_BIOMES]; SECTION_COUNT]> for Biomes {
    fn from(sections: [[Biome; SECTION_BIOMES]; SECTION_COUNT]) -> Self {
        let first = sections[0][0];
        let is_one = sections.as_flattened().iter().all(|&biome| biome == first);
        if is_one { Self::One(first) } else { Self::Many(Arc::new(sections)) }
    }
}

/// Out of range for a `y` above or below the world.
#[inline]
pub(super) fn section_index(y: i32) -> usize {
    (y.wrapping_sub(MIN_Y) >> 4) as usize
}
