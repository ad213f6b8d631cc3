//! Chest windows whose items are buttons.

use serde::Serialize;
use terrane_plugins::ChestMenu;

use super::data::encode;
use super::{Context, Error, Item, PlayerId, Result, Text};

/// A window whose items can be clicked and not taken. Clicks come to the plugin that opened it, as
/// [`MenuClick`](crate::event::MenuClick). A mistake in it is an error of [`Context::open_menu`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Menu(Result<ChestMenu>);

/// Menus, for a player of this region.
impl Context<'_> {
    /// Shows a player a menu, or changes the one that is open.
    pub fn open_menu(&self, player: PlayerId, menu: Menu) -> Result {
        let menu = menu.0?;
        self.call_as_plugin(|scope| scope.open_menu(player.raw(), menu))
    }

    /// Closes the menu or container that a player has open.
    pub fn close_menu(&self, player: PlayerId) -> Result {
        self.try_scope(|scope| scope.close_menu(player.raw()))
    }
}

impl Menu {
    /// An empty menu of 1 to 6 rows of nine slots. Its name comes back with each click.
    pub fn new(name: &str, title: impl Into<Text>, rows: u8) -> Self {
        let slots = vec![None; usize::from(rows) * 9];
        Self(Ok(ChestMenu {
            name: name.into(),
            title: title.into().0,
            slots,
            ..ChestMenu::default()
        }))
    }

    /// Shows an item in a slot, counted from 0.
    pub fn item(self, slot: usize, item: &Item) -> Self {
        Self(self.0.and_then(|mut menu| {
            let missing = || Error::invalid(format!("the menu has no slot {slot}"));
            *menu.slots.get_mut(slot).ok_or_else(missing)? = Some(item.stack()?);
            Ok(menu)
        }))
    }

    /// Plain [data](crate::Data) that comes back with each click.
    pub fn data<T: Serialize + ?Sized>(self, data: &T) -> Self {
        Self(self.0.and_then(|menu| Ok(ChestMenu { data: encode(data)?, ..menu })))
    }
}
