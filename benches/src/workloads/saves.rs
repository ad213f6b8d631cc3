//! What saving costs a running world of 100 regions, against stopping the world to do it.
//!
//! The mobs have no AI, so that the benchmark decides exactly which have changed. To stop the
//! world, and to count a save's CPU time without the ticks', it pauses the world's clock.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::executor::block_on;
use parking_lot::Mutex;
use tempfile::TempDir;
use terrane_data::{ChunkPos, EntityType, Vec3, WorldId};
use terrane_regions::{Clock, TICK};
use terrane_rules::operations::summon;
use terrane_server::{Server, ServerSettings};
use terrane_store::{Options, Store};
use terrane_sync::Patience;
use terrane_world::{ChunkLocation, MobSpec};

use crate::allocations;
use crate::process::own_cpu_time;
use crate::report::Report;
use crate::server::WINDOW;

const REGIONS: i32 = 100;
const MOBS_PER_REGION: i32 = 10_000;
const ROUNDS: usize = 7;

struct Shard {
    world: Server,
    regions: i32,
    clock: Arc<Stopwatch>,
    _folder: TempDir,
}

/// The time so far, and since when more has been passing.
#[derive(Default)]
struct Stopwatch(Mutex<(Duration, Option<Instant>)>);

/// A save of a world that is standing still.
struct StillSave {
    encode_ms: f64,
    whole_ms: f64,
    cpu_ms: f64,
    bytes: f64,
    allocations_in_capture: f64,
}

/// A save of a world that goes on ticking.
struct LiveSave {
    pause_ms: f64,
    longest_gap_ms: f64,
    lowest_tps: f64,
}

pub fn run(report: &mut Report) -> Result<()> {
    let threads = report.threads;
    let (large, small) = (Shard::new(REGIONS, threads)?, Shard::new(REGIONS / 10, threads)?);
    let mut still = Vec::new();
    for _ in 0..ROUNDS {
        still.push([large.save_still(1)?, large.save_still(100)?, small.save_still(1)?]);
    }
    let full = |figure: fn(&StillSave) -> f64| still.iter().map(move |round| figure(&round[0]));
    let ratio = |top: usize, bottom: usize, figure: fn(&StillSave) -> f64| {
        still.iter().map(move |round| figure(&round[top]) / figure(&round[bottom]))
    };
    let percent = |figure| ratio(1, 0, figure).map(|share| 100.0 * share);
    report.note("stopping the world: ms to encode", full(|save| save.encode_ms));
    report.note("stopping the world: ms until it is on disk", full(|save| save.whole_ms));
    report.note("stopping the world: MB", full(|save| save.bytes / 1e6));
    report.at_most("1% changed, % of a full save's CPU time", percent(|save| save.cpu_ms), 3.0);
    report.at_most("1% changed, % of a full save's bytes", percent(|save| save.bytes), 3.0);
    let allocations = full(|save| save.allocations_in_capture);
    report.at_most("allocations in capturing every mob", allocations, REGIONS.into());
    report.at_most("ten times the world, times the time", ratio(0, 2, |save| save.whole_ms), 11.0);

    let encode_ms = crate::report::median(full(|save| save.encode_ms));
    for (changed, every) in [("1%", 100), ("all", 1)] {
        let live = (0..ROUNDS).map(|_| large.save_live(every)).collect::<Result<Vec<_>>>()?;
        let pauses = live.iter().map(|save| save.pause_ms);
        let gap_ms = live.iter().map(|save| save.longest_gap_ms).fold(0.0, f64::max);
        let tps = live.iter().map(|save| save.lowest_tps).fold(f64::MAX, f64::min);
        let name = format!("running, {changed} changed");
        report.note(&format!("{name}: ms of gate wait and longest capture"), pauses.clone());
        report.note(&format!("{name}: ms of the longest gap between ticks"), [gap_ms]);
        report.note(&format!("{name}: ticks a second, worst region"), [tps]);
        if every == 1 {
            let shares = pauses.map(|pause_ms| 100.0 * pause_ms / encode_ms);
            report.at_most("that pause, % of stopping the world to encode", shares, 10.0);
        } else {
            report.holds("no region misses a tick", gap_ms < milliseconds(2 * TICK));
        }
    }
    drop((large, small));
    super::wandering::run(report)
}

