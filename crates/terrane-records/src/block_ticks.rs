//! The scheduled ticks and neighbour updates that wait in a chunk.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use terrane_data::{Block, BlockPos, ChunkPos, Direction};
use terrane_store::{Heap, Record, Store};
use terrane_world::BlockWork;

use crate::error::{LoadError, unknown};
use crate::keys::{Layer, chunk_key};

/// They are in the order in which they will run.
#[derive(Serialize, Deserialize)]
pub(crate) struct BlockTicksV1(Vec<WaitingV1>);

#[derive(Serialize, Deserialize)]
struct WaitingV1 {
    at: [i32; 3],
    work: WorkV1,
    ticks_left: u64,
}

#[derive(Serialize, Deserialize)]
enum WorkV1 {
    /// The block's name, without `minecraft:`.
    Tick(Cow<'static, str>),
    /// The side's name.
    UpdateNeighbour(Cow<'static, str>),
}

/// Work at a block, and the ticks until it is due.
pub(crate) type Waiting = (BlockPos, BlockWork, u64);

impl Record for BlockTicksV1 {
    const NAME: &str = "terrane:block_ticks";
    const VERSION: u16 = 1;
}

pub(crate) fn save_block_ticks(
    heap: &mut Heap,
    layer: Layer,
    chunk: ChunkPos,
    waiting: &[Waiting],
) {
    if waiting.is_empty() {
        return heap.delete::<BlockTicksV1>(&chunk_key(layer, chunk));
    }
    let saved = |&(at, work, ticks_left): &Waiting| {
        let work = match work {
            BlockWork::Tick(block) => WorkV1::Tick(block.name().into()),
            BlockWork::UpdateNeighbour(side) => WorkV1::UpdateNeighbour(side.name().into()),
        };
        WaitingV1 { at: [at.x, at.y, at.z], work, ticks_left }
    };
    heap.put(&chunk_key(layer, chunk), &BlockTicksV1(waiting.iter().map(saved).collect()));
}

pub(crate) fn load_block_ticks(
    store: &Store,
    layer: Layer,
    chunk: ChunkPos,
) -> Result<Vec<Waiting>, LoadError> {
    let Some(BlockTicksV1(saved)) = store.get(&chunk_key(layer, chunk))? else {
        return Ok(Vec::new());
    };
    let restore = |WaitingV1 { at: [x, y, z], work, ticks_left }| {
        let at = BlockPos::new(x, y, z);
        if at.chunk() != chunk {
            return Err(unknown("a tick in another chunk, at", at));
        }
        let work = match work {
            WorkV1::Tick(name) => {
                BlockWork::Tick(Block::from_name(&name).ok_or_else(|| unknown("the block", name))?)
            }
            WorkV1::UpdateNeighbour(name) => {
                let side = Direction::ALL.into_iter().find(|side| side.name() == name);
                BlockWork::UpdateNeighbour(side.ok_or_else(|| unknown("the side", name))?)
            }
        };
        Ok((at, work, ticks_left))
    };
    saved.into_iter().map(restore).collect()
}
