//! The jobs of one target, and who holds them.
//!
//! Invariant: a list with a timed job is either in exactly one [`Queue`], under the first such job, or
//! is lent to exactly one [`Hold`]. A hold that is dropped, and a queue that is closed, pass their
//! lists to the queue of the unheld. So no job is forgotten, whatever becomes of a message or a cell.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use terrane_sync::Epoch;
use terrane_sync::shim::{Mutex, MutexGuard};

use super::few::{ById, Rank, Ranks};
use super::job::{Job, JobId, ScheduledJob};
use crate::CellPos;
use crate::prefetch::prefetch;

pub(super) struct List<J: Job> {
    pub(super) target: J::Target,
    pub(super) state: Mutex<State<J>>,
    unheld: Arc<Queue<J>>,
    /// The job that has last run, and so is likely to be the next. This is only ever prefetched.
    pub(super) last_job: AtomicPtr<J>,
}

pub(super) struct State<J: Job> {
    pub(super) entries: ById<Entry<J>>,
    pub(super) timed: Ranks,
    pub(super) by_key: FxHashMap<J::Key, JobId>,
    /// The jobs that are [`Stage::AwaitingTarget`], and some that have ended since.
    pub(super) awaiting_target: Vec<JobId>,
    /// It has left the table, being empty. Whoever has found it before must look again.
    pub(super) is_closed: bool,
    /// It is `None` while the list is lent.
    queue: Option<Arc<Queue<J>>>,
    queued_at: Option<Rank>,
    /// It tells the present loan from earlier ones, whose holds do nothing any more.
    loan: u64,
}

pub(super) struct Entry<J> {
    pub(super) scheduled: ScheduledJob<J>,
    pub(super) stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// It runs from this tick on.
    Timed(u64),
    /// It has been due since this tick, and waits for somebody to take its list.
    AwaitingTarget(u64),
    AwaitingDial(i64),
    AwaitingSave(Epoch),
    Running,
    Parked,
}

/// Lists in the order of their first jobs. Its lock is taken after a list's.
pub(super) struct Queue<J: Job> {
    /// It is `None` for the queue of the unheld.
    pub(super) cell: Option<CellPos>,
    /// It is `None` once the queue is closed.
    lists: Mutex<Option<BTreeMap<Rank, Arc<List<J>>>>>,
    /// A copy of the first rank's tick. It is a hint: whoever adds a job that is due also knocks.
    first_tick: AtomicU64,
}

/// The loan of one target's jobs. It is void once somebody else has taken them.
pub struct Hold<J: Job> {
    /// It is `None` only while the hold is being given up.
    list: Option<Arc<List<J>>>,
    loan: u64,
}

impl<J: Job> List<J> {
    /// Nobody has it yet.
    pub(super) fn new(target: J::Target, unheld: &Arc<Queue<J>>) -> Arc<Self> {
        let state = State {
            entries: ById::default(),
            timed: Ranks::default(),
            by_key: FxHashMap::default(),
            awaiting_target: Vec::new(),
            is_closed: false,
            queue: None,
            queued_at: None,
            loan: 0,
        };
        Arc::new(Self {
            target,
            state: Mutex::new(state),
            unheld: unheld.clone(),
            last_job: AtomicPtr::default(),
        })
    }

    /// Takes the list from whoever has it.
    pub(super) fn lend(self: &Arc<Self>, state: &mut State<J>) -> Hold<J> {
        if let (Some(queue), Some(rank)) = (state.queue.take(), state.queued_at.take()) {
            queue.change(|lists| lists.remove(&rank));
        }
        state.loan += 1;
        Hold { list: Some(self.clone()), loan: state.loan }
    }

    /// Call after a change to the timed jobs. It returns the list's queue, if it has moved there.
    pub(super) fn requeue<'s>(self: &Arc<Self>, state: &'s mut State<J>) -> Option<&'s Queue<J>> {
        let first = state.timed.first();
        let queue = state.queue.as_ref().filter(|_| state.queued_at != first)?;
        let before = std::mem::replace(&mut state.queued_at, first);
        let moved = queue.change(|lists| {
            let list = before.and_then(|rank| lists.remove(&rank));
            if let Some(rank) = first {
                lists.insert(rank, list.unwrap_or_else(|| self.clone()));
            }
        });
        if moved.is_none() && queue.cell.is_some() {
            state.queue = Some(self.unheld.clone());
            state.queued_at = None;
            return self.requeue(state);
        }
        state.queue.as_deref()
    }
}

impl<J: Job> State<J> {
    /// Whether nobody has had the list yet.
    pub(super) fn is_new(&self) -> bool {
        self.loan == 0
    }

    fn is_in(&self, queue: &Queue<J>) -> bool {
        self.queue.as_ref().is_some_and(|own| std::ptr::eq(&**own, queue))
    }
}

