//! A cube of values as saves hold it, ours and the game's: a palette, and packed indexes into it.

use smallvec::{SmallVec, smallvec};

/// A chunk has 48 of these, and most are short.
pub type Palette<T> = SmallVec<[T; 16]>;

/// `N` values. Their indexes fill each word from its low end, and none spans two words.
pub struct Paletted<'a, T, const N: usize> {
    palette: Palette<T>,
    bits: u8,
    /// Big-endian.
    words: &'a [[u8; 8]],
}

impl<'a, T: Copy, const N: usize> Paletted<'a, T, N> {
    /// How many words hold `N` indexes of this width, which is from 0 to 16.
    pub fn words_for(bits: u8) -> usize {
        64_usize.checked_div(bits.into()).map_or(0, |per_word| N.div_ceil(per_word))
    }

    /// `None` unless there are just enough words, and every index is in the palette. A palette of
    /// one value needs no bits.
    pub fn new(palette: Palette<T>, bits: u8, words: &'a [[u8; 8]]) -> Option<Self> {
        let is_whole = bits <= 16
            && (1..=1 << bits).contains(&palette.len())
            && words.len() == Self::words_for(bits)
            && (bits == 0 || are_below(words, bits.into(), palette.len() as u64));
        is_whole.then_some(Self { palette, bits, words })
    }

    /// The same value everywhere.
    pub fn uniform(value: T) -> Self {
        Self { palette: smallvec![value], bits: 0, words: &[] }
    }

    /// The values that may occur.
    pub fn palette(&self) -> &[T] {
        &self.palette
    }

    /// The place in the palette of the value at `index`, which is below `N`.
    pub fn entry(&self, index: usize) -> usize {
        let Some(per_word) = 64_usize.checked_div(self.bits.into()) else { return 0 };
        let word = u64::from_be_bytes(self.words[index / per_word]);
        (word >> (index % per_word * usize::from(self.bits))) as usize & ((1 << self.bits) - 1)
    }

    /// The value at `index`, which is below `N`.
    pub fn get(&self, index: usize) -> T {
        self.palette[self.entry(index)]
    }

    pub fn to_array(&self) -> [T; N] {
        let mut values = [self.palette[0]; N];
        for (group, &word) in values.chunks_mut(64 / usize::from(self.bits.max(1))).zip(self.words)
        {
            let mut word = u64::from_be_bytes(word);
            for value in group {
                *value = self.palette[word as usize & ((1 << self.bits) - 1)];
                word >>= self.bits;
            }
        }
        values
    }

    pub fn packing(&self) -> (u8, &'a [[u8; 8]]) {
        (self.bits, self.words)
    }
}

/// Looks at every other index of a word at once: adding the room above `limit` to an index carries
/// into the gap beside it just if it is too large.
fn are_below(words: &[[u8; 8]], bits: u32, limit: u64) -> bool {
    let ones = (0..64 / bits).step_by(2).fold(0_u64, |ones, place| ones | 1 << (place * bits));
    let (mask, room) = (ones * ((1 << bits) - 1), ones * ((1 << bits) - limit));
    let used = u64::MAX >> (64 % bits);
    let words = words.iter().map(|&word| u64::from_be_bytes(word) & used);
    words.fold(0, |sums, word| sums | ((word & mask) + room) | ((word >> bits & mask) + room))
        & ones << bits
        == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    type Cube<'a> = Paletted<'a, usize, 64>;

    fn pack(indexes: [usize; 64], bits: u8) -> Vec<[u8; 8]> {
        let word = |group: &[usize]| group.iter().rfold(0, |word, &it| word << bits | it as u64);
        indexes.chunks(64 / usize::from(bits)).map(|group| word(group).to_be_bytes()).collect()
    }

    #[test]
    fn every_width_reads_back_and_an_index_beyond_the_palette_is_refused_in_every_place() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in 1..=16 {
            let size = random.usize(1..1 << bits);
            let indexes = std::array::from_fn(|at| if at == 9 { size - 1 } else { at * 7 % size });
            let words = pack(indexes, bits);
            let cube = Cube::new((0..size).collect(), bits, &words).unwrap();
            assert_eq!(
                (cube.to_array(), std::array::from_fn(|at| cube.get(at))),
                (indexes, indexes)
            );
            assert!(Cube::new((0..size).collect(), bits, &words[1..]).is_none());
            for place in 0..64 {
                let mut wrong = indexes;
                wrong[place] = size;
                assert!(Cube::new((0..size).collect(), bits, &pack(wrong, bits)).is_none());
            }
        }
    }
}
