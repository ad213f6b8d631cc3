//! A task: a name and plain data, with when and where to run it, and what becomes of it.

use std::sync::Arc;

use terrane_data::{BlockPos, Uuid};
use terrane_regions::{Due, Job, JobId, Outcome};
use terrane_sync::Epoch;

use super::conduct::Callback;
use super::registry::Version;
use super::{Fault, Generation, Origin, Scope, Stored};
use crate::Game;

/// Why a task is parked whose plugin is missing, off, or has no task of that name. It runs by itself
/// once that has changed.
pub(super) const UNKNOWN: &str = "no running plugin has this task";
const DAY_TICKS: i64 = 24_000;

/// The phases of the moon, from the first day on.
pub const MOON_PHASES: [&str; 8] = [
    "full",
    "waning_gibbous",
    "last_quarter",
    "waning_crescent",
    "new",
    "waxing_crescent",
    "first_quarter",
    "waxing_gibbous",
];

/// Where a task runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// On the global tick.
    Global,
    /// On a thread of the async pool, which owns nothing.
    Async,
    /// On the region that has this block.
    Block(BlockPos),
    /// Wherever this player is.
    Player(Uuid),
    /// Wherever this mob is.
    Mob(Uuid),
}

/// A time of day, on every day or only under one moon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sun {
    /// From 0, which is sunrise, to 23,999.
    pub time: u16,
    /// An index into [`MOON_PHASES`].
    pub moon: Option<u8>,
}

/// When, where and how to run a task. The default is once, at once, where the caller is.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// `None` is the subject of the calling context.
    pub on: Option<Target>,
    /// Ticks before the first run. A repeating task waits one period by default.
    pub delay: Option<u64>,
    /// Ticks from the end of one run to the next.
    pub every: Option<u64>,
    /// In place of `delay` and `every`.
    pub at: Option<Sun>,
    /// How many runs there are in all, where `u64::MAX` is no end. That is the default with `every`.
    pub count: Option<u64>,
    /// It replaces the plugin's earlier task with this key and target.
    pub key: Option<String>,
    /// Whether it is saved. By default a task that runs once is.
    pub durable: Option<bool>,
    /// Where its place is not loaded, it waits for that and does not load it.
    pub waits_for_load: bool,
    /// It ends when its player is offline, and does not wait.
    pub ends_offline: bool,
    /// The task to run on the global tick in its place, if its entity is gone.
    pub retired: Option<String>,
    /// The task to run in its place if it raises an error.
    pub failed: Option<String>,
    /// Not before the save that holds this moment is on disk.
    pub after_save: bool,
}

/// Names of tasks are `PLUGIN:TASK` here.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// The plugin that scheduled it.
    pub(crate) owner: Arc<str>,
    pub(crate) name: Arc<str>,
    pub(crate) args: Stored,
    pub(crate) on: Target,
    pub(crate) key: Option<Arc<str>>,
    pub(crate) every: Option<u64>,
    pub(crate) at: Option<Sun>,
    pub(crate) repeats: bool,
    pub(crate) is_durable: bool,
    pub(crate) waits_for_load: bool,
    pub(crate) ends_offline: bool,
    pub(crate) retired: Option<Arc<str>>,
    pub(crate) failed: Option<Arc<str>>,
    /// The error of the task that it stands in for.
    pub(crate) error: Option<Arc<str>>,
    pub(crate) after_save: Option<Epoch>,
    /// How many tasks have led to it with no tick between.
    pub(crate) hops: u8,
    pub(crate) origin: Origin,
}

/// How one run went.
pub(super) enum Run {
    Done,
    Failed(Fault),
    Unknown,
    /// Its entity is gone.
    Gone,
}

impl Job for Task {
    type Owner = Arc<str>;
    type Key = (Arc<str>, Target, Arc<str>);
    type Subject = Uuid;

    fn owner(&self) -> &Arc<str> {
        &self.owner
    }

    fn key(&self) -> Option<Self::Key> {
        Some((self.owner.clone(), self.on, self.key.clone()?))
    }

    fn subject(&self) -> Option<Uuid> {
        if let Target::Player(uuid) | Target::Mob(uuid) = self.on { Some(uuid) } else { None }
    }

    fn is_durable(&self) -> bool {
        self.is_durable
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.args.json.len()
            + self.name.len()
            + self.key.as_ref().map_or(0, |key| key.len())
    }

