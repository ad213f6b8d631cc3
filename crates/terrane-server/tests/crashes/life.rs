//! One world's lives: open it, check it, run a random schedule, cut the power.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use fastrand::Rng;
use futures::executor::block_on;
use tempfile::TempDir;
use terrane_data::{Text, Uuid};
use terrane_regions::{Cut, RegionId, TICK, Tickets};
use terrane_server::{Client, ClientInput, Game, ServerSettings, SteppedServer};
use terrane_store::sim::{Fault, SimDisk};
use terrane_store::{Options, SaveKind, Store};
use terrane_sync::Patience;
use terrane_terrain::GeneratorKind;
use terrane_view::ClientSink;

use crate::coins;
use crate::first_world::InFirstWorld;
use crate::herd;
use crate::ledger::{self, BODIES, BRIDGE, Ledger, PLAYERS, SPOTS};
use crate::moves::{self, Books};
use crate::power::PowerCut;

/// What a run of some length must have seen, or it proves little.
pub const EVENTS: [&str; 8] = [
    "acknowledged saves",
    "failed saves",
    "crashes that kept an unacknowledged save",
    "crashes that lost an unacknowledged save",
    "crashes during start-up",
    "crashes with coins in tasks",
    "saves that moved a token",
    "changes of regions during a save",
];
/// Somewhat more than a commit or a small compaction takes.
const DISK_OPERATIONS: u64 = 16;
/// Long enough for a cell that nobody needs to unload, or for a region to split.
const LONG_WAIT_TICKS: u32 = 90;

/// How often things have happened.
#[derive(Default)]
pub struct Tally(Mutex<BTreeMap<&'static str, u64>>);

pub struct History<'a> {
    random: Rng,
    tally: &'a Tally,
    disk: SimDisk,
    /// The last acknowledged save, then every later one that was tried.
    saves: Vec<Ledger>,
    /// For the files that are no part of the save.
    folder: TempDir,
}

struct Life {
    world: SteppedServer,
    books: Books,
    connections: [Option<ClientInput>; PLAYERS],
}

struct Save<'e> {
    cut: Cut<'e, Game>,
    instant: Ledger,
    regions: BTreeSet<RegionId>,
}

struct Deaf;

impl<'a> History<'a> {
    pub fn new(seed: u64, tally: &'a Tally) -> Self {
        let (random, folder) = (Rng::with_seed(seed), TempDir::new().unwrap());
        let mut history = Self { random, tally, disk: SimDisk::default(), saves: vec![], folder };
        let mut world = history.open_world();
        coins::mint(&mut world);
        world.run(herd::populate);
        history.saves.push(world.run(moves::populate));
        world.save().unwrap();
        history
    }

    pub fn run(mut self, crashes: u64) {
        let mut life = self.reopen();
        for _ in 0..crashes {
            self.disk = self.live(life).remains();
            self.tally.note("crashes");
            if self.random.u8(..8) == 0 {
                let power = self.schedule_power_cut();
                drop(self.open_store());
                self.disk = power.remains();
                self.tally.note("crashes during start-up");
            }
            life = self.reopen();
        }
    }

    fn reopen(&mut self) -> Life {
        let mut world = self.open_world();
        let age_ticks = world.server().game().shard.first_world().calendar().age_ticks;
        let connections = std::array::from_fn(|player| Some(join(&world, player)));
        world.tick(2);
        let found = world.run(async move |global| Ledger::read(&global, age_ticks).await);
        match self.saves.iter().position(|save| *save == found) {
            None => panic!("the world is\n{found:?}\nwhich is none of\n{:?}", self.saves),
            Some(0) if self.saves.len() == 1 => {}
            Some(0) => self.tally.note("crashes that lost an unacknowledged save"),
            Some(_) => self.tally.note("crashes that kept an unacknowledged save"),
        }
        world.run(herd::audit);
        if coins::audit(&mut world) > 0 {
            self.tally.note("crashes with coins in tasks");
        }
        self.saves = vec![found.clone()];
        Life { world, books: Books::new(found), connections }
    }

