//! `forceload`.

use futures::future::try_join_all;
use terrane_data::{ChunkPos, Text};
use terrane_world::{ChunkLocation, is_in_world};

use super::blocks::chunks_between;
use crate::arguments::Argument;
use crate::arguments::coordinates::{Coordinates, column};
use crate::call::{Call, count};
use crate::feedback::{Result, ToText, list};
use crate::grammar::{Node, argument, level, literal};

const MAX_CHUNKS: i64 = 256;

const FROM: Argument<Coordinates> = column("from");
const TO: Argument<Coordinates> = column("to");
const POSITION: Argument<Coordinates> = column("pos");

pub(super) fn grammar() -> Node {
    literal("forceload").requires(level::GAME_MASTER).then_each([
        literal("add").then(argument(FROM).runs(add).then(argument(TO).runs(add))),
        literal("remove")
            .then(argument(FROM).runs(remove).then(argument(TO).runs(remove)))
            .then(literal("all").runs(remove_all)),
        literal("query").runs(list_all).then(argument(POSITION).runs(query)),
    ])
}

async fn add(call: Call) -> Result<i32> {
    let world = call.world()?;
    let (min, max) = corners(&call)?;
    let loads = chunks_between(world.id, min, max).map(|chunk| call.global().load(chunk));
    let _held_until_forced = try_join_all(loads).await?;
    let changed = set_forced(&call, min, max, true);
    call.announce(match changed[..] {
        [] => Err(tr!("commands.forceload.added.failure"))?,
        [only] => tr!("commands.forceload.added.single", only, world.name),
        _ => tr!("commands.forceload.added.multiple", changed.len(), world.name, min, max),
    });
    Ok(count(changed.len()))
}

async fn remove(call: Call) -> Result<i32> {
    let world = call.world()?;
    let (min, max) = corners(&call)?;
    let changed = set_forced(&call, min, max, false);
    call.announce(match changed[..] {
        [] => Err(tr!("commands.forceload.removed.failure"))?,
        [only] => tr!("commands.forceload.removed.single", only, world.name),
        _ => tr!("commands.forceload.removed.multiple", changed.len(), world.name, min, max),
    });
    Ok(count(changed.len()))
}

async fn remove_all(call: Call) -> Result<i32> {
    let world = call.world()?;
    for chunk in call.global().forced_chunks(world.id) {
        call.global().set_forced(ChunkLocation::new(world.id, chunk), false);
        call.pace().await;
    }
    call.announce(tr!("commands.forceload.removed.all", world.name));
    Ok(0)
}

async fn list_all(call: Call) -> Result<i32> {
    let world = call.world()?;
    let forced = call.global().forced_chunks(world.id);
    let names = list(forced.iter().map(ToText::to_text));
    call.reply(match forced.len() {
        0 => tr!("commands.forceload.added.none", world.name),
        1 => tr!("commands.forceload.list.single", world.name, names),
        total => tr!("commands.forceload.list.multiple", total, world.name, names),
    });
    Ok(count(forced.len()))
}

async fn query(call: Call) -> Result<i32> {
    let world = call.world()?;
    let chunk = call.locate(call.get(POSITION)).chunk();
    if !call.global().forced_chunks(world.id).contains(&chunk) {
        return Err(tr!("commands.forceload.query.failure", chunk, world.name).into());
    }
    call.reply(tr!("commands.forceload.query.success", chunk, world.name));
    Ok(1)
}

/// Gives the chunks for which that was a change.
fn set_forced(call: &Call, min: ChunkPos, max: ChunkPos, is_forced: bool) -> Vec<ChunkPos> {
    let mut changed = Vec::new();
    for chunk in chunks_between(call.world, min, max) {
        if call.global().set_forced(chunk, is_forced) {
            changed.push(chunk.pos);
        }
    }
    changed
}

fn corners(call: &Call) -> Result<(ChunkPos, ChunkPos), Text> {
    let from = call.get(FROM);
    let points = [from, call.optional(TO).unwrap_or(from)].map(|corner| call.locate(corner));
    if !points.into_iter().all(is_in_world) {
        return Err(tr!("argument.pos.outofworld"));
    }
    let [a, b] = points.map(|point| point.chunk());
    let chunks = i64::from((a.x - b.x).abs() + 1) * i64::from((a.z - b.z).abs() + 1);
    if chunks > MAX_CHUNKS {
        return Err(tr!("commands.forceload.toobig", MAX_CHUNKS, chunks));
    }
    Ok((ChunkPos::new(a.x.min(b.x), a.z.min(b.z)), ChunkPos::new(a.x.max(b.x), a.z.max(b.z))))
}
