//! What does not walk: fixtures, mannequins, and creatures without gravity.

use terrane_data::EntityType;
use terrane_data::entity_options::{IMMOVABLE, MARKER, NO_GRAVITY};
use terrane_world::{Entity, EntityState};

use super::{DeferredAction, Environment};
use crate::fixtures::check_support;
use crate::physics::{drift, walk_one_tick};

/// Whether a creature is among these.
#[inline]
pub(super) fn is_unthinking(creature: &EntityState) -> bool {
    creature.entity_type == EntityType::MANNEQUIN || creature.options.is(&NO_GRAVITY)
}

/// Whether a speed would move it.
pub(crate) fn can_be_thrown(entity: &EntityState) -> bool {
    let options = &entity.options;
    match entity.creature() {
        Some(creature) => !creature.no_ai && !options.is(&IMMOVABLE),
        None if entity.entity_type == EntityType::ARMOR_STAND => {
            !options.is(&MARKER) && !options.is(&NO_GRAVITY)
        }
        None => entity.is_loose(),
    }
}

pub(super) fn tick(
    entity: &mut Entity,
    Environment { around, .. }: &Environment<'_>,
) -> Option<DeferredAction> {
    if entity.state.entity_type.hangs() {
        return (!check_support(entity, around)).then_some(DeferredAction::FallOff);
    }
    if !can_be_thrown(&entity.state) {
        return None;
    }
    let (pose, velocity) = if entity.state.options.is(&NO_GRAVITY) {
        drift(&entity.state, around)
    } else {
        walk_one_tick(&entity.state, None, around)
    };
    if (pose, velocity) != (entity.state.pose, entity.state.velocity) {
        let state = entity.state.edit();
        state.pose = pose;
        state.velocity = velocity;
    }
    None
}
