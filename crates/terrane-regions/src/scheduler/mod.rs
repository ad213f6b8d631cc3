//! Which region runs on which core. It knows turns only as values of some type `T`.
//!
//! There are as many *workers* as cores. Each has a queue under a lock of its own, and one *permit*. A
//! thread runs a turn only while it holds a permit, and takes the next turn from that permit's queue. So a
//! region stays in one cache, and while nobody is behind no thread touches what another does.
//!
//! | When | Then |
//! |---|---|
//! | a worker's queue is empty, or another has a clearly better [`Claim`] | it steals |
//! | a worker has had a backlog for [`GRACE`] | it wakes a sleeping one, to steal |
//! | a turn has used a slice, and a better claim waits | its thread passes the permit on, and queues for one |
//! | a save waits for a turn that has paused within a step | that turn gets a slice now and then, whatever its claim |
//! | a turn does not come to the end of its slice | the overseer voids its permit and issues another |
//!
//! Invariant: whatever is in a queue is served by that queue's own worker, unless it is stolen first.
//! Adding, sleeping and waking all happen under that worker's lock, so no wake-up is lost. All that
//! concerns other workers goes by hints.

mod claim;
mod handoff;
mod queue;
mod runner;
mod spares;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::shim::atomic::{AtomicBool, Ordering};

pub use self::claim::{Claim, Usage};
pub use self::handoff::Permit;
pub use self::runner::{Runner, Worked, give_way};
pub use self::spares::StartThread;

use self::handoff::Handoff;
use self::queue::{Pause, Waiter};
use self::spares::Spares;
use self::worker::{Activity, Locked, Worker};
use crate::{Clock, TICK};

/// How long a turn that is due waits for its own worker.
const GRACE: Duration = Duration::from_millis(2);
/// How often a worker that has work of its own looks at the other queues.
const LOOK_INTERVAL: Duration = Duration::from_millis(1);
/// To be stolen by a worker that has work of its own, a claim must be this many doublings better.
const STEALING_MARGIN: f32 = 0.125;
/// A region gets helpers on the cores of those whose claims are this many doublings worse.
const HELPING_MARGIN: f32 = 2.0;
/// A turn that has not been heard of for this long loses its permit if a better claim waits. After a
/// whole tick it does in any case.
const STUCK: Duration = Duration::from_millis(15);
/// How many turns can be paused. Further ones keep their permits until they end.
const MAX_PAUSED: usize = 128;
/// How many more threads can be started in the place of stuck ones.
const MAX_STUCK: usize = 64;
/// How many turns are brought into the cache together.
const LOOK_AHEAD: usize = 16;

/// See the module's description.
pub struct Scheduler<T> {
    workers: Box<[Worker<T>]>,
    spares: Spares,
    clock: Arc<dyn Clock>,
    is_halted: AtomicBool,
}

/// A turn, as a queue holds it.
pub trait Queued: Send + 'static {
    /// These will run soon. Thousands of regions do not fit in the cache, and the turn of a small one
    /// is mostly a chain of misses, which overlap if they are started for many regions at once.
    fn warm<'a>(_upcoming: impl Iterator<Item = &'a Self> + Clone) {}
}

enum Next<T> {
    Run(T),
    SleepUntil(Duration),
    /// The permit is void, or has gone to a paused turn.
    NoPermit,
}

impl<T: Queued> Scheduler<T> {
    /// It has no threads. Whoever runs it takes each worker's [first permit](Permit::first).
    pub fn new(workers: usize, clock: Arc<dyn Clock>) -> Arc<Self> {
        Arc::new(Self {
            workers: (0..workers).map(|_| Worker::new()).collect(),
            spares: Spares::default(),
            clock,
            is_halted: AtomicBool::new(false),
        })
    }

    /// How many permits there are.
    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    /// The time on its clock.
    pub fn now(&self) -> Duration {
        self.clock.now()
    }

    /// From now on a turn can give way, since a thread can be started to take over.
    pub fn allow_threads(&self, start: StartThread) {
        self.spares.open(start);
    }

