//! What a player carries and wears.

use std::ops::Range;
use std::time::Duration;

use terrane_data::{BodyPart, EquipmentSlot, Hand, ItemStack};

use crate::slots::{Slot, count_in, pour, size_of_slots, split_off, spread};

// Slots are numbered as in the inventory window. Slot 0, the result of crafting, is always empty.
pub const CRAFTING: Range<usize> = 1..5;
pub const ARMOUR: Range<usize> = 5..9;
pub const BACKPACK: Range<usize> = 9..36;
pub const HOTBAR: Range<usize> = 36..45;
pub const OFF_HAND: usize = 45;
/// What the cursor carries is kept, and saved, as one more slot.
pub const CURSOR: usize = 46;
/// So is the grid of a crafting table, while the player has one open.
pub const TABLE: Range<usize> = 47..56;
pub const ENDER_SLOTS: usize = 27;

/// The most item data that an inventory takes in. A shulker box of 27 books, each with 100 pages that
/// fill the screen, takes about 1 MiB.
pub const MAX_INVENTORY_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Inventory {
    pub slots: [Slot; TABLE.end],
    /// What the player keeps in ender chests. It has no slots until it is used.
    pub ender: Vec<Slot>,
    /// A hotbar slot, from 0 to 8.
    pub selected: u8,
    /// The shard's age at which the allowance for copying items is whole again.
    pub copying_whole_at: Duration,
}

pub fn slot_of(part: BodyPart) -> usize {
    ARMOUR.start + part as usize
}

impl Inventory {
    pub const EMPTY: Self = Self {
        slots: [const { None }; TABLE.end],
        ender: Vec::new(),
        selected: 0,
        copying_whole_at: Duration::ZERO,
    };

    pub fn hand_slot(&self, hand: Hand) -> usize {
        if hand == Hand::Main { HOTBAR.start + usize::from(self.selected) } else { OFF_HAND }
    }

    pub fn held(&self, hand: Hand) -> Option<&ItemStack> {
        self.slots[self.hand_slot(hand)].as_ref()
    }

    pub fn take_held(&mut self, hand: Hand, most: u8) -> Slot {
        split_off(&mut self.slots[self.hand_slot(hand)], most)
    }

    /// The pieces of armour, with their slots.
    pub fn worn(&self) -> impl Iterator<Item = (usize, &ItemStack)> {
        ARMOUR.filter_map(|at| Some((at, self.slots[at].as_ref()?)))
    }

    /// The slots that others see.
    pub fn equipment(&self) -> [(EquipmentSlot, usize); 6] {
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
    pub fn find(&self, wanted: impl Fn(&ItemStack) -> bool) -> Option<usize> {
        let mut order = [OFF_HAND, self.hand_slot(Hand::Main)].into_iter().chain(storage());
        order.find(|&at| self.slots[at].as_ref().is_some_and(&wanted))
    }

    /// The size of all its item data.
    pub fn size(&self) -> usize {
        size_of_slots(&self.slots)
    }

    pub fn has_room_for(&self, stack: &ItemStack) -> bool {
        (storage().any(|at| self.slots[at].is_none()) && self.can_take_another(stack))
            || self.find(|it| it.is_like(stack) && it.count < it.max_stack_size()).is_some()
    }

    /// Takes in what fits, in its slots and in its limit of bytes, and returns how many items that was.
    pub fn add(&mut self, from: &mut Slot) -> u8 {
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
    pub fn take_back(&mut self, from: &mut Slot) {
        self.top_up(from);
        spread(from, &mut self.slots, storage());
    }

    /// What does not fit stays on the cursor.
    pub fn stow_cursor(&mut self) {
        self.put_away(CURSOR);
    }

    /// Puts away what is on the cursor and the crafting grid, and returns the slots of what does not fit.
    pub fn stow(&mut self) -> Vec<usize> {
        let places = CRAFTING.chain(TABLE).chain([CURSOR]);
        for at in places.clone() {
            self.put_away(at);
        }
        places.filter(|&at| self.slots[at].is_some()).collect()
    }

    /// Every slot that items can be taken from, in the order of taking.
    pub fn taking_order() -> impl Iterator<Item = usize> {
        storage().chain(ARMOUR).chain([OFF_HAND, CURSOR]).chain(CRAFTING).chain(TABLE)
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
        added == 0 || self.size() + added <= MAX_INVENTORY_BYTES
    }
}

fn storage() -> impl Iterator<Item = usize> + Clone {
    HOTBAR.chain(BACKPACK)
}
