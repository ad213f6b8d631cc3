//! Kinds of item.

use crate::{Block, names};

/// A kind of item. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item(u16);

impl Item {
    /// What an empty slot holds.
    pub const AIR: Self = Self(0);
    /// A bow.
    pub const BOW: Self = Self(BOW_ID);
    /// A shield.
    pub const SHIELD: Self = Self(SHIELD_ID);

    /// The item with this protocol id.
    pub fn from_id(id: i32) -> Option<Self> {
        u16::try_from(id).ok().filter(|&id| usize::from(id) < ITEMS.len()).map(Self)
    }

    /// Every item, in id order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(Self::from_id)
    }

    /// The item of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        names::find(ITEMS_BY_NAME, name, |id| Self(id).name()).map(Self)
    }

    /// The protocol id, which changes between game versions.
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        ITEMS[usize::from(self.0)].0
    }

    /// How many fit in one slot.
    pub fn max_stack_size(self) -> u8 {
        ITEMS[usize::from(self.0)].1
    }

    /// How much wear breaks it, if it wears.
    pub fn durability(self) -> Option<u16> {
        Some(ITEMS[usize::from(self.0)].4).filter(|&durability| durability != 0)
    }

    /// The key of its name in the client's language.
    pub fn translation_key(self) -> String {
        let kind = if ITEMS[usize::from(self.0)].5 { "item" } else { "block" };
        format!("{kind}.minecraft.{}", self.name())
    }

    /// The block that using it places.
    pub fn block(self) -> Option<Block> {
        Some(ITEMS[usize::from(self.0)].2).filter(|&block| block != 0).map(Block)
    }

    /// The block that it places on a wall, if that is another one, as for torches and signs.
    pub fn wall_block(self) -> Option<Block> {
        Some(ITEMS[usize::from(self.0)].3).filter(|&block| block != 0).map(Block)
    }
}

names::display_by_name!(Item);

include!("../generated/items.rs");
