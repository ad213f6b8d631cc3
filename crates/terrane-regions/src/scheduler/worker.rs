//! One worker: a queue, a permit, and what the others may know of both without its lock.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use crossbeam::utils::CachePadded;
use terrane_sync::shim::{Mutex, MutexGuard};

use super::claim::Claim;
use super::queue::Queue;
use crate::doorbell::Doorbell;

pub(super) struct Worker<T> {
    state: CachePadded<Mutex<State<T>>>,
    pub(super) hints: CachePadded<Hints>,
    pub(super) bell: Arc<Doorbell>,
}

pub(super) struct State<T> {
    pub(super) queue: Queue<T>,
    /// Which permit is valid.
    pub(super) issue: u64,
    pub(super) activity: Activity,
    /// Until then the permit's holder serves this queue without looking at the others.
    pub(super) next_look: Duration,
    /// How many of the turns at the front have been brought into the cache.
    pub(super) warmed: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Activity {
    /// The permit's holder is about to look at the queue.
    Looking,
    Asleep {
        until: Duration,
    },
    /// The holder runs a turn, and was last heard of at `seen`.
    Running {
        claim: Claim,
        seen: Duration,
    },
}

/// A copy of some of the state, as of the last time that its lock was let go. Nothing but speed and
/// fairness depends on it, so it is not modelled.
pub(super) struct Hints {
    best: AtomicU64,
    first_deadline_nanos: AtomicU64,
    running: AtomicU64,
    len: AtomicUsize,
    is_asleep: AtomicBool,
}

pub(super) struct Locked<'a, T> {
    state: MutexGuard<'a, State<T>>,
    worker: &'a Worker<T>,
}

impl<T> Worker<T> {
    pub(super) fn new() -> Self {
        let state = State {
            queue: Queue::default(),
            issue: 0,
            activity: Activity::Looking,
            next_look: Duration::ZERO,
            warmed: 0,
        };
        let hints = Hints {
            best: Claim::NONE.0.into(),
            first_deadline_nanos: u64::MAX.into(),
            running: Claim::NONE.0.into(),
            len: 0.into(),
            is_asleep: false.into(),
        };
        Self {
            state: CachePadded::new(Mutex::new(state)),
            hints: CachePadded::new(hints),
            bell: Doorbell::new(),
        }
    }

    pub(super) fn lock(&self) -> Locked<'_, T> {
        Locked { state: self.state.lock(), worker: self }
    }
}

impl Hints {
    /// The best claim that is ready.
    pub(super) fn best(&self) -> Claim {
        Claim(self.best.load(Relaxed))
    }

    /// The claim of the turn that runs.
    pub(super) fn running(&self) -> Claim {
        Claim(self.running.load(Relaxed))
    }

    pub(super) fn first_deadline(&self) -> Duration {
        Duration::from_nanos(self.first_deadline_nanos.load(Relaxed))
    }

    pub(super) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub(super) fn is_asleep(&self) -> bool {
        self.is_asleep.load(Relaxed)
    }
}

impl<T> Locked<'_, T> {
    /// Wakes the worker if it would sleep past `moment`, and says whether it did.
    pub(super) fn wake_by(&mut self, moment: Duration) -> bool {
        let would_oversleep = matches!(self.activity, Activity::Asleep { until } if until > moment);
        if would_oversleep {
            self.activity = Activity::Looking;
            self.worker.bell.ring();
        }
        would_oversleep
    }
}

impl<T> Deref for Locked<'_, T> {
    type Target = State<T>;

    fn deref(&self) -> &State<T> {
        &self.state
    }
}

impl<T> DerefMut for Locked<'_, T> {
    fn deref_mut(&mut self) -> &mut State<T> {
        &mut self.state
    }
}

impl<T> Drop for Locked<'_, T> {
    fn drop(&mut self) {
        let State { queue, activity, .. } = &*self.state;
        let hints = &self.worker.hints;
        let running = match *activity {
            Activity::Running { claim, .. } => claim,
            Activity::Looking | Activity::Asleep { .. } => Claim::NONE,
        };
        let first_deadline = queue.first_deadline().map_or(u64::MAX, |it| it.as_nanos() as u64);
        hints.best.store(queue.best().0, Relaxed);
        hints.first_deadline_nanos.store(first_deadline, Relaxed);
        hints.running.store(running.0, Relaxed);
        hints.len.store(queue.len(), Relaxed);
        hints.is_asleep.store(matches!(activity, Activity::Asleep { .. }), Relaxed);
    }
}
