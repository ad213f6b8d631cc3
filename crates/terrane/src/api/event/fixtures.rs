//! What the events of hitting and putting up entities carry.

use terrane_world::Detail;

use super::{EntityHit, EntityPlace};
use crate::api::{EntityInfo, Item, Position};

impl EntityHit {
    /// What was clicked.
    pub fn target(&self) -> EntityInfo {
        self.0.other().expect("something was")
    }

    /// What the main hand holds.
    pub fn item(&self) -> Option<Item> {
        detail!(&self.0.event.detail, Strike.item).as_ref().map(Item::of)
    }

    /// Whether a guard is asked because the player would break the block that the entity hangs on.
    pub fn is_indirect(&self) -> bool {
        *detail!(&self.0.event.detail, Strike.is_indirect)
    }
}

impl EntityPlace {
    /// The entity's type, such as `"item_frame"`.
    pub fn kind(&self) -> &'static str {
        detail!(&self.0.event.detail, Fixture.kind).name()
    }

    /// The block that it would be in, in whole numbers.
    pub fn position(&self) -> Position {
        Position::of(self.0.world(), detail!(&self.0.event.detail, Fixture.at).corner())
    }

    /// The item that it is made of.
    pub fn item(&self) -> Item {
        Item::of(detail!(&self.0.event.detail, Fixture.item))
    }
}
