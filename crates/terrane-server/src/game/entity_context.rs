//! A step that has one entity in hand.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use terrane_data::Rotation;
use terrane_plugins::Site;
use terrane_regions::{Engine, Inbox, Reservation, SendError};
use terrane_rules::Cause;
use terrane_rules::operations::{EntityOperation, OperationError, move_entity};
use terrane_rules::players::greet;
use terrane_world::{
    Custom, Detail, EntityInfo, EntityMut, Event, EventKind, Listener, Location, Mail, Region,
    is_in_world,
};

use super::connection::Connection;
use super::entity_messages::EntityMessage;
use super::state::Game;
use crate::extension::{Behaviour, behaviour_in};

/// An entity, on the thread that owns it. Having one is the proof of ownership.
pub struct EntityContext<'a, 'e> {
    /// The region that the entity is in.
    pub region: Region<'a>,
    pub(super) entity: EntityMut<'a>,
    pub(super) connection: Option<&'a mut Connection>,
    pub(super) engine: &'e Arc<Engine<Game>>,
    pub(super) fate: Fate<'e>,
}

/// What becomes of the entity at the end of the step.
pub(super) enum Fate<'e> {
    Stays,
    Travels(Reservation<'e, Game>),
    Gone,
}

impl<'a, 'e> EntityContext<'a, 'e> {
    /// The state that all threads share.
    pub fn game(&self) -> &'e Game {
        self.engine.simulation()
    }

    /// What the entity is like now.
    pub fn info(&self) -> EntityInfo {
        self.entity.info()
    }

    /// The entity itself. Change it through [`operate`](Self::operate), and move it with
    /// [`teleport`](Self::teleport).
    pub fn entity(&mut self) -> EntityMut<'_> {
        self.entity.reborrow()
    }

    /// The entity's name on the scoreboard. It is valid for as long as this step runs: the entity
    /// cannot die, and lose its scores, on another thread meanwhile.
    ///
    /// ```
    /// # use terrane_server::Global;
    /// # use terrane_world::EntityRef;
    /// async fn pay(global: Global, entity: EntityRef) {
    ///     let paid = global.with_entity(&entity, |it| {
    ///         it.game().shard.scoreboard.add(&it.holder(), "coins", 1)
    ///     });
    ///     println!("{:?}", paid.await);
    /// }
    /// ```
    ///
    /// The context cannot be lent to a thread that does not own the entity:
    ///
    /// ```compile_fail,E0277
    /// fn lend(it: &mut terrane_server::EntityContext<'_, '_>) {
    ///     std::thread::scope(|scope| drop(scope.spawn(|| it.holder())));
    /// }
    /// ```
    pub fn holder(&self) -> String {
        self.info().holder()
    }

    pub fn operate(
        &mut self,
        operation: EntityOperation,
        cause: Cause,
    ) -> Result<usize, OperationError> {
        self.greet();
        operation.apply(&mut self.region, self.entity.reborrow(), cause)
    }

    /// Moves the entity to a loaded place in any region of any world. With no `rotation` it keeps its
    /// own. It stops riding, and its own riders follow. On an error it stays where it is.
    pub fn teleport(&mut self, to: Location, rotation: Option<Rotation>) -> Result<(), SendError> {
        if !is_in_world(to.position) || self.is_gone() {
            return Err(SendError::NotLoaded);
        }
        self.fate = match self.region.cell(to.cell()) {
            Ok(cell) if cell.terrain.chunk(to.position.chunk()).is_none() => {
                return Err(SendError::NotLoaded);
            }
            Ok(_) => Fate::Stays,
            Err(_) => Fate::Travels(self.engine.reserve(to.cell())?),
        };
        move_entity(&mut self.region, self.entity.reborrow(), to, rotation);
        let vehicle = self.entity.uuid();
        for rider in self.entity.riding().into_iter().flat_map(|it| &it.riders) {
            // One that misses this gets off.
            let _ = rider
                .address
                .send(self.engine.mailer(), Box::new(EntityMessage::Follow { vehicle, to }));
        }
        Ok(())
    }

    /// Raises an event about this entity, and returns what the handlers have left of it. It is `None`
    /// if nobody listens.
    #[inline]
    pub fn raise(&mut self, kind: EventKind, detail: impl FnOnce() -> Detail) -> Option<Event> {
        if !self.game().plugins.listens_for(kind) {
            return None;
        }
        self.greet();
        self.region.raise(kind, self.entity.reborrow(), detail)
    }

    /// What a plugin's callback about this entity runs on.
    pub fn site(&mut self) -> Site<'_> {
        Site::Entity(self.region.reborrow(), self.entity.reborrow())
    }

    /// Runs `step` on the entity's [`Behaviour`], if it has one.
    pub fn with_behaviour<R>(
        &mut self,
        step: impl FnOnce(&mut dyn Behaviour, &mut Self) -> R,
    ) -> Option<R> {
        let mut value = self.custom()?.value.take()?;
        let result = catch_unwind(AssertUnwindSafe(|| step(behaviour_in(&mut *value), self)));
        self.custom()?.value = Some(value);
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    #[inline]
    pub(super) fn new(
        region: Region<'a>,
        entity: EntityMut<'a>,
        connection: Option<&'a mut Connection>,
        engine: &'e Arc<Engine<Game>>,
    ) -> Self {
        Self { region, entity, connection, engine, fate: Fate::Stays }
    }

    #[inline]
    pub(super) fn into_fate(self) -> Fate<'e> {
        if self.is_gone() { Fate::Gone } else { self.fate }
    }

    /// The entity's inbox, unless the entity is leaving; then its mail goes with it.
    pub(super) fn inbox(&self) -> Option<&Inbox<Mail>> {
        if self.is_gone() || !matches!(self.fate, Fate::Stays) {
            return None;
        }
        match &self.entity {
            EntityMut::Player(player) => Some(&player.inbox),
            EntityMut::Other(entity) => entity.inbox.as_ref(),
        }
    }

    /// Whether this is a player whose `quit` has been raised. No task or command runs on it after that.
    pub(super) fn has_quit(&self) -> bool {
        matches!(&self.entity, EntityMut::Player(player) if player.has_quit())
    }

    fn is_gone(&self) -> bool {
        matches!(self.fate, Fate::Gone)
            || matches!(&self.entity, EntityMut::Other(entity) if entity.is_discarded)
    }

    /// `join` comes before any other event about a player.
    fn greet(&mut self) {
        if let EntityMut::Player(player) = &mut self.entity {
            greet(&mut self.region, player);
        }
    }

    fn custom(&mut self) -> Option<&mut Custom> {
        if let EntityMut::Other(entity) = &mut self.entity {
            entity.custom.as_deref_mut()
        } else {
            None
        }
    }
}
