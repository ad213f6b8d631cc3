//! Positions, as scripts give them and are given them.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use serde_json::{Value as Json, json};
use terrane_data::{BlockPos, Rotation, Vec3, WorldId};
use terrane_world::{BlockLocation, Location, Shard};

use super::convert::{expected, number, option};
use super::object::with;
use super::worlds::world_named;
use crate::first_world;

/// A point, with a way to look if it has a `yaw` or a `pitch`.
pub(super) struct Place(pub(super) Location, pub(super) Option<Rotation>);

impl Place {
    /// A position that names no world is in `default_world`, or failing that in the context's.
    pub(super) fn read(value: &Value, lua: &Lua, default_world: Option<WorldId>) -> Result<Self> {
        let Value::Table(table) = value else { return Err(expected("a position", value)) };
        let yaw = coordinate(table, "yaw")?;
        let pitch = coordinate(table, "pitch")?;
        let rotation = yaw.or(pitch).map(|_| {
            Rotation::new(
                (yaw.unwrap_or(0.0) % 360.0) as f32,
                pitch.unwrap_or(0.0).clamp(-90.0, 90.0) as f32,
            )
        });
        let position = point(table, None)?;
        Ok(Self(Location::new(world(table, lua, default_world)?, position), rotation))
    }
}

impl FromLua for Place {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Self::read(&value, lua, None)
    }
}

/// The block that a target or an owner names. Its `y` may be left out.
pub(super) fn column(table: &Table, lua: &Lua) -> Result<BlockLocation> {
    let position = point(table, Some(0.0))?;
    Ok(BlockLocation::new(world(table, lua, None)?, position.block()))
}

pub(super) fn block_data(shard: &Shard, at: BlockLocation) -> Json {
    let BlockPos { x, y, z } = at.pos;
    json!({ "world": shard.world_name(at.world).short(), "x": x, "y": y, "z": z })
}

pub(super) fn location_data(shard: &Shard, at: Location) -> Json {
    let Vec3 { x, y, z } = at.position;
    json!({ "world": shard.world_name(at.world).short(), "x": x, "y": y, "z": z })
}

fn world(table: &Table, lua: &Lua, default: Option<WorldId>) -> Result<WorldId> {
    let name = option::<String>(table, "world")?;
    with(lua, |scope| match name {
        Some(name) => Ok(world_named(scope, Some(&name))?.id),
        None if first_world::is_marked(table) => Ok(WorldId::OVERWORLD),
        None => Ok(default.unwrap_or(scope.world())),
    })
}

fn point(table: &Table, default_y: Option<f64>) -> Result<Vec3> {
    match (coordinate(table, "x")?, coordinate(table, "y")?.or(default_y), coordinate(table, "z")?)
    {
        (Some(x), Some(y), Some(z)) => Ok(Vec3::new(x, y, z)),
        _ => Err(Error::runtime("a position needs x, y and z")),
    }
}

fn coordinate(table: &Table, name: &str) -> Result<Option<f64>> {
    match table.raw_get(name)? {
        Value::Nil => Ok(None),
        value => number(&value)
            .filter(|it| it.is_finite())
            .map(Some)
            .ok_or_else(|| Error::runtime(format!("`{name}` must be a finite number"))),
    }
}
