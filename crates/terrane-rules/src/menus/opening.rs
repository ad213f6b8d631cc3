//! Opening and closing menus.
//!
//! A plugin's callback can close a menu, and nothing that a callback does raises an event there and then.
//! So what listeners must hear of a closing waits for [`finish_closing`].

use std::sync::Arc;

use terrane_data::{Text, WindowKind};
use terrane_world::{
    Audience, Detail, EntityMut, Event, EventKind, Menu, MenuPurpose, Notice, OpenMenu, Player,
    Region, TABLE,
};

use crate::items::throw_from;

/// Opens a menu in the place of whatever is open.
pub fn open_menu(region: &mut Region<'_>, player: &mut Player, menu: Arc<dyn Menu>, title: Text) {
    let kind = menu.kind();
    // A display takes over the window of another of its title and size, so the pointer stays where it is.
    if let Some(open) = &mut player.window.open
        && let MenuPurpose::Display { owner, name, .. } = menu.purpose()
        && let MenuPurpose::Display { owner: old_owner, name: old_name, .. } = open.menu.purpose()
        && (&open.title, open.kind) == (&title, kind)
    {
        let is_same = (owner, name) == (old_owner, old_name);
        let old = std::mem::replace(&mut open.menu, menu);
        if !is_same {
            note_closed(region, player, old);
        }
        return;
    }
    leave_window(region, player);
    menu.opened(region);
    let seen_from = player.state.pose.position;
    player.window.last_id = player.window.last_id % 100 + 1;
    player.window.open =
        Some(OpenMenu { menu, title, kind, gauges: Vec::new(), is_announced: false, seen_from });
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
        note_closed(region, player, open.menu);
    }
    player.window.drag = None;
    player.window.resend();
}

/// Drops what the windows that have closed had no room for, and tells their owners.
pub(crate) fn finish_closing(region: &mut Region<'_>, player: &mut Player) {
    if std::mem::take(&mut player.window.has_overflow) {
        drop_overflow(region, player);
    }
    for menu in std::mem::take(&mut player.window.closed_menus) {
        let MenuPurpose::Display { owner, name, data } = menu.purpose() else { continue };
        let detail = Detail::MenuClose { menu: name.clone(), data: data.clone() };
        let mut event = Event::new(EventKind::MenuClose, Some(player.info()), detail);
        region.raise_to(Audience::Only(owner), &mut event, EntityMut::Player(player), None);
    }
}

fn note_closed(region: &Region<'_>, player: &mut Player, menu: Arc<dyn Menu>) {
    if region.listens_for(EventKind::MenuClose) {
        player.window.closed_menus.push(menu);
    }
}

fn leave_window(region: &mut Region<'_>, player: &mut Player) {
    release_menu(region, player);
    let has_overflow = !player.inventory_mut().stow().is_empty();
    player.window.has_overflow |= has_overflow;
}

fn drop_overflow(region: &mut Region<'_>, player: &mut Player) {
    for slot in player.inventory_mut().stow() {
        throw_from(region, player, slot, u8::MAX);
    }
    let is_out_of_sight = player.window.kind() != WindowKind::Crafting;
    if is_out_of_sight && player.state.inventory.slots[TABLE].iter().any(Option::is_some) {
        let text =
            "You have no room for what lay on the crafting table. It is there when you open one.";
        player.notify(Notice::Chat(text.into()));
    }
}
