//! Sponge schematics, the `.schem` files of WorldEdit. Versions 2 and 3 are read, and 3 is written.

mod read;
mod write;

pub use self::read::read;
pub use self::write::write;

use terrane_data::BlockPos;
use terrane_world::BlockVolume;

/// A schematic is held whole in memory, at 4 bytes a block.
pub const MAX_BLOCKS: usize = 1 << 26;

/// Blocks, and the one that a paste puts at its position.
pub struct Schematic {
    /// The blocks, and what they hold.
    pub volume: BlockVolume,
    /// It need not be among them.
    pub origin: BlockPos,
}
