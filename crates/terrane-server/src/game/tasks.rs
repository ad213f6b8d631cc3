//! Plugins' tasks, in the cells that have their targets.
//!
//! A cell takes the tasks of its blocks and mobs in its first turn, and later ones as they are offered.
//! An entity that leaves takes its own along as mail. Due tasks run in order, each as a step, for as
//! long as the region has time; the rest wait for its next tick. A step or a sprint waits for them.

use std::time::Duration;

use futures::channel::oneshot;
use terrane_data::{Uuid, WorldId};
use terrane_plugins::{Home, Run, Site, Task};
use terrane_regions::activity::{self, Phase};
use terrane_regions::{Bounds, CellPos, Hold, TaskQueue};
use terrane_world::{BlockBox, EntityMut, cell_of, note_work_at};

use super::cell_messages::CellMessage;
use super::entity_context::EntityContext;
use super::entity_messages::tell_client;
use super::region_step::RegionStep;
use super::slot::CellSlot;

/// How long tasks can keep a tick from going on. After it they also get the time until the next.
const SHARE: Duration = Duration::from_millis(20);

/// Runs `tick` with the region's due tasks before and after it.
pub(super) fn around_tick<R>(
    step: &mut RegionStep<'_, '_>,
    tick: impl FnOnce(&mut RegionStep<'_, '_>) -> R,
) -> R {
    let game = step.game();
    // So a task that repeats in every tick does, even if the region's ticks are now and then late.
    let now = game.plugins.tasks.tick().saturating_sub(step.context.is_behind_global_tick().into());
    let has_run_all = run_in_region(step, now, step.context.last_safepoint() + SHARE);
    activity::enter(Phase::TICK);
    let result = tick(step);
    if !has_run_all && !run_in_region(step, now, step.context.next_deadline()) {
        let due = cells_with_due_tasks(step, now);
        let first = due.first().map_or(now, |&(first, _)| first);
        game.late_tasks.note(now - first, step.context.engine().now());
        for (_, cell) in due {
            step.context.prolong_round(cell);
        }
    }
    result
}

/// Runs the due tasks of a cell that has been knocked at.
pub(super) fn answer_knock(step: &mut RegionStep<'_, '_>, cell: CellPos) {
    if std::mem::take(&mut slot(step, cell).is_new) {
        take_all(step, cell);
    }
    let now = step.game().plugins.tasks.tick();
    if first_tick(slot(step, cell)) <= now
        && !run_in_cell(step, cell, now, step.context.started() + SHARE)
    {
        step.context.prolong_round(cell);
    }
}

/// Takes the tasks of a target that is in `cell`, from whoever has them.
pub(super) fn take(step: &mut RegionStep<'_, '_>, cell: CellPos, home: Home) {
    let game = step.game();
    let Some(tasks) = game.plugins.tasks.take(home) else { return };
    if let Home::Mob(uuid) = home {
        let cell = &mut step.loaded(cell).cell;
        if let Some(mob) = cell.find(uuid).and_then(|place| cell.entities.get_mut(place.key)) {
            mob.make_findable(&game.shard.directory);
        }
    }
    queue(step, cell).push(tasks);
}

fn take_all(step: &mut RegionStep<'_, '_>, cell: CellPos) {
    take(step, cell, Home::Cell(cell));
    let entities = slot(step, cell).loaded.cell.entities.values();
    for uuid in Vec::from_iter(entities.map(|entity| entity.uuid)) {
        take(step, cell, Home::Mob(uuid));
    }
}

/// Says whether it has run all that are due.
fn run_in_region(step: &mut RegionStep<'_, '_>, now: u64, until: Duration) -> bool {
    let due = cells_with_due_tasks(step, now);
    due.into_iter().all(|(_, cell)| run_in_cell(step, cell, now, until))
}

/// Each comes with the tick of its first task. The cell that has waited longest is first.
fn cells_with_due_tasks(step: &RegionStep<'_, '_>, now: u64) -> Vec<(u64, CellPos)> {
    let mut due = Vec::new();
    for cell in step.context.read_cells() {
        let first = first_tick(&cell.state);
        if first <= now {
            due.push((first, cell.pos()));
        }
    }
    due.sort_unstable();
    due
}

