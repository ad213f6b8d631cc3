//! A click in a window. It works on a copy, which counts only if every limit allows it.

use terrane_data::{ItemStack, Prediction, WindowClick};
use terrane_scoreboard::Statistic;
use terrane_world::{CURSOR, Notice, Player, Region, Slot, Window, size_of_items, size_of_slots};

use super::opening::close_menu_out_of_reach;
use super::permission::may_click;
use super::slots::WindowSlots;
use crate::items::{
    ItemLimit, check_inventory, check_throw, pay_for_copies, pay_for_handling, refuse, throw,
};
use crate::statistics::tally;

/// The item data in a window.
#[derive(Clone, Copy)]
struct Sizes {
    /// In the player's own slots and on the cursor.
    carried: usize,
    /// Of each item, wherever it is. Only a copy makes this grow.
    all_items: usize,
}

pub(crate) fn click_window(region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
    close_menu_out_of_reach(region, player);
    if click.window != player.window.id() || !player.can_act() || !may_click(region, player, click)
    {
        return player.window.resend();
    }
    match player.window.menu() {
        Some(menu) => menu.click(region, player, click),
        None => _ = move_items(region, player, click, Vec::new(), |_, _| Ok(())),
    }
}

/// Moves items between the inventory and a copy of a menu's slots, if `check` allows what those
/// become. Returns them, for the menu to keep, unless the click was refused.
pub fn move_items(
    region: &mut Region<'_>,
    player: &mut Player,
    click: &WindowClick,
    menu_slots: Vec<Slot>,
    check: impl FnOnce(&Region<'_>, &[Slot]) -> Result<(), ItemLimit>,
) -> Option<Vec<Slot>> {
    let menu_size = menu_slots.len();
    let mut window = WindowSlots::new(menu_slots, player);
    let before = Sizes::of(&window, menu_size);
    let grid = window.slots[window.grid()].to_vec();
    window.click(click.slot, click.button, click.mode, &mut player.window.drag);
    let after = Sizes::of(&window, menu_size);
    let is_another_grid = window.is_another_grid(&grid);
    let to_read = if is_another_grid { size_of_slots(&window.slots[window.grid()]) } else { 0 };

    let carried = player.state.inventory.size();
    let allowed = check_inventory(carried, carried + after.carried - before.carried)
        .and_then(|()| check(region, &window.slots[..menu_size]))
        .and_then(|()| pay_for_handling(region, player, to_read))
        .and_then(|()| check_throw(region, player, &window.thrown))
        .and_then(|dropped| {
            pay_for_copies(
                region,
                player,
                dropped + after.all_items.saturating_sub(before.all_items),
            )
        });
    if let Err(why) = allowed {
        refuse(player, why);
        return None;
    }

    if is_another_grid {
        window.update_craft();
    }
    player.window.client.awaits_result |= grid != window.slots[window.grid()];
    take_predictions(&mut player.window, click, &window);
    window.remember_craft(&mut player.window);
    if let Some(recipe) = window.lacking {
        player.notify(Notice::GhostRecipe { window: click.window, recipe });
    }
    for stack in &window.crafted {
        tally(region.shard, player, Statistic::Crafted(stack.item), stack.count.into());
    }
    if window.has_grid() {
        window.slots[0] = None;
    }
    let own = window.slots.split_off(menu_size);
    let inventory = player.inventory_mut();
    inventory.slots[CURSOR - own.len()..CURSOR].clone_from_slice(&own);
    inventory.slots[CURSOR] = window.carried;
    for stack in window.thrown {
        throw(region, player, stack);
    }
    Some(window.slots)
}

impl Sizes {
    fn of(window: &WindowSlots, menu_size: usize) -> Self {
        let cursor = std::slice::from_ref(&window.carried);
        // A grid's items are the player's own, and its result is nobody's yet.
        let real = &window.slots[usize::from(window.has_grid())..];
        let own = if window.has_grid() { real } else { &real[menu_size..] };
        Self {
            carried: size_of_slots(own) + size_of_slots(cursor),
            all_items: size_of_items(real.iter().chain(cursor).flatten().chain(&window.thrown)),
        }
    }
}

/// A client that has predicted a click rightly is sent nothing, so quick clicks do not flicker.
fn take_predictions(window: &mut Window, click: &WindowClick, now: &WindowSlots) {
    if click.state_id != window.client.state_id || window.client.slots.is_empty() {
        return window.resend();
    }
    let shown = now.shown();
    let slots = click
        .changed
        .iter()
        .map(|&(at, guess)| (at as usize, now.slots[..shown].get(at as usize), guess));
    for (at, actual, guess) in slots.chain([(shown, Some(&now.carried), click.carried)]) {
        match actual.map(|actual| now.as_sent(actual)) {
            _ if at == 0 && window.client.awaits_result => window.client.slots[0] = None,
            Some(actual) if actual.as_ref().map(predict) == guess => {
                window.client.slots[at] = actual
            }
            _ => return window.resend(),
        }
    }
}

fn predict(stack: &ItemStack) -> Prediction {
    let has_components = !stack.components.is_empty();
    Prediction { item_id: stack.item.id(), count: stack.count.into(), has_components }
}
