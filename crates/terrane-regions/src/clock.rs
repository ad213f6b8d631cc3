//! Where the engine gets the time from.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// The time from one beat to the next, and from one play to the next at the normal tempo.
pub const TICK: Duration = Duration::from_millis(50);

/// Regions' first deadlines are rounded down to this, so that many small ones share a worker's wake-up.
const GRID_MS: u64 = 5;
/// The global tick's deadlines are this far ahead of the grid, so that it has ticked when regions do.
const GLOBAL_LEAD: Duration = Duration::from_millis(4);

/// A clock that never goes back.
pub trait Clock: Send + Sync + 'static {
    /// The time since the clock was made.
    fn now(&self) -> Duration;
}

/// Real time.
pub struct SystemClock(Instant);

/// Time that passes only when told to.
#[derive(Default)]
pub struct ManualClock {
    nanos: AtomicU64,
}

impl Default for SystemClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

impl ManualClock {
    /// Moves the clock forward.
    pub fn advance(&self, by: Duration) {
        self.nanos.fetch_add(by.as_nanos() as u64, Ordering::Relaxed);
    }
}

impl Clock for ManualClock {
    fn now(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Ordering::Relaxed))
    }
}

/// The deadline after `deadline` for a tick that began at `started`. Deadlines that had already
/// passed by then are skipped, not replayed.
pub(crate) fn next_deadline(deadline: Duration, started: Duration, period: Duration) -> Duration {
    let missed = started.saturating_sub(deadline).as_nanos() / period.as_nanos();
    deadline + period * (missed as u32).saturating_add(1)
}

pub(crate) fn round_down_to_grid(moment: Duration) -> Duration {
    let ms = moment.as_millis() as u64;
    Duration::from_millis(ms - ms % GRID_MS)
}

pub(crate) fn first_global_deadline(now: Duration) -> Duration {
    round_down_to_grid(now + GLOBAL_LEAD).saturating_sub(GLOBAL_LEAD)
}
