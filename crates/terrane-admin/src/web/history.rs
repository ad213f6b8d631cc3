//! The last five minutes, so that the dashboard's charts begin before it was opened.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::Serialize;
use terrane_server::Server;
use terrane_server::report::{RegionLoad, Report};

use super::{health, process};

pub(super) const PERIOD: Duration = Duration::from_secs(1);
const KEPT: usize = 300;

#[derive(Default, Serialize)]
pub(super) struct History {
    ticks: VecDeque<Moment>,
    /// At most one for each period.
    saves: VecDeque<Save>,
    /// How many cores the process used in the last period.
    cores: Option<f64>,
    #[serde(skip)]
    last_cpu: Option<(Duration, Duration)>,
    #[serde(skip)]
    last_save: Option<Instant>,
    #[serde(skip)]
    failed_saves: u64,
}

/// Times are in seconds since the start, and lengths in milliseconds.
#[derive(Serialize)]
struct Moment {
    at: f32,
    mspt: f64,
    p99: f64,
    global: f64,
    /// Who had that p99, where and why.
    culprit: String,
}

#[derive(Default, Serialize)]
struct Save {
    at: f32,
    has_failed: bool,
    pause: f32,
    capture: f32,
    write: f32,
    bytes: u64,
}

impl History {
    pub(super) fn extend(&mut self, server: &Server, now: Duration) {
        let (report, at) = (Report::of(server.engine()), now.as_secs_f32());
        let (mspt, p99) =
            (health::worst(&report, |it| it.mspt), health::worst(&report, |it| it.p99));
        let (global, culprit) = (report.global.mspt, culprit(&report));
        push(&mut self.ticks, Moment { at, mspt, p99, global, culprit });

        let status = server.game().saves.status();
        if std::mem::replace(&mut self.failed_saves, status.failures) < status.failures {
            push(&mut self.saves, Save { at, has_failed: true, ..Save::default() });
        } else if let Some(last) = status.last
            && self.last_save.replace(last.finished) != Some(last.finished)
        {
            let [pause, capture, write] =
                [last.gate_wait, last.capture, last.write].map(|it| 1e3 * it.as_secs_f32());
            let bytes = last.stats.bytes;
            push(&mut self.saves, Save { at, has_failed: false, pause, capture, write, bytes });
        }

        let reading = process::cpu_time().map(|cpu| (now, cpu));
        let earlier = std::mem::replace(&mut self.last_cpu, reading);
        self.cores = reading.zip(earlier).map(|((now, cpu), (then, cpu_then))| {
            cpu.saturating_sub(cpu_then).div_duration_f64(now.saturating_sub(then).max(PERIOD / 2))
        });
    }
}

fn culprit(report: &Report) -> String {
    let slowest = report.regions.iter().max_by(|a, b| a.time.p99.total_cmp(&b.time.p99));
    let (who, time) = match slowest.filter(|it| it.time.p99 >= report.global.p99) {
        Some(RegionLoad { id, world, place: [x, z], time, .. }) => {
            (format!("region {id} at {x}, {z} in {world}"), time)
        }
        None => ("the global tick".into(), &report.global),
    };
    time.cause().map_or_else(|| who.clone(), |cause| format!("{who}: {cause}"))
}

fn push<T>(list: &mut VecDeque<T>, new: T) {
    if list.len() == KEPT {
        list.pop_front();
    }
    list.push_back(new);
}
