//! More work than can be done at once: tasks in unloaded cells, a large edit, and commands on many mobs.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use terrane_terrain::GeneratorKind;

use crate::report::{Report, timed};
use crate::server::Server;
use crate::stepped::Stepped;
use crate::walkers::{Terrane, Walkers};

const TASKS: usize = 100_000;
const TASKS_PER_COMMAND: usize = 1000;
const TRIES: usize = 7;
/// They hold 307,200 blocks.
const SECTIONS: usize = 75;
const FEW_MOBS: usize = 2500;

const PLUGIN: &str = r#"
local terrane = require("@terrane")
terrane.task("count", function(ctx)
	ctx.scoreboard:add("runs", "work", 1)
end)
terrane.task("fill", function(ctx)
	local corner = ctx.position
	for i = 0, 4095 do
		local at = { x = corner.x + i % 16, y = corner.y + i // 256, z = corner.z + i // 16 % 16 }
		ctx:set_block(at, "stone")
	end
	ctx.scoreboard:add("runs", "work", 1)
end)
local numbers = { args = { { name = "first", type = "integer" }, { name = "count", type = "integer" } } }
terrane.command("scatter", numbers, function(ctx, call)
	for i = call.args.first, call.args.first + call.args.count - 1 do
		ctx:schedule("count", nil, { on = { x = 100000 + i % 320 * 320, z = i // 320 * 320 }, delay = 1 })
	end
end)
terrane.command("edit", numbers, function(ctx, call)
	for i = call.args.first, call.args.first + call.args.count - 1 do
		ctx:schedule("fill", nil, { on = { x = i % 4 * 16, y = i // 16 * 16, z = i // 4 % 4 * 16 } })
	end
end)
"#;

pub fn run(report: &mut Report) -> Result<()> {
    tasks_in_unloaded_cells(report)?;
    large_edit(report)?;
    commands_on_all_mobs(report)
}

fn start(threads: usize, settings: &[&str]) -> Result<Server> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("plugins"))?;
    fs::write(folder.path().join("plugins/busy.luau"), PLUGIN)?;
    let mut server = Server::start_in(folder, threads, settings)?;
    server.run(
        ["scoreboard objectives add work dummy", "scoreboard players set runs work 0"]
            .map(Into::into),
    )?;
    Ok(server)
}

/// Each task has a cell of its own, on `hills`.
fn tasks_in_unloaded_cells(report: &mut Report) -> Result<()> {
    let mut server = start(report.threads, &["world.generator=hills"])?;
    server.run(["tick freeze".into()])?;
    let firsts = (0..TASKS).step_by(TASKS_PER_COMMAND);
    server.run(firsts.map(|first| format!("scatter {first} {TASKS_PER_COMMAND}")))?;
    server.run(["tick unfreeze".into()])?;

    let (mut logins, mut teleports) = (Vec::new(), Vec::new());
    for number in 1..=TRIES {
        let (walker, login_ms) = timed(|| Walkers::gather::<Terrane>(server.address, 1));
        let _walker = walker?;
        let (lines, teleport_ms) = timed(|| server.run([format!("tp bot0 -{number}000 120 0")]));
        ensure!(lines?.iter().any(|line| line.contains("Teleported")), "the teleport failed");
        logins.push(login_ms);
        teleports.push(teleport_ms);
        // The next login is far from all that is loaded.
        server.run([format!("tp bot0 -{number}000 120 5000"), "kick bot0".into()])?;
        sleep(Duration::from_secs(6));
    }
    let runs = runs(&mut server)?;
    report.note("tasks in unloaded cells that have run meanwhile", [runs as f64]);
    report.holds("they run, and most are still due", runs > 0 && runs < TASKS / 2);
    report.at_most("a login, ms, at worst", [logins.iter().copied().fold(0.0, f64::max)], 1000.0);
    report.at_most("a tp, ms, at worst", [teleports.iter().copied().fold(0.0, f64::max)], 1000.0);
    report.note("the server's peak MiB", [server.process.peak_mebibytes()?]);
    Ok(())
}

fn large_edit(report: &mut Report) -> Result<()> {
    let mut server = start(report.threads, &["world.generator=flat", "plugins.budget_ms=1000"])?;
    server.run(["forceload add 0 0".into(), format!("edit 0 {SECTIONS}")])?;
    let (done, edit_ms) = timed(|| {
        while runs(&mut server)? < SECTIONS {
            sleep(Duration::from_millis(20));
        }
        server.status()
    });
    report.note("an edit with a task for each of 75 sections, ms", [edit_ms]);
    let longest = done?.regions.iter().map(|region| region.p99).fold(0.0, f64::max);
    report.at_most("its longest tick, in tasks", [longest / (edit_ms / SECTIONS as f64)], 10.0);
    Ok(())
}

fn commands_on_all_mobs(report: &mut Report) -> Result<()> {
    let commands = ["tag @e add seen", "tp @e 32 -60 32", "kill @e"];
    let time = |mobs| -> Result<[f64; 3]> {
        let mut stepped = Stepped::open(GeneratorKind::Flat, 1)?;
        stepped.populate(vec![[0, 0]], mobs, -60.0)?;
        let answers = commands.map(|command| timed(|| stepped.world.command(command)));
        ensure!(answers.iter().all(|it| it.0.concat().contains(&mobs.to_string())), "{answers:?}");
        Ok(answers.map(|(_, ms)| ms))
    };
    let rounds = (0..5).map(|_| Ok([time(FEW_MOBS)?, time(8 * FEW_MOBS)?]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    for (at, command) in commands.iter().enumerate() {
        let ratios = rounds.iter().map(|[few, many]| many[at] / few[at]);
        report.at_most(&format!("{command}: 8 times the mobs, times the time"), ratios, 12.0);
    }
    Ok(())
}

fn runs(server: &mut Server) -> Result<usize> {
    let lines = server.run(["scoreboard players get runs work".into()])?;
    let score = |line: &String| line.split(" has ").nth(1)?.split(' ').next()?.parse().ok();
    lines.iter().find_map(score).ok_or_else(|| anyhow::anyhow!("no score: {lines:?}"))
}
