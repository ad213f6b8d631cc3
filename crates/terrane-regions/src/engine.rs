//! The engine as any thread sees it: send to a cell, ask every region, read reports.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::Duration;

use terrane_sync::Gate;
use terrane_sync::shim::Mutex;

use crate::activity::{Roster, Sighting};
use crate::cut::Saving;
use crate::region_table::{RegionTable, Wanted};
use crate::scheduler::{Permit, Runner, Scheduler};
use crate::stats::TickLog;
use crate::{
    CellPos, Clock, Mailer, PhasePool, RegionId, RegionReport, Reservation, SendError, Simulation,
    Survey, Tempo, TickRate, Tickets, Urgency,
};

/// Runs a [`Simulation`] in regions. It does nothing until [`Threads`](crate::Threads) drive it, or
/// a caller steps it with [`run_turn`](Self::run_turn).
pub struct Engine<S: Simulation> {
    simulation: S,
    mailer: Mailer<S>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) saving: Saving,
    pub(crate) phase_pool: PhasePool,
    /// It has no helpers, and is for a region that has no claim to any.
    pub(crate) serial_pool: PhasePool,
    pub(crate) global_log: Mutex<TickLog>,
    /// When the global tick's last play was due, in nanoseconds.
    pub(crate) global_played_at: AtomicU64,
    /// When the log may next name a slow region, in seconds.
    pub(crate) next_slow_warning: AtomicU64,
    pub(crate) roster: Roster,
}

/// What an [`Engine`] is made from.
pub struct EngineSettings {
    /// How many regions run at once.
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
    urgency: Urgency,
}

impl<S: Simulation> Engine<S> {
    /// An engine with no cells. Fails only if the helpers' threads cannot start.
    pub fn new(simulation: S, settings: EngineSettings) -> std::io::Result<Arc<Self>> {
        let EngineSettings { workers, helpers, clock, gate } = settings;
        assert!(workers > 0, "an engine needs a worker");
        Ok(Arc::new(Self {
            simulation,
            gate,
            saving: Saving::new(),
            phase_pool: PhasePool::new("helper", helpers, || ())?,
            serial_pool: PhasePool::new("helper", 0, || ())?,
            global_log: Mutex::new(TickLog::new(clock.now())),
            global_played_at: AtomicU64::new(0),
            next_slow_warning: AtomicU64::new(0),
            roster: Roster::default(),
            mailer: Mailer(Arc::new(RegionTable::new(Scheduler::new(workers, clock)))),
        }))
    }

    /// The game.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The time on the engine's clock.
    pub fn now(&self) -> Duration {
        self.table().scheduler.now()
    }

    /// A way to send that can be kept without keeping the engine.
    pub fn mailer(&self) -> &Mailer<S> {
        &self.mailer
    }

    /// Takes room in a loaded cell's mailbox. To move an entity, reserve first and detach it only
    /// then, in the same step. Saved state travels only this way: the cell cannot be loading, so
    /// no load reads a copy of what is still on its way.
    pub fn reserve(&self, cell: CellPos) -> Result<Reservation<'_, S>, SendError> {
        self.mailer.reserve(cell)
    }

    /// Sends a message that carries no saved state, loading the cell first if need be. That load is
    /// as urgent as the cell's tickets say. The only error is [`SendError::Busy`].
    pub fn load_and_send(
        self: &Arc<Self>,
        cell: CellPos,
        message: S::Message,
    ) -> Result<(), SendError> {
        let _listed = Tickets::with_urgency(self, [cell], Urgency::Idle);
        let slot = self.table().reserve(cell, false)?;
        self.table().deliver(cell, slot, message);
        Ok(())
    }

    /// Puts a question to every region that it concerns.
    pub fn survey(&self, survey: Arc<dyn Survey<S>>) {
        self.table().begin_survey(&survey);
    }

    /// How many cells are loaded or loading.
    pub fn cells(&self) -> usize {
        self.table().cells()
    }

    /// Every region, by id.
    pub fn regions(&self) -> Vec<RegionReport<S::Census>> {
        self.table().berths().iter().filter_map(|berth| berth.report(self.now())).collect()
    }

    /// The cells of every region, by id.
    pub fn shapes(&self) -> Vec<(RegionId, Vec<CellPos>)> {
        let table = self.table();
        let shapes = table.berths().into_iter().map(|it| (it.id, table.map.lock().cells_of(it.id)));
        shapes.filter(|(_, cells)| !cells.is_empty()).collect()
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
        let global = Vec::from_iter(self.global_log.lock().sample());
        let berths = self.table().berths();
        let regions = berths.iter().map(|berth| Vec::from_iter(berth.state.lock().log.sample()));
        let mean =
            |ticks: &Vec<Duration>| ticks.iter().sum::<Duration>().checked_div(ticks.len() as u32);
        regions.chain([global]).max_by_key(mean).unwrap_or_default()
    }

    /// When the game plays.
    pub fn tempo(&self) -> Tempo {
        self.table().map.lock().tempo
    }

    /// Changes when the game plays. A round that has begun is finished.
    pub fn change_tempo(&self, change: impl FnOnce(&mut Tempo)) {
        let map = &mut *self.table().map.lock();
        let mut tempo = map.tempo;
        change(&mut tempo);
        assert!(!tempo.period.is_zero(), "play needs a period");
        self.table().set_tempo(map, tempo, self.now());
    }

    /// Wakes the global tick to do [`GlobalTick::step`](crate::GlobalTick::step) between ticks.
    pub fn global_waker(&self) -> Waker {
        self.table().global_bell.clone().into()
    }

    /// Runs one turn that is ready, as the worker with this index, and says whether there was one.
    /// This is the workers' own code, for callers that bring their own threads and clock.
    pub fn run_turn(self: &Arc<Self>, worker: usize) -> bool {
        let runner = Runner::new(self.table().scheduler.clone(), Permit::first(worker));
        while !self.is_halted()
            && let Some((call, now)) = runner.try_next()
        {
            if let Some(turn) = call.check_out(now) {
                turn.run(self, &runner, now);
                return true;
            }
        }
        false
    }

    /// Lets no further turn begin and no further save commit.
    pub fn halt(&self) {
        self.table().scheduler.halt();
        self.saving.progress.ring();
        self.table().global_bell.ring();
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.table().scheduler.is_halted()
    }

    pub(crate) fn table(&self) -> &RegionTable<S> {
        &self.mailer.0
    }

    pub(crate) fn global_played_at(&self) -> Duration {
        Duration::from_nanos(self.global_played_at.load(Ordering::Relaxed))
    }

    pub(crate) fn add_ticket(self: &Arc<Self>, cell: CellPos, urgency: Urgency) {
        match self.table().add_ticket(cell, urgency) {
            Some(Wanted::Load) => {
                self.simulation.load(Load { engine: Arc::downgrade(self), cell, urgency })
            }
            Some(Wanted::Hasten) => self.simulation.hasten_load(cell, urgency),
            None => {}
        }
    }
}

impl<S: Simulation> Load<S> {
    /// The cell to load.
    pub fn cell(&self) -> CellPos {
        self.cell
    }

    /// Who waits for it, until [`Simulation::hasten_load`] says otherwise.
    pub fn urgency(&self) -> Urgency {
        self.urgency
    }

    /// The engine that wants it, unless that is gone.
    pub fn engine(&self) -> Option<Arc<Engine<S>>> {
        self.engine.upgrade()
    }

    /// Gives the cell its contents, and to a region.
    pub fn finish(self, state: S::Cell) {
        if let Some(engine) = self.engine() {
            engine.table().finish_load(self.cell, state, engine.now());
        }
    }
}
