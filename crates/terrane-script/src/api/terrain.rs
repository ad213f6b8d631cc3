//! Blocks.

use mlua::Result;
use terrane_data::BlockState;

use super::object::{Answer, Object};
use super::position::Place;
use super::refusal::invalid;

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("get_block", |scope, Place(at, _)| {
        scope.block(at.block()).map(|state| (state.block().name(), properties(state)))
    })?;
    ctx.method("set_block", |scope, (Place(at, _), block): (_, String)| {
        scope.set_block(at.block(), block.parse().map_err(invalid)?)
    })
}

pub(super) fn properties(state: BlockState) -> Answer {
    Answer(state.properties().collect())
}
