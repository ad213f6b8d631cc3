//! The engine as any thread sees it: send to a cell, ask every region, read reports.

use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::Duration;

use terrane_sync::shim::atomic::AtomicBool;
use terrane_sync::shim::{Condvar, Mutex};
use terrane_sync::{Gate, Slot};

use crate::activity::{Roster, Sighting};
use crate::doorbell::Doorbell;
use crate::region_table::{Next, RegionTable, Runner};
use crate::stats::TickLog;
use crate::{
    CellPos, Clock, PhasePool, RegionId, RegionReport, Simulation, Survey, Tempo, TickRate,
    Tickets, lower_own_priority, turn,
};

/// How many regions a report looks at before it lets the tick threads have the region table.
const REPORT_BATCH: usize = 128;

/// Runs a [`Simulation`] in regions. It does nothing until [`Threads`](crate::Threads) drive it, or
/// a caller steps it with [`run_turn`](Self::run_turn).
pub struct Engine<S: Simulation> {
    simulation: S,
    clock: Arc<dyn Clock>,
    pub(crate) workers: usize,
    pub(crate) gate: Arc<Gate>,
    pub(crate) table: Mutex<RegionTable<S>>,
    pub(crate) all_captured: Condvar,
    pub(crate) saving: AtomicBool,
    pub(crate) phase_pool: PhasePool,
    pub(crate) slow_phase_pool: PhasePool,
    pub(crate) global_bell: Arc<Doorbell>,
    pub(crate) global_log: Mutex<TickLog>,
    pub(crate) roster: Roster,
}

/// What an [`Engine`] is made from.
pub struct EngineSettings {
    /// How many regions tick at once, the slow lane aside.
    pub workers: usize,
    /// How many threads lend hands to a region's parallel phases.
    pub helpers: usize,
    /// Where deadlines get their time from.
    pub clock: Arc<dyn Clock>,
    /// A gate that has never been cut, shared with whatever else takes part in saves.
    pub gate: Arc<Gate>,
}

/// A cell that is waiting for its contents.
#[must_use = "the cell stays unloaded until this is finished"]
pub struct Load<S: Simulation> {
    engine: Weak<Engine<S>>,
    cell: CellPos,
}

/// Room for one message in a loaded cell, which stays loaded meanwhile.
pub struct Reservation<'a, S: Simulation> {
    engine: &'a Engine<S>,
    cell: CellPos,
    slot: Slot<S::Message>,
}

/// Why a cell takes no message now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// Its mailbox is full.
    #[error("the region there is too busy; try again")]
    Busy,
    /// It is not loaded.
    #[error("that position is not loaded")]
    NotLoaded,
}

impl<S: Simulation> Engine<S> {
    /// An engine with no cells. Fails only if the helpers' threads cannot start.
    pub fn new(simulation: S, settings: EngineSettings) -> std::io::Result<Arc<Self>> {
        let EngineSettings { workers, helpers, clock, gate } = settings;
        assert!(workers > 0, "an engine needs a worker");
        let global_bell = Doorbell::new();
        Ok(Arc::new(Self {
            simulation,
            workers,
            gate,
            table: Mutex::new(RegionTable::new(workers, global_bell.clone())),
            all_captured: Condvar::new(),
            saving: AtomicBool::new(false),
            phase_pool: PhasePool::new("helper", helpers, || ())?,
            slow_phase_pool: PhasePool::new("slow-helper", helpers, lower_own_priority)?,
            global_bell,
            global_log: Mutex::new(TickLog::new(clock.now())),
            roster: Roster::default(),
            clock,
        }))
    }

    /// The game.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The time on the engine's clock.
    pub fn now(&self) -> Duration {
        self.clock.now()
    }

