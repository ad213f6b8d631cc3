//! Sky light and block light, as a pure function of the blocks.
//!
//! Daylight falls straight down at 15 until something dims or stops it. From there, and from each
//! block that gives light, it loses one level with every step. So a chunk's light depends on its
//! eight neighbours and on nothing further off.
//!
//! Light is neither saved nor kept: it goes into a packet, and only its [`Digest`] stays.

mod daylight;
mod flood;
mod levels;
#[cfg(test)]
mod tests;
mod window;

use terrane_data::ChunkPos;

use self::flood::Flood;
pub(super) use self::levels::{ChunkLight, Digest};
pub(super) use self::window::{Area, Window};

const LIGHT_SECTIONS: usize = terrane_data::SECTION_COUNT + 2;
const FULL: u8 = 15;
/// A block changes no light that is more steps away than this, leaving aside steps down.
pub(super) const REACH: i32 = FULL as i32 - 1;

/// The light of a window's chunks.
pub(super) struct Lighting<'a> {
    sky: Flood<'a>,
    block: Flood<'a>,
}

impl<'a> Lighting<'a> {
    /// Too slow for a tick thread.
    pub(super) fn new(window: &'a Window) -> Self {
        Self { sky: Flood::from_sky(window), block: Flood::from_blocks(window) }
    }

    /// Call once at most for each chunk of the window's area.
    pub(super) fn take(&mut self, chunk: ChunkPos) -> ChunkLight {
        ChunkLight { sky: self.sky.take(chunk), block: self.block.take(chunk) }
    }
}
