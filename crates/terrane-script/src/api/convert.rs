//! What scripts pass, as the server's types.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};
use terrane_data::{Text, Uuid};
use terrane_plugins::Target;

use super::object::with;
use super::position::column;
use super::refusal::invalid;
use crate::data::{to_data, type_name};

/// Any plain data.
pub(super) struct Data(pub(super) Json);

/// Plain data of a known shape. A misspelt key is an error.
pub(super) struct Shaped<T>(pub(super) T);

/// A string as it is, or a text component.
pub(super) struct Words(pub(super) Text);

/// A number with no fraction, which is never cut or wrapped to fit.
pub(super) struct Whole<T>(pub(super) T);

/// An entity, or `{ player = id }`.
pub(super) struct Who(pub(super) Target);

/// The options `done` and `args`: the task that hears of something that takes a while.
pub(super) struct Done(Option<String>, Json);
/// Where a task can run.
pub(super) struct On(pub(super) Target);

impl FromLua for Data {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        to_data(&value).map(Self)
    }
}

impl<T: DeserializeOwned> FromLua for Shaped<T> {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let data = if value.is_nil() { json!({}) } else { to_data(&value)? };
        serde_json::from_value(data).map(Self).map_err(Error::runtime)
    }
}

impl FromLua for Words {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        Self::deserialize(to_data(&value)?).map_err(Error::runtime)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        match Json::deserialize(from)? {
            Json::Null => Err(serde::de::Error::custom("expected text, got nil")),
            Json::Number(number) => Ok(Self(Text::literal(number.to_string()))),
            data => Text::from_json(&data).map(Self).map_err(serde::de::Error::custom),
        }
    }
}

impl<T: TryFrom<i64>> FromLua for Whole<T> {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let number = number(&value).ok_or_else(|| expected("a whole number", &value))?;
        let whole =
            (number.fract() == 0.0).then_some(number as i64).and_then(|it| T::try_from(it).ok());
        whole
            .map(Self)
            .ok_or_else(|| Error::runtime(format!("{number} is not a whole number in range")))
    }
}

impl FromLua for Who {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let entity = value.as_table().map(|table| entity(table, lua)).transpose()?.flatten();
        entity.map(Self).ok_or_else(|| expected("an entity, or { player = id }", &value))
    }
}

impl FromLua for On {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        match &value {
            Value::String(name) if name == "global" => Ok(Self(Target::Global)),
            Value::String(name) if name == "async" => Ok(Self(Target::Async)),
            Value::Table(table) => match entity(table, lua)? {
                Some(entity) => Ok(Self(entity)),
                None => Ok(Self(Target::Block(column(table, lua)?))),
            },
            _ => Err(expected(
                r#""global", "async", a position, an entity or { player = id }"#,
                &value,
            )),
        }
    }
}

impl Done {
    pub(super) fn of(options: &Table) -> Result<Self> {
        let task = option::<String>(options, "done")?;
        let args = option::<Data>(options, "args")?.map_or(Json::Null, |it| it.0);
        if task.is_none() && !args.is_null() {
            return Err(Error::runtime("`args` needs `done`, the task that gets them"));
        }
        Ok(Self(task, args))
    }

    pub(super) fn task(&self) -> Option<(&str, &Json)> {
        Some((self.0.as_deref()?, &self.1))
    }
}

/// A table of options that may be left out.
pub(super) fn read_options(lua: &Lua, options: Value, known: &[&str]) -> Result<Table> {
    match options {
        Value::Nil => lua.create_table(),
        Value::Table(table) => check_keys(&table, known).map(|()| table),
        other => Err(expected("a table of options", &other)),
    }
}

pub(super) fn expected(what: &str, value: &Value) -> Error {
    Error::runtime(format!("expected {what}, got {}", type_name(value)))
}

/// Refuses a key that is not among `known`, so that a misspelt option is not silently left out.
pub(super) fn check_keys(table: &Table, known: &[&str]) -> Result<()> {
    table.for_each(|key: Value, _: Value| match key.as_string() {
        Some(key) if known.iter().any(|known| key == known) => Ok(()),
        _ => Err(Error::runtime(format!(
            "there is no option `{}`; there are {}",
            key.to_string()?,
            known.join(", ")
        ))),
    })
}

/// One option, with its name in any error.
pub(super) fn option<T: FromLua>(table: &Table, name: &str) -> Result<Option<T>> {
    mlua::ErrorContext::context(table.raw_get(name), format!("`{name}`"))
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|it| it as f64))
}

/// `None` if the table does not try to be one.
fn entity(table: &Table, lua: &Lua) -> Result<Option<Target>> {
    if let Some(player) = option::<String>(table, "player")? {
        let by_name = |_| {
            with(lua, |scope| {
                let unknown = || invalid(format!("no player named {player:?} has joined"));
                scope.plugins().access.player_id(scope.shard(), &player).ok_or_else(unknown)
            })
        };
        return Ok(Some(Target::Player(Uuid::try_parse(&player).or_else(by_name)?)));
    }
    let Some(kind) = option::<String>(table, "type")? else { return Ok(None) };
    let id = option::<String>(table, "id")?.and_then(|id| Uuid::try_parse(&id).ok());
    match (kind.as_str(), id) {
        ("console", _) => {
            Err(Error::runtime("the console is not an entity; see whether `call.player` is nil"))
        }
        ("player", Some(id)) => Ok(Some(Target::Player(id))),
        (_, Some(id)) => Ok(Some(Target::Mob(id))),
        (_, None) => Err(Error::runtime("an entity needs its `id`")),
    }
}
