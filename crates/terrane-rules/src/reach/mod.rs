//! What a player can touch and see.

mod distance;
mod sight;
mod targets;

pub(crate) use self::distance::{correct_block, may_build, may_touch, stays_near};
pub use self::sight::sees;
pub(crate) use self::sight::{KnownBlocks, sees_block, tracked_body, unheard_since};
pub(crate) use self::targets::{entity_reach, find_in_reach, find_target};
