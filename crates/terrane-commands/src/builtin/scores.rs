//! `scoreboard players`.
//!
//! Scores belong to no region, so once the holders are known all of this runs on the global tick.

use terrane_data::Text;
use terrane_scoreboard::{Criterion, NumberFormat, Operands, Operation};

use super::objectives::with_number_formats;
use crate::arguments::scoreboard::{Holders, holder, holders, objective, operation};
use crate::arguments::text::component;
use crate::arguments::{Argument, integer};
use crate::call::{Call, count};
use crate::feedback::{Result, Who, sorted_list};
use crate::grammar::{Node, argument, literal};
use crate::holder::{Holder, objective_label};

const TARGET: Argument<Holders> = holder("target");
const TARGETS: Argument<Holders> = holders("targets");
const OBJECTIVE: Argument<String> = objective("objective");
const SCORE: Argument<i32> = integer("score", None);
const AMOUNT: Argument<i32> = integer("score", Some(0));
const NAME: Argument<Text> = component("name");
const TARGET_OBJECTIVE: Argument<String> = objective("targetObjective");
const OPERATION: Argument<Operation> = operation("operation");
const SOURCES: Argument<Holders> = holders("source");
const SOURCE_OBJECTIVE: Argument<String> = objective("sourceObjective");

pub(super) fn grammar() -> Node {
    let for_targets = |word, objective| literal(word).then(argument(TARGETS).then(objective));
    let name = argument(OBJECTIVE).runs(set_name).then(argument(NAME).runs(set_name));
    let format = with_number_formats(argument(OBJECTIVE), set_number_format);
    let sources = argument(SOURCES).then(argument(SOURCE_OBJECTIVE).runs(operate));
    literal("players").then_each([
        literal("list").runs(list_holders).then(argument(TARGET).runs(list_scores)),
        for_targets("set", argument(OBJECTIVE).then(argument(SCORE).runs(set))),
        literal("get").then(argument(TARGET).then(argument(OBJECTIVE).runs(get))),
        for_targets("add", argument(OBJECTIVE).then(argument(AMOUNT).runs(add))),
        for_targets("remove", argument(OBJECTIVE).then(argument(AMOUNT).runs(remove))),
        literal("reset")
            .then(argument(TARGETS).runs(reset_all).then(argument(OBJECTIVE).runs(reset))),
        for_targets("enable", argument(OBJECTIVE).runs(enable)),
        literal("display")
            .then(for_targets("name", name))
            .then(for_targets("numberformat", format)),
        for_targets(
            "operation",
            argument(TARGET_OBJECTIVE).then(argument(OPERATION).then(sources)),
        ),
    ])
}

async fn list_holders(call: Call) -> Result<i32> {
    let names = call.board().holders();
    call.reply(match names.len() {
        0 => tr!("commands.scoreboard.players.list.empty"),
        total => {
            let names = sorted_list(names.iter().cloned());
            tr!("commands.scoreboard.players.list.success", total, names)
        }
    });
    Ok(count(names.len()))
}

async fn list_scores(call: Call) -> Result<i32> {
    let holder = call.holder(call.get(TARGET)).await?;
    let scores = call.board().scores_of(&holder.name);
    call.reply(match scores.len() {
        0 => tr!("commands.scoreboard.players.list.entity.empty", holder.label()),
        total => tr!("commands.scoreboard.players.list.entity.success", holder.label(), total),
    });
    for (objective, score) in &scores {
        let label = objective_label(objective);
        call.reply(tr!("commands.scoreboard.players.list.entity.entry", label, score.value));
    }
    Ok(count(scores.len()))
}

async fn get(call: Call) -> Result<i32> {
    let (holder, name) = (call.holder(call.get(TARGET)).await?, call.get(OBJECTIVE));
    let label = objective_label(&*call.objective(name)?);
    let value = (call.board().get(&holder.name, name)?)
        .ok_or_else(|| tr!("commands.scoreboard.players.get.null", name, holder.label()))?;
    call.reply(tr!("commands.scoreboard.players.get.success", holder.label(), value, label));
    Ok(value)
}

async fn set(call: Call) -> Result<i32> {
    let value = *call.get(SCORE);
    let (who, label, sum) =
        each(&call, |holder, objective| call.board().set(holder, objective, value).map(|()| value))
            .await?;
    call.announce(match who {
        Who::One(name) => tr!("commands.scoreboard.players.set.success.single", label, name, value),
        Who::Many(n) => tr!("commands.scoreboard.players.set.success.multiple", label, n, value),
    });
    Ok(sum)
}

async fn add(call: Call) -> Result<i32> {
    let by = *call.get(AMOUNT);
    let (who, label, sum) =
        each(&call, |holder, objective| call.board().add(holder, objective, by)).await?;
    call.announce(match who {
        Who::One(name) => {
            tr!("commands.scoreboard.players.add.success.single", by, label, name, sum)
        }
        Who::Many(n) => tr!("commands.scoreboard.players.add.success.multiple", by, label, n),
    });
    Ok(sum)
}

async fn remove(call: Call) -> Result<i32> {
    let by = *call.get(AMOUNT);
    let (who, label, sum) =
        each(&call, |holder, objective| call.board().add(holder, objective, -by)).await?;
    call.announce(match who {
        Who::One(name) => {
            tr!("commands.scoreboard.players.remove.success.single", by, label, name, sum)
        }
        Who::Many(n) => tr!("commands.scoreboard.players.remove.success.multiple", by, label, n),
    });
    Ok(sum)
}

