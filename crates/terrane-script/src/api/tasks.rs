//! Scheduling, and the time.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use serde::Deserialize;
use serde_json::json;
use terrane_plugins::{MOON_PHASES, Schedule, Sun, Target};
use terrane_world::BlockLocation;

use super::convert::{Data, On, Shaped, Whole, check_keys, expected, option};
use super::editing::area_between;
use super::object::{Answer, Object};
use super::worlds::world_named;

pub(crate) const OPTIONS: [&str; 13] = [
    "on",
    "area",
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
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let table = match value {
            Value::Nil => return Ok(Self(Schedule::default())),
            Value::Table(table) => table,
            other => return Err(expected("a table of options", &other)),
        };
        check_keys(&table, &OPTIONS)?;
        let ticks = |name| Ok::<_, Error>(option::<Whole<u64>>(&table, name)?.map(|it| it.0));
        let is_endless = table.raw_get::<f64>("count").is_ok_and(|count| count == f64::INFINITY);
        let mut on = option::<On>(&table, "on")?.map(|it| it.0);
        let mut area = None;
        if let Some(corners) = option::<Table>(&table, "area")? {
            check_keys(&corners, &["from", "to"])?;
            let (world, between) =
                area_between(lua, &corners.raw_get("from")?, &corners.raw_get("to")?)?;
            if on.is_some() {
                return Err(Error::runtime(
                    "a task with an `area` runs there, so it takes no `on`",
                ));
            }
            on = Some(Target::Block(BlockLocation::new(world, between.min)));
            area = Some(between);
        }
        let offline = choice(&table, "offline", &["wait", "drop", "load"])?;
        Ok(Self(Schedule {
            on,
            area,
            delay: ticks("delay")?,
            every: ticks("every")?,
            at: option::<Shaped<At>>(&table, "at")?.map(|it| it.0.sun()).transpose()?,
            count: if is_endless { Some(u64::MAX) } else { ticks("count")? },
            key: option(&table, "key")?,
            durable: option::<Shaped<bool>>(&table, "durable")?.map(|it| it.0),
            waits_for_load: choice(&table, "unloaded", &["load", "wait"])? == "wait",
            ends_offline: offline == "drop",
            loads_offline: offline == "load",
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

/// The first is the default.
fn choice(table: &Table, name: &str, choices: &[&'static str]) -> Result<&'static str> {
    let Some(given) = option::<String>(table, name)? else { return Ok(choices[0]) };
    let found = choices.iter().find(|it| **it == given).copied();
    found.ok_or_else(|| Error::runtime(format!("`{name}` is \"{}\"", choices.join("\" or \""))))
}
