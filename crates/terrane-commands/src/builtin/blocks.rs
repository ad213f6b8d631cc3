//! `setblock` and `fill`.

use futures::future::try_join;
use futures::{StreamExt, TryStreamExt, stream};
use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_world::{Loaded, PlaceError, Region};

use crate::arguments::Argument;
use crate::arguments::block::{BlockPredicate, block_predicate, block_state};
use crate::arguments::coordinates::{Coordinates, block_position};
use crate::call::Call;
use crate::feedback::{Failure, Result};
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
    let block = argument(BLOCK).runs(|call| set_block(call, Mode::Replace)).then_each([
        set_as("destroy", Mode::Destroy),
        set_as("keep", Mode::Keep),
        set_as("replace", Mode::Replace),
        set_as("strict", Mode::Replace),
    ]);
    let fill_as = |word, mode| literal(word).runs(move |call| fill(call, mode));
    let with_modes = |node: Node| {
        node.runs(|call| fill(call, Mode::Replace)).then_each([
            fill_as("outline", Mode::Outline),
            fill_as("hollow", Mode::Hollow),
            fill_as("destroy", Mode::Destroy),
            fill_as("strict", Mode::Replace),
        ])
    };
    let filling = with_modes(argument(BLOCK))
        .then(fill_as("replace", Mode::Replace).then(with_modes(argument(FILTER))))
        .then(fill_as("keep", Mode::Keep));
    [
        literal("setblock").then(argument(POSITION).then(block)),
        literal("fill").then(argument(FROM).then(argument(TO).then(filling))),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

/// The block at a position, which must be loaded.
pub(super) async fn block_at(source: &Source, at: &Coordinates) -> Result<BlockState> {
    let at = source.locate(at).block();
    Ok(source.global().at(at.chunk(), move |region| region.block(at)).await??)
}

pub(super) fn chunks_between(min: ChunkPos, max: ChunkPos) -> impl Iterator<Item = ChunkPos> {
    (min.x..=max.x).flat_map(move |x| (min.z..=max.z).map(move |z| ChunkPos::new(x, z)))
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Replace,
    /// Breaking a block counts as a change, even if the same one takes its place.
    Destroy,
    /// Only where there is air.
    Keep,
    /// Only the faces of the box.
    Outline,
    /// The faces, with air inside.
    Hollow,
}

/// A box of blocks, corners included, and what to put there.
#[derive(Clone)]
struct Filling {
    min: BlockPos,
    max: BlockPos,
    block: BlockState,
    mode: Mode,
    filter: Option<BlockPredicate>,
}

async fn set_block(call: Call, mode: Mode) -> Result<i32> {
    let at = call.locate(call.get(POSITION)).block();
    let filling = Filling { min: at, max: at, block: *call.get(BLOCK), mode, filter: None };
    let changed =
        call.global().at(at.chunk(), move |region| filling.apply_at(region, at)).await??;
    if !changed && mode != Mode::Destroy {
        return Err(tr!("commands.setblock.failed").into());
    }
    call.announce(tr!("commands.setblock.success", at.x, at.y, at.z));
    Ok(1)
}

async fn fill(call: Call, mode: Mode) -> Result<i32> {
    try_join(block_at(&call, call.get(FROM)), block_at(&call, call.get(TO))).await?;
    let [a, b] = [FROM, TO].map(|corner| call.locate(call.get(corner)).block());
    let min = BlockPos::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z));
    let max = BlockPos::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z));
    let sides = [max.x - min.x, max.y - min.y, max.z - min.z];
    let blocks: i64 = sides.into_iter().map(|side| i64::from(side) + 1).product();
    let limit = call.game().rules().max_block_modifications.min(MAX_FILL_BLOCKS);
    if blocks > limit.into() {
        return Err(tr!("commands.fill.toobig", limit, blocks).into());
    }
    let chunks = || stream::iter(chunks_between(min.chunk(), max.chunk()));
    // No block changes until every chunk is known to be there, and to stay.
    let holds = chunks().map(|chunk| hold(&call, chunk)).buffer_unordered(STEPS_IN_FLIGHT);
    let _held: Vec<Loaded> = holds.try_collect().await?;

    let filter = call.optional(FILTER).cloned();
    let filling = Filling { min, max, block: *call.get(BLOCK), mode, filter };
    let steps = chunks().map(|chunk| {
        let filling = filling.clone();
        call.global().at(chunk, move |region| filling.apply_in(region, chunk))
    });
    let changed = (steps.buffer_unordered(STEPS_IN_FLIGHT).err_into::<Failure>())
        .try_fold(0, async |sum, changed| Ok(sum + changed?))
        .await?;
    if changed == 0 {
        return Err(tr!("commands.fill.failed").into());
    }
    call.announce(tr!("commands.fill.success", changed));
    Ok(changed)
}

/// Keeps a chunk loaded, if it is loaded and can be changed.
async fn hold(source: &Source, chunk: ChunkPos) -> Result<Loaded> {
    source.global().at(chunk, move |region| region.block(chunk.block(0, 0, 0))).await??;
    Ok(source.global().load(chunk).await?)
}

impl Filling {
    /// Fills the part in one chunk, and counts the changes.
    fn apply_in(&self, region: &mut Region<'_, '_>, chunk: ChunkPos) -> Result<i32, PlaceError> {
        let (first, last) = (chunk.block(0, 0, 0), chunk.block(15, 0, 15));
        let mut changed = 0;
        for y in self.min.y..=self.max.y {
            for z in self.min.z.max(first.z)..=self.max.z.min(last.z) {
                for x in self.min.x.max(first.x)..=self.max.x.min(last.x) {
                    changed += i32::from(self.apply_at(region, BlockPos::new(x, y, z))?);
                }
            }
        }
        Ok(changed)
    }

    fn apply_at(&self, region: &mut Region<'_, '_>, at: BlockPos) -> Result<bool, PlaceError> {
        let Self { min, max, .. } = *self;
        let before = region.block(at)?;
        let is_face = [min, max].iter().any(|end| at.x == end.x || at.y == end.y || at.z == end.z);
        let block = match self.mode {
            _ if self.filter.as_ref().is_some_and(|filter| !filter.matches(before)) => {
                return Ok(false);
            }
            Mode::Keep if !before.is_air() => return Ok(false),
            Mode::Outline if !is_face => return Ok(false),
            Mode::Hollow if !is_face => BlockState::AIR,
            _ => self.block,
        };
        if self.mode == Mode::Destroy && !before.is_air() {
            region.harvest_block(at, None)?;
        }
        region.set_block(at, block)?;
        Ok(block != before || (self.mode == Mode::Destroy && !before.is_air()))
    }
}
