//! Sending a message to whoever owns a place or an entity, and waiting for the answer.

use std::sync::Arc;

use futures::channel::oneshot;
use futures::future::try_join_all;
use terrane_data::{BlockState, Uuid, WorldId};
use terrane_regions::{CellPos, SendError, Tickets, Urgency};
use terrane_rules::Cause;
use terrane_rules::operations::{BlockOperation, EntityOperation};
use terrane_sync::Refused;
use terrane_world::{
    BlockLocation, ChunkLocation, Detail, Entity, EntityRef, Event, EventKind, Location, Mail,
    MobSpec, OwnedEntity, Region, is_in_world, nearest_first,
};

use super::context::Global;
use crate::error::TaskError;
use crate::extension::{Behaviour, BehaviourType};
use crate::game::{
    Answer, CellMessage, EntityContext, EntityMessage, Game, RegionStep, Traveller, answer,
};

/// How long a region has to answer. A message that has not been handled by then never is.
pub(super) const ANSWER_BEATS: u64 = 10 * 20;
/// The same where a load comes first, since it may be behind thousands of others.
const LOAD_BEATS: u64 = 60 * 20;

/// Keeps a chunk loaded for as long as it lives.
pub struct Loaded {
    _tickets: Tickets<Game>,
}

impl Global {
    /// Loads `chunk`, and ends once a region has it.
    pub async fn load(&self, chunk: ChunkLocation) -> Result<Loaded, TaskError> {
        self.load_around(chunk, 0, Urgency::Command).await
    }

    /// A block, which must be loaded.
    pub async fn block(&self, at: BlockLocation) -> Result<BlockState, TaskError> {
        self.ask_cell(at.chunk().cell(), |to| CellMessage::ReadBlock(at.pos, to)).await
    }

    /// Does the part of an operation that lies in a loaded chunk, and counts the blocks that have changed.
    pub async fn change_blocks(
        &self,
        chunk: ChunkLocation,
        operation: Arc<BlockOperation>,
        cause: Cause,
    ) -> Result<usize, TaskError> {
        self.ask_cell(chunk.cell(), |changed| CellMessage::ChangeBlocks {
            chunk: chunk.pos,
            operation,
            cause,
            changed,
        })
        .await
    }

    /// Makes a creature at a loaded place.
    pub async fn summon(&self, world: WorldId, spec: MobSpec) -> Result<EntityRef, TaskError> {
        let cell = Location::new(world, spec.pose.position).cell();
        self.ask_cell(cell, |to| CellMessage::Summon(Box::new(spec), to)).await
    }

    /// Makes a creature of an added type, in this very step: a save holds both or neither of the
    /// creature and whatever else the step does.
    pub fn summon_custom(
        &self,
        world: WorldId,
        spec: MobSpec,
        kind: BehaviourType,
        behaviour: Box<dyn Behaviour>,
    ) -> Result<Uuid, SendError> {
        let at = Location::new(world, spec.pose.position);
        if !is_in_world(at.position) || self.shard().world(world).is_none() {
            return Err(SendError::NotLoaded);
        }
        let reservation = self.engine().reserve(at.cell())?;
        let mut entity = Entity::create(self.shard().new_entity_id(), world, spec.into());
        entity.custom = Some(Box::new(kind.custom(behaviour)));
        entity.list_in(&self.shard().directory);
        let uuid = entity.uuid;
        let traveller =
            Traveller { entity: OwnedEntity::Other(entity), connection: None, came_from: None };
        reservation.send(CellMessage::Arrive(Box::new(traveller)).into());
        Ok(uuid)
    }

    /// Does an operation on the owner of `entity`, wherever that is by then. One caller's messages
    /// for one entity are handled in order.
    pub async fn operate(
        &self,
        entity: &EntityRef,
        operation: EntityOperation,
        cause: Cause,
    ) -> Result<usize, TaskError> {
        self.ask_entity(entity, |to| EntityMessage::Operate(operation, cause, to)).await
    }

    /// Runs code as one step of the region that has `chunk`, which must be loaded.
    pub async fn at<R: Send + 'static>(
        &self,
        chunk: ChunkLocation,
        task: impl FnOnce(&mut Region<'_>) -> R + Send + 'static,
    ) -> Result<R, TaskError> {
        self.ask_cell(chunk.cell(), |to| {
            CellMessage::Call(Box::new(|step| answer(to, || Ok(task(&mut step.region())))))
        })
        .await
    }