async fn reset(call: Call) -> Result<i32> {
    let (who, label, holders) =
        each(&call, |holder, objective| call.board().reset(&holder.name, objective).map(|_| 1))
            .await?;
    call.announce(match who {
        Who::One(name) => tr!("commands.scoreboard.players.reset.specific.single", label, name),
        Who::Many(n) => tr!("commands.scoreboard.players.reset.specific.multiple", label, n),
    });
    Ok(holders)
}

async fn reset_all(call: Call) -> Result<i32> {
    let holders = call.holders(call.get(TARGETS)).await?;
    for holder in &holders {
        call.board().reset_all(&holder.name);
        call.pace().await;
    }
    call.announce(match Who::of(&holders, Holder::label) {
        Who::One(name) => tr!("commands.scoreboard.players.reset.all.single", name),
        Who::Many(n) => tr!("commands.scoreboard.players.reset.all.multiple", n),
    });
    Ok(count(holders.len()))
}

async fn enable(call: Call) -> Result<i32> {
    if call.objective(call.get(OBJECTIVE))?.criterion != Criterion::Trigger {
        return Err(tr!("commands.scoreboard.players.enable.invalid").into());
    }
    let (who, label, enabled) = each(&call, |holder, objective| {
        call.board().enable_trigger(&holder.name, objective).map(i32::from)
    })
    .await?;
    call.announce(match who {
        _ if enabled == 0 => return Err(tr!("commands.scoreboard.players.enable.failed").into()),
        Who::One(name) => tr!("commands.scoreboard.players.enable.success.single", label, name),
        Who::Many(n) => tr!("commands.scoreboard.players.enable.success.multiple", label, n),
    });
    Ok(enabled)
}

async fn set_name(call: Call) -> Result<i32> {
    let text = call.optional_text(NAME).await?;
    let (who, label, holders) = each(&call, |holder, objective| {
        call.board().set_display_name(&holder.name, objective, text.clone()).map(|()| 1)
    })
    .await?;
    call.announce(match (text, who) {
        (Some(text), Who::One(name)) => {
            tr!("commands.scoreboard.players.display.name.set.success.single", text, name, label)
        }
        (Some(text), Who::Many(n)) => {
            tr!("commands.scoreboard.players.display.name.set.success.multiple", text, n, label)
        }
        (None, Who::One(name)) => {
            tr!("commands.scoreboard.players.display.name.clear.success.single", name, label)
        }
        (None, Who::Many(n)) => {
            tr!("commands.scoreboard.players.display.name.clear.success.multiple", n, label)
        }
    });
    Ok(holders)
}

async fn set_number_format(call: Call, format: Option<NumberFormat>) -> Result<i32> {
    let (who, label, holders) = each(&call, |holder, objective| {
        call.board().set_number_format(&holder.name, objective, format.clone()).map(|()| 1)
    })
    .await?;
    call.announce(match (format, who) {
        (Some(_), Who::One(name)) => {
            tr!("commands.scoreboard.players.display.numberFormat.set.success.single", name, label)
        }
        (Some(_), Who::Many(n)) => {
            tr!("commands.scoreboard.players.display.numberFormat.set.success.multiple", n, label)
        }
        (None, Who::One(name)) => {
            tr!(
                "commands.scoreboard.players.display.numberFormat.clear.success.single",
                name,
                label
            )
        }
        (None, Who::Many(n)) => {
            tr!("commands.scoreboard.players.display.numberFormat.clear.success.multiple", n, label)
        }
    });
    Ok(holders)
}

async fn operate(call: Call) -> Result<i32> {
    let targets = call.holders(call.get(TARGETS)).await?;
    let into = call.writable_objective(call.get(TARGET_OBJECTIVE))?;
    let sources = call.holders(call.get(SOURCES)).await?;
    let (operation, from) = (*call.get(OPERATION), call.get(SOURCE_OBJECTIVE));
    let target_names = Vec::from_iter(targets.iter().map(Into::into));
    let source_names = Vec::from_iter(sources.iter().map(Into::into));
    let changed = Operands { holders: &target_names, objective: &into.name };
    let read = Operands { holders: &source_names, objective: from };
    let pace = async || call.pace().await;
    let sum = call.board().operate_on_all(changed, operation, read, pace).await?;
    let label = objective_label(&into);
    call.announce(match Who::of(&targets, Holder::label) {
        Who::One(name) => {
            tr!("commands.scoreboard.players.operation.success.single", label, name, sum)
        }
        Who::Many(n) => tr!("commands.scoreboard.players.operation.success.multiple", label, n),
    });
    Ok(sum)
}

/// Calls `write` for each target. Gives who they were, the objective's label and the wrapping sum
/// of what `write` returned.
async fn each(
    call: &Call,
    write: impl Fn(&Holder, &str) -> terrane_scoreboard::Result<i32>,
) -> Result<(Who, Text, i32)> {
    let holders = call.holders(call.get(TARGETS)).await?;
    let objective = call.objective(call.get(OBJECTIVE))?;
    let mut sum = 0_i32;
    for holder in &holders {
        sum = sum.wrapping_add(write(holder, &objective.name)?);
        call.pace().await;
    }
    Ok((Who::of(&holders, Holder::label), objective_label(&objective), sum))
}
