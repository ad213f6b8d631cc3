//! The few figures that sum up a whole shard.

use std::collections::BTreeMap;

use terrane_regions::Lane;
use terrane_server::report::{Load, Report};
use terrane_server::{Backlog, Game};
use terrane_sync::Who;

const FAILED_SAVES_TO_ALARM: u64 = 3;
/// A region with fewer ticks than this has no rate to speak of yet, unless it is slow.
const SETTLING_TICKS: u64 = 20;

/// Why the shard as a whole is unwell, in words that anybody may read. One slow region is no reason.
pub(super) fn problem(game: &Game) -> Option<&'static str> {
    if game.profiler.stuck_for(Who::Global).is_some() {
        Some("The global tick is stuck")
    } else if game.saves.status().failure.is_some_and(|failure| failure.is_loss()) {
        Some("The save lacks records")
    } else if game.saves.status().failures_in_a_row >= FAILED_SAVES_TO_ALARM {
        Some("Saves keep failing")
    } else {
        None
    }
}

/// What `/healthz` says of a shard that is well. Work that queues is no reason to restart it.
pub(super) fn all_clear(backlog: Backlog) -> &'static str {
    match (backlog.loads, backlog.tasks) {
        (None, None) => "ok",
        (Some(_), None) => "ok, but loads are queueing",
        (None, Some(_)) => "ok, but tasks are queueing",
        (Some(_), Some(_)) => "ok, but loads and tasks are queueing",
    }
}

/// Of the regions and the global tick.
pub(super) fn worst_tps(report: &Report) -> f64 {
    let regions = report.regions.iter();
    let settled =
        regions.filter(|it| it.time.ticks >= SETTLING_TICKS || matches!(it.thread, Lane::Slow(_)));
    settled.map(|it| it.time.tps).fold(report.global.tps, f64::min)
}

/// The highest of a figure among the regions and the global tick.
pub(super) fn worst(report: &Report, figure: fn(&Load) -> f64) -> f64 {
    report.regions.iter().map(|it| figure(&it.time)).fold(figure(&report.global), f64::max)
}

/// The load of `global`, each `tick-N`, and all slow regions together as `slow`, in threads.
pub(super) fn thread_loads(report: &Report, workers: usize) -> Vec<(String, f64)> {
    let mut loads = BTreeMap::from_iter((0..workers).map(|worker| (worker, 0.0)));
    let mut slow = 0.0;
    for region in &report.regions {
        *match region.thread {
            Lane::Worker(worker) => loads.entry(worker).or_default(),
            Lane::Slow(_) => &mut slow,
        } += region.time.load;
    }
    let workers = loads.into_iter().map(|(worker, load)| (Lane::Worker(worker).to_string(), load));
    let global = ("global".into(), report.global.load);
    [global].into_iter().chain(workers).chain([("slow".into(), slow)]).collect()
}
