//! Scheduling and cancelling tasks, which any context can.

use serde_json::Value;
use terrane_data::BlockPos;
use terrane_records::SpecialV1;
use terrane_records::clips::corners_of;
use terrane_regions::{Due, Job};
use terrane_world::{EntityMut, is_in_world};

use super::Result;
use super::context::{Place, Scope};
use super::names::short;
use crate::host::Plugins;
use crate::refusal::RefusalKind;
use crate::task::{Schedule, Target, Task};

/// For one plugin's tasks that are pending or parked.
const MAX_TASKS: u64 = 1_000_000;

const MAX_TASK_BYTES: usize = 512 << 20;

/// What one transaction or async task can hold back.
const MAX_HELD_CHANGES: usize = 10_000;

const MAX_HELD_BYTES: usize = 16 << 20;

/// The longest side of a task's area, in blocks.
const MAX_AREA_SIDE: usize = 512;
/// After this many tasks that each started the next at once, the next waits for a tick.
const MAX_HOPS: u8 = 16;

pub(crate) enum TaskChange {
    Add { task: Box<Task>, delay: Option<u64>, runs: u64, after_save: bool },
    Cancel(<Task as Job>::Key),
}

#[derive(Default)]
pub(crate) struct HeldChanges {
    pub(crate) list: Vec<TaskChange>,
    bytes: usize,
}

impl Scope<'_> {
    /// Schedules a task of this plugin, or `PLUGIN:TASK` of another.
    pub fn schedule(&mut self, name: &str, args: &Value, schedule: Schedule) -> Result<()> {
        let Schedule { every, at, waits_for_load, ends_offline, after_save, .. } = schedule;
        let on = schedule.on.unwrap_or(self.subject);
        let runs = schedule.count.unwrap_or(if every.is_some() { u64::MAX } else { 1 });
        if let Some(fault) = fault_in(&schedule, on, runs) {
            return Err(RefusalKind::Invalid.because(fault));
        }
        self.check_room()?;
        let name = self.task_name(name)?;
        let mut delay = if at.is_some() { None } else { schedule.delay.or(every).or(Some(0)) };
        if delay == Some(0) && self.hops >= MAX_HOPS {
            delay = Some(1);
        }
        let args = self.task_args(&name, args)?;
        let area = schedule.area.map(|area| SpecialV1::Area(corners_of(area)));
        let task = Box::new(Task {
            special: area
                .or(schedule.loads_offline.then_some(SpecialV1::LoadsPlayer))
                .map(Box::new),
            key: schedule.key.as_deref().map(|key| short("key", key)).transpose()?,
            every,
            at,
            repeats: runs > 1,
            is_durable: schedule.durable.unwrap_or(runs == 1),
            waits_for_load,
            ends_offline,
            retired: schedule.retired.map(|name| self.task_name(&name)).transpose()?,
            failed: schedule.failed.map(|name| self.task_name(&name)).transpose()?,
            hops: if delay == Some(0) { self.hops + 1 } else { 0 },
            ..Task::once(self.plugin().clone(), name, args, on, self.origin)
        });
        let directory = &self.shard().directory;
        if let Target::Mob(uuid) = on
            && directory.find(uuid).is_some()
        {
            // A mob of another region gets its locator when the task first runs.
            let _ = self.with_entity(on, |_, entity| {
                if let EntityMut::Other(mob) = entity {
                    mob.make_findable(directory);
                }
            });
        }
        // A region's tick can straddle a global one. A task that schedules itself anew must keep
        // its pace all the same, as one that repeats does.
        let is_late = self.claimed_at.is_some_and(|tick| tick < self.plugins.tasks.tick());
        if is_late && on == self.subject {
            delay = delay.map(|ticks| ticks.saturating_sub(1));
        }
        self.change_tasks(TaskChange::Add { task, delay, runs, after_save });
        Ok(())
    }

    /// Cancels this plugin's task with this key and target, and says whether a run was prevented. In a
    /// transaction or an async task it takes effect at the end, and the answer is an estimate.
    pub fn cancel(&mut self, key: &str, on: Option<Target>) -> Result<bool> {
        let key = self.task_key(key, on);
        if self.start.is_none() && self.held_changes().is_none() {
            return Ok(self.plugins.tasks.cancel(key.1.home(), &key));
        }
        self.check_room()?;
        let is_pending = self.ticks_until(&key).is_some();
        self.change_tasks(TaskChange::Cancel(key));
        Ok(is_pending)
    }

    /// The ticks until the next run of this plugin's task with this key and target.
    pub fn remaining(&self, key: &str, on: Option<Target>) -> Option<u64> {
        self.ticks_until(&self.task_key(key, on))
    }

    pub(crate) fn change_tasks(&mut self, change: TaskChange) {
        let plugins = self.plugins;
        if let Some(held) = self.held_changes() {
            held.push(change);
        } else if let Some(start) = &mut self.start {
            let start = start.get_mut();
            start.keys.extend(change.outcome_for_key(plugins));
            start.tasks.push(change);
        } else {
            change.apply(plugins);
        }
    }

    fn ticks_until(&self, key: &<Task as Job>::Key) -> Option<u64> {
        let held = self.start.as_ref().and_then(|start| start.borrow().keys.get(key).copied());
        held.unwrap_or_else(|| self.plugins.tasks.remaining(key.1.home(), key))
    }

    fn held_changes(&mut self) -> Option<&mut HeldChanges> {
        match (&mut self.transaction, &mut self.place) {
            (Some(transaction), _) => Some(&mut transaction.tasks),
            (None, Place::Async(changes)) => Some(changes),
            _ => None,
        }
    }

    pub(super) fn check_room(&self) -> Result<()> {
        let (starting, starting_bytes) = self.start.as_ref().map_or((0, 0), |start| {
            let tasks = &start.borrow().tasks;
            (tasks.list.len() as u64, tasks.bytes)
        });
        let is_over = |(tasks, bytes): (u64, usize)| {
            tasks + starting >= MAX_TASKS || bytes + starting_bytes >= MAX_TASK_BYTES
        };
        // The exact count takes many locks, so it is made only near the limit.
        let exact = || {
            let tally = self.plugins.tasks.tally(self.plugin());
            (tally.pending + tally.parked, tally.bytes)
        };
        if is_over(self.plugins.tasks.at_most()) && is_over(exact()) {
            return Err(RefusalKind::Limit.because(format!(
                "a plugin can have {MAX_TASKS} tasks waiting, of {} MiB in all",
                MAX_TASK_BYTES >> 20
            )));
        }
        let outer = if let Place::Async(held) = &self.place { Some(held) } else { None };
        let held = self.transaction.iter().map(|it| &it.tasks).chain(outer);
        let count: usize = held.clone().map(|it| it.list.len()).sum();
        let bytes: usize = held.map(|it| it.bytes).sum();
        if count >= MAX_HELD_CHANGES || bytes >= MAX_HELD_BYTES {
            return Err(RefusalKind::Limit.because(format!("a transaction or an async task can schedule {MAX_HELD_CHANGES} tasks, of {} MiB in all", MAX_HELD_BYTES >> 20)));
        }
        Ok(())
    }

    fn task_key(&self, key: &str, on: Option<Target>) -> <Task as Job>::Key {
        (self.plugin().clone(), on.unwrap_or(self.subject), key.into())
    }
}

