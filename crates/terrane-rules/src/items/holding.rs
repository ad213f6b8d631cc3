//! Changing what is in a player's hands.

use terrane_data::Hand;
use terrane_world::{
    ClickedSlot, Detail, EventKind, HOTBAR, InventoryClick, Notice, OFF_HAND, Player, Region,
};

pub(crate) fn select_slot(region: &mut Region<'_>, player: &mut Player, to: u8) {
    let from = player.state.inventory.selected;
    if from != to && region.listens_for(EventKind::HeldItem) {
        let item = player.state.inventory.slots[HOTBAR.start + usize::from(to)].clone();
        if !region.allows(EventKind::HeldItem, player, || Detail::HeldItem { from, to, item }) {
            return player.notify(Notice::HeldSlot);
        }
    }
    player.inventory_mut().selected = to;
}

/// To listeners it is the same as that key pressed over the slot in the inventory.
pub(crate) fn swap_hands(region: &mut Region<'_>, player: &mut Player) {
    if !player.can_act() {
        return;
    }
    let main = player.state.inventory.hand_slot(Hand::Main);
    if region.listens_for(EventKind::InventoryClick) {
        let click = Box::new(InventoryClick {
            action: "swap",
            is_right: false,
            container: None,
            slot: Some(ClickedSlot::Own(main)),
            item: player.held(Hand::Main).cloned(),
            cursor: None,
            swap_slot: Some(OFF_HAND),
        });
        if !region.allows(EventKind::InventoryClick, player, || Detail::InventoryClick(click)) {
            return player.window.resend();
        }
    }
    player.inventory_mut().slots.swap(main, OFF_HAND);
}
