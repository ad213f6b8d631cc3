//! `/metrics`. The names are public. Regions come and go, so no label holds a region's id.

use std::fmt;
use std::time::Duration;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, text};
use prometheus_client::metrics::MetricType::{self, Counter, Gauge};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::registry::Registry;
use terrane_plugins::{PluginReport, PluginStatus};
use terrane_regions::Lane;
use terrane_server::Backlog;
use terrane_server::Server;
use terrane_server::report::{RegionLoad, Report};

use super::{health, process};

#[derive(Debug, Default)]
struct Scrape(Vec<Metric>);

#[derive(Debug)]
struct Metric {
    kind: MetricType,
    /// Without the prefix, and without a counter's `_total`.
    name: &'static str,
    help: &'static str,
    label: Option<&'static str>,
    /// With the label's value.
    values: Vec<(String, f64)>,
}

pub(super) fn scrape(server: &Server, uptime: Duration) -> String {
    let mut scrape = Scrape::default();
    scrape.process(server, uptime);
    scrape.ticks(server);
    scrape.saves(server);
    scrape.plugins(&server.game().plugins.reports());
    let (mut registry, mut out) = (Registry::with_prefix("terrane"), String::new());
    registry.register_collector(Box::new(scrape));
    text::encode(&mut out, &registry).expect("a string takes any text");
    out
}

impl Scrape {
    fn process(&mut self, server: &Server, uptime: Duration) {
        let version = vec![(env!("CARGO_PKG_VERSION").into(), 1.0)];
        self.family(Gauge, "build_info", "Always 1", "version", version);
        self.gauge("uptime_seconds", "The time since the server started", uptime.as_secs_f64());
        let is_healthy = health::problem(server.game()).is_none();
        self.gauge("healthy", "1 if /healthz answers 200", f64::from(is_healthy));
        let cpu = process::cpu_time().map(|time| time.as_secs_f64());
        self.single(Counter, "process_cpu_seconds", "CPU time of all threads", cpu);
        let memory = process::resident_bytes().map(|bytes| bytes as f64);
        self.gauge("process_resident_memory_bytes", "Memory in use", memory);
    }

    fn ticks(&mut self, server: &Server) {
        let (report, game) = (Report::of(server.engine()), server.game());
        let sum =
            |of: fn(&RegionLoad) -> usize| report.regions.iter().map(of).sum::<usize>() as f64;
        self.gauge("players", "Players online", game.shard.players().len() as f64);
        self.gauge("entities", "Loaded entities, players included", sum(|it| it.entities));
        self.gauge("chunks", "Loaded chunks", sum(|it| it.chunks));
        self.gauge("worlds", "Worlds, loaded or not", game.shard.worlds().len() as f64);
        self.gauge("regions", "Regions", sum(|_| 1));
        let slow = sum(|it| matches!(it.thread, Lane::Slow(_)).into());
        self.gauge("slow_regions", "Regions whose ticks overrun", slow);
        let stuck = sum(|it| (it.time.stuck_seconds > 0).into());
        self.gauge("stuck_regions", "Regions that have been in one step for 5 s", stuck);
        let Backlog { loads, tasks } = Backlog::of(server.engine());
        let load_delay = loads.map(|(_, waited)| waited).unwrap_or_default().as_secs_f64();
        self.gauge(
            "load_delay_seconds",
            "How long a cell has waited to load, from 1 s up",
            load_delay,
        );
        let task_delay = tasks.unwrap_or_default().as_secs_f64();
        self.gauge("task_delay_seconds", "How long due tasks wait, from 1 s up", task_delay);
        self.gauge("worst_tps", "The lowest ticks a second", health::worst_tps(&report));
        let mean = health::worst(&report, |it| it.mspt) / 1e3;
        self.gauge("worst_tick_seconds", "The highest mean tick time", mean);
        let p99 = health::worst(&report, |it| it.p99) / 1e3;
        self.gauge("worst_tick_p99_seconds", "The highest 99th percentile of tick time", p99);
        self.gauge("global_tps", "The global tick's ticks a second", report.global.tps);
        self.gauge("global_tick_seconds", "The global tick's mean time", report.global.mspt / 1e3);
        let loads = health::thread_loads(&report, game.settings.threads);
        self.family(Gauge, "thread_load", "The part of the time spent at work", "thread", loads);
    }

    fn saves(&mut self, server: &Server) {
        let game = server.game();
        let (status, newest) = (game.saves.status(), game.store.summary());
        self.single(Counter, "saves", "Saves that succeeded", status.successes as f64);
        self.single(Counter, "save_failures", "Saves that failed", status.failures as f64);
        let age = newest.saved_at.map(|at| at.elapsed().unwrap_or_default().as_secs_f64());
        self.gauge("save_age_seconds", "The age of the newest save", age);
        let took = status.last.map(|it| (it.gate_wait + it.capture + it.write).as_secs_f64());
        self.gauge("save_duration_seconds", "How long the last save took", took);
        let pause = status.last.map(|it| it.gate_wait.as_secs_f64());
        self.gauge("save_pause_seconds", "How long the last save held the ticks up", pause);
        self.gauge("save_size_bytes", "The size of the newest save", newest.bytes as f64);
        let unsaved = game.store.pending_bytes() as f64;
        self.gauge("unsaved_bytes", "Changes that wait in memory for a save", unsaved);
    }

    fn plugins(&mut self, plugins: &[PluginReport]) {
        let mut each = |kind, name, help, value: fn(&PluginReport) -> f64| {
            let values = plugins.iter().map(|it| (it.name.to_string(), value(it)));
            self.family(kind, name, help, "plugin", values.collect());
        };
        each(Gauge, "plugin_running", "1 if it runs", |it| {
            f64::from(it.status == PluginStatus::Running)
        });
        each(Counter, "plugin_cpu_seconds", "Its CPU time", |it| it.cpu_time.as_secs_f64());
        each(Counter, "plugin_errors", "Its callbacks that failed", |it| it.errors as f64);
        each(Gauge, "plugin_pending_tasks", "Its tasks that wait", |it| it.tasks.pending as f64);
    }

    fn gauge(&mut self, name: &'static str, help: &'static str, value: impl Into<Option<f64>>) {
        self.single(Gauge, name, help, value);
    }

    fn single(
        &mut self,
        kind: MetricType,
        name: &'static str,
        help: &'static str,
        value: impl Into<Option<f64>>,
    ) {
        let values = value.into().map(|value| (String::new(), value)).into_iter().collect();
        self.0.push(Metric { kind, name, help, label: None, values });
    }

    fn family(
        &mut self,
        kind: MetricType,
        name: &'static str,
        help: &'static str,
        label: &'static str,
        values: Vec<(String, f64)>,
    ) {
        self.0.push(Metric { kind, name, help, label: Some(label), values });
    }
}

impl Collector for Scrape {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        for Metric { kind, name, help, label, values } in &self.0 {
            let mut metric = encoder.encode_descriptor(name, help, None, *kind)?;
            for (key, value) in values {
                let labels = Vec::from_iter(label.map(|label| (label, key.as_str())));
                let mut line = metric.encode_family(&labels)?;
                match kind {
                    Counter => ConstCounter::new(*value).encode(line)?,
                    _ => line.encode_gauge(value)?,
                }
            }
        }
        Ok(())
    }
}
