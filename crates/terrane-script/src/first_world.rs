//! Positions in the first world have their `world` in a metatable, and not among their keys.
//!
//! A plugin that knows only one world may loop over a position: to round its numbers, to make a key
//! of it, or to compare it with one that it has stored or been configured with. In the first world
//! such a loop sees only numbers. Reading `world`, `table.clone` and storing all keep the name.

use mlua::{Lua, Result, Table};
use serde_json::{Map, Value as Json};

pub(crate) const NAME: &str = "overworld";

/// The name of the metatable in a VM's registry, and the key that tells it from a script's own.
const MARK: &str = "first_world_position";

/// Whether these fields are a position in the first world, and nothing more.
pub(crate) fn is_position(fields: &Map<String, Json>) -> bool {
    let belongs = |(key, value): (&String, &Json)| match key.as_str() {
        "world" => value == NAME,
        "x" | "y" | "z" | "yaw" | "pitch" => value.is_number(),
        _ => false,
    };
    ["world", "x", "y", "z"].iter().all(|&key| fields.contains_key(key))
        && fields.iter().all(belongs)
}

/// Puts a table that has no `world` of its own in the first world.
pub(crate) fn mark(lua: &Lua, position: &Table) -> Result<()> {
    let metatable = match lua.named_registry_value::<Option<Table>>(MARK)? {
        Some(metatable) => metatable,
        None => create_metatable(lua)?,
    };
    position.set_metatable(Some(metatable))
}

pub(crate) fn is_marked(table: &Table) -> bool {
    table.metatable().is_some_and(|metatable| metatable.raw_get(MARK).unwrap_or(false))
}

fn create_metatable(lua: &Lua) -> Result<Table> {
    let defaults = lua.create_table_from([("world", NAME)])?;
    defaults.set_readonly(true);
    let metatable = lua.create_table_from([("__index", defaults)])?;
    metatable.raw_set(MARK, true)?;
    metatable.set_readonly(true);
    lua.set_named_registry_value(MARK, &metatable)?;
    Ok(metatable)
}
