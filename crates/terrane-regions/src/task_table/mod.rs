//! Jobs that wait for their time, in one table that any thread can add to and cancel from.
//!
//! A job stays in the table until it has ended. When it is due only its id travels to whoever must
//! run it, and that thread claims it here first. So a cancel wins until the very moment of running,
//! a job ends exactly once, and a save of the table holds every job, wherever its id may be.
//!
//! ```text
//! Waiting ─due→ Ready ─claim→ Running ─finish→ ended, or Waiting again, or Parked ─retry→ Ready
//! ```
//!
//! Deadlines count the table's own ticks, so no merge, split or transfer touches them.

mod jobs;

use std::hash::Hash;
use std::sync::Arc;

use terrane_sync::shim::Mutex;

use self::jobs::{Jobs, State};

/// What the table must know about a job.
pub trait Job {
    /// Who answers for it.
    type Owner: Clone + Eq + Hash;
    /// No two jobs have the same.
    type Key: Eq + Hash;
    /// What it is about, which may go away.
    type Subject: Copy + Ord;

    /// See [`Owner`](Self::Owner).
    fn owner(&self) -> &Self::Owner;
    /// See [`Key`](Self::Key).
    fn key(&self) -> Option<Self::Key>;
    /// See [`Subject`](Self::Subject).
    fn subject(&self) -> Option<Self::Subject>;
    /// Whether it is saved.
    fn is_durable(&self) -> bool;
    /// Roughly, the memory that it takes.
    fn bytes(&self) -> usize;
    /// When it is next due, if it ran now. The dial is a second clock, which can be set.
    fn next_due(&self, tick: u64, dial: i64) -> Due;
}

/// Ids grow in the order of adding.
pub type JobId = u64;

/// When a job is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// At this tick, or at once if that has passed.
    Tick(u64),
    /// When the dial reads this or more.
    Dial(i64),
}

/// A job with its progress, as it is saved.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct ScheduledJob<J> {
    pub job: Arc<J>,
    pub due: Due,
    /// `u64::MAX` never runs out.
    pub runs_left: u64,
    /// Why it waits for an operator, if it does.
    pub parked: Option<Arc<str>>,
}

/// What has become of a job that was claimed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Outcome {
    /// It goes on if it has runs left.
    Ran,
    Retired,
    Dropped,
    Parked(Arc<str>),
}

/// One owner's jobs. Each that was accepted is counted in exactly one of the other six.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub accepted: u64,
    pub pending: u64,
    pub parked: u64,
    pub ran: u64,
    pub retired: u64,
    pub cancelled: u64,
    pub dropped: u64,
    /// Of those pending and parked.
    pub bytes: usize,
}

/// See the module's description. Every change must be made in a step.
pub struct TaskTable<J: Job>(Mutex<Jobs<J>>);

impl<J: Job> TaskTable<J> {
    /// A table whose clocks read `tick` and `dial`, with the jobs of a save.
    pub fn new(tick: u64, dial: i64, mut saved: Vec<(JobId, ScheduledJob<J>)>) -> Self {
        let mut jobs = Jobs::new(tick, dial);
        saved.sort_by_key(|(id, it)| (if let Due::Tick(tick) = it.due { tick } else { 0 }, *id));
        saved.into_iter().for_each(|(id, scheduled)| jobs.insert(id, scheduled));
        Self(Mutex::new(jobs))
    }

    /// Adds a job, in the place of any with its key. With no `delay` it is due when it says so itself.
    pub fn add(&self, job: J, delay: Option<u64>, runs: u64) -> JobId {
        let mut jobs = self.0.lock();
        job.key().inspect(|key| _ = jobs.cancel(key));
        let (id, now) = (jobs.last_id + 1, jobs.wheel.now());
        let due = delay
            .map_or_else(|| job.next_due(now, jobs.dial), |it| Due::Tick(now.saturating_add(it)));
        jobs.insert(id, ScheduledJob { job: Arc::new(job), due, runs_left: runs, parked: None });
        jobs.note(id, true);
        id
    }

    /// Says whether a run was prevented. One that has begun is not stopped.
    pub fn cancel(&self, key: &J::Key) -> bool {
        self.0.lock().cancel(key)
    }

    /// The ticks until the next run of the job with this key.
    pub fn remaining(&self, key: &J::Key) -> Option<u64> {
        let jobs = self.0.lock();
        let (scheduled, state) = &jobs.entries[jobs.by_key.get(key)?];
        let (tick, dial) = (jobs.wheel.now(), jobs.dial);
        let due = match state {
            State::Running if scheduled.runs_left > 1 => scheduled.job.next_due(tick, dial),
            State::Running | State::Parked => return None,
            State::Ready => return Some(0),
            State::Waiting(_) => scheduled.due,
        };
        Some(match due {
            Due::Tick(due) => due.saturating_sub(tick),
            Due::Dial(due) => due.saturating_sub(dial).max(0) as u64,
        })
    }

