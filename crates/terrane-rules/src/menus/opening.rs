//! Opening and closing menus.

use std::sync::Arc;

use terrane_data::Text;
use terrane_world::{Menu, Notice, OpenMenu, Player, Region};

use crate::items::throw_from;

/// Opens a menu in the place of whatever is open.
pub fn open_menu(region: &mut Region<'_>, player: &mut Player, menu: Arc<dyn Menu>, title: Text) {
    let rows = (menu.slots(region).len() / 9) as u8;
    if let Some(open) = &mut player.window.open
        && open.menu.shares_window()
        && menu.shares_window()
        && (&open.title, open.rows) == (&title, rows)
    {
        open.menu = menu;
        return;
    }
    leave_window(region, player);
    menu.opened(region);
    let seen_from = player.state.pose.position;
    player.window.last_id = player.window.last_id % 100 + 1;
    player.window.open = Some(OpenMenu { menu, title, rows, is_announced: false, seen_from });
}

/// Closes the menu, if one is open, and tells the client.
pub fn close_menu(region: &mut Region<'_>, player: &mut Player) {
    if player.window.open.is_some() {
        player.notify(Notice::CloseWindow(player.window.id()));
        leave_window(region, player);
    }
}

/// Closes a menu that the player has moved away from, or whose block is gone.
pub fn close_menu_out_of_reach(region: &mut Region<'_>, player: &mut Player) {
    if let Some(menu) = player.window.menu()
        && !menu.is_within_reach(region, player)
    {
        close_menu(region, player);
    }
}

/// The client has closed a window. That may be an earlier one, if the messages have crossed.
pub(crate) fn window_closed(region: &mut Region<'_>, player: &mut Player, window: i32) {
    if window == player.window.id() {
        leave_window(region, player);
    }
}

/// Lets go of the menu, and leaves the cursor as it is.
pub(crate) fn release_menu(region: &mut Region<'_>, player: &mut Player) {
    if let Some(open) = player.window.open.take() {
        open.menu.closed(region);
    }
    player.window.drag = None;
    player.window.resend();
}

fn leave_window(region: &mut Region<'_>, player: &mut Player) {
    release_menu(region, player);
    for slot in player.inventory_mut().stow() {
        throw_from(region, player, slot, u8::MAX);
    }
}
