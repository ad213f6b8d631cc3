//! How fast the game goes, apart from how often the outside is served.
//!
//! A tick has two halves. The *beat* comes every 50 ms of the clock, whatever the tempo: it is for
//! clients, upkeep and time-outs. *Play* moves the game on. At the normal tempo every tick is both.

use std::time::Duration;

use crate::TICK;
use crate::clock::next_deadline;

/// When an engine's regions and its global tick play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tempo {
    /// The time from one play to the next. It is never zero.
    pub period: Duration,
    /// Whether nothing plays but `steps_left` and `sprint_left`.
    pub is_frozen: bool,
    /// Rounds to play while frozen, one each period.
    pub steps_left: u32,
    /// Rounds to play without a pause. It is zero from the start of the last until its end.
    pub sprint_left: Option<u32>,
}

/// Which halves a tick has. It has at least one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tick {
    /// 50 ms have passed on the clock.
    pub is_beat: bool,
    /// The game moves on.
    pub plays: bool,
}

/// The deadlines of one region, or of the global tick.
#[derive(Clone, Copy)]
pub(crate) struct Cadence {
    beat: Duration,
    play: Duration,
    /// `None` while it plays only when told to.
    period: Option<Duration>,
}

impl Tempo {
    /// Twenty ticks a second.
    pub const NORMAL: Self =
        Self { period: TICK, is_frozen: false, steps_left: 0, sprint_left: None };

    /// Whether play comes more often than the beat.
    pub fn is_hurried(self) -> bool {
        self.sprint_left.is_some() || self.period < TICK
    }

    /// Whether the global tick starts each play of every region.
    pub(crate) fn is_in_rounds(self) -> bool {
        self.is_frozen || self.sprint_left.is_some()
    }

    pub(crate) fn region_period(self) -> Option<Duration> {
        (!self.is_in_rounds()).then_some(self.period)
    }

    pub(crate) fn global_period(self) -> Option<Duration> {
        let is_timed = self.sprint_left.is_none() && (!self.is_frozen || self.steps_left > 0);
        is_timed.then_some(self.period)
    }
}

impl Tick {
    pub(crate) fn is_due(self) -> bool {
        self.is_beat || self.plays
    }
}

impl Cadence {
    pub(crate) fn new(first: Duration, period: Option<Duration>) -> Self {
        Self { beat: first, play: first, period }
    }

    /// A new period is counted back from the next beat, so that at the normal one the halves meet.
    pub(crate) fn retime(&mut self, period: Option<Duration>, now: Duration) {
        if std::mem::replace(&mut self.period, period) != period
            && let Some(period) = period
        {
            let ahead = self.beat.saturating_sub(now + Duration::from_nanos(1));
            self.play = self.beat - period * (ahead.as_nanos() / period.as_nanos()) as u32;
        }
    }

    pub(crate) fn next_beat(&self) -> Duration {
        self.beat
    }

    pub(crate) fn next_play(&self) -> Duration {
        self.play
    }

    pub(crate) fn deadline(&self) -> Duration {
        self.period.map_or(self.beat, |_| self.beat.min(self.play))
    }

    pub(crate) fn due(&self, now: Duration) -> Tick {
        Tick { is_beat: self.beat <= now, plays: self.period.is_some() && self.play <= now }
    }

    /// Moves past the deadlines of a tick that starts now.
    pub(crate) fn pass(&mut self, tick: Tick, now: Duration) {
        if tick.is_beat {
            self.beat = next_deadline(self.beat, now, TICK);
        }
        if let Some(period) = self.period.filter(|_| tick.plays && self.play <= now) {
            self.play = next_deadline(self.play, now, period);
        }
    }
}
