//! Walkers in groups among mobs, on `hills` with default settings. The floor follows, with as many
//! sockets and bytes.

use std::thread::sleep;

use anyhow::Result;

use super::groups::Groups;
use crate::floor;
use crate::report::{Report, median};
use crate::server::{Server, WINDOW};
use crate::walkers::{Bare, Terrane, Walkers};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 2000)]
    bots: u32,
    #[arg(long, default_value_t = 200)]
    groups: u32,
    #[arg(long, default_value_t = 50_000)]
    mobs: u32,
}

const WINDOWS: usize = 5;

pub fn run(&Options { bots, groups, mobs }: &Options, report: &mut Report) -> Result<()> {
    let (scene, mut server) = (Groups { bots, groups, mobs }, Server::start(report.threads, &[])?);
    let mut walkers = Walkers::gather::<Terrane>(server.address, bots)?;
    scene.scatter(&mut server)?;
    walkers.set_off();
    scene.summon(&mut server, None)?;
    server.settle()?;
    let (mut samples, mut lowest_tps) = (Vec::new(), f64::MAX);
    for _ in 0..WINDOWS {
        samples.push(walkers.sample(&server.process, || sleep(WINDOW))?);
        lowest_tps = lowest_tps.min(server.status()?.lowest_tps());
    }
    let status = server.status()?;
    report.note("regions", [status.regions.len() as f64]);
    report.note("chunks", [status.sum(|it| it.chunks).into()]);
    report.note("peak MiB", [server.process.peak_mebibytes()?]);
    report.note("MB a second", samples.iter().map(|it| it.bytes_per_second / 1e6));
    report.note("million updates a second", samples.iter().map(|it| it.updates_per_second / 1e6));
    report.note("cores", samples.iter().map(|it| it.cores));
    report.holds("every bot and mob is still there", scene.are_all_in(&status));
    report.at_least(
        "each bot's steps a second",
        samples.iter().map(|it| it.steps_per_second),
        19.5,
    );
    report.at_least("ticks a second, worst region and window", [lowest_tps], 19.5);
    let bytes = walkers.bytes_per_tick(&samples[WINDOWS / 2]);
    drop((walkers, server));

    let (process, address) = floor::start(bytes)?;
    let mut walkers = Walkers::join::<Bare>(address, bots)?;
    let floor = (0..3).map(|_| Ok(walkers.sample(&process, || sleep(WINDOW / 2))?.cores));
    let floor = floor.collect::<Result<Vec<_>>>()?;
    report.note("the floor: cores", floor.clone());
    let floor = median(floor);
    report.at_most("CPU, times the floor's", samples.iter().map(|it| it.cores / floor), 2.0);
    Ok(())
}
