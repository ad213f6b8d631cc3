//! The names of worlds, and what can go wrong with a world.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use terrane_data::is_identifier;
use terrane_terrain::UnknownGenerator;

/// The longest name of a world, without `minecraft:`.
pub const MAX_WORLD_NAME_BYTES: usize = 128;
/// How many worlds a shard can have at once.
pub const MAX_WORLDS: usize = 65_536;
/// How many times over a world can be a copy of a copy.
pub const MAX_COPY_DEPTH: usize = 1024;

/// A world's name, which is an id: `arena` is `minecraft:arena`. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldName(Arc<str>);

/// Why something cannot be done to a world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorldError {
    #[error(
        "a world's name takes 1 to {MAX_WORLD_NAME_BYTES} of a-z, 0-9, _, -, . and /, as in \"arena\" or \
         \"games:arena_2\", so it cannot be {0:?}"
    )]
    BadName(String),
    #[error("there is no world {0}")]
    Unknown(WorldName),
    #[error("there is already a world {0}")]
    Exists(WorldName),
    #[error("there is no generator {0:?}: {1}")]
    UnknownGenerator(String, UnknownGenerator),
    #[error("the first world, where players join and respawn, cannot be removed")]
    First,
    #[error("a shard can have {MAX_WORLDS} worlds at most")]
    TooMany,
    #[error("a world can be a copy of a copy {MAX_COPY_DEPTH} times over at most")]
    TooDeep,
    #[error("the world cannot be copied now: {0}")]
    CannotCopy(String),
    #[error("the world {0} has no weather")]
    NoWeather(WorldName),
    #[error("that position is out of this world")]
    OutOfWorld,
}

impl WorldName {
    /// The name of the first world.
    pub fn first() -> Self {
        Self("minecraft:overworld".into())
    }

    pub(crate) fn gone() -> Self {
        Self("(removed)".into())
    }

    /// The name with its namespace.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name without `minecraft:`, as plugins are given it.
    pub fn short(&self) -> &str {
        self.0.strip_prefix("minecraft:").unwrap_or(&self.0)
    }
}

impl FromStr for WorldName {
    type Err = WorldError;

    fn from_str(name: &str) -> Result<Self, WorldError> {
        let (namespace, path) = name.split_once(':').unwrap_or(("", name));
        let namespace = if namespace.is_empty() { "minecraft" } else { namespace };
        let full = Self(format!("{namespace}:{path}").into());
        if path.is_empty() || full.short().len() > MAX_WORLD_NAME_BYTES || !is_identifier(name) {
            return Err(WorldError::BadName(name.chars().take(MAX_WORLD_NAME_BYTES + 1).collect()));
        }
        Ok(full)
    }
}

impl fmt::Display for WorldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_no_namespace_is_in_the_games() {
        for name in ["arena", ":arena", "minecraft:arena"] {
            assert_eq!(name.parse::<WorldName>().unwrap().as_str(), "minecraft:arena");
        }
        assert_eq!("games:a/b".parse::<WorldName>().unwrap().short(), "games:a/b");
    }

    #[test]
    fn a_name_that_a_client_would_refuse_is_an_error() {
        for name in ["", "games:", "Arena", "a b", "a:b:c", "a/b:c", "ärena", &"a".repeat(129)] {
            assert!(matches!(name.parse::<WorldName>(), Err(WorldError::BadName(_))), "{name}");
        }
    }
}
