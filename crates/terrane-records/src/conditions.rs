//! A world's time, rules, border, spawn and weather, each under the world's id.
//!
//! The calendar gives the age as of which the others are true, so it is written with any of them.

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, Rotation, WorldId};
use terrane_store::{Heap, Record, Registry, Store};
use terrane_world::{Border, BorderMove, Calendar, Conditions, GameRules, Rule, Sky, Spawn, Spell};

use crate::error::{LoadError, unknown};
use crate::keys::world_key;

#[derive(Serialize, Deserialize)]
struct CalendarV1 {
    age_ticks: i64,
    day_ticks: i64,
}

impl Record for CalendarV1 {
    const NAME: &str = "terrane:calendar";
    const VERSION: u16 = 1;
}

/// Names without `minecraft:`, and values with a flag as 0 or 1. Any other rule has its default.
#[derive(Serialize, Deserialize)]
struct RulesV1(Vec<(String, i32)>);

#[derive(Serialize, Deserialize)]
struct BorderV1 {
    center: [f64; 2],
    size: f64,
    /// The size at the end, and the ticks left.
    moving: Option<(f64, u32)>,
    damage_per_block: f64,
    damage_buffer: f64,
    warning_blocks: i32,
    warning_ticks: i32,
}

#[derive(Serialize, Deserialize)]
struct SpawnV1 {
    position: [i32; 3],
    yaw: f32,
    pitch: f32,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct WeatherV1 {
    is_advancing: bool,
    /// Whether it is on, and the shard's age when that changes; or, if not advancing, the ticks left.
    rain: (bool, i64),
    thunder: (bool, i64),
}

impl Record for RulesV1 {
    const NAME: &str = "terrane:game_rules";
    const VERSION: u16 = 1;
}

impl Record for BorderV1 {
    const NAME: &str = "terrane:border";
    const VERSION: u16 = 1;
}

impl Record for SpawnV1 {
    const NAME: &str = "terrane:spawn";
    const VERSION: u16 = 1;
}

impl Record for WeatherV1 {
    const NAME: &str = "terrane:weather";
    const VERSION: u16 = 1;
}

pub(crate) fn register(registry: &mut Registry) {
    registry.register::<CalendarV1>().register::<RulesV1>().register::<BorderV1>();
    registry.register::<SpawnV1>().register::<WeatherV1>();
}

/// Writes the calendar, and whatever else differs from what the save has. With no `stored` that is all.
pub fn save_conditions(
    heap: &mut Heap,
    world: WorldId,
    now: &Conditions,
    stored: Option<&Conditions>,
) {
    let key = world_key(world);
    let Calendar { age_ticks, day_ticks } = now.calendar;
    heap.put(&key, &CalendarV1 { age_ticks, day_ticks });
    // A world that follows the first one has no rules of its own.
    if !now.follows_first_rules
        && stored.is_none_or(|it| it.rules != now.rules || it.follows_first_rules)
    {
        heap.put(&key, &RulesV1::of(now.rules));
    }
    if stored.is_none_or(|it| it.border != now.border) {
        heap.put(&key, &BorderV1::of(now.border));
    }
    if stored.is_none_or(|it| it.spawn != now.spawn) {
        let Spawn { position: BlockPos { x, y, z }, rotation: Rotation { yaw, pitch } } = now.spawn;
        heap.put(&key, &SpawnV1 { position: [x, y, z], yaw, pitch });
    }
    if stored.is_none_or(|it| WeatherV1::of(it) != WeatherV1::of(now)) {
        heap.put(&key, &WeatherV1::of(now));
    }
}

/// What the save has, and the default where it has nothing. `first_rules` is `None` for the first world.
pub(crate) fn load_conditions(
    store: &Store,
    world: WorldId,
    seed: i64,
    spawn: BlockPos,
    first_rules: Option<GameRules>,
) -> Result<Conditions, LoadError> {
    let key = world_key(world);
    let calendar = store.get::<CalendarV1>(&key)?;
    let mut conditions =
        Conditions::new(spawn, seed, calendar.as_ref().map_or(0, |it| it.age_ticks));
    if let Some(calendar) = calendar {
        conditions.calendar.day_ticks = calendar.day_ticks;
    }
    if let Some(rules) = store.get::<RulesV1>(&key)? {
        conditions.rules = rules.restore()?;
    } else if let Some(rules) = first_rules {
        conditions.rules = rules;
        conditions.follows_first_rules = true;
    }
    if let Some(border) = store.get::<BorderV1>(&key)? {
        conditions.border = border.restore()?;
    }
    if let Some(SpawnV1 { position: [x, y, z], yaw, pitch }) = store.get(&key)? {
        conditions.spawn =
            Spawn { position: BlockPos::new(x, y, z), rotation: Rotation::new(yaw, pitch) };
    }
    if let Some(WeatherV1 { is_advancing, rain, thunder }) = store.get(&key)? {
        let now = if is_advancing { conditions.calendar.age_ticks } else { 0 };
        let [rain, thunder] =
            [rain, thunder].map(|(is_on, end)| Spell { is_on, ticks: end.saturating_sub(now) });
        conditions.sky = Sky::new(rain, thunder);
    }
    Ok(conditions)
}

pub(crate) fn delete_conditions(heap: &mut Heap, world: WorldId) {
    let key = world_key(world);
    heap.delete::<CalendarV1>(&key);
    heap.delete::<RulesV1>(&key);
    heap.delete::<BorderV1>(&key);
    heap.delete::<SpawnV1>(&key);
    heap.delete::<WeatherV1>(&key);
}

impl RulesV1 {
    fn of(rules: GameRules) -> Self {
        let changed =
            Rule::ALL.iter().filter(|rule| rule.get(rules) != rule.get(GameRules::default()));
        Self(changed.map(|rule| (rule.name.into(), rule.get(rules))).collect())
    }

    fn restore(self) -> Result<GameRules, LoadError> {
        let mut rules = GameRules::default();
        for (name, value) in self.0 {
            Rule::from_name(&name)
                .ok_or_else(|| unknown("the game rule", name))?
                .set(&mut rules, value);
        }
        Ok(rules)
    }
}

impl BorderV1 {
    fn of(border: Border) -> Self {
        let Border {
            center,
            size,
            damage_per_block,
            damage_buffer,
            warning_blocks,
            warning_ticks,
            ..
        } = border;
        let moving = border.moving.map(|BorderMove { to, ticks_left }| (to, ticks_left));
        Self {
            center,
            size,
            moving,
            damage_per_block,
            damage_buffer,
            warning_blocks,
            warning_ticks,
        }
    }

    fn restore(self) -> Result<Border, LoadError> {
        let Self {
            center,
            size,
            damage_per_block,
            damage_buffer,
            warning_blocks,
            warning_ticks,
            ..
        } = self;
        let moving = self.moving.map(|(to, ticks_left)| BorderMove { to, ticks_left });
        let border = Border {
            center,
            size,
            moving,
            damage_per_block,
            damage_buffer,
            warning_blocks,
            warning_ticks,
        };
        border.check().map_err(|_| unknown("the border", border))?;
        Ok(border)
    }
}

impl WeatherV1 {
    /// This stays the same from tick to tick, so it is seldom saved.
    fn of(conditions: &Conditions) -> Self {
        let is_advancing = conditions.rules.advance_weather;
        let now = if is_advancing { conditions.calendar.age_ticks } else { 0 };
        let saved = |spell: Spell| (spell.is_on, spell.ticks.saturating_add(now));
        Self {
            is_advancing,
            rain: saved(conditions.sky.rain),
            thunder: saved(conditions.sky.thunder),
        }
    }
}
