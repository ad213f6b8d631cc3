//! One tick of a region.
//!
//! Players and creatures of added types act first. Then the other entities move, the blocks tick, and
//! the view is brought up to date. An item of a parallel phase reads nothing that another item of that
//! phase writes, and whatever reaches further is done afterwards in the order of the items. Which phases
//! there are depends only on what the region holds. So the result is the same on any number of threads.
//!
//! Entities and blocks go on only if the tick plays. Clients are heard and told only on the beat, so
//! they get what has changed twenty times a second at any tick rate.

use terrane_regions::{Cell, CellPos, PhasePool, Tick, activity};
use terrane_rules::entities::{DeferredAction, Environment, merge_dropped_items, tick_entity};
use terrane_rules::riding::ride;
use terrane_world::{
    Batch, Bystander, Bystanders, CELL_CHUNKS, Entity, EntityMut, EntityPlace, Moved, Shard,
    Surroundings, note_work_at,
};

use super::block_phase::tick_blocks;
use super::cell::LoadedCell;
use super::player_phases::{CROWD, step_crowd};
use super::player_step::{PlayerTick, step_player};
use super::region_step::RegionStep;
use super::sharing::for_each;
use super::showing::show_changes;
use super::state::Game;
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
    let is_worth_sharing = census.entities >= ENTITIES_WORTH_SHARING || census.players >= CROWD;
    let pool = is_worth_sharing.then(|| step.context.phase_pool());
    if tick.plays {
        move_entities(step, pool);
        seat_players(step);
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
    let players: usize = step.awake_cells().map(|loaded| loaded.cell.players.len()).sum();
    let is_crowd = players >= CROWD;
    for loaded in step.awake_cells() {
        // A cell lists its players last.
        actors.extend(loaded.actors().take_while(|place| !(is_crowd && place.is_player)));
    }
    if actors.is_empty() && !is_crowd {
        return;
    }
    let player_tick = PlayerTick::new(tick, step.game().shard.ticking().is_frozen);
    for place in actors {
        step.step_entity(place, |context| match &mut context.entity {
            EntityMut::Player(_) => {
                activity::enter(profile::PLAYERS);
                step_player(context, player_tick);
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
    if is_crowd {
        activity::enter(profile::PLAYERS);
        step_crowd(step, player_tick);
    }
}

fn move_entities(step: &mut RegionStep<'_, '_>, pool: Option<&PhasePool>) {
    let game = step.game();
    let world = step.world;
    let (index, cells) = step.context.cells();
    if cells.iter().all(|cell| cell.state.counts().1 == 0) {
        return;
    }
    let bystanders = prepare_cells(&game.shard, cells, pool);
    let mut terrains = Vec::with_capacity(cells.len());
    let mut batches = Vec::new();
    for held in cells {
        let pos = held.pos();
        let (_, others) = held.state.counts();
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

/// Puts the players who ride on top of their vehicles, which have all moved by now.
fn seat_players(step: &mut RegionStep<'_, '_>) {
    let mut riders = Vec::new();
    for LoadedCell { cell, .. } in step.awake_cells() {
        let riding = cell.players.iter().filter(|(_, player)| player.vehicle().is_some());
        riders.extend(riding.map(|(key, _)| EntityPlace { cell: cell.pos, is_player: true, key }));
    }
    for place in riders {
        step.step_entity(place, |context| ride(&mut context.region, context.entity.reborrow()));
    }
}

/// Merges the dropped items of each cell, and lists the players for the other entities to see.
fn prepare_cells(
    shard: &Shard,
    cells: &mut [Cell<Game>],
    pool: Option<&PhasePool>,
) -> Vec<Bystander> {
    let mut busy = Vec::new();
    let mut players = 0;
    for LoadedCell { cell, .. } in cells.iter_mut().filter_map(|held| held.state.awake()) {
        if !cell.players.is_empty() || cell.loose_things() > 0 {
            players += cell.players.len();
            busy.push((cell, Vec::new()));
        }
    }
    for_each(pool.filter(|_| players >= CROWD), &mut busy, |(cell, bystanders)| {
        activity::visit(cell.pos, 0);
        merge_dropped_items(cell);
        *bystanders = Bystander::list(shard, cell.players.values().map(|player| &**player));
    });
    Bystander::merge(busy.into_iter().map(|(_, bystanders)| bystanders))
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