    /// The worker with the shortest queue.
    pub fn lightest(&self) -> usize {
        (0..self.workers.len()).min_by_key(|&index| self.workers[index].hints.len()).unwrap_or(0)
    }

    /// The worker that a turn which is in no queue should go to: `home`, unless another has fewer.
    pub fn rehome(&self, home: usize) -> usize {
        let lightest = self.lightest();
        if self.workers[lightest].hints.len() < self.workers[home].hints.len() {
            lightest
        } else {
            home
        }
    }

    /// Whether no turn runs or is queued.
    pub fn is_idle(&self) -> bool {
        self.workers.iter().all(|worker| worker.hints.is_asleep() && worker.hints.len() == 0)
    }

    /// Queues a turn for its deadline.
    pub fn add_later(&self, home: usize, deadline: Duration, claim: Claim, turn: T) {
        let mut worker = self.workers[home].lock();
        worker.queue.add_later(deadline, claim, turn);
        worker.wake_by(deadline);
    }

    /// Queues a turn that is ready, and says whether its worker was asleep and is now woken.
    pub fn add_now(&self, home: usize, now: Duration, claim: Claim, turn: T) -> bool {
        let mut worker = self.workers[home].lock();
        worker.queue.add_ready(now, claim, Waiter::Turn(turn));
        worker.wake_by(Duration::ZERO)
    }

    /// Wakes some sleeping worker, and says whether there was one.
    pub fn wake_a_sleeper(&self) -> bool {
        let mut sleepers = self.workers.iter().filter(|worker| worker.hints.is_asleep());
        sleepers.any(|worker| worker.lock().wake_by(Duration::ZERO))
    }

    /// Call every few milliseconds, from a thread that runs no turn.
    pub fn oversee(&self) {
        for (index, worker) in self.workers.iter().enumerate() {
            let now = self.now();
            let Activity::Running { claim, seen } = worker.lock().activity else { continue };
            let silence = now.saturating_sub(seen);
            if silence <= GRACE {
                continue;
            }
            let (best, _) = self.best_waiting(None, now);
            let is_holding_up = best < Claim::NONE && !self.wake_a_sleeper() && best < claim;
            if silence > TICK || (silence > STUCK && is_holding_up) {
                self.replace_holder(index, seen);
            }
        }
    }

    /// Each worker gives one slice to a turn that has paused within a step. Call it at intervals while a
    /// save waits, since beside a crowd such a turn's fair share can be a slice a second.
    pub fn hasten_paused_steps(&self) {
        for worker in &self.workers {
            worker.lock().queue.promote_a_paused_step();
        }
    }

    /// No further turn begins, and those that are paused go on without a permit.
    pub fn halt(&self) {
        self.is_halted.store(true, Ordering::Release);
        self.spares.close();
        for worker in &self.workers {
            worker.lock().queue.release_paused();
            worker.bell.ring();
        }
    }

    /// Whether [`halt`](Self::halt) has been called.
    pub fn is_halted(&self) -> bool {
        self.is_halted.load(Ordering::Acquire)
    }

    /// The lock is kept until the new thread is there, so that a failure can leave the old permit valid.
    fn replace_holder(&self, index: usize, last_seen: Duration) {
        let mut worker = self.workers[index].lock();
        if !matches!(worker.activity, Activity::Running { seen, .. } if seen == last_seen) {
            return;
        }
        let permit = Permit { worker: index, issue: worker.issue + 1 };
        if self.spares.staff(permit, MAX_PAUSED + MAX_STUCK) {
            worker.issue = permit.issue;
            worker.activity = Activity::Looking;
        }
    }

