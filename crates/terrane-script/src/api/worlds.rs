//! Listing, making, copying and removing worlds.

use std::sync::Arc;

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use serde_json::{Value as Json, json};
use terrane_plugins::{Scope, WorldChange, generator_named};
use terrane_world::{World, WorldName};

use super::convert::{Done, Shaped, Whole, expected, option, read_options};
use super::object::{Answer, Object, with};
use super::refusal::{Outcome, explain, invalid};
use crate::data::MAX_EXACT;

struct Name(WorldName);

struct Seed(i64);

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("world", |scope, ()| {
        Ok(scope.shard().world_name(scope.world()).short().to_owned())
    })?;
    ctx.method("worlds", |scope, ()| {
        Ok(Answer(scope.shard().worlds().iter().map(|world| world_data(world)).collect()))
    })?;
    ctx.method("get_world", |scope, name: String| {
        Ok(scope.shard().world_named(&name).ok().map(|world| Answer(world_data(&world))))
    })?;
    ctx.function("create_world", |lua, (Name(name), options): (_, Value)| {
        let options =
            read_options(lua, options, &["generator", "seed", "temporary", "done", "args"])?;
        let generator = match option::<String>(&options, "generator")? {
            Some(name) => Some(generator_named(&name).map_err(Error::runtime)?),
            None => None,
        };
        let seed = option::<Seed>(&options, "seed")?.map(|it| it.0);
        let is_temporary = is_temporary(&options)?;
        request(lua, WorldChange::Create { name, generator, seed, is_temporary }, &options)
    })?;
    ctx.function("copy_world", |lua, (Name(from), Name(name), options): (_, _, Value)| {
        let options = read_options(lua, options, &["temporary", "done", "args"])?;
        let is_temporary = is_temporary(&options)?;
        request(lua, WorldChange::Copy { from, name, is_temporary }, &options)
    })?;
    ctx.function("remove_world", |lua, (Name(name), options): (_, Value)| {
        let options = read_options(lua, options, &["done", "args"])?;
        request(lua, WorldChange::Remove(name), &options)
    })
}

/// With no name it is the context's world. An unknown one is an error even in a transaction, which
/// an unmet need would only end.
pub(super) fn world_named(scope: &Scope<'_>, name: Option<&str>) -> Outcome<Arc<World>> {
    scope.world_named(name).map_err(|refusal| invalid(explain(&refusal)))
}

fn world_data(world: &World) -> Json {
    let height = world.dimension.height;
    json!({
        "name": world.name.short(),
        "generator": world.generator.kind().name(),
        "temporary": world.is_temporary,
        "min_y": height.min_y,
        "max_y": height.max_y(),
    })
}

fn is_temporary(options: &Table) -> Result<bool> {
    Ok(option::<Shaped<bool>>(options, "temporary")?.is_some_and(|it| it.0))
}

fn request(lua: &Lua, change: WorldChange, options: &Table) -> Result<()> {
    let done = Done::of(options)?;
    with(lua, |scope| scope.change_worlds(change, done.task()))
}

impl FromLua for Name {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let Value::String(name) = value else { return Err(expected("a world's name", &value)) };
        name.to_string_lossy().parse().map(Self).map_err(Error::runtime)
    }
}

impl FromLua for Seed {
    /// A Luau number cannot hold every seed, so a string of digits will do too.
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let seed = match value {
            Value::String(digits) => digits.to_string_lossy().parse().ok(),
            number => {
                let Whole(seed) = Whole::<i64>::from_lua(number, lua)?;
                (seed.unsigned_abs() <= MAX_EXACT).then_some(seed)
            }
        };
        seed.map(Self).ok_or_else(|| {
            Error::runtime(
                "a seed is a whole number of 64 bits, given as a string if it is beyond 2^53",
            )
        })
    }
}
