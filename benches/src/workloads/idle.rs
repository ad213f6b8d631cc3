//! Regions of one cell each. Their scheduling is measured alone, by a game that does nothing, and then
//! as part of the whole server, with a wandering pig in each region and autosave on.

use std::sync::Arc;
use std::thread::sleep;

use anyhow::Result;
use terrane_regions::{
    Cell, CellPos, Engine, EngineSettings, Journal, Load, RegionContext, Simulation, SystemClock,
    Threads, Tick, Tickets,
};
use terrane_sync::{Epoch, Gate};

use crate::process::own_cpu_time;
use crate::report::{Report, timed};
use crate::server::{Server, WINDOW};
use crate::stepped::grid;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 5000)]
    regions: u32,
}

const WINDOWS: usize = 3;

struct Nothing;

pub fn run(&Options { regions }: &Options, report: &mut Report) -> Result<()> {
    scheduling(regions, report)?;
    let mut server = Server::start(report.threads, &["world.generator=flat"])?;
    server.run(grid(regions, 320).flat_map(|[x, z]| {
        [format!("forceload add {x} {z}"), format!("summon pig {} -60 {}", x + 32, z + 32)]
    }))?;
    sleep(WINDOW);
    let cores = (0..WINDOWS).map(|_| server.process.cores_over(WINDOW));
    report.note("the whole server: cores", cores.collect::<Result<Vec<_>>>()?);
    let status = server.status()?;
    report.holds("the whole server: each is a region", status.regions.len() == regions as usize);
    report.at_least("the whole server: ticks a second, worst region", [status.lowest_tps()], 19.5);
    Ok(())
}

fn scheduling(regions: u32, report: &mut Report) -> Result<()> {
    let (clock, gate) = (Arc::new(SystemClock::default()), Arc::new(Gate::new()));
    let settings = EngineSettings { workers: report.threads, helpers: 0, clock, gate };
    let engine = Engine::new(Nothing, settings)?;
    let _threads = Threads::start(&engine, |crash| panic!("{}", crash.message))?;
    // One by one, so that their deadlines are spread over the tick as a real map's are.
    let _tickets = Vec::from_iter(grid(regions, 5).map(|[x, z]| {
        sleep(WINDOW / 10 / regions);
        Tickets::new(&engine, [CellPos { world: 0, x, z }])
    }));
    sleep(WINDOW);
    let cores = (0..WINDOWS).map(|_| {
        let (before, ((), ms)) = (own_cpu_time(), timed(|| sleep(WINDOW)));
        1000.0 * (own_cpu_time() - before).as_secs_f64() / ms
    });
    report.at_most("scheduling alone: cores", cores, 0.15);
    let on_time = engine.regions().iter().filter(|region| region.rate.tps >= 19.5).count();
    report.holds("scheduling alone: each is a region, and on time", on_time == regions as usize);
    Ok(())
}

impl Simulation for Nothing {
    type Cell = ();
    type Message = ();
    type Census = ();
    type Journal = Self;

    fn journal(&self) -> &Self {
        self
    }

    fn load(&self, load: Load<Self>) {
        load.finish(());
    }

    fn tick(&self, _: &mut RegionContext<'_, Self>, _: Tick) {}

    fn handle(&self, _: &mut RegionContext<'_, Self>, _: CellPos, (): ()) {}

    fn capture_cell(&self, _: &mut Cell<Self>, _: Epoch, (): &mut ()) {}

    fn capture_message(&self, _: CellPos, (): &mut (), _: Epoch, (): &mut ()) {}
}

impl Journal for Nothing {
    type Heap = ();

    fn capture(&self, fill: impl FnOnce(&mut ())) {
        fill(&mut ());
    }

    fn depart(&self, _: Epoch, fill: impl FnOnce(&mut ())) {
        fill(&mut ());
    }
}
