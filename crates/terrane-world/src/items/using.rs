//! A right click on nothing: eating, drawing a bow, or putting armour on.

use std::time::Duration;

use terrane_data::Item;
use terrane_protocol::serverbound::Hand;

use super::{slot_of, split_off};
use crate::player::Player;
use crate::region::Region;

/// A use that takes time.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) hand: Hand,
    item: Item,
    slot: usize,
    since: Duration,
}

impl Player {
    pub(crate) fn use_item(&mut self, region: &mut Region<'_, '_>, hand: Hand) {
        let held = self.state.inventory.held(hand).filter(|_| self.can_act());
        let Some(item) = held.map(|stack| stack.item) else { return };
        let slot = self.state.inventory.hand_slot(hand);
        if self.wants_to_eat(item) || (item == Item::BOW && self.ammunition().is_some()) {
            // What the hand held before may have been put away in this same tick.
            self.current_use(region);
            self.using.get_or_insert(Use { hand, item, slot, since: region.now() });
        } else if let Some(part) = item.worn_on().filter(|_| item.block().is_none()) {
            let slots = &mut self.inventory_mut().slots;
            let piece = split_off(&mut slots[slot], 1);
            match std::mem::replace(&mut slots[slot_of(part)], piece) {
                before if slots[slot].is_none() => slots[slot] = before,
                before => before.into_iter().for_each(|stack| self.give(region, stack)),
            }
        } else if !self.use_book(region, hand) {
            // The client may have thrown, poured or drunk it.
            self.menu.resend();
        }
    }

    /// Call once a tick.
    pub(crate) fn keep_using(&mut self, region: &mut Region<'_, '_>) {
        let Some((Use { hand, item, .. }, ticks)) = self.current_use(region) else { return };
        if item.food().is_some_and(|food| ticks >= food.eating_ticks.into()) {
            self.using = None;
            self.eat(region, hand, item);
        }
    }

    pub(crate) fn release_item(&mut self, region: &mut Region<'_, '_>) {
        if let Some((Use { item: Item::BOW, slot, .. }, ticks)) = self.current_use(region) {
            self.shoot(region, slot, ticks);
        }
        self.using = None;
    }

    /// The use and its ticks so far. It ends if the hand holds something else.
    fn current_use(&mut self, region: &Region<'_, '_>) -> Option<(Use, f32)> {
        let (using, inventory) = (self.using?, &self.state.inventory);
        let is_held = inventory.hand_slot(using.hand) == using.slot
            && inventory.held(using.hand).is_some_and(|stack| stack.item == using.item);
        self.using = (is_held && self.can_act()).then_some(using);
        Some((self.using?, region.ticks_since(using.since)))
    }
}
