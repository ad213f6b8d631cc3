//! A step that has one entity in hand, and how entities enter and leave cells.
//!
//! The entity is taken out of its cell for the step, so the step can use the whole region too. At
//! the end it goes back, into another cell, into a mailbox or away, before the next safepoint.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use terrane_data::{Rotation, Vec3};
use terrane_regions::{CellPos, Reservation, SendError};

use super::{Entity, EntityInfo, Order, Pose, Tags};
use crate::cell::Occupant;
use crate::combat::{Cause, Damage};
use crate::extension::{Behaviour, Custom};
use crate::game::{Game, Letter};
use crate::grid::{cell_of, is_in_world};
use crate::player::Player;
use crate::region::Region;

/// An entity, on the thread that owns it. Having one is the proof of ownership.
pub struct EntityContext<'a, 'e> {
    /// The region that the entity is in.
    pub region: Region<'a, 'e>,
    pub(crate) entity: Entity,
    fate: Fate<'e>,
}

enum Fate<'e> {
    Stays,
    Travels(Reservation<'e, Game>),
    Gone,
}

impl<'e> EntityContext<'_, 'e> {
    /// What the entity is like now.
    pub fn info(&self) -> EntityInfo {
        match &self.entity {
            Entity::Player(player) => player.info(),
            Entity::Mob(mob) => mob.info(),
        }
    }

    /// The entity's name on the scoreboard. It is valid for as long as this step runs: the entity
    /// cannot die, and lose its scores, on another thread meanwhile.
    ///
    /// ```
    /// # use terrane_world::{EntityRef, Global};
    /// async fn pay(global: Global, entity: EntityRef) {
    ///     let paid = global.with_entity(&entity, |it| {
    ///         it.region.game().scoreboard.add(&it.holder(), "coins", 1)
    ///     });
    ///     println!("{:?}", paid.await);
    /// }
    /// ```
    ///
    /// The context cannot be lent to a thread that does not own the entity:
    ///
    /// ```compile_fail,E0277
    /// fn lend(it: &mut terrane_world::EntityContext<'_, '_>) {
    ///     std::thread::scope(|scope| drop(scope.spawn(|| it.holder())));
    /// }
    /// ```
    pub fn holder(&self) -> String {
        self.info().holder()
    }

    /// Changes the entity's labels.
    pub fn edit_tags<R>(&mut self, edit: impl FnOnce(&mut Tags) -> R) -> R {
        match &mut self.entity {
            Entity::Player(player) => edit(&mut player.state.edit().tags),
            Entity::Mob(mob) => edit(&mut mob.state.edit().tags),
        }
    }

    /// Moves the entity to a loaded place in any region. With no `rotation` it keeps its own. On an
    /// error it stays where it is.
    pub fn teleport(
        &mut self,
        position: Vec3,
        rotation: Option<Rotation>,
    ) -> Result<(), SendError> {
        if !is_in_world(position) || matches!(self.fate, Fate::Gone) {
            return Err(SendError::NotLoaded);
        }
        let cell = cell_of(position.chunk());
        self.fate = match self.region.0.cell(cell) {
            Ok(_) => Fate::Stays,
            Err(_) => Fate::Travels(self.region.0.engine().reserve(cell)?),
        };
        let facing = rotation.unwrap_or(self.entity.pose().rotation);
        let pose = Pose { position, rotation: facing, on_ground: false };
        match &mut self.entity {
            Entity::Player(player) => {
                player.close_container(&mut self.region);
                player.move_by_force(position, rotation);
            }
            Entity::Mob(mob) => {
                let state = mob.state.edit();
                (state.pose, state.velocity) = (pose, Vec3::ZERO);
            }
        }
        Ok(())
    }

    /// Removes a mob, with its scores and team. A player dies and can respawn.
    pub fn kill(&mut self) {
        match &mut self.entity {
            Entity::Player(player) if player.is_dead() => {}
            Entity::Player(player) => {
                player.die(&mut self.region, &Damage::of(Cause::Command, 0.0), None)
            }
            Entity::Mob(mob) => {
                if mob.state.is_living() {
                    mob.tell_of_death(&mut self.region, Cause::Command, None);
                }
                self.remove();
            }
        }
    }

    /// Runs `step` on the entity's [`Behaviour`], if it has one.
    pub fn with_behaviour<R>(
        &mut self,
        step: impl FnOnce(&mut dyn Behaviour, &mut Self) -> R,
    ) -> Option<R> {
        let mut behaviour = self.custom()?.behaviour.take()?;
        let result = catch_unwind(AssertUnwindSafe(|| step(&mut *behaviour, self)));
        self.custom()?.behaviour = Some(behaviour);
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    pub(crate) fn player(&mut self) -> Option<&mut Player> {
        if let Entity::Player(player) = &mut self.entity { Some(player) } else { None }
    }

    /// Takes the entity out of the world at the end of the step.
    pub(crate) fn remove(&mut self) {
        self.fate = Fate::Gone;
    }

    fn custom(&mut self) -> Option<&mut Custom> {
        if let Entity::Mob(mob) = &mut self.entity { mob.custom.as_deref_mut() } else { None }
    }

    /// The next order, unless the entity is leaving; then its orders go with it.
    fn next_order(&self) -> Option<Order> {
        let inbox = self.entity.inbox().filter(|_| matches!(self.fate, Fate::Stays));
        inbox?.pop()
    }
}

