//! The sun and the moon.

use terrane_world::Calendar;

const DAY_TICKS: i64 = 24_000;

/// A world's clocks at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Time {
    /// The ticks that the shard has run for.
    pub tick: i64,
    /// The day, from 0. `/time` can change it.
    pub day: i64,
    /// The time of day in ticks, from 0 at sunrise to 23,999.
    pub time: u16,
    /// The day's moon.
    pub moon: Moon,
}

/// A phase of the moon. Each lasts a day, and the world's first is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Moon {
    Full,
    WaningGibbous,
    LastQuarter,
    WaningCrescent,
    New,
    WaxingCrescent,
    FirstQuarter,
    WaxingGibbous,
}

impl Time {
    pub(super) fn of(Calendar { age_ticks, day_ticks, .. }: Calendar) -> Self {
        use Moon::*;
        let phases = [
            Full,
            WaningGibbous,
            LastQuarter,
            WaningCrescent,
            New,
            WaxingCrescent,
            FirstQuarter,
            WaxingGibbous,
        ];
        let (day, time) = (day_ticks.div_euclid(DAY_TICKS), day_ticks.rem_euclid(DAY_TICKS) as u16);
        Self { tick: age_ticks, day, time, moon: phases[day.rem_euclid(8) as usize] }
    }
}
