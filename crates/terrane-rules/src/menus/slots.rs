//! What each kind of click does to the slots of a window. It knows no player and no packet.

use std::ops::Range;

use terrane_data::{Item, ItemStack};
use terrane_world::{
    ARMOUR, BACKPACK, CURSOR, Drag, HOTBAR, OFF_HAND, Player, Slot, count_in, pour, slot_of,
    split_off, spread,
};

const OUTSIDE: i16 = -999;
pub(super) const OFF_HAND_BUTTON: u8 = 40;

// The modes of a click.
pub(super) const PICK_UP: u8 = 0;
pub(super) const QUICK_MOVE: u8 = 1;
pub(super) const SWAP: u8 = 2;
pub(super) const CLONE: u8 = 3;
pub(super) const THROW: u8 = 4;
pub(super) const DRAG: u8 = 5;
pub(super) const GATHER: u8 = 6;

/// A copy of a window's slots: its own, then the backpack, the hotbar and the off hand.
pub struct WindowSlots {
    pub slots: Vec<Slot>,
    pub carried: Slot,
    /// The player's own window has a crafting grid and armour first, and shows the off hand.
    pub is_inventory: bool,
    pub is_creative: bool,
    pub thrown: Vec<ItemStack>,
}

impl WindowSlots {
    /// A copy of a menu's slots, of which the player's own window has none, and of the inventory.
    pub fn new(mut slots: Vec<Slot>, player: &Player) -> Self {
        let inventory = &player.state.inventory.slots;
        let is_inventory = slots.is_empty();
        slots.extend_from_slice(&inventory[if is_inventory { 0 } else { BACKPACK.start }..CURSOR]);
        let carried = inventory[CURSOR].clone();
        Self { slots, carried, is_inventory, is_creative: player.is_creative(), thrown: Vec::new() }
    }

    /// A slot as the client is sent it. A creative client gets a stand-in for components that it
    /// could not send back.
    pub fn as_sent(&self, slot: &Slot) -> Slot {
        let mut stack = slot.clone()?;
        if self.is_creative {
            stack.components = stack.components.for_creative_client();
        }
        Some(stack)
    }

    /// How many of the slots the client shows.
    pub fn shown(&self) -> usize {
        self.slots.len() - usize::from(!self.is_inventory)
    }

    /// A click that makes no sense changes nothing.
    pub(crate) fn click(&mut self, slot: i16, button: u8, mode: u8, drag: &mut Option<Drag>) {
        let at = usize::try_from(slot).ok().filter(|&at| at < self.shown());
        if mode == DRAG {
            return self.drag(at, button, drag);
        } else if drag.take().is_some() {
            return;
        }
        match (mode, button, at) {
            (PICK_UP | QUICK_MOVE, 0 | 1, None) if slot == OUTSIDE => {
                let most = if button == 0 { u8::MAX } else { 1 };
                self.thrown.extend(split_off(&mut self.carried, most));
            }
            (PICK_UP, 0 | 1, Some(at)) => self.pick_up(at, button == 0),
            (QUICK_MOVE, 0 | 1, Some(at)) => self.quick_move(at),
            (SWAP, 0..9, Some(at)) => self.swap(at, self.own(HOTBAR).start + usize::from(button)),
            (SWAP, OFF_HAND_BUTTON, Some(at)) => self.swap(at, self.slots.len() - 1),
            (CLONE, _, Some(at)) if self.is_creative && self.carried.is_none() => {
                self.carried = self.slots[at].as_ref().map(|it| it.with_count(it.max_stack_size()));
            }
            (THROW, 0 | 1, Some(at)) if self.carried.is_none() => {
                let most = if button == 0 { 1 } else { u8::MAX };
                self.thrown.extend(split_off(&mut self.slots[at], most));
            }
            (GATHER, _, Some(at)) if self.slots[at].is_none() => self.gather(button == 0),
            _ => {}
        }
    }

    /// Where these slots of the inventory are in this window.
    fn own(&self, slots: Range<usize>) -> Range<usize> {
        let shift = self.slots.len() - 1 - OFF_HAND;
        slots.start + shift..slots.end + shift
    }

    /// How many of these items a slot can hold.
    fn capacity(&self, at: usize, stack: &Slot) -> u8 {
        match stack {
            Some(_) if self.is_inventory && at == 0 => 0,
            Some(stack) if self.is_inventory && ARMOUR.contains(&at) => {
                u8::from(stack.item.worn_on().map(slot_of) == Some(at))
            }
            Some(stack) => stack.max_stack_size(),
            None => 0,
        }
    }

