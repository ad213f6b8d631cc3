//! The `call` that commands get.

use mlua::{Error, IntoLua, Lua, Result, Value};
use serde_json::{Value as Json, json};
use terrane_data::Uuid;
use terrane_plugins::{Invocation, Scope, entity_data};
use terrane_world::BlockLocation;

use super::convert::Words;
use super::object::{Answer, Object, with};
use super::position::block_data;
use super::refusal::Outcome;
use crate::current::{with_invocation, with_scope};

const MAX_REPLIES: usize = 1000;

pub(super) fn install(lua: &Lua) -> Result<Value> {
    let call = Object::new(lua, "call")?;
    call.function("reply", |lua, Words(text)| {
        with_invocation(lua, |call| {
            if call.replies.len() == MAX_REPLIES {
                return Err(Error::runtime(format!(
                    "a command can reply {MAX_REPLIES} times at most"
                )));
            } else if with_scope(lua, |scope| Ok(scope.is_atomic()))? {
                return Err(Error::runtime(
                    "reply after ctx:atomic, whose body may run again or fail",
                ));
            }
            call.replies.push(text);
            Ok(())
        })
    })?;
    call.finish(|lua, field| {
        let data = with_invocation(lua, |call| with(lua, |scope| read(scope, call, field)))?;
        data.map(|data| Answer(data).into_lua(lua)).transpose()
    })
}

/// This is `None` if `call` has no such field.
fn read(scope: &Scope<'_>, call: &Invocation, field: &str) -> Outcome<Option<Json>> {
    Ok(Some(match (field, &call.sender) {
        ("sender", None) => console(scope)?,
        ("sender", Some(sender)) => entity_data(scope.shard(), sender),
        ("player", Some(sender)) if sender.player.is_some() => entity_data(scope.shard(), sender),
        ("player", _) => Json::Null,
        ("args", _) => call.args.clone().into(),
        _ => return Ok(None),
    }))
}

/// The console stands at the spawn of the world that the command runs in.
fn console(scope: &Scope<'_>) -> Outcome<Json> {
    let world = scope.world_named(None)?;
    let position = block_data(scope.shard(), BlockLocation::new(world.id, world.spawn().position));
    Ok(
        json!({ "id": Uuid::nil(), "type": "console", "name": "Server", "position": position, "tags": [] }),
    )
}
