//! A lock that any region may need. No tick takes one unless it loads, unloads, merges, splits or saves.
//!
//! Time under such a lock does not shrink with more cores, so it is counted, for benchmarks.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::shim::{Mutex, MutexGuard};

static HELD_NANOS: AtomicU64 = AtomicU64::new(0);

/// See the module's description.
#[derive(Default)]
pub struct SharedLock<T>(Mutex<T>);

/// Holds a [`SharedLock`].
pub struct SharedGuard<'a, T> {
    value: MutexGuard<'a, T>,
    since: Instant,
}

/// For how long this process has held all its [`SharedLock`]s together.
pub fn time_under_shared_locks() -> Duration {
    Duration::from_nanos(HELD_NANOS.load(Ordering::Relaxed))
}

impl<T> SharedLock<T> {
    /// An open lock.
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Waits for the lock.
    pub fn lock(&self) -> SharedGuard<'_, T> {
        let value = self.0.lock();
        SharedGuard { value, since: Instant::now() }
    }
}

impl<T> Deref for SharedGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for SharedGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for SharedGuard<'_, T> {
    fn drop(&mut self) {
        HELD_NANOS.fetch_add(self.since.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }
}
