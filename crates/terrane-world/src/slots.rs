//! Places for stacks of items.
//!
//! Items only ever move by [`pour`] and [`split_off`], or by swapping two slots, within one step.
//! So no refusal and no crash can make or lose one.

use terrane_data::ItemStack;

/// A place for a stack.
pub type Slot = Option<ItemStack>;

/// Takes up to `most` items out.
pub fn split_off(from: &mut Slot, most: u8) -> Slot {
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
pub fn pour(from: &mut Slot, to: &mut Slot, most: u8) -> u8 {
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
pub fn spread(from: &mut Slot, slots: &mut [Slot], order: impl Iterator<Item = usize> + Clone) {
    for wants_empty in [false, true] {
        for at in order.clone() {
            if slots[at].is_none() == wants_empty {
                pour(from, &mut slots[at], u8::MAX);
            }
        }
    }
}

pub fn count_in(slot: &Slot) -> u8 {
    slot.as_ref().map_or(0, |stack| stack.count)
}

/// The size of the item data in these slots.
pub fn size_of_slots(slots: &[Slot]) -> usize {
    slots.iter().flatten().map(|stack| stack.components.size()).sum()
}

/// The size that these stacks would have if each item were in a slot of its own.
pub fn size_of_items<'a>(stacks: impl IntoIterator<Item = &'a ItemStack>) -> usize {
    stacks.into_iter().map(|stack| stack.components.size() * usize::from(stack.count)).sum()
}
