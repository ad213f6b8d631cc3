//! Scheduling, and the time.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use serde::Deserialize;
use serde_json::json;
use terrane_plugins::{MOON_PHASES, Schedule, Sun};

use super::convert::{Data, On, Shaped, Whole, check_keys, expected, option};
use super::object::{Answer, Object};
use super::worlds::world_named;

pub(crate) const OPTIONS: [&str; 12] = [
    "on",
    "delay",
    "every",
    "count",
    "at",
    "key",
    "durable",
    "unloaded",
    "offline",
    "retired",
    "failed",
    "after_save",
];
const DAY_TICKS: i64 = 24_000;
/// When the moon is highest, which is the time of `at` if it names only a moon.
const MIDNIGHT: u16 = 18_000;

struct Options(Schedule);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct At {
    time: Option<u16>,
    moon: Option<String>,
}

pub(super) fn install(object: &Object<'_>) -> Result<()> {
    object.method("schedule", |scope, (name, Data(args), Options(schedule)): (String, _, _)| {
        scope.schedule(&name, &args, schedule)
    })?;
    object.method("cancel", |scope, (key, on): (String, Option<On>)| {
        scope.cancel(&key, on.map(|it| it.0))
    })
}

pub(super) fn install_clocks(ctx: &Object<'_>) -> Result<()> {
    ctx.method("remaining", |scope, (key, on): (String, Option<On>)| {
        Ok(scope.remaining(&key, on.map(|it| it.0)).map(|it| it as f64))
    })?;
    ctx.method("owns", |scope, On(target)| Ok(scope.owns(target)))?;
    ctx.method("time", |scope, world: Option<String>| {
        let calendar = world_named(scope, world.as_deref())?.calendar();
        let (day, time) =
            (calendar.day_ticks.div_euclid(DAY_TICKS), calendar.day_ticks.rem_euclid(DAY_TICKS));
        let moon = MOON_PHASES[day.rem_euclid(MOON_PHASES.len() as i64) as usize];
        Ok(Answer(json!({ "tick": calendar.age_ticks, "day": day, "time": time, "moon": moon })))
    })
}

impl FromLua for Options {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let table = match value {
            Value::Nil => return Ok(Self(Schedule::default())),
            Value::Table(table) => table,
            other => return Err(expected("a table of options", &other)),
        };
        check_keys(&table, &OPTIONS)?;
        let ticks = |name| Ok::<_, Error>(option::<Whole<u64>>(&table, name)?.map(|it| it.0));
        let is_endless = table.raw_get::<f64>("count").is_ok_and(|count| count == f64::INFINITY);
        Ok(Self(Schedule {
            on: option::<On>(&table, "on")?.map(|it| it.0),
            delay: ticks("delay")?,
            every: ticks("every")?,
            at: option::<Shaped<At>>(&table, "at")?.map(|it| it.0.sun()).transpose()?,
            count: if is_endless { Some(u64::MAX) } else { ticks("count")? },
            key: option(&table, "key")?,
            durable: option::<Shaped<bool>>(&table, "durable")?.map(|it| it.0),
            waits_for_load: is_second(&table, "unloaded", ["load", "wait"])?,
            ends_offline: is_second(&table, "offline", ["wait", "drop"])?,
            retired: option(&table, "retired")?,
            failed: option(&table, "failed")?,
            after_save: option::<Shaped<bool>>(&table, "after_save")?.is_some_and(|it| it.0),
        }))
    }
}

impl At {
    fn sun(self) -> Result<Sun> {
        let unknown = || Error::runtime(format!("a moon is one of {}", MOON_PHASES.join(", ")));
        let moon = self
            .moon
            .map(|moon| MOON_PHASES.iter().position(|it| *it == moon).ok_or_else(unknown))
            .transpose()?;
        let time = self
            .time
            .or(moon.map(|_| MIDNIGHT))
            .ok_or_else(|| Error::runtime("`at` needs a time or a moon"))?;
        Ok(Sun { time, moon: moon.map(|it| it as u8) })
    }
}

fn is_second(table: &Table, name: &str, [first, second]: [&str; 2]) -> Result<bool> {
    match option::<String>(table, name)? {
        Some(value) if value != first && value != second => {
            Err(Error::runtime(format!("`{name}` is {first:?} or {second:?}")))
        }
        value => Ok(value.is_some_and(|it| it == second)),
    }
}
