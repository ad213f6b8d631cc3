//! Where players start.

use terrane_data::{BlockPos, Rotation};
use terrane_protocol::clientbound::SpawnPosition;

use crate::{Game, Global, PlaceError, is_in_world};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spawn {
    pub(crate) position: BlockPos,
    pub(crate) rotation: Rotation,
}

impl Spawn {
    pub(super) fn packet(&self) -> SpawnPosition<'static> {
        SpawnPosition {
            world: "minecraft:overworld",
            position: self.position,
            rotation: self.rotation,
        }
    }
}

impl Game {
    /// Where new players start, and those with no spawn point of their own respawn.
    pub fn spawn(&self) -> BlockPos {
        self.worldwide.spawn.read().position
    }

    /// Where they look.
    pub fn spawn_rotation(&self) -> Rotation {
        self.worldwide.spawn.read().rotation
    }
}

impl Global {
    /// Moves the world's spawn, and every compass with it.
    pub fn set_spawn(&self, position: BlockPos, rotation: Rotation) -> Result<(), PlaceError> {
        if !is_in_world(position.bottom_center()) {
            return Err(PlaceError::OutOfWorld);
        }
        let spawn = Spawn { position, rotation };
        self.game().worldwide.spawn.write(self.token(), |it| *it = spawn);
        self.broadcast(&spawn.packet());
        Ok(())
    }
}
