//! Every way in which the game compresses a chunk.

use flate2::read::GzDecoder;
use flate2::{Decompress, FlushDecompress, Status};
use twox_hash::XxHash32;

use crate::source::copy_within;

/// What one chunk may inflate to. The game's own reach a few hundred KiB.
const MAX_CHUNK_BYTES: usize = 128 << 20;
/// The seed and the width of the checksums in lz4-java's block stream.
const LZ4_SEED: u32 = 0x9747_b28c;
const LZ4_CHECKSUM_MASK: u32 = 0x0fff_ffff;

pub(super) struct Inflater {
    zlib: Decompress,
    /// It only grows for zlib, which then needs no fresh zeros.
    out: Vec<u8>,
}

impl Default for Inflater {
    fn default() -> Self {
        Self { zlib: Decompress::new(true), out: Vec::new() }
    }
}

impl Inflater {
    pub(super) fn inflate(&mut self, compression: u8, packed: &[u8]) -> Result<&[u8], String> {
        if compression != 2 {
            self.out.clear();
        }
        let length = match compression {
            1 => copy_within(GzDecoder::new(packed), &mut self.out, MAX_CHUNK_BYTES as u64)
                .map(|()| self.out.len())
                .map_err(|why| why.to_string()),
            2 => self.zlib(packed),
            3 => {
                self.out.extend_from_slice(packed);
                Ok(packed.len())
            }
            4 => self.lz4(packed).ok_or("its LZ4 blocks are corrupt".into()),
            _ => return Err(format!("its compression, {compression}, is not one of the game's")),
        };
        length
            .map(|length| &self.out[..length])
            .map_err(|why| format!("it does not inflate: {why}"))
    }

    fn zlib(&mut self, packed: &[u8]) -> Result<usize, String> {
        self.zlib.reset(true);
        loop {
            let (read, written) = (self.zlib.total_in() as usize, self.zlib.total_out() as usize);
            if written == self.out.len() {
                if written >= MAX_CHUNK_BYTES {
                    return Err(format!("it is larger than {} MiB", MAX_CHUNK_BYTES >> 20));
                }
                self.out.resize((2 * written).clamp(128 << 10, MAX_CHUNK_BYTES), 0);
            }
            let room = &mut self.out[written..];
            match self.zlib.decompress(&packed[read..], room, FlushDecompress::None) {
                Ok(Status::StreamEnd) => return Ok(self.zlib.total_out() as usize),
                Ok(_) if self.zlib.total_out() as usize == self.out.len() => {}
                Ok(_) => return Err("it ends early".into()),
                Err(why) => return Err(why.to_string()),
            }
        }
    }

    /// Each block is `LZ4Block`, a method, two lengths and a checksum. An empty one ends the stream.
    fn lz4(&mut self, mut packed: &[u8]) -> Option<usize> {
        const RAW: u8 = 0x10;
        loop {
            let (&method, rest) = packed.strip_prefix(b"LZ4Block")?.split_first()?;
            let (&[stored, length, checksum], _) = rest.as_chunks().0.split_first_chunk()?;
            let [stored, length] = [stored, length].map(|it| u32::from_le_bytes(it) as usize);
            let (block, start) = (rest[12..].get(..stored)?, self.out.len());
            if length == 0 {
                return (stored == 0 && checksum == [0; 4]).then_some(start);
            } else if length > MAX_CHUNK_BYTES - start {
                return None;
            }
            self.out.resize(start + length, 0);
            let out = &mut self.out[start..];
            match method & 0xf0 {
                RAW if stored == length => out.copy_from_slice(block),
                _ => _ = lz4_flex::block::decompress_into(block, out).ok()?,
            }
            if XxHash32::oneshot(LZ4_SEED, out) & LZ4_CHECKSUM_MASK != u32::from_le_bytes(checksum)
            {
                return None;
            }
            packed = &rest[12 + stored..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From lz4-java 1.8.0 with blocks of 64 bytes: a compressed one, a raw one, and the end.
    const STREAM: &[u8] = b"LZ4Block \x10\0\0\0@\0\0\0_\xacV\x05ostone \x06\0\x22P ston\
        LZ4Block\x10\x06\0\0\0\x06\0\0\0\xf1E1\x0de dirtLZ4Block\x10\0\0\0\0\0\0\0\0\0\0\0\0";

    #[test]
    fn what_the_games_lz4_library_writes_is_read_and_no_cut_or_changed_byte_gives_other_data() {
        let (mut inflater, text) = (Inflater::default(), "stone ".repeat(11) + "dirt");
        assert_eq!(inflater.inflate(4, STREAM), Ok(text.as_bytes()));
        for at in 0..STREAM.len() {
            assert!(inflater.inflate(4, &STREAM[..at]).is_err(), "cut at {at}");
            for change in 1..=255 {
                let mut changed = STREAM.to_vec();
                changed[at] ^= change;
                let read = inflater.inflate(4, &changed);
                assert!(read.is_err() || read == Ok(text.as_bytes()), "{change} at {at}");
            }
        }
    }
}
