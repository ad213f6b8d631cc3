//! All that the page shows, as the `State` of `page/state.d.ts`. Only the page may rely on it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use terrane_plugins::{PluginReport, PluginStatus};
use terrane_regions::CellPos;
use terrane_server::Backlog;
use terrane_server::report::Report;
use terrane_world::CELL_BLOCKS;

use super::history::History;
use super::{Site, health, process};

/// The parts that can be large are not built as a [`Value`] first.
#[derive(Serialize)]
struct State<'a> {
    #[serde(flatten)]
    summary: Value,
    #[serde(flatten)]
    report: Report,
    causes: BTreeMap<u64, String>,
    shapes: BTreeMap<u64, Vec<[i32; 3]>>,
    worlds: Vec<String>,
    players: Vec<(String, i32, i32, String)>,
    history: &'a History,
}

pub(super) fn state(site: &Site) -> String {
    let (engine, game) = (site.server.engine(), site.server.game());
    let (report, shapes, saves) = (Report::of(engine), engine.shapes(), game.saves.status());
    let (tempo, saved_at) = (engine.tempo(), game.store.summary().saved_at);
    let unsaved_bytes = game.store.pending_bytes();
    let backlog = Backlog::of(engine);
    let summary = json!({
        "motd": site.settings.motd,
        "version": env!("CARGO_PKG_VERSION"),
        "uptime": site.started.elapsed().as_secs_f32(),
        "problem": health::problem(game),
        "is_frozen": tempo.is_frozen,
        "wanted_tps": 1.0 / tempo.period.as_secs_f64(),
        "cell_blocks": CELL_BLOCKS,
        "worst_tps": health::worst_tps(&report),
        "global_cause": report.global.cause(),
        "threads": health::thread_loads(&report, game.settings.threads),
        "memory_bytes": process::resident_bytes(),
        "save_age": saved_at.map(|at| at.elapsed().unwrap_or_default().as_secs_f32()),
        "save_failure": saves.failure.map(|why| why.to_string()),
        "failed_saves": saves.failures_in_a_row,
        "excess_unsaved_bytes": (unsaved_bytes > game.settings.max_unsaved_bytes).then_some(unsaved_bytes),
        "has_autosave": site.settings.has_autosave,
        "is_safe_mode": site.settings.is_safe_mode,
        "is_host_late": game.profiler.is_host_late(),
        "queued_loads": backlog.loads.map(|(cells, waited)| (cells, waited.as_secs_f32())),
        "task_delay": backlog.tasks.map(|late_by| late_by.as_secs_f32()),
        "is_saving_off": saves.off_since.is_some(),
        "plugins": Vec::from_iter(game.plugins.reports().into_iter().map(plugin)),
    });
    let players = game.shard.players().into_iter().map(|player| {
        let at = player.entity().info.location().block();
        (player.name.to_string(), at.pos.x, at.pos.z, game.shard.world_name(at.world).to_string())
    });
    let state = State {
        summary,
        causes: report.regions.iter().filter_map(|it| Some((it.id, it.time.cause()?))).collect(),
        shapes: shapes.into_iter().map(|(id, cells)| (id.0, runs(cells))).collect(),
        worlds: game.shard.worlds().iter().map(|world| world.name.to_string()).collect(),
        players: players.collect(),
        history: &site.history.lock(),
        report,
    };
    serde_json::to_string(&state).expect("every key is a string or a number")
}

fn plugin(report: PluginReport) -> Value {
    let status = match report.status {
        PluginStatus::Running => "running",
        PluginStatus::Disabled => "disabled",
        PluginStatus::SwitchedOff => "switched off",
        PluginStatus::Broken => "broken",
    };
    json!({
        "name": report.name,
        "status": status,
        "cpu_seconds": report.cpu_time.as_secs_f32(),
        "errors": report.errors,
        "parked_tasks": report.tasks.parked,
        "has_failed_to_load": report.load_error.is_some(),
        "error": report.load_error.or(report.last_error),
    })
}

/// The x and z of the first cell, and the length, of each eastward run of cells.
fn runs(mut cells: Vec<CellPos>) -> Vec<[i32; 3]> {
    cells.sort_unstable_by_key(|cell| (cell.z, cell.x));
    let runs = cells.chunk_by(|west, east| west.offset(1, 0) == *east);
    runs.map(|run| [run[0].x, run[0].z, run.len() as i32]).collect()
}
