//! Scheduling and cancelling tasks, which any context can.

use std::sync::Arc;

use serde_json::Value;
use terrane_regions::{Due, Job};

use super::{Place, RefusalKind, Result, Scope};
use crate::plugin::{Held, Manifest, Schedule, Stored, Target, Task};
use crate::{Game, is_in_world};

/// For one plugin's tasks that are pending or parked.
const MAX_TASKS: u64 = 1_000_000;
const MAX_TASK_BYTES: usize = 512 << 20;
/// What one transaction or async task can hold back.
const MAX_HELD_CHANGES: usize = 10_000;
const MAX_HELD_BYTES: usize = 16 << 20;
const MAX_NAME_BYTES: usize = 256;
/// After this many tasks that each started the next at once, the next waits for a tick.
const MAX_HOPS: u8 = 16;

pub(in crate::plugin) enum TaskChange {
    Add { task: Box<Task>, delay: Option<u64>, runs: u64, after_save: bool },
    Cancel(<Task as Job>::Key),
}

#[derive(Default)]
pub(super) struct HeldChanges {
    pub(super) list: Vec<TaskChange>,
    bytes: usize,
}

impl Scope<'_, '_> {
    /// Schedules a task of this plugin, or `PLUGIN:TASK` of another.
    pub fn schedule(&mut self, name: &str, args: &Value, schedule: Schedule) -> Result<()> {
        let Schedule { every, at, waits_for_load, ends_offline, after_save, .. } = schedule;
        let on = schedule.on.unwrap_or(self.subject);
        let runs = schedule.count.unwrap_or(if every.is_some() { u64::MAX } else { 1 });
        let fault = match on {
            _ if every == Some(0) => Some("every must be at least 1"),
            _ if runs == 0 => Some("count must be at least 1"),
            _ if runs > 1 && every.is_none() && at.is_none() => Some("count needs every or at"),
            _ if at.is_some() && every.or(schedule.delay).is_some() => {
                Some("at cannot go with delay or every; repeat it with count")
            }
            _ if at.is_some_and(|at| at.time >= 24_000 || at.moon.is_some_and(|it| it >= 8)) => {
                Some("a time of day is from 0 to 23999")
            }
            Target::Block(at) if !is_in_world(at.corner()) => {
                Some("that position is out of this world")
            }
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(RefusalKind::Invalid.because(fault)))?;
        self.check_room()?;

        let name = self.task_name(name)?;
        let mut delay = if at.is_some() { None } else { schedule.delay.or(every).or(Some(0)) };
        if delay == Some(0) && self.hops >= MAX_HOPS {
            delay = Some(1);
        }
        let task = Box::new(Task {
            owner: self.plugin().clone(),
            args: Stored::new(self.data_version_for(&name), args)?,
            name,
            on,
            key: schedule.key.as_deref().map(|key| short("key", key)).transpose()?,
            every,
            at,
            repeats: runs > 1,
            is_durable: schedule.durable.unwrap_or(runs == 1),
            waits_for_load,
            ends_offline,
            retired: schedule.retired.map(|name| self.task_name(&name)).transpose()?,
            failed: schedule.failed.map(|name| self.task_name(&name)).transpose()?,
            error: None,
            after_save: None,
            hops: if delay == Some(0) { self.hops + 1 } else { 0 },
            origin: self.origin,
        });
        if let Target::Mob(uuid) = on
            && self.game.directory.find(uuid).is_some()
        {
            // A mob of another region gets its locator when the task first runs.
            let _ = self.with_entity(on, |region, held| {
                if let Held::Mob(mob) = held {
                    mob.make_known(region.game());
                }
            });
        }
        self.change_tasks(TaskChange::Add { task, delay, runs, after_save });
        Ok(())
    }

