//! The generators by name.

use std::fmt;
use std::str::FromStr;

use terrane_data::DimensionType;

/// A kind of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeneratorKind {
    /// Rolling land with lakes and trees, from a seed.
    Hills,
    /// Bedrock at y=-64, dirt, and grass at y=-61.
    Flat,
    /// Nothing but a small stone platform under the spawn point.
    Void,
    /// Barrier blocks from the bottom to the top, which keep everything inside imported terrain.
    Barrier,
    /// One great cavern of netherrack with seas of lava, under a roof of bedrock.
    Nether,
    /// An island of end stone in the void, and more of them far away.
    End,
}

/// A name that no generator has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(r#"expected "hills", "flat", "void", "barrier", "nether" or "end""#)]
pub struct UnknownGenerator;

impl GeneratorKind {
    pub const ALL: [Self; 6] =
        [Self::Hills, Self::Flat, Self::Void, Self::Barrier, Self::Nether, Self::End];

    /// The name in settings, commands and saves.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hills => "hills",
            Self::Flat => "flat",
            Self::Void => "void",
            Self::Barrier => "barrier",
            Self::Nether => "nether",
            Self::End => "end",
        }
    }

    /// The type of the worlds that it makes.
    pub fn dimension(self) -> &'static DimensionType {
        match self {
            Self::Nether => DimensionType::NETHER,
            Self::End => DimensionType::END,
            Self::Hills | Self::Flat | Self::Void | Self::Barrier => DimensionType::OVERWORLD,
        }
    }
}

impl FromStr for GeneratorKind {
    type Err = UnknownGenerator;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or(UnknownGenerator)
    }
}

impl fmt::Display for GeneratorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
