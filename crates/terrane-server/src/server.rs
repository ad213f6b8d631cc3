//! Opening, running and closing a server.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{io, thread};

use futures::executor::block_on;
use parking_lot::Mutex;
use terrane_access::{AccessControl, ListsError};
use terrane_plugins::Plugins;
use terrane_records::{self as records, LoadError};
use terrane_regions::{Crash, Engine, EngineSettings, Threads};
use terrane_scoreboard::Scoreboard;
use terrane_store::{Coordinator, SaveError, SaveReport, Saves, Store};
use terrane_sync::{Gate, GlobalOwner};
use terrane_terrain::ColumnCache;
use terrane_view::EditedCells;
use terrane_world::{ChunkLocation, Detail, EventKind, ServerEntry, Shard};

use crate::background::Background;
use crate::client::Client;
use crate::extension::{BehaviourTable, GlobalSystem};
use crate::game::{Directions, Game, LateTasks, Loads};
use crate::global::{Commands, Console, Global, GlobalJob, GlobalState};
use crate::profile::Profiler;
use crate::saved_shard::{OpenedShard, SavedShard, open_shard};
use crate::settings::ServerSettings;

/// How many jobs can wait for the global tick. Further senders wait their turn.
const QUEUE_JOBS: usize = 1024;

/// How long closing waits for the global tick. If that hangs, the last save fails and says so.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(5);
const BACKGROUND_STACK_BYTES: usize = 2 << 20;

/// A server, as any thread outside it holds it. Dropping it halts the server without saving, as a
/// crash would; [`close`](Self::close) it first.
pub struct Server {
    engine: Arc<Engine<Game>>,
    /// Weak, so that what is still queued when the server halts is dropped, which answers it.
    jobs: flume::WeakSender<GlobalJob>,
    stop_requests: (flume::Sender<()>, flume::Receiver<()>),
    unstarted: Mutex<Option<Unstarted>>,
    running: Mutex<Option<(Threads<Game>, JoinHandle<()>)>>,
}

/// Why a server cannot be opened or started.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Scoreboard(#[from] records::scoreboard::LoadError),
    #[error(transparent)]
    Lists(#[from] ListsError),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
}

struct Unstarted {
    owner: GlobalOwner,
    jobs: (flume::Sender<GlobalJob>, flume::Receiver<GlobalJob>),
    coordinator: Coordinator,
    forced: Vec<ChunkLocation>,
    systems: Vec<Box<dyn GlobalSystem>>,
    saved: SavedShard,
}

impl Server {
    /// Opens the save in `settings.folder`, or makes a new shard there. Nothing runs yet.
    pub fn open(settings: ServerSettings) -> Result<Self, OpenError> {
        Self::open_on(Self::open_store(&settings)?, settings)
    }

    /// The first half of [`open`](Self::open), for a caller whose settings depend on the save.
    pub fn open_store(settings: &ServerSettings) -> Result<Store, OpenError> {
        let mut options = terrane_store::Options::default();
        options.parallel = settings.parallel_saves;
        let registry = settings.extensions.registry.clone();
        Ok(Store::open(settings.folder.join("save"), registry, options)?)
    }

