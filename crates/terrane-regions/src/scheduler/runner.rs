//! One thread's side of the scheduler: taking turns, counting their time, and giving way.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::claim::Usage;
use super::handoff::{Handoff, Permit};
use super::queue::Pause;
use super::{MAX_PAUSED, Next, Queued, Scheduler};

/// How long a turn runs before it looks for a better claim.
const SLICE: Duration = Duration::from_millis(2);
/// The same in the middle of a step, where a pause makes a save wait.
const SLICE_WITHIN_STEP: Duration = Duration::from_millis(5);
/// For this long a turn gives way only to a region that has used half as much. Otherwise hundreds of
/// equals would each be paused, on a thread of its own.
const RUN_AMONG_EQUALS: Duration = Duration::from_millis(20);
/// The longest sleep of a worker with nothing scheduled.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

type GiveWay = Box<dyn Fn() -> Duration>;

thread_local! {
    static GIVE_WAY: RefCell<Option<GiveWay>> = const { RefCell::new(None) };
}

/// A thread that runs turns.
pub struct Runner<T> {
    scheduler: Arc<Scheduler<T>>,
    handoff: Arc<Handoff>,
    permit: Cell<Option<Permit>>,
    /// The worker whose permit it has, or last had.
    worker: Cell<usize>,
    usage: Cell<Usage>,
    /// The time since then has not been added to the usage.
    slice_began: Cell<Duration>,
    run_began: Cell<Duration>,
    step_began: Cell<Duration>,
    longest_step: Cell<Duration>,
    paused_for: Cell<Duration>,
}

/// How a turn has spent its time.
pub struct Worked {
    /// The region's usage, with this turn.
    pub usage: Usage,
    /// The longest time from one safepoint to the next.
    pub longest_step: Duration,
    /// The time in which it had no permit.
    pub paused_for: Duration,
}

/// Lets regions with a better claim run first, and returns how long that took. Code that can run for long
/// within one step calls this every few milliseconds, while it holds no lock. On any thread but a region's
/// it does nothing.
pub fn give_way() -> Duration {
    GIVE_WAY.with_borrow(|hook| hook.as_ref().map_or(Duration::ZERO, |hook| hook()))
}

impl<T: Queued> Runner<T> {
    /// For the calling thread, which has `permit`.
    pub fn new(scheduler: Arc<Scheduler<T>>, permit: Permit) -> Self {
        Self {
            scheduler,
            handoff: Handoff::new(),
            permit: Cell::new(Some(permit)),
            worker: Cell::new(permit.worker),
            usage: Cell::default(),
            slice_began: Cell::default(),
            run_began: Cell::default(),
            step_began: Cell::default(),
            longest_step: Cell::default(),
            paused_for: Cell::default(),
        }
    }

    /// Makes [`give_way`] work on this thread, until the result is dropped.
    pub fn answer_give_way(self: &Rc<Self>) -> impl Drop + use<T> {
        struct Unhook;
        impl Drop for Unhook {
            fn drop(&mut self) {
                GIVE_WAY.set(None);
            }
        }
        let runner = self.clone();
        GIVE_WAY.set(Some(Box::new(move || {
            let before = runner.paused_for.get();
            if runner.is_outranked(runner.scheduler.now(), SLICE_WITHIN_STEP) {
                runner.pause(Pause::WithinStep);
            }
            runner.paused_for.get() - before
        })));
        Unhook
    }

    /// The worker that this thread serves, or last served.
    pub fn worker(&self) -> usize {
        self.worker.get()
    }

    /// A turn that is ready, if there is one, and the time.
    pub fn try_next(&self) -> Option<(T, Duration)> {
        let now = self.scheduler.now();
        match self.scheduler.next(self.permit.get()?, now) {
            Next::Run(turn) => Some((turn, now)),
            Next::SleepUntil(_) | Next::NoPermit => None,
        }
    }

