//! `setblock` and `fill`.

use std::sync::Arc;

use futures::future::try_join;
use futures::{StreamExt, TryStreamExt, stream};
use terrane_data::{BlockPos, BlockState, ChunkPos, WorldId};
use terrane_rules::operations::{BlockOperation, Fill, FillMode};
use terrane_rules::{BlockPredicate, Cause};
use terrane_server::Loaded;
use terrane_world::{BlockLocation, ChunkLocation};

use crate::arguments::Argument;
use crate::arguments::block::{block_predicate, block_state};
use crate::arguments::coordinates::{Coordinates, block_position};
use crate::call::{Call, count};
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};
use crate::select::STEPS_IN_FLIGHT;
use crate::source::Source;

/// However high `max_block_modifications` is set.
const MAX_FILL_BLOCKS: i32 = 1 << 20;

const POSITION: Argument<Coordinates> = block_position("pos");
const FROM: Argument<Coordinates> = block_position("from");
const TO: Argument<Coordinates> = block_position("to");
const BLOCK: Argument<BlockState> = block_state("block");
const FILTER: Argument<BlockPredicate> = block_predicate("filter");

pub(super) fn grammar() -> [Node; 2] {
    let set_as = |word, mode| literal(word).runs(move |call| set_block(call, mode));
    let block = argument(BLOCK).runs(|call| set_block(call, FillMode::Replace)).then_each([
        set_as("destroy", FillMode::Destroy),
        set_as("keep", FillMode::Keep),
        set_as("replace", FillMode::Replace),
        set_as("strict", FillMode::Replace),
    ]);
    let fill_as = |word, mode| literal(word).runs(move |call| fill(call, mode));
    let with_modes = |node: Node| {
        node.runs(|call| fill(call, FillMode::Replace)).then_each([
            fill_as("outline", FillMode::Outline),
            fill_as("hollow", FillMode::Hollow),
            fill_as("destroy", FillMode::Destroy),
            fill_as("strict", FillMode::Replace),
        ])
    };
    let filling = with_modes(argument(BLOCK))
        .then(fill_as("replace", FillMode::Replace).then(with_modes(argument(FILTER))))
        .then(fill_as("keep", FillMode::Keep));
    [
        literal("setblock").then(argument(POSITION).then(block)),
        literal("fill").then(argument(FROM).then(argument(TO).then(filling))),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

/// The block at a position, which must be loaded.
pub(super) async fn block_at(source: &Source, at: &Coordinates) -> Result<BlockState> {
    Ok(source.global().block(source.locate_block(at)).await?)
}

pub(super) fn chunks_between(
    world: WorldId,
    min: ChunkPos,
    max: ChunkPos,
) -> impl Iterator<Item = ChunkLocation> {
    let chunk = move |x, z| ChunkLocation::new(world, ChunkPos::new(x, z));
    (min.x..=max.x).flat_map(move |x| (min.z..=max.z).map(move |z| chunk(x, z)))
}

async fn set_block(call: Call, mode: FillMode) -> Result<i32> {
    let location = call.locate_block(call.get(POSITION));
    let at = location.pos;
    let fill = Fill { min: at, max: at, block: *call.get(BLOCK), mode, filter: None };
    let operation = Arc::new(BlockOperation::Fill(fill));
    let changed = call.global().change_blocks(location.chunk(), operation, Cause::Command).await?;
    if changed == 0 && mode != FillMode::Destroy {
        return Err(tr!("commands.setblock.failed").into());
    }
    call.announce(tr!("commands.setblock.success", at.x, at.y, at.z));
    Ok(1)
}

async fn fill(call: Call, mode: FillMode) -> Result<i32> {
    try_join(block_at(&call, call.get(FROM)), block_at(&call, call.get(TO))).await?;
    let [a, b] = [FROM, TO].map(|corner| call.locate(call.get(corner)).block());
    let min = BlockPos::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z));
    let max = BlockPos::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z));
    let sides = [max.x - min.x, max.y - min.y, max.z - min.z];
    let blocks: i64 = sides.into_iter().map(|side| i64::from(side) + 1).product();
    let limit = call.world()?.rules().max_block_modifications.min(MAX_FILL_BLOCKS);
    if blocks > limit.into() {
        return Err(tr!("commands.fill.toobig", limit, blocks).into());
    }
    let chunks = || stream::iter(chunks_between(call.world, min.chunk(), max.chunk()));
    // No block changes until every chunk is known to be there, and to stay.
    let holds = chunks().map(|chunk| hold(&call, chunk, min.y)).buffer_unordered(STEPS_IN_FLIGHT);
    let _held: Vec<Loaded> = holds.try_collect().await?;

    let filter = call.optional(FILTER).cloned();
    let fill = Fill { min, max, block: *call.get(BLOCK), mode, filter };
    let operation = Arc::new(BlockOperation::Fill(fill));
    let mut outcomes = chunks()
        .map(|chunk| call.global().change_blocks(chunk, operation.clone(), Cause::Command))
        .buffer_unordered(STEPS_IN_FLIGHT);
    let mut changed = 0;
    while let Some(in_chunk) = outcomes.try_next().await? {
        changed += in_chunk;
    }
    if changed == 0 {
        return Err(tr!("commands.fill.failed").into());
    }
    call.announce(tr!("commands.fill.success", changed));
    Ok(count(changed))
}

/// Keeps a chunk loaded, if it is loaded and its blocks at `y` can be changed.
async fn hold(source: &Source, chunk: ChunkLocation, y: i32) -> Result<Loaded> {
    source.global().block(BlockLocation::new(chunk.world, chunk.pos.block(0, y, 0))).await?;
    Ok(source.global().load(chunk).await?)
}