impl<J: Job> Queue<J> {
    pub(super) fn new(cell: Option<CellPos>) -> Arc<Self> {
        let lists = Mutex::new(Some(BTreeMap::new()));
        Arc::new(Self { cell, lists, first_tick: AtomicU64::new(u64::MAX) })
    }

    #[inline]
    pub(super) fn first_tick(&self) -> u64 {
        self.first_tick.load(Ordering::Relaxed)
    }

    /// Lends out the first list, if it has a job that is due at `tick`.
    pub(super) fn pop_due(&self, tick: u64) -> Option<Hold<J>> {
        loop {
            let (rank, list) = self.change(|lists| {
                let first =
                    lists.first_entry().filter(|first| first.key().0 <= tick)?.remove_entry();
                prefetch_upcoming(lists);
                Some(first)
            })??;
            let mut state = list.state.lock();
            // Otherwise somebody has moved it since, to where it belongs.
            if state.is_in(self) && state.queued_at == Some(rank) {
                state.queue = None;
                state.queued_at = None;
                state.loan += 1;
                let loan = state.loan;
                drop(state);
                return Some(Hold { list: Some(list), loan });
            }
        }
    }

    pub(super) fn close(&self) {
        let lists = self.lists.lock().take().unwrap_or_default();
        for list in lists.into_values().filter(|_| self.cell.is_some()) {
            let mut state = list.state.lock();
            if state.is_in(self) {
                state.queued_at = None;
                list.requeue(&mut state);
            }
        }
    }

    /// The result is `None` if the queue is closed.
    fn change<R>(&self, change: impl FnOnce(&mut BTreeMap<Rank, Arc<List<J>>>) -> R) -> Option<R> {
        let mut lists = self.lists.lock();
        let lists = lists.as_mut()?;
        let result = change(lists);
        let first_tick = lists.first_key_value().map_or(u64::MAX, |(rank, _)| rank.0);
        self.first_tick.store(first_tick, Ordering::Relaxed);
        Some(result)
    }
}

/// Tens of thousands of lists do not fit in the cache. Each is fetched two runs ahead, and its job one.
fn prefetch_upcoming<J: Job>(lists: &BTreeMap<Rank, Arc<List<J>>>) {
    let mut upcoming = lists.values();
    if let Some(next) = upcoming.next() {
        prefetch(next.last_job.load(Ordering::Relaxed));
    }
    if let Some(after_that) = upcoming.next() {
        prefetch(Arc::as_ptr(after_that));
    }
}

impl<J: Job> Hold<J> {
    /// Whose jobs these are.
    pub fn target(&self) -> J::Target {
        self.list().target
    }

    /// The tick at which the first job is due, if there is one and the hold is not void.
    pub fn first_tick(&self) -> Option<u64> {
        self.lock()?.timed.first().map(|rank| rank.0)
    }

    /// Whether a job that is due at `tick` is `wanted`.
    pub fn has_due(&self, tick: u64, wanted: impl Fn(&J) -> bool) -> bool {
        let Some(state) = self.lock() else { return false };
        state.timed.due(tick).any(|(_, id)| wanted(&state.entries[id].scheduled.job))
    }

    /// Lets the `chosen` among the jobs that are due at `tick` rest until a cell takes the list.
    pub fn await_target(&self, tick: u64, chosen: impl Fn(&J) -> bool) {
        let Some(mut state) = self.lock() else { return };
        let State { timed, entries, awaiting_target, .. } = &mut *state;
        if awaiting_target.len() > 2 * entries.len() {
            awaiting_target.retain(|id| entries.get(*id).is_some());
        }
        let is_chosen = |(_, id): &Rank| chosen(&entries[*id].scheduled.job);
        for (due, id) in Vec::from_iter(timed.due(tick).filter(is_chosen)) {
            timed.remove((due, id));
            entries.get_mut(id).expect("a rank names a job").stage = Stage::AwaitingTarget(due);
            awaiting_target.push(id);
        }
    }

    pub(super) fn list(&self) -> &Arc<List<J>> {
        self.list.as_ref().expect("the hold has not been given up")
    }

    /// The result is `None` if the hold is void.
    pub(super) fn lock(&self) -> Option<MutexGuard<'_, State<J>>> {
        Some(self.list().state.lock()).filter(|state| state.loan == self.loan)
    }

    pub(super) fn give_to(&mut self, queue: Option<&Arc<Queue<J>>>) {
        let Some(list) = self.list.take() else { return };
        let mut state = list.state.lock();
        if state.loan == self.loan && !state.is_closed {
            state.queue = Some(queue.unwrap_or(&list.unheld).clone());
            list.requeue(&mut state);
        }
    }
}

impl<J: Job> Drop for Hold<J> {
    fn drop(&mut self) {
        self.give_to(None);
    }
}