    /// Cancels this plugin's task with this key and target, and says whether a run was prevented. In a
    /// transaction or an async task it takes effect at the end, and the answer is an estimate.
    pub fn cancel(&mut self, key: &str, on: Option<Target>) -> Result<bool> {
        let key = self.task_key(key, on);
        if self.start.is_none() && self.held_changes().is_none() {
            return Ok(self.game.plugins.agenda.cancel(&key));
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

    fn ticks_until(&self, key: &<Task as Job>::Key) -> Option<u64> {
        let held = self.start.as_ref().and_then(|start| start.borrow().keys.get(key).copied());
        held.unwrap_or_else(|| self.game.plugins.agenda.remaining(key))
    }

    pub(super) fn change_tasks(&mut self, change: TaskChange) {
        let game = self.game;
        if let Some(held) = self.held_changes() {
            held.push(change);
        } else if let Some(start) = &mut self.start {
            let start = start.get_mut();
            start.keys.extend(change.outcome_for_key(game));
            start.tasks.push(change);
        } else {
            change.apply(game);
        }
    }

    fn held_changes(&mut self) -> Option<&mut HeldChanges> {
        match (&mut self.transaction, &mut self.place) {
            (Some(transaction), _) => Some(&mut transaction.tasks),
            (None, Place::Async(changes)) => Some(changes),
            _ => None,
        }
    }

    fn check_room(&self) -> Result<()> {
        let outer = if let Place::Async(held) = &self.place { Some(held) } else { None };
        let held = self.transaction.iter().map(|it| &it.tasks).chain(outer);
        let (count, bytes) = held.fold((0, 0), |sum, it| (sum.0 + it.list.len(), sum.1 + it.bytes));
        let tally = self.game.plugins.agenda.tally(self.plugin());
        let (start_count, start_bytes) = self.start.as_ref().map_or((0, 0), |start| {
            let held = &start.borrow().tasks;
            (held.list.len() as u64, held.bytes)
        });
        if tally.pending + tally.parked + start_count >= MAX_TASKS
            || tally.bytes + start_bytes >= MAX_TASK_BYTES
        {
            Err(RefusalKind::Limit.because(format!(
                "a plugin can have {MAX_TASKS} tasks waiting, of {} MiB in all",
                MAX_TASK_BYTES >> 20
            )))
        } else if count >= MAX_HELD_CHANGES || bytes >= MAX_HELD_BYTES {
            Err(RefusalKind::Limit.because(format!(
                "ctx:atomic or an async task can schedule {MAX_HELD_CHANGES} tasks, of {} MiB in all", MAX_HELD_BYTES >> 20
            )))
        } else {
            Ok(())
        }
    }

    fn task_key(&self, key: &str, on: Option<Target>) -> <Task as Job>::Key {
        (self.plugin().clone(), on.unwrap_or(self.subject), key.into())
    }

    /// The name as `PLUGIN:TASK`. A plugin that has not loaded may come later, so any of its names will do.
    pub(super) fn task_name(&self, name: &str) -> Result<Arc<str>> {
        short("task's name", name)?;
        let (plugin, task) = name.split_once(':').unwrap_or((self.plugin(), name));
        if plugin == &**self.plugin() {
            check_task(self.plugin, task)?;
        } else if let Some(entry) = self.game.plugins.generation.read().plugins.get(plugin)
            && let Some(version) = &entry.version
        {
            check_task(&version.manifest, task)?;
        }
        Ok(format!("{plugin}:{task}").into())
    }

    /// Another plugin is given what it takes today.
    pub(super) fn data_version_for(&self, task: &str) -> u32 {
        match task.split_once(':').filter(|(plugin, _)| **plugin != **self.plugin()) {
            Some((other, _)) => self
                .game
                .plugins()
                .plugins
                .get(other)
                .and_then(|it| it.version.as_ref())
                .map_or(1, |it| it.manifest.data_version),
            None => self.plugin.data_version,
        }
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
    fn outcome_for_key(&self, game: &Game) -> Option<(<Task as Job>::Key, Option<u64>)> {
        match self {
            Self::Cancel(key) => Some((key.clone(), None)),
            Self::Add { task, delay, .. } => {
                let now = game.calendar().day_ticks;
                let ticks = delay.unwrap_or_else(|| match task.next_due(0, now) {
                    Due::Tick(ticks) => ticks,
                    Due::Dial(due) => due.abs_diff(now),
                });
                Some((task.key()?, Some(ticks)))
            }
        }
    }

    /// Call in a step.
    pub(in crate::plugin) fn apply(self, game: &Game) {
        match self {
            Self::Cancel(key) => _ = game.plugins.agenda.cancel(&key),
            Self::Add { task, delay, runs, after_save } => {
                game.plugins.agenda.add(
                    Task { after_save: after_save.then(|| game.epoch()), ..*task },
                    delay,
                    runs,
                );
                if delay == Some(0) {
                    game.plugins.ring();
                }
            }
        }
    }
}

fn check_task(plugin: &Manifest, task: &str) -> Result<()> {
    if plugin.tasks.iter().any(|known| known == task) {
        return Ok(());
    }
    let nearest = plugin.tasks.iter().min_by_key(|known| strsim::damerau_levenshtein(known, task));
    let hint = nearest.map_or_else(|| "it has none".into(), |it| format!("did you mean {it:?}?"));
    Err(RefusalKind::Invalid
        .because(format!("the plugin {} has no task {task:?}; {hint}", plugin.name)))
}

fn short(what: &str, text: &str) -> Result<Arc<str>> {
    let refusal =
        || RefusalKind::Limit.because(format!("a {what} can take {MAX_NAME_BYTES} bytes at most"));
    (text.len() <= MAX_NAME_BYTES).then(|| text.into()).ok_or_else(refusal)
}
