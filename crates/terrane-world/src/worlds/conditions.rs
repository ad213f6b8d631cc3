//! A world's rules, border, spawn, time and weather.
//!
//! They are held as of one age of the shard, and what moves is worked out from the ticks since. So
//! no world is ticked, and one that nobody is in costs nothing.

use terrane_data::{BlockPos, Rotation};

use super::border::Border;
use super::rules::GameRules;
use super::weather::Sky;

/// A new world starts in the morning.
const FIRST_MORNING_TICKS: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// The shard's age at which the rest is true, and the world's time of day then.
    pub calendar: Calendar,
    pub rules: GameRules,
    /// Whether its rules change with those of the first world, as the Nether's do in the game.
    pub follows_first_rules: bool,
    pub border: Border,
    pub spawn: Spawn,
    pub sky: Sky,
}

/// A world's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// Ticks that the shard has run for.
    pub age_ticks: i64,
    /// The sun's clock. It counts whole days too, and the day gives the moon's phase.
    pub day_ticks: i64,
}

/// Where players start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub position: BlockPos,
    pub rotation: Rotation,
}

impl Conditions {
    /// Those of a world that is made at this age.
    pub fn new(spawn: BlockPos, seed: i64, age_ticks: i64) -> Self {
        Self {
            calendar: Calendar { age_ticks, day_ticks: FIRST_MORNING_TICKS },
            rules: GameRules::default(),
            follows_first_rules: false,
            border: Border::default(),
            spawn: Spawn { position: spawn, rotation: Rotation::default() },
            sky: Sky::first(seed, age_ticks),
        }
    }

    /// What they have become by a later age, in a world with this seed.
    pub fn at(&self, age_ticks: i64, seed: i64) -> Self {
        let mut sky = self.sky;
        sky.pass(self.calendar.age_ticks..age_ticks, seed, self.rules.advance_weather);
        Self {
            calendar: self.calendar_at(age_ticks),
            border: self.border_at(age_ticks),
            sky,
            ..*self
        }
    }

    pub(super) fn calendar_at(&self, age_ticks: i64) -> Calendar {
        let passed = if self.rules.advance_time { age_ticks - self.calendar.age_ticks } else { 0 };
        Calendar { age_ticks, day_ticks: self.calendar.day_ticks.saturating_add(passed) }
    }

    pub(super) fn border_at(&self, age_ticks: i64) -> Border {
        self.border.after(age_ticks - self.calendar.age_ticks)
    }
}
