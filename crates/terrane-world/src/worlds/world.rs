//! One world. Any thread reads it, and the global tick changes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use terrane_data::{DimensionType, WorldId};
use terrane_sync::{GlobalToken, Swmr};
use terrane_terrain::Generator;

use super::border::{Border, BorderError};
use super::conditions::{Calendar, Conditions, Spawn};
use super::name::{WorldError, WorldName};
use super::rules::GameRules;
use super::weather::Weather;
use crate::grid::is_in_world;

/// The ticks that the shard has run for. All its worlds share the count.
#[derive(Clone, Default)]
pub(crate) struct Age(pub(crate) Arc<AtomicI64>);

pub struct World {
    /// Ids are never reused, so a position in a world that was removed means no other.
    pub id: WorldId,
    pub name: WorldName,
    pub generator: Generator,
    pub dimension: &'static DimensionType,
    /// Whether it is removed at the next start.
    pub is_temporary: bool,
    pub(crate) is_removed: AtomicBool,
    pub(crate) age: Age,
    pub(crate) conditions: Swmr<Conditions>,
}

impl Age {
    #[inline]
    pub(crate) fn ticks(&self) -> i64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl World {
    /// Whether it has been removed. Its cells may still be loaded for a few seconds.
    pub fn is_removed(&self) -> bool {
        self.is_removed.load(Ordering::Relaxed)
    }

    /// Its conditions as they were last set. The pointer stays the same until they are set again.
    pub fn conditions_as_set(&self) -> Arc<Conditions> {
        self.conditions.share()
    }

    /// Its conditions now.
    pub fn conditions(&self) -> Conditions {
        self.catch_up(&self.conditions.read())
    }

    /// What conditions of this world have become by now. Read them first: the age is then no
    /// earlier than theirs.
    pub fn catch_up(&self, conditions: &Conditions) -> Conditions {
        conditions.at(self.age.ticks(), self.generator.seed())
    }

    pub fn calendar(&self) -> Calendar {
        self.conditions.read().calendar_at(self.age.ticks())
    }

    pub fn rules(&self) -> GameRules {
        self.conditions.read().rules
    }

    pub fn border(&self) -> Border {
        self.conditions.read().border_at(self.age.ticks())
    }

    pub fn spawn(&self) -> Spawn {
        self.conditions.read().spawn
    }

    /// In a dimension that has no weather it is always clear.
    pub fn weather(&self) -> Weather {
        if self.dimension.has_weather { self.conditions().sky.weather() } else { Weather::Clear }
    }

    /// Below this y a player is hurt, and any other entity is removed.
    pub fn void_y(&self) -> f64 {
        f64::from(self.dimension.height.min_y) - 64.0
    }

    /// Sets [`Calendar::day_ticks`].
    pub fn set_day_ticks(&self, token: &GlobalToken, day_ticks: i64) {
        self.change(token, |conditions| conditions.calendar.day_ticks = day_ticks);
    }

    pub fn set_border(&self, token: &GlobalToken, border: Border) -> Result<(), BorderError> {
        border.check()?;
        self.change(token, |conditions| conditions.border = border);
        Ok(())
    }

    pub fn set_spawn(&self, token: &GlobalToken, spawn: Spawn) -> Result<(), WorldError> {
        if !is_in_world(spawn.position.bottom_center()) {
            return Err(WorldError::OutOfWorld);
        }
        self.change(token, |conditions| conditions.spawn = spawn);
        Ok(())
    }

    /// Fades to this weather, which lasts for `ticks` or for as long as it might by itself.
    pub fn set_weather(
        &self,
        token: &GlobalToken,
        weather: Weather,
        ticks: Option<u32>,
    ) -> Result<(), WorldError> {
        if !self.dimension.has_weather {
            return Err(WorldError::NoWeather(self.name.clone()));
        }
        let seed = self.generator.seed();
        self.change(token, |it| it.sky.turn_to(weather, ticks, seed, it.calendar.age_ticks));
        Ok(())
    }

    /// Sets the conditions to what they are now, so that reading them has less to work out.
    pub fn refresh(&self, token: &GlobalToken) {
        self.change(token, |_| ());
    }

    pub(crate) fn change(&self, token: &GlobalToken, change: impl FnOnce(&mut Conditions)) {
        self.conditions.write(token, |conditions| {
            *conditions = self.catch_up(conditions);
            change(conditions);
        });
    }
}
