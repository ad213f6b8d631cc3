//! Jobs that wait for their time, each with its target.
//!
//! Every target has a list of its jobs, under a lock of its own. Any thread finds a list through the
//! table, to add to it or to cancel from it. The loaded cell that has the target keeps the list in its
//! [`TaskQueue`] and runs the jobs itself, so a job that stays in one region takes no lock that others do.
//! Lists that no cell has are *unheld*, and the global tick sees to them when they are due.
//!
//! ```text
//! timed ─claim→ running ─finish→ ended, or timed again, or parked ─unpark→ timed
//! ```
//!
//! A job stays in its list until it has ended, and runs only once it is claimed there. So a cancel wins
//! until the very moment of running, and a job ends exactly once. Deadlines count the table's own ticks,
//! so no merge, split or transfer touches them.
//!
//! A list's lock comes first. A queue's, a part's or that of the asides follows, one at a time.

mod books;
mod few;
mod job;
mod list;
mod stages;
mod waiting;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

use crossbeam::utils::CachePadded;
use terrane_sync::{Sharded, SharedLock};

pub use self::job::{Due, Job, JobId, Outcome, ScheduledJob, Tally};
pub use self::list::Hold;

use self::books::{Part, Totals};
use self::list::{List, Queue, Stage};
use self::stages::{Asides, Edit};
use crate::CellPos;

/// See the module's description. Every change to a job must be made in a step.
pub struct TaskTable<J: Job> {
    parts: Sharded<Part<J>>,
    unheld: Arc<Queue<J>>,
    asides: CachePadded<SharedLock<Asides<J>>>,
    totals: CachePadded<Totals>,
    last_id: CachePadded<AtomicU64>,
    tick: AtomicU64,
    dial: AtomicI64,
}

/// The lists that one loaded cell holds. Dropping it leaves them unheld.
pub struct TaskQueue<J: Job>(Arc<Queue<J>>);

/// The right to run a job once. The holder must [`finish`](TaskTable::finish) it.
pub struct Claim<J: Job> {
    /// The job's id.
    pub id: JobId,
    /// The job.
    pub job: Arc<J>,
    list: Arc<List<J>>,
}

/// Who must hear of a change. If nobody does, the job runs up to a tick later.
pub enum Alert<J: Job> {
    /// The target has a new list. Whoever has the target can [`take`](TaskTable::take) it.
    Offer(Hold<J>),
    /// This cell has a job that is due.
    Knock(CellPos),
    /// An unheld list has.
    Unheld,
}

/// The durable jobs that had changed by the instant of a save. `None` stands for one that has ended.
pub type Frozen<J> = Box<dyn Iterator<Item = (JobId, Option<ScheduledJob<J>>)> + Send>;

impl<J: Job> TaskTable<J> {
    /// A table whose clocks read `tick` and `dial`, with the jobs of a save. They are all unheld.
    pub fn new(tick: u64, dial: i64, saved: Vec<(JobId, ScheduledJob<J>)>) -> Self {
        let table = Self {
            parts: Sharded::default(),
            unheld: Queue::new(None),
            asides: CachePadded::default(),
            totals: CachePadded::default(),
            last_id: CachePadded::new(saved.iter().map(|it| it.0).max().unwrap_or(0).into()),
            tick: tick.into(),
            dial: dial.into(),
        };
        for (id, scheduled) in saved {
            table.edit(&table.find_or_make(scheduled.job.target()), |edit| {
                edit.insert(id, scheduled);
                edit.arm(id);
            });
        }
        table
    }

