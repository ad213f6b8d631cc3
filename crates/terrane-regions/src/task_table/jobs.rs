//! The table behind the lock, and its indexes.

use std::collections::{BTreeSet, HashMap};

use super::{Due, Job, JobId, Outcome, ScheduledJob, Tally};
use crate::{TimerId, TimerWheel};

/// What a save must write under each id, where `None` is a deletion.
type Changes<J> = HashMap<JobId, Change<J>>;

pub(super) struct Change<J> {
    pub(super) now: Option<ScheduledJob<J>>,
    /// No save has it, so its end needs no record.
    is_new: bool,
}

pub(super) struct Jobs<J: Job> {
    pub(super) entries: HashMap<JobId, (ScheduledJob<J>, State)>,
    pub(super) last_id: JobId,
    pub(super) wheel: TimerWheel<JobId>,
    pub(super) dial: i64,
    by_dial: BTreeSet<(i64, JobId)>,
    pub(super) ready: Vec<JobId>,
    pub(super) parked: BTreeSet<JobId>,
    pub(super) by_key: HashMap<J::Key, JobId>,
    pub(super) by_subject: BTreeSet<(J::Subject, JobId)>,
    pub(super) tallies: HashMap<J::Owner, Tally>,
    pub(super) unsaved: Changes<J>,
    pub(super) frozen: Changes<J>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// With no timer, it waits for the dial.
    Waiting(Option<TimerId>),
    Ready,
    Running,
    Parked,
}

impl<J: Job> Jobs<J> {
    pub(super) fn new(tick: u64, dial: i64) -> Self {
        let (entries, by_dial, ready, parked, by_key, by_subject, tallies, unsaved, frozen) =
            Default::default();
        let wheel = TimerWheel::starting_at(tick);
        Self {
            entries,
            last_id: 0,
            wheel,
            dial,
            by_dial,
            ready,
            parked,
            by_key,
            by_subject,
            tallies,
            unsaved,
            frozen,
        }
    }

    pub(super) fn insert(&mut self, id: JobId, scheduled: ScheduledJob<J>) {
        let job = scheduled.job.clone();
        self.last_id = self.last_id.max(id);
        self.by_key.extend(job.key().map(|key| (key, id)));
        self.by_subject.extend(job.subject().map(|subject| (subject, id)));
        let tally = self.tallies.entry(job.owner().clone()).or_default();
        (tally.accepted, tally.bytes) = (tally.accepted + 1, tally.bytes + job.bytes());
        self.arm(id, scheduled);
    }

    pub(super) fn cancel(&mut self, key: &J::Key) -> bool {
        let Some(id) = self.by_key.remove(key) else { return false };
        let (scheduled, state) = self.entries.get_mut(&id).expect("a key names a job");
        if *state != State::Running {
            self.end(id, |tally| &mut tally.cancelled);
            return true;
        }
        // The run that has begun is its last. A save must not bring it back beside a replacement.
        let had_more = std::mem::replace(&mut scheduled.runs_left, 0) > 1;
        self.note(id, false);
        had_more
    }

    pub(super) fn finish(&mut self, id: JobId, outcome: Outcome) {
        let (tick, dial) = (self.wheel.now(), self.dial);
        match (outcome, self.entries[&id].0.runs_left) {
            (Outcome::Ran, 2..) => self.rearm(id, |it| {
                it.runs_left -= u64::from(it.runs_left != u64::MAX);
                it.due = it.job.next_due(tick, dial);
            }),
            (Outcome::Ran, _) => self.end(id, |tally| &mut tally.ran),
            (Outcome::Retired, _) => self.end(id, |tally| &mut tally.retired),
            (Outcome::Dropped, _) => self.end(id, |tally| &mut tally.dropped),
            (Outcome::Parked(_), 0) => self.end(id, |tally| &mut tally.cancelled),
            (Outcome::Parked(why), _) => self.rearm(id, |it| it.parked = Some(why)),
        }
    }

