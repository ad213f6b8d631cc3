//! The steps of a crowd, on several threads.
//!
//! Each player's step goes through up to three phases, and ends in the first that has room for it.
//!
//! 1. *Alone,* a step reads blocks and changes only its own player. All players do that at once, even
//!    those of one cell. It is enough for walking.
//! 2. *In a patch,* it can build, fight and drop items. The players of one cell take turns.
//! 3. *With the whole region,* on the region's thread, it can raise events, die and leave.
//!
//! Between two phases every player is in the cell of its position, and a save may happen. A paused step
//! has only requests and damage left, so a crash loses no more than if those had come a tick later.

use std::time::Duration;

use terrane_regions::{AccessError, CellIndex, CellPos};
use terrane_world::{Batch, Cell, Cells, EntityPlace, Extent, Moved, Player, Terrain};

use super::cell::LoadedCell;
use super::connection::Connection;
use super::patches::{Patch, by_colour, in_patches};
use super::player_step::{Pause, PlayerTick, begin_step, continue_step, finish_step};
use super::region_step::RegionStep;
use super::sharing::{Shared, for_each};

/// Fewer players than this take one whole step each, since phases would cost more than they save.
pub(super) const CROWD: usize = 128;
/// A further phase is worth its cost for this many paused steps.
const STEPS_WORTH_A_PHASE: usize = 16;
/// With fewer steps than this in a colour, waking a helper costs more than it saves.
const STEPS_WORTH_SHARING: usize = 8;
/// How many players one item of the first phase has at most.
const PLAYER_BATCH: usize = 32;

/// The players whose steps have paused, or who have left their square of the index.
type Unfinished = Vec<(Moved, Option<Pause>)>;

struct PlayerBatch<'a> {
    cell: CellPos,
    players: Batch<'a, Box<Player>>,
    connections: &'a mut [Option<Box<Connection>>],
    unfinished: Unfinished,
}

/// The blocks of all the region's cells, and nothing else of them.
#[derive(Clone, Copy)]
struct OnlyTerrain<'a> {
    shared: &'a Shared<'a>,
    index: &'a CellIndex,
    terrains: &'a [&'a Terrain],
}

/// The players of one cell whose steps have paused.
struct Paused {
    cell: CellPos,
    places: Vec<EntityPlace>,
}

pub(super) fn step_crowd(step: &mut RegionStep<'_, '_>, tick: PlayerTick) {
    let mut paused = step_alone(step, tick, true);
    // A slow region finds many moves waiting for each player.
    while paused.iter().filter(|it| it.1 == Pause::HadItsShare).count() >= STEPS_WORTH_A_PHASE {
        paused = step_alone(step, tick, false);
    }
    let mut places = Vec::from_iter(paused.into_iter().map(|(place, _)| place));
    if places.len() >= STEPS_WORTH_A_PHASE {
        places = step_in_patches(step, tick, places);
    }
    for place in places {
        step.step_entity(place, |context| finish_step(context, tick));
        step.context.safepoint();
    }
}

/// Returns the players whose steps have paused.
fn step_alone(
    step: &mut RegionStep<'_, '_>,
    tick: PlayerTick,
    begins: bool,
) -> Vec<(EntityPlace, Pause)> {
    let shared = Shared::new(step);
    let pool = step.context.phase_pool();
    let (index, cells) = step.context.cells();
    let mut terrains = Vec::with_capacity(cells.len());
    let mut batches = Vec::new();
    for held in cells {
        let (players, _) = held.state.counts();
        let LoadedCell { cell, connections, .. } = &mut *held.state.loaded;
        terrains.push(&cell.terrain);
        if players > 0 {
            let parts =
                cell.players.batches(PLAYER_BATCH).zip(connections.chunks_mut(PLAYER_BATCH));
            for (players, connections) in parts {
                let unfinished = Vec::new();
                batches.push(PlayerBatch { cell: cell.pos, players, connections, unfinished });
            }
        }
    }

    let terrain = OnlyTerrain { shared: &shared, index, terrains: &terrains };
    for_each(Some(pool), &mut batches, |batch| {
        let mut cells = terrain;
        let mut region = shared.region(&mut cells, Extent::Body);
        let mut connections = batch.connections.iter_mut().flatten();
        batch.players.run(&mut batch.unfinished, |player| {
            let connection = connections.next().expect("a player has a connection");
            if begins {
                begin_step(connection, tick);
            }
            continue_step(&mut region, player, connection, tick).err()
        });
    });
    let unfinished = batches.into_iter().map(|batch| (batch.cell, batch.unfinished)).collect();
    let paused = follow_moves(step, unfinished);
    step.context.safepoint();
    paused
}

