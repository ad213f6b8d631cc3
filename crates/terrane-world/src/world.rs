//! Opening, running and closing a world.

use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures::executor::block_on;
use parking_lot::Mutex;
use terrane_data::ChunkPos;
use terrane_regions::{Crash, Engine, EngineSettings, Threads};
use terrane_scoreboard::Scoreboard;
use terrane_store::{Coordinator, SaveError, SaveReport, Saves, Store};
use terrane_sync::{Gate, GlobalOwner, Swmr};

use crate::access::{self, Access, AccessError, Clerk, LostList, Names};
use crate::background::Background;
use crate::global::{Errand, GlobalState};
use crate::plugin::Plugins;
use crate::records::{self, Level};
use crate::terrain::Generator;
use crate::worldwide::{Stored, Worldwide};
use crate::{
    Calendar, Client, Commands, Console, Game, GeneratorKind, Global, GlobalSystem, LoadError,
    WorldSettings,
};

/// How many errands can wait for the global tick. Further senders wait their turn.
const QUEUE_ERRANDS: usize = 1024;
/// How long closing waits for the global tick. If that hangs, the last save fails and says so.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(5);
/// A new world starts in the morning.
const FIRST_MORNING: Calendar = Calendar { age_ticks: 0, day_ticks: 1000 };

/// A world, as any thread outside it holds it. Dropping it halts the world without saving, as a
/// crash would; [`close`](Self::close) it first.
pub struct World {
    engine: Arc<Engine<Game>>,
    /// Weak, so that what is still queued when the world halts is dropped, which answers it.
    errands: flume::WeakSender<Errand>,
    stop_requests: (flume::Sender<()>, flume::Receiver<()>),
    unstarted: Mutex<Option<Unstarted>>,
    running: Mutex<Option<(Threads<Game>, JoinHandle<()>)>>,
}

/// Why a world cannot be opened or started.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum OpenError {
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Scoreboard(#[from] terrane_records::scoreboard::LoadError),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    LostList(#[from] LostList),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
}

struct Unstarted {
    owner: GlobalOwner,
    errands: (flume::Sender<Errand>, flume::Receiver<Errand>),
    coordinator: Coordinator,
    forced: Vec<ChunkPos>,
    systems: Vec<Box<dyn GlobalSystem>>,
    stored: Stored,
    is_new: bool,
}

impl World {
    /// Opens the save in `settings.folder`, or makes a new world there. Nothing runs yet.
    pub fn open(settings: WorldSettings) -> Result<Self, OpenError> {
        Self::open_on(Self::open_store(&settings)?, settings)
    }

    /// The first half of [`open`](Self::open), for a caller whose settings depend on the save.
    pub fn open_store(settings: &WorldSettings) -> Result<Store, OpenError> {
        let mut options = terrane_store::Options::default();
        options.parallel = settings.parallel_saves;
        let registry = settings.extensions.registry.clone();
        Ok(Store::open(settings.folder.join("save"), registry, options)?)
    }

    /// Like [`open`](Self::open), on a store that was opened with the extensions' registry.
    pub fn open_on(store: Store, settings: WorldSettings) -> Result<Self, OpenError> {
        access::check_lists(&store, &settings.folder)?;
        let (owner, gate) = (GlobalOwner::new(), Arc::new(Gate::new()));
        let mut scoreboard = Scoreboard::new(&owner, gate.clone());
        terrane_records::scoreboard::load(&mut scoreboard, &store)?;
        let saved_level = records::load_level(&store)?;
        let (level, generator) = level_and_generator(saved_level, &store, &settings);
        let calendar = records::load_calendar(&store)?.unwrap_or(FIRST_MORNING);
        let stored = Stored::load(&store, level, calendar)?;
        let forced = records::load_forced(&store)?;
        let systems = settings.extensions.systems.iter().map(|load| load(&store));
        let systems = systems.collect::<Result<_, _>>()?;
        let (saves, coordinator) = Saves::new();
        let (workers, clock) = (settings.threads, settings.clock.clone());
        let names = Swmr::new(&owner, Names::load(&settings));
        let game = Game {
            background: Background::new("background", workers, settings.on_crash.clone())?,
            calendar: Swmr::new(&owner, calendar),
            worldwide: Worldwide::new(&owner, &stored, calendar),
            players: Swmr::new(&owner, imbl::OrdMap::new()),
            players_by_id: Swmr::new(&owner, imbl::HashMap::new()),
            plugins: Plugins::new(
                &owner,
                records::load_tasks(&store, calendar)?,
                records::load_stores(&store)?,
            ),
            access: Swmr::new(&owner, Access::load(&settings.folder, settings.whitelist)?),
            clerk: Clerk::new(names.share()),
            names,
            profiler: Default::default(),
            last_entity_id: Default::default(),
            directory: Default::default(),
            edited_cells: Default::default(),
            cuts: Default::default(),
            held_loads: Default::default(),
            unknown_behaviours: Default::default(),
            settings,
            scoreboard,
            store,
            saves,
            level,
            generator,
        };
        let engine =
            Engine::new(game, EngineSettings { workers, helpers: workers - 1, clock, gate })?;
        let errands = flume::bounded(QUEUE_ERRANDS);
        let is_new = saved_level.is_none();
        Ok(Self {
            engine,
            errands: errands.0.downgrade(),
            stop_requests: flume::bounded(1),
            unstarted: Mutex::new(Some(Unstarted {
                owner,
                errands,
                coordinator,
                forced,
                systems,
                stored,
                is_new,
            })),
            running: Mutex::new(None),
        })
    }

