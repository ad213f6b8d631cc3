//! A menu whose items are only shown, and whose clicks are events for its owner.

use std::sync::Arc;

use terrane_data::{WindowClick, WindowKind};
use terrane_world::{
    Audience, Detail, EntityMut, Event, EventKind, Menu, MenuPurpose, Player, Region, Slot, Stored,
};

pub struct DisplayMenu {
    /// Whose handlers hear of the clicks.
    pub owner: Arc<str>,
    pub name: Arc<str>,
    pub data: Stored,
    pub slots: Vec<Slot>,
}

impl Menu for DisplayMenu {
    fn purpose(&self) -> MenuPurpose<'_> {
        MenuPurpose::Display { owner: &self.owner, name: &self.name, data: &self.data }
    }

    fn kind(&self) -> WindowKind {
        WindowKind::Chest((self.slots.len() / 9) as u8)
    }

    fn slots(&self, _: &Region<'_>, _: &Player) -> Vec<Slot> {
        self.slots.clone()
    }

    /// Only a plain or a shift click on one of the menu's own slots counts.
    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
        player.window.resend();
        let slot = click.slot as usize;
        if slot >= self.slots.len() || click.mode > 1 {
            return;
        }
        let detail = Detail::MenuClick {
            menu: self.name.clone(),
            data: self.data.clone(),
            slot,
            is_right: click.button == 1,
            is_shift: click.mode == 1,
        };
        let mut event = Event::new(EventKind::MenuClick, Some(player.info()), detail);
        region.raise_to(Audience::Only(&self.owner), &mut event, EntityMut::Player(player), None);
    }
}
