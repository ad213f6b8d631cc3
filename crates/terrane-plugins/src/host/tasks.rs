//! Running a task that is due, and what becomes of it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use terrane_data::WorldId;
use terrane_regions::{Alert, Claim, Hold, JobId, Outcome};
use terrane_world::{Attached, Tracked, WorldError, note_work_at};

use super::calls::Site;
use super::generation::Generation;
use super::state::Plugins;
use crate::global_access::GlobalAccess;
use crate::manifest::Callback;
use crate::scope::{Scope, TaskChange};
use crate::task::{Home, Run, Target, Task};

/// Why a task is parked whose plugin is missing, off, or has no task of that name. It runs by itself
/// once that has changed.
pub(crate) const UNKNOWN_TASK: &str = "no running plugin has this task";

/// What an async task has done. It takes effect in the one step in which the task ends, so after a
/// crash the task has either run, with all its effects, or runs again.
pub struct AsyncRun {
    run: Run,
    changes: Vec<TaskChange>,
}

impl Plugins {
    /// While tasks are held, none starts.
    pub fn hold_tasks(&self, are_held: bool) {
        self.are_tasks_held.store(are_held, Ordering::Release);
        self.ring();
    }

    /// None starts after `stop` either.
    #[inline]
    pub fn may_start_tasks(&self) -> bool {
        !self.are_tasks_held.load(Ordering::Acquire) && !self.have_stopped.load(Ordering::Acquire)
    }

    /// Takes the right to run the first task of a list, if that is due at `tick`.
    pub fn claim(&self, tasks: &Hold<Task>, tick: u64) -> Option<Claim<Task>> {
        if self.may_start_tasks() { self.tasks.claim(tasks, tick) } else { None }
    }

    /// The same, if that task `can_run`. Nothing else may be done to tasks in that call.
    #[inline]
    pub fn claim_if(
        &self,
        tasks: &Hold<Task>,
        tick: u64,
        can_run: impl FnOnce(&Task) -> bool,
    ) -> Option<Claim<Task>> {
        if self.may_start_tasks() { self.tasks.claim_if(tasks, tick, can_run) } else { None }
    }

    /// Runs and ends a task on a player who is offline, and who cannot join meanwhile. The caller must
    /// save `data` in this step.
    pub fn perform_offline(
        &self,
        claim: Claim<Task>,
        global: &dyn GlobalAccess,
        data: &mut Tracked<Attached>,
    ) {
        let generation = self.generation();
        let mut scope = Scope::on_global(self, global);
        scope.offline = claim.job.on.uuid().map(|uuid| (uuid, data));
        let run = generation.run_task(&claim.job, &mut scope);
        self.conclude(claim, run);
    }

    /// Ends an edit of blocks. Call in the step that writes its last record.
    pub fn finish_edit(&self, claim: Claim<Task>, outcome: Result<(), String>) {
        let task = &*claim.job;
        if task.edit().is_some_and(|edit| edit.has_done_task) {
            self.start_at_once(Task {
                error: outcome.err().map(Arc::from),
                special: None,
                ..task.clone()
            });
        } else if let Err(error) = outcome {
            self.warn(&task.owner, &format!("Cannot edit the blocks: {error}"));
        }
        self.conclude(claim, Run::Done);
    }

    /// Runs and ends a task that was claimed at `tick`, all in the caller's step.
    pub fn perform(&self, claim: Claim<Task>, tick: u64, site: Site<'_>) {
        if let Target::Block(at) = claim.job.on {
            note_work_at(at);
        }
        let run = self.with_scope(site, |generation, scope| {
            scope.claimed_at = Some(tick);
            generation.run_task(&claim.job, scope)
        });
        // A region's tick can straddle a global one. That alone must not make a period longer.
        self.conclude_at(claim, run, tick.max(self.tasks.tick().saturating_sub(1)));
    }

    /// Runs a task that has been claimed, on a thread that owns nothing.
    pub fn run_async(&self, task: &Task) -> AsyncRun {
        let generation = self.generation();
        let mut scope = Scope::off_tick(self);
        let run = generation.run_task(task, &mut scope);
        AsyncRun { run, changes: scope.into_changes() }
    }

    /// Call on the global tick.
    pub fn finish_async(&self, claim: Claim<Task>, AsyncRun { run, changes }: AsyncRun) {
        if let Run::Done = run {
            for change in changes {
                change.apply(self);
            }
        }
        self.conclude(claim, run);
    }

    /// Call when a mob has died or a player has left, so that its tasks need not wait for their time.
    pub fn retire_tasks(&self, home: Home) {
        let ends = |task: &Task| task.ends_offline || !matches!(home, Home::Player(_));
        for claim in self.tasks.claim_early(home, ends) {
            self.conclude(claim, Run::Gone);
        }
    }

    /// The same for the tasks on the blocks of a world that has been removed.
    pub fn retire_tasks_in(&self, world: WorldId) {
        let is_inside = |home: &Home| matches!(home, Home::Cell(cell) if cell.world == world.0);
        for home in self.tasks.targets(is_inside) {
            self.retire_tasks(home);
        }
    }

