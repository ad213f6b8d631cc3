//! Reading the blocks back out of a chunk's packet, for clients of our own.

use terrane_data::{BlockPos, BlockState, MIN_Y, SECTION_BIOMES, SECTION_BLOCKS, SECTION_COUNT};

use super::{DIRECT_BITS, MAX_BIOME_PALETTE_BITS};
use crate::reader::{DecodeError, Reader, Result};

const MAX_BLOCK_PALETTE_BITS: usize = 8;

/// The blocks of a [`Chunk`](super::Chunk).
#[derive(Clone, Debug)]
pub struct ChunkBlocks(Vec<Values>);

/// One section's blocks or biomes, packed as they were sent.
#[derive(Clone, Debug)]
struct Values {
    bits: usize,
    /// `None` if the packed numbers are the ids themselves.
    palette: Option<Vec<i32>>,
    longs: Vec<u64>,
}

impl ChunkBlocks {
    /// Reads the fields of a chunk's packet, up to the end of its sections.
    pub fn read(from: &mut Reader<'_>) -> Result<Self> {
        let _position = from.bytes(8)?;
        for _ in 0..from.count("number of heightmaps", 6)? {
            let _kind = from.var_int()?;
            let longs = from.count("length of a heightmap", 256)?;
            from.bytes(8 * longs)?;
        }
        let length = from.count("length of the sections", usize::MAX)?;
        let from = &mut Reader::new(from.bytes(length)?);
        let mut sections = Vec::with_capacity(SECTION_COUNT);
        for _ in 0..SECTION_COUNT {
            let _block_and_fluid_counts = from.bytes(4)?;
            sections.push(Values::read(from, SECTION_BLOCKS, MAX_BLOCK_PALETTE_BITS)?);
            Values::read(from, SECTION_BIOMES, MAX_BIOME_PALETTE_BITS)?;
        }
        Ok(Self(sections))
    }

    /// The block at `at`, which is taken to be in this chunk. An unknown id is air, and so is all
    /// above and below the world.
    pub fn get(&self, at: BlockPos) -> BlockState {
        let section = self.0.get((at.y.wrapping_sub(MIN_Y) >> 4) as usize);
        let index = ((at.y & 15) << 8 | (at.z & 15) << 4 | at.x & 15) as usize;
        let id = section.and_then(|section| u16::try_from(section.get(index)?).ok());
        id.and_then(BlockState::from_id).unwrap_or_default()
    }
}

impl Values {
    fn read(from: &mut Reader<'_>, count: usize, max_palette_bits: usize) -> Result<Self> {
        let bits = usize::from(from.u8()?);
        if bits == 0 {
            return Ok(Self { bits, palette: Some(vec![from.var_int()?]), longs: Vec::new() });
        } else if bits > DIRECT_BITS {
            return Err(DecodeError::OutOfRange { field: "width of a value", value: bits as i32 });
        }
        let mut palette = None;
        if bits <= max_palette_bits {
            let length = from.count("length of a palette", 1 << bits)?;
            palette = Some((0..length).map(|_| from.var_int()).collect::<Result<_>>()?);
        }
        let (longs, _) = from.bytes(8 * count.div_ceil(64 / bits))?.as_chunks();
        Ok(Self { bits, palette, longs: longs.iter().copied().map(u64::from_be_bytes).collect() })
    }

    fn get(&self, index: usize) -> Option<i32> {
        let mut number = 0;
        if let Some(per_long) = 64_usize.checked_div(self.bits) {
            let shifted = self.longs[index / per_long] >> (index % per_long * self.bits);
            number = shifted as usize & ((1 << self.bits) - 1);
        }
        match &self.palette {
            Some(palette) => palette.get(number).copied(),
            None => Some(number as i32),
        }
    }
}
