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
//! The phase, the epoch and the list of passes change only under the mutex, which is also what
//! orders each step before the cut and the cut before the next step. The epoch rises only while
//! nobody is inside, so it is constant from one safepoint to the next.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

use crate::shim::atomic::{AtomicBool, Ordering};
use crate::shim::{Condvar, Mutex, MutexGuard, thread_local};

/// The span between two cuts. Every write to saved state belongs to exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u64);

/// See the module's description.
pub struct Gate {
    /// A hint that the phase is not `Open`. A stale read only delays parking by one step.
    closing: CachePadded<AtomicBool>,
    state: Mutex<State>,
    phase_changed: Condvar,
    somebody_left: Condvar,
}

/// The right to run steps. A thread holds one at a time.
pub struct Pass<'a> {
    gate: &'a Gate,
    seat: u64,
    epoch: Epoch,
    stays_on_its_thread: PhantomData<*const ()>,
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
    Open,
    Parking,
    Shut,
}

struct State {
    phase: Phase,
    epoch: Epoch,
    inside: Vec<Seat>,
    next_seat: u64,
}

struct Seat {
    number: u64,
    who: Who,
    pace: Pace,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static HOLDS_PASS: Cell<bool> = Cell::new(false);
}

impl Gate {
    /// An open gate in epoch 1.
    #[allow(clippy::new_without_default, reason = "each call makes a distinct gate")]
    pub fn new() -> Self {
        let state = State { phase: Phase::Open, epoch: Epoch(1), inside: Vec::new(), next_seat: 0 };
        Self {
            closing: CachePadded::new(AtomicBool::new(false)),
            state: Mutex::new(state),
            phase_changed: Condvar::new(),
            somebody_left: Condvar::new(),
        }
    }

    /// Begins a run of steps, waiting out a cut if one is under way.
    pub fn enter(&self, who: Who, pace: Pace) -> Pass<'_> {
        let nested = HOLDS_PASS.with(|holds| holds.replace(true));
        assert!(!nested, "a second pass on one thread would deadlock with a cut");
        let mut state = self.state.lock();
        let number = state.next_seat;
        state.next_seat += 1;
        let epoch = self.admit(&mut state, Seat { number, who, pace });
        Pass { gate: self, seat: number, epoch, stays_on_its_thread: PhantomData }
    }

    /// Covers one lone write. A thread that is already inside a step needs no pass and gets none.
    pub fn permit(&self) -> Option<Pass<'_>> {
        (!HOLDS_PASS.with(Cell::get)).then(|| self.enter(Who::Permit, Pace::Healthy))
    }

    /// Makes `who`'s pass slow, if it holds one.
    pub fn mark_slow(&self, who: Who) {
        let mut state = self.state.lock();
        for seat in state.inside.iter_mut().filter(|seat| seat.who == who) {
            seat.pace = Pace::Slow;
        }
    }

    /// Ends the current epoch and runs `instant` while nobody is inside a step. One thread cuts.
    pub fn cut(
        &self,
        patience: Patience,
        instant: impl FnOnce(Epoch),
    ) -> Result<CutReport, Stalled> {
        let started = Instant::now();
        let mut shut_for = Duration::ZERO;
        let mut state = self.state.lock();
        assert!(state.phase == Phase::Open, "one cut runs at a time");
        let outcome = loop {
            self.set_phase(&mut state, Phase::Parking);
            let slow = |seat: &Seat| seat.pace == Pace::Slow;
            if !self.wait_until_out(&mut state, slow, started, patience.total) {
                let culprits = state.inside.iter().filter(|seat| slow(seat));
                break Err(Stalled { culprits: culprits.map(|seat| seat.who).collect() });
            }
            self.set_phase(&mut state, Phase::Shut);
            let shut_at = Instant::now();
            if self.wait_until_out(&mut state, |_| true, shut_at, patience.shut) {
                let epoch = state.epoch;
                state.epoch = Epoch(epoch.0 + 1);
                instant(epoch);
                break Ok(CutReport { epoch, shut_for: shut_for.max(shut_at.elapsed()) });
            }
            shut_for = shut_for.max(shut_at.elapsed());
            for straggler in &mut state.inside {
                straggler.pace = Pace::Slow;
            }
        };
        self.set_phase(&mut state, Phase::Open);
        outcome
    }

    fn set_phase(&self, state: &mut State, phase: Phase) {
        state.phase = phase;
        self.closing.store(phase != Phase::Open, Ordering::Relaxed);
        self.phase_changed.notify_all();
    }

    fn wait_until_out(
        &self,
        state: &mut MutexGuard<'_, State>,
        awaited: impl Fn(&Seat) -> bool,
        since: Instant,
        limit: Duration,
    ) -> bool {
        while state.inside.iter().any(&awaited) {
            let left = limit.saturating_sub(since.elapsed());
            if left.is_zero() {
                return false;
            }
            self.somebody_left.wait_for(state, left);
        }
        true
    }

    fn admit(&self, state: &mut MutexGuard<'_, State>, seat: Seat) -> Epoch {
        while matches!((state.phase, seat.pace), (Phase::Shut, _) | (Phase::Parking, Pace::Slow)) {
            self.phase_changed.wait(state);
        }
        state.inside.push(seat);
        state.epoch
    }

    fn vacate(&self, state: &mut State, number: u64) -> Seat {
        let at = state.inside.iter().position(|seat| seat.number == number);
        self.somebody_left.notify_one();
        state.inside.swap_remove(at.expect("a pass has a seat"))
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
        if self.gate.closing.load(Ordering::Relaxed) {
            self.park();
        }
    }

    #[cold]
    fn park(&mut self) {
        let mut state = self.gate.state.lock();
        let seat = self.gate.vacate(&mut state, self.seat);
        self.epoch = self.gate.admit(&mut state, seat);
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.gate.vacate(&mut self.gate.state.lock(), self.seat);
        HOLDS_PASS.with(|holds| holds.set(false));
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
