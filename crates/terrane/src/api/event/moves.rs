//! What the events of moving carry.

use terrane_world::Detail;

use super::{Move, Sneak, Teleport, WorldChange};
use crate::api::{Position, WorldName};

impl Move {
    /// Where the player is.
    pub fn from(&self) -> Position {
        Position::of(self.0.world(), detail!(&self.0.event.detail, Step.from).position)
    }

    /// Where they are going.
    pub fn to(&self) -> Position {
        Position::of(self.0.world(), detail!(&self.0.event.detail, Step.to).position)
    }
}

impl Sneak {
    /// Whether the player sneaks now.
    pub fn is_sneaking(&self) -> bool {
        *detail!(&self.0.event.detail, Sneak.is_sneaking)
    }
}

impl Teleport {
    /// What has asked for it: `"command"`, `"plugin"` or `"spectate"`.
    pub fn cause(&self) -> &str {
        detail!(&self.0.event.detail, Move.cause)
    }
}

impl WorldChange {
    /// The world that the entity is in now.
    pub fn world(&self) -> WorldName {
        self.0.world()
    }

    /// The world that it has left.
    pub fn previous_world(&self) -> WorldName {
        WorldName::of(detail!(&self.0.event.detail, World.name))
    }
}
