//! What plugins cost: an event against a bare Luau call, and slow plugins' effect on other regions.

use std::fs;
use std::hint::black_box;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use terrane_data::{BlockPos, BlockState, Text, offline_uuid};
use terrane_script::{Limits, Script};
use terrane_server::{Client, ServerSettings, SteppedServer};
use terrane_store::{Options, Store};
use terrane_view::ClientSink;
use terrane_world::{Detail, EventKind};

use crate::report::Report;
use crate::server::{Server, WINDOW};

const CALLS: u32 = 200_000;
const ROUNDS: usize = 9;

const SLOW_REGIONS: usize = 4;
const HEALTHY_REGIONS: usize = 16;
const MOBS_PER_REGION: usize = 200;
const SPACING: usize = 2048;
const WINDOWS: usize = 6;

/// Every region has a task in every tick. In the slow ones it takes 300 ms. Each run schedules the next
/// as it begins: `every` would count from its end, and leave a slow region every other tick free.
const BURNER: &str = r#"
local terrane = require("@terrane")
terrane.task("work", function(ctx, seconds)
	ctx:schedule("work", seconds, { delay = 1, durable = false })
	local done = os.clock() + seconds
	while os.clock() < done do end
	ctx.scoreboard:add(if seconds > 0 then "slow" else "healthy", "runs", 1)
end)
terrane.command("work", { args = { { name = "x", type = "integer" }, { name = "seconds", type = "number" } } }, function(ctx, call)
	ctx.scoreboard:ensure_objective("runs")
	ctx:schedule("work", call.args.seconds, { on = { x = call.args.x, z = 0 }, durable = false })
end)
"#;

struct Deaf;

pub fn run(report: &mut Report) -> Result<()> {
    events(report)?;
    isolation(report)
}

fn events(report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = r#"require("@terrane").on("block_break", function(ctx, event) end)"#;
    fs::write(folder.path().join("trivial.luau"), source)?;
    let script = Script::load(folder.path(), "trivial", Limits::default())?;
    let store =
        Store::open(folder.path().join("save"), terrane_records::registry(), Options::default())?;
    let mut world = SteppedServer::open_on_one_thread(store, ServerSettings::new(folder.path()))?;
    world.run(async |global| script.install(&global)).map_err(|error| anyhow!(error))?;
    let (client, _input) =
        Client::new(offline_uuid("ann"), "ann", Default::default(), Arc::new(Deaf));
    futures::executor::block_on(world.server().join(client));
    world.tick(5);
    let player =
        world.server().game().shard.player("ann").context("the player has not joined")?.entity();

    let lua = mlua::Lua::new();
    let bare: mlua::Function =
        lua.load("return function(ctx, event) end").eval().map_err(|error| anyhow!("{error}"))?;
    let mut raise = |kind: EventKind, is_heard: bool| {
        let player = player.clone();
        let detail = || Detail::Block {
            is_indirect: false,
            at: BlockPos::default(),
            state: BlockState::AIR,
        };
        world.run(async move |global| {
            let step = global.with_entity(&player, move |it| {
                nanos_each(|| assert_eq!(it.raise(black_box(kind), detail).is_some(), is_heard))
            });
            step.await
        })
    };
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let call = nanos_each(|| bare.call::<()>((1, 2)).expect("it does nothing"));
        rounds.push([
            call,
            raise(EventKind::BlockBreak, true)?,
            raise(EventKind::BlockPlace, false)?,
        ]);
    }
    report.note("a bare Luau call, ns", rounds.iter().map(|it| it[0]));
    let calls = |at: usize| rounds.iter().map(move |it| it[at] / it[0]);
    report.at_most("an event with a trivial handler, in bare calls", calls(1), 5.0);
    report.at_most("an event with no handler, in bare calls", calls(2), 0.1);
    Ok(())
}

fn nanos_each(mut work: impl FnMut()) -> f64 {
    let started = Instant::now();
    (0..CALLS).for_each(|_| work());
    started.elapsed().as_nanos() as f64 / f64::from(CALLS)
}

fn isolation(report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("plugins"))?;
    fs::write(folder.path().join("plugins/burner.luau"), BURNER)?;
    let settings = ["save.interval_seconds=1", "plugins.budget_ms=1000", "world.generator=flat"];
    // Two workers on any machine, so that the slow regions outnumber them.
    let mut server = Server::start_in(folder, 2, &settings)?;
    let places = (0..SLOW_REGIONS + HEALTHY_REGIONS).map(|region| region * SPACING + 32);
    for x in places.clone() {
        server.run([format!("forceload add {x} 0")])?;
        server.run((0..MOBS_PER_REGION).map(|_| format!("summon pig {x} -60 32")))?;
    }
    server.run(
        places
            .enumerate()
            .map(|(at, x)| format!("work {x} {}", if at < SLOW_REGIONS { 0.3 } else { 0.0 })),
    )?;
    sleep(WINDOW);

    let (mut healthy, mut global, mut slow) = (f64::MAX, f64::MAX, 0_f64);
    let (started, saves_before, runs_before) =
        (Instant::now(), saves(&mut server)?, runs(&mut server)?);
    for _ in 0..WINDOWS {
        let status = server.next_window()?;
        global = global.min(status.global.tps);
        let regions = status.regions.len();
        ensure!(regions == SLOW_REGIONS + HEALTHY_REGIONS, "{regions} regions");
        for region in status.regions {
            if region.bounds[0] < (SLOW_REGIONS * SPACING - SPACING / 2) as i32 {
                slow = slow.max(region.tps)
            } else {
                healthy = healthy.min(region.tps)
            }
        }
    }
    let (seconds, runs_after) = (started.elapsed().as_secs_f64(), runs(&mut server)?);
    let [slow_runs, healthy_runs] = [0, 1].map(|at| (runs_after[at] - runs_before[at]) / seconds);
    let (slow_runs, healthy_runs) =
        (slow_runs / SLOW_REGIONS as f64, healthy_runs / HEALTHY_REGIONS as f64);
    let saves_per_second = (saves(&mut server)? - saves_before) / seconds;
    report.note("a slow region's tasks a second", [slow_runs]);
    report.note("a healthy region's tasks a second", [healthy_runs]);
    report.note("saves a second", [saves_per_second]);
    report.holds(
        "the slow regions burn, and saves go on",
        slow_runs > 1.0 && slow < 5.0 && saves_per_second > 0.5,
    );
    report.at_least("ticks a second, worst healthy region and window", [healthy], 19.5);
    report.at_least("ticks a second, the global tick's worst window", [global], 19.5);
    Ok(())
}

/// How many tasks the slow regions have run, and the healthy ones.
fn runs(server: &mut Server) -> Result<Vec<f64>> {
    let lines = server
        .run(["slow", "healthy"].map(|holder| format!("scoreboard players get {holder} runs")))?;
    let scores: Vec<f64> = lines
        .iter()
        .filter_map(|line| line.split(" has ").nth(1)?.split(' ').next()?.parse().ok())
        .collect();
    ensure!(scores.len() == 2, "the plugin has not run: {lines:?}");
    Ok(scores)
}

/// The number of the newest save.
fn saves(server: &mut Server) -> Result<f64> {
    let lines = server.run(["saves".into()])?;
    let number = |line: &String| line.split("Save ").nth(1)?.split(' ').next()?.parse().ok();
    lines.iter().find_map(number).context("there is no save")
}

impl ClientSink for Deaf {
    fn send(&self, _: bytes::Bytes) {}

    fn disconnect(&self, _: Text) {}
}
