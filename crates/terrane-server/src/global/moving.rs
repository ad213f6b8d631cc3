//! Moves that may cross regions and worlds: teleports and respawns.
//!
//! The destination is loaded first. Then one step takes the entity out of its cell and puts it into
//! the mailbox of the other, so a save holds it in exactly one world.

use terrane_data::{Rotation, WorldId};
use terrane_regions::Urgency;
use terrane_world::{
    BlockLocation, Detail, EntityRef, Event, EventKind, Listener, Location, PlayerHandle, Spawn,
    SpawnPoint, is_in_world,
};

use super::asking::ANSWER_BEATS;
use super::context::Global;
use crate::error::TaskError;
use crate::game::{CellMessage, EntityMessage, Move, MoveReason};

impl Global {
    /// A command's teleport. It asks the plugins, and then does as [`relocate`](Self::relocate).
    pub async fn teleport(
        &self,
        entity: &EntityRef,
        to: Location,
        rotation: Option<Rotation>,
    ) -> Result<(), TaskError> {
        self.teleport_because("command", entity, to, rotation).await
    }

    pub(super) async fn teleport_because(
        &self,
        cause: &'static str,
        entity: &EntityRef,
        mut to: Location,
        rotation: Option<Rotation>,
    ) -> Result<(), TaskError> {
        if self.plugins().listens_for(EventKind::Teleport) {
            match self.raise(entity, EventKind::Teleport, Detail::Move { to, cause }).await? {
                Some(Event { is_cancelled: true, .. }) => return Err(TaskError::Cancelled),
                Some(Event { detail: Detail::Move { to: changed, .. }, .. }) => to = changed,
                _ => {}
            }
        }
        self.relocate(entity, to, rotation).await
    }

    /// Loads the destination, and for a player all that is in view of it; moves `entity` there; and
    /// ends once it has arrived.
    pub async fn relocate(
        &self,
        entity: &EntityRef,
        to: Location,
        rotation: Option<Rotation>,
    ) -> Result<(), TaskError> {
        self.make_move(entity, Move { to, rotation, reason: MoveReason::Teleport }).await
    }

    pub(super) async fn respawn(&self, player: &PlayerHandle) -> Result<(), TaskError> {
        let body = player.entity();
        let Some(own) = self.ask_entity(&body, EntityMessage::ReadSpawnPoint).await? else {
            return Ok(());
        };
        let mut found = None;
        if let Some(point) = own {
            found = self.landing(point).await?.map(|landing| (landing, point.rotation));
        }
        let has_lost_spawn_point = own.is_some() && found.is_none();
        let (mut to, rotation) = match found {
            Some(found) => found,
            None => self.first_spawn().await?,
        };
        if let Some(Event { detail: Detail::Move { to: changed, .. }, .. }) =
            self.raise(&body, EventKind::Respawn, Detail::Move { to, cause: "death" }).await?
            && is_in_world(changed.position)
            && self.shard().world(changed.world).is_some()
        {
            to = changed;
        }
        self.make_move(
            &body,
            Move {
                to,
                rotation: Some(rotation),
                reason: MoveReason::Respawn { has_lost_spawn_point },
            },
        )
        .await
    }

    /// Where a player stands, and which way it looks, at the spawn of the first world.
    pub(super) async fn first_spawn(&self) -> Result<(Location, Rotation), TaskError> {
        let Spawn { position, rotation } = self.shard().first_world().spawn();
        let at = BlockLocation::new(WorldId::OVERWORLD, position);
        let landing = self.landing(SpawnPoint { at, rotation, is_bed: false }).await?;
        Ok((landing.unwrap_or(Location::new(at.world, position.bottom_center())), rotation))
    }

    pub(super) async fn make_move(
        &self,
        entity: &EntityRef,
        wanted: Move,
    ) -> Result<(), TaskError> {
        if !is_in_world(wanted.to.position) {
            return Err(TaskError::NotLoaded);
        }
        let chunk = wanted.to.chunk();
        let (view, urgency) = match entity.info.player {
            Some(_) => (self.game().settings.view_distance, Urgency::Player),
            None => (0, Urgency::Command),
        };
        let _destination = self.load_around(chunk, view.into(), urgency).await?;
        // A mob saved in a quarantined chunk would not load again until that is repaired.
        match self.ask_cell(chunk.cell(), |to| CellMessage::CheckChunk(chunk.pos, to)).await {
            Err(TaskError::Refused(_)) => return Err(TaskError::NotLoaded),
            checked => checked?,
        }
        self.in_time(ANSWER_BEATS, async {
            loop {
                self.shard().world(chunk.world).ok_or(TaskError::WorldRemoved)?;
                if self.ask_entity(entity, |to| EntityMessage::Move(wanted, to)).await? {
                    return Ok(());
                }
                self.sleep(1).await;
            }
        })
        .await?;
        // Mail travels with the entity, so this is answered after its arrival.
        match self.ask_entity(entity, EntityMessage::Ping).await {
            Err(TaskError::Gone) => Ok(()),
            arrived => arrived,
        }
    }

    /// The result is `None` if the point cannot be used: its bed or its world is gone, or its chunk is
    /// quarantined.
    async fn landing(&self, point: SpawnPoint) -> Result<Option<Location>, TaskError> {
        let _loaded = match self.load_around(point.at.chunk(), 0, Urgency::Player).await {
            Err(TaskError::WorldRemoved) => return Ok(None),
            loaded => loaded?,
        };
        let landing = self
            .ask_cell(point.at.chunk().cell(), |to| CellMessage::FindLanding(point, to))
            .await?;
        Ok(landing.map(|position| Location::new(point.at.world, position)))
    }
}
