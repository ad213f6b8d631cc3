//! Single blocks, and signs.

use mlua::Result;
use serde::Deserialize;
use serde_json::json;
use terrane_data::{BlockState, Text};
use terrane_plugins::event_values::sign_lines;

use super::convert::{Shaped, Words};
use super::object::{Answer, Object};
use super::position::Place;
use super::refusal::invalid;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SignChange {
    front: Option<Side>,
    back: Option<Side>,
    waxed: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Side {
    #[serde(deserialize_with = "terrane_plugins::list")]
    lines: Vec<Words>,
    color: Option<String>,
    #[serde(default)]
    glowing: bool,
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("get_block", |scope, Place(at, _)| {
        scope.block(at.block()).map(|state| (state.block().name(), properties(state)))
    })?;
    ctx.method("get_sign", |scope, Place(at, _)| {
        let sign = scope.sign(at.block())?;
        let line = |text: &Text| text.as_plain().map_or_else(|| text.to_json(), Into::into);
        let [front, back] = sign.sides.map(|side| json!({ "lines": side.lines.each_ref().map(line), "color": side.color, "glowing": side.glows }));
        Ok(Answer(json!({ "front": front, "back": back, "waxed": sign.is_waxed })))
    })?;
    ctx.method("set_sign", |scope, (Place(at, _), Shaped(SignChange { front, back, waxed }))| {
        let mut sign = scope.sign(at.block())?;
        for (side, given) in sign.sides.iter_mut().zip([front, back]) {
            let Some(Side { lines, color, glowing }) = given else { continue };
            side.lines = sign_lines(lines.into_iter().map(|it| it.0).collect())?;
            side.color = color;
            side.glows = glowing;
        }
        sign.is_waxed = waxed.unwrap_or(sign.is_waxed);
        scope.set_sign(at.block(), sign)
    })?;
    ctx.method("set_block", |scope, (Place(at, _), block): (_, String)| {
        scope.set_block(at.block(), block.parse().map_err(invalid)?)
    })
}

pub(super) fn properties(state: BlockState) -> Answer {
    Answer(state.properties().collect())
}