    /// Lets one tick pass. If the dial has been set back, its jobs find their next times from there.
    pub fn advance(&self, dial: i64) {
        self.0.lock().advance(dial);
    }

    /// Sets the dial between ticks, so that a job or a save does not go by its old reading.
    pub fn set_dial(&self, dial: i64) {
        self.0.lock().set_dial(dial);
    }

    /// The jobs that have become due, in order. Each is handed out once for each run.
    pub fn take_ready(&self) -> Vec<(JobId, Arc<J>)> {
        let mut jobs = self.0.lock();
        let ready = std::mem::take(&mut jobs.ready).into_iter();
        ready.filter_map(|id| Some((id, jobs.entries.get(&id)?.0.job.clone()))).collect()
    }

    /// A job that has not ended.
    pub fn get(&self, id: JobId) -> Option<Arc<J>> {
        self.0.lock().entries.get(&id).map(|(scheduled, _)| scheduled.job.clone())
    }

    /// Takes the right to run a job that is due. The caller must [`finish`](Self::finish) it.
    pub fn claim(&self, id: JobId) -> Option<Arc<J>> {
        let mut jobs = self.0.lock();
        let (scheduled, state) = jobs.entries.get_mut(&id).filter(|it| it.1 == State::Ready)?;
        *state = State::Running;
        Some(scheduled.job.clone())
    }

    /// Ends a run.
    pub fn finish(&self, id: JobId, outcome: Outcome) {
        self.0.lock().finish(id, outcome);
    }

    /// Makes the chosen jobs about a subject due at once, and returns them.
    pub fn hasten(&self, subject: J::Subject, chosen: impl Fn(&J) -> bool) -> Vec<JobId> {
        let mut jobs = self.0.lock();
        let ids = jobs.by_subject.range((subject, 0)..=(subject, JobId::MAX)).map(|&(_, id)| id);
        let ids: Vec<_> = ids.filter(|id| chosen(&jobs.entries[id].0.job)).collect();
        for &id in &ids {
            if let State::Waiting(_) = jobs.entries[&id].1 {
                jobs.rearm(id, |it| it.due = Due::Tick(0));
            }
        }
        ids
    }

    /// The parked jobs, oldest first.
    pub fn parked(&self) -> Vec<(JobId, ScheduledJob<J>)> {
        let jobs = self.0.lock();
        jobs.parked.iter().map(|id| (*id, jobs.entries[id].0.clone())).collect()
    }

    /// Lets a parked job run again, or else ends it. Says whether it was parked.
    pub fn unpark(&self, id: JobId, runs_again: bool) -> bool {
        let mut jobs = self.0.lock();
        let is_parked = jobs.parked.contains(&id);
        if is_parked && runs_again {
            jobs.rearm(id, |it| (it.due, it.parked) = (Due::Tick(0), None));
        } else if is_parked {
            jobs.end(id, |tally| &mut tally.dropped);
        }
        is_parked
    }

    /// One owner's jobs since the start, those from the save included.
    pub fn tally(&self, owner: &J::Owner) -> Tally {
        self.0.lock().tallies.get(owner).copied().unwrap_or_default()
    }

    /// Has the next save write every durable job, changed or not.
    pub fn mark_all_unsaved(&self) {
        let jobs = &mut *self.0.lock();
        for id in Vec::from_iter(jobs.entries.keys().copied()) {
            jobs.note(id, false);
        }
    }

    /// Call at the instant of a save.
    pub fn freeze(&self) {
        let jobs = &mut *self.0.lock();
        let mut changes = std::mem::take(&mut jobs.unsaved);
        if jobs.frozen.is_empty() {
            std::mem::swap(&mut jobs.frozen, &mut changes);
        }
        jobs.frozen.extend(changes);
    }

    /// The durable jobs that changed before the last [`freeze`](Self::freeze). `None` has ended.
    pub fn take_frozen(&self) -> impl Iterator<Item = (JobId, Option<ScheduledJob<J>>)> + use<J> {
        let frozen = std::mem::take(&mut self.0.lock().frozen);
        frozen.into_iter().map(|(id, change)| (id, change.now))
    }
}

impl<J> Clone for ScheduledJob<J> {
    fn clone(&self) -> Self {
        Self { job: self.job.clone(), parked: self.parked.clone(), ..*self }
    }
}
