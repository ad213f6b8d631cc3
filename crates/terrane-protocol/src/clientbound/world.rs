//! Blocks, time and the area that a client sees.

use terrane_data::{BlockPos, BlockState, ChunkPos, Rotation, registry};

use super::Clientbound;
use crate::writer::Writer;

/// Where compasses point.
#[derive(Clone, Copy, Debug)]
pub struct SpawnPosition<'a> {
    pub world: &'a str,
    pub position: BlockPos,
    pub rotation: Rotation,
}

impl Clientbound for SpawnPosition<'_> {
    const ID: i32 = 0x61;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.string(self.world).block_pos(self.position).rotation(self.rotation);
    }
}

/// The world's age and its clock, in ticks.
///
/// The clock counts whole days too, which gives the moon's phase. The client advances it by `rate`
/// each tick: 1 as a rule, and 0 to stop the sun.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub world_age: i64,
    /// The clock's entry in the `world_clock` registry.
    pub clock: &'static str,
    pub day_time: i64,
    pub rate: f32,
}

impl Clientbound for Time {
    const ID: i32 = 0x71;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let clock = registry::id_of("world_clock", self.clock).expect("it is in the tables");
        let partial_tick = 0.0;
        out.i64(self.world_age).count(1);
        out.var_int(clock).var_long(self.day_time).f32(partial_tick).f32(self.rate);
    }
}

/// The middle of the view. The client drops chunks that arrive too far from it.
#[derive(Clone, Copy, Debug)]
pub struct ViewCenter(pub ChunkPos);

impl Clientbound for ViewCenter {
    const ID: i32 = 0x5e;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0.x).var_int(self.0.z);
    }
}

/// Comes before some chunks, so that the client can time them.
#[derive(Clone, Copy, Debug)]
pub struct ChunkBatchStart;

impl Clientbound for ChunkBatchStart {
    const ID: i32 = 0x0c;

    fn write_fields(&self, _: &mut Vec<u8>) {}
}

/// Ends a batch, which must not be empty. The client answers with the rate that it wants.
#[derive(Clone, Copy, Debug)]
pub struct ChunkBatchFinished {
    pub chunks: usize,
}

impl Clientbound for ChunkBatchFinished {
    const ID: i32 = 0x0b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.count(self.chunks);
    }
}

/// Drops a chunk's blocks. Its entities stay.
#[derive(Clone, Copy, Debug)]
pub struct UnloadChunk(pub ChunkPos);

impl Clientbound for UnloadChunk {
    const ID: i32 = 0x25;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i32(self.0.z).i32(self.0.x);
    }
}

/// Sets one block.
#[derive(Clone, Copy, Debug)]
pub struct BlockChange {
    pub position: BlockPos,
    pub state: BlockState,
}

impl Clientbound for BlockChange {
    const ID: i32 = 0x08;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.block_pos(self.position).var_int(self.state.id().into());
    }
}

/// Sets blocks of one section, whose `section_y` is a block's y divided by 16, rounded down.
///
/// Only the low four bits of the blocks' coordinates are sent.
#[derive(Clone, Copy, Debug)]
pub struct MultiBlockChange<'a> {
    pub chunk: ChunkPos,
    pub section_y: i32,
    pub changes: &'a [(BlockPos, BlockState)],
}

impl Clientbound for MultiBlockChange<'_> {
    const ID: i32 = 0x54;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let [x, y, z] = [self.chunk.x, self.section_y, self.chunk.z].map(i64::from);
        out.i64(x << 42 | (z & 0x3f_ffff) << 20 | y & 0xf_ffff);
        out.list(self.changes, |out, (at, state)| {
            out.var_int(
                i32::from(state.id()) << 12 | (at.x & 15) << 8 | (at.z & 15) << 4 | at.y & 15,
            )
        });
    }
}

/// Ends the client's predictions up to this sequence. Send the blocks that changed first.
#[derive(Clone, Copy, Debug)]
pub struct BlockAck {
    pub sequence: i32,
}

impl Clientbound for BlockAck {
    const ID: i32 = 0x04;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.sequence);
    }
}

/// A sound or particles at a block.
#[derive(Clone, Copy, Debug)]
pub struct WorldEvent {
    pub event: i32,
    pub position: BlockPos,
    pub data: i32,
}

impl Clientbound for WorldEvent {
    const ID: i32 = 0x2e;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let heard_everywhere = false;
        out.i32(self.event).block_pos(self.position).i32(self.data).bool(heard_everywhere);
    }
}

impl WorldEvent {
    /// The sound and debris of `state` being broken.
    pub fn block_broken(position: BlockPos, state: BlockState) -> Self {
        Self { event: 2001, position, data: state.id().into() }
    }
}
