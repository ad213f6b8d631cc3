//! The light of one chunk.

use terrane_data::LIGHT_BYTES;

/// Four bits for each block, with the even index in the low bits.
pub(super) type Array = Box<[u8; LIGHT_BYTES]>;

/// One kind of light in one section.
pub enum Levels {
    Dark,
    Full,
    Mixed(Array),
}

/// Each list goes from the section below the world to the one above it.
pub struct ChunkLight {
    /// This is empty in a world that has no sky light.
    pub sky: Vec<Levels>,
    pub block: Vec<Levels>,
}

/// A checksum of each section's sky light, then of its block light. It tells which sections have
/// changed, in a tenth of the room that one section's levels take.
#[derive(Clone, PartialEq)]
pub struct Digest(pub Box<[u32]>);

impl ChunkLight {
    pub fn digest(&self) -> Digest {
        Digest(self.sky.iter().chain(&self.block).map(Levels::checksum).collect())
    }
}

impl Levels {
    fn checksum(&self) -> u32 {
        match self {
            Self::Dark => 0,
            Self::Full => 1,
            Self::Mixed(array) => {
                let mut checksum = flate2::Crc::new();
                checksum.update(&array[..]);
                checksum.sum()
            }
        }
    }
}
