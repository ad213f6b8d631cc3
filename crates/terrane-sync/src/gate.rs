//! The save gate: finds one instant at which nobody is inside a step.
//!
//! Whoever changes saved state holds a [`Pass`] and calls [`Pass::safepoint`] between steps. A cut
//! takes the gate through three phases:
//!
//! | Phase | Who is held at a safepoint or on entry | The coordinator waits for |
//! |---|---|---|
//! | `Open` | nobody | |
//! | `Parking` | slow passes | every slow pass to park, up to [`Patience::total`] |
//! | `Shut` | everybody | every pass to park, up to [`Patience::shut`] |
//!
//! When `Shut` runs out of time, those still inside become slow and the gate goes back to
//! `Parking`. So a long step holds up other slow passes, never the healthy ones.
//!
//! Each thread has a [`Flag`] of its own that says whether it is inside. It writes that flag and then
//! reads the phase; a cut writes the phase and then reads every flag. A fence stands between the two
//! on both sides, so at least one sees the other: either the cut waits for the thread, or the thread
//! steps back and waits under the mutex. So while the gate is open, nobody takes that mutex.
//!
//! Leaving releases a thread's steps to the cut that reads its flag, and the phase releases the cut to
//! the next step. The epoch rises only while nobody is inside, so it is constant from one safepoint to
//! the next.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::atomic::AtomicU64 as UnmodelledCounter;
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

use crate::shim::atomic::{AtomicU8, AtomicU64, Ordering, fence};
use crate::shim::{Arc, Condvar, Mutex, MutexGuard, thread_local};

/// The values of a flag. A pass is held while its value is at least that of the [`Phase`].
const OUTSIDE: u8 = 0;
const HEALTHY: u8 = 1;
const SLOW: u8 = 2;

/// No region has either id.
const GLOBAL: u64 = u64::MAX;
const PERMIT: u64 = u64::MAX - 1;

/// The span between two cuts. Every write to saved state belongs to exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u64);

/// See the module's description.
pub struct Gate {
    /// It tells this gate from others that a thread has used.
    id: u64,
    /// It is written under the mutex, and so is the epoch.
    phase: CachePadded<AtomicU8>,
    epoch: AtomicU64,
    flags: Mutex<Flags>,
    phase_changed: Condvar,
    somebody_left: Condvar,
}

/// The right to run steps. A thread holds one at a time.
pub struct Pass<'a> {
    gate: &'a Gate,
    /// It keeps the pass on its thread.
    own: Rc<OwnFlag>,
    epoch: Epoch,
}

/// The holder of a pass, for naming the culprit of a stalled save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    /// The region with this id.
    Region(u64),
    /// The global tick.
    Global,
    /// A lone write from any other thread.
    Permit,
}

/// Whether a pass can be expected to reach a safepoint within [`Patience::shut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It can.
    Healthy,
    /// It cannot, so it is parked before the gate shuts on the others.
    Slow,
}

/// How long a cut may wait.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// The longest that healthy passes are held in one attempt.
    pub shut: Duration,
    /// The longest over all attempts.
    pub total: Duration,
}

/// How a cut went.
#[derive(Clone, Copy, Debug)]
pub struct CutReport {
    /// The epoch that the cut ended.
    pub epoch: Epoch,
    /// The longest time for which the gate was shut to healthy passes.
    pub shut_for: Duration,
}

/// A cut gave up. Nothing was changed and the gate is open again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} did not reach a safepoint", names(.culprits))]
pub struct Stalled {
    /// Who was still inside a step.
    pub culprits: Vec<Who>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Shut = HEALTHY as isize,
    Parking = SLOW as isize,
    Open,
}

/// Only its thread writes it, except that another may turn `HEALTHY` into `SLOW`.
struct Flag {
    value: AtomicU8,
    /// It only names a culprit, so it orders nothing.
    who: UnmodelledCounter,
}

/// The flag of every thread that has come to this gate, until a later one finds that it has ended.
type Flags = Vec<Arc<CachePadded<Flag>>>;

struct OwnFlag {
    gate: u64,
    flag: Arc<CachePadded<Flag>>,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static HOLDS_PASS: Cell<bool> = Cell::new(false);
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static OWN_FLAG: RefCell<Option<Rc<OwnFlag>>> = RefCell::new(None);
}

