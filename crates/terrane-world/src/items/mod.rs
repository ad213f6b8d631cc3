//! The rules of carrying, storing and dropping items, one to a file.
//!
//! Items only ever move by [`pour`] and [`split_off`], or by swapping two slots, within one step.
//! So no refusal and no crash can make or lose one.

mod allowances;
mod books;
mod clicks;
mod containers;
mod creative;
mod display;
mod dropped;
mod inventory;
mod lifted;
mod limits;
mod menu;
mod merging;
mod showing;
mod throwing;
mod using;
mod wear;

use terrane_data::ItemStack;

pub(crate) use self::containers::is_shulker_box;
pub use self::containers::{CONTAINER_SLOTS, is_container};
pub(crate) use self::display::Display;
pub(crate) use self::dropped::{DroppedItem, offer, pickup_range};
pub(crate) use self::inventory::{Inventory, PLUGIN_SLOTS, STORAGE_SLOTS, slot_of};
pub(crate) use self::limits::{ItemLimit, check_inventory, size_of_items, size_of_slots};
pub(crate) use self::menu::Menu;
pub(crate) use self::merging::merge_dropped_items;
pub(crate) use self::using::Use;

/// A place for a stack.
pub(crate) type Slot = Option<ItemStack>;

/// Takes up to `most` items out.
pub(crate) fn split_off(from: &mut Slot, most: u8) -> Slot {
    match from {
        _ if most == 0 => None,
        Some(stack) if stack.count > most => {
            stack.count -= most;
            Some(stack.with_count(most))
        }
        _ => from.take(),
    }
}

/// Moves as many items as stack up, up to `most`, and returns how many that was.
pub(crate) fn pour(from: &mut Slot, to: &mut Slot, most: u8) -> u8 {
    let room = match (&*from, &*to) {
        (Some(stack), None) => stack.max_stack_size(),
        (Some(stack), Some(there)) if stack.is_like(there) => {
            stack.max_stack_size().saturating_sub(there.count)
        }
        _ => 0,
    };
    let Some(moved) = split_off(from, most.min(room)) else { return 0 };
    to.get_or_insert_with(|| moved.with_count(0)).count += moved.count;
    moved.count
}

/// Tops up the stacks among `slots` in this order, and then fills the empty ones.
pub(crate) fn spread(
    from: &mut Slot,
    slots: &mut [Slot],
    order: impl Iterator<Item = usize> + Clone,
) {
    for wants_empty in [false, true] {
        for at in order.clone() {
            if slots[at].is_none() == wants_empty {
                pour(from, &mut slots[at], u8::MAX);
            }
        }
    }
}

pub(crate) fn count_in(slot: &Slot) -> u8 {
    slot.as_ref().map_or(0, |stack| stack.count)
}
