//! What the events of items and windows carry.

use serde::de::DeserializeOwned;
use terrane_data::Hand;
use terrane_plugins::plugin_slot;
use terrane_world::{self as world, ClickedSlot, Detail};

use super::{
    Craft, EntityUse, HeldItem, InventoryClick, ItemDrop, ItemPickup, ItemUse, MenuClick, MenuClose,
};
use crate::api::{Context, DataKind, EntityInfo, Item, Position, Result};

impl HeldItem {
    /// The slot of the hotbar that is in hand, from 0.
    pub fn from(&self) -> usize {
        usize::from(*detail!(&self.0.event.detail, HeldItem.from))
    }

    /// The new slot.
    pub fn to(&self) -> usize {
        usize::from(*detail!(&self.0.event.detail, HeldItem.to))
    }

    /// What the new slot holds.
    pub fn item(&self) -> Option<Item> {
        detail!(&self.0.event.detail, HeldItem.item).as_ref().map(Item::of)
    }
}

impl ItemUse {
    /// What the hand holds.
    pub fn item(&self) -> Item {
        Item::of(
            detail!(&self.0.event.detail, Use.item).as_ref().expect("an empty hand uses nothing"),
        )
    }

    /// Whether it is the off hand.
    pub fn is_off_hand(&self) -> bool {
        *detail!(&self.0.event.detail, Use.hand) == Hand::Off
    }
}

impl EntityUse {
    /// Who was clicked.
    pub fn target(&self) -> EntityInfo {
        self.0.other().expect("somebody was")
    }

    /// What the main hand holds.
    pub fn item(&self) -> Option<Item> {
        detail!(&self.0.event.detail, Use.item).as_ref().map(Item::of)
    }
}

impl ItemDrop {
    /// What is thrown.
    pub fn item(&self) -> Item {
        Item::of(detail!(&self.0.event.detail, Item.item))
    }
}

impl Craft {
    /// What is made.
    pub fn item(&self) -> Item {
        Item::of(detail!(&self.0.event.detail, Item.item))
    }
}

impl ItemPickup {
    /// What lies there. The player takes as much of it as fits.
    pub fn item(&self) -> Item {
        Item::of(detail!(&self.0.event.detail, Item.item))
    }

    /// The same as an entity.
    pub fn target(&self) -> EntityInfo {
        self.0.other().expect("it lies there")
    }
}

impl InventoryClick {
    /// `"click"`, `"shift_click"`, `"swap"`, `"clone"`, `"throw"`, `"drag"` or `"gather"`.
    pub fn action(&self) -> &str {
        self.click().action
    }

    /// Whether it was the right button.
    pub fn is_right(&self) -> bool {
        self.click().is_right
    }

    /// The container that is open, if one is.
    pub fn container(&self) -> Option<Position> {
        self.click().container.map(|at| Position::of(self.0.world(), at.corner()))
    }

    /// The clicked slot if it is the player's, as [`Inventory`](crate::Inventory) counts them.
    pub fn slot(&self) -> Option<usize> {
        let Some(ClickedSlot::Own(slot)) = self.click().slot else { return None };
        plugin_slot(slot)
    }

    /// The clicked slot if it is the container's, from 0.
    pub fn container_slot(&self) -> Option<usize> {
        let Some(ClickedSlot::Container(slot)) = self.click().slot else { return None };
        Some(slot)
    }

    /// For a swap, the player's slot that changes places with the clicked one.
    pub fn swap_slot(&self) -> Option<usize> {
        self.click().swap_slot.and_then(plugin_slot)
    }

    /// What the clicked slot holds.
    pub fn item(&self) -> Option<Item> {
        self.click().item.as_ref().map(Item::of)
    }

    /// What is on the cursor.
    pub fn cursor(&self) -> Option<Item> {
        self.click().cursor.as_ref().map(Item::of)
    }

    fn click(&self) -> &world::InventoryClick {
        let Detail::InventoryClick(click) = &self.0.event.detail else {
            unreachable!("it is a click")
        };
        click
    }
}

impl MenuClick {
    /// The menu's name.
    pub fn menu(&self) -> &str {
        detail!(&self.0.event.detail, MenuClick.menu)
    }

    /// What the menu was given with [`Menu::data`](crate::Menu::data).
    pub fn data<T: DeserializeOwned>(&self, ctx: &Context<'_>) -> Result<T> {
        ctx.read(detail!(&self.0.event.detail, MenuClick.data), DataKind::Menu, self.menu())
    }

    /// The slot, from 0.
    pub fn slot(&self) -> usize {
        *detail!(&self.0.event.detail, MenuClick.slot)
    }

    /// Whether it was the right button.
    pub fn is_right(&self) -> bool {
        *detail!(&self.0.event.detail, MenuClick.is_right)
    }

    /// Whether shift was held.
    pub fn is_shift(&self) -> bool {
        *detail!(&self.0.event.detail, MenuClick.is_shift)
    }
}

impl MenuClose {
    /// The menu's name.
    pub fn menu(&self) -> &str {
        detail!(&self.0.event.detail, MenuClose.menu)
    }

    /// What the menu was given with [`Menu::data`](crate::Menu::data).
    pub fn data<T: DeserializeOwned>(&self, ctx: &Context<'_>) -> Result<T> {
        ctx.read(detail!(&self.0.event.detail, MenuClose.data), DataKind::Menu, self.menu())
    }
}