impl Gate {
    /// An open gate in epoch 1.
    #[allow(clippy::new_without_default, reason = "each call makes a distinct gate")]
    pub fn new() -> Self {
        static GATES: UnmodelledCounter = UnmodelledCounter::new(0);
        Self {
            id: GATES.fetch_add(1, Ordering::Relaxed),
            phase: CachePadded::new(AtomicU8::new(Phase::Open as u8)),
            epoch: AtomicU64::new(1),
            flags: Mutex::new(Vec::new()),
            phase_changed: Condvar::new(),
            somebody_left: Condvar::new(),
        }
    }

    /// Begins a run of steps, waiting out a cut if one is under way.
    pub fn enter(&self, who: Who, pace: Pace) -> Pass<'_> {
        let nested = HOLDS_PASS.with(|holds| holds.replace(true));
        assert!(!nested, "a second pass on one thread would deadlock with a cut");
        let own = self.own_flag();
        own.flag.who.store(who.to_bits(), Ordering::Relaxed);
        let epoch = self.admit(&own.flag, pace);
        Pass { gate: self, own, epoch }
    }

    /// Covers one lone write. A thread that is already inside a step needs no pass and gets none.
    pub fn permit(&self) -> Option<Pass<'_>> {
        (!HOLDS_PASS.with(Cell::get)).then(|| self.enter(Who::Permit, Pace::Healthy))
    }

    /// Whether a pass of this pace would have to wait now. It is only a hint.
    #[inline]
    pub fn would_hold(&self, pace: Pace) -> bool {
        pace.to_bits() >= self.phase.load(Ordering::Relaxed)
    }

    /// Ends the current epoch and runs `instant` while nobody is inside a step. One thread cuts.
    pub fn cut(
        &self,
        patience: Patience,
        instant: impl FnOnce(Epoch),
    ) -> Result<CutReport, Stalled> {
        let started = Instant::now();
        let mut shut_for = Duration::ZERO;
        let mut flags = self.flags.lock();
        assert!(!self.would_hold(Pace::Slow), "one cut runs at a time");
        let outcome = loop {
            let culprits = self.wait_in_phase(&mut flags, Phase::Parking, started, patience.total);
            if !culprits.is_empty() {
                break Err(Stalled { culprits });
            }
            let shut_at = Instant::now();
            if self.wait_in_phase(&mut flags, Phase::Shut, shut_at, patience.shut).is_empty() {
                let epoch = Epoch(self.epoch.fetch_add(1, Ordering::Relaxed));
                instant(epoch);
                break Ok(CutReport { epoch, shut_for: shut_for.max(shut_at.elapsed()) });
            }
            shut_for = shut_for.max(shut_at.elapsed());
            for straggler in flags.iter() {
                straggler.mark_slow();
            }
        };
        self.set_phase(Phase::Open);
        outcome
    }

    fn set_phase(&self, phase: Phase) {
        self.phase.store(phase as u8, Ordering::Release);
        fence(Ordering::SeqCst);
        self.phase_changed.notify_all();
    }

    /// Waits for the passes that `phase` holds to leave, and returns those that have not by `limit`.
    fn wait_in_phase(
        &self,
        flags: &mut MutexGuard<'_, Flags>,
        phase: Phase,
        since: Instant,
        limit: Duration,
    ) -> Vec<Who> {
        self.set_phase(phase);
        loop {
            let mut inside = Vec::new();
            for flag in flags.iter() {
                if flag.value.load(Ordering::Acquire) >= phase as u8 {
                    inside.push(Who::from_bits(flag.who.load(Ordering::Relaxed)));
                }
            }
            let left = limit.saturating_sub(since.elapsed());
            if inside.is_empty() || left.is_zero() {
                return inside;
            }
            self.somebody_left.wait_for(flags, left);
        }
    }

    fn own_flag(&self) -> Rc<OwnFlag> {
        OWN_FLAG.with(|own| {
            let mut own = own.borrow_mut();
            own.take_if(|own| own.gate != self.id);
            own.get_or_insert_with(|| self.add_flag()).clone()
        })
    }

    #[cold]
    fn add_flag(&self) -> Rc<OwnFlag> {
        let flag = Flag { value: AtomicU8::new(OUTSIDE), who: UnmodelledCounter::new(PERMIT) };
        let flag = Arc::new(CachePadded::new(flag));
        let mut flags = self.flags.lock();
        // Reading the flag of a thread that has ended passes its steps on to the next cut.
        flags.retain(|it| Arc::strong_count(it) > 1 || it.value.load(Ordering::Acquire) != OUTSIDE);
        flags.push(flag.clone());
        Rc::new(OwnFlag { gate: self.id, flag })
    }

    #[inline]
    fn admit(&self, flag: &Flag, pace: Pace) -> Epoch {
        flag.value.store(pace.to_bits(), Ordering::Release);
        fence(Ordering::SeqCst);
        if pace.to_bits() >= self.phase.load(Ordering::Acquire) {
            self.wait_outside(flag, pace);
        }
        Epoch(self.epoch.load(Ordering::Relaxed))
    }

    #[cold]
    fn wait_outside(&self, flag: &Flag, pace: Pace) {
        let mut flags = self.flags.lock();
        flag.value.store(OUTSIDE, Ordering::Release);
        self.somebody_left.notify_one();
        while self.would_hold(pace) {
            self.phase_changed.wait(&mut flags);
        }
        flag.value.store(pace.to_bits(), Ordering::Release);
    }

    /// Returns the pace that the pass had by then.
    #[inline]
    fn leave(&self, flag: &Flag) -> Pace {
        let pace = Pace::from_bits(flag.value.swap(OUTSIDE, Ordering::AcqRel));
        fence(Ordering::SeqCst);
        if self.would_hold(pace) {
            // With the mutex, the cut is either yet to read the flag or waits already.
            let _flags = self.flags.lock();
            self.somebody_left.notify_one();
        }
        pace
    }
}

