//! `regions`. It reads what the regions last reported, so it answers even when one of them hangs.

use terrane_data::{BlockPos, BlockState, Text, Vec3};
use terrane_server::report::{Load, RegionLoad, Report};
use terrane_world::{BlockLocation, Location};

use crate::arguments::{Argument, integer};
use crate::call::{Call, count};
use crate::feedback::{Failure, Result};
use crate::grammar::{Node, argument, level, literal};

/// With more rows the slowest would scroll out of sight.
const MAX_ROWS: usize = 40;

const ID: Argument<i32> = integer("id", Some(1));

pub(super) fn grammar() -> Node {
    literal("regions")
        .requires(level::GAME_MASTER)
        .runs(table)
        .then(literal("json").runs(json))
        .then(literal("global").runs(describe_global))
        .then(literal("tp").then(argument(ID).runs(teleport)))
        .then(argument(ID).runs(describe))
}

async fn table(call: Call) -> Result<i32> {
    let Report { mut regions, global } = Report::of(call.global().engine());
    regions.sort_by(|a, b| b.time.mspt.total_cmp(&a.time.mspt));
    let (shown, rest) = regions.split_at(regions.len().min(MAX_ROWS));
    let width = shown.iter().map(|region| region.world.len()).fold("world".len(), usize::max);
    let row = |[id, thread, players, entities, chunks, world, place]: [String; 7],
               [tps, mspt, p99, cause]: [String; 4]| {
        let counts = format!("{players:>7} {entities:>8} {chunks:>6}");
        let speeds = format!("{tps:>5} {mspt:>7} {p99:>7}");
        let line =
            format!("{id:<6} {thread:<8} {counts} {speeds}  {world:<width$} {place:<13} {cause}");
        call.reply(line.trim_end().into());
    };
    row(
        ["region", "thread", "players", "entities", "chunks", "world", "place"].map(Into::into),
        ["tps", "mspt", "p99", "mostly"].map(Into::into),
    );
    for RegionLoad { id, world, thread, players, entities, chunks, time, place: [x, z], .. } in
        shown
    {
        let [players, entities, chunks] = [players, entities, chunks].map(usize::to_string);
        let place = format!("{x},{z}");
        row(
            [id.to_string(), thread.to_string(), players, entities, chunks, world.clone(), place],
            speeds(time),
        );
    }
    row(["", "global", "", "", "", "", ""].map(Into::into), speeds(&global));
    if let more @ 1.. = rest.len() {
        call.reply(
            format!(r#"{more} quicker region(s) are not shown; "regions json" has all"#).into(),
        );
    }
    Ok(count(regions.len()))
}

async fn json(call: Call) -> Result<i32> {
    let report = Report::of(call.global().engine());
    call.reply(report.to_json().into());
    Ok(count(report.regions.len()))
}

async fn describe(call: Call) -> Result<i32> {
    let RegionLoad {
        id,
        world,
        thread,
        bounds: [x0, z0, x1, z1],
        players,
        entities,
        chunks,
        time,
        ..
    } = find(&call)?;
    let contents = format!("{players} player(s), {entities} entities, {chunks} chunks");
    let area = format!("from {x0},{z0} to {x1},{z1} in {world}");
    call.reply(format!("Region {id} on {thread}, {area}: {contents}").into());
    explain(&call, &time)
}

async fn describe_global(call: Call) -> Result<i32> {
    call.reply("The global tick".into());
    explain(&call, &Report::of(call.global().engine()).global)
}

async fn teleport(call: Call) -> Result<i32> {
    let RegionLoad { id, world, place: [x, z], time, .. } = find(&call)?;
    if time.stuck_seconds > 0 {
        let why = format!("Region {id} is stuck at {x},{z} in {world}, so nobody can enter it");
        return Err(Text::literal(why).into());
    }
    let player = call.executing_player()?;
    let column = move |y| BlockPos::new(x, y, z);
    let world = call.shard().world_named(&world)?;
    let height = world.dimension.height;
    let chunk = BlockLocation::new(world.id, column(0)).chunk();
    let _loaded = call.global().load(chunk).await?;
    let top = call.global().at(chunk, move |region| {
        let is_solid = |y: &i32| region.block(column(*y)).is_ok_and(|it| it != BlockState::AIR);
        (height.min_y..=height.max_y()).rev().find(is_solid)
    });
    let y = top.await?.map_or(player.info.pose.position.y, |top| f64::from(top + 1));
    let to = Location::new(world.id, Vec3 { y, ..column(0).center() });
    call.global().teleport(player, to, None).await?;
    let place =
        format!(" to the hottest spot of region {id} in {}, at {x}, {y:.0}, {z}", world.name);
    call.announce(Text::literal("Teleported ").append(call.name_of(player)).append(place));
    Ok(1)
}

fn find(call: &Call) -> Result<RegionLoad> {
    let (id, report) = (*call.get(ID), Report::of(call.global().engine()));
    report.regions.into_iter().find(|region| region.id == id as u64).ok_or_else(|| {
        let why =
            format!("There is no region {id}; it may have merged or unloaded. See \"regions\"");
        Failure::from(Text::literal(why))
    })
}

/// The command's result is the tick time in whole milliseconds.
fn explain(call: &Call, time: &Load) -> Result<i32> {
    let Load { tps, mspt, p99, load, stuck_seconds, breakdown, .. } = time;
    let part =
        |name: &str, share: f64| format!("{name} {:.2} ms ({:.0}%)", share * mspt, 100.0 * share);
    let list = |title: &str, parts: Vec<String>| {
        if !parts.is_empty() {
            call.reply(format!("{title}: {}", parts.join("; ")).into());
        }
    };
    let (speed, busy) = (format!("{tps:.1} ticks a second"), 100.0 * load);
    call.reply(
        format!("{speed}, {mspt:.2} ms each, p99 {p99:.2} ms; busy {busy:.1}% of the time").into(),
    );
    if *stuck_seconds > 0 {
        call.reply(format!("It has been stuck in one step for {stuck_seconds} s").into());
    }
    call.reply(match breakdown.samples {
        0 => "It is too idle for a sample to have caught it at work".into(),
        samples => format!("From {samples} sample(s) of the last five seconds:").into(),
    });
    let cells = breakdown.cells.iter().map(|it| part(&format!("{},{}", it.x, it.z), it.share));
    list("Hottest cells", cells.collect());
    list("Phases", breakdown.phases.iter().map(|it| part(it.name, it.share)).collect());
    for plugin in &breakdown.plugins {
        let callbacks = plugin.callbacks.iter().map(|it| part(&it.name, it.share));
        list(&part(&format!("Plugin {}", plugin.name), plugin.share), callbacks.collect());
    }
    Ok(*mspt as i32)
}

fn speeds(time: &Load) -> [String; 4] {
    let cause = time.cause().unwrap_or_default();
    let cause = match time.stuck_seconds {
        0 => cause,
        seconds => format!("{cause} (stuck for {seconds} s)"),
    };
    [format!("{:.1}", time.tps), format!("{:.2}", time.mspt), format!("{:.2}", time.p99), cause]
}
