//! Asking other plugins: their services, their handlers of this plugin's events, and their guards.

use mlua::Result;
use terrane_plugins::guarded_action;

use super::convert::{Data, Who};
use super::object::{Answer, Object};
use super::position::Place;
use super::refusal::invalid;

pub(super) fn install(object: &Object<'_>) -> Result<()> {
    object.method("call", |scope, (name, Data(args)): (String, _)| {
        scope.call(&name, &args).map(Answer)
    })?;
    object.method("can_call", |scope, name: String| Ok(scope.can_call(&name)))?;
    object.method("emit", |scope, (name, Data(data)): (String, _)| {
        let (is_allowed, data) = scope.emit(&name, &data)?;
        Ok((is_allowed, Answer(data)))
    })
}

pub(super) fn install_questions(ctx: &Object<'_>) -> Result<()> {
    ctx.method(
        "may",
        |scope, (Who(player), action, Place(at, _), block): (_, String, _, Option<String>)| {
            let block = block.map(|it| it.parse()).transpose().map_err(invalid)?;
            scope.may(player, guarded_action(&action)?, at.block(), block)
        },
    )
}
