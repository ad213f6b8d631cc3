//! `experience` and `xp`.

use terrane_rules::operations::{EntityOperation, ExperienceChange};
use terrane_server::EntityContext;
use terrane_world::{EntityMut, Experience};

use crate::arguments::selector::{Selector, player, players};
use crate::arguments::{Argument, integer};
use crate::call::{Call, count};
use crate::feedback::{Result, Who};
use crate::grammar::{Node, argument, level, literal};

const TARGETS: Argument<Selector> = players("target");
const TARGET: Argument<Selector> = player("target");
const CHANGE: Argument<i32> = integer("amount", None);
const AMOUNT: Argument<i32> = integer("amount", Some(0));

#[derive(Clone, Copy)]
enum Unit {
    Points,
    Levels,
}

pub(super) fn grammar() -> [Node; 2] {
    let units = [("points", Unit::Points), ("levels", Unit::Levels)];
    let adding = argument(CHANGE)
        .runs(|call| add(call, Unit::Points))
        .then_each(units.map(|(word, unit)| literal(word).runs(move |call| add(call, unit))));
    let setting = argument(AMOUNT)
        .runs(|call| set(call, Unit::Points))
        .then_each(units.map(|(word, unit)| literal(word).runs(move |call| set(call, unit))));
    let queries = units.map(|(word, unit)| literal(word).runs(move |call| query(call, unit)));
    [
        literal("experience").then_each([
            literal("add").then(argument(TARGETS).then(adding)),
            literal("set").then(argument(TARGETS).then(setting)),
            literal("query").then(argument(TARGET).then_each(queries)),
        ]),
        literal("xp").continues_as("experience"),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

async fn add(call: Call, unit: Unit) -> Result<i32> {
    let amount = *call.get(CHANGE);
    let change = match unit {
        Unit::Points => ExperienceChange::AddPoints(amount),
        Unit::Levels => ExperienceChange::AddLevels(amount),
    };
    let (who, changed) = apply(&call, change).await?;
    call.announce(match (unit, who) {
        (Unit::Points, Who::One(name)) => {
            tr!("commands.experience.add.points.success.single", amount, name)
        }
        (Unit::Points, Who::Many(n)) => {
            tr!("commands.experience.add.points.success.multiple", amount, n)
        }
        (Unit::Levels, Who::One(name)) => {
            tr!("commands.experience.add.levels.success.single", amount, name)
        }
        (Unit::Levels, Who::Many(n)) => {
            tr!("commands.experience.add.levels.success.multiple", amount, n)
        }
    });
    Ok(changed)
}

async fn set(call: Call, unit: Unit) -> Result<i32> {
    let amount = *call.get(AMOUNT);
    let change = match unit {
        Unit::Points => ExperienceChange::SetPoints(amount),
        Unit::Levels => ExperienceChange::SetLevel(amount),
    };
    let (who, changed) = apply(&call, change).await?;
    call.announce(match (unit, who) {
        (_, Who::Many(0)) => return Err(tr!("commands.experience.set.points.invalid").into()),
        (Unit::Points, Who::One(name)) => {
            tr!("commands.experience.set.points.success.single", amount, name)
        }
        (Unit::Points, Who::Many(n)) => {
            tr!("commands.experience.set.points.success.multiple", amount, n)
        }
        (Unit::Levels, Who::One(name)) => {
            tr!("commands.experience.set.levels.success.single", amount, name)
        }
        (Unit::Levels, Who::Many(n)) => {
            tr!("commands.experience.set.levels.success.multiple", amount, n)
        }
    });
    Ok(changed)
}

async fn query(call: Call, unit: Unit) -> Result<i32> {
    let target = call.players(call.get(TARGET)).await?[0].entity();
    let experience = call.global().with_entity(&target, experience_of).await?;
    let Experience { level, points, .. } = experience;
    let name = call.name_of(&target);
    let (line, result) = match unit {
        Unit::Points => (tr!("commands.experience.query.points", name, points), points),
        Unit::Levels => (tr!("commands.experience.query.levels", name, level), level),
    };
    call.reply(line);
    Ok(result)
}

fn experience_of(context: &mut EntityContext<'_, '_>) -> Experience {
    match context.entity() {
        EntityMut::Player(player) => player.state.experience,
        EntityMut::Other(_) => Experience::default(),
    }
}

/// Makes the change to each target, and says who was changed and how many they are.
async fn apply(call: &Call, change: ExperienceChange) -> Result<(Who, i32)> {
    let targets = call.player_entities(Some(call.get(TARGETS))).await?;
    let mut outcomes = call.operate_on(&targets, EntityOperation::ChangeExperience(change)).await?;
    outcomes.retain(|&(_, changed)| changed > 0);
    Ok((Who::of(&outcomes, |(player, _)| call.name_of(player)), count(outcomes.len())))
}
