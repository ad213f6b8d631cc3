//! References to players and mobs. They are plain data, so they can be saved and cross threads.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use terrane_data::Uuid;
use terrane_plugins::Target;

use super::Error;

/// A player, online or not. As text, and in a plugin's data, it is their UUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PlayerId(pub(super) Uuid);

/// A mob. An id is never used again, not even after a crash, so a reference to a removed mob finds
/// nothing. As text, and in a plugin's data, it is the mob's UUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MobId(pub(super) Uuid);

/// A player or a mob. Calls that take one also take a [`PlayerId`] or a [`MobId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EntityId {
    /// A player.
    Player(PlayerId),
    /// A mob.
    Mob(MobId),
}

impl PlayerId {
    pub(super) fn raw(self) -> Target {
        Target::Player(self.0)
    }
}

impl EntityId {
    pub(super) fn raw(self) -> Target {
        match self {
            Self::Player(id) => id.raw(),
            Self::Mob(id) => Target::Mob(id.0),
        }
    }
}

macro_rules! conversions {
    ($($id:ident is $variant:ident),+) => {$(
        impl From<$id> for EntityId {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }

        impl From<$id> for super::Target {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }

        impl FromStr for $id {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                text.parse().map(Self).map_err(|_| Error::invalid(format!("{text:?} is not a UUID")))
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

conversions!(PlayerId is Player, MobId is Mob);

/// The UUID, as commands take it.
impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(id) => id.fmt(f),
            Self::Mob(id) => id.fmt(f),
        }
    }
}
