//! How blocks are placed, used and broken, whatever their kind.

mod breaking;
mod keeping;
mod mining;
mod permission;
mod placing;
mod touching;

pub use self::breaking::{break_block, harvest_block};
pub(crate) use self::keeping::{KeepError, check_breaking, holds_items, take_kept, unpack};
pub use self::mining::{DigStage};
pub(crate) use self::mining::{dig, is_catching_up, keep_digging};
pub(crate) use self::permission::{may_break, may_reshape_chest, may_use_other_half};
pub use self::placing::{place};
pub(crate) use self::placing::{Plan, build, plan_placement, water_source};
pub(crate) use self::touching::{touch_block};


