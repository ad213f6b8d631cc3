//! The window that a player has open, and clicks in it.
//!
//! The slots stay where they belong, in the inventory and the chest, so all who have one chest open
//! act on the same items. A click works on a copy, which counts only if every limit allows it.

use std::time::Duration;

use terrane_data::{BlockPos, GameMode, Text, Vec3};
use terrane_protocol::clientbound::{CloseWindow, HeldSlot, OpenChest};
use terrane_protocol::serverbound::WindowClick;

use super::clicks::{Drag, Window};
use super::inventory::{BACKPACK, CURSOR};
use super::lifted::Lifted;
use super::showing::ClientWindow;
use super::{
    CONTAINER_SLOTS, Display, Inventory, ItemLimit, Slot, check_inventory, size_of_items,
    size_of_slots,
};
use crate::player::Player;
use crate::plugin::EventKind;
use crate::region::Region;

#[derive(Default)]
pub(crate) struct Menu {
    /// The blocks of the open container, top half first. None for the player's own window.
    parts: Vec<BlockPos>,
    /// Where the player last was with the container in sight.
    seen_from: Vec3,
    /// What is open in the place of a container.
    pub(super) display: Option<Box<Display>>,
    /// The rows and title of a window that the client has yet to be told of.
    opening: Option<(u8, Text)>,
    /// The number of the last container's window.
    last_window: i32,
    pub(super) client: ClientWindow,
    pub(super) may_differ: bool,
    drag: Option<Drag>,
    pub(super) lifted: Lifted,
    /// When the allowance for handling items is whole again.
    pub(super) handling_whole_at: Duration,
}

/// The item data in a window.
#[derive(Clone, Copy)]
struct Sizes {
    /// In the player's own slots and on the cursor.
    carried: usize,
    /// Of each item, wherever it is. Only a copy makes this grow.
    all_items: usize,
}

impl Sizes {
    fn of(window: &Window, container_parts: usize) -> Self {
        let cursor = std::slice::from_ref(&window.carried);
        let own = &window.slots[container_parts * CONTAINER_SLOTS..];
        let stacks = window.slots.iter().chain(cursor).flatten().chain(&window.thrown);
        Self {
            carried: size_of_slots(own) + size_of_slots(cursor),
            all_items: size_of_items(stacks),
        }
    }
}

impl Menu {
    pub(super) fn window(&self) -> i32 {
        if self.parts.is_empty() && self.display.is_none() { 0 } else { self.last_window }
    }

    /// Has the whole window sent again.
    pub(crate) fn resend(&mut self) {
        self.client.forget();
    }
}

impl Player {
    pub(crate) fn inventory_mut(&mut self) -> &mut Inventory {
        (self.menu.may_differ, self.gear_may_differ, self.dress_may_differ) = (true, true, true);
        &mut self.state.edit().inventory
    }

    pub(super) fn open_menu(
        &mut self,
        region: &mut Region<'_, '_>,
        parts: Vec<BlockPos>,
        title: &Text,
        slots: usize,
    ) {
        self.leave_menu(region);
        parts.iter().for_each(|&part| region.count_opener(part, 1));
        (self.menu.parts, self.menu.last_window) = (parts, self.menu.last_window % 100 + 1);
        self.menu.seen_from = self.state.pose.position;
        self.menu.opening = Some(((slots / 9) as u8, title.clone()));
    }

    /// Closes the container, if one is open, and tells the client.
    pub(crate) fn close_container(&mut self, region: &mut Region<'_, '_>) {
        if self.menu.window() != 0 {
            self.send(&CloseWindow(self.menu.window()));
            self.leave_menu(region);
        }
    }

    /// The client has closed a window. That may be an earlier one, if the packets have crossed.
    pub(crate) fn window_closed(&mut self, region: &mut Region<'_, '_>, window: i32) {
        if window == self.menu.window() {
            self.leave_menu(region);
        }
    }

    /// Lets go of the container, and leaves the cursor as it is.
    pub(crate) fn release_container(&mut self, region: &mut Region<'_, '_>) {
        std::mem::take(&mut self.menu.parts)
            .into_iter()
            .for_each(|part| region.count_opener(part, -1));
        (self.menu.drag, self.menu.display, self.menu.opening) = (None, None, None);
        self.menu.resend();
    }