    /// Like [`open`](Self::open), on a store that was opened with the extensions' registry.
    pub fn open_on(store: Store, settings: ServerSettings) -> Result<Self, OpenError> {
        let owner = GlobalOwner::new();
        let gate = Arc::new(Gate::new());
        let access = Arc::new(AccessControl::open(&owner, &store, settings.for_access())?);
        let mut scoreboard = Scoreboard::new(&owner, gate.clone());
        records::scoreboard::load(&mut scoreboard, &store)?;
        let OpenedShard { worlds, storages, boss_bars, saved } =
            open_shard(&store, settings.generator, settings.seed)?;
        let shard = Arc::new(Shard::new(&owner, scoreboard, worlds, boss_bars));
        let forced = records::load_forced(&store)?;
        let extensions = &settings.extensions;
        let systems =
            extensions.systems.iter().map(|load| load(&store)).collect::<Result<_, _>>()?;
        let plugins = Plugins::open(
            &owner,
            &store,
            shard.clone(),
            access.clone(),
            &extensions.plugins,
            settings.http_hosts.clone(),
        )?;
        let (saves, coordinator) = Saves::new();
        let workers = settings.threads;
        let clock = settings.clock.clone();
        let game = Game {
            background: Background::new(
                "background",
                workers,
                BACKGROUND_STACK_BYTES,
                settings.on_crash.clone(),
            )?,
            behaviours: BehaviourTable::new(extensions),
            profiler: Profiler::default(),
            columns: ColumnCache::default(),
            edited_cells: EditedCells::default(),
            cuts: AtomicU64::new(0),
            loads: Loads::default(),
            late_tasks: LateTasks::default(),
            settings,
            shard,
            access,
            plugins,
            store,
            saves,
            storages,
        };
        let engine =
            Engine::new(game, EngineSettings { workers, helpers: workers - 1, clock, gate })?;
        let game = engine.simulation();
        game.plugins.hold_tasks(game.settings.hold_tasks);
        game.plugins.connect(Box::new(Directions {
            mailer: engine.mailer().clone(),
            shard: game.shard.clone(),
            framing: game.settings.framing,
        }));
        let jobs = flume::bounded(QUEUE_JOBS);

        Ok(Self {
            engine,
            jobs: jobs.0.downgrade(),
            stop_requests: flume::bounded(1),
            unstarted: Mutex::new(Some(Unstarted {
                owner,
                jobs,
                coordinator,
                forced,
                systems,
                saved,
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

    /// Brings a client into the server, replacing any earlier login of the same player.
    pub async fn join(&self, client: Client) {
        let job: GlobalJob = Box::new(|global| global.spawn(global.clone().run_session(client)));
        if let Some(jobs) = self.jobs.upgrade() {
            let _ = jobs.send_async(job).await;
        }
    }

    /// What the plugins leave of an entry in the server list. The result is `None` if the global tick has
    /// no room for the question, or has halted.
    pub async fn review_listing(&self, listing: ServerEntry) -> Option<ServerEntry> {
        let (job, result) = job_for(async move |global: Global| {
            global.plugins().raise_global(
                &global,
                EventKind::ServerPing,
                Detail::ServerPing(listing),
            )
        });
        self.jobs.upgrade()?.try_send(job).ok()?;
        let Detail::ServerPing(listing) = result.recv_async().await.ok()?.detail else {
            return None;
        };
        Some(listing)
    }

    /// A new sender of commands with every permission. Its commands run in order.
    pub fn console(&self) -> Console {
        let (console, job) = Console::new();
        if let Some(jobs) = self.jobs.upgrade() {
            let _ = jobs.send(job);
        }
        console
    }

    /// Runs `task` on the global tick and blocks for its result, which is `None` if the server
    /// halted first. Not for tick threads.
    pub fn on_global<R: Send + 'static>(
        &self,
        task: impl AsyncFnOnce(Global) -> R + Send + 'static,
    ) -> Option<R> {
        let (job, result) = job_for(task);
        self.jobs.upgrade()?.send(job).ok()?;
        result.recv().ok()
    }

    /// Ends when somebody has called [`Global::request_stop`].
    pub async fn stop_requested(&self) {
        let _ = self.stop_requests.1.recv_async().await;
    }

    /// Sends every player away, saves and halts. [`Game::save_access`] is for the lists.
    pub fn close(&self) -> Result<SaveReport, SaveError> {
        let (job, farewell) = job_for(async |global| global.send_everybody_away().await);
        let deadline = Instant::now() + FAREWELL_PATIENCE;
        match self.jobs.upgrade() {
            Some(jobs) => _ = jobs.send_deadline(job, deadline),
            // Dropping the job answers it.
            None => drop(job),
        }
        let _ = farewell.recv_deadline(deadline);
        let saves = &self.game().saves;
        let mut saved = block_on(saves.save_last());
        // While saving is off, earlier saves cannot give way on a full disk.
        if saved.is_err() && block_on(saves.switch(true)).is_ok_and(|was_off| was_off) {
            saved = block_on(saves.save_last());
        }
        self.halt();
        self.game().access.write_names();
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
        let Unstarted { owner, jobs, coordinator, forced, systems, saved } =
            self.unstarted.lock().take().expect("a server starts once");
        let engine = self.engine.clone();
        let stop = self.stop_requests.0.clone();
        let build = move |commands| {
            let token = owner.claim().expect("nobody else has this owner");
            GlobalState::new(
                Global::new(engine, token, commands, stop),
                jobs,
                systems,
                saved,
                &forced,
            )
        };
        (build, coordinator)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.halt();
        self.game().background.drop_waiting();
    }
}

fn job_for<R: Send + 'static>(
    task: impl AsyncFnOnce(Global) -> R + Send + 'static,
) -> (GlobalJob, flume::Receiver<R>) {
    let (done, result) = flume::bounded(1);
    let job: GlobalJob = Box::new(move |global| {
        let own = global.clone();
        global.spawn(async move { _ = done.send(task(own).await) });
    });
    (job, result)
}
