//! The rules of carrying, dropping and wearing out items.
//!
//! Invariant: an item leaves one place and enters the next within one step, so no refusal or crash
//! doubles or loses it.

mod allowances;
mod dropping;
mod giving;
mod holding;
mod limits;
mod throwing;
mod wearing;

pub use self::allowances::pay_for_handling;
pub(crate) use self::allowances::{check_drops, pay_for_copies, refuse};
pub use self::dropping::spill;
pub(crate) use self::dropping::{SPILLED_DELAY_TICKS, add_loose_thing, drop_stack};
pub(crate) use self::giving::{add_items, hand_over, take_items, use_up};
pub(crate) use self::holding::{may_select, may_swap, select_slot, swap_hands};
pub use self::limits::ItemLimit;
pub(crate) use self::limits::{
    MAX_CONTAINER_BYTES, MAX_FURNACE_BYTES, MAX_SHULKER_BOX_BYTES, MAX_WEARING_BYTES, check_chunk,
    check_fixtures, check_ground, check_growth, check_inventory,
};
pub(crate) use self::throwing::{
    check_throw, drop_everything, may_throw, throw, throw_from, throw_held,
};
pub(crate) use self::wearing::wear;
