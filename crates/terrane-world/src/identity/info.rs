//! A description of an entity, and a way to reach it.

use std::any::Any;
use std::sync::Arc;

use terrane_data::{EntityOptions, EntityType, GameMode, Rotation, Uuid, Vec3, WorldId};
use terrane_regions::Address;

use super::tags::Tags;
use crate::grid::Location;

/// Where an entity is and which way it looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The middle of its feet.
    pub position: Vec3,
    /// Where it looks.
    pub rotation: Rotation,
    /// Whether it stands on something.
    pub on_ground: bool,
}

/// An entity as it was a moment ago.
#[derive(Clone, Debug)]
pub struct EntityInfo {
    /// Its identity, which is never reused.
    pub uuid: Uuid,
    /// Its type.
    pub kind: EntityType,
    /// The world that it was in.
    pub world: WorldId,
    /// Where it was.
    pub pose: Pose,
    /// Its labels.
    pub tags: Tags,
    /// Its name and the like.
    pub options: EntityOptions,
    /// False for a player on the death screen, and a mob that is about to be removed.
    pub is_alive: bool,
    /// The name and mode of a player.
    pub player: Option<(Arc<str>, GameMode)>,
}

/// An entity as any thread can hold it. Its address follows it wherever it goes.
#[derive(Clone)]
pub struct EntityRef {
    /// What it was like when this was made.
    pub info: EntityInfo,
    pub address: Address<Mail>,
}

/// A message for an entity's owner. The world carries it with the entity and never opens it.
pub type Mail = Box<dyn Any + Send>;

impl Pose {
    /// At `position`, looking south.
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

impl EntityRef {
    /// Whether it is a mob that has died. Whoever has written its scores or team by name, without
    /// owning it, must check this afterwards and forget the holder if so.
    pub fn has_died(&self) -> bool {
        self.address.is_retired()
    }
}

impl EntityInfo {
    /// Its name on the scoreboard: a player's name, or any other entity's UUID.
    pub fn holder(&self) -> String {
        self.player.as_ref().map_or_else(|| self.uuid.to_string(), |(name, _)| name.to_string())
    }

    pub fn location(&self) -> Location {
        Location::new(self.world, self.pose.position)
    }
}