    fn put(&mut self, at: usize, most: u8) {
        let room = self.capacity(at, &self.carried).saturating_sub(count_in(&self.slots[at]));
        pour(&mut self.carried, &mut self.slots[at], most.min(room));
    }

    fn pick_up(&mut self, at: usize, whole: bool) {
        match (&self.slots[at], &self.carried) {
            (Some(stack), None) => {
                let most = if whole { stack.count } else { stack.count.div_ceil(2) };
                self.carried = split_off(&mut self.slots[at], most);
            }
            (Some(stack), Some(carried)) if !stack.is_like(carried) => {
                if carried.count <= self.capacity(at, &self.carried) {
                    std::mem::swap(&mut self.slots[at], &mut self.carried);
                }
            }
            _ => self.put(at, if whole { u8::MAX } else { 1 }),
        }
    }

    fn quick_move(&mut self, at: usize) {
        let (backpack, hotbar) = (self.own(BACKPACK), self.own(HOTBAR));
        let mut moving = self.slots[at].take();
        if self.is_inventory && at >= backpack.start {
            let place = moving.as_ref().and_then(|stack| match stack.item {
                Item::SHIELD => Some(OFF_HAND),
                item => item.worn_on().map(slot_of),
            });
            if let Some(place) = place.filter(|&place| place != at && self.slots[place].is_none()) {
                self.slots[place] = split_off(&mut moving, 1);
            }
        }
        let (both, slots) = (backpack.start..hotbar.end, &mut self.slots);
        match self.is_inventory {
            false if at < backpack.start => spread(&mut moving, slots, both.rev()),
            false => spread(&mut moving, slots, 0..backpack.start),
            true if backpack.contains(&at) => spread(&mut moving, slots, hotbar),
            true if hotbar.contains(&at) => spread(&mut moving, slots, backpack),
            true => spread(&mut moving, slots, both),
        }
        self.slots[at] = moving;
    }

    fn swap(&mut self, at: usize, hand: usize) {
        let capacity = self.capacity(at, &self.slots[hand]);
        if count_in(&self.slots[hand]) <= capacity {
            self.slots.swap(at, hand);
        } else if self.slots[at].is_none() {
            self.slots[at] = split_off(&mut self.slots[hand], capacity);
        }
    }

    /// Stacks that are not full go first.
    fn gather(&mut self, forwards: bool) {
        let shown = self.shown();
        for wants_full in [false, true] {
            for step in 0..shown {
                let slot = &mut self.slots[if forwards { step } else { shown - 1 - step }];
                let is_full = slot.as_ref().is_some_and(|it| it.count >= it.max_stack_size());
                if is_full == wants_full && self.carried.is_some() {
                    pour(slot, &mut self.carried, u8::MAX);
                }
            }
        }
    }

    fn drag(&mut self, at: Option<usize>, code: u8, drag: &mut Option<Drag>) {
        let (stage, button) = (code & 3, code >> 2);
        let Some(carried) = self.carried.clone() else {
            *drag = None;
            return;
        };
        *drag = match (stage, drag.take()) {
            (0, None) if button < 2 || (button == 2 && self.is_creative) => {
                Some(Drag { button, slots: Vec::new() })
            }
            (1, Some(mut drag)) => {
                let has_enough = drag.button == 2 || drag.slots.len() < carried.count.into();
                let takes = |at: &usize| {
                    self.slots[*at].as_ref().is_none_or(|there| there.is_like(&carried))
                        && self.capacity(*at, &self.carried) > 0
                };
                let new = at.filter(|at| has_enough && takes(at) && !drag.slots.contains(at));
                drag.slots.extend(new);
                Some(drag)
            }
            (2, Some(drag)) => {
                self.end_drag(&drag, &carried);
                None
            }
            _ => None,
        };
    }

    fn end_drag(&mut self, Drag { button, slots }: &Drag, carried: &ItemStack) {
        match (button, &slots[..]) {
            (0 | 1, &[only]) => self.pick_up(only, *button == 0),
            (0, _) => slots.iter().for_each(|&at| self.put(at, carried.count / slots.len() as u8)),
            (1, _) => slots.iter().for_each(|&at| self.put(at, 1)),
            (_, [_, _, ..]) if self.is_creative => {
                for &at in slots {
                    self.carried = Some(carried.with_count(carried.max_stack_size()));
                    self.put(at, u8::MAX);
                }
                self.carried = None;
            }
            _ => {}
        }
    }
}