    fn next_due(&self, tick: u64, day_ticks: i64) -> Due {
        let Some(Sun { time, moon }) = self.at else {
            return Due::Tick(tick.saturating_add(self.every.unwrap_or(0)));
        };
        let cycle = DAY_TICKS * if moon.is_some() { MOON_PHASES.len() as i64 } else { 1 };
        let moment = i64::from(moon.unwrap_or(0)) * DAY_TICKS + i64::from(time);
        let wait = (moment - day_ticks.rem_euclid(cycle) - 1).rem_euclid(cycle) + 1;
        day_ticks.checked_add(wait).map_or(Due::Tick(u64::MAX), Due::Dial)
    }
}

impl Generation {
    pub(super) fn find_task(&self, name: &str) -> Option<(&Version, usize)> {
        let (plugin, name) = name.split_once(':')?;
        let version = self.running(plugin)?;
        Some((version, version.manifest.tasks.iter().position(|known| known == name)?))
    }

    pub(super) fn run_task<'s>(&'s self, task: &Task, scope: &mut Scope<'s, '_>) -> Run {
        let Some((version, index)) = self.find_task(&task.name) else { return Run::Unknown };
        scope.begin_task(task);
        let run = |scope: &mut Scope<'s, '_>| {
            version.code.run_task(index, scope, &task.args, task.error.as_deref())
        };
        version
            .call_unless_paused(Callback::Task(index), scope, run)
            .map_or_else(Run::Failed, |()| Run::Done)
    }

    /// Claims, runs and ends a task, all in the caller's step.
    pub(super) fn perform<'s>(&'s self, id: JobId, scope: &mut Scope<'s, '_>) {
        if let Some(task) = scope.game().plugins.claim(id) {
            if let Target::Block(at) = task.on {
                crate::profile::visit(at);
            }
            let run = self.run_task(&task, scope);
            scope.game().conclude(id, &task, run);
        }
    }
}

impl Game {
    /// Ends the run of a task that has been claimed.
    pub(super) fn conclude(&self, id: JobId, task: &Task, run: Run) {
        let stand_in = |name: &Arc<str>, on, error| {
            let (key, every, at, failed) = Default::default();
            let retired = task.retired.clone().filter(|_| on == task.on);
            let new = Task {
                name: name.clone(),
                on,
                key,
                every,
                at,
                repeats: false,
                retired,
                failed,
                error,
                ..task.clone()
            };
            self.plugins.agenda.add(new, Some(0), 1);
            self.plugins.ring();
        };
        let outcome = match (run, &task.failed) {
            (Run::Done, _) => Outcome::Ran,
            (Run::Failed(fault), Some(failed)) => {
                stand_in(failed, task.on, Some(fault.message.into()));
                Outcome::Ran
            }
            (Run::Failed(fault), None) if task.is_durable && !task.repeats => {
                Outcome::Parked(fault.message.into())
            }
            (Run::Failed(_), None) => Outcome::Ran,
            (Run::Unknown, _) if task.is_durable => Outcome::Parked(UNKNOWN.into()),
            (Run::Unknown, _) => {
                let warning = format!("The task {} is dropped: {UNKNOWN}", task.name);
                self.warn_plugin(&task.owner, &warning);
                Outcome::Dropped
            }
            (Run::Gone, _) => {
                task.retired.iter().for_each(|retired| stand_in(retired, Target::Global, None));
                if task.retired.is_none() && task.ends_offline {
                    Outcome::Dropped
                } else {
                    Outcome::Retired
                }
            }
        };
        // A plugin that is off or gone can leave any number behind, so only the first is logged.
        if matches!(outcome, Outcome::Parked(_))
            && self.plugins.agenda.tally(&task.owner).parked == 0
        {
            tracing::warn!("The task {} is parked; see \"plugins parked\"", task.name);
        }
        let is_unknown = matches!(&outcome, Outcome::Parked(why) if **why == *UNKNOWN);
        self.plugins.agenda.finish(id, outcome);
        // A plugin that has been installed since the run began did not find it parked.
        if is_unknown && self.plugins().find_task(&task.name).is_some() {
            self.plugins.agenda.unpark(id, true);
            self.plugins.ring();
        }
    }

    /// Ends a task that is due and cannot run.
    pub(super) fn give_up(&self, id: JobId, why: Run) {
        if let Some(task) = self.plugins.agenda.claim(id) {
            self.conclude(id, &task, why);
        }
    }

    /// Call when a mob has died or a player has left, so that its tasks need not wait for their time.
    pub(crate) fn retire_tasks(&self, entity: Uuid) {
        let ends = |task: &Task| task.ends_offline || matches!(task.on, Target::Mob(_));
        self.plugins
            .agenda
            .hasten(entity, ends)
            .into_iter()
            .for_each(|id| self.give_up(id, Run::Gone));
    }
}
