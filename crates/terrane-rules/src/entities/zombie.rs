//! A zombie walks straight at the nearest player, and hits what it reaches.

use std::sync::Arc;

use terrane_data::{EntityType, Vec3};
use terrane_world::{
    Attribute, Attributes, Bystander, Bystanders, Entity, FURTHEST_SIGHT, Goal, Heading, Intent,
    Registries, Surroundings,
};

use super::creature::arms;

/// The blocks a tick that a creature walks for each unit of its movement speed.
const STRIDE: f32 = 0.5;

struct Chase;

pub(super) fn register(registries: &mut Registries) {
    let zombie = registries.creature_mut(EntityType::ZOMBIE);
    zombie.goal = Some(Arc::new(Chase));
    zombie.attributes = (zombie.attributes)
        .with(Attribute::AttackDamage, 3.0)
        .with(Attribute::FollowRange, FURTHEST_SIGHT as f32)
        .with(Attribute::MovementSpeed, 0.23);
}

impl Goal for Chase {
    fn pursue(
        &self,
        zombie: &Entity,
        attributes: &Attributes,
        around: &Surroundings<'_>,
        near: &Bystanders<'_>,
    ) -> Option<Intent> {
        let here = zombie.state.pose.position;
        let is_ally = |player: &Bystander| {
            player.team.as_ref().is_some_and(|theirs| {
                near.team_of(zombie).is_some_and(|own| own.name == theirs.name)
            })
        };
        let range = attributes.get(Attribute::FollowRange).into();
        let prey = near.nearest(here, range, |player| player.is_vulnerable && !is_ally(player))?;

        let way = prey.position - here;
        let is_close = way.level().length() <= 0.8;
        let speed = if is_close { 0.0 } else { STRIDE * attributes.get(Attribute::MovementSpeed) };
        let heading = Heading::towards((-way.x).atan2(way.z).to_degrees() as f32, speed);
        let is_rested = zombie.recent.as_ref().is_none_or(|recent| recent.ticks_to_attack == 0);
        let can_attack = is_rested
            && arms(zombie).overlaps(&prey.body)
            && around.first_solid(here + Vec3::new(0.0, 1.5, 0.0), way).is_none();
        Some(Intent { heading, attack: can_attack.then_some(prey.id) })
    }
}
