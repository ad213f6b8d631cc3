//! Which worlds there are, and what each is like.

use std::ops::RangeInclusive;

use terrane_world::World;

use super::{Context, Error, Position, Result, Time, WorldName};

/// A world as it was a moment ago.
#[derive(Clone, Debug)]
pub struct WorldInfo {
    name: WorldName,
    generator: &'static str,
    is_temporary: bool,
    heights: RangeInclusive<i32>,
    time: Time,
    spawn: Position,
}

/// Worlds, from any thread.
impl Context<'_> {
    /// The world of a [`Position`] that names none: that of the callback's command, or else of its
    /// region, or else the first.
    pub fn world(&self) -> WorldName {
        WorldName::of_id(self.shard(), self.world)
    }

    /// Every world, oldest first.
    pub fn worlds(&self) -> Vec<WorldInfo> {
        self.shard().worlds().iter().map(|world| WorldInfo::of(world)).collect()
    }

    /// The world of this name. If there is none, that is [`Unmet`](crate::ErrorKind::Unmet).
    pub fn get_world(&self, name: impl AsRef<str>) -> Result<WorldInfo> {
        let world = self.shard().world_named(name.as_ref()).map_err(Error::refused)?;
        Ok(WorldInfo::of(&world))
    }

    /// The clocks of the context's [world](Self::world).
    pub fn time(&self) -> Time {
        // An entity's last callbacks can run after its world has gone.
        let world = self.shard().world_even_if_removed(self.world);
        Time::of(world.unwrap_or_else(|| self.shard().first_world()).calendar())
    }

    /// Where new players start, which is in the first world. Each other world has its own
    /// [spawn](WorldInfo::spawn).
    pub fn world_spawn(&self) -> Position {
        spawn_of(&self.shard().first_world())
    }
}

impl WorldInfo {
    /// Its name.
    pub fn name(&self) -> WorldName {
        self.name
    }

    /// What makes its terrain, such as `"flat"` or `"nether"`.
    pub fn generator(&self) -> &'static str {
        self.generator
    }

    /// Whether it is gone after a restart.
    pub fn is_temporary(&self) -> bool {
        self.is_temporary
    }

    /// The y of its lowest and its highest blocks.
    pub fn heights(&self) -> RangeInclusive<i32> {
        self.heights.clone()
    }

    /// Its clocks.
    pub fn time(&self) -> Time {
        self.time
    }

    /// Its spawn point, which names the world.
    pub fn spawn(&self) -> Position {
        self.spawn
    }

    fn of(world: &World) -> Self {
        let height = world.dimension.height;
        Self {
            name: WorldName::of(&world.name),
            generator: world.generator.kind().name(),
            is_temporary: world.is_temporary,
            heights: height.min_y..=height.max_y(),
            time: Time::of(world.calendar()),
            spawn: spawn_of(world),
        }
    }
}

fn spawn_of(world: &World) -> Position {
    Position::of(WorldName::of(&world.name), world.spawn().position.bottom_center())
}
