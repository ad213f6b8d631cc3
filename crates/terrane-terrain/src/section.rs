//! 16×16×16 blocks, packed against a palette and shared until written.

use std::sync::Arc;

use terrane_data::{BlockState, SECTION_BLOCKS};

use crate::paletted::Paletted;

/// Cloning is cheap, which is how a save or a packet encoder takes a snapshot.
#[derive(Clone)]
pub enum Section {
    Uniform(BlockState),
    Mixed(Arc<Packed>),
}

#[derive(Clone)]
pub struct Packed {
    /// 4, 8 or 16: a power of two, so that finding an index takes no division.
    bits: u8,
    /// May hold states that no block has any more; they go when it fills up.
    palette: Vec<BlockState>,
    words: Box<[u64]>,
}

/// Where the block at these world coordinates is within its section.
#[inline]
pub fn block_index(x: i32, y: i32, z: i32) -> usize {
    ((y & 15) << 8 | (z & 15) << 4 | x & 15) as usize
}

impl Section {
    pub const AIR: Self = Self::Uniform(BlockState::AIR);

    /// The section whose block at each index is `block(index)`.
    pub fn from_fn(mut block: impl FnMut(usize) -> BlockState) -> Self {
        let (mut palette, mut indexes) = (vec![block(0)], [0_u16; SECTION_BLOCKS]);
        let mut last = 0;
        for (index, slot) in indexes.iter_mut().enumerate() {
            let state = block(index);
            if palette[last] != state {
                last = palette.iter().position(|&known| known == state).unwrap_or(palette.len());
                if last == palette.len() {
                    palette.push(state);
                }
            }
            *slot = last as u16;
        }
        let bits: u8 = match palette.len() {
            1 => return Self::Uniform(palette[0]),
            2..=16 => 4,
            17..=256 => 8,
            _ => 16,
        };
        let pack = |group: &[u16]| group.iter().rfold(0, |word, &i| word << bits | u64::from(i));
        let words = indexes.chunks(64 / usize::from(bits)).map(pack).collect();
        Self::Mixed(Arc::new(Packed { bits, palette, words }))
    }

    #[inline]
    pub fn get(&self, index: usize) -> BlockState {
        match self {
            Self::Uniform(state) => *state,
            Self::Mixed(packed) => packed.palette[packed.palette_index(index)],
        }
    }

    pub fn set(&mut self, index: usize, state: BlockState) {
        if let Self::Mixed(shared) = self
            && Arc::make_mut(shared).try_set(index, state)
        {
            return;
        }
        *self = Self::from_fn(|at| if at == index { state } else { self.get(at) });
    }

    /// The place in the [`palette`](Self::palette) of the block at `index`.
    #[inline]
    pub fn entry(&self, index: usize) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Mixed(packed) => packed.palette_index(index),
        }
    }

    pub fn is_air(&self) -> bool {
        matches!(self, Self::Uniform(state) if state.is_air())
    }

    /// Each state that may be here.
    pub fn palette(&self) -> &[BlockState] {
        match self {
            Self::Uniform(state) => std::slice::from_ref(state),
            Self::Mixed(packed) => &packed.palette,
        }
    }

    /// The width of an index into the [`palette`](Self::palette), and the words that hold them.
    pub fn packing(&self) -> (u8, &[u64]) {
        match self {
            Self::Uniform(_) => (0, &[]),
            Self::Mixed(packed) => (packed.bits, &packed.words),
        }
    }

    /// The one state of the 16 blocks from `16 * row` on, if it is quick to see that they agree.
    #[inline]
    pub fn row(&self, row: usize) -> Option<BlockState> {
        match self {
            Self::Uniform(state) => Some(*state),
            Self::Mixed(packed) => Some(packed.palette[packed.row_index(row)?]),
        }
    }

    /// Each state of the [`palette`](Self::palette), with how many blocks have it.
    pub fn census(&self) -> Vec<(BlockState, u16)> {
        let Self::Mixed(packed) = self else { return vec![(self.get(0), SECTION_BLOCKS as u16)] };
        let mut census: Vec<_> = packed.palette.iter().map(|&state| (state, 0)).collect();
        for row in 0..SECTION_BLOCKS / 16 {
            match packed.row_index(row) {
                Some(entry) => census[entry].1 += 16,
                None => (0..16).for_each(|x| census[packed.palette_index(16 * row + x)].1 += 1),
            }
        }
        census
    }
}

impl From<Paletted<'_, BlockState, SECTION_BLOCKS>> for Section {
    fn from(saved: Paletted<'_, BlockState, SECTION_BLOCKS>) -> Self {
        if let [only] = *saved.palette() {
            return Self::Uniform(only);
        }
        let blocks = saved.to_array();
        Self::from_fn(|index| blocks[index])
    }
}

impl Packed {
    #[inline]
    fn palette_index(&self, index: usize) -> usize {
        let bit = index * usize::from(self.bits);
        (self.words[bit / 64] >> (bit % 64)) as usize & ((1 << self.bits) - 1)
    }

    /// At four bits a block, a row is one word.
    #[inline]
    fn row_index(&self, row: usize) -> Option<usize> {
        let word = self.words[row];
        (self.bits == 4 && word == word.rotate_left(4)).then_some(word as usize & 15)
    }

    /// Fails if the palette is full.
    fn try_set(&mut self, index: usize, state: BlockState) -> bool {
        let known = self.palette.iter().position(|&known| known == state);
        let entry = known.unwrap_or(self.palette.len());
        if entry >= (1 << self.bits).min(2 * SECTION_BLOCKS) {
            return false;
        }
        if known.is_none() {
            self.palette.push(state);
        }
        let bit = index * usize::from(self.bits);
        self.words[bit / 64] ^= ((self.palette_index(index) ^ entry) as u64) << (bit % 64);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_holds_what_was_set_at_every_width_and_snapshots_stay_as_they_were() {
        for (seed, kinds) in [2, 16, 17, 300, 20_000].into_iter().enumerate() {
            let mut random = fastrand::Rng::with_seed(seed as u64);
            let (mut section, mut model) = (Section::AIR, vec![BlockState::AIR; SECTION_BLOCKS]);
            let mut snapshots = Vec::new();
            for round in 0..12_000 {
                let index = random.usize(..SECTION_BLOCKS);
                model[index] = BlockState::from_id(random.u16(..kinds)).unwrap();
                section.set(index, model[index]);
                snapshots.extend((round % 1000 == 999).then(|| (section.clone(), model.clone())));
            }
            for (section, model) in snapshots {
                assert!((0..SECTION_BLOCKS).map(|index| section.get(index)).eq(model));
            }
        }
    }
}
