//! The time of day, and the two clocks that a budget needs: one that is nearly free, and one that is fair.

use std::cell::Cell;
use std::time::{Duration, SystemTime};

thread_local! {
    /// While a plugin's test runs on this thread, it says what time it is, since 1970.
    pub(crate) static TEST_TIME: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// What `os.time` and `os.date` go by.
pub(crate) fn unix_time() -> Duration {
    TEST_TIME.get().unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// A number that changes every few milliseconds, and is never `u64::MAX`.
#[cfg(target_os = "linux")]
pub(super) fn beat() -> u64 {
    rustix::time::clock_gettime(rustix::time::ClockId::MonotonicCoarse).tv_nsec as u64
}

#[cfg(not(target_os = "linux"))]
pub(super) fn beat() -> u64 {
    uptime().as_millis() as u64
}

/// The CPU time of the calling thread. This is a system call.
#[cfg(unix)]
pub(super) fn thread_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Here the wall clock has to do.
#[cfg(not(unix))]
pub(super) fn thread_time() -> Duration {
    uptime()
}

#[cfg(not(target_os = "linux"))]
fn uptime() -> Duration {
    use std::{sync::LazyLock, time::Instant};
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}