    /// Call in the step that has made or refused a plugin's change of worlds, so that a save holds
    /// both the change and the task that hears of it, or neither.
    pub fn finish_world_change(
        &self,
        plugin: &str,
        done: Option<Box<Task>>,
        outcome: Result<(), WorldError>,
    ) {
        let error = outcome.err().map(|error| error.to_string());
        match (done, error) {
            (Some(done), error) => {
                self.start_at_once(Task { error: error.map(Arc::from), ..*done })
            }
            (None, Some(error)) => self.warn(plugin, &format!("Cannot change the worlds: {error}")),
            (None, None) => {}
        }
    }

    /// Ends the run of a task that has been claimed.
    pub fn conclude(&self, claim: Claim<Task>, run: Run) {
        self.conclude_at(claim, run, self.tasks.tick());
    }

    /// Lets a parked task run again, or else drops it. Says whether it was parked.
    pub fn unpark_task(&self, id: JobId, runs_again: bool) -> bool {
        let (was_parked, alert) = self.tasks.unpark(id, runs_again);
        self.pass_on(alert);
        was_parked
    }

    /// Tells whoever must hear of a change to the tasks.
    pub fn pass_on(&self, alerts: impl IntoIterator<Item = Alert<Task>>) {
        for alert in alerts {
            match alert {
                Alert::Offer(tasks) => {
                    let is_due = tasks.first_tick().is_some_and(|due| due <= self.tasks.tick());
                    if !self.owners().offer_tasks(tasks) && is_due {
                        self.ring();
                    }
                }
                Alert::Knock(cell) => self.owners().knock(cell),
                Alert::Unheld => self.ring(),
            }
        }
    }

    pub(crate) fn add_task(&self, task: Task, delay: Option<u64>, runs: u64) {
        let (_, alert) = self.tasks.add(task, delay, runs);
        self.pass_on(alert);
    }

    fn conclude_at(&self, claim: Claim<Task>, run: Run, tick: u64) {
        let outcome = self.outcome(&claim.job, run);
        let Outcome::Parked(why) = &outcome else { return self.tasks.finish(claim, outcome, tick) };
        let (id, task) = (claim.id, claim.job.clone());
        // A plugin that is off or gone can leave any number behind, so only the first is logged.
        if self.tasks.tally(&task.owner).parked == 0 {
            tracing::warn!("The task {} is parked; see \"plugins parked\"", task.name);
        }
        let is_unknown = **why == *UNKNOWN_TASK;
        self.tasks.finish(claim, outcome, tick);
        // A plugin that has been installed since the run began did not find it parked.
        if is_unknown && self.generation().find_task(&task.name).is_some() {
            self.unpark_task(id, true);
        }
    }

    fn outcome(&self, task: &Task, run: Run) -> Outcome {
        match (run, &task.failed) {
            (Run::Done, _) => Outcome::Ran,
            (Run::Failed(fault), Some(failed)) => {
                self.stand_in(task, failed, task.on, Some(fault.message.into()));
                Outcome::Ran
            }
            (Run::Failed(fault), None) if task.is_durable && !task.repeats => {
                Outcome::Parked(fault.message.into())
            }
            (Run::Failed(_), None) => Outcome::Ran,
            (Run::Unreachable(why), Some(failed)) => {
                self.stand_in(task, failed, Target::Global, Some(why.into()));
                Outcome::Ran
            }
            (Run::Unreachable(why), None) => {
                self.warn(&task.owner, &format!("The task {} cannot run: {why}", task.name));
                self.outcome(task, Run::Failed(why.into()))
            }
            (Run::Unknown, _) if task.is_durable => Outcome::Parked(UNKNOWN_TASK.into()),
            (Run::Unknown, _) => {
                self.warn(
                    &task.owner,
                    &format!("The task {} is dropped: {UNKNOWN_TASK}", task.name),
                );
                Outcome::Dropped
            }
            (Run::Gone, _) => match &task.retired {
                Some(retired) => {
                    self.stand_in(task, retired, Target::Global, None);
                    Outcome::Retired
                }
                None if task.ends_offline => Outcome::Dropped,
                None => Outcome::Retired,
            },
        }
    }

    /// Runs the task `name` in the place of `task`.
    fn stand_in(&self, task: &Task, name: &Arc<str>, on: Target, error: Option<Arc<str>>) {
        let retired = task.retired.clone().filter(|_| on == task.on);
        self.start_at_once(Task {
            name: name.clone(),
            on,
            key: None,
            every: None,
            at: None,
            repeats: false,
            retired,
            failed: None,
            error,
            special: task.special.clone().filter(|_| on == task.on),
            ..task.clone()
        });
    }

    fn start_at_once(&self, task: Task) {
        self.add_task(task, Some(0), 1);
    }
}

impl Generation {
    fn run_task<'s>(&'s self, task: &Task, scope: &mut Scope<'s>) -> Run {
        let Some((version, index)) = self.find_task(&task.name) else { return Run::Unknown };
        scope.generation = Some(self);
        scope.begin_task(task);
        let run = |scope: &mut Scope<'s>| {
            version.code.run_task(index, scope, &task.args, task.error.as_deref())
        };
        match version.call_unless_paused(Callback::Task(index), scope, run) {
            Ok(()) => Run::Done,
            Err(fault) => Run::Failed(fault),
        }
    }
}
