//! A server that ticks only when told to, on the caller's thread, running the production code.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use terrane_regions::{Cut, Engine, GlobalLoop, ManualClock, TICK};
use terrane_store::{CommitStats, Coordinator, SaveKind, Store};
use terrane_sync::Patience;

use crate::background::BackgroundJob;
use crate::game::Game;
use crate::global::{Commands, Global, GlobalState, NoCommands, Sender};
use crate::server::{OpenError, Server};
use crate::settings::ServerSettings;

/// How long [`SteppedServer::run`] waits for the background pool.
const PATIENCE: Duration = Duration::from_secs(120);

/// For tests and benchmarks. The thread that opens it is its global tick.
pub struct SteppedServer {
    global_loop: GlobalLoop<Game, GlobalState>,
    global: Global,
    clock: Arc<ManualClock>,
    background_jobs: Option<mpsc::Receiver<BackgroundJob>>,
    coordinator: Coordinator,
    server: Server,
}

impl SteppedServer {
    /// Opens a server on `store`, with no commands and a clock of its own.
    pub fn open(store: Store, settings: ServerSettings) -> Result<Self, OpenError> {
        Self::open_with(store, settings, false, Rc::new(NoCommands))
    }

    /// Like [`open`](Self::open), but loads too run on the caller's thread, each as a
    /// [step](Self::step_background). So the caller alone decides the order of events.
    pub fn open_on_one_thread(store: Store, settings: ServerSettings) -> Result<Self, OpenError> {
        Self::open_with_commands(store, settings, Rc::new(NoCommands))
    }

    /// Like [`open_on_one_thread`](Self::open_on_one_thread), with a command system.
    pub fn open_with_commands(
        store: Store,
        settings: ServerSettings,
        commands: Rc<dyn Commands>,
    ) -> Result<Self, OpenError> {
        Self::open_with(store, ServerSettings { threads: 1, ..settings }, true, commands)
    }

    /// Like [`open_on_one_thread`](Self::open_on_one_thread), but the regions' parallel phases have as
    /// many threads as `settings` says.
    pub fn open_with_helpers(store: Store, settings: ServerSettings) -> Result<Self, OpenError> {
        Self::open_with(store, settings, true, Rc::new(NoCommands))
    }

    /// The server.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Its clock, for a caller that runs the regions' turns on threads of its own.
    pub fn clock(&self) -> &Arc<ManualClock> {
        &self.clock
    }

    /// Runs `task` on the global tick to its end, with no time passing.
    pub fn run<R: 'static>(&mut self, task: impl AsyncFnOnce(Global) -> R + 'static) -> R {
        let result = Rc::new(Cell::new(None));
        let global = self.global.clone();
        let started = Instant::now();
        let done = result.clone();
        self.global.spawn(async move { done.set(Some(task(global).await)) });
        loop {
            self.settle();
            if let Some(result) = result.take() {
                return result;
            }
            assert!(
                started.elapsed() < PATIENCE,
                "the task waits for something that is not coming"
            );
            std::thread::sleep(Duration::from_micros(100));
        }
    }

    /// Runs a line from the console, with no time passing, and gives the answer in plain English.
    pub fn command(&mut self, line: &str) -> Vec<String> {
        let answer = Rc::new(RefCell::new(Vec::new()));
        let line = line.to_owned();
        let lines = answer.clone();
        let sender =
            Sender::Console(Rc::new(move |text| lines.borrow_mut().push(text.to_string())));
        self.run(async move |global| global.run_command(sender, line).await);
        answer.take()
    }

    /// Starts `task` on the global tick. It goes on as the server is stepped.
    pub fn spawn(&self, task: impl AsyncFnOnce(Global) + 'static) {
        let global = self.global.clone();
        self.global.spawn(async move { task(global).await });
    }

    /// Lets this many ticks pass, in every region and on the global tick. In a frozen game only
    /// their time passes.
    pub fn tick(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let mut left = self.server.engine().tempo().period;
            while !left.is_zero() {
                self.clock.advance(left.min(TICK));
                left = left.saturating_sub(TICK);
                self.settle();
            }
        }
    }

    /// Runs what the global tick has to do, and says whether there was anything.
    pub fn step_global(&mut self) -> bool {
        self.global_loop.run_due()
    }

    /// Runs one turn of one region, and says whether any had one.
    pub fn step_region(&mut self) -> bool {
        (0..self.server.game().settings.threads).any(|worker| self.server.engine().run_turn(worker))
    }

    /// Runs one load or other background job, if the server is
    /// [on one thread](Self::open_on_one_thread), and says whether there was one.
    pub fn step_background(&mut self) -> bool {
        let job = self.background_jobs.as_ref().and_then(|jobs| jobs.try_recv().ok());
        job.map(|job| job()).is_some()
    }

    /// Saves through the gate, as the coordinator does when it is asked to.
    pub fn save(&mut self) -> terrane_store::Result<CommitStats> {
        self.save_as(SaveKind::Exact)
    }

    /// Saves through the gate, as the coordinator does when an autosave is due.
    pub fn autosave(&mut self) -> terrane_store::Result<CommitStats> {
        self.save_as(SaveKind::Routine)
    }

    fn save_as(&mut self, kind: SaveKind) -> terrane_store::Result<CommitStats> {
        let engine = self.server.engine().clone();
        let cut = self.cut(&engine, kind);
        let game = engine.simulation();
        let stats = game.store.commit(cut.report.epoch)?;
        game.saves.note_durable(cut.report.epoch);
        Ok(stats)
    }

    /// Cuts and stages for the copies of worlds that wait for it, as the coordinator does, and says
    /// whether there were any.
    pub fn step_copies(&mut self) -> bool {
        let Some(requests) = self.coordinator.take_settle_requests() else { return false };
        let engine = self.server.engine().clone();
        let cut = self.cut(&engine, SaveKind::Exact);
        let staged = engine.simulation().store.stage(cut.report.epoch);
        requests.answer(staged.map_err(|error| Arc::new(error).into()));
        true
    }

    /// Sends every player away and stops the plugins, as before the last save of a server.
    pub fn wind_down(&mut self) {
        self.spawn(async |global| global.send_everybody_away().await);
        self.tick(100);
    }

    fn open_with(
        store: Store,
        settings: ServerSettings,
        one_thread: bool,
        commands: Rc<dyn Commands>,
    ) -> Result<Self, OpenError> {
        let clock = Arc::new(ManualClock::default());
        let server = Server::open_on(store, ServerSettings { clock: clock.clone(), ..settings })?;
        let background_jobs = one_thread.then(|| server.game().background.divert());
        let (build_global, coordinator) = server.take_parts();
        let state = build_global(commands);
        let global = state.global().clone();
        Ok(Self {
            global_loop: GlobalLoop::new(server.engine().clone(), state),
            global,
            clock,
            background_jobs,
            coordinator,
            server,
        })
    }

    fn cut<'e>(&mut self, engine: &'e Engine<Game>, kind: SaveKind) -> Cut<'e, Game> {
        engine.simulation().store.set_save_kind(kind);
        let cut = engine.cut(Patience::default()).expect("nothing runs between steps");
        while !cut.is_captured() {
            while self.step_global() | self.step_region() | self.step_background() {}
        }
        cut
    }

    fn settle(&mut self) {
        while self.step_global() | self.step_region() | self.step_background() | self.step_copies()
        {
        }
    }
}
