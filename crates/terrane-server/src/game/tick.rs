//! One tick of a region.
//!
//! Players and creatures of added types act first, one step each. Then the other entities move, the
//! blocks tick, and the view is brought up to date. A parallel phase reads what no item of that phase
//! writes, and whatever crosses cells is applied afterwards in the order of the cells. So the result
//! is the same on any number of threads.
//!
//! Entities and blocks go on only if the tick plays. Clients are heard and told only on the beat, so
//! they get what has changed twenty times a second at any tick rate.

use terrane_regions::{CellPos, PhasePool, Tick, activity};
use terrane_rules::entities::{DeferredAction, Environment, merge_dropped_items, tick_entity};
use terrane_world::{
    Batch, Bystander, Bystanders, CELL_CHUNKS, Entity, EntityMut, EntityPlace, Moved, Surroundings,
    note_work_at,
};

use super::cell::LoadedCell;
use super::connection::step_player;
use super::region_step::RegionStep;
use super::showing::show_changes;
use crate::profile;
use crate::profile::Census;

/// How many entities one item of the parallel phase has.
const ENTITY_BATCH: usize = 256;
/// With fewer than this, waking a helper costs more than it saves.
const ENTITIES_WORTH_SHARING: usize = 1000;

/// The entities that have an action left to do, or have left their square of the index.
type Unfinished = Vec<(Moved, Option<DeferredAction>)>;

struct EntityBatch<'a> {
    cell: CellPos,
    entities: Batch<'a, Entity>,
    unfinished: Unfinished,
}

pub(super) fn tick_region(step: &mut RegionStep<'_, '_>, tick: Tick) -> Census {
    activity::enter(profile::PLAYERS);
    step_actors(step, tick);
    activity::enter(profile::MOBS);
    let census = count(step);
    let pool = (census.entities >= ENTITIES_WORTH_SHARING).then(|| step.context.phase_pool());
    if tick.plays {
        move_entities(step, pool);
        step.context.safepoint();
        activity::enter(profile::BLOCKS);
        tick_blocks(step);
    }
    if tick.is_beat {
        show_changes(step, census.players, pool);
        for cell in step.context.cells().1 {
            cell.state.rest_if_idle();
        }
    }
    census
}

/// Runs `work` on every item, on the pool's threads if there is one.
pub(super) fn for_each<T: Send>(
    pool: Option<&PhasePool>,
    items: &mut [T],
    work: impl Fn(&mut T) + Sync,
) {
    match pool {
        Some(pool) => pool.for_each(items, work),
        None => items.iter_mut().for_each(work),
    }
}

fn count(step: &RegionStep<'_, '_>) -> Census {
    let cells = step.context.read_cells();
    let mut census = Census { chunks: cells.len() * CELL_CHUNKS, ..Census::default() };
    let mut most = None;
    for cell in cells {
        let (players, others) = cell.state.counts();
        let entities = players + others;
        census.players += players;
        census.entities += entities;
        if Some(entities) > most {
            most = Some(entities);
            census.fullest = Some(cell.pos());
        }
    }
    census
}

fn step_actors(step: &mut RegionStep<'_, '_>, tick: Tick) {
    // They are listed first, so that one who moves to a later cell does not act twice.
    let mut actors = Vec::new();
    for loaded in step.awake_cells() {
        actors.extend(loaded.actors());
    }
    if actors.is_empty() {
        return;
    }
    let is_frozen = step.game().shard.ticking().is_frozen;
    for place in actors {
        step.step_entity(place, |context| match &mut context.entity {
            EntityMut::Player(player) => {
                activity::enter(profile::PLAYERS);
                note_work_at(player.location().block());
                step_player(context, tick, is_frozen);
            }
            EntityMut::Other(entity) => {
                activity::enter(profile::MOBS);
                note_work_at(entity.location().block());
                if tick.plays {
                    context.with_behaviour(|behaviour, context| behaviour.tick(context));
                }
            }
        });
        step.context.safepoint();
    }
}

fn move_entities(step: &mut RegionStep<'_, '_>, pool: Option<&PhasePool>) {
    let game = step.game();
    let world = step.world;
    let (index, cells) = step.context.cells();
    if cells.iter().all(|cell| cell.state.counts().1 == 0) {
        return;
    }
    let with_players = cells.iter().filter(|cell| cell.state.counts().0 > 0);
    let players = with_players.flat_map(|cell| cell.state.loaded.cell.players.values());
    let bystanders = Bystander::list(&game.shard, players.map(|player| &**player));
    let mut terrains = Vec::with_capacity(cells.len());
    let mut batches = Vec::new();
    for held in cells {
        let pos = held.pos();
        let (_, others) = held.state.counts();
        if let Some(loaded) = held.state.awake() {
            activity::visit(pos, 0);
            merge_dropped_items(&mut loaded.cell);
        }
        let cell = &mut held.state.loaded.cell;
        terrains.push(&cell.terrain);
        if others > 0 {
            for entities in cell.entities.batches(ENTITY_BATCH) {
                batches.push(EntityBatch { cell: pos, entities, unfinished: Vec::new() });
            }
        }
    }

    for_each(pool, &mut batches, |batch| {
        if let Some(first) = batch.entities.first() {
            note_work_at(first.location().block());
        }
        let around = Surroundings::new(batch.cell, |pos| index.get(pos).map(|at| terrains[at]));
        let near = Bystanders::of(batch.cell, &bystanders, &game.shard);
        let environment = Environment::new(&game.settings.registries, world, around, near);
        batch.entities.run(&mut batch.unfinished, |entity| tick_entity(entity, &environment));
    });
    let mut unfinished = Vec::new();
    for batch in batches.into_iter().filter(|batch| !batch.unfinished.is_empty()) {
        unfinished.push((batch.cell, batch.unfinished));
    }
    finish_moves(step, unfinished);
}

/// Every entity gets to its new cell and square, and then does what it could not do alone.
fn finish_moves(step: &mut RegionStep<'_, '_>, unfinished: Vec<(CellPos, Unfinished)>) {
    let mut needing_steps = Vec::new();
    for (cell, moved) in unfinished {
        let entities = &mut step.loaded(cell).cell.entities;
        for (entity, action) in moved {
            let is_here = entities.follow(entity);
            if !is_here || action.is_some() {
                needing_steps
                    .push((EntityPlace { cell, is_player: false, key: entity.key }, action));
            }
        }
    }
    for (place, action) in needing_steps.into_iter().rev() {
        activity::visit(place.cell, 0);
        step.step_entity(place, |context| {
            if let (Some(action), EntityMut::Other(entity)) = (action, &mut context.entity) {
                action.run(&mut context.region, entity);
            }
        });
    }
}

/// It is one step, so that a save finds every cell at the same age.
fn tick_blocks(step: &mut RegionStep<'_, '_>) {
    let mut with_work = Vec::new();
    for LoadedCell { cell, .. } in step.awake_cells() {
        cell.age_ticks += 1;
        if cell.has_block_work() {
            with_work.push(cell.pos);
        }
    }
    for cell in with_work {
        activity::visit(cell, 0);
        step.region().tick_blocks(cell);
    }
}
