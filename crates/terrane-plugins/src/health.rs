//! How a plugin has been doing, and what its failures lead to.
//!
//! Invariant: nothing that a player starts can switch a plugin off. Only the failures of callbacks
//! whose [`Origin`] is the plugin itself count towards that. A callback that keeps overrunning for
//! somebody else is paused for that caller alone, so that it cannot keep a tick busy either.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::manifest::{Callback, Fault};
use crate::task::Origin;

/// A plugin is switched off when its own failures outnumber its recent successes by this many.
const MAX_STRIKES: u32 = 100;

/// A plugin is switched off, or a callback paused, after this many overruns with no rest between.
const MAX_OVERRUNS: u32 = 10;

/// The rest after which overruns are forgotten, which is also the length of a pause.
const OVERRUN_MEMORY: Duration = Duration::from_secs(60);

/// In this time one error is logged once, and a plugin's errors take [`MAX_LOGGED`] lines.
const QUIET_TIME: Duration = Duration::from_secs(10);

const MAX_LOGGED: u32 = 100;

/// The rest of an error's message is cut, since it is logged and can be saved.
const MAX_FAULT_CHARS: usize = 4096;

/// The record of one plugin's failures. A new version of the plugin takes it over.
#[derive(Default)]
pub(crate) struct Health {
    strikes: AtomicU32,
    /// Whether a callback may be paused, so that healthy plugins take no lock.
    has_pauses: AtomicBool,
    pub(crate) log: Mutex<Log>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) errors: u64,
    pub(crate) last_error: Option<String>,
    /// Why the newest source is not the code in force.
    pub(crate) load_error: Option<String>,
    /// What the plugin has used, if it declares nothing.
    pub(crate) undeclared: std::collections::BTreeSet<crate::manifest::Capability>,
    /// The CPU time of earlier versions.
    pub(crate) cpu_time: Duration,
    last_line: Option<(String, Instant)>,
    lines: Option<Streak>,
    own_overruns: Option<Streak>,
    callers_overruns: FxHashMap<(Callback, Origin), Streak>,
}

#[derive(Clone, Copy)]
struct Streak {
    count: u32,
    at: Instant,
}

/// What a failure leads to.
pub(crate) enum Consequence {
    None,
    PausedForCaller,
    SwitchOff,
}

impl Health {
    /// It only reads unless there is a strike to forgive, so threads do not fight over it.
    #[inline]
    pub(crate) fn note_success(&self) {
        let forgive = |strikes: u32| strikes.checked_sub(1);
        let _ = self.strikes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, forgive);
    }

    /// Logs and counts a failure, whose message it may shorten.
    pub(crate) fn note_failure(
        &self,
        plugin: &str,
        callback: Callback,
        origin: Origin,
        fault: &mut Fault,
    ) -> Consequence {
        fault.message = fault.message.chars().take(MAX_FAULT_CHARS).collect();
        let now = Instant::now();
        let mut log = self.log.lock();
        if log.has_room_for(plugin, &fault.message, now) {
            tracing::error!("[{plugin}] {}", fault.message);
        }
        log.errors += 1;
        log.last_error = Some(fault.message.clone());
        if origin != Origin::Plugin {
            if fault.is_overrun && log.count_overrun(callback, origin, now) == MAX_OVERRUNS {
                self.has_pauses.store(true, Ordering::Relaxed);
                return Consequence::PausedForCaller;
            }
            return Consequence::None;
        }
        let mut keeps_failing = self.strikes.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_STRIKES;
        if fault.is_overrun {
            let overruns = Streak::after(log.own_overruns, now);
            log.own_overruns = Some(overruns);
            keeps_failing |= overruns.count >= MAX_OVERRUNS;
        }
        if keeps_failing { Consequence::SwitchOff } else { Consequence::None }
    }

    /// Whether the callback has overrun so often for this caller that it must not run for now.
    #[inline]
    pub(crate) fn is_paused(&self, callback: Callback, origin: Origin) -> bool {
        self.has_pauses.load(Ordering::Relaxed) && self.pauses(callback, origin)
    }

    pub(crate) fn forgive(&self) {
        self.strikes.store(0, Ordering::Relaxed);
        let mut log = self.log.lock();
        log.own_overruns = None;
        log.callers_overruns.clear();
    }

    #[cold]
    fn pauses(&self, callback: Callback, origin: Origin) -> bool {
        let now = Instant::now();
        let mut log = self.log.lock();
        log.callers_overruns.retain(|_, streak| streak.is_recent(now));
        if log.callers_overruns.is_empty() {
            self.has_pauses.store(false, Ordering::Relaxed);
        }
        log.callers_overruns.get(&(callback, origin)).is_some_and(|it| it.count >= MAX_OVERRUNS)
    }
}

impl Log {
    /// Returns how often the callback has overrun for this caller lately.
    fn count_overrun(&mut self, callback: Callback, origin: Origin, now: Instant) -> u32 {
        self.callers_overruns.retain(|_, streak| streak.is_recent(now));
        let streak = Streak::after(self.callers_overruns.get(&(callback, origin)).copied(), now);
        self.callers_overruns.insert((callback, origin), streak);
        streak.count
    }

    /// Counts a line for the log, and says whether to write it.
    pub(crate) fn has_room_for(&mut self, plugin: &str, line: &str, now: Instant) -> bool {
        if self.last_line.as_ref().is_some_and(|(last, at)| last == line && now - *at < QUIET_TIME)
        {
            return false;
        }
        self.last_line = Some((line.to_owned(), now));
        self.lines.take_if(|lines| now - lines.at >= QUIET_TIME);
        let lines = self.lines.get_or_insert(Streak { count: 0, at: now });
        lines.count = lines.count.saturating_add(1);
        if lines.count == MAX_LOGGED + 1 {
            tracing::warn!(
                "[{plugin}] Too many errors to log for now; \"plugins\" counts them all"
            );
        }
        lines.count <= MAX_LOGGED
    }
}

impl Streak {
    /// The streak of overruns after one more.
    fn after(earlier: Option<Self>, now: Instant) -> Self {
        let before = earlier.filter(|it| it.is_recent(now)).map_or(0, |it| it.count);
        Self { count: before + 1, at: now }
    }

    fn is_recent(self, now: Instant) -> bool {
        now - self.at < OVERRUN_MEMORY
    }
}
