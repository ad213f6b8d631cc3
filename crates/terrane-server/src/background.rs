//! Low-priority threads for what is too slow for a tick: loading, generating and compressing.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, mpsc};

use futures::channel::oneshot;
use terrane_regions::{Crash, Urgency, lower_own_priority};
use terrane_sync::SharedLock;

/// Called, on the thread that panicked, when the shard's state can no longer be trusted.
pub type CrashHandler = Arc<dyn Fn(Crash) + Send + Sync>;

/// Runs the most urgent job first, and among equals the oldest. The queues are bounded by their
/// users: a job or two for each listed cell, loaded chunk and session.
pub(crate) struct Background {
    pool: rayon::ThreadPool,
    /// There is one for each [`Urgency`]. The pool has as many calls to run the best as there are jobs.
    queues: Arc<SharedLock<[VecDeque<BackgroundJob>; 3]>>,
    diversion: OnceLock<mpsc::Sender<BackgroundJob>>,
}

pub(crate) type BackgroundJob = Box<dyn FnOnce() + Send>;

impl Background {
    pub(crate) fn new(
        name: &'static str,
        threads: usize,
        stack_bytes: usize,
        on_crash: CrashHandler,
    ) -> std::io::Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new()
            .stack_size(stack_bytes)
            .num_threads(threads)
            .thread_name(move |index| format!("{name}-{}", index + 1))
            .start_handler(|_| lower_own_priority())
            .panic_handler(move |panic| on_crash(Crash::from_panic(&*panic)));
        let pool = builder.build().map_err(std::io::Error::other)?;
        Ok(Self { pool, queues: Arc::default(), diversion: OnceLock::new() })
    }

    /// Hands every later job to the caller, in place of the threads.
    pub(crate) fn divert(&self) -> mpsc::Receiver<BackgroundJob> {
        let (sender, jobs) = mpsc::channel();
        self.diversion.set(sender).expect("jobs are diverted once");
        jobs
    }

    pub(crate) fn is_diverted(&self) -> bool {
        self.diversion.get().is_some()
    }

    pub(crate) fn spawn(&self, urgency: Urgency, job: impl FnOnce() + Send + 'static) {
        let job = Box::new(job);
        self.queues.lock()[urgency as usize].push_back(job);
        let queues = self.queues.clone();
        let run_best = move || {
            let best = queues.lock().iter_mut().rev().find_map(VecDeque::pop_front);
            if let Some(job) = best {
                job();
            }
        };
        match self.diversion.get() {
            Some(diversion) => _ = diversion.send(Box::new(run_best)),
            None => self.pool.spawn_fifo(run_best),
        }
    }

    pub(crate) fn run<R: Send + 'static>(
        &self,
        urgency: Urgency,
        job: impl FnOnce() -> R + Send + 'static,
    ) -> oneshot::Receiver<R> {
        let (done, result) = oneshot::channel();
        self.spawn(urgency, move || _ = done.send(job()));
        result
    }

    /// Drops the jobs that wait. They may hold the engine, which holds them.
    pub(crate) fn drop_waiting(&self) {
        let waiting = std::mem::take(&mut *self.queues.lock());
        drop(waiting);
    }
}
