//! Why something changes.

use terrane_data::Uuid;
use terrane_world::Player;

/// Who or what is behind a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Player(Uuid),
    /// A block or an entity, by its own behaviour.
    Rule,
    Command,
    Plugin,
}

impl Cause {
    pub fn of(player: &Player) -> Self {
        Self::Player(player.handle.uuid)
    }

    /// Commands and plugins set exactly the states that they name, and leave the neighbours alone.
    pub(crate) fn updates_neighbours(self) -> bool {
        matches!(self, Self::Player(_) | Self::Rule)
    }
}
