//! Rain and thunder. Each comes and goes on a timer of its own, and a storm is both at once.
//!
//! Weather is only seen and heard: no lightning strikes and no snow settles. Chance depends on the
//! world's seed and age alone, so the sky of any later time can be worked out without ticking.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;

const CALM_TICKS: RangeInclusive<i64> = 12_000..=180_000;
const RAIN_TICKS: RangeInclusive<i64> = 12_000..=24_000;
const THUNDER_TICKS: RangeInclusive<i64> = 3_600..=15_600;
/// Rain and thunder take this long to fade in or out.
pub const FADE_TICKS: u8 = 100;

/// What the sky is doing, or is fading to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weather {
    Clear,
    Rain,
    Thunder,
}

/// The rain and thunder of one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    pub rain: Spell,
    pub thunder: Spell,
    /// How far each has faded in, up to [`FADE_TICKS`].
    pub rain_level: u8,
    pub thunder_level: u8,
}

/// A time with, or without, rain or thunder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spell {
    pub is_on: bool,
    /// How long it has left.
    pub ticks: i64,
}

impl Sky {
    /// A sky in which nothing is fading.
    pub fn new(rain: Spell, thunder: Spell) -> Self {
        let level = |spell: Spell| if spell.is_on { FADE_TICKS } else { 0 };
        Self { rain, thunder, rain_level: level(rain), thunder_level: level(thunder) }
    }

    /// The sky of a world that has saved none. It is the same whenever that world is opened, until
    /// it is due to change.
    pub fn first(seed: i64, age_ticks: i64) -> Self {
        let mut random = random_at(seed, 0);
        let passed = if age_ticks < *CALM_TICKS.start() { age_ticks } else { 0 };
        let mut calm = || Spell { is_on: false, ticks: random.i64(CALM_TICKS) - passed };
        Self::new(calm(), calm())
    }

    pub fn weather(&self) -> Weather {
        match (self.rain.is_on, self.thunder.is_on) {
            (false, _) => Weather::Clear,
            (true, false) => Weather::Rain,
            (true, true) => Weather::Thunder,
        }
    }

    /// Begins to fade to this weather, which lasts for `ticks` or for as long as it might by itself.
    pub(super) fn turn_to(
        &mut self,
        weather: Weather,
        ticks: Option<u32>,
        seed: i64,
        age_ticks: i64,
    ) {
        let usual = match weather {
            Weather::Clear => CALM_TICKS,
            Weather::Rain => RAIN_TICKS,
            Weather::Thunder => THUNDER_TICKS,
        };
        let ticks = ticks.map_or_else(|| random_at(seed, age_ticks).i64(usual), i64::from);
        self.rain = Spell { is_on: weather != Weather::Clear, ticks };
        self.thunder = Spell { is_on: weather == Weather::Thunder, ticks };
    }

    /// Lets the ticks between two ages pass. If the weather does not advance, it only fades.
    pub(super) fn pass(&mut self, ages: Range<i64>, seed: i64, advances: bool) {
        if advances {
            self.rain.pass(&mut self.rain_level, ages.clone(), seed, RAIN_TICKS);
            self.thunder.pass(&mut self.thunder_level, ages, !seed, THUNDER_TICKS);
        } else {
            self.rain.fade(&mut self.rain_level, ages.end - ages.start);
            self.thunder.fade(&mut self.thunder_level, ages.end - ages.start);
        }
    }
}

impl Spell {
    fn pass(&mut self, level: &mut u8, ages: Range<i64>, seed: i64, ticks_on: RangeInclusive<i64>) {
        let mut age = ages.start;
        while ages.end - age >= self.ticks.max(1) {
            let lasted = self.ticks.max(1);
            age += lasted;
            // The tick in which it turns already fades the other way.
            self.fade(level, lasted - 1);
            self.is_on = !self.is_on;
            self.fade(level, 1);
            self.ticks =
                random_at(seed, age).i64(if self.is_on { ticks_on.clone() } else { CALM_TICKS });
        }
        self.fade(level, ages.end - age);
        self.ticks -= ages.end - age;
    }

    fn fade(self, level: &mut u8, ticks: i64) {
        let step = ticks.clamp(0, FADE_TICKS.into()) as u8;
        *level =
            if self.is_on { FADE_TICKS.min(*level + step) } else { level.saturating_sub(step) };
    }
}

fn random_at(seed: i64, age_ticks: i64) -> Rng {
    Rng::with_seed((seed ^ age_ticks.rotate_left(32)) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sky_is_the_same_whether_time_passes_at_once_or_tick_by_tick() {
        let first = Sky::first(7, 0);
        let mut ticked = first;
        let mut turns = 0;
        for age in 0..600_000 {
            let was_raining = ticked.rain.is_on;
            ticked.pass(age..age + 1, 7, true);
            turns += usize::from(ticked.rain.is_on != was_raining);
            if age % 37 == 0 {
                let mut at_once = first;
                at_once.pass(0..age + 1, 7, true);
                assert_eq!(at_once, ticked, "at {age}");
            }
        }
        assert!(turns >= 4);
    }
}
