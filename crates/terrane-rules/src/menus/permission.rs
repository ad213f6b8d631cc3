//! Asking the listeners about a click that can move items, before anything has moved.

use terrane_data::{BlockPos, ItemStack, WindowClick};
use terrane_world::{
    BACKPACK, ClickedSlot, Detail, EventKind, HOTBAR, InventoryClick, MenuPurpose, OFF_HAND,
    Player, Region,
};

use super::slots::{
    CLONE, DRAG, GATHER, OFF_HAND_BUTTON, PICK_UP, QUICK_MOVE, RECIPE, SWAP, THROW, WindowSlots,
};
use crate::items::may_throw;

/// The button of a click that adds a slot to a drag with the right button.
const RIGHT_DRAG_BUTTON: u8 = 5;

/// Whether the click may go on, in the window that it was meant for.
pub(super) fn may_click(region: &mut Region<'_>, player: &mut Player, click: &WindowClick) -> bool {
    let container = match player.window.open.as_ref().map(|open| open.menu.purpose()) {
        None => None,
        Some(MenuPurpose::Container(at)) => Some(at),
        Some(MenuPurpose::Display { .. }) => return true,
    };
    if region.listens_for(EventKind::InventoryClick)
        && let Some(described) = describe(region, player, click, container)
        && !region.allows(EventKind::InventoryClick, player, || Detail::InventoryClick(described))
    {
        return false;
    }
    let is_heard = region.listens_for(EventKind::ItemDrop) || region.listens_for(EventKind::Craft);
    if is_heard && player.window.id() == click.window {
        let [crafted, thrown] = outcome_of(region, player, click);
        let may_craft = |stack: &ItemStack| {
            region.allows(EventKind::Craft, player, || Detail::Item { item: stack.clone() })
        };
        let is_allowed = crafted.iter().all(may_craft)
            && thrown.iter().all(|stack| may_throw(region, player, stack));
        if !is_allowed || outcome_of(region, player, click) != [crafted, thrown] {
            return false;
        }
    }
    player.window.id() == click.window
}

/// The result is `None` for the start and the end of a drag, and for a click that makes no sense.
fn describe(
    region: &Region<'_>,
    player: &Player,
    click: &WindowClick,
    container: Option<BlockPos>,
) -> Option<Box<InventoryClick>> {
    let (window, menu_size) = copy_window(region, player);
    let at =
        usize::try_from(click.slot).ok().filter(|&at| at < window.shown() && click.mode != RECIPE);
    let (action, is_right) = match click.mode {
        PICK_UP => ("click", click.button == 1),
        QUICK_MOVE => ("shift_click", click.button == 1),
        SWAP => ("swap", false),
        CLONE => ("clone", false),
        THROW => ("throw", false),
        DRAG if at.is_some() => ("drag", click.button == RIGHT_DRAG_BUTTON),
        GATHER => ("gather", false),
        RECIPE => ("recipe", false),
        _ => return None,
    };
    let swap_slot = match (click.mode, click.button) {
        (SWAP, OFF_HAND_BUTTON) => Some(OFF_HAND),
        (SWAP, button) => Some(HOTBAR.start + usize::from(button)).filter(|it| HOTBAR.contains(it)),
        _ => None,
    };
    let slot = at.map(|at| match at.checked_sub(menu_size) {
        None => ClickedSlot::Container(at),
        Some(own) if window.is_inventory() => ClickedSlot::Own(own),
        Some(own) => ClickedSlot::Own(BACKPACK.start + own),
    });
    let item = at.and_then(|at| window.slots[at].clone());
    let cursor = window.carried;
    Some(Box::new(InventoryClick { action, is_right, container, slot, item, cursor, swap_slot }))
}

/// What the click would craft, and what it would throw.
fn outcome_of(region: &Region<'_>, player: &Player, click: &WindowClick) -> [Vec<ItemStack>; 2] {
    let (mut window, _) = copy_window(region, player);
    window.click(click.slot, click.button, click.mode, &mut player.window.drag.clone());
    [window.crafted, window.thrown]
}

/// Also gives how many of the slots are the menu's.
fn copy_window(region: &Region<'_>, player: &Player) -> (WindowSlots, usize) {
    let menu_slots =
        player.window.menu().map(|menu| menu.slots(region, player)).unwrap_or_default();
    let menu_size = menu_slots.len();
    (WindowSlots::new(menu_slots, player), menu_size)
}
