//! The tick of every entity but a player.
//!
//! An entity moves in a parallel phase, in which it reads only blocks and where the players are, and
//! writes only itself. So any thread can run it, and the result does not depend on the order. What it
//! wants of others follows as a [`DeferredAction`], in a step of its own.

mod arrow;
mod creature;
mod dropped_item;
mod open_ground;
mod unthinking;
mod zombie;

pub(crate) use self::creature::ordinary_creature;
pub use self::dropped_item::merge_dropped_items;
pub(crate) use self::unthinking::can_be_thrown;

use terrane_data::EntityId;
use terrane_world::{
    Bystanders, Creature, Damage, DamageType, Entity, EntityKind, EntityMut, Region, Registries,
    Surroundings, World,
};

use crate::attributes::SAFE_FALL;
use crate::combat::{hurt, kill_creature};
use crate::fixtures::break_fixture;
use crate::movement::fall_damage;
use crate::riding::ride;

/// What an entity cannot do alone.
#[derive(Clone, Copy)]
pub enum DeferredAction {
    Vanish,
    BePickedUp,
    Fly,
    Attack(EntityId),
    Ride,
    /// It has lost the wall that it hung on.
    FallOff,
    /// It has landed after a fall of this many blocks.
    Land(f32),
}

/// All that the entities of one cell read in the parallel phase.
pub struct Environment<'a> {
    registries: &'a Registries,
    around: Surroundings<'a>,
    near: Bystanders<'a>,
    /// The revision of `around`.
    revision: u64,
    void_y: f64,
}

pub(crate) fn register(registries: &mut Registries) {
    zombie::register(registries);
}

impl<'a> Environment<'a> {
    pub fn new(
        registries: &'a Registries,
        world: &World,
        around: Surroundings<'a>,
        near: Bystanders<'a>,
    ) -> Self {
        Self { registries, revision: around.revision(), around, near, void_y: world.void_y() }
    }
}

#[inline]
pub fn tick_entity(entity: &mut Entity, environment: &Environment<'_>) -> Option<DeferredAction> {
    entity.age_recent();
    let is_gone = entity.state.health() <= 0.0
        && entity.recent.as_ref().is_none_or(|it| it.corpse_ticks == 0);
    if is_gone || entity.state.pose.position.y < environment.void_y {
        return Some(DeferredAction::Vanish);
    }
    if entity.vehicle().is_some() {
        return Some(DeferredAction::Ride);
    }
    match entity.state.kind {
        EntityKind::Creature(Creature { no_ai: true, .. }) => None,
        EntityKind::Creature(_) if unthinking::is_unthinking(&entity.state) => {
            unthinking::tick(entity, environment)
        }
        EntityKind::Fixture { .. } => unthinking::tick(entity, environment),
        EntityKind::Creature(_) => creature::tick(entity, environment),
        EntityKind::Item(_) => dropped_item::tick(entity.state.edit(), environment),
        EntityKind::Projectile(_) => arrow::tick(entity.state.edit(), environment),
    }
}

impl DeferredAction {
    pub fn run(self, region: &mut Region<'_>, entity: &mut Entity) {
        match self {
            Self::Vanish => {
                // Only the void takes a creature that still lives.
                if entity.state.is_living() {
                    kill_creature(region, entity, DamageType::Void, None);
                }
                entity.is_discarded = true;
            }
            Self::BePickedUp => dropped_item::offer(region, entity),
            Self::Fly => arrow::fly(region, entity),
            Self::Ride => ride(region, EntityMut::Other(entity)),
            Self::FallOff if entity.state.health() > 0.0 => break_fixture(region, entity),
            Self::FallOff => {}
            Self::Attack(prey) => creature::strike(region, entity, prey),
            Self::Land(fallen) => {
                let damage = Damage::of(DamageType::Fall, fall_damage(fallen - SAFE_FALL, 1.0));
                hurt(region, EntityMut::Other(entity), &damage, None);
            }
        }
    }
}
