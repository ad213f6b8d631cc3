//! How blocks are placed, used and broken, whatever their kind.

mod breaking;
mod keeping;
mod mining;
mod permission;
mod placing;
mod touching;

pub use self::breaking::{break_block, harvest_block};
pub use self::mining::DigStage;
pub(crate) use self::mining::{can_keep_digging, dig, is_catching_up, keep_digging};
pub(crate) use self::permission::click_fits;
pub use self::placing::place;
pub(crate) use self::touching::touch_block;
