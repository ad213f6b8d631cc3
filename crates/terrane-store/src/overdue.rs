//! Cuts the engine for saves, and has scripts stopped once they have held saves up for too long.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use terrane_regions::{Cut, Engine, Simulation};
use terrane_sync::{Patience, Stalled};

/// A save is overdue once every cut has stalled for this long.
const LONGEST_HOLD_UP: Duration = Duration::from_secs(10);

/// Tells long-running code inside the gate that it must end its step now.
///
/// It is a hint that orders no other memory. A stale read only delays the stop until the next one.
#[derive(Clone, Default)]
pub struct SaveOverdue(Arc<AtomicBool>);

/// Whether a save can wait for a step that does not end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    Normal,
    /// The server is about to end, so the save is overdue as soon as its cut has stalled.
    LastChance,
}

pub(crate) struct Cutter {
    overdue: SaveOverdue,
    /// When the first and the latest of the cuts began that have stalled in a row.
    stalls: Option<(Instant, Instant)>,
}

impl SaveOverdue {
    /// Whether an overdue save is waiting at the gate at this moment.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Raises the signal for as long as `cut` runs.
    pub fn raised_during<T>(&self, cut: impl FnOnce() -> T) -> T {
        self.0.store(true, Ordering::Relaxed);
        let outcome = cut();
        self.0.store(false, Ordering::Relaxed);
        outcome
    }
}

impl Cutter {
    pub fn new(overdue: SaveOverdue) -> Self {
        Self { overdue, stalls: None }
    }

    /// The signal is raised only after a plain cut has stalled, so it never stops code that would
    /// have ended in time, however long ago the hold-up began.
    pub fn cut<'e, S: Simulation>(
        &mut self,
        engine: &'e Engine<S>,
        urgency: Urgency,
    ) -> Result<Cut<'e, S>, Stalled> {
        let started = Instant::now();
        let first = self.stalls.map_or(started, |(first, _)| first);
        let mut outcome = engine.cut(Patience::default());
        let is_overdue = urgency == Urgency::LastChance || first.elapsed() >= LONGEST_HOLD_UP;
        if outcome.is_err() && is_overdue {
            outcome = self.overdue.raised_during(|| engine.cut(Patience::default()));
        }
        self.stalls = outcome.is_err().then_some((first, started));
        outcome
    }

    /// When a cut must begin so as to stall just as the hold-up reaches its limit. It is `None` if
    /// saves are not held up, or if a cut has begun since then.
    pub fn next_try(&self) -> Option<Instant> {
        let (first, latest) = self.stalls?;
        let at = first + LONGEST_HOLD_UP - Patience::default().total;
        (latest < at).then_some(at)
    }
}
