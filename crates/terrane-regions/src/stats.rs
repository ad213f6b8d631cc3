//! How fast regions and the global tick have been running.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use crate::{Bounds, RegionId, TICK, Tempo};

/// One region, as an operator sees it.
#[derive(Clone, Debug)]
pub struct RegionReport<C> {
    /// Its id.
    pub id: RegionId,
    /// The thread that ticks it.
    pub lane: Lane,
    /// Its cells and their margin.
    pub bounds: Bounds,
    /// What its last tick returned.
    pub census: C,
    /// How it keeps up.
    pub rate: TickRate,
}

/// The thread that ticks a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// The tick worker with this index.
    Worker(usize),
    /// Its turns have been taking longer than a tick, and so go from worker to worker.
    Slow(RegionId),
}

/// The ticks that played in the last five seconds, or the last thousand if those are fewer.
///
/// A tick's time includes the mail and beats since the tick before. Work that has lasted longer than
/// a beat counts before its tick has ended, so a region that hangs does not look quick.
#[derive(Clone, Copy, Debug, Default)]
pub struct TickRate {
    /// Ticks since the start.
    pub ticks: u64,
    /// Ticks a second.
    pub tps: f64,
    /// The mean milliseconds that a tick took.
    pub mspt: f64,
    /// The milliseconds that 99 ticks in 100 stayed within.
    pub p99: f64,
    /// The part of the time, from 0 to 1, in which a thread was busy with it, frozen or not.
    pub load: f64,
    /// The longest time from the start of one tick to the start of the next.
    pub longest_gap: Duration,
}

const WINDOW_SECONDS: u64 = 5;
const WINDOW: Duration = Duration::from_secs(WINDOW_SECONDS);
const MAX_RECENT: usize = 1000;
/// How many ticks [`TickLog::sample`] gives.
const SAMPLE: usize = 100;

/// A tick's start and length.
pub(crate) type LoggedTick = (Duration, Duration);

#[derive(Clone)]
pub(crate) struct TickLog {
    /// No tick since then has been dropped to make room.
    complete_since: Duration,
    ticks: u64,
    /// The ticks in the window.
    recent: VecDeque<LoggedTick>,
    busy_since: Option<Duration>,
    /// Work since the last tick, which counts towards the next.
    carried: Duration,
    load: LoadMeter,
}

/// The busy time of each of the last seconds.
#[derive(Clone)]
struct LoadMeter {
    since: Duration,
    /// A second, and the microseconds of the turns that ended in it.
    seconds: [(u32, u32); WINDOW_SECONDS as usize],
}

impl TickLog {
    pub(crate) fn new(first_deadline: Duration) -> Self {
        Self {
            complete_since: first_deadline,
            ticks: 0,
            recent: VecDeque::new(),
            busy_since: None,
            carried: Duration::ZERO,
            load: LoadMeter { since: first_deadline, seconds: Default::default() },
        }
    }

    /// A copy without the turn that is under way.
    pub(crate) fn at_rest(&self) -> Self {
        Self { busy_since: None, carried: Duration::ZERO, ..self.clone() }
    }

    /// Where the next tick will drop the oldest, and most likely put its own.
    pub(crate) fn ends(&self) -> [*const LoggedTick; 2] {
        let address = |end: Option<&LoggedTick>| end.map_or(std::ptr::null(), std::ptr::from_ref);
        [address(self.recent.front()), address(self.recent.back()).wrapping_add(1)]
    }

    pub(crate) fn begin(&mut self, now: Duration) {
        self.busy_since = Some(now);
    }

    /// Time in which the turn was `paused` makes its tick longer, but is no load.
    pub(crate) fn end(&mut self, now: Duration, paused: Duration, has_played: bool, tempo: Tempo) {
        let started = self.busy_since.take().unwrap_or(now);
        let took = now.saturating_sub(started);
        self.load.add(now, took.saturating_sub(paused));
        let owed = std::mem::take(&mut self.carried) + took;
        if has_played {
            self.record(started, owed);
        } else if !tempo.is_frozen {
            self.carried = owed;
        }
    }

    fn record(&mut self, started: Duration, took: Duration) {
        while self.recent.front().is_some_and(|&(old, _)| old + WINDOW <= started) {
            self.recent.pop_front();
        }
        if self.recent.len() == MAX_RECENT
            && let Some((dropped, _)) = self.recent.pop_front()
        {
            self.complete_since = dropped;
        }
        self.recent.push_back((started, took));
        self.ticks += 1;
    }

    pub(crate) fn last_took(&self) -> Duration {
        self.recent.back().map_or(Duration::ZERO, |&(_, took)| took)
    }

    /// How long the latest ticks took.
    pub(crate) fn sample(&self) -> impl Iterator<Item = Duration> {
        self.recent.iter().rev().take(SAMPLE).map(|&(_, took)| took)
    }