    /// Takes room in a loaded cell's mailbox. To move an entity, reserve first and detach it only
    /// then, in the same step. Saved state travels only this way: the cell cannot be loading, so
    /// no load reads a copy of what is still on its way.
    pub fn reserve(&self, cell: CellPos) -> Result<Reservation<'_, S>, SendError> {
        let slot = self.table.lock().reserve(cell, true)?;
        Ok(Reservation { engine: self, cell, slot })
    }

    /// Sends a message that carries no saved state, loading the cell first if need be. The only
    /// error is [`SendError::Busy`].
    pub fn load_and_send(
        self: &Arc<Self>,
        cell: CellPos,
        message: S::Message,
    ) -> Result<(), SendError> {
        let _listed = Tickets::new(self, [cell]);
        let slot = self.table.lock().reserve(cell, false)?;
        Reservation { engine: self, cell, slot }.send(message);
        Ok(())
    }

    /// Puts a question to every region that it concerns.
    pub fn survey(&self, survey: Arc<dyn Survey<S>>) {
        self.table.lock().begin_survey(&survey);
    }

    /// How many cells are loaded or loading.
    pub fn cells(&self) -> usize {
        self.table.lock().cells()
    }

    /// Every region, by id.
    pub fn regions(&self) -> Vec<RegionReport<S::Census>> {
        self.ask_each_region(RegionTable::report)
    }

    /// The cells of every region, by id.
    pub fn shapes(&self) -> Vec<(RegionId, Vec<CellPos>)> {
        self.ask_each_region(|table, id, _| Some((id, table.cells_of(id))))
    }

    /// What each of the [`Threads`](crate::Threads) that tick is doing. It waits for none of them.
    pub fn sightings(&self) -> Vec<Sighting> {
        self.roster.look()
    }

    /// How the global tick keeps up.
    pub fn global_rate(&self) -> TickRate {
        let tempo = self.tempo();
        self.global_log.lock().rate(self.now(), tempo)
    }

    /// How long the latest ticks took, up to 100, in whichever region they took longest on average,
    /// or on the global tick.
    pub fn slowest_ticks(&self) -> Vec<Duration> {
        let global = self.global_log.lock().clone();
        let mean = |log: &&TickLog| {
            log.sample().sum::<Duration>().checked_div(log.sample().count() as u32)
        };
        self.table
            .lock()
            .logs()
            .chain([&global])
            .max_by_key(mean)
            .unwrap_or(&global)
            .sample()
            .collect()
    }

    /// When the game plays.
    pub fn tempo(&self) -> Tempo {
        self.table.lock().tempo()
    }

    /// Changes when the game plays. A round that has begun is finished.
    pub fn change_tempo(&self, change: impl FnOnce(&mut Tempo)) {
        let (now, mut table) = (self.now(), self.table.lock());
        let mut tempo = table.tempo();
        change(&mut tempo);
        assert!(!tempo.period.is_zero(), "play needs a period");
        table.set_tempo(tempo, now);
    }

    /// Wakes the global tick to do [`GlobalTick::step`](crate::GlobalTick::step) between ticks.
    pub fn global_waker(&self) -> Waker {
        self.global_bell.clone().into()
    }

    /// Runs one turn that is ready, as the worker with this index, and says whether there was one.
    /// This is the workers' own code, for callers that bring their own threads and clock.
    pub fn run_turn(self: &Arc<Self>, worker: usize) -> bool {
        let runner = Runner::Worker(worker);
        let now = self.now();
        let Next::Run(next) = self.table.lock().next(&runner, now) else { return false };
        turn::run(self, &runner, next);
        true
    }

    /// Lets no further turn begin and no further save commit.
    pub fn halt(&self) {
        self.table.lock().halt();
        self.all_captured.notify_all();
        self.global_bell.ring();
    }

    /// Up to [`REPORT_BATCH`] regions are seen at one instant.
    fn ask_each_region<T>(
        &self,
        ask: impl Fn(&RegionTable<S>, RegionId, Duration) -> Option<T>,
    ) -> Vec<T> {
        let mut held = Some(self.table.lock());
        let mut ids = held.as_ref().map_or_else(Vec::new, |table| table.region_ids());
        held.take_if(|_| ids.len() > REPORT_BATCH);
        ids.sort_unstable();
        let mut answers = Vec::with_capacity(ids.len());
        for batch in ids.chunks(REPORT_BATCH) {
            let (table, now) = (held.take().unwrap_or_else(|| self.table.lock()), self.now());
            answers.extend(batch.iter().filter_map(|&id| ask(&table, id, now)));
        }
        answers
    }

    pub(crate) fn knock(&self, cell: CellPos) {
        self.table.lock().knock(cell);
    }

    pub(crate) fn start_load(self: &Arc<Self>, cell: CellPos) {
        self.simulation.load(Load { engine: Arc::downgrade(self), cell });
    }
}

impl<S: Simulation> Load<S> {
    /// The cell to load.
    pub fn cell(&self) -> CellPos {
        self.cell
    }

    /// The engine that wants it, unless that is gone.
    pub fn engine(&self) -> Option<Arc<Engine<S>>> {
        self.engine.upgrade()
    }

    /// Gives the cell its contents, and to a region.
    pub fn finish(self, state: S::Cell) {
        if let Some(engine) = self.engine() {
            let now = engine.now();
            engine.table.lock().finish_load(self.cell, state, now);
        }
    }
}

impl<S: Simulation> Reservation<'_, S> {
    /// Sends the message and wakes the cell's owner. It cannot fail.
    pub fn send(self, message: S::Message) {
        self.engine.table.lock().deliver(self.cell, self.slot, message);
    }
}
