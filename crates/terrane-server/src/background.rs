//! Low-priority threads for what is too slow for a tick: loading, generating and compressing.

use std::sync::{Arc, OnceLock, mpsc};

use futures::channel::oneshot;
use terrane_regions::{Crash, lower_own_priority};

/// Called, on the thread that panicked, when the shard's state can no longer be trusted.
pub type CrashHandler = Arc<dyn Fn(Crash) + Send + Sync>;

/// Runs jobs first in, first out. The queue is bounded by its users: at most one job for each
/// listed cell, loaded chunk and session.
pub(crate) struct Background {
    pool: rayon::ThreadPool,
    diversion: OnceLock<mpsc::Sender<BackgroundJob>>,
}

pub(crate) type BackgroundJob = Box<dyn FnOnce() + Send>;

impl Background {
    pub(crate) fn new(
        name: &'static str,
        threads: usize,
        on_crash: CrashHandler,
    ) -> std::io::Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(move |index| format!("{name}-{}", index + 1))
            .start_handler(|_| lower_own_priority())
            .panic_handler(move |panic| on_crash(Crash::from_panic(&*panic)));
        let pool = builder.build().map_err(std::io::Error::other)?;
        Ok(Self { pool, diversion: OnceLock::new() })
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

    pub(crate) fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match self.diversion.get() {
            Some(diversion) => _ = diversion.send(Box::new(job)),
            None => self.pool.spawn_fifo(job),
        }
    }

    pub(crate) fn run<R: Send + 'static>(
        &self,
        job: impl FnOnce() -> R + Send + 'static,
    ) -> oneshot::Receiver<R> {
        let (done, result) = oneshot::channel();
        self.spawn(move || _ = done.send(job()));
        result
    }
}
