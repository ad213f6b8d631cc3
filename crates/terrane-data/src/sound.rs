//! The game's own sounds.

use crate::names;

/// A sound event. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sound(u16);

impl Sound {
    /// The sound with this registry id.
    pub fn from_id(id: i32) -> Option<Self> {
        u16::try_from(id).ok().filter(|&id| usize::from(id) < SOUNDS.len()).map(Self)
    }

    /// The sound of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        names::find(SOUNDS_BY_NAME, name, |id| Self(id).name()).map(Self)
    }

    /// Every sound, in id order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SOUNDS.len() as u16).map(Self)
    }

    /// The registry id, from 0. Packets carry it plus one, because there 0 announces a name.
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        SOUNDS[usize::from(self.0)]
    }
}

names::display_by_name!(Sound);

include!("../generated/sounds.rs");

/// The volume slider that governs a sound. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SoundCategory {
    Master,
    Music,
    Record,
    Weather,
    Block,
    Hostile,
    Neutral,
    Player,
    Ambient,
    Voice,
    Ui,
}

impl SoundCategory {
    /// Every one, in id order.
    pub const ALL: [Self; 11] = [
        Self::Master,
        Self::Music,
        Self::Record,
        Self::Weather,
        Self::Block,
        Self::Hostile,
        Self::Neutral,
        Self::Player,
        Self::Ambient,
        Self::Voice,
        Self::Ui,
    ];

    /// The name used in commands.
    pub fn name(self) -> &'static str {
        [
            "master", "music", "record", "weather", "block", "hostile", "neutral", "player",
            "ambient", "voice", "ui",
        ][self as usize]
    }
}
