//! Terrane's benchmarks. `docs/performance.md` has their methods and figures. Linux only.

mod allocations;
mod anvil;
mod bots;
mod floor;
mod process;
mod report;
mod server;
mod stepped;
mod valence;
mod walkers;
mod workloads;

use std::num::NonZero;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::report::Report;
use crate::workloads::*;

/// Runs the benchmark that is named, or all but `soak`. It exits 1 if a target is missed.
#[derive(Parser)]
#[command(name = "cargo xtask bench", bin_name = "cargo xtask bench")]
struct Arguments {
    /// Tick threads, and the side that is compared with one thread [default: every core]
    #[arg(long, global = true)]
    threads: Option<NonZero<usize>>,
    #[command(subcommand)]
    workload: Option<Workload>,
}

#[derive(Subcommand)]
enum Workload {
    /// Walkers in sight of each other, against Valence and a bare socket loop
    Crowd(crowd::Options),
    /// Walkers in groups among mobs, against a bare socket loop
    Spread(spread::Options),
    /// Bots that walk, build and chat, in groups among mobs
    Load(load::Options),
    /// Many threads against one, on many regions and on one
    Scaling(scaling::Options),
    /// Many threads against one, on one region of players who walk and build
    Builders(builders::Options),
    /// Thousands of regions with next to nothing in them
    Idle(idle::Options),
    /// Merging and splitting regions, with ten times the entities
    Reshape,
    /// A rush of joins and bots over new terrain, beside another region
    Rush,
    /// The timer wheel against a binary heap
    Timers,
    /// Encoding against bare bincode, and a full save and load on many threads against one
    Codec,
    /// What a save costs a running world
    Saves,
    /// The memory of a loaded chunk
    Chunks,
    /// A server with nobody on it, against Valence
    Empty,
    /// Ten times the entities, chunks and regions
    Growth,
    /// Reads on two threads, and writes among many holders
    Scoreboard,
    /// The cost of an event
    Plugins,
    /// A crowd beside busy regions, and healthy regions beside slow ones
    Sharing,
    /// A task on every mob, and the share of shared locks and the global tick in that work
    Tasks(tasks::Options),
    /// Logins beside 100,000 due tasks, a large edit, and commands on all mobs
    Backlog,
    /// The example `edit` against `fill`, on 1,000,000 blocks and through a crash
    Edit,
    /// Piped commands that alternate between regions
    Console,
    /// Importing a large world, against only inflating and parsing it
    Import,
    /// Copying a large world against a small one, idle copies, and copies with players
    Worlds,
    /// Playing bots beside thousands of junk connections
    Siege(siege::Options),
    /// Memory over a long time of coming and going
    Soak(soak::Options),
    #[command(hide = true)]
    Floor(floor::Options),
}

fn main() -> Result<ExitCode> {
    let Arguments { threads, workload } = Arguments::parse();
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit })?;
    let mut report =
        Report::new(threads.map_or_else(std::thread::available_parallelism, Ok)?.get());
    if let Some(workload) = workload {
        let matches = Arguments::command().get_matches();
        report.begin(matches.subcommand_name().unwrap_or_default());
        workload.run(&mut report)?;
    } else {
        let command = Arguments::command();
        let names = command.get_subcommands().filter(|it| !it.is_hide_set());
        for name in names.map(|it| it.get_name()).filter(|&name| name != "soak") {
            report.begin(name);
            let workload = Arguments::parse_from(["bench", name]).workload;
            if let Err(error) = workload.expect("it was named").run(&mut report) {
                report.holds(&format!("it runs to its end ({error:#})"), false);
            }
        }
    }
    Ok(report.finish())
}

impl Workload {
    fn run(self, report: &mut Report) -> Result<()> {
        match self {
            Self::Crowd(options) => crowd::run(&options, report),
            Self::Spread(options) => spread::run(&options, report),
            Self::Load(options) => load::run(&options, report),
            Self::Scaling(options) => scaling::run(&options, report),
            Self::Builders(options) => builders::run(&options, report),
            Self::Idle(options) => idle::run(&options, report),
            Self::Reshape => reshape::run(report),
            Self::Rush => rush::run(report),
            Self::Timers => timers::run(report),
            Self::Codec => codec::run(report),
            Self::Saves => saves::run(report),
            Self::Chunks => chunks::run(report),
            Self::Empty => empty::run(report),
            Self::Growth => growth::run(report),
            Self::Scoreboard => scoreboard::run(report),
            Self::Plugins => plugins::run(report),
            Self::Sharing => sharing::run(report),
            Self::Tasks(options) => tasks::run(&options, report),
            Self::Backlog => backlog::run(report),
            Self::Edit => edit::run(report),
            Self::Console => console::run(report),
            Self::Import => import::run(report),
            Self::Worlds => worlds::run(report),
            Self::Siege(options) => siege::run(&options, report),
            Self::Soak(options) => soak::run(&options, report),
            Self::Floor(options) => floor::serve(&options),
        }
    }
}
