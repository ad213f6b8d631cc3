//! Running a task that is due, and what becomes of it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use terrane_data::{Uuid, WorldId};
use terrane_regions::{JobId, Outcome};
use terrane_world::{WorldError, note_work_at};

use super::calls::Site;
use super::generation::Generation;
use super::state::Plugins;
use crate::manifest::Callback;
use crate::scope::{Scope, TaskChange};
use crate::task::{Run, Subject, Target, Task};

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
    /// Claims, runs and ends a task, all in the caller's step.
    pub fn perform(&self, id: JobId, site: Site<'_>) {
        let Some(task) = self.claim(id) else { return };
        if let Target::Block(at) = task.on {
            note_work_at(at);
        }
        let run = self.with_scope(site, |generation, scope| generation.run_task(&task, scope));
        self.conclude(id, &task, run);
    }

    /// Takes the right to run a task. None starts after `stop`, not even one that was on its way.
    pub fn claim(&self, id: JobId) -> Option<Arc<Task>> {
        if self.have_stopped.load(Ordering::Acquire) { None } else { self.tasks.claim(id) }
    }

    /// Runs a task that has been claimed, on a thread that owns nothing.
    pub fn run_async(&self, task: &Task) -> AsyncRun {
        let generation = self.generation();
        let mut scope = Scope::off_tick(self);
        let run = generation.run_task(task, &mut scope);
        AsyncRun { run, changes: scope.into_changes() }
    }

    /// Call on the global tick.
    pub fn finish_async(&self, id: JobId, task: &Task, AsyncRun { run, changes }: AsyncRun) {
        if let Run::Done = run {
            for change in changes {
                change.apply(self);
            }
        }
        self.conclude(id, task, run);
    }

    /// Ends a task that is due and cannot run.
    pub fn give_up(&self, id: JobId, why: Run) {
        if let Some(task) = self.tasks.claim(id) {
            self.conclude(id, &task, why);
        }
    }

    /// Call when a mob has died or a player has left, so that its tasks need not wait for their time.
    pub fn retire_tasks(&self, entity: Uuid) {
        let ends = |task: &Task| task.ends_offline || matches!(task.on, Target::Mob(_));
        for id in self.tasks.hasten(Subject::Entity(entity), ends) {
            self.give_up(id, Run::Gone);
        }
    }

    /// The same for the tasks on the blocks of a world that has been removed.
    pub fn retire_tasks_in(&self, world: WorldId) {
        for id in self.tasks.hasten(Subject::World(world), |_| true) {
            self.give_up(id, Run::Gone);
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
    pub fn conclude(&self, id: JobId, task: &Task, run: Run) {
        let outcome = self.outcome(task, run);
        // A plugin that is off or gone can leave any number behind, so only the first is logged.
        if matches!(outcome, Outcome::Parked(_)) && self.tasks.tally(&task.owner).parked == 0 {
            tracing::warn!("The task {} is parked; see \"plugins parked\"", task.name);
        }
        let is_unknown = matches!(&outcome, Outcome::Parked(why) if **why == *UNKNOWN_TASK);
        self.tasks.finish(id, outcome);
        // A plugin that has been installed since the run began did not find it parked.
        if is_unknown && self.generation().find_task(&task.name).is_some() {
            self.unpark_task(id, true);
        }
    }

    /// Lets a parked task run again, or else drops it. Says whether it was parked.
    pub fn unpark_task(&self, id: JobId, runs_again: bool) -> bool {
        let was_parked = self.tasks.unpark(id, runs_again);
        self.ring();
        was_parked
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
            ..task.clone()
        });
    }

    fn start_at_once(&self, task: Task) {
        self.tasks.add(task, Some(0), 1);
        self.ring();
    }
}

impl Generation {
    fn run_task<'s>(&'s self, task: &Task, scope: &mut Scope<'s>) -> Run {
        let Some((version, index)) = self.find_task(&task.name) else { return Run::Unknown };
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