fn run_in_cell(step: &mut RegionStep<'_, '_>, cell: CellPos, now: u64, until: Duration) -> bool {
    activity::enter(Phase::MAIL);
    // The cell's own tasks, while the first of them waits for its area.
    let mut waiting = None;
    let mut has_run_all = true;
    while step.game().plugins.may_start_tasks() {
        if step.context.last_safepoint() >= until {
            has_run_all = first_tick(slot(step, cell)) > now;
            break;
        }
        let Some(tasks) = queue(step, cell).pop_due(now) else { break };
        let is_here = match tasks.target() {
            Home::Player(uuid) | Home::Mob(uuid) => run_on_entity(step, cell, uuid, &tasks, now),
            _ if run_on_blocks(step, cell, &tasks, now) => true,
            _ => {
                waiting = Some(tasks);
                continue;
            }
        };
        if is_here {
            queue(step, cell).push(tasks);
        }
        step.context.safepoint();
    }
    if let Some(tasks) = waiting {
        queue(step, cell).push(tasks);
    }
    has_run_all
}

/// Says false if the first task has to wait for its area.
fn run_on_blocks(
    step: &mut RegionStep<'_, '_>,
    cell: CellPos,
    tasks: &Hold<Task>,
    now: u64,
) -> bool {
    let plugins = &step.game().plugins;
    let mut area = None;
    let claim = plugins.claim_if(tasks, now, |task| {
        area = task.area().filter(|_| !step.world.is_removed());
        area.is_none_or(|area| {
            cells_of(step.world.id, area).all(|it| step.context.read_cell(it).is_ok())
        })
    });
    if let Some(area) = area {
        gather(step, area);
    }
    let Some(claim) = claim else { return area.is_none() };
    // Running the task would keep the cell of a world that is gone from unloading.
    if step.world.is_removed() {
        plugins.conclude(claim, Run::Gone);
        return true;
    }
    keep_loaded_for(step, cell, claim.job.waits_for_load);
    plugins.perform(claim, now, Site::Region(step.region()));
    true
}

/// Keeps the cells of an area loaded, and loads the rest. They are side by side, so they come to be one region.
fn gather(step: &mut RegionStep<'_, '_>, area: BlockBox) {
    for pos in cells_of(step.world.id, area) {
        match step.context.cell(pos) {
            Ok(cell) => cell.keep_loaded(),
            Err(_) => {
                _ = step
                    .context
                    .engine()
                    .load_and_send(pos, CellMessage::Ping(oneshot::channel().0).into())
            }
        }
    }
}

fn cells_of(world: WorldId, area: BlockBox) -> impl Iterator<Item = CellPos> {
    Bounds { min: cell_of(world, area.min.chunk()), max: cell_of(world, area.max.chunk()) }.cells()
}

/// Says whether the entity is still one whose tasks run here.
fn run_on_entity(
    step: &mut RegionStep<'_, '_>,
    cell: CellPos,
    uuid: Uuid,
    tasks: &Hold<Task>,
    now: u64,
) -> bool {
    let Some(place) = slot(step, cell).loaded.cell.find(uuid) else { return false };
    let mut is_here = false;
    let mut waits_for_load = true;
    step.step_entity(place, |context| {
        is_here = !context.has_quit();
        if is_here {
            waits_for_load = run_first(context, tasks, now);
        }
    });
    keep_loaded_for(step, cell, waits_for_load);
    is_here
}

/// Says whether the entity's cell may unload all the same.
fn run_first(context: &mut EntityContext<'_, '_>, tasks: &Hold<Task>, now: u64) -> bool {
    let plugins = &context.game().plugins;
    let Some(claim) = plugins.claim(tasks, now) else { return true };
    match &context.entity {
        EntityMut::Player(player) => note_work_at(player.location().block()),
        EntityMut::Other(_) if context.region.world.is_removed() => {
            plugins.conclude(claim, Run::Gone);
            return true;
        }
        EntityMut::Other(mob) => note_work_at(mob.location().block()),
    }
    let waits_for_load = claim.job.waits_for_load;
    plugins.perform(claim, now, context.site());
    tell_client(context);
    waits_for_load
}

/// A task that would load its cell again does not let it go between runs that are close together.
fn keep_loaded_for(step: &mut RegionStep<'_, '_>, cell: CellPos, waits_for_load: bool) {
    if !waits_for_load && let Ok(cell) = step.context.cell(cell) {
        cell.keep_loaded();
    }
}

fn first_tick(slot: &CellSlot) -> u64 {
    slot.tasks.as_ref().map_or(u64::MAX, TaskQueue::first_tick)
}

fn queue<'s>(step: &'s mut RegionStep<'_, '_>, cell: CellPos) -> &'s TaskQueue<Task> {
    slot(step, cell).tasks.get_or_insert_with(|| TaskQueue::new(cell))
}

pub(super) fn slot<'s>(step: &'s mut RegionStep<'_, '_>, cell: CellPos) -> &'s mut CellSlot {
    &mut step.context.cell(cell).expect("a region's cells stay for the whole turn").state
}
