//! The threads that drive an engine: tick workers, the slow lane, its overseer and the global tick.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use terrane_sync::Who;

use crate::priority::OsThread;
use crate::region_table::{Next, Runner};
use crate::{Engine, GlobalLoop, GlobalTick, Lane, Simulation, turn};

/// How many regions can be in the slow lane. Further ones stay on the workers until there is room.
const SLOW_LANE_CAP: usize = 64;
/// How often the overseer looks for turns that have overrun.
const OVERSEER_INTERVAL: Duration = Duration::from_millis(20);
/// The longest sleep of a worker with nothing scheduled.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
/// How long stopping waits for turns to end. A hung one is left behind.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

/// A running engine. Dropping it halts the engine and waits for its threads.
pub struct Threads<S: Simulation> {
    spawner: Spawner<S>,
    overseer: Option<JoinHandle<()>>,
    /// Disconnects when every thread has dropped its [`Spawner`].
    all_ended: mpsc::Receiver<()>,
}

/// A panic in the engine or the game. The engine has halted: its state cannot be trusted, so it
/// will never be saved.
#[derive(Clone, Debug)]
pub struct Crash {
    /// The thread that panicked.
    pub thread: String,
    /// The panic's message.
    pub message: String,
}

struct Spawner<S: Simulation> {
    engine: Arc<Engine<S>>,
    on_crash: Arc<dyn Fn(Crash) + Send + Sync>,
    alive: Option<mpsc::Sender<()>>,
}

impl<S: Simulation> Threads<S> {
    /// Starts the workers and the overseer.
    pub fn start(
        engine: &Arc<Engine<S>>,
        on_crash: impl Fn(Crash) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let (alive, all_ended) = mpsc::channel();
        let on_crash = Arc::new(on_crash);
        let spawner = Spawner { engine: engine.clone(), on_crash, alive: Some(alive) };
        let mut threads = Self { spawner, overseer: None, all_ended };
        let workers = (0..engine.workers).map(|worker| threads.spawner.spawn_worker(worker));
        let workers = workers.collect::<io::Result<Vec<_>>>()?;
        let oversee = move |spawner: &Spawner<S>| spawner.oversee(workers);
        threads.overseer = Some(threads.spawner.spawn("overseer".into(), oversee)?);
        Ok(threads)
    }

    /// Starts the global tick, whose state `build` makes on that thread, and waits for that.
    pub fn start_global<G: GlobalTick<S>>(
        &self,
        build: impl FnOnce() -> G + Send + 'static,
    ) -> io::Result<()> {
        let (built, wait) = mpsc::channel();
        self.spawner.spawn("global".into(), move |spawner| {
            spawner.engine.roster.enrol();
            let global = GlobalLoop::new(spawner.engine.clone(), build());
            let _ = built.send(());
            global.run_until_halted();
        })?;
        wait.recv().map_err(|_| io::Error::other("the global tick failed to start"))
    }
}

impl<S: Simulation> Drop for Threads<S> {
    fn drop(&mut self) {
        self.spawner.engine.halt();
        self.spawner.alive = None;
        self.overseer.take().inspect(|overseer| overseer.thread().unpark());
        let _ = self.all_ended.recv_timeout(STOP_PATIENCE);
    }
}

impl Crash {
    /// Describes a panic that was caught on this thread.
    pub fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<&str>().copied();
        let text = text.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        let thread = thread::current().name().unwrap_or("unnamed").to_owned();
        Self { thread, message: text.unwrap_or("a panic with no message").to_owned() }
    }
}

impl<S: Simulation> Spawner<S> {
    fn spawn(
        &self,
        name: String,
        body: impl FnOnce(&Self) + Send + 'static,
    ) -> io::Result<JoinHandle<()>> {
        let (engine, on_crash) = (self.engine.clone(), self.on_crash.clone());
        let spawner = Self { engine, on_crash, alive: self.alive.clone() };
        thread::Builder::new().name(name).spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| body(&spawner))) {
                spawner.engine.halt();
                (spawner.on_crash)(Crash::from_panic(&*panic));
            }
        })
    }

    fn spawn_worker(&self, worker: usize) -> io::Result<OsThread> {
        let (started, wait) = mpsc::channel();
        self.spawn(Lane::Worker(worker).to_string(), move |spawner| {
            let _ = started.send(OsThread::current());
            spawner.run_turns(worker);
        })?;
        wait.recv().map_err(io::Error::other)
    }

    fn run_turns(&self, worker: usize) {
        let engine = &self.engine;
        engine.roster.enrol();
        let worker_bell = engine.table.lock().schedule.bell(worker);
        let mut role = Runner::Worker(worker);
        loop {
            // Under the lock, or a thread that waited for it would start a turn in the past.
            let mut table = engine.table.lock();
            let now = engine.now();
            let next = table.next(&role, now);
            drop(table);
            match next {
                Next::Run(next) => role = turn::run(engine, &role, next),
                Next::SleepUntil(alarm) => {
                    let bell = if let Runner::Slow(_, own) = &role { own } else { &worker_bell };
                    bell.wait(alarm.saturating_sub(now).min(LONGEST_SLEEP));
                }
                Next::End => return,
            }
        }
    }

    fn oversee(&self, mut workers: Vec<OsThread>) {
        let engine = &self.engine;
        let mut last_warning: Option<Instant> = None;
        while !engine.table.lock().halted {
            for (worker, thread) in workers.iter_mut().enumerate() {
                let now = engine.now();
                let demoted = engine.table.lock().demote(worker, SLOW_LANE_CAP, now);
                let Some(region) = demoted else { continue };
                thread.lower_priority();
                *thread = self.spawn_worker(worker).expect("cannot start a tick worker");
                engine.gate.mark_slow(Who::Region(region.0));
                if last_warning.is_none_or(|at| at.elapsed() > Duration::from_secs(10)) {
                    last_warning = Some(Instant::now());
                    tracing::warn!("Region {region} overran its tick and moves to the slow lane");
                }
            }
            thread::park_timeout(OVERSEER_INTERVAL);
        }
    }
}
