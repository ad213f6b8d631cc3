//! The light of one chunk, and what of it a client needs.

use super::LIGHT_SECTIONS;
use terrane_data::LIGHT_BYTES;
use terrane_protocol::clientbound::{Light, SectionLight};

/// Four bits a block, as in a packet.
pub(super) type Array = Box<[u8; LIGHT_BYTES]>;

/// One kind of light in one section.
pub(super) enum Levels {
    Dark,
    Full,
    Mixed(Array),
}

pub(crate) struct ChunkLight {
    pub(super) sky: [Levels; LIGHT_SECTIONS],
    pub(super) block: [Levels; LIGHT_SECTIONS],
}

/// A checksum of each section's sky light, then of its block light. It tells which sections have
/// changed, in a tenth of the room that one section's levels take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Digest([[u32; LIGHT_SECTIONS]; 2]);

impl ChunkLight {
    pub(crate) fn digest(&self) -> Digest {
        Digest([&self.sky, &self.block].map(|kind| kind.each_ref().map(Levels::checksum)))
    }

    /// For the packet of a chunk whose blocks are all in its lowest `used` sections.
    pub(crate) fn whole(&self, used: usize) -> Light<'_> {
        let mut sky = self.sky.each_ref().map(Levels::wire);
        sky[used + 2..].fill(SectionLight::Omitted);
        Light { sky: sky.into(), block: self.block.iter().map(Levels::wire).collect() }
    }

    /// The sections that differ between its own digest, `now`, and an earlier one.
    pub(crate) fn changes(&self, now: &Digest, before: &Digest) -> Light<'_> {
        let [sky, block] = [(0, &self.sky), (1, &self.block)].map(|(kind, levels)| {
            (0..LIGHT_SECTIONS)
                .map(|section| match now.0[kind][section] == before.0[kind][section] {
                    true => SectionLight::Omitted,
                    false => levels[section].wire(),
                })
                .collect()
        });
        Light { sky, block }
    }
}

impl Levels {
    fn wire(&self) -> SectionLight<'_> {
        match self {
            Self::Dark => SectionLight::Dark,
            Self::Full => SectionLight::Full,
            Self::Mixed(array) => SectionLight::Levels(array),
        }
    }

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