    /// Starts every thread, and returns once the forced chunks are loaded. `commands` runs on the
    /// global tick.
    pub fn start(
        &self,
        autosave: Option<Duration>,
        commands: impl FnOnce() -> Rc<dyn Commands> + Send + 'static,
    ) -> Result<(), OpenError> {
        let (build_global, coordinator) = self.take_parts();
        let on_crash = self.game().settings.on_crash.clone();
        let threads = Threads::start(&self.engine, move |crash| on_crash(crash))?;
        threads.start_global(move || build_global(commands()))?;
        let engine = self.engine.clone();
        let saver = thread::Builder::new().name("save".into()).spawn(move || {
            let run = std::panic::AssertUnwindSafe(|| coordinator.run(&engine, autosave));
            if let Err(panic) = std::panic::catch_unwind(run) {
                engine.halt();
                (engine.simulation().settings.on_crash)(Crash::from_panic(&*panic));
            }
        })?;
        *self.running.lock() = Some((threads, saver));
        self.on_global(async |global| global.forced_chunks_loaded().await);
        Ok(())
    }

    /// The state that all threads share.
    pub fn game(&self) -> &Game {
        self.engine.simulation()
    }

    /// The engine, for its reports.
    pub fn engine(&self) -> &Arc<Engine<Game>> {
        &self.engine
    }

    /// Brings a client into the world, replacing any earlier login of the same player.
    pub async fn join(&self, client: Client) {
        let errand: Errand = Box::new(|global| global.spawn(global.clone().run_session(client)));
        if let Some(errands) = self.errands.upgrade() {
            let _ = errands.send_async(errand).await;
        }
    }

    /// A new sender of commands with every permission. Its commands run in order.
    pub fn console(&self) -> Console {
        let (console, errand) = Console::new();
        let _ = self.errands.upgrade().map(|errands| errands.send(errand));
        console
    }

    /// Runs `task` on the global tick and blocks for its result, which is `None` if the world
    /// halted first. Not for tick threads.
    pub fn on_global<R: Send + 'static>(
        &self,
        task: impl AsyncFnOnce(Global) -> R + Send + 'static,
    ) -> Option<R> {
        let (errand, result) = errand_for(task);
        self.errands.upgrade()?.send(errand).ok()?;
        result.recv().ok()
    }

    /// Ends when somebody has called [`Global::request_stop`].
    pub async fn stop_requested(&self) {
        let _ = self.stop_requests.1.recv_async().await;
    }

    /// Sends every player away, saves and halts. [`Game::save_access`] is for the lists.
    pub fn close(&self) -> Result<SaveReport, SaveError> {
        let (errand, farewell) = errand_for(async |global| global.send_everybody_away().await);
        let deadline = Instant::now() + FAREWELL_PATIENCE;
        drop(self.errands.upgrade().map(move |errands| errands.send_deadline(errand, deadline)));
        let _ = farewell.recv_deadline(deadline);
        let saves = &self.game().saves;
        let mut saved = block_on(saves.save());
        // While saving is off, earlier saves cannot give way on a full disk.
        if saved.is_err() && block_on(saves.switch(true)).is_ok_and(|was_off| was_off) {
            saved = block_on(saves.save());
        }
        self.halt();
        self.game().write_names();
        saved
    }

    fn halt(&self) {
        if let Some((threads, saver)) = self.running.lock().take() {
            drop(threads);
            self.game().saves.end();
            // A panic there has gone to the crash handler.
            let _ = saver.join();
        }
    }

    pub(crate) fn take_parts(
        &self,
    ) -> (impl FnOnce(Rc<dyn Commands>) -> GlobalState + Send + use<>, Coordinator) {
        let Unstarted { owner, errands, coordinator, forced, systems, stored, is_new } =
            self.unstarted.lock().take().expect("a world starts once");
        let (engine, stop) = (self.engine.clone(), self.stop_requests.0.clone());
        let build = move |commands| {
            let token = owner.claim().expect("nobody else has this owner");
            GlobalState::new(
                Global::new(engine, token, commands, stop, &forced),
                errands,
                systems,
                stored,
                is_new,
            )
        };
        (build, coordinator)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.halt();
    }
}

fn errand_for<R: Send + 'static>(
    task: impl AsyncFnOnce(Global) -> R + Send + 'static,
) -> (Errand, flume::Receiver<R>) {
    let (done, result) = flume::bounded(1);
    let errand: Errand = Box::new(move |global| {
        let own = global.clone();
        global.spawn(async move { _ = done.send(task(own).await) });
    });
    (errand, result)
}

fn level_and_generator(
    saved: Option<Level>,
    store: &Store,
    settings: &WorldSettings,
) -> (Level, Generator) {
    let Some(level) = saved else {
        let (kind, seed) = (settings.generator, settings.seed.unwrap_or_else(|| fastrand::i64(..)));
        let generator = Generator::new(kind, seed);
        return (Level { generator: kind, seed, spawn: generator.spawn() }, generator);
    };
    let Level { generator, seed, .. } = level;
    // What surrounds imported terrain can change, since all of that terrain is in the save.
    let is_surround = |kind| matches!(kind, GeneratorKind::Void | GeneratorKind::Barrier);
    let is_changed = generator != settings.generator
        && is_surround(generator)
        && is_surround(settings.generator)
        && !matches!(records::load_column(store, level.spawn.chunk()), Ok(None));
    let generator = if is_changed { settings.generator } else { generator };
    if generator != settings.generator || settings.seed.is_some_and(|wanted| wanted != seed) {
        tracing::info!(
            "This world keeps the generator ({generator}) and seed ({seed}) that it was made with; \
             world.generator and world.seed apply to a new world only"
        );
    }
    (level, Generator::new(generator, seed))
}
