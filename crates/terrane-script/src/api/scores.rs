//! Scores and team membership, which any tick can change.

use mlua::{FromLua, Lua, Result, Value};
use serde::Deserialize;
use serde_json::json;
use terrane_plugins::Scope;
use terrane_scoreboard::{Action, Error, Operation};

use super::convert::{Shaped, Who, Whole, Words};
use super::messages::one_of;
use super::object::{Answer, Object, or_why, with};
use super::refusal::Outcome;
use super::structure::Format;

/// A name, or that of an entity that this context owns.
struct Holder(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bounds {
    min: Option<i32>,
    max: Option<i32>,
}

/// A holder and an objective, and then the rest.
type Args<A, B> = (Holder, String, A, B);

pub(super) fn install_in_transaction(tx: &Object<'_>) -> Result<()> {
    install_get_and_set(tx)?;
    tx.method("add", |scope, args| add(scope, args).map(drop))?;
    tx.method("reset", |scope, (Holder(holder), objective): (_, String)| {
        scope.score(&holder, &objective, Action::Set(None)).map(drop)
    })
}

pub(super) fn install(board: &Object<'_>) -> Result<()> {
    install_get_and_set(board)?;
    board.method("add", |scope, args| {
        let sum = add(scope, args);
        or_why(scope, sum)
    })?;
    board.method("reset", |scope, (Holder(holder), objective): (_, Option<String>)| {
        match objective {
            Some(objective) => {
                let score = [(&*holder, &*objective)];
                scope.change_scores(&score, |board| board.reset(&holder, &objective))??;
            }
            None => {
                let held = scope.shard().scoreboard.scores_of(&holder);
                let scores = Vec::from_iter(held.iter().map(|(it, _)| (&*holder, &*it.name)));
                scope.change_scores(&scores, |board| board.reset_all(&holder))?;
            }
        }
        Ok(())
    })?;
    board.method(
        "compare_and_set",
        |scope, (Holder(holder), objective, expected, Whole(to)): Args<Option<Whole<i32>>, _>| {
            let outcome = scope.change_scores(&[(&holder, &objective)], |board| {
                board.compare_and_set(&holder, &objective, expected.map(|it| it.0), to)
            })?;
            match outcome {
                Err(Error::Mismatch { .. }) => Ok(false),
                other => Ok(other.map(|()| true)?),
            }
        },
    )?;
    board.method("operate", |scope, (Holder(target), into, symbol, Holder(source), from): (_, String, String, _, String)| {
        let operation = one_of(&symbol, Operation::ALL, Operation::symbol)?;
        let scores = [(&*target, &*into), (&*source, &*from)];
        Ok(scope.change_scores(&scores, |board| board.operate(&target, &into, operation, &source, &from))??)
    })?;
    board.method("top", |scope, (objective, limit): (String, Option<Whole<usize>>)| {
        let rows = scope.shard().scoreboard.top(&objective, limit.map_or(10, |it| it.0))?;
        Ok(Answer(
            rows.iter()
                .map(|(holder, score)| json!({ "holder": holder, "score": score }))
                .collect(),
        ))
    })?;
    board.method("scores_of", |scope, Holder(holder)| {
        Ok(Answer(
            scope
                .shard()
                .scoreboard
                .scores_of(&holder)
                .iter()
                .map(|(it, score)| (&*it.name, score.value))
                .collect(),
        ))
    })?;
    board.method("enable_trigger", |scope, (Holder(holder), objective): (_, String)| {
        Ok(scope.scoreboard()?.enable_trigger(&holder, &objective)?)
    })?;
    board.method(
        "set_score_name",
        |scope, (Holder(holder), objective, name): (_, String, Option<Words>)| {
            Ok(scope.scoreboard()?.set_display_name(&holder, &objective, name.map(|it| it.0))?)
        },
    )?;
    board.method(
        "set_score_format",
        |scope, (Holder(holder), objective, Shaped(format)): (_, String, Shaped<Format>)| {
            Ok(scope.scoreboard()?.set_number_format(&holder, &objective, format.restore()?)?)
        },
    )?;
    board.method("team_of", |scope, Holder(holder)| {
        Ok(scope.shard().scoreboard.team_of(&holder).map(|it| it.name.to_string()))
    })?;
    board.method("members", |scope, team: String| {
        let board = &scope.shard().scoreboard;
        board.structure().team(&team)?;
        let mut members: Vec<_> =
            board.membership().members(&team).map(|it| it.to_string()).collect();
        members.sort_unstable();
        Ok(Answer(members.into()))
    })?;
    board.method("join", |scope, (Holder(holder), team): (_, String)| {
        Ok(scope.scoreboard()?.join(&holder, &team)?)
    })?;
    board.method("leave", |scope, Holder(holder)| {
        Ok(scope.scoreboard()?.leave(&holder).map(|it| it.to_string()))
    })
}

fn install_get_and_set(object: &Object<'_>) -> Result<()> {
    object.method("get", |scope, (Holder(holder), objective): (_, String)| {
        scope.score(&holder, &objective, Action::Read)
    })?;
    object.method("set", |scope, (Holder(holder), objective, Whole(to)): (_, String, _)| {
        scope.score(&holder, &objective, Action::Set(Some(to))).map(drop)
    })
}

/// Unlike the command it never wraps, because a wrapped balance is worse than a refusal.
fn add(
    scope: &mut Scope<'_>,
    (Holder(holder), objective, Whole(amount), Shaped(bounds)): Args<Whole<i32>, Shaped<Bounds>>,
) -> Outcome<i32> {
    let bounds = bounds.min.unwrap_or(i32::MIN)..=bounds.max.unwrap_or(i32::MAX);
    Ok(scope.score(&holder, &objective, Action::Add(amount, bounds))?.unwrap_or_default())
}

impl FromLua for Holder {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        if value.is_table() {
            let Who(entity) = Who::from_lua(value, lua)?;
            return with(lua, |scope| scope.holder(entity)).map(Self);
        }
        String::from_lua(value, lua).map(Self)
    }
}
