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

pub use self::levels::{ChunkLight, Digest, Levels};
pub use self::window::{Area, Window};

use terrane_data::{ChunkPos, DimensionType};

use self::flood::Flood;

const FULL: u8 = 15;
/// A block changes no light that is more steps away than this, leaving aside steps down.
pub const LIGHT_REACH: i32 = FULL as i32 - 1;

/// The light of a window's chunks.
pub struct Lighting<'a> {
    sky: Option<Flood<'a>>,
    block: Flood<'a>,
}

impl<'a> Lighting<'a> {
    /// This is too slow for a tick thread.
    pub fn new(window: &'a Window, dimension: &DimensionType) -> Self {
        let sky = dimension.has_skylight.then(|| Flood::from_sky(window));
        Self { sky, block: Flood::from_blocks(window) }
    }

    /// Call once at most for each chunk of the window's area.
    pub fn take(&mut self, chunk: ChunkPos) -> ChunkLight {
        let sky = self.sky.as_mut().map(|sky| sky.take(chunk)).unwrap_or_default();
        ChunkLight { sky, block: self.block.take(chunk) }
    }
}
