//! Blocks in bulk.

use mlua::{Error, Lua, Result, Table, Value};
use terrane_data::{Block, WorldId};
use terrane_plugins::Edit;
use terrane_world::BlockBox;

use super::convert::{Done, Shaped, option, read_options};
use super::object::{Object, with};
use super::position::Place;

pub(super) fn install(object: &Object<'_>) -> Result<()> {
    object.function("fill", |lua, (from, to, block, options): (Value, Value, String, Value)| {
        let options = read_options(lua, options, &["only", "undo", "done", "args"])?;
        let (world, area) = area_between(lua, &from, &to)?;
        let known = |name: String| {
            Block::from_name(&name)
                .ok_or_else(|| Error::runtime(format!("there is no block {name:?}")))
        };
        let only = match option::<Vec<String>>(&options, "only")? {
            Some(names) if names.is_empty() => return Err(Error::runtime("`only` names no block")),
            names => names.into_iter().flatten().map(known).collect::<Result<_>>()?,
        };
        let block = block.parse().map_err(Error::runtime)?;
        request(
            lua,
            Edit::Fill { world, area, block, only, undo: option(&options, "undo")? },
            &options,
        )
    })?;
    object.function("copy", |lua, (from, to, clip, options): (Value, Value, String, Value)| {
        let options = read_options(lua, options, &["origin", "done", "args"])?;
        let (world, area) = area_between(lua, &from, &to)?;
        let origin =
            option::<Place>(&options, "origin")?.map_or(area.min, |it| it.0.position.block());
        request(lua, Edit::Copy { world, area, origin, clip }, &options)
    })?;
    object.function("paste", |lua, (clip, Place(at, _), options): (String, _, Value)| {
        let options = read_options(lua, options, &["skip_air", "undo", "done", "args"])?;
        let skips_air = option::<Shaped<bool>>(&options, "skip_air")?.is_some_and(|it| it.0);
        request(
            lua,
            Edit::Paste { clip, at: at.block(), skips_air, undo: option(&options, "undo")? },
            &options,
        )
    })?;
    object.function("undo", |lua, (clip, options): (String, Value)| {
        let options = read_options(lua, options, &["redo", "done", "args"])?;
        request(lua, Edit::Undo { clip, redo: option(&options, "redo")? }, &options)
    })?;
    object.method("remove_clip", |scope, clip: String| scope.edit(Edit::Remove { clip }, None))?;
    object.function("save_schematic", |lua, (clip, file, options): (String, String, Value)| {
        request(lua, Edit::Save { clip, file }, &read_options(lua, options, &["done", "args"])?)
    })?;
    object.function("load_schematic", |lua, (file, clip, options): (String, String, Value)| {
        request(lua, Edit::Load { file, clip }, &read_options(lua, options, &["done", "args"])?)
    })
}

/// The second corner is in the world of the first, unless it names one.
pub(super) fn area_between(lua: &Lua, from: &Value, to: &Value) -> Result<(WorldId, BlockBox)> {
    let Place(from, _) = Place::read(from, lua, None)?;
    let Place(to, _) = Place::read(to, lua, Some(from.world))?;
    if from.world != to.world {
        return Err(Error::runtime("the two corners are in different worlds"));
    }
    Ok((from.world, BlockBox::between(from.position.block(), to.position.block())))
}

fn request(lua: &Lua, edit: Edit, options: &Table) -> Result<()> {
    let done = Done::of(options)?;
    with(lua, |scope| scope.edit(edit, done.task()))
}
