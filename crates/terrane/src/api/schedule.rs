//! Where and when tasks run.

use serde::Serialize;
use terrane_plugins::{self as plugins, Sun};
use terrane_world::Shard;

use super::data::encode;
use super::{Context, EntityId, MobId, Moon, PlayerId, Position, Result, WorldName};

/// Where a task runs. Calls that take one also take a [`Position`] or an id.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// On the global tick.
    Global,
    /// On a pool of threads that own nothing and may block. The task reads scores and the store, and
    /// changes things only by scheduling, which takes effect once it has succeeded.
    Async,
    /// On the region that has this block, which is loaded for the task.
    Position(Position),
    /// Wherever this player is, once they are online.
    Player(PlayerId),
    /// Wherever this mob is, which is loaded for the task.
    Mob(MobId),
}

/// When, where and how to run a task. Times are in ticks, of which there are 20 a second.
#[derive(Clone, Debug)]
#[must_use]
pub struct Schedule {
    on: Target,
    far_corner: Option<Position>,
    options: plugins::Schedule,
}

/// Tasks.
impl Context<'_> {
    /// Schedules a [task](crate::Plugin::task) of this plugin, or as `PLUGIN:TASK` one of another,
    /// in Rust or Luau. `args` is plain [data](crate::Data). The task never runs inside this call.
    ///
    /// A durable task that fails, or that no running plugin has, is parked for the operator.
    pub fn schedule<A: Serialize + ?Sized>(
        &self,
        task: &str,
        args: &A,
        schedule: Schedule,
    ) -> Result {
        let area = match (schedule.on, schedule.far_corner) {
            (Target::Position(from), Some(to)) => Some(self.area([from, to])?.1),
            _ => None,
        };
        let options =
            plugins::Schedule { area, on: Some(self.raw_target(schedule.on)?), ..schedule.options };
        let args = encode(args)?;
        self.call_as_plugin(|scope| scope.schedule(task, &args, options))
    }

    /// Cancels this plugin's task with this [key](Schedule::key) and target, and says whether that
    /// prevented a run. In [`atomic`](Self::atomic) or an async task it takes effect at the end, and
    /// the answer is an estimate.
    pub fn cancel(&self, key: &str, on: impl Into<Target>) -> Result<bool> {
        let on = self.raw_target(on.into())?;
        self.call_as_plugin(|scope| scope.cancel(key, Some(on)))
    }

    /// The ticks until the next run of this plugin's task with this key and target.
    pub fn remaining(&self, key: &str, on: impl Into<Target>) -> Option<u64> {
        let on = self.raw_target(on.into()).ok()?;
        self.scope(|scope| scope.remaining(key, Some(on)))
    }

    pub(super) fn raw_target(&self, target: Target) -> Result<plugins::Target> {
        Ok(match target {
            Target::Global => plugins::Target::Global,
            Target::Async => plugins::Target::Async,
            Target::Position(at) => plugins::Target::Block(self.block_location(at)?),
            Target::Player(id) => plugins::Target::Player(id.0),
            Target::Mob(id) => plugins::Target::Mob(id.0),
        })
    }
}

impl Schedule {
    /// Once, as soon as can be. For where the caller is, give [`Context::subject`].
    pub fn on(target: impl Into<Target>) -> Self {
        Self { on: target.into(), far_corner: None, options: plugins::Schedule::default() }
    }

    /// Once one region has all that lies between two corners, up to 512 blocks apart. It is on the first.
    pub fn in_area(from: Position, to: Position) -> Self {
        Self { far_corner: Some(to), ..Self::on(from) }
    }

    /// Waits this long before the first run.
    pub fn delay(mut self, ticks: u64) -> Self {
        self.options.delay = Some(ticks);
        self
    }

    /// Repeats with this period, which is also the delay unless one is given. A repeating task
    /// survives its own error and never overlaps itself.
    pub fn every(mut self, ticks: u64) -> Self {
        self.options.every = Some(ticks);
        self
    }

    /// Runs at the next such time of day in the first world, from 0 at sunrise to 23,999, and if one
    /// is given, under that moon. It goes in place of `delay` and `every`, and repeats with
    /// [`count`](Self::count).
    pub fn at(mut self, time: u16, moon: Option<Moon>) -> Self {
        self.options.at = Some(Sun { time, moon: moon.map(|moon| moon as u8) });
        self
    }

    /// Runs this often in all. `u64::MAX` has no end.
    pub fn count(mut self, runs: u64) -> Self {
        self.options.count = Some(runs);
        self
    }

    /// Names it for [`Context::cancel`] and [`Context::remaining`], and replaces this plugin's
    /// earlier task with the same key and target.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.options.key = Some(key.into());
        self
    }

    /// Whether it is saved with the world. By default a task that runs once is, and others are not.
    pub fn durable(mut self, is_durable: bool) -> Self {
        self.options.durable = Some(is_durable);
        self
    }

    /// If its place or mob is not loaded, it waits for that and does not load it.
    pub fn wait_if_unloaded(mut self) -> Self {
        self.options.waits_for_load = true;
        self
    }

    /// It ends when its player is offline, and does not wait for them.
    pub fn drop_if_offline(mut self) -> Self {
        self.options.ends_offline = true;
        self.options.loads_offline = false;
        self
    }

    /// If its player is offline it runs on the global tick, where [`Context::data`] has that player's.
    pub fn load_if_offline(mut self) -> Self {
        self.options.loads_offline = true;
        self.options.ends_offline = false;
        self
    }

    /// The task to run in its place, on the global tick with the same arguments, if its entity
    /// or its world is gone.
    pub fn retired(mut self, task: impl Into<String>) -> Self {
        self.options.retired = Some(task.into());
        self
    }

    /// The task to run in its place, with the same target and arguments, if it fails. See
    /// [`Context::failure`].
    pub fn failed(mut self, task: impl Into<String>) -> Self {
        self.options.failed = Some(task.into());
        self
    }

    /// It does not run before the save that holds this moment is on disk.
    pub fn after_save(mut self) -> Self {
        self.options.after_save = true;
        self
    }
}

impl Target {
    pub(super) fn of(shard: &Shard, target: plugins::Target) -> Self {
        match target {
            plugins::Target::Global => Self::Global,
            plugins::Target::Async => Self::Async,
            plugins::Target::Block(at) => {
                Self::Position(Position::of(WorldName::of_id(shard, at.world), at.pos.corner()))
            }
            plugins::Target::Player(id) => Self::Player(PlayerId(id)),
            plugins::Target::Mob(id) => Self::Mob(MobId(id)),
        }
    }
}

impl From<Position> for Target {
    fn from(at: Position) -> Self {
        Self::Position(at)
    }
}

impl From<EntityId> for Target {
    fn from(id: EntityId) -> Self {
        match id {
            EntityId::Player(id) => Self::Player(id),
            EntityId::Mob(id) => Self::Mob(id),
        }
    }
}
