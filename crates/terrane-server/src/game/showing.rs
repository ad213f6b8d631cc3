//! The last phases of a beat, in which a region's changes become packets.

use std::ops::Range;
use std::sync::Arc;

use terrane_regions::{PhasePool, Urgency, activity};
use terrane_view::{Beat, RegionView, VisibleCells, WorldNow};
use terrane_world::{cell_of, note_work_at};

use super::cell::LoadedCell;
use super::region_step::RegionStep;
use super::sharing::for_each;
use crate::profile;

/// How many viewers one item of the parallel phase has. They are in the order of their cells, and so
/// mostly see the same ones.
const VIEWER_BATCH: usize = 8;
/// With fewer than this, waking a helper costs more than it saves.
const VIEWERS_WORTH_SHARING: usize = 32;
/// Each thread serves about this many viewers between two safepoints.
const VIEWERS_PER_ROUND: usize = 512;

pub(super) fn show_changes(
    step: &mut RegionStep<'_, '_>,
    players: usize,
    entity_pool: Option<&PhasePool>,
) {
    activity::enter(profile::TERRAIN);
    note_block_changes(step);
    start_repacks(step);
    activity::enter(profile::SENDING);
    let beat = Beat::new(step.context.beats(), players > 0, step.game().view_settings());
    write_feeds(step, entity_pool, beat);
    step.context.safepoint();
    if beat.has_viewers {
        let pool = (players >= VIEWERS_WORTH_SHARING).then(|| step.context.phase_pool());
        let round = VIEWERS_PER_ROUND * pool.map_or(1, PhasePool::threads);
        for first in (0..players).step_by(round) {
            show_to_players(step, pool, beat, first..first + round);
            step.context.safepoint();
        }
    }
}

fn note_block_changes(step: &mut RegionStep<'_, '_>) {
    let game = step.game();
    let engine = step.context.engine();
    let (index, cells) = step.context.cells();
    let mut light_changes = Vec::new();
    for at in 0..cells.len() {
        let Some(LoadedCell { cell, view, .. }) = cells[at].state.awake() else { continue };
        if !cell.terrain.history.is_empty() {
            cell.terrain.history.forget_old(engine.now());
        }
        view.terrain.note_block_changes(cell, &game.edited_cells, &mut light_changes);
        for change in light_changes.drain(..) {
            if let Some(lit) = index.get(cell_of(step.world.id, change.chunk)) {
                cells[lit].state.wake().view.terrain.note_light_change(change);
            }
        }
    }
}

/// Has the background pool light and encode the chunks whose packets are out of date.
fn start_repacks(step: &mut RegionStep<'_, '_>) {
    let game = step.game();
    let engine = step.context.engine();
    let (index, cells) = step.context.cells();
    for at in 0..cells.len() {
        let Some(LoadedCell { cell, view, .. }) = cells[at].state.awake() else { continue };
        let Some(stale) = view.terrain.tend(cell, &game.edited_cells) else { continue };
        let loaded =
            |chunk| Some(&cells[index.get(cell_of(step.world.id, chunk))?].state.loaded.cell);
        let Some(repack) = stale.snapshot(loaded) else { continue };
        let engine = Arc::downgrade(engine);
        let world = step.world.clone();
        let job = game.background.run(Urgency::Command, move || {
            let Some(engine) = engine.upgrade() else { return Vec::new() };
            let game = engine.simulation();
            let Some(storage) = game.storages.get(world.id) else { return Vec::new() };
            repack.run(world.dimension, game.settings.framing, |chunk| {
                game.stored_column(&world, &storage, chunk)
            })
        });
        cells[at].state.wake().view.terrain.await_job(job);
    }
}

fn write_feeds(step: &mut RegionStep<'_, '_>, pool: Option<&PhasePool>, beat: Beat) {
    let mut busy = Vec::new();
    for cell in step.context.cells().1 {
        if beat.has_viewers && cell.state.counts().1 > 0 {
            cell.state.wake();
        }
        busy.extend(cell.state.awake().filter(|it| !it.view.is_quiet(&it.cell, beat)));
    }
    for_each(pool, &mut busy, |LoadedCell { cell, view, connections, .. }| {
        activity::visit(cell.pos, 0);
        view.write_feed(
            cell,
            connections.iter_mut().flatten().map(|it| &mut it.viewer.looks),
            beat,
        );
    });
}

/// `wanted` counts the region's players in the order of their cells.
fn show_to_players(
    step: &mut RegionStep<'_, '_>,
    pool: Option<&PhasePool>,
    beat: Beat,
    wanted: Range<usize>,
) {
    let world = WorldNow::new(&step.game().shard, step.world);
    let (index, cells) = step.context.cells();
    let mut views = Vec::with_capacity(cells.len());
    let mut viewers = Vec::new();
    let mut passed = 0;
    for held in cells {
        let (players, _) = held.state.counts();
        let LoadedCell { cell, view, connections, .. } = &mut *held.state.loaded;
        views.push(&*view);
        if players > 0 && passed < wanted.end && passed + players > wanted.start {
            let here = cell.players.values_mut().zip(connections.iter_mut().flatten());
            viewers
                .extend(here.take(wanted.end - passed).skip(wanted.start.saturating_sub(passed)));
        }
        passed += players;
    }
    let region = RegionView::new(index, views);
    for_each(pool, &mut Vec::from_iter(viewers.chunks_mut(VIEWER_BATCH)), |batch| {
        let mut visible = VisibleCells::new(&region);
        let mut buffer = Vec::with_capacity(16 << 10);
        for (player, connection) in batch.iter_mut() {
            note_work_at(player.location().block());
            connection.viewer.show_beat(player, &world, &mut visible, beat, &mut buffer);
        }
    });
}
