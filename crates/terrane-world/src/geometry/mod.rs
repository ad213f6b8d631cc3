//! Where a player's body can go, and what its eyes can see.
//!
//! These are pure functions over a lookup of blocks. They know no packet, player or plugin.

mod passage;
mod shapes;
mod sight;

pub use self::passage::{Body, Posture, pass};
pub use self::sight::sees;

use terrane_data::{BlockPos, BlockState, CollisionBox};

/// The blocks around a body. A block has several possible states while it is not known which of
/// them the body's owner has heard of. It is in the way only if all of them are.
pub trait Blocks {
    /// Whether `test` holds for every possible state of the block.
    fn all(&self, at: BlockPos, test: impl Fn(BlockState) -> bool) -> bool;

    /// Whether `test` holds for some possible state of the block.
    fn any(&self, at: BlockPos, test: impl Fn(BlockState) -> bool) -> bool {
        !self.all(at, |state| !test(state))
    }
}

/// Whether `test` holds for any block that `space` reaches into.
#[inline]
pub fn any_block(space: &CollisionBox, mut test: impl FnMut(BlockPos) -> bool) -> bool {
    let from = space.min.map(BlockPos::floor);
    let to = space.max.map(BlockPos::floor);
    for y in from[1]..to[1] + 1 {
        for z in from[2]..to[2] + 1 {
            for x in from[0]..to[0] + 1 {
                if test(BlockPos::new(x, y, z)) {
                    return true;
                }
            }
        }
    }
    false
}