/// Runs `step` on an occupant of a cell.
pub(crate) fn step_entity<'e>(
    region: &mut Region<'_, 'e>,
    home: CellPos,
    occupant: Occupant,
    step: impl FnOnce(&mut EntityContext<'_, 'e>),
) {
    let entity = region.contents(home).take(occupant);
    let mut context = EntityContext { region: Region(region.0), entity, fate: Fate::Stays };
    step(&mut context);
    let EntityContext { mut entity, fate, .. } = context;
    if let Entity::Player(player) = &mut entity {
        player.publish();
    }
    let new_home = entity.pose().cell();
    if matches!(fate, Fate::Stays) && new_home == home {
        return region.contents(home).put_back(occupant, entity);
    }
    region.contents(home).note_leaving(&mut entity);
    match (fate, entity) {
        (Fate::Stays, entity) => region.admit(new_home, entity),
        (Fate::Travels(reservation), mut entity) => {
            match &mut entity {
                Entity::Player(player) => player.pack_for_transit(),
                Entity::Mob(mob) => mob.shown.lose_track(),
            }
            reservation.send(Letter::Arrive(Box::new(entity)).into());
        }
        (Fate::Gone, Entity::Player(player)) => player.leave(region),
        (Fate::Gone, Entity::Mob(mob)) => {
            region.contents(home).note_death(&mob);
            // Before the scores go: whoever writes one later then finds the mob dead, and undoes it.
            mob.inbox.as_ref().inspect(|inbox| inbox.retire());
            region.game().scoreboard.forget(&mob.uuid.to_string());
            // A task can wait for a creature that no plugin has seen since it loaded.
            if mob.known.is_some() || mob.sighting.is_some() || mob.state.thing.is_none() {
                region.game().retire_tasks(mob.uuid);
            }
        }
    }
}

/// Carries out the orders that wait for the occupants of a cell, one entity a step.
pub(crate) fn read_mail(region: &mut Region<'_, '_>, cell: CellPos) {
    for occupant in region.contents(cell).occupants_with_mail() {
        step_entity(region, cell, occupant, |context| {
            // Later orders have knocked again.
            for _ in 0..context.entity.inbox().map_or(0, |inbox| inbox.waiting()) {
                let Some(order) = context.next_order() else { break };
                order(context);
            }
            if let Entity::Player(player) = &mut context.entity {
                player.update_menu(&mut context.region);
                player.show_status();
                player.flush();
            }
        });
        region.0.safepoint();
    }
}

impl Entity {
    pub(crate) fn inbox(&self) -> Option<&terrane_regions::Inbox<Order>> {
        match self {
            Self::Player(player) => Some(&player.inbox),
            Self::Mob(mob) => mob.inbox.as_ref(),
        }
    }
}
