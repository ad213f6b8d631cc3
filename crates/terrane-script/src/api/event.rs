//! The `event` that handlers get. A field is made only when it is read, so a trivial handler costs
//! next to nothing.

use std::sync::Arc;

use mlua::{
    Error, FromLua, IntoLua, Lua, LuaString, MetaMethod, Result, UserData, UserDataMethods, Value,
};
use serde_json::Value as Json;
use terrane_plugins::{Scope, entity_data};
use terrane_world::{BlockLocation, Detail, EntityInfo, Event, EventKind, Stored, is_in_world};

use super::convert::{Shaped, Words};
use super::object::Answer;
use super::position::{Place, block_data, location_data};
use super::{terrain, upgraded};
use crate::current::{with_event, with_scope};

struct Current;

enum Field {
    Plain(Json),
    /// Upgrading it calls the script, which must wait until the event is no longer borrowed.
    MenuData {
        menu: Arc<str>,
        data: Stored,
    },
}

pub(super) fn install(lua: &Lua) -> Result<Value> {
    Current.into_lua(lua)
}

impl UserData for Current {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("cancel", |lua, _: Value| {
            with_event(lua, |event| {
                event.is_cancelled = event.kind.is_cancellable();
                event.is_cancelled.then_some(()).ok_or_else(|| {
                    Error::runtime(format!("{} cannot be cancelled", event.kind.name()))
                })
            })
        });
        methods.add_meta_function(MetaMethod::Index, |lua, (_, key): (Value, LuaString)| {
            let key = key.to_str()?;
            match with_event(lua, |event| field(lua, event, &key))? {
                Field::Plain(data) => Answer(data).into_lua(lua),
                Field::MenuData { menu, data } => upgraded(lua, &data, "menu", &menu),
            }
        });
        methods.add_meta_function(
            MetaMethod::NewIndex,
            |lua, (_, key, value): (Value, String, Value)| {
                with_event(lua, |event| write(lua, event, &key, value))
            },
        );
    }
}

fn field(lua: &Lua, event: &Event, key: &str) -> Result<Field> {
    if let ("data", Detail::MenuClick { menu, data, .. }) = (key, &event.detail) {
        return Ok(Field::MenuData { menu: menu.clone(), data: data.clone() });
    }
    match with_scope(lua, |scope| Ok(read(scope, event, key)))? {
        Some(data) => Ok(Field::Plain(data)),
        None => Err(Error::runtime(format!("{} has no `{key}`", event.kind.name()))),
    }
}

fn read(scope: &Scope<'_>, event: &Event, key: &str) -> Option<Json> {
    let shard = scope.shard();
    let entity = |entity: Option<&EntityInfo>| entity.map(|it| entity_data(shard, it)).into();
    let is_move = event.kind == EventKind::WorldChange;
    Some(match (key, &event.detail) {
        ("name", _) => event.kind.name().into(),
        ("is_cancelled", _) => event.is_cancelled.into(),
        ("entity", _) => entity(Some(event.entity.as_ref()?)),
        ("player", _) => entity(Some(event.entity.as_ref()?).filter(|it| it.player.is_some())),
        ("attacker", Detail::Damage { .. }) | ("killer", Detail::Death { .. }) => {
            entity(event.other.as_ref())
        }
        ("is_reload", &Detail::Start { is_reload }) => is_reload.into(),
        ("is_first", &Detail::Join { is_first }) => is_first.into(),
        ("message", Detail::Chat { message }) => message.as_str().into(),
        ("message", Detail::Death { message, .. }) => {
            message.as_ref().map(|it| it.to_json()).into()
        }
        ("position", &Detail::Block { at, .. }) => {
            block_data(shard, BlockLocation::new(scope.world(), at))
        }
        ("block", Detail::Block { state, .. }) => state.block().name().into(),
        ("properties", &Detail::Block { state, .. }) => terrain::properties(state).0,
        ("is_indirect", &Detail::Block { is_indirect, .. }) => is_indirect.into(),
        ("cause", &(Detail::Damage { cause, .. } | Detail::Death { cause, .. })) => cause.into(),
        ("amount", &Detail::Damage { amount, .. }) => amount.into(),
        ("keep_inventory", &Detail::Death { keeps_inventory, .. }) => keeps_inventory.into(),
        ("to", &Detail::Move { to }) => location_data(shard, to),
        ("menu", Detail::MenuClick { menu, .. }) => (**menu).into(),
        ("slot", Detail::MenuClick { slot, .. }) => (slot + 1).into(),
        ("is_right", &Detail::MenuClick { is_right, .. }) => is_right.into(),
        ("is_shift", &Detail::MenuClick { is_shift, .. }) => is_shift.into(),
        ("from", Detail::World { name }) if is_move => name.short().into(),
        ("world", Detail::World { name }) if !is_move => name.short().into(),
        _ => return None,
    })
}

fn write(lua: &Lua, event: &mut Event, key: &str, value: Value) -> Result<()> {
    let kind = event.kind;
    match (key, &mut event.detail) {
        ("is_cancelled", _) if kind.is_cancellable() => {
            event.is_cancelled = Shaped::from_lua(value, lua)?.0
        }
        ("message", Detail::Chat { message }) => *message = String::from_lua(value, lua)?,
        ("message", Detail::Death { message, .. }) => {
            *message = Option::<Words>::from_lua(value, lua)?.map(|it| it.0)
        }
        ("amount", Detail::Damage { amount, .. }) => *amount = Shaped::from_lua(value, lua)?.0,
        ("keep_inventory", Detail::Death { keeps_inventory, .. }) => {
            *keeps_inventory = Shaped::from_lua(value, lua)?.0
        }
        ("to", Detail::Move { to }) => {
            // A handler that changes only the coordinates must not change the world as well.
            let Place(place, _) = Place::read(&value, lua, Some(to.world))?;
            if !is_in_world(place.position) {
                return Err(Error::runtime("that position is out of this world"));
            }
            *to = place;
        }
        _ => return Err(Error::runtime(format!("`{key}` of {} cannot be changed", kind.name()))),
    }
    Ok(())
}
