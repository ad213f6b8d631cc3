//! Places in the first world, where most tests are.

use terrane_data::{BlockPos, ChunkPos, Vec3, WorldId};
use terrane_world::{BlockLocation, ChunkLocation, Location};

pub trait InFirstWorld {
    type Location;

    fn in_first(self) -> Self::Location;
}

impl InFirstWorld for Vec3 {
    type Location = Location;

    fn in_first(self) -> Location {
        Location::new(WorldId::OVERWORLD, self)
    }
}

impl InFirstWorld for BlockPos {
    type Location = BlockLocation;

    fn in_first(self) -> BlockLocation {
        BlockLocation::new(WorldId::OVERWORLD, self)
    }
}

impl InFirstWorld for ChunkPos {
    type Location = ChunkLocation;

    fn in_first(self) -> ChunkLocation {
        ChunkLocation::new(WorldId::OVERWORLD, self)
    }
}
