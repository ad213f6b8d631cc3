//! The objects that callbacks get. `terrane.d.luau` has their types, and a test keeps the two in step.

mod atomic;
mod call;
mod calling;
mod convert;
mod dialogs;
mod editing;
mod entities;
mod event;
mod http;
mod items;
mod messages;
mod object;
mod players;
mod position;
mod refusal;
mod scores;
mod stacks;
mod storage;
mod structure;
mod tasks;
mod terrain;
mod worlds;

use mlua::{IntoLua, Lua, Result, Value};
use serde_json::Value as Json;
use terrane_plugins::{Scope, ScopeKind, Target, entity_data};

use self::object::{Answer, Object};
pub(crate) use self::storage::upgraded;
#[cfg(test)]
pub(crate) use self::{atomic::TX, tasks::OPTIONS as SCHEDULE_OPTIONS};

/// One of each to a VM. They hold nothing, and reach the running callback's state when used.
pub(crate) struct Objects {
    pub(crate) ctx: Value,
    pub(crate) event: Value,
    pub(crate) call: Value,
}

/// Runs before the globals are frozen. Any other table that scripts can reach must be frozen here.
pub(crate) fn install(lua: &Lua) -> Result<Objects> {
    let (ctx, tx, board) =
        (Object::new(lua, "ctx")?, Object::new(lua, "tx")?, Object::new(lua, "ctx.scoreboard")?);
    for object in [&ctx, &tx] {
        tasks::install(object)?;
        storage::install(object)?;
        items::install(object)?;
        calling::install(object)?;
        editing::install(object)?;
    }
    calling::install_questions(&ctx)?;
    scores::install_in_transaction(&tx)?;
    scores::install(&board)?;
    structure::install(&board)?;
    tasks::install_clocks(&ctx)?;
    terrain::install(&ctx)?;
    worlds::install(&ctx)?;
    entities::install(&ctx)?;
    items::install_outside_transaction(&ctx)?;
    messages::install(&ctx)?;
    players::install(&ctx)?;
    dialogs::install(&ctx)?;
    http::install(&ctx)?;
    atomic::install(lua, &ctx, tx)?;
    ctx.constant("scoreboard", board.finish(|_, _| Ok(None))?)?;

    let ctx = ctx.finish(|lua, field| {
        let data = object::with(lua, |scope| Ok(context_field(scope, field)))?;
        data.map(|data| Answer(data).into_lua(lua)).transpose()
    })?;
    Ok(Objects { ctx, event: event::install(lua)?, call: call::install(lua)? })
}

/// This is `None` if `ctx` has no such field.
fn context_field(scope: &mut Scope<'_>, field: &str) -> Option<Json> {
    let shard = scope.shard();
    Some(match (field, scope.subject()) {
        ("kind", _) => match scope.kind() {
            ScopeKind::Global => "global".into(),
            ScopeKind::Region => "region".into(),
            ScopeKind::Async => "async".into(),
        },
        ("entity", subject) => scope.entity(subject).map(|it| entity_data(shard, &it)).into(),
        ("position", Target::Block(at)) => position::block_data(shard, at),
        ("position", subject) => {
            scope.entity(subject).map(|it| entity_data(shard, &it)["position"].take()).into()
        }
        _ => return None,
    })
}
