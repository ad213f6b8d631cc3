//! Whether loads or tasks are queueing, for the dashboard and the health check.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use terrane_regions::{Engine, TICK};

use super::state::Game;

/// A shorter wait is no news.
const WORTH_TELLING: Duration = Duration::from_secs(1);
/// Whoever has late tasks says so at least this often.
const MEMORY: Duration = Duration::from_secs(2);

/// What has been waiting for over a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Backlog {
    /// How many cells wait to be loaded, and how long the first has waited.
    pub loads: Option<(usize, Duration)>,
    /// How long some task that is due has waited for its turn.
    pub tasks: Option<Duration>,
}

/// The latest report of late tasks, in milliseconds. Nothing is written while all are on time.
#[derive(Default)]
pub(crate) struct LateTasks {
    late_by: AtomicU64,
    noted_at: AtomicU64,
}

impl Backlog {
    pub fn of(engine: &Engine<Game>) -> Self {
        let game = engine.simulation();
        let now = engine.now();
        Self {
            loads: game.loads.waiting(now).filter(|&(_, waited)| waited >= WORTH_TELLING),
            tasks: game.late_tasks.read(now),
        }
    }
}

impl LateTasks {
    /// Call where a task has to wait on, or has had its turn at last.
    pub(crate) fn note(&self, late_ticks: u64, now: Duration) {
        let late_by = TICK.saturating_mul(late_ticks.try_into().unwrap_or(u32::MAX));
        if late_by >= WORTH_TELLING {
            self.late_by.store(late_by.as_millis() as u64, Ordering::Relaxed);
            self.noted_at.store(now.as_millis() as u64, Ordering::Relaxed);
        }
    }

    fn read(&self, now: Duration) -> Option<Duration> {
        let noted_at = Duration::from_millis(self.noted_at.load(Ordering::Relaxed));
        let late_by = Duration::from_millis(self.late_by.load(Ordering::Relaxed));
        (now < noted_at + MEMORY && !late_by.is_zero()).then_some(late_by)
    }
}