impl Shard {
    fn new(regions: i32, threads: usize) -> Result<Self> {
        let (folder, clock) = (TempDir::new()?, Arc::new(Stopwatch::default()));
        let mut options = Options::default();
        options.background_compaction = false;
        let store = Store::open(folder.path(), terrane_records::registry(), options)?;
        let settings =
            ServerSettings { threads, clock: clock.clone(), ..ServerSettings::new(folder.path()) };
        let world = Server::open_on(store, settings)?;
        world.start(None, terrane_commands::built_in)?;
        clock.set_running(true);
        let populate = world.on_global(async move |global| {
            for chunk in (0..regions).map(chunk_of) {
                global.set_forced(chunk, true);
                global.load(chunk).await?;
                let summoned = global.at(chunk, move |region| {
                    let (pig, mut random) = (
                        EntityType::from_name("pig").expect("there are pigs"),
                        fastrand::Rng::with_seed(1),
                    );
                    (0..MOBS_PER_REGION).try_for_each(|_| {
                        let offset = Vec3::new(random.f64() * 64.0, 0.0, random.f64() * 64.0);
                        let spec = MobSpec::new(pig, chunk.pos.block(0, -60, 0).corner() + offset);
                        summon(region, MobSpec { no_ai: true, ..spec }).map(drop)
                    })
                });
                summoned.await??;
            }
            anyhow::Ok(())
        });
        populate.context("the world halted")??;
        block_on(world.game().saves.save())?;
        clock.set_running(false);
        Ok(Self { world, regions, clock, _folder: folder })
    }

    /// Marks one mob in `every` as changed.
    fn change(&self, every: usize) -> Result<()> {
        let regions = self.regions;
        let change = self.world.on_global(async move |global| {
            for chunk in (0..regions).map(chunk_of) {
                let mut is_chosen = (0..every).map(|n| n == 0).cycle();
                let edit = move |mob: &mut terrane_server::EntityContext<'_, '_>| {
                    if is_chosen.next() == Some(true) {
                        mob.entity().tags_mut();
                    }
                };
                global.with_each_mob(chunk, edit).await?;
            }
            anyhow::Ok(())
        });
        change.context("the world halted")?
    }

    fn save_still(&self, every: usize) -> Result<StillSave> {
        let store = &self.world.game().store;
        store.compact()?;
        self.change(every)?;
        let (started, cpu_before) = (Instant::now(), own_cpu_time());
        let (cut, allocated) = allocations::count(|| {
            let cut = self.world.engine().cut(Patience::default())?;
            ensure!(cut.wait(), "the world halted");
            Ok(cut)
        });
        let (cut, encode_ms) = (cut?, milliseconds(started.elapsed()));
        let stats = store.commit(cut.report.epoch)?;
        ensure!(
            stats.records - 1 == (self.regions * MOBS_PER_REGION) as usize / every,
            "{stats:?}"
        );
        Ok(StillSave {
            encode_ms,
            whole_ms: milliseconds(started.elapsed()),
            cpu_ms: milliseconds(own_cpu_time() - cpu_before),
            bytes: stats.bytes as f64,
            allocations_in_capture: allocated.calls as f64,
        })
    }

    fn save_live(&self, every: usize) -> Result<LiveSave> {
        self.world.game().store.compact()?;
        self.change(every)?;
        self.clock.set_running(true);
        let started = Instant::now();
        sleep(WINDOW / 2);
        let report = block_on(self.world.game().saves.save())?;
        sleep(WINDOW.saturating_sub(started.elapsed()));
        self.clock.set_running(false);
        let rates =
            Vec::from_iter(self.world.engine().regions().into_iter().map(|region| region.rate));
        Ok(LiveSave {
            pause_ms: milliseconds(report.gate_wait + report.longest_capture),
            longest_gap_ms: milliseconds(
                rates.iter().map(|rate| rate.longest_gap).max().unwrap_or_default(),
            ),
            lowest_tps: rates.iter().map(|rate| rate.tps).fold(f64::MAX, f64::min),
        })
    }
}

impl Stopwatch {
    fn set_running(&self, is_running: bool) {
        let (so_far, since) = &mut *self.0.lock();
        *so_far += since.map_or(Duration::ZERO, |since| since.elapsed());
        *since = is_running.then(Instant::now);
    }
}

impl Clock for Stopwatch {
    fn now(&self) -> Duration {
        let (so_far, since) = &*self.0.lock();
        *so_far + since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

fn chunk_of(region: i32) -> ChunkLocation {
    ChunkLocation::new(WorldId::OVERWORLD, ChunkPos::new(region % 10 * 40, region / 10 * 40))
}

fn milliseconds(time: Duration) -> f64 {
    1000.0 * time.as_secs_f64()
}
