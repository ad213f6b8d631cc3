//! The rules of a player's own body, one to a file: how it may move, and what wears it down.

mod arrival;
mod falling;
mod flight;
mod hazards;
mod hunger;
mod lag;
mod silence;
mod speed;
mod walking;
mod walls;

use self::arrival::OwedPosition;
pub(crate) use self::falling::fall_damage;
pub(crate) use self::flight::Flight;
use self::lag::Lag;
use self::silence::Silence;
pub(crate) use self::speed::Pace;
use self::walls::Track;

pub(crate) const MAX_HEALTH: f32 = 20.0;
pub(crate) const MAX_FOOD: u8 = 20;
const MAX_AIR_TICKS: i16 = 300;

/// What the checks on a player's moves keep between ticks. It is not saved.
#[derive(Default)]
pub(crate) struct Movement {
    pub(crate) lag: Lag,
    track: Track,
    silence: Silence,
    owed: Option<OwedPosition>,
}

/// How a player fares.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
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
