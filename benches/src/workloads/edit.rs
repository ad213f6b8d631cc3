//! The example `edit` against `fill`, on 1,000,000 blocks in a strip that is 4,000 long.
//!
//! `fill` needs all of the strip loaded, which makes it one region. So the edits are timed like that, and
//! then among four regions with unloaded land between them, against loading the strip and filling it.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use terrane_script::starter::EXAMPLES;
use terrane_world::LONGEST_LAG;

use crate::report::{Report, timed};
use crate::server::Server;

const ROUNDS: usize = 7;
const CORNERS: [&str; 2] = ["0 -60 0", "3999 -56 49"];
const SETTINGS: [&str; 1] = ["world.generator=flat"];
const CHESTS: usize = 100;
const DIAMONDS_PER_CHEST: usize = 27 * 64;

const CHEST_PLUGIN: &str = r#"
local terrane = require("@terrane")
terrane.task("stock", function(ctx)
	ctx:set_block(ctx.position, "chest")
	assert(ctx:give(ctx.position, { item = "diamond", count = 27 * 64 }))
end)
terrane.task("count", function(ctx)
	local is_chest = ctx:get_block(ctx.position) == "chest"
	ctx.scoreboard:add("diamonds", "found", if is_chest then ctx:count_items(ctx.position, "diamond") else 0)
end)
terrane.task("visit", function(ctx, args)
	if args.number < 100 then
		local at = { x = 40 * args.number, y = -59, z = 7 }
		ctx:schedule(args.task, nil, { on = at })
		ctx:schedule("visit", { task = args.task, number = args.number + 1 }, { on = at })
	else
		print(`visited, and found {ctx.scoreboard:get("diamonds", "found")}`)
	end
end)
terrane.command("chests", { on = "global", args = { { name = "task", type = "word" } } }, function(ctx, call)
	ctx.scoreboard:ensure_objective("found")
	ctx.scoreboard:set("diamonds", "found", 0)
	ctx:schedule("visit", { task = call.args.task, number = 0 })
end)
"#;

/// The milliseconds of one round.
struct Round {
    fill: f64,
    set: f64,
    undo: f64,
}

pub fn run(report: &mut Report) -> Result<()> {
    let mut server = start(report.threads)?;
    let mut longest_tick: f64 = 0.0;
    for (name, is_loaded) in [("loaded", true), ("four regions", false)] {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            rounds.push(round(&mut server, is_loaded, &mut longest_tick)?);
        }
        report.note(&format!("{name}: fill, ms"), rounds.iter().map(|it| it.fill));
        report.at_most(
            &format!("{name}: //set, times that"),
            rounds.iter().map(|it| it.set / it.fill),
            2.0,
        );
        report.at_most(
            &format!("{name}: //undo, times that"),
            rounds.iter().map(|it| it.undo / it.fill),
            2.0,
        );
    }
    report.at_most("the longest tick during an edit, ms", [longest_tick], 50.0);

    // Only a save that comes before the edit's end shows anything, so this may take several tries.
    for _ in 0..ROUNDS {
        keep_four_regions(&mut server)?;
        let lines = server.run(["//set gold_block".into(), "save-all".into()])?;
        let is_midway = !lines.iter().any(|line| line.contains("are done"));
        if is_midway {
            server = server.kill_and_start(report.threads, &SETTINGS)?;
            server.wait_for("blocks are done")?;
        }
        server.ask("//undo", "is undone")?;
        if is_midway {
            report.holds(
                "every chest is full after a SIGKILL midway and //undo",
                are_chests_full(&mut server)?,
            );
            return Ok(());
        }
    }
    anyhow::bail!("every edit had ended before its save")
}

fn start(threads: usize) -> Result<Server> {
    let folder = tempfile::tempdir()?;
    let plugins = folder.path().join("plugins");
    fs::create_dir_all(plugins.join("edit"))?;
    for (path, text) in EXAMPLES.iter().filter(|(path, _)| path.starts_with("edit/")) {
        fs::write(plugins.join(path), text)?;
    }
    fs::write(plugins.join("chests.luau"), CHEST_PLUGIN)?;
    let mut server = Server::start_in(folder, threads, &SETTINGS)?;
    let [from, to] = CORNERS;
    server.run([
        "gamerule max_block_modifications 1048576".into(),
        format!("//pos1 {from}"),
        format!("//pos2 {to}"),
    ])?;
    Ok(server)
}

fn round(server: &mut Server, is_loaded: bool, longest_tick: &mut f64) -> Result<Round> {
    let [from, to] = CORNERS;
    let prepare = if is_loaded { load_strip } else { keep_four_regions };
    prepare(server)?;
    let (filled, fill) = timed(|| {
        if !is_loaded {
            load_strip(server)?;
        }
        server.ask(&format!("fill {from} {to} stone"), "Successfully filled 1000000")
    });
    filled?;
    server.run([format!("fill {from} {to} air")])?;
    server.ask("chests stock", "visited")?;
    // A cell forgets the blocks that `fill` has replaced in one long tick, which is not the edit's.
    sleep(LONGEST_LAG + Duration::from_secs(2));

    let mut times = Vec::new();
    for (command, answer) in [("//set stone", "blocks are done"), ("//undo", "is undone")] {
        prepare(server)?;
        // The ticks of the last five seconds count, and those of `fill` must not.
        server.next_window()?;
        let (answered, milliseconds) = timed(|| server.ask(command, answer));
        answered?;
        times.push(milliseconds);
        sleep(Duration::from_millis(200));
        let status = server.status()?;
        *longest_tick = status
            .regions
            .iter()
            .map(|region| region.p99)
            .fold(longest_tick.max(status.global.p99), f64::max);
    }
    ensure!(are_chests_full(server)?, "an undo has not brought every chest back full");
    Ok(Round { fill, set: times[0], undo: times[1] })
}

fn load_strip(server: &mut Server) -> Result<()> {
    server
        .run((0..4).map(|part| format!("forceload add {} 0 {} 49", part * 1000, part * 1000 + 999)))
        .map(drop)
}

fn keep_four_regions(server: &mut Server) -> Result<()> {
    let anchors = (0..4).map(|part| format!("forceload add {} 0", part * 1000 + 500));
    server.run(["forceload remove all".into()].into_iter().chain(anchors))?;
    for _ in 0..60 {
        let status = server.status()?;
        if status.regions.len() == 4 && status.sum(|region| region.chunks) == 4 * 16 {
            return Ok(());
        }
        sleep(Duration::from_millis(500));
    }
    anyhow::bail!("the strip does not unload")
}

fn are_chests_full(server: &mut Server) -> Result<bool> {
    Ok(server.ask("chests count", "visited, and found ")?.parse::<usize>()?
        == CHESTS * DIAMONDS_PER_CHEST)
}