/// Runs `work` as a part of another thread's step, so that [`Gate::permit`] takes no pass for it. That
/// thread must wait for all that `work` writes before it reaches its next safepoint.
pub fn within_step_of_another<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            HOLDS_PASS.with(|holds| holds.set(self.0));
        }
    }
    let _restore = Restore(HOLDS_PASS.with(|holds| holds.replace(true)));
    work()
}

impl Pass<'_> {
    /// The epoch that the holder's writes belong to.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// Lets a cut happen here. All saved state must be where a capture will find it, none on the
    /// stack. With no cut under way this is one relaxed load.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.gate.would_hold(Pace::Slow) && self.gate.would_hold(self.pace()) {
            self.gate.wait_outside(&self.own.flag, self.pace());
            self.epoch = Epoch(self.gate.epoch.load(Ordering::Relaxed));
        }
    }

    /// A safepoint that lasts while `wait` runs, so that no cut waits for that.
    pub fn step_outside(&mut self, wait: impl FnOnce()) {
        let pace = self.gate.leave(&self.own.flag);
        wait();
        self.epoch = self.gate.admit(&self.own.flag, pace);
    }

    /// A pass that has once been found slow stays so.
    pub fn pace(&self) -> Pace {
        Pace::from_bits(self.own.flag.value.load(Ordering::Relaxed))
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.gate.leave(&self.own.flag);
        HOLDS_PASS.with(|holds| holds.set(false));
    }
}

impl Flag {
    fn mark_slow(&self) {
        let _ = self.value.compare_exchange(HEALTHY, SLOW, Ordering::Relaxed, Ordering::Relaxed);
    }
}

impl Pace {
    #[inline]
    fn to_bits(self) -> u8 {
        if self == Self::Slow { SLOW } else { HEALTHY }
    }

    #[inline]
    fn from_bits(bits: u8) -> Self {
        if bits == SLOW { Self::Slow } else { Self::Healthy }
    }
}

impl Who {
    fn to_bits(self) -> u64 {
        match self {
            Self::Region(id) => id,
            Self::Global => GLOBAL,
            Self::Permit => PERMIT,
        }
    }

    fn from_bits(bits: u64) -> Self {
        match bits {
            GLOBAL => Self::Global,
            PERMIT => Self::Permit,
            id => Self::Region(id),
        }
    }
}

impl Default for Patience {
    fn default() -> Self {
        Self { shut: Duration::from_millis(10), total: Duration::from_secs(2) }
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Region(id) => write!(f, "region {id}"),
            Self::Global => f.write_str("the global tick"),
            Self::Permit => f.write_str("a write from outside the tick"),
        }
    }
}

fn names(culprits: &[Who]) -> String {
    culprits.iter().map(Who::to_string).collect::<Vec<_>>().join(" and ")
}
