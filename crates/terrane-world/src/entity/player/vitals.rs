//! How a player fares.

pub const MAX_HEALTH: f32 = 20.0;
pub const MAX_FOOD: u8 = 20;
pub const MAX_AIR_TICKS: i16 = 300;

/// How a player fares.
#[derive(Clone, Copy, PartialEq)]
pub struct Vitals {
    /// In half hearts. With none, the player is dead.
    pub health: f32,
    pub food: u8,
    /// Food that is used up before the bar drops.
    pub saturation: f32,
    /// Work done since the last food was used up.
    pub exhaustion: f32,
    pub air_ticks: i16,
    /// Blocks fallen since it last stood, swam or climbed.
    pub fall_distance: f32,
}

impl Vitals {
    /// Those of a new player, which are also the most health, food and air.
    pub const FRESH: Self = Self {
        health: MAX_HEALTH,
        food: MAX_FOOD,
        saturation: 5.0,
        exhaustion: 0.0,
        air_ticks: MAX_AIR_TICKS,
        fall_distance: 0.0,
    };
}

/// The player's figures as the objectives that mirror them last got them.
#[derive(Default)]
pub struct MirroredScores {
    pub values: [i32; 6],
    pub ticks_to_refresh: u8,
}