    /// Waits for a turn, and returns it with the time. With `None` the thread must end.
    pub fn next(&self) -> Option<(T, Duration)> {
        let scheduler = &*self.scheduler;
        while !scheduler.is_halted() {
            let Some(permit) = self.permit.get() else {
                self.hold(scheduler.spares.wait(&self.handoff)?);
                continue;
            };
            let now = scheduler.now();
            match scheduler.next(permit, now) {
                Next::Run(turn) => return Some((turn, now)),
                Next::SleepUntil(alarm) => {
                    let bell = &scheduler.workers[permit.worker].bell;
                    bell.wait(alarm.saturating_sub(now).min(LONGEST_SLEEP));
                }
                Next::NoPermit => self.permit.set(None),
            }
        }
        None
    }

    /// Starts counting for a region with this usage.
    pub fn begin_turn(&self, usage: Usage, now: Duration) {
        self.usage.set(usage);
        self.slice_began.set(now);
        self.run_began.set(now);
        self.step_began.set(now);
        self.longest_step.set(Duration::ZERO);
        self.paused_for.set(Duration::ZERO);
    }

    /// Stops counting.
    pub fn end_turn(&self, now: Duration) -> Worked {
        self.charge(now);
        Worked {
            usage: self.usage.get(),
            longest_step: self.longest_step.get().max(now.saturating_sub(self.step_began.get())),
            paused_for: self.paused_for.get(),
        }
    }

    /// When the last step ended, or the pause after it.
    pub fn last_safepoint(&self) -> Duration {
        self.step_began.get()
    }

    /// Call at a safepoint. It says whether the turn must [pause](Self::pause_between_steps).
    #[inline]
    pub fn end_step(&self) -> bool {
        let now = self.scheduler.now();
        let step = now.saturating_sub(self.step_began.replace(now));
        if self.permit.get().is_none() {
            return !self.scheduler.is_halted();
        }
        self.longest_step.set(self.longest_step.get().max(step));
        self.is_outranked(now, SLICE)
    }

    /// Passes the permit on, if a thread can be had to take it. The next safepoint queues for another.
    pub fn pass_permit_on(&self) {
        let Some(permit) = self.permit.get() else { return };
        let now = self.scheduler.now();
        self.longest_step
            .set(self.longest_step.get().max(now.saturating_sub(self.step_began.get())));
        self.charge(now);
        if self.scheduler.spares.staff(permit, MAX_PAUSED) {
            self.permit.set(None);
        }
    }

    /// Gives way, and returns when it is this region's turn again.
    fn pause(&self, pause: Pause) {
        self.pass_permit_on();
        if self.permit.get().is_some() {
            return;
        }
        let claim = self.usage.get().claim(self.scheduler.now());
        if let Some(permit) =
            self.scheduler.wait_for_permit(self.worker(), claim, &self.handoff, pause)
        {
            self.hold(permit);
        }
        let now = self.scheduler.now();
        let paused_for = now.saturating_sub(self.slice_began.replace(now));
        self.paused_for.set(self.paused_for.get() + paused_for);
        self.run_began.set(now);
    }

    /// Gives way at a safepoint, so the time does not count as part of a step.
    pub fn pause_between_steps(&self) {
        self.pause(Pause::BetweenSteps);
        self.step_began.set(self.slice_began.get());
    }

    /// Whether helpers would take no core from a region with a like or better claim.
    pub fn may_have_helpers(&self) -> bool {
        let claim = self.usage.get().claim(self.slice_began.get());
        self.scheduler.has_core_to_spare(self.worker(), claim)
    }

    #[inline]
    fn is_outranked(&self, now: Duration, slice: Duration) -> bool {
        now >= self.slice_began.get() + slice && self.end_slice(now)
    }

    #[cold]
    fn end_slice(&self, now: Duration) -> bool {
        let Some(permit) = self.permit.get() else { return false };
        self.charge(now);
        let claim = self.usage.get().claim(now);
        let Some(best) = self.scheduler.end_slice(permit, claim, now) else {
            self.permit.set(None);
            return true;
        };
        let has_run_long = now >= self.run_began.get() + RUN_AMONG_EQUALS;
        best.beats(claim, if has_run_long { 0.0 } else { 1.0 })
    }

    fn charge(&self, now: Duration) {
        let mut usage = self.usage.get();
        usage.add(now.saturating_sub(self.slice_began.replace(now)), now);
        self.usage.set(usage);
    }

    fn hold(&self, permit: Permit) {
        self.permit.set(Some(permit));
        self.worker.set(permit.worker);
    }
}
