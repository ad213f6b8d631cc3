//! The `event` that handlers get. A field is made only when it is read, so a trivial handler costs
//! next to nothing.

mod reading;
mod writing;

use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, LuaString, MetaMethod, Result, UserData, UserDataMethods, Value};
use serde_json::Value as Json;
use terrane_world::{Detail, Event, Stored};

use self::reading::read;
use self::writing::write;
use super::object::Answer;
use super::upgraded;
use crate::current::{with_event, with_scope};

struct Current;

enum Field {
    Plain(Json),
    Bytes(Arc<[u8]>),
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
                Field::Bytes(bytes) => lua.create_string(&*bytes).map(Value::String),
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
    if let (
        "data",
        Detail::MenuClick { menu, data, .. }
        | Detail::MenuClose { menu, data }
        | Detail::DialogAnswer { dialog: menu, data, .. },
    ) = (key, &event.detail)
    {
        return Ok(Field::MenuData { menu: menu.clone(), data: data.clone() });
    }
    if let ("data", Detail::PluginMessage { data, .. }) = (key, &event.detail) {
        return Ok(Field::Bytes(data.clone()));
    }
    match with_scope(lua, |scope| Ok(read(scope, event, key)))? {
        Some(data) => Ok(Field::Plain(data)),
        None => Err(Error::runtime(format!("{} has no `{key}`", event.name()))),
    }
}
