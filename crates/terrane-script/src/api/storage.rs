//! Reading and writing a plugin's data, and bringing what an older version wrote up to date.

use mlua::{Error, FromLua, Lua, Result, Value};
use serde::Deserialize;
use serde_json::json;
use terrane_plugins::{DataOwner, Target};
use terrane_world::Stored;

use super::convert::{Data, On, Shaped};
use super::object::{Answer, Object, with};
use crate::data::{from_data, to_data};
use crate::sandbox::Migration;

/// How many values one scan gives, by default and at most.
const PAGE: (usize, usize) = (1000, 10_000);

struct Owner(DataOwner);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Page {
    after: Option<String>,
    limit: Option<usize>,
}

pub(super) fn install(object: &Object<'_>) -> Result<()> {
    object.method("set_data", |scope, (Owner(owner), key, Data(value)): (_, String, _)| {
        scope.set_data(owner, &key, &value)
    })?;
    object.function("get_data", |lua, (owner, key): (Owner, String)| {
        let stored = with(lua, |scope| scope.data(owner.0, &key))?;
        stored.map_or(Ok(Value::Nil), |stored| upgraded(lua, &stored, owner.kind(), &key))
    })?;
    object.function(
        "scan_data",
        |lua, (owner, prefix, Shaped(Page { after, limit })): (Owner, String, _)| {
            let limit = Some(limit.unwrap_or(PAGE.0)).filter(|&limit| limit <= PAGE.1);
            let limit = limit.ok_or_else(|| {
                Error::runtime(format!(
                    "a scan gives {} values at most; go on with `after`",
                    PAGE.1
                ))
            })?;
            let list = lua.create_table()?;
            for (key, stored) in
                with(lua, |scope| scope.scan(owner.0, &prefix, after.as_deref(), limit))?
            {
                let entry = lua.create_table_from([("key", &*key)])?;
                entry.raw_set("value", upgraded(lua, &stored, owner.kind(), &key)?)?;
                entry.set_readonly(true);
                list.raw_push(entry)?;
            }
            list.set_readonly(true);
            Ok(list)
        },
    )
}

/// Stored data as the running version of the plugin expects it. The save keeps the old form until
/// the value is set again, so what is unloaded or offline needs no visit.
pub(crate) fn upgraded(lua: &Lua, stored: &Stored, kind: &str, key: &str) -> Result<Value> {
    let migration = lua.app_data_ref::<Migration>().map(|it| (it.version, it.function.clone()));
    let (value, (version, function)) =
        (from_data(lua, &stored.data())?, migration.unwrap_or((stored.version, None)));
    match function {
        _ if stored.version > version => Err(Error::runtime(format!(
            "{key:?} was stored as data version {}, and this code knows only up to {version}",
            stored.version
        ))),
        Some(migrate) if stored.version < version => {
            let kept = Answer(json!({ "kind": kind, "key": key }));
            from_data(lua, &to_data(&migrate.call((value, stored.version, kept))?)?)
        }
        _ => Ok(value),
    }
}

impl Owner {
    fn kind(&self) -> &'static str {
        match self.0 {
            DataOwner::Global => "global",
            DataOwner::Chunk(_) => "chunk",
            DataOwner::Entity(Target::Player(_)) => "player",
            DataOwner::Entity(_) => "mob",
        }
    }
}

impl FromLua for Owner {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        match On::from_lua(value, lua)?.0 {
            Target::Global => Ok(Self(DataOwner::Global)),
            Target::Async => {
                Err(Error::runtime(r#"data is kept on "global", an entity or a position's chunk"#))
            }
            Target::Block(at) => Ok(Self(DataOwner::Chunk(at.chunk()))),
            entity => Ok(Self(DataOwner::Entity(entity))),
        }
    }
}