/// Every player gets to its new square and cell. Returns where those are whose steps have paused.
fn follow_moves(
    step: &mut RegionStep<'_, '_>,
    unfinished: Vec<(CellPos, Unfinished)>,
) -> Vec<(EntityPlace, Pause)> {
    let mut paused = Vec::new();
    for (cell, moves) in unfinished {
        for (moved, pause) in moves {
            let mut place = EntityPlace { cell, is_player: true, key: moved.key };
            if !step.loaded(cell).cell.players.follow(moved) {
                place = step.step_and_follow(place, |_| ()).expect("nobody walks out of a region");
            }
            if let Some(pause) = pause {
                paused.push((place, pause));
            }
        }
    }
    paused
}

/// Returns the players whose steps have paused again.
fn step_in_patches(
    step: &mut RegionStep<'_, '_>,
    tick: PlayerTick,
    mut places: Vec<EntityPlace>,
) -> Vec<EntityPlace> {
    places.sort_by_key(|place| place.cell);
    let mut items = Vec::new();
    for places in places.chunk_by(|a, b| a.cell == b.cell) {
        items.push(Paused { cell: places[0].cell, places: places.to_vec() });
    }
    let cell_of = |item: &Paused| item.cell;
    for colour in by_colour(&mut items, cell_of) {
        let steps: usize = colour.iter().map(|item| item.places.len()).sum();
        let pool = (steps >= STEPS_WORTH_SHARING).then(|| step.context.phase_pool());
        in_patches(step, pool, colour, cell_of, |patch, item| {
            item.places.retain(|&place| step_in_patch(patch, place, tick).is_err());
        });
        step.context.safepoint();
    }
    items.into_iter().flat_map(|item| item.places).collect()
}

/// Like any step, it does nothing if the player has left its place.
fn step_in_patch(patch: &mut Patch<'_>, place: EntityPlace, tick: PlayerTick) -> Result<(), Pause> {
    let home = patch.middle();
    let Some(mut player) = home.cell.players.lend(place.key) else { return Ok(()) };
    let mut connection =
        home.connection(place).and_then(Option::take).expect("a player has a connection");
    let outcome = continue_step(&mut patch.region(), &mut player, &mut connection, tick);
    let home = patch.middle();
    home.cell.players.put_back(place.key, player);
    *home.connection(place).expect("the player is back") = Some(connection);
    outcome
}

impl Cells for OnlyTerrain<'_> {
    fn cell(&self, pos: CellPos) -> Result<&Cell, AccessError> {
        panic!("a player's step has reached for {pos:?}, while it has only the player and blocks")
    }

    fn cell_mut(&mut self, pos: CellPos) -> Result<&mut Cell, AccessError> {
        panic!("a player's step has changed {pos:?}, while it has only the player and blocks")
    }

    #[inline]
    fn terrain(&self, pos: CellPos) -> Result<&Terrain, AccessError> {
        Ok(self.terrains[self.index.get(pos).ok_or(AccessError::NotLoaded)?])
    }

    fn positions(&self) -> Vec<CellPos> {
        panic!("a player's step has asked for cells, while it has only the player and blocks")
    }

    fn now(&self) -> Duration {
        self.shared.now()
    }
}
