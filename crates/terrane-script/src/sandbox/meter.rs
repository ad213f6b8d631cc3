//! Watches over the callback that is running on this thread.
//!
//! Luau interrupts a script at every call, return and turn of a loop. Once a callback is *stopped*,
//! every interrupt raises the error again, so catching it gains the script nothing.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use terrane_store::SaveOverdue;

use super::clocks;
use super::raw::Watched;
use crate::error::ScriptError;

/// A callback runs this long before the CPU clock is read at all.
const UNMEASURED: Duration = Duration::from_millis(1);
/// The first reading comes at the next beat after that. Any longer, and the thread was preempted.
const LONGEST_UNMEASURED: Duration = Duration::from_millis(5);
/// An overdue save stops only a callback that has run this long by the clock, not counting the time
/// for which it gave way. A quicker one is not what holds the save up.
const SPARED_BY_SAVES: Duration = Duration::from_secs(1);
/// As the last beat, makes every interrupt look at the meter.
const NO_BEAT: u64 = u64::MAX;

thread_local! {
    static LAST_BEAT: Cell<u64> = const { Cell::new(NO_BEAT) };
    static METER: RefCell<Option<Meter>> = const { RefCell::new(None) };
}

pub(super) struct Meter {
    budget: Duration,
    started: Instant,
    /// How long it has let other regions run.
    paused: Duration,
    /// It is `None` for a callback that runs outside the save gate.
    save_overdue: Option<Rc<SaveOverdue>>,
    /// When the clocks were last looked at.
    beat: Option<u64>,
    /// The wall time that had passed at the first reading of the CPU clock, and that reading.
    first_reading: Option<(Duration, Duration)>,
    /// The reading of the CPU clock at which the first of its callers is over its budget.
    callers_limit: Option<Duration>,
    /// Whether a callback that it has called has been stopped, and so has taken its time.
    has_callee_overrun: bool,
    pub(super) watched: Option<Rc<[Watched]>>,
    pub(super) stopped: Option<ScriptError>,
    /// The `FILE:LINE` of the error that ended the callback, and then of each call that led there.
    pub(super) failed_at: Vec<String>,
}

impl Meter {
    /// Runs `callback`, which must not unwind. Also returns its meter and the CPU time it took.
    pub(super) fn run<R>(
        budget: Duration,
        place: &str,
        save_overdue: Option<Rc<SaveOverdue>>,
        watched: Option<Rc<[Watched]>>,
        callback: impl FnOnce() -> R,
    ) -> (R, Self, Duration) {
        let callers_limit = Self::with(Self::limit_for_callee);
        let is_too_late = callers_limit.is_some_and(|limit| clocks::thread_time() > limit);
        if watched.is_some() || is_too_late {
            LAST_BEAT.set(NO_BEAT);
        }
        let mut caller = METER.replace(Some(Self {
            budget,
            started: Instant::now(),
            paused: Duration::ZERO,
            save_overdue,
            beat: None,
            first_reading: None,
            callers_limit,
            has_callee_overrun: false,
            watched,
            stopped: is_too_late.then(|| {
                ScriptError::at(place, "not run, since its caller has used up its budget")
            }),
            failed_at: Vec::new(),
        }));
        let result = callback();
        let meter = METER.take().expect("it was put there");
        if let Some(caller) = &mut caller {
            caller.has_callee_overrun |= meter.has_callee_overrun
                || meter.stopped.as_ref().is_some_and(ScriptError::is_overrun);
            caller.paused += meter.paused;
            // The time of this callback counts for its caller too, whose next interrupt must look.
            caller.beat = None;
            LAST_BEAT.set(NO_BEAT);
        }
        METER.set(caller);
        let spent = meter.spent();
        (result, meter, spent)
    }

    /// Whether an interrupt has anything to do. It nearly never has.
    #[inline]
    pub(super) fn is_due() -> bool {
        LAST_BEAT.get() != clocks::beat()
    }

    pub(super) fn with<R>(look: impl FnOnce(&mut Self) -> R) -> Option<R> {
        METER.with_borrow_mut(|meter| meter.as_mut().map(look))
    }

    /// Stops the callback if it is over its budget or holds up a save. `place` says where the script is.
    pub(super) fn check(&mut self, place: impl FnOnce() -> String) {
        let beat = clocks::beat();
        let is_new_beat = self.beat.replace(beat) != Some(beat);
        let is_over_budget = self.stopped.is_none() && is_new_beat && self.is_over_budget();
        if is_over_budget && self.has_callee_overrun {
            // The other plugin has been blamed for the time already.
            let text = "stopped, since a plugin that it called has used up its budget too";
            self.stopped = Some(ScriptError::at(&place(), text));
        } else if is_over_budget {
            let text = format!(
                "stopped after using its budget of {} ms of CPU time (`plugins.budget_ms`); \
                 spread long work over several tasks with `ctx:schedule`",
                self.budget.as_millis()
            );
            self.stopped = Some(ScriptError::overrun(&place(), &text));
        } else if self.stopped.is_none() && is_new_beat && self.holds_up_a_save() {
            let text = format!(
                "stopped after {} s because it held up saving; \
                 spread long work over several tasks with `ctx:schedule`",
                self.started.elapsed().as_secs()
            );
            self.stopped = Some(ScriptError::overrun(&place(), &text));
        }
        if is_new_beat {
            self.paused += terrane_plugins::give_way();
        }
        let is_calm = self.stopped.is_none() && self.watched.is_none();
        LAST_BEAT.set(if is_calm { beat } else { NO_BEAT });
    }

    /// Calls could multiply without end, so none begins once any of the callers is over its budget.
    fn limit_for_callee(&mut self) -> Duration {
        let started = self.started;
        let (before, first) =
            *self.first_reading.get_or_insert_with(|| (started.elapsed(), clocks::thread_time()));
        let own = first + self.budget.saturating_sub(before.min(UNMEASURED));
        own.min(self.callers_limit.unwrap_or(Duration::MAX))
    }

    fn holds_up_a_save(&self) -> bool {
        self.save_overdue.as_ref().is_some_and(|overdue| overdue.is_raised())
            && self.started.elapsed() >= self.paused + SPARED_BY_SAVES
    }

    fn is_over_budget(&mut self) -> bool {
        match self.first_reading {
            Some((before, first)) => {
                before.min(UNMEASURED) + clocks::thread_time() - first > self.budget
            }
            None => {
                let passed = self.started.elapsed();
                self.first_reading =
                    (passed >= UNMEASURED).then(|| (passed, clocks::thread_time()));
                false
            }
        }
    }

    fn spent(&self) -> Duration {
        match self.first_reading {
            Some((before, first)) => before.min(LONGEST_UNMEASURED) + clocks::thread_time() - first,
            None => self.started.elapsed().min(LONGEST_UNMEASURED),
        }
    }
}

/// For an async task. It may wait, none of which must be taken for CPU time, and it holds up no save.
pub(crate) fn meter_as_async() {
    Meter::with(|meter| {
        meter.first_reading = Some((Duration::ZERO, clocks::thread_time()));
        meter.save_overdue = None;
    });
}

/// Fails if the running callback has been stopped, after which it must change nothing more.
pub(crate) fn ensure_running() -> mlua::Result<()> {
    match Meter::with(|meter| meter.stopped.as_ref().map(mlua::Error::runtime)).flatten() {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