    /// Adds a job, in the place of any with its key. With no `delay` it is due when it says so itself.
    pub fn add(&self, job: J, delay: Option<u64>, runs: u64) -> (JobId, Option<Alert<J>>) {
        let job = Arc::new(job);
        loop {
            let added = self.edit(&self.find_or_make(job.target()), |edit| {
                let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
                let tick = self.tick();
                let due = Due::Tick(tick.saturating_add(delay.unwrap_or(0)));
                edit.insert(
                    id,
                    ScheduledJob { job: job.clone(), due, runs_left: runs, parked: None },
                );
                match delay {
                    Some(_) => edit.arm(id),
                    None => edit.arm_for_next_time(id, tick),
                }
                if let Some(epoch) = job.after_save() {
                    edit.leave_stage(id);
                    edit.enter_stage(id, Stage::AwaitingSave(epoch));
                }
                edit.note(id, true);
                id
            });
            if let Some(added) = added {
                return added;
            }
        }
    }

    /// Says whether a run was prevented. One that has begun is not stopped.
    pub fn cancel(&self, target: J::Target, key: &J::Key) -> bool {
        let cancelled =
            self.find(target).and_then(|list| self.edit(&list, |edit| edit.cancel(key)));
        cancelled.is_some_and(|(is_cancelled, _)| is_cancelled)
    }

    /// The ticks until the next run of the job with this key.
    pub fn remaining(&self, target: J::Target, key: &J::Key) -> Option<u64> {
        let list = self.find(target)?;
        let state = list.state.lock();
        let entry = &state.entries[*state.by_key.get(key)?];
        let scheduled = &entry.scheduled;
        let due = match entry.stage {
            Stage::Running if scheduled.runs_left > 1 => {
                scheduled.job.next_due(self.tick(), self.dial())
            }
            Stage::Running | Stage::Parked => return None,
            Stage::Timed(tick) | Stage::AwaitingTarget(tick) => Due::Tick(tick),
            Stage::AwaitingDial(_) | Stage::AwaitingSave(_) => scheduled.due,
        };
        Some(match due {
            Due::Tick(due) => due.saturating_sub(self.tick()),
            Due::Dial(due) => due.saturating_sub(self.dial()).max(0) as u64,
        })
    }

    /// Takes a target's list from whoever has it, if there is one. It is for the target's owner, so
    /// the jobs that have been awaiting the target are due again.
    pub fn take(&self, target: J::Target) -> Option<Hold<J>> {
        let (hold, _) = self.edit(&self.find(target)?, |edit| {
            let hold = edit.list.lend(edit.state);
            for id in std::mem::take(&mut edit.state.awaiting_target) {
                if let Some(Stage::AwaitingTarget(tick)) = edit.stage_of(id) {
                    edit.enter_stage(id, Stage::Timed(tick));
                }
            }
            hold
        })?;
        Some(hold)
    }

    /// Lends out an unheld list with a job that is due.
    pub fn pop_unheld(&self) -> Option<Hold<J>> {
        self.unheld.pop_due(self.tick())
    }

    /// Claims the first job of a list, if it is due at `tick` and the hold is not void.
    pub fn claim(&self, hold: &Hold<J>, tick: u64) -> Option<Claim<J>> {
        self.claim_if(hold, tick, |_| true)
    }

    /// The same, if that job `can_run`, which is asked under the list's lock.
    #[inline]
    pub fn claim_if(
        &self,
        hold: &Hold<J>,
        tick: u64,
        can_run: impl FnOnce(&J) -> bool,
    ) -> Option<Claim<J>> {
        let state = &mut *hold.lock()?;
        let (_, id) = state.timed.first().filter(|rank| rank.0 <= tick)?;
        can_run(&state.entries[id].scheduled.job)
            .then(|| Edit { table: self, list: hold.list(), state }.claim(id))
    }

    /// Claims the `chosen` jobs of a target, due or not, but for those that run or are parked.
    pub fn claim_early(&self, target: J::Target, chosen: impl Fn(&J) -> bool) -> Vec<Claim<J>> {
        let Some(list) = self.find(target) else { return Vec::new() };
        let claimed = self.edit(&list, |edit| {
            let mut ids = Vec::new();
            for (id, entry) in edit.state.entries.iter() {
                if !matches!(entry.stage, Stage::Running | Stage::Parked)
                    && chosen(&entry.scheduled.job)
                {
                    ids.push(id);
                }
            }
            ids.sort_unstable();
            ids.into_iter().map(|id| edit.claim(id)).collect()
        });
        claimed.map(|(claims, _)| claims).unwrap_or_default()
    }

