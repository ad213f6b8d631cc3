//! Positions, as tests give them and are given them.

use mlua::{Lua, Table};
use serde::Deserialize;
use terrane_data::{BlockPos, Vec3, WorldId};
use terrane_world::{BlockLocation, Location, WorldName};

use super::stage::{Outcome, Stage, say};
use crate::first_world;

/// Where feet are, on the flat world's grass.
const GROUND: f64 = -60.0;

#[derive(Deserialize)]
#[serde(expecting = "a position, such as { x = 0, y = -60, z = 0 }")]
pub(super) struct Position {
    world: Option<String>,
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Deserialize)]
#[serde(expecting = "a position, such as { x = 0, z = 0 }")]
pub(super) struct Spot {
    world: Option<String>,
    x: f64,
    y: Option<f64>,
    z: f64,
}

impl Stage {
    /// With no `world` the block is in the first.
    pub(super) fn locate_block(&mut self, at: Position) -> Outcome<BlockLocation> {
        Ok(BlockLocation::new(self.world_or(at.world.as_deref(), WorldId::OVERWORLD)?, at.block()))
    }

    /// A block that the player acts on, and so one of the player's world.
    pub(super) fn locate_click(&mut self, who: usize, at: Position) -> Outcome<BlockPos> {
        let own = self.body(who)?.info.world;
        if self.world_or(at.world.as_deref(), own)? != own {
            let name = &self.clients[who].name;
            return Err(format!("{name} is in another world; `teleport` them to the block"));
        }
        Ok(at.block())
    }

    /// With no `world` the player stays in the same one.
    pub(super) fn locate_destination(&mut self, who: usize, to: Spot) -> Outcome<Location> {
        let own = self.body(who)?.info.world;
        let position = Vec3::new(to.x, to.y.unwrap_or(GROUND), to.z);
        Ok(Location::new(self.world_or(to.world.as_deref(), own)?, position))
    }

    fn world_or(&mut self, name: Option<&str>, default: WorldId) -> Outcome<WorldId> {
        match name {
            Some(name) => Ok(self.shard()?.world_named(name).map_err(say)?.id),
            None => Ok(default),
        }
    }
}

impl Position {
    fn block(&self) -> BlockPos {
        Vec3::new(self.x, self.y, self.z).block()
    }
}

/// In the first world it equals both `{ x, y, z }` and the same with its `world`.
pub(super) fn position_table(lua: &Lua, world: &WorldName, at: Vec3) -> mlua::Result<Table> {
    let table = lua.create_table_from([("x", at.x), ("y", at.y), ("z", at.z)])?;
    if world.short() == first_world::NAME {
        first_world::mark(lua, &table)?;
    } else {
        table.raw_set("world", world.short())?;
    }
    Ok(table)
}
