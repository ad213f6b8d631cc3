//! The blocks and biomes of one chunk.

use std::sync::Arc;

use terrane_data::{Biome, BlockPos, BlockState, Height, SECTION_BIOMES};

use crate::section::{Section, block_index};

/// The sections of one chunk, from the bottom up. Cloning copies no blocks.
#[derive(Clone)]
pub struct Column {
    min_y: i32,
    sections: Arc<[Section]>,
    pub biomes: Biomes,
}

#[derive(Clone)]
pub enum Biomes {
    One(Biome),
    /// For each section, one for every 4×4×4 blocks.
    Many(Arc<[[Biome; SECTION_BIOMES]]>),
}

impl Column {
    /// A column of one block, in the biome of this name.
    pub fn filled(height: Height, state: BlockState, biome: &str) -> Self {
        let biome = Biome::from_name(biome).expect("the game has this biome");
        Self::new(height.min_y, vec![Section::Uniform(state); height.sections], Biomes::One(biome))
    }

    pub fn new(min_y: i32, sections: Vec<Section>, biomes: Biomes) -> Self {
        Self { min_y, sections: sections.into(), biomes }
    }

    pub fn height(&self) -> Height {
        Height { min_y: self.min_y, sections: self.sections.len() }
    }

    #[inline]
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    pub fn sections_mut(&mut self) -> &mut [Section] {
        Arc::make_mut(&mut self.sections)
    }

    /// The result is out of range for a `y` above or below the world.
    #[inline]
    pub fn section_index(&self, y: i32) -> usize {
        (y.wrapping_sub(self.min_y) >> 4) as usize
    }

    /// Above and below the world there is air.
    #[inline]
    pub fn get(&self, at: BlockPos) -> BlockState {
        let section = self.sections.get(self.section_index(at.y));
        section.map_or(BlockState::AIR, |section| section.get(block_index(at.x, at.y, at.z)))
    }

    /// `at` must be within the world's height.
    pub fn set(&mut self, at: BlockPos, state: BlockState) {
        let index = self.section_index(at.y);
        self.sections_mut()[index].set(block_index(at.x, at.y, at.z), state);
    }
}

impl Biomes {
    pub fn of_section(&self, index: usize) -> [Biome; SECTION_BIOMES] {
        match self {
            Self::One(biome) => [*biome; SECTION_BIOMES],
            Self::Many(sections) => sections[index],
        }
    }
}

impl From<Vec<[Biome; SECTION_BIOMES]>> for Biomes {
    fn from(sections: Vec<[Biome; SECTION_BIOMES]>) -> Self {
        let first = sections[0][0];
        let is_one = sections.as_flattened().iter().all(|&biome| biome == first);
        if is_one { Self::One(first) } else { Self::Many(sections.into()) }
    }
}
