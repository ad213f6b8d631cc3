//! An arrow: in flight, hitting something, and stuck in a block.

use fastrand::Rng;
use terrane_data::entity_options::NO_GRAVITY;
use terrane_data::{BlockPos, CollisionBox, EntityId, SoundCategory, Vec3};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    Audience, Damage, DamageType, Detail, Entity, EntityKind, EntityMut, EntityState, Event,
    EventKind, Gesture, Nearby, Projectile, Region,
};

use super::dropped_item::is_by_a_player;
use super::{DeferredAction, Environment};
use crate::combat::{hurt, may_harm, pointing, push_along};

// In blocks and ticks.
const GRAVITY: f64 = 0.05;
const DRAG: f64 = 0.99;
const WATER_DRAG: f64 = 0.6;
/// It hits a body that it passes this near.
const GRAZE: f64 = 0.3;
/// How far its tip goes into a block.
const DEPTH: f64 = 0.02;
/// Until then it passes through its archer.
const ARMING_TICKS: u16 = 10;
const LIFE_TICKS: u16 = 1200;

pub(super) fn tick(
    state: &mut EntityState,
    environment: &Environment<'_>,
) -> Option<DeferredAction> {
    let body = state.body();
    let is_stuck = state.pose.on_ground
        && environment.around.first_solid(state.pose.position, Vec3::ZERO).is_some();
    let EntityKind::Projectile(arrow) = &mut state.kind else { return None };
    arrow.age_ticks += 1;
    if arrow.age_ticks >= LIFE_TICKS {
        Some(DeferredAction::Vanish)
    } else if !is_stuck {
        Some(DeferredAction::Fly)
    } else {
        (arrow.stack.is_some() && is_by_a_player(body, environment))
            .then_some(DeferredAction::BePickedUp)
    }
}

/// One tick of flight.
pub(super) fn fly(region: &mut Region<'_>, entity: &mut Entity) {
    let EntityKind::Projectile(arrow) = &entity.state.kind else { return };
    let from = entity.state.pose.position;
    let velocity = entity.state.velocity;
    let around = region.surroundings(from);
    let wall = around.first_solid(from, velocity);
    let way = velocity * wall.unwrap_or(1.0);
    if let Some(victim) = first_in_the_way(region, arrow, from, way) {
        let damage = damage_of(arrow, velocity, entity.id);
        return hit(region, entity, victim, &damage);
    }

    let is_stuck = wall.is_some();
    let depth = if is_stuck { DEPTH / velocity.length().max(DEPTH) } else { 0.0 };
    let to = from + way + velocity * depth;
    let drag = if around.block_at(from).has_fluid() { WATER_DRAG } else { DRAG };
    if is_stuck != entity.state.pose.on_ground {
        entity.show(Gesture::Stuck(is_stuck));
    }
    let gravity = if entity.state.options.is(&NO_GRAVITY) { 0.0 } else { GRAVITY };
    let state = entity.state.edit();
    // The tip must not enter a chunk that is not loaded, though that is a wall to it.
    if around.admits(from, to) {
        state.pose.position = to;
    }
    if velocity != Vec3::ZERO {
        state.pose.rotation = pointing(velocity);
    }
    state.pose.on_ground = is_stuck;
    state.velocity =
        if is_stuck { Vec3::ZERO } else { velocity * drag - Vec3::new(0.0, gravity, 0.0) };
    if is_stuck {
        region.play_sound("entity.arrow.hit", SoundCategory::Neutral, from);
        announce_hit(region, entity, None, Some(to.block()));
    }
}

fn hit(region: &mut Region<'_>, entity: &mut Entity, victim: Nearby, damage: &Damage) {
    let lost = region.with_entity(victim.place, |region, mut victim| {
        announce_hit(region, entity, Some(victim.reborrow()), None);
        hurt(region, victim, damage, None)
    });
    let state = entity.state.edit();
    if let (Some(lost), EntityKind::Projectile(arrow)) = (lost.flatten(), &mut state.kind) {
        arrow.is_spent = true;
        let dealt = CustomStatistic::DAMAGE_DEALT.into();
        region.shard.scoreboard.game_add(
            &arrow.shooter.info.holder(),
            dealt,
            (lost * 10.0).round() as i32,
        );
        return region.play_sound("entity.arrow.hit", SoundCategory::Neutral, state.pose.position);
    }
    // It glances off somebody who cannot be hurt just now.
    let velocity = state.velocity * -0.1;
    state.velocity = velocity - Vec3::new(0.0, GRAVITY, 0.0);
    entity.show(Gesture::Velocity(velocity));
}

fn announce_hit(
    region: &mut Region<'_>,
    entity: &mut Entity,
    victim: Option<EntityMut<'_>>,
    block: Option<BlockPos>,
) {
    let EntityKind::Projectile(arrow) = &entity.state.kind else { return };
    if region.listens_for(EventKind::ProjectileHit) {
        let detail = Detail::Hit { victim: victim.as_ref().map(|it| Box::new(it.info())), block };
        let mut event = Event::new(EventKind::ProjectileHit, Some(entity.info()), detail);
        event.other = Some(arrow.shooter.info.clone());
        region.raise_to(Audience::All, &mut event, EntityMut::Other(entity), victim);
    }
}

/// It passes through the players that its archer may not harm.
fn first_in_the_way(
    region: &Region<'_>,
    arrow: &Projectile,
    from: Vec3,
    way: Vec3,
) -> Option<Nearby> {
    let passes_through = |near: &Nearby| {
        let cell = region.cell(near.place.cell).ok().filter(|_| near.place.is_player);
        let Some(player) = cell.and_then(|cell| cell.players.get(near.place.key)) else {
            return false;
        };
        let is_leaving_its_archer =
            player.handle.uuid == arrow.shooter.info.uuid && arrow.age_ticks < ARMING_TICKS;
        is_leaving_its_archer || !may_harm(region, Some(&arrow.shooter), &player.handle.name)
    };
    let near = region.living_in(CollisionBox::between(from, from + way).grown(GRAZE, GRAZE));
    let entry = |it: Nearby| Some((it.body.grown(GRAZE, GRAZE).entered_at(from, way)?, it));
    let crossed = near.into_iter().filter_map(entry).filter(|(_, it)| !passes_through(it));
    crossed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}

fn damage_of(arrow: &Projectile, velocity: Vec3, id: EntityId) -> Damage {
    let per_speed = 2.0 + if arrow.power > 0 { 0.5 * f64::from(arrow.power) + 0.5 } else { 0.0 };
    let plain = (velocity.length() * per_speed).ceil() as u32;
    let luck = if arrow.is_critical { Rng::with_seed(id.0 as u64).u32(..plain / 2 + 2) } else { 0 };
    Damage {
        kind: DamageType::Arrow,
        amount: (plain + luck) as f32,
        attacker: Some(arrow.shooter.clone()),
        push: push_along(velocity, 0.6 * f64::from(arrow.punch)),
    }
}
