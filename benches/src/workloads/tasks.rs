//! A task on every mob: what a run costs, and how much of the work more cores could not share.

use std::fs;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use tempfile::TempDir;
use terrane_plugins::{Fault, Handler, Invocation, Manifest, Plugin, Schedule, Scope, Target};
use terrane_regions::TICK;
use terrane_script::{Limits, Script};
use terrane_server::{Global, Server, ServerSettings};
use terrane_sync::time_under_shared_locks;
use terrane_terrain::GeneratorKind;
use terrane_world::{Event, EventKind, Stored};

use crate::report::{Report, timed};
use crate::server::WINDOW;
use crate::stepped::{Stepped, grid, populate};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 256)]
    regions: u32,
    #[arg(long, default_value_t = 50_000)]
    mobs: usize,
}

const SPACING: i32 = 10;
const GROUND: f64 = -60.0;
const ROUNDS: usize = 9;
const TICKS_PER_ROUND: u32 = 10;
const WINDOWS: u32 = 3;
const AUTOSAVE: Duration = Duration::from_secs(5);

/// On starting it puts a task on each of these mobs, for every tick. Its own task `idle` does nothing.
struct Starter {
    mobs: Vec<Target>,
    task: &'static str,
    runs: u64,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    cost(options, report)?;
    shared_work(options, report)
}

fn cost(&Options { regions, mobs }: &Options, report: &mut Report) -> Result<()> {
    let mut sides = Vec::new();
    for has_tasks in [false, true] {
        let mut side = Stepped::open(GeneratorKind::Flat, 1)?;
        side.populate(grid(regions, SPACING).collect(), mobs, GROUND)?;
        if has_tasks {
            side.world.run(async |global| start(&global, "idle", u64::MAX).await)?;
        }
        side.world.tick(TICKS_PER_ROUND);
        sides.push(side);
    }
    let micros_per_run = (0..ROUNDS).map(|_| {
        let [bare, busy] = [0, 1].map(|at| timed(|| sides[at].world.tick(TICKS_PER_ROUND)).1);
        1000.0 * (busy - bare) / f64::from(TICKS_PER_ROUND) / mobs as f64
    });
    report.at_most("a repeating task whose call does nothing, µs", micros_per_run, 1.0);
    Ok(())
}

/// The server runs in this process, on its own threads and clock, with autosave and a Luau task.
fn shared_work(&Options { regions, mobs }: &Options, report: &mut Report) -> Result<()> {
    let folder = TempDir::new()?;
    fs::write(
        folder.path().join("luau.luau"),
        r#"require("@terrane").task("idle", function() end)"#,
    )?;
    let script = Script::load(folder.path(), "luau", Limits::default())?;
    let server = Server::open(ServerSettings {
        threads: report.threads,
        generator: GeneratorKind::Flat,
        ..ServerSettings::new(folder.path())
    })?;
    server.start(Some(AUTOSAVE), terrane_commands::built_in)?;
    let runs = (WINDOW * (WINDOWS + 2)).div_duration_f64(TICK) as u64;
    let begin = async move |global: Global| {
        populate(&global, grid(regions, SPACING).collect(), mobs, GROUND).await?;
        script.install(&global).map_err(|error| anyhow!(error))?;
        start(&global, "luau:idle", runs).await?;
        anyhow::Ok(global.shard().age_ticks())
    };
    let first_tick = server.on_global(begin).context("the server has halted")??;
    sleep(WINDOW);

    let (mut cores, mut locks, mut global) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..WINDOWS {
        let before = times()?;
        sleep(WINDOW);
        let after = times()?;
        let [in_regions, on_global, locked] = [0, 1, 2].map(|at| after[at] - before[at]);
        let work = in_regions + on_global;
        cores.push(work.div_duration_f64(WINDOW));
        locks.push(100.0 * locked.div_duration_f64(work));
        global.push(100.0 * on_global.div_duration_f64(work));
    }
    ensure!(server.engine().regions().len() == regions as usize, "the regions have merged");
    let game = server.game();
    while game.plugins.tasks.tally(&"starter".into()).pending > 0 {
        sleep(TICK / 2);
    }
    let ticks = game.shard.age_ticks() - first_tick;
    ensure!(game.plugins.tasks.tally(&"starter".into()).ran == mobs as u64, "tasks were lost");

    report.note("a Luau task on every mob: cores of tick work", cores);
    report.note("under shared locks, % of it", locks.clone());
    report.note("on the global tick, % of it", global.clone());
    report.at_most("both, % of it", locks.iter().zip(&global).map(|(a, b)| a + b), 1.0);
    let rate = 20.0 * runs as f64 / ticks as f64;
    report.at_least("runs in 20 ticks, of the task that has had fewest", [rate], 19.5);
    Ok(())
}

/// The CPU time of the threads that tick regions, that of the global tick, and the time under shared locks.
fn times() -> Result<[Duration; 3]> {
    let mut times = [Duration::ZERO, Duration::ZERO, time_under_shared_locks()];
    for thread in fs::read_dir("/proc/self/task")? {
        let path = thread?.path();
        let Ok(name) = fs::read_to_string(path.join("comm")) else { continue };
        let at = match name.trim().split('-').next() {
            Some("tick" | "helper") => 0,
            Some("global") => 1,
            _ => continue,
        };
        let stat = fs::read_to_string(path.join("schedstat"))?;
        times[at] += Duration::from_nanos(stat.split(' ').next().context("no time")?.parse()?);
    }
    Ok(times)
}

async fn start(global: &Global, task: &'static str, runs: u64) -> Result<()> {
    let mobs = global.find_mobs(None, |_| true).await?;
    // As with mobs that a plugin has spawned, the directory finds them.
    for mob in &mobs {
        let list = global.with_entity(mob, |it| {
            let directory = &it.game().shard.directory;
            if let terrane_world::EntityMut::Other(mob) = it.entity() {
                mob.make_findable(directory);
            }
        });
        list.await?;
    }
    let mobs = mobs.iter().map(|mob| Target::Mob(mob.info.uuid)).collect();
    let on_start = Handler {
        kind: EventKind::Start,
        priority: 0.0,
        fails_closed: false,
        sees_cancelled: false,
    };
    let manifest = Manifest {
        name: "starter".into(),
        handlers: vec![on_start],
        tasks: vec!["idle".into()],
        ..Manifest::default()
    };
    let starter = Arc::new(Starter { mobs, task, runs });
    global.plugins().install(global, manifest, starter).map_err(|error| anyhow!(error))
}

impl Plugin for Starter {
    fn handle(&self, _: usize, scope: &mut Scope<'_>, _: &mut Event) -> Result<(), Fault> {
        for &mob in &self.mobs {
            let schedule = Schedule {
                on: Some(mob),
                every: Some(1),
                count: Some(self.runs),
                ..Schedule::default()
            };
            scope.schedule(self.task, &Value::Null, schedule)?;
        }
        Ok(())
    }

    fn run_task(
        &self,
        _: usize,
        _: &mut Scope<'_>,
        _: &Stored,
        _: Option<&str>,
    ) -> Result<(), Fault> {
        Ok(())
    }

    fn run_command(&self, _: usize, _: &mut Scope<'_>, _: &mut Invocation) -> Result<(), Fault> {
        Err("it has no commands".into())
    }

    fn cpu_time(&self) -> Duration {
        Duration::ZERO
    }
}
