//! Many worlds on one shard.

mod copies;
mod label;
mod managing;
mod travel;

use std::sync::Arc;

use terrane_data::{BlockPos, BlockState, Vec3, WorldId};
use terrane_plugins::{WorldChange, generator_named};
use terrane_rules::Cause;
use terrane_rules::operations::set_block;
use terrane_world::{BlockLocation, Location, Region, World, WorldError};

use crate::actor::Who;
use crate::kit::Kit;

impl Kit {
    pub fn change_worlds(&mut self, change: WorldChange) -> Result<WorldId, WorldError> {
        self.run(async |global| global.change_worlds(change).await).map(|world| world.id)
    }

    pub fn create_world(&mut self, name: &str, generator: &str) -> Result<WorldId, WorldError> {
        let generator = Some(generator_named(generator)?);
        self.change_worlds(WorldChange::Create {
            name: name.parse()?,
            generator,
            seed: None,
            is_temporary: false,
        })
    }

    pub fn copy_world(&mut self, from: &str, name: &str) -> Result<WorldId, WorldError> {
        self.change_worlds(WorldChange::Copy {
            from: from.parse()?,
            name: name.parse()?,
            is_temporary: false,
        })
    }

    pub fn remove_world(&mut self, name: &str) -> Result<WorldId, WorldError> {
        self.change_worlds(WorldChange::Remove(name.parse()?))
    }

    pub fn world(&self, name: &str) -> Arc<World> {
        self.server().game().shard.world_named(name).unwrap()
    }

    pub fn world_names(&self) -> Vec<String> {
        self.server()
            .game()
            .shard
            .worlds()
            .iter()
            .map(|world| world.name.short().to_owned())
            .collect()
    }

    /// Loads a block's chunk and runs `task` there.
    pub fn in_world<R: Send + 'static>(
        &mut self,
        world: WorldId,
        at: BlockPos,
        task: impl FnOnce(&mut Region<'_>) -> R + Send + 'static,
    ) -> R {
        let chunk = BlockLocation::new(world, at).chunk();
        self.run(async move |global| {
            let _loaded = global.load(chunk).await.unwrap();
            global.at(chunk, task).await.unwrap()
        })
    }

    pub fn set_in(&mut self, world: WorldId, at: BlockPos, block: &str) {
        let state: BlockState = block.parse().unwrap();
        self.in_world(world, at, move |region| set_block(region, at, state, Cause::Command))
            .unwrap();
    }

    pub fn block_in(&mut self, world: WorldId, at: BlockPos) -> &'static str {
        self.in_world(world, at, move |region| region.block(at)).unwrap().block().name()
    }

    /// A teleport to any world, after which the player stands there.
    pub fn travel(&mut self, who: Who, world: WorldId, to: Vec3) {
        let body = self.body(who);
        self.run(async move |global| {
            global.teleport(&body, Location::new(world, to), None).await.unwrap()
        });
        self.pass(6);
        self.walk(who, to);
    }

    pub fn world_of(&mut self, who: Who) -> WorldId {
        self.on(who, |it| it.info().world)
    }
}
