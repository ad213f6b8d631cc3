//! `execute`: subcommands that change who runs a command, where, whether, and where its result goes.

use std::cmp::Ordering;
use std::sync::Arc;

use terrane_data::Vec3;
use terrane_rules::BlockPredicate;
use terrane_world::{EntityRef, World, WorldName};

use super::blocks::block_at;
use super::bossbar;
use crate::arguments::Argument;
use crate::arguments::block::block_predicate;
use crate::arguments::coordinates::{Coordinates, block_position, point};
use crate::arguments::range::{Range, int_range};
use crate::arguments::scoreboard::{Holders, holder, holders, objective};
use crate::arguments::selector::{Selector, entities};
use crate::arguments::world::world;
use crate::call::{Call, count};
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};
use crate::source::Source;
use crate::store::{BarField, Place, Store};

const TARGETS: Argument<Selector> = entities("targets");
const ENTITIES: Argument<Selector> = entities("entities");
const DIMENSION: Argument<WorldName> = world("dimension");
const POINT: Argument<Coordinates> = point("pos");
const BLOCK_POSITION: Argument<Coordinates> = block_position("pos");
const BLOCK: Argument<BlockPredicate> = block_predicate("block");
const TARGET: Argument<Holders> = holder("target");
const TARGET_OBJECTIVE: Argument<String> = objective("targetObjective");
const SOURCE: Argument<Holders> = holder("source");
const SOURCE_OBJECTIVE: Argument<String> = objective("sourceObjective");
const RANGE: Argument<Range<i32>> = int_range("range");
const HOLDERS: Argument<Holders> = holders("targets");
const OBJECTIVE: Argument<String> = objective("objective");

type Comparison = fn(Ordering) -> bool;

const COMPARISONS: [(&str, Comparison); 5] = [
    ("<", Ordering::is_lt),
    ("<=", Ordering::is_le),
    ("=", Ordering::is_eq),
    (">", Ordering::is_gt),
    (">=", Ordering::is_ge),
];

pub(super) fn grammar() -> Node {
    let positioned = literal("positioned")
        .then(argument(POINT).continues_as("execute").adjusts(position))
        .then(for_each("as", |source, entity| source.position = entity.info.pose.position));
    let stores = [("result", true), ("success", false)].map(|(word, wants_result)| {
        let objective = argument(OBJECTIVE)
            .continues_as("execute")
            .adjusts(move |call| store_in_scores(call, wants_result));
        let field = |word, field: BarField| {
            literal(word)
                .continues_as("execute")
                .adjusts(move |call| store_in_bar(call, field, wants_result))
        };
        let fields = [field("value", |bar| &mut bar.value), field("max", |bar| &mut bar.max)];
        literal(word)
            .then(literal("score").then(argument(HOLDERS).then(objective)))
            .then(literal("bossbar").then(argument(bossbar::ID).then_each(fields)))
    });
    literal("execute").requires(level::GAME_MASTER).then_each([
        literal("run").continues_with_any(),
        conditions("if", true),
        conditions("unless", false),
        for_each("as", |source, entity| source.executor = Some(entity)),
        for_each("at", |source, entity| {
            source.world = entity.info.world;
            source.position = entity.info.pose.position;
            source.rotation = entity.info.pose.rotation;
        }),
        literal("in").then(argument(DIMENSION).continues_as("execute").adjusts(enter_world)),
        literal("store").then_each(stores),
        positioned,
    ])
}

/// A subcommand that makes one changed source for each of its targets.
fn for_each(word: &str, change: fn(&mut Source, EntityRef)) -> Node {
    literal(word).then(argument(TARGETS).continues_as("execute").forks(move |call| async move {
        let fork = |entity| {
            let mut source = call.source.clone();
            change(&mut source, entity);
            source
        };
        Ok(call.select(call.get(TARGETS)).await?.into_iter().map(fork).collect())
    }))
}

async fn position(call: Call) -> Result<Source> {
    let position = call.locate(call.get(POINT));
    Ok(Source { position, ..call.source })
}

/// The position keeps its place on the map: x and z are scaled, as by a portal.
async fn enter_world(call: Call) -> Result<Source> {
    let to = named_world(&call)?;
    let scale = call.world()?.dimension.coordinate_scale / to.dimension.coordinate_scale;
    let Vec3 { x, y, z } = call.position;
    Ok(Source { world: to.id, position: Vec3::new(x * scale, y, z * scale), ..call.source })
}

