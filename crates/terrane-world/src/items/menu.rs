//! The window that a player has open, and keeping the client's copy of it right.
//!
//! The slots stay where they belong, in the inventory and the chest, so all who have one chest open
//! act on the same items. Each menu remembers what its client has, and sends the difference.

use terrane_data::{BlockPos, GameMode, ItemStack, Text, Vec3};
use terrane_protocol::clientbound::{
    CloseWindow, HeldSlot, OpenChest, SetCursor, SetSlot, WindowItems,
};
use terrane_protocol::serverbound::{Prediction, WindowClick};

use super::clicks::{Drag, Window};
use super::inventory::{BACKPACK, CURSOR};
use super::{CONTAINER_SLOTS, Display, Inventory, Slot};
use crate::player::Player;
use crate::plugin::EventKind;
use crate::region::Region;

/// A larger stack goes in a packet of its own, so that a window of them does not overflow a frame.
const LARGE_STACK_BYTES: usize = 8 << 10;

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
    state_id: i32,
    /// What the client has, with the cursor last. Empty if that is not known.
    sent: Vec<Slot>,
    may_differ: bool,
    drag: Option<Drag>,
}

impl Menu {
    fn window(&self) -> i32 {
        if self.parts.is_empty() && self.display.is_none() { 0 } else { self.last_window }
    }

    fn next_state_id(&mut self) -> i32 {
        self.state_id = (self.state_id + 1) & 0x7fff;
        self.state_id
    }

    /// Has the whole window sent again.
    pub(crate) fn resend(&mut self) {
        self.sent.clear();
    }

    /// Notes what a creative client has put in a slot of its own window.
    pub(super) fn note_created(&mut self, at: usize, stack: &Slot) {
        if self.window() == 0 && !self.sent.is_empty() {
            self.sent[at].clone_from(stack);
        }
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
        window.click(click.slot, click.button, click.mode, &mut self.menu.drag);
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
        if std::mem::take(&mut self.menu.may_differ) || self.menu.sent.is_empty() || window != 0 {
            self.show_window(self.container_slots(region));
        }
    }

    /// For a new body. A menu that a plugin has opened for it follows in the next tick.
    pub(crate) fn show_inventory(&mut self) {
        let waiting = std::mem::take(&mut self.menu);
        self.show_window(Vec::new());
        if waiting.window() != 0 {
            self.menu = waiting;
        }
        self.send(&HeldSlot(self.state.inventory.selected));
    }

    fn leave_menu(&mut self, region: &mut Region<'_, '_>) {
        self.release_container(region);
        self.inventory_mut().stow().into_iter().for_each(|stack| self.throw(region, stack));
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

    fn copy_window(&self, mut slots: Vec<Slot>) -> Window {
        let (inventory, is_inventory) = (&self.state.inventory.slots, slots.is_empty());
        slots.extend_from_slice(&inventory[if is_inventory { 0 } else { BACKPACK.start }..CURSOR]);
        let (carried, is_creative) =
            (inventory[CURSOR].clone(), self.state.mode == GameMode::Creative);
        Window { slots, carried, is_inventory, is_creative, thrown: Vec::new() }
    }

    /// A client that has predicted a click rightly is sent nothing, so quick clicks do not flicker.
    fn take_predictions(&mut self, click: &WindowClick, window: &Window) {
        let (menu, shown) = (&mut self.menu, window.shown());
        let slots = click
            .changed
            .iter()
            .map(|&(at, guess)| (at as usize, window.slots[..shown].get(at as usize), guess));
        for (at, actual, guess) in slots.chain([(shown, Some(&window.carried), click.carried)]) {
            let is_current = click.state_id == menu.state_id && !menu.sent.is_empty();
            match actual.filter(|actual| is_current && actual.as_ref().map(predict) == guess) {
                Some(actual) => menu.sent[at].clone_from(actual),
                None => return menu.resend(),
            }
        }
    }

    fn show_window(&mut self, container: Vec<Slot>) {
        let copy = self.copy_window(container);
        let (window, shown) = (self.menu.window(), copy.shown());
        let mut actual = copy.slots;
        actual.truncate(shown);
        actual.push(copy.carried);
        let mut sent = std::mem::take(&mut self.menu.sent);
        if sent.is_empty() {
            let is_small = |stack: &ItemStack| stack.encoded_len() < LARGE_STACK_BYTES;
            sent.extend(actual.iter().map(|slot| slot.clone().filter(is_small)));
            let (state_id, slots, carried) =
                (self.menu.next_state_id(), &sent[..shown], sent[shown].as_ref());
            self.send(&WindowItems { window, state_id, slots, carried });
        }
        for (at, stack) in actual.iter().enumerate().filter(|&(at, stack)| sent[at] != *stack) {
            if at == shown {
                self.send(&SetCursor(stack.as_ref()));
            } else {
                let state_id = self.menu.next_state_id();
                self.send(&SetSlot { window, state_id, slot: at as i16, stack: stack.as_ref() });
            }
        }
        self.menu.sent = actual;
    }
}

fn predict(stack: &ItemStack) -> Prediction {
    let has_components = !stack.components.is_empty();
    Prediction { item_id: stack.item.id(), count: stack.count.into(), has_components }
}