    /// Runs code on every entity but the players of the region that has `chunk`, all as one step.
    pub async fn with_each_mob(
        &self,
        chunk: ChunkLocation,
        task: impl FnMut(&mut EntityContext<'_, '_>) + Send + 'static,
    ) -> Result<(), TaskError> {
        let run = |step: &mut RegionStep<'_, '_>| {
            step.step_each_mob(task);
            Ok(())
        };
        self.ask_cell(chunk.cell(), |to| {
            CellMessage::Call(Box::new(|step| answer(to, || run(step))))
        })
        .await
    }

    /// Runs code as one step on the owner of `entity`.
    pub async fn with_entity<R: Send + 'static>(
        &self,
        entity: &EntityRef,
        task: impl FnOnce(&mut EntityContext<'_, '_>) -> R + Send + 'static,
    ) -> Result<R, TaskError> {
        self.ask_entity(entity, |to| {
            EntityMessage::Call(Box::new(|context| answer(to, || Ok(task(context)))))
        })
        .await
    }

    /// Raises an event about an entity, on its owner.
    pub(super) async fn raise(
        &self,
        entity: &EntityRef,
        kind: EventKind,
        detail: Detail,
    ) -> Result<Option<Event>, TaskError> {
        self.ask_entity(entity, |to| EntityMessage::Raise(kind, detail, to)).await
    }

    /// Loads every chunk within `radius`. Every load in a world with no loaded cell starts here, or
    /// with a forced chunk.
    pub(super) async fn load_around(
        &self,
        chunk: ChunkLocation,
        radius: i32,
        urgency: Urgency,
    ) -> Result<Loaded, TaskError> {
        self.shard().world(chunk.world).ok_or(TaskError::WorldRemoved)?;
        let cells = nearest_first(chunk.cells_around(radius), chunk.cell());
        let loaded = Loaded {
            _tickets: Tickets::with_urgency(self.engine(), cells.iter().copied(), urgency),
        };
        self.in_time(LOAD_BEATS, try_join_all(cells.into_iter().map(|cell| self.reach(cell))))
            .await?;
        Ok(loaded)
    }

    /// Ends once a region has `cell`, for which the caller has a ticket.
    pub(super) async fn reach(&self, cell: CellPos) -> Result<(), TaskError> {
        loop {
            self.shard().world(WorldId(cell.world)).ok_or(TaskError::WorldRemoved)?;
            let (to, result) = oneshot::channel();
            if self.engine().load_and_send(cell, CellMessage::Ping(to).into()).is_ok() {
                return result.await.unwrap_or(Err(TaskError::Gone));
            }
            self.sleep(1).await;
        }
    }

    pub(super) async fn ask_cell<R>(
        &self,
        cell: CellPos,
        message: impl FnOnce(Answer<R>) -> CellMessage,
    ) -> Result<R, TaskError> {
        let (to, result) = oneshot::channel();
        self.in_time(ANSWER_BEATS, async {
            self.post(cell, message(to)).await?;
            result.await.unwrap_or(Err(TaskError::Gone))
        })
        .await
    }

    pub(super) async fn ask_entity<R>(
        &self,
        entity: &EntityRef,
        message: impl FnOnce(Answer<R>) -> EntityMessage,
    ) -> Result<R, TaskError> {
        let (to, result) = oneshot::channel();
        let mut mail: Mail = Box::new(message(to));
        self.in_time(ANSWER_BEATS, async {
            while let Err((Refused::Busy, refused)) =
                entity.address.send(self.engine().mailer(), mail)
            {
                mail = refused;
                self.sleep(1).await;
            }
            result.await.unwrap_or(Err(TaskError::Gone))
        })
        .await
    }

    /// Sends to a loaded cell, waiting while it is busy.
    pub(super) async fn post(&self, cell: CellPos, message: CellMessage) -> Result<(), TaskError> {
        let reservation = loop {
            match self.engine().reserve(cell) {
                Ok(reservation) => break reservation,
                Err(SendError::NotLoaded) => return Err(TaskError::NotLoaded),
                Err(SendError::Busy) => self.sleep(1).await,
            }
        };
        reservation.send(message.into());
        Ok(())
    }

    pub(super) async fn in_time<R>(
        &self,
        beats: u64,
        work: impl Future<Output = Result<R, TaskError>>,
    ) -> Result<R, TaskError> {
        self.within(beats, work).await.unwrap_or(Err(TaskError::TimedOut))
    }
}
