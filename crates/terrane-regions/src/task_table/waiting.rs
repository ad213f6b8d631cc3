//! The table's clocks, and the jobs that wait for the dial, for a save or for an operator.

use std::sync::atomic::Ordering;

use terrane_sync::Epoch;

use super::job::{Due, Job, JobId, ScheduledJob};
use super::list::Stage;
use super::{Alert, TaskTable};

impl<J: Job> TaskTable<J> {
    /// The tick that it is.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick.load(Ordering::Relaxed)
    }

    /// Lets one tick pass. Cells find their due jobs by themselves; only the dial's need alerts.
    pub fn advance(&self, dial: i64) -> Vec<Alert<J>> {
        let tick = self.tick.fetch_add(1, Ordering::Relaxed) + 1;
        self.set_dial(dial);
        let asides = self.asides.lock();
        let due = Vec::from_iter(asides.by_dial.range(..=(dial, JobId::MAX)).map(copied));
        drop(asides);
        let mut alerts = Vec::new();
        for ((reading, id), target) in due {
            alerts.extend(self.edit_job(target, id, Stage::AwaitingDial(reading), |edit| {
                edit.enter_stage(id, Stage::Timed(tick))
            }));
        }
        alerts
    }

    /// Sets the dial. If that sets it back, its jobs find their next times from there.
    pub fn set_dial(&self, dial: i64) {
        if dial >= self.dial.swap(dial, Ordering::Relaxed) {
            return;
        }
        let waiting = Vec::from_iter(self.asides.lock().by_dial.iter().map(copied));
        for ((reading, id), target) in waiting {
            self.edit_job(target, id, Stage::AwaitingDial(reading), |edit| {
                edit.arm_for_next_time(id, self.tick());
                edit.note(id, false);
            });
        }
    }

    /// Every change up to the end of this epoch is on disk.
    pub fn note_saved(&self, durable: Epoch) -> Vec<Alert<J>> {
        let asides = self.asides.lock();
        let saved = Vec::from_iter(asides.by_save.range(..=(durable, JobId::MAX)).map(copied));
        drop(asides);
        let mut alerts = Vec::new();
        for ((epoch, id), target) in saved {
            alerts
                .extend(self.edit_job(target, id, Stage::AwaitingSave(epoch), |edit| edit.arm(id)));
        }
        alerts
    }

    /// The parked jobs, oldest first.
    pub fn parked(&self) -> Vec<(JobId, ScheduledJob<J>)> {
        let parked = Vec::from_iter(self.asides.lock().parked.iter().map(copied));
        let read = |(id, target)| {
            let scheduled = self.find(target)?.state.lock().entries.get(id)?.scheduled.clone();
            scheduled.parked.is_some().then_some((id, scheduled))
        };
        parked.into_iter().filter_map(read).collect()
    }

    /// Lets a parked job run again, or else ends it. Says whether it was parked.
    pub fn unpark(&self, id: JobId, runs_again: bool) -> (bool, Option<Alert<J>>) {
        let Some(target) = self.asides.lock().parked.get(&id).copied() else {
            return (false, None);
        };
        let mut was_parked = false;
        let alert = self.edit_job(target, id, Stage::Parked, |edit| {
            was_parked = true;
            if runs_again {
                edit.set_parked(id, None);
                edit.entry(id).scheduled.due = Due::Tick(self.tick());
                edit.arm(id);
                edit.note(id, false);
            } else {
                edit.end(id, |tally| &mut tally.dropped);
            }
        });
        (was_parked, alert)
    }

    pub(super) fn dial(&self) -> i64 {
        self.dial.load(Ordering::Relaxed)
    }

    /// Takes a job out of `stage` and changes it, unless it has left that stage.
    fn edit_job(
        &self,
        target: J::Target,
        id: JobId,
        stage: Stage,
        change: impl FnOnce(&mut super::stages::Edit<'_, J>),
    ) -> Option<Alert<J>> {
        let ((), alert) = self.edit(&self.find(target)?, |edit| {
            if edit.stage_of(id) == Some(stage) {
                edit.leave_stage(id);
                change(edit);
            }
        })?;
        alert
    }
}

fn copied<K: Copy, V: Copy>((key, value): (&K, &V)) -> (K, V) {
    (*key, *value)
}
