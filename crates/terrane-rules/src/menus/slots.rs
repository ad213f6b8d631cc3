//! What each kind of click does to the slots of a window. It knows no player and no packet.

use std::ops::Range;

use terrane_data::recipes::{Craft, Listed, Oven, burn_ticks};
use terrane_data::{Item, ItemStack, WindowClick, WindowKind};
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
pub(super) const RECIPE: u8 = WindowClick::RECIPE;

// The slots of an oven.
pub(crate) const RAW: usize = 0;
pub(crate) const FUEL: usize = 1;
pub(crate) const COOKED: usize = 2;

/// A copy of a window's slots: its own, then the backpack, the hotbar and the off hand.
pub struct WindowSlots {
    pub slots: Vec<Slot>,
    pub carried: Slot,
    pub kind: WindowKind,
    pub is_creative: bool,
    pub thrown: Vec<ItemStack>,
    /// What the grid makes. The first slot shows it.
    pub(super) craft: Option<Craft>,
    /// What has been crafted, once for each time.
    pub(super) crafted: Vec<ItemStack>,
    /// A recipe that was asked for, and whose ingredients the player lacks.
    pub(super) lacking: Option<Listed>,
}

impl WindowSlots {
    /// A copy of a menu's slots, of which the player's own window has none, and of the inventory.
    pub fn new(mut slots: Vec<Slot>, player: &Player) -> Self {
        let inventory = &player.state.inventory.slots;
        let kind = if slots.is_empty() { WindowKind::Inventory } else { player.window.kind() };
        let first = if kind == WindowKind::Inventory { 0 } else { BACKPACK.start };
        slots.extend_from_slice(&inventory[first..CURSOR]);
        let mut window = Self {
            slots,
            carried: inventory[CURSOR].clone(),
            kind,
            is_creative: player.is_creative(),
            thrown: Vec::new(),
            craft: None,
            crafted: Vec::new(),
            lacking: None,
        };
        window.recall_craft(&player.window);
        window
    }

    /// The player's own window has a crafting grid and armour first, and shows the off hand.
    pub fn is_inventory(&self) -> bool {
        self.kind == WindowKind::Inventory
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
        self.slots.len() - usize::from(!self.is_inventory())
    }

    /// A click that makes no sense changes nothing. It leaves the result of the grid as it was.
    pub(crate) fn click(&mut self, slot: i16, button: u8, mode: u8, drag: &mut Option<Drag>) {
        let at = usize::try_from(slot).ok().filter(|&at| at < self.shown());
        if mode == DRAG {
            return self.drag(at, button, drag);
        } else if drag.take().is_some() {
            return;
        }
        match (mode, button, at) {
            (RECIPE, ..) => self.place_recipe(slot as usize, button == 1),
            (PICK_UP | QUICK_MOVE | SWAP | THROW, _, Some(0)) if self.has_grid() => {
                self.take_result(button, mode)
            }
            (PICK_UP | QUICK_MOVE, 0 | 1, None) if slot == OUTSIDE => {
                let most = if button == 0 { u8::MAX } else { 1 };
                self.thrown.extend(split_off(&mut self.carried, most));
            }
            (PICK_UP, 0 | 1, Some(at)) => self.pick_up(at, button == 0),
            (QUICK_MOVE, 0 | 1, Some(at)) => self.quick_move(at),
            (SWAP, 0..9 | OFF_HAND_BUTTON, Some(at)) => self.swap(at, self.slot_of_key(button)),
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
    pub(super) fn own(&self, slots: Range<usize>) -> Range<usize> {
        let last = self.slots.len() - 1;
        last + slots.start - OFF_HAND..last + slots.end - OFF_HAND
    }

    /// The slot that a number key, or the key of the off hand, swaps with.
    pub(super) fn slot_of_key(&self, button: u8) -> usize {
        if button == OFF_HAND_BUTTON {
            self.slots.len() - 1
        } else {
            self.own(HOTBAR).start + usize::from(button)
        }
    }

    /// Whether items can only be taken from this slot.
    fn is_result(&self, at: usize) -> bool {
        (self.has_grid() && at == 0) || (self.oven().is_some() && at == COOKED)
    }

    fn oven(&self) -> Option<Oven> {
        if let WindowKind::Oven(oven) = self.kind { Some(oven) } else { None }
    }

    /// How many of these items a slot can hold.
    fn capacity(&self, at: usize, stack: &Slot) -> u8 {
        match stack {
            Some(_) if self.is_result(at) => 0,
            Some(stack)
                if at == FUEL
                    && self.oven().is_some_and(|it| burn_ticks(it, stack.item).is_none()) =>
            {
                u8::from(stack.item.name() == "bucket")
            }
            Some(stack) if self.is_inventory() && ARMOUR.contains(&at) => {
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
            (Some(_), Some(_)) if self.is_result(at) => {
                _ = pour(&mut self.slots[at], &mut self.carried, u8::MAX)
            }
            _ => self.put(at, if whole { u8::MAX } else { 1 }),
        }
    }

    fn quick_move(&mut self, at: usize) {
        let (backpack, hotbar) = (self.own(BACKPACK), self.own(HOTBAR));
        let mut moving = self.slots[at].take();
        if self.is_inventory() && at >= backpack.start {
            let place = moving.as_ref().and_then(|stack| match stack.item {
                Item::SHIELD => Some(OFF_HAND),
                item => item.worn_on().map(slot_of),
            });
            if let Some(place) = place.filter(|&place| place != at && self.slots[place].is_none()) {
                self.slots[place] = split_off(&mut moving, 1);
            }
        }
        let both = backpack.start..hotbar.end;
        let item = moving.as_ref().map_or(Item::AIR, |stack| stack.item);
        let menu_slots = match self.kind {
            WindowKind::Chest(_) => 0..backpack.start,
            WindowKind::Crafting => self.grid(),
            WindowKind::Oven(oven) if oven.recipe(item).is_some() => RAW..RAW + 1,
            WindowKind::Oven(oven) if burn_ticks(oven, item).is_some() => FUEL..FUEL + 1,
            WindowKind::Oven(_) | WindowKind::Inventory => 0..0,
        };
        let fills_from_end = matches!(self.kind, WindowKind::Chest(_)) || self.is_result(at);
        let (slots, whole) = (&mut self.slots, count_in(&moving));
        if both.contains(&at) {
            spread(&mut moving, slots, menu_slots.clone());
        }
        let is_left_out = menu_slots.is_empty()
            || (self.kind == WindowKind::Crafting && count_in(&moving) == whole);
        if !both.contains(&at) && fills_from_end {
            spread(&mut moving, slots, both.rev());
        } else if !both.contains(&at) {
            spread(&mut moving, slots, both);
        } else if is_left_out {
            spread(&mut moving, slots, if backpack.contains(&at) { hotbar } else { backpack });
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
                let at = if forwards { step } else { shown - 1 - step };
                if at == 0 && self.has_grid() {
                    continue;
                }
                let slot = &mut self.slots[at];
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