impl HeldChanges {
    fn push(&mut self, change: TaskChange) {
        if let TaskChange::Add { task, .. } = &change {
            self.bytes += task.bytes();
        }
        self.list.push(change);
    }
}

impl TaskChange {
    /// The key that it is about, if any, and the ticks until that key's task is due after it.
    fn outcome_for_key(&self, plugins: &Plugins) -> Option<(<Task as Job>::Key, Option<u64>)> {
        match self {
            Self::Cancel(key) => Some((key.clone(), None)),
            Self::Add { task, delay, .. } => {
                let now = plugins.shard.first_world().calendar().day_ticks;
                let ticks = delay.unwrap_or_else(|| match task.next_due(0, now) {
                    Due::Tick(ticks) => ticks,
                    Due::Dial(due) => due.abs_diff(now),
                });
                Some((task.key()?, Some(ticks)))
            }
        }
    }

    /// Call in a step.
    pub(crate) fn apply(self, plugins: &Plugins) {
        match self {
            Self::Cancel(key) => _ = plugins.tasks.cancel(key.1.home(), &key),
            Self::Add { task, delay, runs, after_save } => {
                let task = Task { after_save: after_save.then(|| plugins.epoch()), ..*task };
                plugins.add_task(task, delay, runs);
            }
        }
    }
}

fn fault_in(
    &Schedule { delay, every, at, area, waits_for_load, loads_offline, .. }: &Schedule,
    on: Target,
    runs: u64,
) -> Option<&'static str> {
    if every == Some(0) {
        Some("every must be at least 1")
    } else if runs == 0 {
        Some("count must be at least 1")
    } else if runs > 1 && every.is_none() && at.is_none() {
        Some("count needs every or at")
    } else if at.is_some() && every.or(delay).is_some() {
        Some("at cannot go with delay or every; repeat it with count")
    } else if at.is_some_and(|at| at.time >= 24_000 || at.moon.is_some_and(|it| it >= 8)) {
        Some("a time of day is from 0 to 23999")
    } else if matches!(on, Target::Block(at) if !is_in_world(at.pos.corner())) {
        Some("that position is out of this world")
    } else if loads_offline && !matches!(on, Target::Player(_)) {
        Some("only a task on a player can load one who is offline")
    } else if let Some(area) = area {
        let [width, _, length] = area.size();
        if !matches!(on, Target::Block(at) if area.contains(BlockPos { y: area.min.y, ..at.pos })) {
            Some("a task with an area must be on a position inside it")
        } else if width.max(length) > MAX_AREA_SIDE {
            Some("a task's area is at most 512 blocks along x and z")
        } else if !is_in_world(area.min.corner()) || !is_in_world(area.max.corner()) {
            Some("that area is out of this world")
        } else {
            waits_for_load.then_some("a task with an area loads it, so it cannot wait for a load")
        }
    } else {
        None
    }
}
