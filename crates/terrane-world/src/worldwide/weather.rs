//! Rain and thunder. Each comes and goes on a timer of its own, and a storm is both at once.
//!
//! Weather is only seen and heard: no lightning strikes and no snow settles.

use std::ops::RangeInclusive;

use fastrand::Rng;
use terrane_protocol::clientbound::GameEvent;

use crate::{Game, Global, PlayerHandle};

const CALM_TICKS: RangeInclusive<i64> = 12_000..=180_000;
const RAIN_TICKS: RangeInclusive<i64> = 12_000..=24_000;
const THUNDER_TICKS: RangeInclusive<i64> = 3_600..=15_600;
/// Rain and thunder take this long to fade in or out.
const FADE_TICKS: u8 = 100;
/// Clients are told that it rains while it has faded in further than this.
const DRIZZLE: u8 = 20;

/// What the sky is doing, or is fading to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Weather {
    Clear,
    Rain,
    Thunder,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sky {
    rain: Spell,
    thunder: Spell,
    /// Up to [`FADE_TICKS`].
    rain_level: u8,
    thunder_level: u8,
}

/// A time with, or without, rain or thunder.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Spell {
    pub is_on: bool,
    /// How long it has left, but see `Forecast`.
    pub ticks: i64,
}

/// The timers in a form that stays the same from tick to tick, so that they are seldom saved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Forecast {
    /// If so, each spell's ticks are the world's age at its end.
    pub(crate) is_advancing: bool,
    pub(crate) rain: Spell,
    pub(crate) thunder: Spell,
}

impl Forecast {
    /// For a world that has saved none. It is the same whenever that world is opened, until it is due.
    pub(super) fn first(seed: i64, age_ticks: i64) -> Self {
        let mut dice = dice(seed, 0);
        let start = if age_ticks < *CALM_TICKS.start() { 0 } else { age_ticks };
        let mut calm = || Spell { is_on: false, ticks: dice.i64(CALM_TICKS) }.later(start);
        Self { is_advancing: true, rain: calm(), thunder: calm() }
    }
}

impl Sky {
    pub(super) fn from_forecast(forecast: Forecast, age_ticks: i64) -> Self {
        let now = if forecast.is_advancing { age_ticks } else { 0 };
        let [rain, thunder] = [forecast.rain, forecast.thunder].map(|spell| spell.later(-now));
        let level = |spell: Spell| if spell.is_on { FADE_TICKS } else { 0 };
        Self { rain, thunder, rain_level: level(rain), thunder_level: level(thunder) }
    }

    /// What takes a client from the sky `before` to this one.
    fn events_since(self, before: Self) -> impl Iterator<Item = GameEvent> {
        let is_raining = self.rain_level > DRIZZLE;
        let has_turned = is_raining != (before.rain_level > DRIZZLE);
        let share = |level: u8| f32::from(level) / f32::from(FADE_TICKS);
        let events = [
            (has_turned, GameEvent::Raining(is_raining)),
            (self.rain_level != before.rain_level, GameEvent::RainLevel(share(self.rain_level))),
            (
                self.thunder_level != before.thunder_level,
                GameEvent::ThunderLevel(share(self.thunder_level)),
            ),
        ];
        events.into_iter().filter_map(|(is_news, event)| is_news.then_some(event))
    }
}

impl Spell {
    fn later(self, ticks: i64) -> Self {
        Self { ticks: self.ticks.saturating_add(ticks), ..self }
    }

    fn advance(&mut self, ticks_on: RangeInclusive<i64>, dice: &mut Rng) {
        *self = self.later(-1);
        if self.ticks <= 0 {
            self.is_on = !self.is_on;
            self.ticks = dice.i64(if self.is_on { ticks_on } else { CALM_TICKS });
        }
    }

    fn fade(self, level: u8) -> u8 {
        if self.is_on { FADE_TICKS.min(level + 1) } else { level.saturating_sub(1) }
    }
}

impl Game {
    /// The weather.
    pub fn weather(&self) -> Weather {
        let sky = self.worldwide.sky.read();
        match (sky.rain.is_on, sky.thunder.is_on) {
            (false, _) => Weather::Clear,
            (true, false) => Weather::Rain,
            (true, true) => Weather::Thunder,
        }
    }

    pub(super) fn forecast(&self) -> Forecast {
        let (sky, is_advancing) = (self.worldwide.sky.read(), self.rules().advance_weather);
        let now = if is_advancing { self.calendar().age_ticks } else { 0 };
        Forecast { is_advancing, rain: sky.rain.later(now), thunder: sky.thunder.later(now) }
    }

    fn weather_dice(&self) -> Rng {
        dice(self.level.seed, self.calendar().age_ticks)
    }
}

impl Global {
    /// Fades to this weather, which lasts for `ticks` or for as long as it might by itself.
    pub fn set_weather(&self, weather: Weather, ticks: Option<u32>) {
        let usual = match weather {
            Weather::Clear => CALM_TICKS,
            Weather::Rain => RAIN_TICKS,
            Weather::Thunder => THUNDER_TICKS,
        };
        let ticks = ticks.map_or_else(|| self.game().weather_dice().i64(usual), i64::from);
        self.game().worldwide.sky.write(self.token(), |sky| {
            sky.rain = Spell { is_on: weather != Weather::Clear, ticks };
            sky.thunder = Spell { is_on: weather == Weather::Thunder, ticks };
        });
    }

    pub(super) fn tick_weather(&self) {
        let game = self.game();
        let before = *game.worldwide.sky.read();
        let mut sky = before;
        if game.rules().advance_weather {
            let mut dice = game.weather_dice();
            sky.rain.advance(RAIN_TICKS, &mut dice);
            sky.thunder.advance(THUNDER_TICKS, &mut dice);
        }
        sky.rain_level = sky.rain.fade(sky.rain_level);
        sky.thunder_level = sky.thunder.fade(sky.thunder_level);
        game.worldwide.sky.write(self.token(), |it| *it = sky);
        sky.events_since(before).for_each(|event| self.broadcast(&event));
    }

    pub(super) fn send_weather(&self, player: &PlayerHandle) {
        let sky = *self.game().worldwide.sky.read();
        let clear = Sky { rain_level: 0, thunder_level: 0, ..sky };
        sky.events_since(clear).for_each(|event| self.send(player, &event));
    }
}

/// Chance depends on the world and its age alone, so that a run can be replayed.
fn dice(seed: i64, age_ticks: i64) -> Rng {
    Rng::with_seed((seed ^ age_ticks.rotate_left(32)) as u64)
}
