//! Blocks.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use terrane_data::BlockState;

use super::{Context, Error, Position, Result};

/// A block with all of its properties. It is parsed, shown and saved as commands write it.
///
/// ```
/// let door: terrane::Block = "oak_door[open=true]".parse()?;
/// assert_eq!((door.name(), door.property("open")), ("oak_door", Some("true")));
/// assert!(door.with("open", "ajar").is_err());
/// # Ok::<(), terrane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(super) BlockState);

/// Blocks.
impl Context<'_> {
    /// A block of this region. Above and below the world there is air.
    pub fn get_block(&self, at: Position) -> Result<Block> {
        let at = self.block_location(at)?;
        self.try_scope(|scope| scope.block(at)).map(Block)
    }

    /// Sets a block of this region.
    pub fn set_block(&self, at: Position, block: Block) -> Result {
        let at = self.block_location(at)?;
        self.try_scope(|scope| scope.set_block(at, block.0))
    }
}

impl Block {
    /// Nothing.
    pub const AIR: Self = Self(BlockState::AIR);

    /// Its name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        self.0.block().name()
    }

    /// The value of one of its properties.
    pub fn property(self, name: &str) -> Option<&'static str> {
        self.0.get(name)
    }

    /// The same block with one property changed.
    pub fn with(self, property: &str, value: &str) -> Result<Self> {
        self.0.with(property, value).map(Self).map_err(Error::invalid)
    }

    /// Whether it is any kind of air.
    pub fn is_air(self) -> bool {
        self.0.is_air()
    }
}

impl FromStr for Block {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(Error::invalid)
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}