    pub(super) fn set_dial(&mut self, dial: i64) {
        if dial < std::mem::replace(&mut self.dial, dial) {
            let tick = self.wheel.now();
            for (_, id) in self.by_dial.clone() {
                self.rearm(id, |it| it.due = it.job.next_due(tick, dial));
            }
        }
    }

    pub(super) fn advance(&mut self, dial: i64) {
        self.wheel.advance();
        self.set_dial(dial);
        let first_new = self.ready.len();
        self.ready.extend(std::iter::from_fn(|| self.wheel.pop_due()));
        while self.by_dial.first().is_some_and(|&(due, _)| due <= dial) {
            self.ready.extend(self.by_dial.pop_first().map(|(_, id)| id));
        }
        for id in &self.ready[first_new..] {
            self.entries.get_mut(id).expect("a timer names a job").1 = State::Ready;
        }
    }

    pub(super) fn rearm(&mut self, id: JobId, change: impl FnOnce(&mut ScheduledJob<J>)) {
        let mut scheduled = self.disarm(id);
        change(&mut scheduled);
        self.arm(id, scheduled);
        self.note(id, false);
    }

    pub(super) fn end(&mut self, id: JobId, fate: impl FnOnce(&mut Tally) -> &mut u64) {
        let job = self.disarm(id).job;
        if let Some(key) = job.key().filter(|key| self.by_key.get(key) == Some(&id)) {
            self.by_key.remove(&key);
        }
        job.subject().inspect(|&subject| _ = self.by_subject.remove(&(subject, id)));
        let tally = self.tally_of(&job);
        tally.bytes -= job.bytes();
        *fate(tally) += 1;
        if job.is_durable() && !self.unsaved.remove(&id).is_some_and(|change| change.is_new) {
            self.unsaved.insert(id, Change { now: None, is_new: false });
        }
    }

    /// Marks a job for the next save.
    pub(super) fn note(&mut self, id: JobId, is_new: bool) {
        let scheduled = &self.entries[&id].0;
        if scheduled.job.is_durable() {
            let now = Some(scheduled.clone()).filter(|it| it.runs_left > 0);
            self.unsaved.entry(id).or_insert(Change { now: None, is_new }).now = now;
        }
    }

    fn arm(&mut self, id: JobId, scheduled: ScheduledJob<J>) {
        let state = match scheduled.due {
            _ if scheduled.parked.is_some() => State::Parked,
            Due::Tick(due) if due > self.wheel.now() => {
                State::Waiting(Some(self.wheel.insert(due - self.wheel.now(), id)))
            }
            Due::Tick(_) => State::Ready,
            Due::Dial(due) => {
                self.by_dial.insert((due, id));
                State::Waiting(None)
            }
        };
        self.ready.extend((state == State::Ready).then_some(id));
        self.parked.extend((state == State::Parked).then_some(id));
        *count_of(self.tally_of(&scheduled.job), state) += 1;
        self.entries.insert(id, (scheduled, state));
    }

    fn disarm(&mut self, id: JobId) -> ScheduledJob<J> {
        let (scheduled, state) = self.entries.remove(&id).expect("the job has not ended");
        match (state, scheduled.due) {
            (State::Waiting(Some(timer)), _) => _ = self.wheel.cancel(timer),
            (State::Waiting(None), Due::Dial(due)) => _ = self.by_dial.remove(&(due, id)),
            _ => _ = self.parked.remove(&id),
        }
        *count_of(self.tally_of(&scheduled.job), state) -= 1;
        scheduled
    }

    fn tally_of(&mut self, job: &J) -> &mut Tally {
        self.tallies.get_mut(job.owner()).expect("the job was counted")
    }
}

fn count_of(tally: &mut Tally, state: State) -> &mut u64 {
    if state == State::Parked { &mut tally.parked } else { &mut tally.pending }
}
