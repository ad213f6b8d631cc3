//! What a creative client may have on its cursor.
//!
//! That client does not send its clicks. It says what each slot holds now, so a move is one packet
//! that empties a slot and another, in either order, that fills one. The stacks that have lately left
//! a slot are kept here. That tells a move from a copy, finds the components that the client never
//! had, and gives a stack back if the place that it is moved to refuses it.

use std::collections::VecDeque;
use std::time::Duration;

use terrane_data::ItemStack;

use super::inventory::MAX_INVENTORY_BYTES;

/// More than a window has slots, since one double click can empty them all.
const MAX_STACKS: usize = 64;
/// The packets of one click are sent together, but may be read in different ticks.
const SAME_CLICK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Lifted {
    /// The newest is last.
    stacks: VecDeque<ItemStack>,
    /// A stack that could not be put in a new slot, and when. It must not leave its old one.
    held_back: Option<(ItemStack, Duration)>,
}

impl Lifted {
    pub fn push(&mut self, stack: ItemStack) {
        self.stacks.push_back(stack);
        let mut size: usize = self.stacks.iter().map(|stack| stack.components.size()).sum();
        while self.stacks.len() > MAX_STACKS
            || (size > MAX_INVENTORY_BYTES && self.stacks.len() > 1)
        {
            size -= self.stacks.pop_front().map_or(0, |oldest| oldest.components.size());
        }
    }

    pub fn stacks(&self) -> impl Iterator<Item = &ItemStack> {
        self.stacks.iter()
    }

    /// Takes as many of these items as there are, up to the stack's count, and returns how many.
    pub fn take(&mut self, wanted: &ItemStack) -> u8 {
        let mut taken = 0;
        for stack in self.stacks.iter_mut().rev().filter(|stack| stack.is_like(wanted)) {
            let share = stack.count.min(wanted.count - taken);
            stack.count -= share;
            taken += share;
        }
        self.stacks.retain(|stack| stack.count > 0);
        taken
    }

    pub fn hold_back(&mut self, stack: ItemStack, now: Duration) {
        self.held_back = Some((stack, now));
    }

    /// Whether this stack leaving its slot would be the other half of a move that was refused.
    pub fn is_held_back(&self, stack: &ItemStack, now: Duration) -> bool {
        let held_back = self.held_back.as_ref();
        held_back.is_some_and(|(held, since)| held.is_like(stack) && now < *since + SAME_CLICK)
    }
}
