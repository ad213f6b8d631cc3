//! The name of a world, as a value that can be copied.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use terrane_data::WorldId;
use terrane_world::Shard;

use super::{Error, Result};

const MAX_BYTES: usize = terrane_world::MAX_WORLD_NAME_BYTES;

/// The name of a world, which need not exist. It is shown and saved without `minecraft:`.
///
/// ```
/// use terrane::WorldName;
///
/// assert_eq!("minecraft:the_nether".parse::<WorldName>()?, WorldName::NETHER);
/// assert_eq!("games:arena".parse::<WorldName>()?.as_str(), "games:arena");
/// assert!("My Arena".parse::<WorldName>().is_err());
/// # Ok::<(), terrane::Error>(())
/// ```
// The bytes are held in place, padded with zeros, so that a `Position` is `Copy` and no name leaks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldName {
    bytes: [u8; MAX_BYTES],
    length: u8,
}

impl WorldName {
    /// The first world, where new players start. It cannot be removed.
    pub const OVERWORLD: Self = Self::verbatim("overworld");
    /// The Nether that a shard starts with.
    pub const NETHER: Self = Self::verbatim("the_nether");
    /// The End that a shard starts with.
    pub const END: Self = Self::verbatim("the_end");

    /// The name without `minecraft:`.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).expect("it was copied from a string")
    }

    pub(super) fn of(name: &terrane_world::WorldName) -> Self {
        Self::verbatim(name.short())
    }

    pub(super) fn of_id(shard: &Shard, id: WorldId) -> Self {
        if id == WorldId::OVERWORLD { Self::OVERWORLD } else { Self::of(&shard.world_name(id)) }
    }

    /// Fails if there is no such world.
    pub(super) fn id_in(&self, shard: &Shard) -> Result<WorldId> {
        if *self == Self::OVERWORLD {
            return Ok(WorldId::OVERWORLD);
        }
        Ok(shard.world_named(self.as_str()).map_err(Error::refused)?.id)
    }

    const fn verbatim(name: &str) -> Self {
        let mut bytes = [0; MAX_BYTES];
        bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        Self { bytes, length: name.len() as u8 }
    }
}

impl FromStr for WorldName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(Self::of(&name.parse().map_err(Error::invalid)?))
    }
}

impl AsRef<str> for WorldName {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for WorldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for WorldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for WorldName {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.as_str())
    }
}

/// A name that no world can have is read as it is, so that the value around it still opens. Using
/// it is an error.
impl<'de> Deserialize<'de> for WorldName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = String::deserialize(from)?;
        match name.parse() {
            Ok(name) => Ok(name),
            Err(_) if name.len() <= MAX_BYTES => Ok(Self::verbatim(&name)),
            Err(error) => Err(de::Error::custom(error)),
        }
    }
}
