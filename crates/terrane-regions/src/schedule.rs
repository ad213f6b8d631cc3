//! Which region each tick worker takes next, and when it may sleep.
//!
//! Each worker has its own queue of deadlines, so a region stays on one thread and its data in one
//! cache. Another worker takes it over once it is [`GRACE`] late. Of the sleeping workers only one,
//! the *lookout*, sets its alarm for that; the rest sleep until their own next deadline.

use std::sync::Arc;
use std::time::Duration;

use crossbeam::queue::SegQueue;

use crate::RegionId;
use crate::deadlines::Deadlines;
use crate::doorbell::Doorbell;

/// How long a due region waits for its own worker.
const GRACE: Duration = Duration::from_millis(2);
/// The most regions that [`Schedule::look_ahead`] gives at once.
pub(crate) const LOOK_AHEAD: usize = 32;

pub(crate) struct Schedule {
    workers: Vec<Worker>,
    /// Regions with work to do before their next tick, each at most once. Any worker serves them
    /// when no tick is due.
    woken: SegQueue<RegionId>,
}

struct Worker {
    deadlines: Deadlines,
    /// The last of `deadlines` that has been looked ahead to.
    foreseen: Option<(Duration, RegionId)>,
    alarm: Option<Duration>,
    bell: Arc<Doorbell>,
}

impl Schedule {
    pub(crate) fn new(workers: usize) -> Self {
        let worker = |_| Worker {
            deadlines: Deadlines::default(),
            foreseen: None,
            alarm: None,
            bell: Doorbell::new(),
        };
        Self { workers: (0..workers).map(worker).collect(), woken: SegQueue::new() }
    }

    pub(crate) fn bell(&self, worker: usize) -> Arc<Doorbell> {
        self.workers[worker].bell.clone()
    }

    /// Queues a region's next tick and returns its worker: `preferred`, unless another has fewer
    /// regions waiting by two or more, or has none while `preferred` has some.
    pub(crate) fn insert(
        &mut self,
        region: RegionId,
        deadline: Duration,
        preferred: usize,
    ) -> usize {
        let load = |worker: usize| self.workers[worker].deadlines.len();
        let lightest = (0..self.workers.len()).min_by_key(|&w| load(w)).unwrap_or(preferred);
        let has_none = load(lightest) == 0 && self.workers[lightest].alarm.is_some();
        let slack = if has_none { 0 } else { 1 };
        let home = if load(preferred) > load(lightest) + slack { lightest } else { preferred };
        self.workers[home].deadlines.insert(deadline, region);
        if self.workers[home].alarm.is_some_and(|alarm| alarm > deadline) {
            self.rouse(home);
        }
        home
    }

    pub(crate) fn remove(&mut self, region: RegionId, deadline: Duration, home: usize) {
        self.workers[home].deadlines.remove(deadline, region);
    }

    pub(crate) fn wake(&mut self, region: RegionId, home: usize) {
        self.woken.push(region);
        let asleep = |&worker: &usize| self.workers[worker].alarm.is_some();
        if let Some(worker) = [home].into_iter().chain(0..self.workers.len()).find(asleep) {
            self.rouse(worker);
        }
    }

    /// The region with the earliest deadline that `worker` may take at `now`, or else a woken one.
    /// It stays queued for its tick until it is [removed](Self::remove).
    pub(crate) fn pick(&mut self, worker: usize, now: Duration) -> Option<RegionId> {
        self.workers[worker].alarm = None;
        let heads = self.workers.iter().enumerate().filter_map(|(home, queue)| {
            let (deadline, region) = queue.deadlines.first()?;
            Some((if home == worker { deadline } else { deadline + GRACE }, region))
        });
        let due = heads.min().filter(|&(from, _)| from <= now);
        due.map(|(_, region)| region).or_else(|| self.woken.pop())
    }

    /// The next of `worker`'s own regions that are due, once it has taken those of the last call.
    pub(crate) fn look_ahead(
        &mut self,
        worker: usize,
        now: Duration,
    ) -> Option<impl Iterator<Item = RegionId>> {
        let Worker { deadlines, foreseen, .. } = &mut self.workers[worker];
        deadlines.first().filter(|&first| Some(first) > *foreseen)?;
        let due = deadlines.due(now).take(LOOK_AHEAD);
        *foreseen = Some(due.clone().last()?);
        Some(due.map(|(_, region)| region))
    }

    /// Marks `worker` as asleep and says until when. Small regions share their deadlines, so the
    /// alarms are spread over [`GRACE`], or every worker would wake at once and queue for the
    /// region table's lock.
    pub(crate) fn sleep(&mut self, worker: usize) -> Duration {
        let stagger = GRACE * worker as u32 / self.workers.len() as u32;
        let own = self.workers[worker].deadlines.first().map(|(deadline, _)| deadline + stagger);
        let alarm = own.into_iter().chain(self.unwatched()).min().unwrap_or(Duration::MAX);
        self.workers[worker].alarm = Some(alarm);
        alarm
    }

    /// Call when a worker starts a turn, since it may have been the lookout, and when any other
    /// thread has queued a region.
    pub(crate) fn keep_a_lookout(&mut self) {
        if self.unwatched().is_some() || !self.woken.is_empty() {
            let sleeper = self.workers.iter().position(|worker| worker.alarm.is_some());
            sleeper.inspect(|&worker| self.rouse(worker));
        }
    }

    pub(crate) fn rouse_all(&mut self) {
        (0..self.workers.len()).for_each(|worker| self.rouse(worker));
    }

    /// When the earliest region becomes anybody's, if no alarm is set for then or before.
    fn unwatched(&self) -> Option<Duration> {
        let earliest = self.workers.iter().filter_map(|worker| worker.deadlines.first()).min()?;
        let late_at = earliest.0 + GRACE;
        let watched =
            self.workers.iter().any(|worker| worker.alarm.is_some_and(|at| at <= late_at));
        (!watched).then_some(late_at)
    }

    fn rouse(&mut self, worker: usize) {
        self.workers[worker].alarm = None;
        self.workers[worker].bell.ring();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TICK;

    #[test]
    fn a_worker_looks_ahead_to_each_due_region_once_and_to_no_other() {
        let mut schedule = Schedule::new(1);
        let due = Vec::from_iter((0..40).map(RegionId));
        due.iter().for_each(|&region| _ = schedule.insert(region, TICK, 0));
        schedule.insert(RegionId(40), 2 * TICK, 0);

        let mut foreseen = Vec::new();
        for &region in &due {
            foreseen.extend(schedule.look_ahead(0, TICK).into_iter().flatten());
            assert_eq!(schedule.pick(0, TICK), Some(region));
            assert!(foreseen.contains(&region));
            schedule.remove(region, TICK, 0);
        }
        assert!(schedule.look_ahead(0, TICK).is_none());
        assert_eq!(foreseen, due);
    }

    #[test]
    fn workers_with_one_deadline_wake_in_turn_and_before_their_region_is_anybodys() {
        let workers = 0..4;
        let mut schedule = Schedule::new(workers.len());
        for worker in workers.clone() {
            assert_eq!(schedule.insert(RegionId(worker as u64), TICK, worker), worker);
        }

        let alarms: Vec<Duration> = workers.clone().map(|worker| schedule.sleep(worker)).collect();
        assert_eq!(alarms[0], TICK);
        assert!(alarms.is_sorted_by(|a, b| a < b), "{alarms:?}");
        assert!(alarms[3] < TICK + GRACE, "{alarms:?}");
        for worker in workers {
            assert_eq!(schedule.pick(worker, alarms[worker]), Some(RegionId(worker as u64)));
        }
    }
}
