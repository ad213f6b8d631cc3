//! How much more a world ticks on several threads than on one: as many regions, and as one.
//!
//! The clock is stepped, so both sides do exactly the same ticks, as fast as they can. They
//! alternate, and each figure is the median of the rounds' ratios.

use std::sync::Barrier;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use terrane_regions::TICK;
use terrane_terrain::GeneratorKind;

use crate::report::Report;
use crate::stepped::{Stepped, grid};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 100_000)]
    mobs: usize,
}

/// Squares of 64×64 blocks, each with the same number of mobs.
const PLOTS: u32 = 256;
const ROUNDS: usize = 21;
const TICKS_PER_ROUND: u32 = 20;
/// Long enough for the mobs to land and start to wander.
const WARM_UP_TICKS: u32 = 100;

struct Side {
    stepped: Stepped,
    threads: usize,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let threads = report.threads;
    for (name, spacing, target) in [("256 regions", 10, 1.85), ("one region", 1, 1.7)] {
        let mut one = Side::new(1, spacing, options.mobs)?;
        let mut many = Side::new(threads, spacing, options.mobs)?;
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| [&one, &many].map(Side::milliseconds_per_tick)).collect();
        report.note(&format!("{name}: ms a tick on one thread"), rounds.iter().map(|it| it[0]));
        let speed_ups = rounds.iter().map(|[one, many]| one / many);
        report.at_least(&format!("{name}: speed-up on {threads}"), speed_ups.clone(), target);
        // Amdahl's law, solved for the serial share. So it holds every loss, such as waking a helper.
        let serial = |speed_up: f64| (threads as f64 / speed_up - 1.0) / (threads as f64 - 1.0);
        report.note(&format!("{name}: serial %"), speed_ups.map(|it| 100.0 * serial(it)));
        let is_same = one.places() == many.places();
        report.holds(&format!("{name}: both end with every mob in the same place"), is_same);
    }
    Ok(())
}

impl Side {
    fn new(threads: usize, spacing: i32, mobs: usize) -> Result<Self> {
        let mut stepped = Stepped::open(GeneratorKind::Hills, threads)?;
        stepped.populate(grid(PLOTS, spacing).collect(), mobs, 104.0)?;
        // Past the grace in which a due region is kept for its own worker, as under real load.
        stepped.world.clock().advance(TICK / 2);
        stepped.world.tick(WARM_UP_TICKS);
        Ok(Self { stepped, threads })
    }

    fn milliseconds_per_tick(&self) -> f64 {
        let (engine, clock) = (self.stepped.world.server().engine(), self.stepped.world.clock());
        let (in_step, started) = (Barrier::new(self.threads), Instant::now());
        thread::scope(|scope| {
            for worker in 0..self.threads {
                let in_step = &in_step;
                scope.spawn(move || {
                    for _ in 0..TICKS_PER_ROUND {
                        if in_step.wait().is_leader() {
                            clock.advance(TICK);
                        }
                        in_step.wait();
                        while engine.run_turn(worker) {}
                    }
                });
            }
        });
        1000.0 * started.elapsed().as_secs_f64() / f64::from(TICKS_PER_ROUND)
    }

    fn places(&mut self) -> Vec<[u64; 3]> {
        let mobs = self.stepped.world.run(async |global| global.find_mobs(None, |_| true).await);
        let places = mobs.expect("no time passes").into_iter().map(|mob| mob.info.pose.position);
        let mut places: Vec<_> = places.map(|at| [at.x, at.y, at.z].map(f64::to_bits)).collect();
        places.sort_unstable();
        places
    }
}
