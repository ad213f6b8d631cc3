//! What every creature does: wander, follow its goal, be pushed by players, and hit.

use terrane_data::{CollisionBox, EntityId, EntityType, Hand, Vec3};
use terrane_world::{
    Attacker, Attribute, Attributes, Bystanders, CreatureType, Damage, DamageType, Entity,
    EntityMut, Gesture, Heading, Mind, Region,
};

use super::{DeferredAction, Environment, open_ground};
use crate::combat::{hurt, may_push, push_along};
use crate::physics::distance_fallen;

const WANDERING_BLOCKS_PER_TICK: f32 = 0.08;
/// What one overlapping player adds to a creature's speed, in blocks a tick.
const SHOVE: f64 = 0.05;
/// How far beyond its body a creature's arms reach.
const REACH: f64 = 0.83;
const ATTACK_INTERVAL_TICKS: u8 = 20;

/// A creature that only wanders.
pub(crate) fn ordinary_creature(entity_type: EntityType) -> CreatureType {
    CreatureType {
        attributes: Attributes::ZERO.with(Attribute::MaxHealth, entity_type.max_health()),
        goal: None,
    }
}

#[inline]
pub(super) fn tick(entity: &mut Entity, environment: &Environment<'_>) -> Option<DeferredAction> {
    let Environment { registries, around, near, revision, .. } = environment;
    let mut heading = wander(&mut entity.mind);
    let mut action = None;
    let mut only_wanders = entity.recent.is_none();
    if !entity.state.is_living() {
        heading = None;
    } else if !near.is_empty() {
        let CreatureType { attributes, goal } = registries.creature(entity.state.entity_type);
        if let Some(intent) =
            goal.as_ref().and_then(|goal| goal.pursue(entity, attributes, around, near))
        {
            heading = Some(intent.heading);
            only_wanders = false;
            action = intent.attack.map(DeferredAction::Attack);
        }
        let shove = shove(entity, near);
        if shove != Vec3::ZERO {
            entity.state.edit().velocity += shove;
        }
    }

    let (pose, velocity) =
        open_ground::step(&mut entity.mind.clear_ground, &entity.state, heading, around, *revision);
    // A creature cannot see a cliff, so only a fall in a fight hurts it.
    if entity.recent.is_some() && pose.on_ground && !entity.state.pose.on_ground {
        action = action.or(Some(DeferredAction::Land(distance_fallen(entity.state.velocity.y))));
    }
    if (pose, velocity) != (entity.state.pose, entity.state.velocity) {
        let state = if only_wanders { entity.state.edit_minor() } else { entity.state.edit() };
        state.pose = pose;
        state.velocity = velocity;
    }
    action
}

/// The space in which a creature can hit somebody.
pub(super) fn arms(entity: &Entity) -> CollisionBox {
    entity.state.body().grown(REACH, 0.0)
}

pub(super) fn strike(region: &mut Region<'_>, entity: &mut Entity, prey: EntityId) {
    let victim = region.players_in(arms(entity)).into_iter().find(|player| player.id == prey);
    let Some(victim) = victim.filter(|_| entity.state.is_living()) else { return };
    entity.recent_mut().ticks_to_attack = ATTACK_INTERVAL_TICKS;
    entity.show(Gesture::Swing(Hand::Main));
    let damage = Damage {
        kind: DamageType::Mob,
        amount: region
            .registries
            .creature(entity.state.entity_type)
            .attributes
            .get(Attribute::AttackDamage),
        attacker: Some(Attacker { id: Some(entity.id), info: entity.info(), weapon: None }),
        push: push_along(victim.position - entity.state.pose.position, 0.0),
    };
    region.with_entity(victim.place, |region, victim| {
        hurt(region, victim, &damage, Some(EntityMut::Other(entity)))
    });
}

/// Walks somewhere for a while, then stands for a while. Returns where to walk in this tick.
#[inline]
fn wander(mind: &mut Mind) -> Option<Heading> {
    if mind.ticks_left == 0 {
        mind.ticks_left = mind.random.u16(30..100);
        mind.heading = match mind.heading {
            Some(_) => None,
            None => {
                Some(Heading::towards(mind.random.f32() * 360.0 - 180.0, WANDERING_BLOCKS_PER_TICK))
            }
        };
    }
    mind.ticks_left -= 1;
    mind.heading
}

/// The speed that the players inside a creature give it. Each client pushes its own player.
#[inline]
fn shove(entity: &Entity, near: &Bystanders<'_>) -> Vec3 {
    let mut way = Vec3::ZERO;
    for player in near.within(entity.state.body()) {
        if may_push(player.team.as_deref(), near.team_of(entity).as_deref()) {
            way += (entity.state.pose.position - player.position).level();
        }
    }
    if way == Vec3::ZERO { way } else { way * (SHOVE / way.length().max(0.01)) }
}
