//! How a plugin has been doing, and what its failures lead to.
//!
//! Invariant: nothing that a player starts can switch a plugin off. Only the failures of callbacks
//! whose [`Origin`] is the plugin itself count towards that. A callback that keeps overrunning for
//! somebody else is paused for that caller alone, so that it cannot keep a tick busy either.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_regions::Crash;

use super::registry::Version;
use super::{Fault, Scope, Target};
use crate::Game;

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

/// Who has set a callback going. A task has the origin of the callback that scheduled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The plugin's `start` or `stop`, or the operator at a console.
    Plugin,
    /// A player's command or action.
    Player(Uuid),
    /// Something that a player may be behind, such as the death of a mob.
    World,
}

/// One callback of a plugin, by its index in the manifest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callback {
    Handler(usize),
    Task(usize),
    Command(usize),
}

/// A plugin's record, which outlasts its reloads.
#[derive(Default)]
pub(super) struct Conduct {
    strikes: AtomicU32,
    /// Whether a callback may be paused, so that healthy plugins take no lock.
    has_pauses: AtomicBool,
    pub(super) log: Mutex<Log>,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) errors: u64,
    pub(super) last_error: Option<String>,
    /// Why the newest source is not the code in force.
    pub(super) load_error: Option<String>,
    /// The CPU time of earlier versions.
    pub(super) cpu_time: Duration,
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

impl Origin {
    /// The origin of something that this entity does.
    pub(crate) fn of(entity: Target) -> Self {
        if let Target::Player(uuid) = entity { Self::Player(uuid) } else { Self::World }
    }
}

impl Version {
    /// Whether the callback has overrun so often for this caller that it must not run for now.
    #[inline]
    pub(super) fn is_paused(&self, callback: Callback, origin: Origin) -> bool {
        self.conduct.has_pauses.load(Ordering::Relaxed) && self.conduct.pauses(callback, origin)
    }

    /// As [`call`](Self::call), but a callback that is paused fails without running.
    pub(super) fn call_unless_paused<'s, 'e>(
        &'s self,
        callback: Callback,
        scope: &mut Scope<'s, 'e>,
        run: impl FnOnce(&mut Scope<'s, 'e>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.is_paused(callback, scope.origin()) {
            return Err("it keeps running out of time or memory, so it rests for a minute".into());
        }
        self.call(callback, scope, run)
    }

    /// Runs one callback of this plugin, and keeps its record.
    #[inline]
    pub(super) fn call<'s, 'e>(
        &'s self,
        callback: Callback,
        scope: &mut Scope<'s, 'e>,
        run: impl FnOnce(&mut Scope<'s, 'e>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        scope.begin_callback(&self.manifest);
        let result = catch_unwind(AssertUnwindSafe(|| run(scope)));
        let mut result = result.unwrap_or_else(|panic| {
            Err(format!("panicked: {}", Crash::from_panic(&*panic).message).into())
        });
        match &mut result {
            // It only reads unless there is a strike to forgive, so threads do not fight over it.
            Ok(()) => {
                let forgive = |strikes: u32| strikes.checked_sub(1);
                _ = self.conduct.strikes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, forgive)
            }
            Err(fault) => self.blame(scope.game(), callback, scope.origin(), fault),
        }
        result
    }

    #[cold]
    fn blame(&self, game: &Game, callback: Callback, origin: Origin, fault: &mut Fault) {
        fault.message = fault.message.chars().take(MAX_FAULT_CHARS).collect();
        let (name, now) = (self.manifest.name.clone(), Instant::now());
        let mut log = self.conduct.log.lock();
        if log.has_room_for(&name, &fault.message, now) {
            tracing::error!("[{name}] {}", fault.message);
        }
        log.errors += 1;
        log.last_error = Some(fault.message.clone());
        if origin != Origin::Plugin {
            if fault.is_overrun && log.count_overrun(callback, origin, now) == MAX_OVERRUNS {
                self.conduct.has_pauses.store(true, Ordering::Relaxed);
                let player =
                    if let Origin::Player(id) = origin { game.player_by_id(id) } else { None };
                let caller = player.map_or_else(|| "its caller".into(), |it| it.name.clone());
                tracing::warn!(
                    "[{name}] A callback keeps running out of time or memory, so for a minute it does not run for {caller}"
                );
            }
            return;
        }
        let mut keeps_failing =
            self.conduct.strikes.fetch_add(1, Ordering::Relaxed) + 1 >= MAX_STRIKES;
        if fault.is_overrun {
            let overruns = Streak::after(log.own_overruns, now);
            log.own_overruns = Some(overruns);
            keeps_failing |= overruns.count >= MAX_OVERRUNS;
        }
        if keeps_failing {
            // If the queue is full, the next failure asks again.
            let code = Arc::downgrade(&self.code);
            let _ = game.plugins.later(Box::new(move |global| global.switch_off(&name, &code)));
        }
    }
}

impl Game {
    /// Logs that something which a plugin has asked for did not happen.
    pub(super) fn warn_plugin(&self, plugin: &str, message: &str) {
        let generation = self.plugins();
        let entry = generation.plugins.get(plugin);
        if entry
            .is_none_or(|it| it.conduct.log.lock().has_room_for(plugin, message, Instant::now()))
        {
            tracing::warn!("[{plugin}] {message}");
        }
    }
}

impl Conduct {
    pub(super) fn forgive(&self) {
        self.strikes.store(0, Ordering::Relaxed);
        let mut log = self.log.lock();
        log.own_overruns = None;
        log.callers_overruns.clear();
    }

    #[cold]
    fn pauses(&self, callback: Callback, origin: Origin) -> bool {
        let (now, mut log) = (Instant::now(), self.log.lock());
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
    fn has_room_for(&mut self, plugin: &str, line: &str, now: Instant) -> bool {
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
