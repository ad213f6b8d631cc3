//! Taking a client's word for where it is, within the limits of speed, walls and flight.
//!
//! A move that is refused puts the client back. It never ends the connection.

use terrane_data::entity_options::MAY_FLY;
use terrane_data::{BlockState, CollisionBox, Rotation, Vec3};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    Detail, EventKind, Location, Player, Pose, Region, Shard, Surroundings, is_in_world,
};

use super::arrival::put_at;
use super::falling::fall;
use super::flight::{pull_down, stall, take_off};
use super::lag::may_still_fly;
use super::silence::note_move;
use super::speed::keeps_pace;
use super::walls::{blocks_towards, track_to};
use crate::exhaustion::tire;
use crate::statistics::tally;

/// A body this near the ground has landed.
const TOUCHING: f64 = 1e-3;

/// What a body finds at the end of a move.
pub(crate) struct Footing {
    /// The block that it has landed on.
    pub(crate) ground: Option<BlockState>,
    pub(crate) is_in_water: bool,
    /// By water, a ladder or a cobweb, which end a fall.
    pub(crate) is_caught: bool,
}

pub(crate) fn walk(
    region: &mut Region<'_>,
    player: &mut Player,
    position: Option<Vec3>,
    rotation: Option<Rotation>,
    on_ground: bool,
) {
    if !player.movement.has_confirmed || player.is_dead() {
        return;
    }
    let before = player.state.pose;
    let rotation = rotation.map_or(before.rotation, |Rotation { yaw, pitch }| {
        Rotation::new(yaw % 360.0, pitch.clamp(-90.0, 90.0))
    });
    if player.vehicle().is_some() {
        player.state.edit().pose.rotation = rotation;
        return;
    }
    let to = position.unwrap_or(before.position);
    let mut pose = Pose { position: to, rotation, on_ground };
    if !is_in_world(to) || region.terrain_at(to.chunk()).is_err() {
        return refuse_move(player);
    }

    let now = region.engine_time();
    let may_fly = player.state.may_fly() || may_still_fly(&player.movement.lag, now);
    let mut blocks = blocks_towards(region, player, to);
    if !keeps_pace(
        player,
        &blocks,
        to - before.position,
        may_fly,
        region.shard.ticking().players_time(now),
    ) {
        return refuse_move(player);
    }
    let Some(track) = track_to(player, &blocks, to, now) else { return refuse_move(player) };
    // Listeners hear only of moves that are possible, so they can trust the place.
    if region.listens_for(EventKind::Move) && to.block() != before.position.block() {
        let from = player.location();
        let step = || Detail::Step { from, to: Location::new(from.world, to) };
        if !region.allows(EventKind::Move, player, step) {
            return refuse_move(player);
        }
        blocks = blocks_towards(region, player, to);
    }
    if may_fly {
        player.movement.track = track;
        take_off(&mut player.movement.flight, to.y);
        note_move(&mut player.movement.silence, true);
        if !player.state.flying && player.state.options.is(&MAY_FLY) {
            let footing = find_footing(player, &blocks.around, before.position, pose);
            tire_by_moving(region.shard, player, to - before.position, before.on_ground, &footing);
        }
        if pose != before {
            player.state.edit().pose = pose;
        }
        return;
    }

    match pull_down(player, &blocks, to) {
        Some(lower) => {
            put_at(player, lower, None);
            pose = player.state.pose;
        }
        None => player.movement.track = track,
    }
    let footing = find_footing(player, &blocks.around, before.position, pose);
    pose.on_ground = footing.ground.is_some();
    if pose != player.state.pose {
        player.state.edit().pose = pose;
    }
    let step = pose.position - before.position;
    tire_by_moving(region.shard, player, step, before.on_ground, &footing);
    fall(region, player, step.y, &footing);
}

pub(crate) fn find_footing(
    player: &Player,
    around: &Surroundings<'_>,
    from: Vec3,
    Pose { position: to, on_ground, .. }: Pose,
) -> Footing {
    let lands_at = |feet: Vec3| {
        let body = player.body_at(feet);
        let below = CollisionBox::of_body(feet - Vec3::new(0.0, 0.2, 0.0), 0.6, 0.0).blocks();
        let middle = [around.block_at(feet - Vec3::new(0.0, 0.2, 0.0))].into_iter();
        let solid = |state: &BlockState| !state.collision_boxes().is_empty();
        (around.drop_below(body, 2.0 * TOUCHING) <= TOUCHING).then(|| {
            middle
                .chain(below.map(|at| around.block_at(at.center())))
                .find(solid)
                .unwrap_or_default()
        })
    };
    // A client falls before it moves across, so it can land on an edge and leave it at once.
    let ground = lands_at(to).or_else(|| lands_at(Vec3 { y: to.y, ..from }).filter(|_| on_ground));
    let inside = player.body_at(to).grown(-TOUCHING, -TOUCHING).blocks();
    let inside: Vec<_> = inside.map(|at| around.block_at(at.center())).collect();
    let is_caught = around.block_at(to).is_climbable()
        || inside.iter().any(|it| it.has_fluid() || it.slows_falling());
    Footing { ground, is_in_water: inside.iter().any(|it| it.is_water()), is_caught }
}

fn refuse_move(player: &mut Player) {
    stall(&mut player.movement.flight);
    let position = player.state.pose.position;
    put_at(player, position, None);
}

fn tire_by_moving(
    shard: &Shard,
    player: &mut Player,
    step: Vec3,
    was_on_ground: bool,
    footing: &Footing,
) {
    if footing.is_in_water {
        tire(player, 0.01 * step.length() as f32);
    } else if footing.ground.is_some() && player.sprinting {
        tire(player, 0.1 * step.level().length() as f32);
    } else if was_on_ground && footing.ground.is_none() && step.y > 0.2 {
        let exhaustion = if player.sprinting { 0.2 } else { 0.05 };
        tire(player, exhaustion);
        tally(shard, player, CustomStatistic::JUMP, 1);
    }
}
