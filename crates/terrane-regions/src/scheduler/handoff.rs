//! Passing a permit from one thread to another.

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::shim::{Condvar, Mutex};

/// The right to serve one worker's queue and to run a turn. It is void once the worker's `issue` has
/// moved on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permit {
    /// The worker's index.
    pub worker: usize,
    pub(super) issue: u64,
}

/// Where one thread waits for a permit.
pub struct Handoff {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    permit: Option<Permit>,
    is_closed: bool,
}

impl Permit {
    /// The one that a worker has from the start.
    pub fn first(worker: usize) -> Self {
        Self { worker, issue: 0 }
    }
}

impl Handoff {
    /// It has no permit yet.
    pub fn new() -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), changed: Condvar::new() })
    }

    pub(super) fn give(&self, permit: Permit) {
        self.state.lock().permit = Some(permit);
        self.changed.notify_one();
    }

    /// No permit will come, since the engine has halted.
    pub(super) fn close(&self) {
        self.state.lock().is_closed = true;
        self.changed.notify_one();
    }

    /// The result is `None` once it is closed.
    pub(super) fn wait(&self) -> Option<Permit> {
        let mut state = self.state.lock();
        while state.permit.is_none() && !state.is_closed {
            self.changed.wait(&mut state);
        }
        state.permit.take()
    }

    /// The same, but the result is also `None` after `patience`, and may be so earlier.
    pub(super) fn wait_for(&self, patience: Duration) -> Option<Permit> {
        let mut state = self.state.lock();
        if state.permit.is_none() && !state.is_closed {
            self.changed.wait_for(&mut state, patience);
        }
        state.permit.take()
    }
}
