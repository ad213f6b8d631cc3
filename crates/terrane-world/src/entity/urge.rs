//! A mob's tick. It moves in a parallel phase; what it wants of others follows as a step of its own.

use terrane_data::{EntityId, Vec3};

use super::{Bystanders, Entity, EntityContext, Mob, Surroundings, Thing, physics};
use crate::body::fall_damage;
use crate::combat::{self, Arrow, Cause};
use crate::items::{self, DroppedItem};
use crate::tick::VOID_Y;

/// What a mob cannot do alone.
#[derive(Clone, Copy)]
pub(crate) enum Urge {
    Vanish,
    /// To be picked up.
    Offer,
    Fly,
    Bite(EntityId),
    /// To be hurt by a fall of this many blocks.
    Land(f32),
}

impl Mob {
    /// It reads only blocks and where players are, and writes only this mob, so any thread can run
    /// it and the result does not depend on the order. `revision` is that of `around`.
    #[inline]
    pub(crate) fn tick(
        &mut self,
        around: &Surroundings<'_>,
        revision: u64,
        near: &Bystanders<'_>,
    ) -> Option<Urge> {
        if self.stir.is_some() {
            self.calm_down();
        }
        let is_gone =
            self.state.health <= 0.0 && self.stir.as_ref().is_none_or(|it| it.corpse_ticks == 0);
        match self.state.thing.as_deref() {
            _ if is_gone || self.state.pose.position.y < VOID_Y => Some(Urge::Vanish),
            None if self.state.no_ai => None,
            None => self.roam(around, revision, near),
            Some(Thing::Item(_)) => DroppedItem::tick(self.state.edit(), around, near),
            Some(Thing::Arrow(_)) => Arrow::tick(self.state.edit(), around, near),
        }
    }

    #[inline]
    fn roam(
        &mut self,
        around: &Surroundings<'_>,
        revision: u64,
        near: &Bystanders<'_>,
    ) -> Option<Urge> {
        let (mut heading, mut urge) = (self.wander.next_heading(), None);
        if self.state.health <= 0.0 {
            heading = None;
        } else if !near.is_empty() {
            if let Some((chase, prey)) = combat::pursue(self, around, near) {
                (heading, urge) = (Some(chase), prey.map(Urge::Bite));
            }
            let shove = near.shove(self);
            if shove != Vec3::ZERO {
                self.state.edit().velocity += shove;
            }
        }
        let (pose, velocity) = self.clearing.step(&self.state, heading, around, revision);
        // A mob cannot see a cliff, so only a fall in a fight hurts it.
        if self.stir.is_some() && pose.on_ground && !self.state.pose.on_ground {
            urge = urge.or(Some(Urge::Land(physics::fallen(self.state.velocity.y))));
        }
        if (pose, velocity) != (self.state.pose, self.state.velocity) {
            let state = self.state.edit();
            (state.pose, state.velocity) = (pose, velocity);
        }
        urge
    }

    fn calm_down(&mut self) {
        self.stir.take_if(|stir| {
            stir.wounds.tick();
            stir.ticks_to_bite = stir.ticks_to_bite.saturating_sub(1);
            stir.corpse_ticks = stir.corpse_ticks.saturating_sub(1);
            stir.ticks_left -= 1;
            stir.ticks_left == 0
        });
    }
}

impl Urge {
    pub(crate) fn follow(self, context: &mut EntityContext<'_, '_>) {
        let EntityContext { region, entity: Entity::Mob(mob), .. } = context else { return };
        match self {
            Self::Vanish => {
                // Only the void takes a creature that still lives.
                if mob.state.is_living() {
                    mob.state.edit().health = 0.0;
                    mob.tell_of_death(region, Cause::Void, None);
                    mob.die(region.game());
                }
                context.remove();
            }
            Self::Offer => items::offer(region, mob),
            Self::Fly => combat::fly(region, mob),
            Self::Bite(prey) => combat::bite(region, mob, prey),
            Self::Land(fallen) => _ = mob.hurt_by(region, &fall_damage(fallen, 1.0), None),
        }
    }
}
