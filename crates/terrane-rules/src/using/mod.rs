//! A right click on no block: eating, drawing a bow, putting armour on, opening a book or using an entity.

mod books;
mod entities;

pub(crate) use self::books::edit_book;
pub(crate) use self::entities::use_entity;

use terrane_data::{Hand, Item};
use terrane_world::{Detail, EventKind, ItemUse, Notice, Player, Region, slot_of, split_off};

use self::books::use_book;
use crate::combat::{can_shoot, shoot};
use crate::items::hand_over;
use crate::survival::{eat, wants_to_eat};

pub(crate) fn use_item(region: &mut Region<'_>, player: &mut Player, hand: Hand) {
    let Some(stack) = player.held(hand).filter(|_| player.can_act()).cloned() else { return };
    let item = stack.item;
    let is_allowed =
        region.allows(EventKind::ItemUse, player, || Detail::Use { hand, item: Some(stack) });
    // A handler may have changed the hand. The client may have begun to eat, or put armour on.
    if !is_allowed || player.held(hand).is_none_or(|stack| stack.item != item) {
        player.notify(Notice::Posture);
        return player.window.resend();
    }
    let slot = player.state.inventory.hand_slot(hand);
    if wants_to_eat(player, item) || (item == Item::BOW && can_shoot(player)) {
        // What the hand held before may have been put away in this same tick.
        if current_use(player).is_none() {
            player.using = Some(ItemUse { hand, item, slot, since: region.now() });
        }
    } else if let Some(part) = item.worn_on().filter(|_| item.block().is_none()) {
        let slots = &mut player.inventory_mut().slots;
        let piece = split_off(&mut slots[slot], 1);
        let before = std::mem::replace(&mut slots[slot_of(part)], piece);
        if slots[slot].is_none() {
            slots[slot] = before;
        } else if let Some(stack) = before {
            hand_over(region, player, &stack, stack.count.into());
        }
    } else if !use_book(region, player, hand) {
        // The client may have thrown, poured or drunk it.
        player.window.resend();
    }
}

/// Whether a part of the region is enough for [`keep_using`].
pub(crate) fn can_keep_using(region: &Region<'_>, player: &Player) -> bool {
    player.using.is_none()
        || (region.has_area_around(player.state.pose.position.block())
            && !region.listens_for(EventKind::Food))
}

/// Call once a tick.
pub(crate) fn keep_using(region: &mut Region<'_>, player: &mut Player) {
    player.using = current_use(player);
    let Some(ItemUse { hand, item, since, .. }) = player.using else { return };
    if item.food().is_some_and(|food| region.ticks_since(since) >= food.eating_ticks.into()) {
        player.using = None;
        eat(region, player, hand, item);
    }
}

pub(crate) fn release_item(region: &mut Region<'_>, player: &mut Player) {
    if let Some(ItemUse { item: Item::BOW, slot, since, .. }) = current_use(player) {
        let ticks = region.ticks_since(since);
        shoot(region, player, slot, ticks);
    }
    player.using = None;
}

/// A use ends once the hand holds something else.
fn current_use(player: &Player) -> Option<ItemUse> {
    let using = player.using?;
    let is_held = player.state.inventory.hand_slot(using.hand) == using.slot
        && player.held(using.hand).is_some_and(|stack| stack.item == using.item);
    (is_held && player.can_act()).then_some(using)
}