    fn live(&mut self, mut life: Life) -> PowerCut {
        let engine = life.world.server().engine().clone();
        let region_ids = || engine.regions().iter().map(|region| region.id).collect();
        let (mut save, mut power) = (None::<Save<'_>>, None::<PowerCut>);
        if self.random.bool() {
            // Checking the world has loaded every spot.
            life.world.tick(2 * LONG_WAIT_TICKS);
        }
        let lifespan = self.random.u32(..400);
        for age in 0.. {
            if power.as_ref().is_some_and(PowerCut::has_happened) {
                break;
            }
            let is_due = |power: &Option<_>| age >= lifespan && power.is_none();
            match self.random.u8(..100) {
                0..6 if save.is_none() => {
                    let age_ticks = engine.simulation().shard.age_ticks();
                    let instant = Ledger { age_ticks, ..life.books.open().clone() };
                    let is_routine = self.random.u8(..4) > 0;
                    let kind = if is_routine { SaveKind::Routine } else { SaveKind::Exact };
                    engine.simulation().store.set_save_kind(kind);
                    let cut = engine.cut(Patience::default()).unwrap();
                    save = Some(Save { cut, instant, regions: region_ids() });
                    if self.random.bool() {
                        // By chance alone, regions seldom merge before they have captured.
                        drop(Tickets::new(&engine, [ledger::chunk(BRIDGE).in_first().cell()]));
                        while life.world.step_background() {}
                    }
                }
                0..6 => {
                    let Some(save) = save.take_if(|save| save.cut.is_captured()) else { continue };
                    if save.regions != region_ids() {
                        self.tally.note("changes of regions during a save");
                    }
                    if is_due(&power) {
                        power = Some(self.schedule_power_cut());
                    }
                    self.commit(&engine.simulation().store, save, power.as_ref());
                }
                6..8 => {
                    if is_due(&power) {
                        power = Some(self.schedule_power_cut());
                    }
                    self.disk.advance_clock(Duration::from_secs(self.random.u64(..3600)));
                    let _ = self.on_unreliable_disk(|| engine.simulation().store.compact());
                }
                _ => life.play(&mut self.random),
            }
        }
        power.expect("a life ends with a power cut")
    }

    fn commit(&mut self, store: &Store, save: Save<'_>, power: Option<&PowerCut>) {
        if save.instant.tokens != self.saves[0].tokens {
            self.tally.note("saves that moved a token");
        }
        self.saves.push(save.instant);
        let is_done = self.on_unreliable_disk(|| store.commit(save.cut.report.epoch));
        if !is_done {
            self.tally.note("failed saves");
        } else if !power.is_some_and(PowerCut::has_happened) {
            self.tally.note("acknowledged saves");
            self.saves.drain(..self.saves.len() - 1);
        }
    }

    /// Says whether `work` succeeded, which it must unless the disk failed.
    fn on_unreliable_disk<T>(&mut self, work: impl FnOnce() -> terrane_store::Result<T>) -> bool {
        let at = self.disk.operations() + self.random.u64(..DISK_OPERATIONS);
        let fault = match self.random.u8(..6) {
            0 => Fault::Once(at),
            1 => Fault::From(at),
            _ => return work().map(|_| true).unwrap(),
        };
        self.disk.set_fault(fault);
        let outcome = work();
        self.disk.set_fault(Fault::None);
        outcome.is_ok()
    }

    fn schedule_power_cut(&mut self) -> PowerCut {
        PowerCut::after(self.random.u64(..DISK_OPERATIONS), &self.disk, self.random.u64(..))
    }

    fn open_store(&self) -> Store {
        let mut options = Options::default();
        (options.parallel, options.background_compaction) = (false, false);
        let disk = Arc::new(self.disk.clone());
        let store = Store::open_on(disk, terrane_records::registry(), options).unwrap();
        assert!(store.fall_back().is_none(), "a power cut must not look like damage");
        store
    }

    fn open_world(&self) -> SteppedServer {
        let mut settings = ServerSettings::new(self.folder.path());
        (settings.generator, settings.seed) = (GeneratorKind::Void, Some(0));
        settings.hold_tasks = true;
        SteppedServer::open_on_one_thread(self.open_store(), settings).unwrap()
    }
}

impl Life {
    /// Does one thing that has nothing to do with saving.
    fn play(&mut self, random: &mut Rng) {
        let (world, books) = (&mut self.world, self.books.clone());
        match random.u8(..112) {
            100.. => {
                let random = random.fork();
                world.spawn(async move |global| coins::stir(&global, random));
            }
            0..33 => _ = world.step_region(),
            33..60 => _ = world.step_global(),
            60..70 => _ = world.step_background(),
            70..78 => world.clock().advance(TICK),
            78..90 => {
                let random = random.fork();
                world.spawn(async move |global| moves::errand(global, books, random).await);
            }
            90..92 => {
                let (spot, is_forced) = (random.usize(..SPOTS.len()), random.u8(..4) == 0);
                world.spawn(async move |global| moves::force(&global, &books, spot, is_forced));
            }
            92..96 => {
                let player = random.usize(..PLAYERS);
                self.connections[player] = random.bool().then(|| join(world, player));
            }
            96..99 => world.tick(1),
            99 => world.tick(LONG_WAIT_TICKS),
        }
    }
}

impl Tally {
    pub fn count(&self, event: &str) -> u64 {
        self.0.lock().unwrap().get(event).copied().unwrap_or(0)
    }

    fn note(&self, event: &'static str) {
        *self.0.lock().unwrap().entry(event).or_default() += 1;
    }
}

impl fmt::Debug for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.lock().unwrap().fmt(f)
    }
}

impl ClientSink for Deaf {
    fn send(&self, _: Bytes) {}

    fn disconnect(&self, _: Text) {}
}

fn join(world: &SteppedServer, player: usize) -> ClientInput {
    let uuid = Uuid::from_u128(player as u128 + 1);
    let (client, input) = Client::new(uuid, BODIES[player], Default::default(), Arc::new(Deaf));
    block_on(world.server().join(client));
    input
}
