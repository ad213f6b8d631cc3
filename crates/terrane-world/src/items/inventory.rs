//! What a player carries and wears.

use std::ops::Range;
use std::time::Duration;

use terrane_data::{BodyPart, ItemStack};
use terrane_protocol::clientbound::EquipmentSlot;
use terrane_protocol::serverbound::Hand;

use super::{Slot, check_inventory, count_in, pour, size_of_slots, split_off, spread};

// Slots are numbered as in the inventory window. Slot 0, the result of crafting, is always empty.
pub(super) const CRAFTING: Range<usize> = 1..5;
pub(super) const ARMOUR: Range<usize> = 5..9;
pub(super) const BACKPACK: Range<usize> = 9..36;
pub(super) const HOTBAR: Range<usize> = 36..45;
pub(super) const OFF_HAND: usize = 45;
/// What the cursor carries is kept, and saved, as one more slot.
pub(super) const CURSOR: usize = 46;

/// The slots in the order in which plugins count them. The first [`STORAGE_SLOTS`] take anything.
pub(crate) const PLUGIN_SLOTS: [usize; CURSOR] = [
    36, 37, 38, 39, 40, 41, 42, 43, 44, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
    24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 5, 6, 7, 8, 45, 46, 1, 2, 3, 4,
];
pub(crate) const STORAGE_SLOTS: usize = HOTBAR.end - BACKPACK.start;

pub(crate) struct Inventory {
    pub(crate) slots: [Slot; CURSOR + 1],
    /// A hotbar slot, from 0 to 8.
    pub(crate) selected: u8,
    /// The world's age at which the allowance for copying items is whole again.
    pub(crate) copying_whole_at: Duration,
}

pub(crate) fn slot_of(part: BodyPart) -> usize {
    ARMOUR.start + part as usize
}

impl Inventory {
    pub(crate) const EMPTY: Self =
        Self { slots: [const { None }; CURSOR + 1], selected: 0, copying_whole_at: Duration::ZERO };

    pub(crate) fn hand_slot(&self, hand: Hand) -> usize {
        if hand == Hand::Main { HOTBAR.start + usize::from(self.selected) } else { OFF_HAND }
    }

    pub(crate) fn held(&self, hand: Hand) -> Option<&ItemStack> {
        self.slots[self.hand_slot(hand)].as_ref()
    }

    pub(crate) fn take_held(&mut self, hand: Hand, most: u8) -> Slot {
        split_off(&mut self.slots[self.hand_slot(hand)], most)
    }

    /// The pieces of armour, with their slots.
    pub(crate) fn worn(&self) -> impl Iterator<Item = (usize, &ItemStack)> {
        ARMOUR.filter_map(|at| Some((at, self.slots[at].as_ref()?)))
    }

    /// The slots that others see.
    pub(crate) fn equipment(&self) -> [(EquipmentSlot, usize); 6] {
        [
            (EquipmentSlot::MainHand, self.hand_slot(Hand::Main)),
            (EquipmentSlot::OffHand, OFF_HAND),
            (EquipmentSlot::Head, slot_of(BodyPart::Head)),
            (EquipmentSlot::Chest, slot_of(BodyPart::Chest)),
            (EquipmentSlot::Legs, slot_of(BodyPart::Legs)),
            (EquipmentSlot::Feet, slot_of(BodyPart::Feet)),
        ]
    }

    /// The first slot with such a stack: in the hands, then the hotbar, then the backpack.
    pub(crate) fn find(&self, wanted: impl Fn(&ItemStack) -> bool) -> Option<usize> {
        let mut order = [OFF_HAND, self.hand_slot(Hand::Main)].into_iter().chain(storage());
        order.find(|&at| self.slots[at].as_ref().is_some_and(&wanted))
    }

    /// The size of all its item data.
    pub(crate) fn size(&self) -> usize {
        size_of_slots(&self.slots)
    }

    pub(crate) fn has_room_for(&self, stack: &ItemStack) -> bool {
        (storage().any(|at| self.slots[at].is_none()) && self.can_take_another(stack))
            || self.find(|it| it.is_like(stack) && it.count < it.max_stack_size()).is_some()
    }

    /// Takes in what fits, in its slots and in its limit of bytes, and returns how many items that was.
    pub(crate) fn add(&mut self, from: &mut Slot) -> u8 {
        let before = count_in(from);
        self.top_up(from);
        for at in storage() {
            if self.slots[at].is_none() && from.as_ref().is_some_and(|it| self.can_take_another(it))
            {
                pour(from, &mut self.slots[at], u8::MAX);
            }
        }
        before - count_in(from)
    }

    /// Takes in what fits in its slots. The stack has just been taken out, so no limit applies.
    pub(super) fn take_back(&mut self, from: &mut Slot) {
        self.top_up(from);
        spread(from, &mut self.slots, storage());
    }

    /// What does not fit stays on the cursor.
    pub(crate) fn stow_cursor(&mut self) {
        self.put_away(CURSOR);
    }

    /// Puts away what is on the cursor and the crafting grid, and returns the slots of what does not fit.
    pub(super) fn stow(&mut self) -> Vec<usize> {
        let places = CRAFTING.chain([CURSOR]);
        places.clone().for_each(|at| self.put_away(at));
        places.filter(|&at| self.slots[at].is_some()).collect()
    }

    /// Removes up to `most` such items, and returns how many.
    pub(crate) fn remove(&mut self, wanted: impl Fn(&ItemStack) -> bool, most: usize) -> usize {
        let mut removed = 0;
        for at in storage().chain(ARMOUR).chain([OFF_HAND]).chain(CRAFTING).chain([CURSOR]) {
            if self.slots[at].as_ref().is_some_and(&wanted) {
                let share = u8::try_from(most - removed).unwrap_or(u8::MAX);
                removed += usize::from(count_in(&split_off(&mut self.slots[at], share)));
            }
        }
        removed
    }

    fn put_away(&mut self, at: usize) {
        let mut stack = self.slots[at].take();
        self.take_back(&mut stack);
        self.slots[at] = stack;
    }

    /// Pours onto like stacks, first those in the hands.
    fn top_up(&mut self, from: &mut Slot) {
        for at in [self.hand_slot(Hand::Main), OFF_HAND].into_iter().chain(storage()) {
            if self.slots[at].is_some() {
                pour(from, &mut self.slots[at], u8::MAX);
            }
        }
    }

    fn can_take_another(&self, stack: &ItemStack) -> bool {
        let added = stack.components.size();
        added == 0 || check_inventory(self.size(), self.size() + added).is_ok()
    }
}

fn storage() -> impl Iterator<Item = usize> + Clone {
    HOTBAR.chain(BACKPACK)
}
