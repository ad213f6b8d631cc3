//! The crafting grid of a window, and taking its result.
//!
//! The result's slot only shows what the grid would make. Taking it uses up the ingredients in the same
//! click, so it is never stored anywhere.

use std::ops::Range;

use terrane_data::recipes::{Craft, Grid, craft, remainder};
use terrane_data::{ItemStack, WindowKind};
use terrane_world::{BACKPACK, CRAFTING, HOTBAR, Slot, TABLE, Window, pour, split_off, spread};

use super::slots::{OFF_HAND_BUTTON, PICK_UP, QUICK_MOVE, SWAP, THROW, WindowSlots};

impl WindowSlots {
    /// Has the window remember what its grid makes, so that no later copy has to work that out.
    pub fn remember_craft(&self, window: &mut Window) {
        let grid = &self.slots[self.grid()];
        if grid.iter().all(Option::is_none) {
            window.last_craft = None;
        } else if window.last_craft.as_ref().is_none_or(|last| last.0 != grid) {
            window.last_craft = Some(Box::new((grid.to_vec(), self.craft.clone())));
        }
    }

    pub(super) fn has_grid(&self) -> bool {
        !self.grid().is_empty()
    }

    pub(super) fn grid(&self) -> Range<usize> {
        match self.kind {
            WindowKind::Inventory => CRAFTING,
            WindowKind::Crafting => 1..1 + TABLE.len(),
            WindowKind::Chest(_) | WindowKind::Oven(_) => 0..0,
        }
    }

    pub(super) fn recall_craft(&mut self, window: &Window) {
        match window.last_craft.as_deref() {
            Some((grid, craft)) if *grid == self.slots[self.grid()] => {
                self.show_craft(craft.clone())
            }
            _ => self.update_craft(),
        }
    }

    /// Whether the grid may make something else than it did `before`.
    pub(super) fn is_another_grid(&self, before: &[Slot]) -> bool {
        // Only repairing looks at the counts.
        let is_alike = |(old, new): (&Slot, &Slot)| match (old, new) {
            (Some(old), Some(new)) => {
                old.is_like(new) && (old.count == new.count || old.durability().is_none())
            }
            _ => old == new,
        };
        !before.iter().zip(&self.slots[self.grid()]).all(is_alike)
    }

    /// It may read all the item data in the grid.
    pub(super) fn update_craft(&mut self) {
        let grid = &self.slots[self.grid()];
        self.show_craft(if grid.iter().all(Option::is_none) { None } else { craft(Grid(grid)) });
    }

    /// A click on the result. It crafts only what there is room for.
    pub(super) fn take_result(&mut self, button: u8, mode: u8) {
        let Some(wanted) = self.craft.as_ref().map(|it| it.result.clone()) else { return };
        let repeats = mode == QUICK_MOVE || (mode, button) == (THROW, 1);
        while self.craft.as_ref().is_some_and(|it| it.result == wanted)
            && self.store(&wanted, button, mode)
        {
            self.use_ingredients();
            self.crafted.push(wanted.clone());
            if !repeats {
                break;
            }
        }
    }

    /// The backpack and the hotbar.
    pub(super) fn storage(&self) -> Range<usize> {
        self.own(BACKPACK).start..self.own(HOTBAR).end
    }

    fn show_craft(&mut self, craft: Option<Craft>) {
        if self.has_grid() {
            self.slots[0] = craft.as_ref().map(|it| it.result.clone());
            self.craft = craft;
        }
    }

    /// Puts all of a result where the click says, or else none of it.
    fn store(&mut self, result: &ItemStack, button: u8, mode: u8) -> bool {
        let room_in = |slot: &Slot| match slot {
            None => usize::from(result.max_stack_size()),
            Some(there) if there.is_like(result) => {
                result.max_stack_size().saturating_sub(there.count).into()
            }
            Some(_) => 0,
        };
        let (count, storage) = (usize::from(result.count), self.storage());
        let mut made = Some(result.clone());
        match (mode, button) {
            (PICK_UP, 0 | 1) if room_in(&self.carried) >= count => {
                _ = pour(&mut made, &mut self.carried, u8::MAX)
            }
            (QUICK_MOVE, 0 | 1)
                if self.slots[storage.clone()].iter().map(room_in).sum::<usize>() >= count =>
            {
                spread(&mut made, &mut self.slots, storage.rev())
            }
            (SWAP, 0..9 | OFF_HAND_BUTTON) if room_in(&None) >= count => {
                let at = self.slot_of_key(button);
                if self.slots[at].is_none() {
                    self.slots[at] = made.take();
                }
            }
            (THROW, 0 | 1) if self.carried.is_none() => self.thrown.extend(made.take()),
            _ => {}
        }
        made.is_none()
    }

    fn use_ingredients(&mut self) {
        let (grid, storage) = (self.grid(), self.storage());
        let before = self.slots[grid.clone()].to_vec();
        let kept = self.craft.as_ref().and_then(|it| it.kept).map(|at| grid.start + at);
        for at in grid.filter(|&at| Some(at) != kept) {
            let used = split_off(&mut self.slots[at], 1);
            let mut left = used.and_then(|it| remainder(it.item)).map(|it| ItemStack::new(it, 1));
            pour(&mut left, &mut self.slots[at], 1);
            spread(&mut left, &mut self.slots, storage.clone());
            self.thrown.extend(left);
        }
        if self.is_another_grid(&before) {
            self.update_craft();
        }
    }
}
