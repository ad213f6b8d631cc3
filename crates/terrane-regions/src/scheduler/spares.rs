//! The threads that have no permit and no turn. One of them takes over when a turn gives way.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use terrane_sync::SharedLock;

use super::handoff::{Handoff, Permit};

/// A thread that has not been needed for this long ends, and frees its plugins' VMs.
const PATIENCE: Duration = Duration::from_secs(30);

/// Starts a thread that serves with this permit.
pub type StartThread = Arc<dyn Fn(Permit) -> io::Result<()> + Send + Sync>;

/// Its lock is taken only when more regions want to run than there are permits.
#[derive(Default)]
pub(super) struct Spares(SharedLock<State>);

#[derive(Default)]
struct State {
    /// The last is used first, so that the others can end.
    idle: Vec<Arc<Handoff>>,
    /// It is `None` where the caller brings its own threads, and after a halt.
    start: Option<StartThread>,
    /// How many living threads have been started, beyond one for each worker.
    extra: usize,
}

impl Spares {
    pub(super) fn open(&self, start: StartThread) {
        self.0.lock().start = Some(start);
    }

    pub(super) fn close(&self) {
        let mut state = self.0.lock();
        let start = state.start.take();
        for handoff in state.idle.drain(..) {
            handoff.close();
        }
        drop(state);
        drop(start);
    }

    /// Gets a thread to serve with `permit`, and says whether it could. It starts one unless
    /// `most_extra` have been started.
    pub(super) fn staff(&self, permit: Permit, most_extra: usize) -> bool {
        let mut state = self.0.lock();
        if let Some(idle) = state.idle.pop() {
            drop(state);
            idle.give(permit);
            return true;
        }
        let Some(start) = state.start.clone().filter(|_| state.extra < most_extra) else {
            return false;
        };
        state.extra += 1;
        drop(state);
        let started = start(permit);
        if let Err(error) = &started {
            tracing::debug!("Could not start a tick thread: {error}");
            self.0.lock().extra -= 1;
        }
        started.is_ok()
    }

    /// Waits to be needed. With `None` the calling thread must end.
    pub(super) fn wait(&self, own: &Arc<Handoff>) -> Option<Permit> {
        let mut state = self.0.lock();
        state.start.as_ref()?;
        state.idle.push(own.clone());
        drop(state);
        if let Some(permit) = own.wait_for(PATIENCE) {
            return Some(permit);
        }
        let mut state = self.0.lock();
        let Some(at) = state.idle.iter().position(|idle| Arc::ptr_eq(idle, own)) else {
            // Somebody has just chosen this thread, or the engine has halted.
            drop(state);
            return own.wait();
        };
        state.idle.remove(at);
        state.extra -= 1;
        None
    }
}
