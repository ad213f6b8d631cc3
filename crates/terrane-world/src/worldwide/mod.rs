//! What is the same all over a world: rules, border, spawn, weather, boss bars and tempo.
//!
//! The global tick changes it and tells clients; any thread reads a snapshot. A save compares each
//! part with what was last saved, so no change can go unmarked.

mod border;
mod boss_bars;
mod rules;
mod sounds;
mod spawn;
mod ticking;
mod weather;

use terrane_store::{Heap, Store};
use terrane_sync::{GlobalOwner, Swmr};

pub use self::border::{Border, BorderError, BorderMove};
pub(crate) use self::boss_bars::{Audience, BossBars};
pub use self::boss_bars::{BossBar, BossBarError};
pub use self::rules::{GameRules, Rule, RuleValue};
pub(crate) use self::spawn::Spawn;
pub(crate) use self::ticking::TickControl;
use self::ticking::Ticking;
pub use self::ticking::{SprintReport, TICK_RATES};
pub(crate) use self::weather::{Forecast, Sky};
pub use self::weather::{Spell, Weather};
use crate::records::{self, Level};
use crate::{Calendar, Game, Global, LoadError, PlayerHandle};

pub(crate) struct Worldwide {
    rules: Swmr<GameRules>,
    border: Swmr<Border>,
    spawn: Swmr<Spawn>,
    sky: Swmr<Sky>,
    ticking: Swmr<Ticking>,
    boss_bars: Swmr<BossBars>,
}

/// What the store holds, or the default where it holds nothing.
pub(crate) struct Stored {
    rules: GameRules,
    border: Border,
    spawn: Spawn,
    forecast: Forecast,
    boss_bars: BossBars,
}

impl Worldwide {
    pub(crate) fn new(owner: &GlobalOwner, stored: &Stored, calendar: Calendar) -> Self {
        Self {
            rules: Swmr::new(owner, stored.rules),
            border: Swmr::new(owner, stored.border),
            spawn: Swmr::new(owner, stored.spawn),
            sky: Swmr::new(owner, Sky::from_forecast(stored.forecast, calendar.age_ticks)),
            ticking: Swmr::new(owner, Ticking::NORMAL),
            boss_bars: Swmr::new(owner, stored.boss_bars.clone()),
        }
    }
}

impl Stored {
    pub(crate) fn load(store: &Store, level: Level, calendar: Calendar) -> Result<Self, LoadError> {
        let first_spawn = Spawn { position: level.spawn, rotation: Default::default() };
        let first_forecast = || Forecast::first(level.seed, calendar.age_ticks);
        Ok(Self {
            rules: records::load_rules(store)?.unwrap_or_default(),
            border: records::load_border(store)?.unwrap_or_default(),
            spawn: records::load_spawn(store)?.unwrap_or(first_spawn),
            forecast: records::load_forecast(store)?.unwrap_or_else(first_forecast),
            boss_bars: BossBars::from_iter(records::load_boss_bars(store)?),
        })
    }

    /// Writes what has changed.
    pub(crate) fn capture(&mut self, game: &Game, heap: &mut Heap) {
        let live = &game.worldwide;
        if heap.wants_everything() {
            records::save_level_again(heap, game.level);
            for (id, bar) in live.boss_bars.read().changes_since(&BossBars::default()) {
                records::save_boss_bar(heap, id, bar);
            }
        }
        save_change(heap, &mut self.rules, game.rules(), records::save_rules);
        save_change(heap, &mut self.border, game.border(), records::save_border);
        save_change(heap, &mut self.spawn, *live.spawn.read(), records::save_spawn);
        save_change(heap, &mut self.forecast, game.forecast(), records::save_forecast);
        let before = std::mem::replace(&mut self.boss_bars, live.boss_bars.read().clone());
        for (id, bar) in self.boss_bars.changes_since(&before) {
            records::save_boss_bar(heap, id, bar);
        }
    }
}

impl Global {
    /// Sends what a client forgets or lacks after a login or a respawn.
    pub(crate) fn send_worldwide(&self, player: &PlayerHandle) {
        self.send(player, &self.game().border().packet());
        self.send(player, &self.time_packet());
        self.send(player, &self.game().worldwide.spawn.read().packet());
        self.send_weather(player);
        self.send_ticking(player);
    }

    pub(crate) fn tick_worldwide(&self) {
        self.tick_border();
        self.tick_weather();
    }
}

fn save_change<T: Copy + PartialEq>(
    heap: &mut Heap,
    stored: &mut T,
    live: T,
    save: fn(&mut Heap, T),
) {
    if std::mem::replace(stored, live) != live || heap.wants_everything() {
        save(heap, live);
    }
}