    pub(crate) fn rate(&self, now: Duration, tempo: Tempo) -> TickRate {
        let in_window = self.recent.iter().filter(|&&(started, _)| started + WINDOW > now);
        let mut times = Vec::with_capacity(self.recent.len());
        times.extend(in_window.map(|(_, took)| took.as_nanos() as u64));
        let under_way = self.busy_since.map_or(Duration::ZERO, |since| now.saturating_sub(since));
        let overdue = Some(self.carried + under_way).filter(|&it| it > TICK).unwrap_or_default();
        let (count, overdue) = (times.len() as f64, overdue.as_nanos() as u64);
        let busy = times.iter().sum::<u64>() + overdue;
        let rank = (times.len() * 99).div_ceil(100).checked_sub(1);
        let p99 = rank.map_or(0, |rank| *times.select_nth_unstable(rank).1).max(overdue);
        let shortest = if tempo.is_hurried() { Duration::from_micros(1) } else { TICK };
        let span = now.saturating_sub(self.complete_since).clamp(shortest, WINDOW).as_secs_f64();
        // A window whose ends both fall on ticks holds one too many.
        let limit = tempo.sprint_left.map_or(1.0 / tempo.period.as_secs_f64(), |_| f64::MAX);
        let tps = f64::min(count / span, limit);
        let starts = || self.recent.iter().map(|&(started, _)| started);
        let gaps =
            starts().zip(starts().skip(1)).map(|(before, after)| after.saturating_sub(before));
        TickRate {
            ticks: self.ticks,
            tps,
            mspt: busy as f64 / 1e6 / f64::max(count, 1.0),
            p99: p99 as f64 / 1e6,
            load: self.load.read(now, under_way),
            longest_gap: gaps.max().unwrap_or_default(),
        }
    }
}

impl LoadMeter {
    fn add(&mut self, now: Duration, took: Duration) {
        let (second, micros) = &mut self.seconds[(now.as_secs() % WINDOW_SECONDS) as usize];
        if std::mem::replace(second, now.as_secs() as u32) != now.as_secs() as u32 {
            *micros = 0;
        }
        *micros = micros.saturating_add(took.min(WINDOW).as_nanos().div_ceil(1000) as u32);
    }

    fn read(&self, now: Duration, under_way: Duration) -> f64 {
        let first = (now.as_secs() + 1).saturating_sub(WINDOW_SECONDS);
        let recent = self.seconds.iter().filter(|(second, _)| u64::from(*second) >= first);
        let busy = Duration::from_micros(recent.map(|(_, micros)| u64::from(*micros)).sum());
        let span = now.saturating_sub(self.since.max(Duration::from_secs(first))).max(TICK);
        (busy + under_way).div_duration_f64(span).min(1.0)
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worker(index) => write!(f, "tick-{}", index + 1),
            Self::Slow(region) => write!(f, "slow-{region}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each 50 ms has some mail and then a tick of 1 ms.
    fn run(ticks: u64, mail_ms: impl Fn(u64) -> u64) -> TickLog {
        let (mut log, ms) = (TickLog::new(Duration::ZERO), Duration::from_millis);
        for tick in 0..ticks {
            log.begin(ms(50 * tick));
            log.end(ms(50 * tick + mail_ms(tick)), Duration::ZERO, false, Tempo::NORMAL);
            log.begin(ms(50 * tick + 48));
            log.end(ms(50 * tick + 49), Duration::ZERO, true, Tempo::NORMAL);
        }
        log
    }

    #[test]
    fn mail_between_ticks_counts_as_tick_time_and_as_load() {
        let rate = run(200, |_| 24).rate(Duration::from_secs(10), Tempo::NORMAL);
        assert_eq!((rate.tps, rate.mspt, rate.p99, rate.load), (20.0, 25.0, 25.0, 0.5));
    }

    #[test]
    fn the_p99_leaves_out_the_slowest_tick_of_a_hundred() {
        let log = run(100, |tick| {
            [(7, 40), (60, 20)].iter().find(|it| it.0 == tick).map_or(0, |it| it.1)
        });
        assert_eq!(log.rate(Duration::from_secs(5), Tempo::NORMAL).p99, 21.0);
    }

    #[test]
    fn a_turn_that_does_not_end_shows_as_slow() {
        let mut log = run(20, |_| 0);
        log.begin(Duration::from_secs(1));
        let rate = log.rate(Duration::from_secs(9), Tempo::NORMAL);
        assert_eq!((rate.tps, rate.mspt, rate.p99, rate.load), (0.0, 8000.0, 8000.0, 1.0));
    }

    #[test]
    fn work_in_a_frozen_game_is_not_charged_to_the_next_tick() {
        let (mut log, frozen) =
            (TickLog::new(Duration::ZERO), Tempo { is_frozen: true, ..Tempo::NORMAL });
        log.begin(Duration::ZERO);
        log.end(Duration::from_secs(1), Duration::ZERO, false, frozen);
        log.begin(Duration::from_secs(2));
        log.end(Duration::from_secs(2), Duration::ZERO, true, frozen);
        let rate = log.rate(Duration::from_secs(2), frozen);
        assert_eq!((rate.mspt, rate.load), (0.0, 0.5));
    }

    #[test]
    fn a_tick_that_claims_to_have_started_before_the_last_is_no_gap() {
        let mut log = TickLog::new(Duration::ZERO);
        for started in [100, 99, 150] {
            log.record(Duration::from_millis(started), Duration::ZERO);
        }
        let rate = log.rate(Duration::from_millis(200), Tempo::NORMAL);
        assert_eq!((rate.ticks, rate.longest_gap), (3, Duration::from_millis(51)));
    }
}