fn named_world(call: &Call) -> Result<Arc<World>> {
    let name = call.get(DIMENSION);
    let found = call.shard().world_named(name.as_str());
    found.map_err(|_| tr!("argument.dimension.invalid", name).into())
}

async fn store_in_scores(mut call: Call, wants_result: bool) -> Result<Source> {
    let holders = call.holders(call.get(HOLDERS)).await?.into();
    let objective = call.writable_objective(call.get(OBJECTIVE))?.name.clone();
    call.source.stores.push(Store { place: Place::Scores { holders, objective }, wants_result });
    Ok(call.source)
}

async fn store_in_bar(mut call: Call, field: BarField, wants_result: bool) -> Result<Source> {
    bossbar::named_in(&call)?;
    let id = call.get(bossbar::ID).as_str().into();
    call.source.stores.push(Store { place: Place::BossBar { id, field }, wants_result });
    Ok(call.source)
}

#[derive(Clone, Copy)]
enum Condition {
    Block,
    Dimension,
    Entity,
    ScoreMatches,
    ScoresCompare(Comparison),
}

fn conditions(word: &str, wanted: bool) -> Node {
    let test = |node: Node, condition: Condition| {
        let filter = move |call: Call| async move {
            let holds = condition.matches(&call).await? > 0;
            Ok(Vec::from_iter((holds == wanted).then_some(call.source)))
        };
        node.continues_as("execute").forks(filter).runs(move |call| report(call, condition, wanted))
    };
    let comparisons = COMPARISONS.map(|(symbol, comparison)| {
        let last = test(argument(SOURCE_OBJECTIVE), Condition::ScoresCompare(comparison));
        literal(symbol).then(argument(SOURCE).then(last))
    });
    let score = argument(TARGET_OBJECTIVE)
        .then_each(comparisons)
        .then(literal("matches").then(test(argument(RANGE), Condition::ScoreMatches)));
    literal(word).then_each([
        literal("block")
            .then(argument(BLOCK_POSITION).then(test(argument(BLOCK), Condition::Block))),
        literal("score").then(argument(TARGET).then(score)),
        literal("dimension").then(test(argument(DIMENSION), Condition::Dimension)),
        literal("entity").then(test(argument(ENTITIES), Condition::Entity)),
    ])
}

/// Runs a condition that ends the line.
async fn report(call: Call, condition: Condition, wanted: bool) -> Result<i32> {
    let (matches, counts) =
        (condition.matches(&call).await?, matches!(condition, Condition::Entity));
    call.reply(match (wanted, matches) {
        (true, 1..) if counts => tr!("commands.execute.conditional.pass_count", matches),
        (true, 1..) | (false, 0) => tr!("commands.execute.conditional.pass"),
        (false, _) if counts => Err(tr!("commands.execute.conditional.fail_count", matches))?,
        _ => Err(tr!("commands.execute.conditional.fail"))?,
    });
    Ok(count(matches.max(1)))
}

impl Condition {
    /// How many things meet it.
    async fn matches(self, call: &Call) -> Result<usize> {
        let holds = match self {
            Self::Entity => return Ok(call.select(call.get(ENTITIES)).await?.len()),
            Self::Block => call.get(BLOCK).matches(block_at(call, call.get(BLOCK_POSITION)).await?),
            Self::Dimension => named_world(call)?.id == call.world,
            Self::ScoreMatches => {
                let target = call.holder(call.get(TARGET)).await?;
                let score = call.board().get(&target.name, call.get(TARGET_OBJECTIVE))?;
                score.is_some_and(|score| call.get(RANGE).contains(score))
            }
            Self::ScoresCompare(accepts) => {
                let target = call.holder(call.get(TARGET)).await?;
                let source = call.holder(call.get(SOURCE)).await?;
                let left = call.board().get(&target.name, call.get(TARGET_OBJECTIVE))?;
                let right = call.board().get(&source.name, call.get(SOURCE_OBJECTIVE))?;
                left.zip(right).is_some_and(|(left, right)| accepts(left.cmp(&right)))
            }
        };
        Ok(holds.into())
    }
}