    /// Ends a run. A job that goes on counts its period from `tick`.
    pub fn finish(&self, claim: Claim<J>, outcome: Outcome, tick: u64) {
        self.edit(&claim.list, |edit| edit.conclude(claim.id, outcome, tick));
    }

    /// The `wanted` among the targets that have jobs.
    pub fn targets(&self, wanted: impl Fn(&J::Target) -> bool) -> Vec<J::Target> {
        let mut targets = Vec::new();
        for part in self.parts.lock_each() {
            targets.extend(part.lists.keys().copied().filter(&wanted));
        }
        targets
    }

    /// One owner's jobs since the start, those from the save included. It takes every part's lock.
    pub fn tally(&self, owner: &J::Owner) -> Tally {
        let mut sum = Tally::default();
        for part in self.parts.lock_each() {
            sum.add(part.tallies.get(owner).unwrap_or(&Tally::default()));
        }
        sum
    }

    /// All owners together have no more jobs than this, and no more bytes. It takes no lock.
    pub fn at_most(&self) -> (u64, usize) {
        self.totals.at_most()
    }

    /// Has the next save write every durable job, changed or not.
    pub fn mark_all_unsaved(&self) {
        for list in self.targets(|_| true).into_iter().filter_map(|target| self.find(target)) {
            self.edit(&list, |edit| {
                for id in Vec::from_iter(edit.state.entries.iter().map(|(id, _)| id)) {
                    edit.note(id, false);
                }
            });
        }
    }

    /// Call at the instant of a save, and write the result into that save.
    pub fn freeze(&self) -> Frozen<J>
    where
        J: Send + Sync + 'static,
    {
        let parts = self.parts.lock_each().map(|mut part| std::mem::take(&mut part.unsaved));
        let changes = Vec::from_iter(parts.filter(|changes| !changes.is_empty()));
        Box::new(changes.into_iter().flatten().map(|(id, change)| (id, change.now)))
    }

    fn find(&self, target: J::Target) -> Option<Arc<List<J>>> {
        self.parts.lock(&target).lists.get(&target).cloned()
    }

    fn find_or_make(&self, target: J::Target) -> Arc<List<J>> {
        let mut part = self.parts.lock(&target);
        part.lists.entry(target).or_insert_with(|| List::new(target, &self.unheld)).clone()
    }

    /// The result is `None` if the list has closed.
    fn edit<R>(
        &self,
        list: &Arc<List<J>>,
        change: impl FnOnce(&mut Edit<'_, J>) -> R,
    ) -> Option<(R, Option<Alert<J>>)> {
        let state = &mut *list.state.lock();
        if state.is_closed {
            return None;
        }
        let mut edit = Edit { table: self, list, state };
        let result = change(&mut edit);
        Some((result, edit.finish()))
    }
}

impl<J: Job> Drop for TaskTable<J> {
    /// The unheld lists and their queue hold each other.
    fn drop(&mut self) {
        self.unheld.close();
    }
}

impl<J: Job> TaskQueue<J> {
    /// An empty queue for a loaded cell.
    pub fn new(cell: CellPos) -> Self {
        Self(Queue::new(Some(cell)))
    }

    /// The tick at which the first job is due, or `u64::MAX`. It takes no lock.
    #[inline]
    pub fn first_tick(&self) -> u64 {
        self.0.first_tick()
    }

    /// Lends out the list whose job is first, if that is due at `tick`.
    pub fn pop_due(&self, tick: u64) -> Option<Hold<J>> {
        self.0.pop_due(tick)
    }

    /// Takes a list in, unless the hold is void.
    pub fn push(&self, mut hold: Hold<J>) {
        hold.give_to(Some(&self.0));
    }
}

impl<J: Job> Drop for TaskQueue<J> {
    fn drop(&mut self) {
        self.0.close();
    }
}
