//! How regions share cores that are too few: a crowd beside busy regions, and healthy regions beside slow ones.
//!
//! Both run two workers on any machine, so that the regions outnumber them.

use std::fs;
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::report::Report;
use crate::server::{Server, WINDOW};
use crate::walkers::{Terrane, Walkers};

const WORKERS: usize = 2;
const SPACING: usize = 2048;
const WINDOWS: usize = 6;

const CROWD: u32 = 500;
const BUSY_REGIONS: usize = 40;

const SLOW_REGIONS: usize = 4;
const HEALTHY_REGIONS: usize = 16;
const MOBS_PER_REGION: usize = 200;

/// Each run of `work` schedules the next as it begins: `every` would count from its end, and leave a slow
/// region every other tick free. It counts its rounds, which are the CPU time that its region has had.
const BURNER: &str = r#"
local terrane = require("@terrane")
terrane.task("work", function(ctx, args)
	ctx:schedule("work", args, { delay = 1, durable = false })
	local done, rounds = os.clock() + args.seconds, 0
	while os.clock() < done do rounds += 1 end
	ctx.scoreboard:add(`runs{args.x}`, "work", 1)
	ctx.scoreboard:add(`rounds{args.x}`, "work", rounds // 1000)
end)
terrane.task("grind", function(ctx)
	local sum = 0
	for i = 1, 20000 do sum += math.sqrt(i) end
end)
local x = { name = "x", type = "integer" }
terrane.command("work", { args = { x, { name = "seconds", type = "number" } } }, function(ctx, call)
	ctx.scoreboard:ensure_objective("work")
	ctx:schedule("work", call.args, { on = { x = call.args.x, z = 0 }, durable = false })
end)
terrane.command("grind", { args = { x } }, function(ctx, call)
	for _ = 1, 50 do
		ctx:schedule("grind", nil, { on = { x = call.args.x, z = 0 }, every = 1 })
	end
end)
"#;

pub fn run(report: &mut Report) -> Result<()> {
    crowd_beside_busy_regions(report)?;
    healthy_beside_slow_regions(report)
}

fn start(settings: &[&str]) -> Result<Server> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("plugins"))?;
    fs::write(folder.path().join("plugins/burner.luau"), BURNER)?;
    Server::start_in(folder, WORKERS, &[&["world.generator=flat"], settings].concat())
}

fn crowd_beside_busy_regions(report: &mut Report) -> Result<()> {
    let mut server = start(&[])?;
    let mut walkers = Walkers::join::<Terrane>(server.address, CROWD)?;
    let places = (1..=BUSY_REGIONS).map(|region| region * SPACING + 32);
    server.run(places.flat_map(|x| [format!("forceload add {x} 0"), format!("grind {x}")]))?;
    sleep(WINDOW);

    let (mut crowd, mut busy, mut cores) = (f64::MAX, Vec::new(), Vec::new());
    for _ in 0..WINDOWS {
        cores.push(walkers.sample(&server.process, || sleep(WINDOW))?.cores);
        let regions = server.status()?.regions;
        ensure!(regions.len() == BUSY_REGIONS + 1, "{} regions", regions.len());
        for region in regions {
            match region.players {
                0 => busy.push(region.tps),
                _ => crowd = crowd.min(region.tps),
            }
        }
    }
    report.note("beside busy regions: the server's cores", cores);
    report.holds("the busy regions want more than there is", busy.iter().all(|&tps| tps < 19.0));
    report.note("their ticks a second", busy);
    report.at_least("the crowd's ticks a second, worst window", [crowd], 19.5);
    Ok(())
}

fn healthy_beside_slow_regions(report: &mut Report) -> Result<()> {
    let mut server = start(&["save.interval_seconds=1", "plugins.budget_ms=1000"])?;
    let places = Vec::from_iter((0..SLOW_REGIONS + HEALTHY_REGIONS).map(|it| it * SPACING + 32));
    for x in &places {
        server.run([format!("forceload add {x} 0")])?;
        server.run((0..MOBS_PER_REGION).map(|_| format!("summon pig {x} -60 32")))?;
    }
    let (slow_places, healthy_places) = places.split_at(SLOW_REGIONS);
    server.run(slow_places.iter().map(|x| format!("work {x} 0.3")))?;
    server.run(healthy_places.iter().map(|x| format!("work {x} 0")))?;
    sleep(WINDOW);

    let (mut healthy, mut global, mut slow) = (f64::MAX, f64::MAX, 0_f64);
    let started = Instant::now();
    let saves_before = saves(&mut server)?;
    let runs_before = scores(&mut server, "runs", &places)?;
    let rounds_before = scores(&mut server, "rounds", slow_places)?;
    for _ in 0..WINDOWS {
        let status = server.next_window()?;
        global = global.min(status.global.tps);
        ensure!(status.regions.len() == places.len(), "{} regions", status.regions.len());
        for region in status.regions {
            if region.bounds[0] < (SLOW_REGIONS * SPACING - SPACING / 2) as i32 {
                slow = slow.max(region.tps)
            } else {
                healthy = healthy.min(region.tps)
            }
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    let rates = |after: Vec<f64>, before: Vec<f64>| {
        Vec::from_iter(after.iter().zip(before).map(|(after, before)| (after - before) / seconds))
    };
    let runs = rates(scores(&mut server, "runs", &places)?, runs_before);
    let rounds = rates(scores(&mut server, "rounds", slow_places)?, rounds_before);
    let saves_per_second = (saves(&mut server)? - saves_before) / seconds;
    let (slow_runs, healthy_runs) = runs.split_at(SLOW_REGIONS);
    report.note("a slow region's tasks a second", slow_runs.to_vec());
    report.note("a healthy region's tasks a second", healthy_runs.to_vec());
    report.note("saves a second", [saves_per_second]);
    report.holds(
        "the slow regions burn, and saves go on",
        slow_runs.iter().all(|&runs| runs > 1.0) && slow < 5.0 && saves_per_second > 0.5,
    );
    let most = rounds.iter().copied().fold(0.0, f64::max);
    let least = rounds.iter().copied().fold(f64::MAX, f64::min);
    report.at_most("the largest share of a slow region, times the least", [most / least], 1.2);
    report.at_least("ticks a second, worst healthy region and window", [healthy], 19.5);
    report.at_least("ticks a second, the global tick's worst window", [global], 19.5);
    Ok(())
}

/// What the plugin has counted under this name at each place.
fn scores(server: &mut Server, name: &str, places: &[usize]) -> Result<Vec<f64>> {
    let lines =
        server.run(places.iter().map(|x| format!("scoreboard players get {name}{x} work")))?;
    let scores: Vec<f64> = lines
        .iter()
        .filter_map(|line| line.split(" has ").nth(1)?.split(' ').next()?.parse().ok())
        .collect();
    ensure!(scores.len() == places.len(), "the plugin has not run: {lines:?}");
    Ok(scores)
}

/// The number of the newest save.
fn saves(server: &mut Server) -> Result<f64> {
    let lines = server.run(["saves".into()])?;
    let number = |line: &String| line.split("Save ").nth(1)?.split(' ').next()?.parse().ok();
    lines.iter().find_map(number).context("there is no save")
}
