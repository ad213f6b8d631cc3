//! `time`, on the clock of the source's world.

use terrane_protocol::clientbound::Parser;

use crate::arguments::{Argument, ticks};
use crate::call::Call;
use crate::feedback::{Failure, Result};
use crate::grammar::{Node, argument, level, literal};

const DAY_TICKS: i64 = 24_000;
const MARKERS: [(&str, i64); 4] =
    [("day", 1000), ("noon", 6000), ("night", 13_000), ("midnight", 18_000)];
/// The clock's timelines, and the ticks after which each repeats.
const TIMELINES: [(&str, i64); 4] = [
    ("minecraft:day", DAY_TICKS),
    ("minecraft:early_game", i64::MAX),
    ("minecraft:moon", 8 * DAY_TICKS),
    ("minecraft:villager_schedule", DAY_TICKS),
];

const TIME: Argument<i32> = ticks("time", 0);
const CHANGE: Argument<i32> = ticks("time", i32::MIN);
const MARKER: Argument<String> =
    Argument::new("timemarker", Parser::ResourceLocation, |reader, _| reader.identifier())
        .suggesting(|_| MARKERS.map(|(name, _)| name.into()).into());
const TIMELINE: Argument<(&str, i64)> =
    Argument::new("timeline", Parser::Resource("minecraft:timeline"), |reader, _| {
        let (start, name) = (reader.cursor, reader.identifier()?);
        let unknown = tr!("argument.resource.not_found", name, "minecraft:timeline");
        TIMELINES.into_iter().find(|timeline| timeline.0 == name).ok_or(Failure::at(start, unknown))
    });

pub(super) fn grammar() -> Node {
    let set =
        literal("set").then(argument(TIME).runs(set)).then(argument(MARKER).runs(skip_to_marker));
    let query = literal("query").then_each([
        literal("time").runs(query_total),
        literal("gametime").runs(query_age),
        // What scripts from before 26.1 ask for.
        literal("daytime").runs(query_daytime),
        argument(TIMELINE).runs(query_timeline).then(literal("repetition").runs(query_repetition)),
    ]);
    let add = literal("add").then(argument(CHANGE).runs(add));
    literal("time").requires(level::GAME_MASTER).then_each([set, add, query])
}

async fn set(call: Call) -> Result<i32> {
    set_to(&call, i64::from(*call.get(TIME)))
}

async fn add(call: Call) -> Result<i32> {
    set_to(&call, now(&call)?.saturating_add(i64::from(*call.get(CHANGE))).max(0))
}

fn set_to(call: &Call, ticks: i64) -> Result<i32> {
    let world = call.world()?;
    call.plugins().set_day_ticks(call.token(), &world, ticks);
    call.announce(tr!("commands.time.set.absolute", world.dimension.clock, ticks));
    wrapped(ticks)
}

/// Moves forwards to the marker, so that the count of days never goes back.
async fn skip_to_marker(call: Call) -> Result<i32> {
    let world = call.world()?;
    let name = call.get(MARKER);
    let (_, at) = (MARKERS
        .into_iter()
        .find(|marker| name.strip_prefix("minecraft:") == Some(marker.0)))
    .ok_or_else(|| tr!("commands.time.no_time_marker_found", name, world.dimension.clock))?;
    let now = world.calendar().day_ticks;
    let ticks = now.saturating_add((at - now).rem_euclid(DAY_TICKS));
    call.plugins().set_day_ticks(call.token(), &world, ticks);
    call.announce(tr!("commands.time.set.time_marker", world.dimension.clock, name));
    wrapped(ticks)
}

async fn query_total(call: Call) -> Result<i32> {
    let world = call.world()?;
    let ticks = world.calendar().day_ticks;
    call.reply(tr!("commands.time.query.absolute", world.dimension.clock, ticks));
    wrapped(ticks)
}

async fn query_age(call: Call) -> Result<i32> {
    let age = call.shard().age_ticks();
    call.reply(tr!("commands.time.query.gametime", age));
    wrapped(age)
}

async fn query_daytime(call: Call) -> Result<i32> {
    let ticks = now(&call)? % DAY_TICKS;
    call.reply(tr!("commands.time.query", ticks));
    wrapped(ticks)
}

async fn query_timeline(call: Call) -> Result<i32> {
    let (name, period) = *call.get(TIMELINE);
    let ticks = now(&call)? % period;
    call.reply(tr!("commands.time.query.timeline", name, ticks));
    wrapped(ticks)
}

async fn query_repetition(call: Call) -> Result<i32> {
    let (name, period) = *call.get(TIMELINE);
    let repetitions = now(&call)? / period;
    call.reply(tr!("commands.time.query.timeline.repetitions", name, repetitions));
    wrapped(repetitions)
}

fn now(call: &Call) -> Result<i64> {
    Ok(call.world()?.calendar().day_ticks)
}

fn wrapped(ticks: i64) -> Result<i32> {
    Ok((ticks % i64::from(i32::MAX)) as i32)
}
