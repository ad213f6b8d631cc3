//! The threads that drive an engine: those that run turns, their overseer and the global tick.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use terrane_sync::Pace;

use crate::scheduler::{Permit, Runner};
use crate::{Engine, GlobalLoop, GlobalTick, Simulation};

/// How often the overseer looks for turns that are stuck.
const OVERSEER_INTERVAL: Duration = Duration::from_millis(10);
/// The same while no cell is loaded, so that an empty server costs next to nothing.
const IDLE_OVERSEER_INTERVAL: Duration = Duration::from_millis(50);
/// While a save waits, steps that have paused get a slice on each core this often.
const HASTENING_INTERVAL: Duration = Duration::from_millis(20);
/// A thread that runs scripts needs 2 MiB for the first and the last in a chain of calls, and 1 MiB between.
pub const STACK_BYTES: usize = 5 << 20;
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
        let spawner = threads.spawner.clone();
        let started = AtomicUsize::new(0);
        let start = Arc::new(move |permit| {
            let name = format!("tick-{}", started.fetch_add(1, Ordering::Relaxed) + 1);
            spawner.spawn(name, move |spawner| spawner.run_turns(permit)).map(drop)
        });
        let scheduler = &engine.table().scheduler;
        scheduler.allow_threads(start.clone());
        for worker in 0..scheduler.workers() {
            start(Permit::first(worker))?;
        }
        threads.overseer = Some(threads.spawner.spawn("overseer".into(), Spawner::oversee)?);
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
        let spawner = self.clone();
        thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| body(&spawner))) {
                spawner.engine.halt();
                (spawner.on_crash)(Crash::from_panic(&*panic));
            }
        })
    }

    fn run_turns(&self, permit: Permit) {
        let engine = &self.engine;
        engine.roster.enrol();
        let runner = Rc::new(Runner::new(engine.table().scheduler.clone(), permit));
        let _answers = runner.answer_give_way();
        while let Some((call, now)) = runner.next() {
            if let Some(turn) = call.check_out(now) {
                turn.run(engine, &runner, now);
            }
        }
    }

    fn oversee(&self) {
        let scheduler = &self.engine.table().scheduler;
        let mut next_hastening = Duration::ZERO;
        while !scheduler.is_halted() {
            if self.engine.gate.would_hold(Pace::Slow) && scheduler.now() >= next_hastening {
                scheduler.hasten_paused_steps();
                next_hastening = scheduler.now() + HASTENING_INTERVAL;
            }
            scheduler.oversee();
            let is_idle = scheduler.is_idle();
            thread::park_timeout(if is_idle { IDLE_OVERSEER_INTERVAL } else { OVERSEER_INTERVAL });
        }
    }
}

impl<S: Simulation> Clone for Spawner<S> {
    fn clone(&self) -> Self {
        Self {
            engine: self.engine.clone(),
            on_crash: self.on_crash.clone(),
            alive: self.alive.clone(),
        }
    }
}
