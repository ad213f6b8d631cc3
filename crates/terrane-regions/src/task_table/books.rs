//! One part of the table: its lists, their counts, and what the next save must write of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use rustc_hash::FxHashMap;
use terrane_sync::Sharded;

use super::job::{Job, JobId, ScheduledJob, Tally};
use super::list::List;

/// A part adds to the [`Totals`] only when it is this far ahead or behind, so threads seldom write them.
const UNREPORTED_JOBS: i64 = 64;
const UNREPORTED_BYTES: i64 = 64 << 10;

pub(super) struct Part<J: Job> {
    pub(super) lists: FxHashMap<J::Target, Arc<List<J>>>,
    pub(super) tallies: FxHashMap<J::Owner, Tally>,
    pub(super) unsaved: FxHashMap<JobId, Change<J>>,
    unreported_jobs: i64,
    unreported_bytes: i64,
}

pub(super) struct Change<J> {
    /// It is `None` for a deletion.
    pub(super) now: Option<ScheduledJob<J>>,
    /// No save has it, so its end needs no record.
    is_new: bool,
}

/// Nearly the jobs of all owners together.
#[derive(Default)]
pub(super) struct Totals {
    jobs: AtomicI64,
    bytes: AtomicI64,
}

impl<J: Job> Default for Part<J> {
    fn default() -> Self {
        Self {
            lists: FxHashMap::default(),
            tallies: FxHashMap::default(),
            unsaved: FxHashMap::default(),
            unreported_jobs: 0,
            unreported_bytes: 0,
        }
    }
}

impl<J: Job> Part<J> {
    pub(super) fn count_accepted(&mut self, scheduled: &ScheduledJob<J>, totals: &Totals) {
        let job = &scheduled.job;
        if !self.tallies.contains_key(job.owner()) {
            self.tallies.insert(job.owner().clone(), Tally::default());
        }
        let tally = self.tally_of(job);
        tally.accepted += 1;
        tally.bytes += job.bytes();
        *count_of(tally, scheduled) += 1;
        self.report(1, job.bytes() as i64, totals);
    }

    pub(super) fn count_ended(
        &mut self,
        id: JobId,
        scheduled: &ScheduledJob<J>,
        fate: fn(&mut Tally) -> &mut u64,
        totals: &Totals,
    ) {
        let job = &scheduled.job;
        let tally = self.tally_of(job);
        tally.bytes -= job.bytes();
        *count_of(tally, scheduled) -= 1;
        *fate(tally) += 1;
        self.report(-1, -(job.bytes() as i64), totals);
        if job.is_durable() && !self.unsaved.remove(&id).is_some_and(|change| change.is_new) {
            self.unsaved.insert(id, Change { now: None, is_new: false });
        }
    }

    pub(super) fn set_parked(&mut self, scheduled: &mut ScheduledJob<J>, why: Option<Arc<str>>) {
        let tally = self.tally_of(&scheduled.job);
        *count_of(tally, scheduled) -= 1;
        scheduled.parked = why;
        *count_of(tally, scheduled) += 1;
    }

    /// Marks a durable job for the next save.
    pub(super) fn note(&mut self, id: JobId, scheduled: &ScheduledJob<J>, is_new: bool) {
        let now = Some(scheduled.clone()).filter(|it| it.runs_left > 0);
        self.unsaved.entry(id).or_insert(Change { now: None, is_new }).now = now;
    }

    fn tally_of(&mut self, job: &J) -> &mut Tally {
        self.tallies.get_mut(job.owner()).expect("the job was counted")
    }

    fn report(&mut self, jobs: i64, bytes: i64, totals: &Totals) {
        self.unreported_jobs += jobs;
        self.unreported_bytes += bytes;
        if self.unreported_jobs.abs() > UNREPORTED_JOBS
            || self.unreported_bytes.abs() > UNREPORTED_BYTES
        {
            totals.jobs.fetch_add(std::mem::take(&mut self.unreported_jobs), Ordering::Relaxed);
            totals.bytes.fetch_add(std::mem::take(&mut self.unreported_bytes), Ordering::Relaxed);
        }
    }
}

impl Totals {
    /// There are no more jobs than this, and no more bytes.
    pub(super) fn at_most(&self) -> (u64, usize) {
        let parts = Sharded::<()>::PARTS as i64;
        let jobs = self.jobs.load(Ordering::Relaxed) + parts * UNREPORTED_JOBS;
        let bytes = self.bytes.load(Ordering::Relaxed) + parts * UNREPORTED_BYTES;
        (jobs as u64, bytes as usize)
    }
}

fn count_of<'t, J>(tally: &'t mut Tally, scheduled: &ScheduledJob<J>) -> &'t mut u64 {
    if scheduled.parked.is_some() { &mut tally.parked } else { &mut tally.pending }
}
