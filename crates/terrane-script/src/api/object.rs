//! Building a frozen table of methods, with errors that say what was meant.

use mlua::{Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};
use terrane_plugins::{RefusalKind, Scope};

use super::refusal::{Outcome, explain};
use crate::current::with_scope;
use crate::data::from_data;

pub(super) struct Object<'a> {
    lua: &'a Lua,
    name: &'static str,
    table: Table,
}

/// Plain data on its way to a script, where it is frozen.
pub(super) struct Answer(pub(super) serde_json::Value);

impl<'a> Object<'a> {
    pub(super) fn new(lua: &'a Lua, name: &'static str) -> Result<Self> {
        Ok(Self { lua, name, table: lua.create_table()? })
    }

    /// A method that acts on the context, and calls no script.
    pub(super) fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        act: impl Fn(&mut Scope<'_>, A) -> Outcome<R> + 'static,
    ) -> Result<()> {
        self.function(name, move |lua, arguments| with(lua, |scope| act(scope, arguments)))
    }

    /// A method that gets the VM.
    pub(super) fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        act: impl Fn(&Lua, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let (own, object) = (self.table.to_pointer() as usize, self.name);
        let function = self.lua.create_function(move |lua, mut arguments: MultiValue| {
            if arguments.pop_front().is_none_or(|this| this.to_pointer() as usize != own) {
                return Err(Error::runtime(format!(
                    "call it with a colon, as {object}:{name}(...)"
                )));
            } else if object == "tx" && !with(lua, |scope| Ok(scope.is_atomic()))? {
                return Err(Error::runtime("`tx` can be used only inside its ctx:atomic"));
            }
            act(lua, A::from_lua_args(arguments, 1, Some(name), lua)?)
        })?;
        self.table.raw_set(name, function)
    }

    pub(super) fn constant(&self, name: &str, value: Value) -> Result<()> {
        self.table.raw_set(name, value)
    }

    /// `field` gives the other fields, and `None` for one that there is not.
    pub(super) fn finish(
        self,
        field: impl Fn(&Lua, &str) -> Result<Option<Value>> + 'static,
    ) -> Result<Value> {
        let Self { lua, name, table } = self;
        let index = lua.create_function(move |lua, (_, key): (Value, String)| {
            field(lua, &key)?.ok_or_else(|| Error::runtime(format!("{name} has no `{key}`")))
        })?;
        let meta = lua.create_table()?;
        meta.raw_set("__index", index)?;
        meta.set_readonly(true);
        table.set_metatable(Some(meta))?;
        table.set_readonly(true);
        Ok(Value::Table(table))
    }
}

/// Inside a transaction, a need that is not met ends it, even if the script catches the error.
pub(super) fn with<R>(lua: &Lua, act: impl FnOnce(&mut Scope<'_>) -> Outcome<R>) -> Result<R> {
    with_scope(lua, |scope| {
        act(scope).map_err(|refusal| {
            if matches!(refusal.kind, RefusalKind::Unmet | RefusalKind::Conflict) {
                scope.fail_transaction(&refusal);
            }
            Error::runtime(explain(&refusal))
        })
    })
}

/// Outside a transaction, a need that is not met is an answer and no error: nothing, and why.
pub(super) fn or_why<T>(
    scope: &Scope<'_>,
    outcome: Outcome<T>,
) -> Outcome<(Option<T>, Option<String>)> {
    match outcome {
        Err(refusal) if refusal.kind == RefusalKind::Unmet && !scope.is_atomic() => {
            Ok((None, Some(explain(&refusal))))
        }
        other => other.map(|value| (Some(value), None)),
    }
}

impl IntoLua for Answer {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        from_data(lua, &self.0)
    }
}