    fn next(&self, permit: Permit, now: Duration) -> Next<T> {
        let Some(mut own) = self.lock_own(permit, now) else { return Next::NoPermit };
        let own_best = own.queue.best();
        if own_best == Claim::NONE || now >= own.next_look {
            own.next_look = now + LOOK_INTERVAL;
            own.activity = Activity::Looking;
            let is_behind = own.queue.backlog(now) >= GRACE;
            drop(own);
            if is_behind {
                self.wake_a_sleeper();
            }
            let stolen = self.steal(permit.worker, own_best, now);
            // Nobody voids the permit of a worker that is looking.
            own = self.workers[permit.worker].lock();
            if let Some((claim, waiter)) = stolen {
                return begin(own, permit, claim, waiter, now);
            }
            own.queue.advance(now);
        }
        if own.warmed == 0 {
            T::warm(own.queue.upcoming().take(LOOK_AHEAD));
            own.warmed = LOOK_AHEAD;
        }
        own.warmed -= 1;
        if let Some((claim, waiter)) = own.queue.pop() {
            return begin(own, permit, claim, waiter, now);
        }
        let until = own.queue.first_deadline().unwrap_or(Duration::MAX);
        own.activity = Activity::Asleep { until };
        own.warmed = 0;
        Next::SleepUntil(until)
    }

    /// The result is `None` if the permit is void.
    fn lock_own(&self, permit: Permit, now: Duration) -> Option<Locked<'_, T>> {
        let mut own = self.workers[permit.worker].lock();
        if own.issue != permit.issue {
            return None;
        }
        own.queue.advance(now);
        Some(own)
    }

    fn steal(&self, thief: usize, own_best: Claim, now: Duration) -> Option<(Claim, Waiter<T>)> {
        loop {
            let (best, victim) = self.best_waiting(Some(thief), now);
            if !best.beats(own_best, STEALING_MARGIN) {
                return None;
            }
            if let Some(stolen) = self.workers[victim].lock().queue.pop() {
                return Some(stolen);
            }
        }
    }

    /// The best claim that is ready, or is [`GRACE`] late, and the worker that has it.
    fn best_waiting(&self, except: Option<usize>, now: Duration) -> (Claim, usize) {
        let mut best = (Claim::NONE, 0);
        for (index, worker) in self.workers.iter().enumerate() {
            if Some(index) == except {
                continue;
            }
            if worker.hints.first_deadline() + GRACE <= now {
                worker.lock().queue.advance(now);
            }
            best = best.min((worker.hints.best(), index));
        }
        best
    }

    /// Notes the end of a slice, and returns the best claim that no worker is free for. The result is
    /// `None` if the permit is void.
    fn end_slice(&self, permit: Permit, claim: Claim, now: Duration) -> Option<Claim> {
        let mut own = self.lock_own(permit, now)?;
        own.activity = Activity::Running { claim, seen: now };
        own.next_look = Duration::ZERO;
        drop(own);
        let (best, _) = self.best_waiting(None, now);
        Some(if best == Claim::NONE || self.wake_a_sleeper() { Claim::NONE } else { best })
    }

    /// Queues a paused turn, and waits for a permit. The result is `None` after a halt.
    fn wait_for_permit(
        &self,
        home: usize,
        claim: Claim,
        own: &Arc<Handoff>,
        pause: Pause,
    ) -> Option<Permit> {
        let mut worker = self.workers[home].lock();
        if self.is_halted() {
            return None;
        }
        worker.queue.add_ready(self.now(), claim, Waiter::Paused(own.clone(), pause));
        worker.wake_by(Duration::ZERO);
        drop(worker);
        own.wait()
    }

    fn has_core_to_spare(&self, asker: usize, claim: Claim) -> bool {
        let mut others = self.workers.iter().enumerate().filter(|&(index, _)| index != asker);
        others.any(|(_, worker)| claim.beats(worker.hints.running(), HELPING_MARGIN))
    }
}

fn begin<T>(
    mut own: Locked<'_, T>,
    permit: Permit,
    claim: Claim,
    waiter: Waiter<T>,
    now: Duration,
) -> Next<T> {
    own.activity = Activity::Running { claim, seen: now };
    drop(own);
    match waiter {
        Waiter::Turn(turn) => Next::Run(turn),
        Waiter::Paused(handoff, _) => {
            handoff.give(permit);
            Next::NoPermit
        }
    }
}
