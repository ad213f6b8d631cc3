//! A task as the save has it.

use std::sync::Arc;

use terrane_data::{BlockPos, WorldId};
use terrane_records::{DueV1, TargetV1, TaskV1, TaskV2};
use terrane_regions::{Due, ScheduledJob};
use terrane_world::{BlockLocation, Stored};

use crate::task::{Origin, Sun, Target, Task};

pub(crate) fn to_record(
    ScheduledJob { job, due, runs_left, parked }: ScheduledJob<Task>,
) -> TaskV2 {
    let task = Task::clone(&job);
    let on = match task.on {
        Target::Global => TargetV1::Global,
        Target::Async => TargetV1::Async,
        Target::Block(BlockLocation { world, pos }) => {
            TargetV1::Block { world: world.0, at: [pos.x, pos.y, pos.z] }
        }
        Target::Player(uuid) => TargetV1::Player(uuid),
        Target::Mob(uuid) => TargetV1::Mob(uuid),
    };
    let due = match due {
        Due::Tick(ticks) => DueV1::AgeTicks(ticks),
        Due::Dial(ticks) => DueV1::DayTicks(ticks),
    };
    let saved = TaskV1 {
        owner: task.owner,
        name: task.name,
        args: (task.args.version, task.args.json),
        on,
        key: task.key,
        due,
        runs_left,
        repeats: task.repeats,
        every: task.every,
        at: task.at.map(|sun| (sun.time, sun.moon)),
        waits_for_load: task.waits_for_load,
        ends_offline: task.ends_offline,
        retired: task.retired,
        failed: task.failed,
        error: task.error,
        parked,
    };
    TaskV2 { task: saved, special: task.special.map(|it| *it) }
}

pub(crate) fn from_record(TaskV2 { task: saved, special }: TaskV2) -> ScheduledJob<Task> {
    let on = match saved.on {
        TargetV1::Global => Target::Global,
        TargetV1::Async => Target::Async,
        TargetV1::Block { world, at: [x, y, z] } => {
            Target::Block(BlockLocation::new(WorldId(world), BlockPos::new(x, y, z)))
        }
        TargetV1::Player(uuid) => Target::Player(uuid),
        TargetV1::Mob(uuid) => Target::Mob(uuid),
    };
    let due = match saved.due {
        DueV1::AgeTicks(ticks) => Due::Tick(ticks),
        DueV1::DayTicks(ticks) => Due::Dial(ticks),
    };
    let (version, json) = saved.args;
    // Who started it is not saved, and may have been a player.
    let plain = Task::once(saved.owner, saved.name, Stored { version, json }, on, Origin::of(on));
    let task = Task {
        key: saved.key,
        every: saved.every,
        at: saved.at.map(|(time, moon)| Sun { time, moon }),
        repeats: saved.repeats,
        waits_for_load: saved.waits_for_load,
        ends_offline: saved.ends_offline,
        retired: saved.retired,
        failed: saved.failed,
        error: saved.error,
        special: special.map(Box::new),
        ..plain
    };
    ScheduledJob { job: Arc::new(task), due, runs_left: saved.runs_left, parked: saved.parked }
}