    pub(crate) fn click(&mut self, region: &mut Region<'_, '_>, click: &WindowClick) {
        self.close_guarded_container(region);
        self.close_container_out_of_reach(region);
        if click.window != self.menu.window() || !self.can_act() {
            return self.menu.resend();
        }
        if self.menu.display.is_some() {
            return self.click_display(region, click);
        }
        let mut window = self.copy_window(self.container_slots(region));
        let before = Sizes::of(&window, self.menu.parts.len());
        window.click(click.slot, click.button, click.mode, &mut self.menu.drag);
        if let Err(why) = self.check_click(region, before, &window) {
            return self.refuse(why);
        }
        self.take_predictions(click, &window);
        let Window { slots, carried, thrown, .. } = window;
        let (stored, own) = slots.split_at(self.menu.parts.len() * CONTAINER_SLOTS);
        for (&part, slots) in self.menu.parts.iter().zip(stored.chunks(CONTAINER_SLOTS)) {
            region.set_container(part, slots);
        }
        let inventory = self.inventory_mut();
        inventory.slots[CURSOR - own.len()..CURSOR].clone_from_slice(own);
        inventory.slots[CURSOR] = carried;
        thrown.into_iter().for_each(|stack| self.throw(region, stack));
    }

    /// Call once a tick.
    pub(crate) fn update_menu(&mut self, region: &mut Region<'_, '_>) {
        self.close_container_out_of_reach(region);
        if self.reborn {
            return;
        }
        let window = self.menu.window();
        if let Some((rows, title)) = self.menu.opening.take() {
            self.send(&OpenChest { window, rows, title: &title });
        }
        if std::mem::take(&mut self.menu.may_differ) || self.is_window_outdated() || window != 0 {
            let container = self.container_slots(region);
            self.show_window(container, Some(region));
        }
    }

    /// For a new body. A menu that a plugin has opened for it follows in the next tick.
    pub(crate) fn show_inventory(&mut self) {
        let waiting = std::mem::take(&mut self.menu);
        self.menu.handling_whole_at = waiting.handling_whole_at;
        self.show_window(Vec::new(), None);
        if waiting.window() != 0 {
            self.menu = waiting;
        }
        self.send(&HeldSlot(self.state.inventory.selected));
    }

    fn leave_menu(&mut self, region: &mut Region<'_, '_>) {
        self.release_container(region);
        for slot in self.inventory_mut().stow() {
            self.throw_from(region, slot, u8::MAX);
        }
    }

    /// Whether the limits allow what a click has made of a window. The player pays for it.
    fn check_click(
        &mut self,
        region: &mut Region<'_, '_>,
        before: Sizes,
        window: &Window,
    ) -> Result<(), ItemLimit> {
        let (after, carried) =
            (Sizes::of(window, self.menu.parts.len()), self.state.inventory.size());
        check_inventory(carried, carried + after.carried - before.carried)?;
        region.check_containers(&self.menu.parts, &window.slots)?;
        let dropped = self.check_throw(region, &window.thrown)?;
        self.pay_for_copies(region, dropped + after.all_items.saturating_sub(before.all_items))
    }

    /// A guard may have begun since the container was opened.
    fn close_guarded_container(&mut self, region: &mut Region<'_, '_>) {
        let (window, parts) = (self.menu.window(), self.menu.parts.clone());
        let is_allowed =
            parts.into_iter().all(|at| self.guards_allow(region, EventKind::ContainerOpen, at));
        // A menu that the guard has opened in its place stays.
        if !is_allowed && self.menu.window() == window {
            self.close_container(region);
        }
    }

    fn close_container_out_of_reach(&mut self, region: &mut Region<'_, '_>) {
        if let Some(&first) = self.menu.parts.first()
            && (region.container_parts(first) != self.menu.parts
                || !self.stays_near(first)
                || self.has_gone_behind_wall(region))
        {
            self.close_container(region);
        }
    }

    /// A player cannot walk with a window open, but can be pushed. One that stays where it is keeps
    /// the window, whatever is built in between.
    fn has_gone_behind_wall(&mut self, region: &mut Region<'_, '_>) -> bool {
        let here = self.state.pose.position;
        if here.distance_squared(self.menu.seen_from) <= 1.0 {
            return false;
        }
        self.menu.seen_from = here;
        !self.menu.parts.iter().any(|&part| self.sees_block(region, part))
    }

    fn container_slots(&self, region: &mut Region<'_, '_>) -> Vec<Slot> {
        let shown = self.menu.display.iter().flat_map(|display| display.slots.clone());
        self.menu.parts.iter().flat_map(|&part| region.container(part)).chain(shown).collect()
    }

    pub(super) fn copy_window(&self, mut slots: Vec<Slot>) -> Window {
        let (inventory, is_inventory) = (&self.state.inventory.slots, slots.is_empty());
        slots.extend_from_slice(&inventory[if is_inventory { 0 } else { BACKPACK.start }..CURSOR]);
        let (carried, is_creative) =
            (inventory[CURSOR].clone(), self.state.mode == GameMode::Creative);
        Window { slots, carried, is_inventory, is_creative, thrown: Vec::new() }
    }
}
