//! Moving the jobs of one locked list from stage to stage.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use terrane_sync::Epoch;

use super::job::{Due, Job, JobId, Outcome, ScheduledJob, Tally};
use super::list::{Entry, List, Stage, State};
use super::{Alert, Claim, TaskTable};

/// The jobs that wait for something other than a tick, each with its target.
pub(super) struct Asides<J: Job> {
    pub(super) by_dial: BTreeMap<(i64, JobId), J::Target>,
    pub(super) by_save: BTreeMap<(Epoch, JobId), J::Target>,
    pub(super) parked: BTreeMap<JobId, J::Target>,
}

/// A list under its lock. Call [`finish`](Self::finish) after the changes.
pub(super) struct Edit<'a, J: Job> {
    pub(super) table: &'a TaskTable<J>,
    pub(super) list: &'a Arc<List<J>>,
    pub(super) state: &'a mut State<J>,
}

impl<J: Job> Default for Asides<J> {
    fn default() -> Self {
        Self { by_dial: BTreeMap::new(), by_save: BTreeMap::new(), parked: BTreeMap::new() }
    }
}

impl<J: Job> Edit<'_, J> {
    /// The job is in no stage yet, so the caller must give it one.
    pub(super) fn insert(&mut self, id: JobId, scheduled: ScheduledJob<J>) {
        if let Some(key) = scheduled.job.key() {
            self.cancel(&key);
            self.state.by_key.insert(key, id);
        }
        self.table.parts.lock(&self.list.target).count_accepted(&scheduled, &self.table.totals);
        self.state.entries.insert(id, Entry { scheduled, stage: Stage::Running });
    }

    pub(super) fn cancel(&mut self, key: &J::Key) -> bool {
        let Some(id) = self.state.by_key.remove(key) else { return false };
        let entry = self.entry(id);
        if entry.stage != Stage::Running {
            self.end(id, |tally| &mut tally.cancelled);
            return true;
        }
        // The run that has begun is its last. A save must not bring it back beside a replacement.
        let had_more = std::mem::replace(&mut entry.scheduled.runs_left, 0) > 1;
        self.note(id, false);
        had_more
    }

    pub(super) fn claim(&mut self, id: JobId) -> Claim<J> {
        self.leave_stage(id);
        let job = self.entry(id).scheduled.job.clone();
        self.list.last_job.store(Arc::as_ptr(&job).cast_mut(), Ordering::Relaxed);
        Claim { id, job, list: self.list.clone() }
    }

    pub(super) fn conclude(&mut self, id: JobId, outcome: Outcome, tick: u64) {
        let scheduled = &mut self.entry(id).scheduled;
        match (outcome, scheduled.runs_left) {
            (Outcome::Ran, 2..) => {
                scheduled.runs_left -= u64::from(scheduled.runs_left != u64::MAX);
                self.arm_for_next_time(id, tick);
                self.note(id, false);
            }
            (Outcome::Ran, _) => self.end(id, |tally| &mut tally.ran),
            (Outcome::Retired, _) => self.end(id, |tally| &mut tally.retired),
            (Outcome::Dropped, _) => self.end(id, |tally| &mut tally.dropped),
            (Outcome::Parked(_), 0) => self.end(id, |tally| &mut tally.cancelled),
            (Outcome::Parked(why), _) => {
                self.set_parked(id, Some(why));
                self.arm(id);
                self.note(id, false);
            }
        }
    }

    /// Puts a job that is in no stage into the one that its progress says.
    pub(super) fn arm(&mut self, id: JobId) {
        let scheduled = &self.entry(id).scheduled;
        let stage = match scheduled.due {
            _ if scheduled.parked.is_some() => Stage::Parked,
            Due::Tick(tick) => Stage::Timed(tick),
            Due::Dial(dial) => Stage::AwaitingDial(dial),
        };
        self.enter_stage(id, stage);
    }

    /// The same for a job that has run at `tick`.
    pub(super) fn arm_for_next_time(&mut self, id: JobId, tick: u64) {
        loop {
            let dial = self.table.dial();
            let entry = self.entry(id);
            let due = entry.scheduled.job.next_due(tick, dial);
            entry.scheduled.due = due;
            self.arm(id);
            // Whoever sets the dial back from now on finds the job among those that wait for it.
            if matches!(due, Due::Tick(_)) || self.table.dial() >= dial {
                return;
            }
            self.leave_stage(id);
        }
    }

    pub(super) fn enter_stage(&mut self, id: JobId, stage: Stage) {
        self.entry(id).stage = stage;
        let target = self.list.target;
        let asides = &self.table.asides;
        match stage {
            Stage::Timed(tick) => self.state.timed.insert((tick, id)),
            Stage::AwaitingDial(dial) => _ = asides.lock().by_dial.insert((dial, id), target),
            Stage::AwaitingSave(epoch) => _ = asides.lock().by_save.insert((epoch, id), target),
            Stage::Parked => _ = asides.lock().parked.insert(id, target),
            Stage::AwaitingTarget(_) | Stage::Running => {}
        }
    }

    /// The job is left as running, which is to be in no index.
    pub(super) fn leave_stage(&mut self, id: JobId) {
        let asides = &self.table.asides;
        match std::mem::replace(&mut self.entry(id).stage, Stage::Running) {
            Stage::Timed(tick) => self.state.timed.remove((tick, id)),
            Stage::AwaitingDial(dial) => _ = asides.lock().by_dial.remove(&(dial, id)),
            Stage::AwaitingSave(epoch) => _ = asides.lock().by_save.remove(&(epoch, id)),
            Stage::Parked => _ = asides.lock().parked.remove(&id),
            Stage::AwaitingTarget(_) | Stage::Running => {}
        }
    }

    pub(super) fn stage_of(&self, id: JobId) -> Option<Stage> {
        self.state.entries.get(id).map(|entry| entry.stage)
    }

    pub(super) fn set_parked(&mut self, id: JobId, why: Option<Arc<str>>) {
        let mut part = self.table.parts.lock(&self.list.target);
        part.set_parked(&mut self.entry(id).scheduled, why);
    }

    pub(super) fn end(&mut self, id: JobId, fate: fn(&mut Tally) -> &mut u64) {
        self.leave_stage(id);
        let Entry { scheduled, .. } = self.state.entries.remove(id).expect("it has not ended");
        if let Some(key) = scheduled.job.key().filter(|key| self.state.by_key.get(key) == Some(&id))
        {
            self.state.by_key.remove(&key);
        }
        let mut part = self.table.parts.lock(&self.list.target);
        part.count_ended(id, &scheduled, fate, &self.table.totals);
    }

    /// Marks a job for the next save, if it is durable.
    pub(super) fn note(&mut self, id: JobId, is_new: bool) {
        let scheduled = &self.state.entries[id].scheduled;
        if scheduled.job.is_durable() {
            self.table.parts.lock(&self.list.target).note(id, scheduled, is_new);
        }
    }

    pub(super) fn entry(&mut self, id: JobId) -> &mut Entry<J> {
        self.state.entries.get_mut(id).expect("the job has not ended")
    }

    /// Puts the list where it now belongs, and says who must be told.
    pub(super) fn finish(self) -> Option<Alert<J>> {
        if self.state.entries.is_empty() {
            self.state.is_closed = true;
            self.table.parts.lock(&self.list.target).lists.remove(&self.list.target);
        } else if self.state.is_new() {
            return Some(Alert::Offer(self.list.lend(self.state)));
        }
        let tick = self.table.tick.load(Ordering::Relaxed);
        let is_due = self.state.timed.first().is_some_and(|rank| rank.0 <= tick);
        let queue = self.list.requeue(self.state).filter(|_| is_due)?;
        Some(queue.cell.map_or(Alert::Unheld, Alert::Knock))
    }
}
