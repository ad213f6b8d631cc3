//! Changing what is in a player's hands.

use terrane_data::Hand;
use terrane_world::{
    ClickedSlot, Detail, EventKind, HOTBAR, InventoryClick, Notice, OFF_HAND, Player, Region,
};

pub(crate) fn select_slot(region: &mut Region<'_>, player: &mut Player, to: u8) {
    if may_select(region, player, to) {
        player.inventory_mut().selected = to;
    } else {
        player.notify(Notice::HeldSlot);
    }
}

pub(crate) fn swap_hands(region: &mut Region<'_>, player: &mut Player) {
    let main = player.state.inventory.hand_slot(Hand::Main);
    if player.can_act() && may_swap(region, player, main, OFF_HAND) {
        player.inventory_mut().slots.swap(main, OFF_HAND);
    } else {
        player.window.resend();
    }
}

/// Asks the listeners whether the player may take this slot of the hotbar in hand.
pub(crate) fn may_select(region: &mut Region<'_>, player: &mut Player, to: u8) -> bool {
    let from = player.state.inventory.selected;
    if from == to || !region.listens_for(EventKind::HeldItem) {
        return true;
    }
    let item = player.state.inventory.slots[HOTBAR.start + usize::from(to)].clone();
    region.allows(EventKind::HeldItem, player, || Detail::HeldItem { from, to, item })
}

/// Asks the listeners about a swap of two slots, as if it were made in the inventory's window.
pub(crate) fn may_swap(
    region: &mut Region<'_>,
    player: &mut Player,
    slot: usize,
    other: usize,
) -> bool {
    if slot == other || !region.listens_for(EventKind::InventoryClick) {
        return true;
    }
    let click = Box::new(InventoryClick {
        action: "swap",
        is_right: false,
        container: None,
        slot: Some(ClickedSlot::Own(slot)),
        item: player.state.inventory.slots[slot].clone(),
        cursor: None,
        swap_slot: Some(other),
    });
    region.allows(EventKind::InventoryClick, player, || Detail::InventoryClick(click))
}
