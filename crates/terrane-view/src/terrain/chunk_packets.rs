//! The bytes that show one chunk to a client.
//!
//! They are a packet that was compressed off the tick, followed by the block changes since. So a
//! chunk can be sent at any moment, however often it changes. When the changes pile up or alter its
//! light, the packet is made again in the background.

use std::collections::BTreeMap;

use bytes::Bytes;
use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{BlockChange, MultiBlockChange};
use terrane_terrain::{ChunkLight, Column, Digest};

use super::encoding::chunk_packet;
use super::repack::{Order, Repacked};

/// With more bytes of changes than this, the packet is worth making again.
const PATCH_BYTES_WORTH_REPACKING: usize = 1024;

pub(crate) struct ChunkPackets {
    pub(crate) pos: ChunkPos,
    packet: Bytes,
    /// The digest of the light in the packet.
    light: Digest,
    patches: Vec<u8>,
    /// The framed packet for the data of each block entity that clients are shown.
    block_data: BTreeMap<DataPlace, Bytes>,
    /// The packet for new light that viewers have not been told of.
    unannounced_light: Vec<u8>,
}

/// Where a block entity is within its chunk, which gives them an order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DataPlace(i32);

impl DataPlace {
    pub(crate) const FIRST: Self = Self(i32::MIN);

    fn of(at: BlockPos) -> Self {
        Self(at.y << 8 | (at.z & 15) << 4 | at.x & 15)
    }
}

impl ChunkPackets {
    /// This is too slow for a tick thread.
    pub(crate) fn new(
        pos: ChunkPos,
        column: &Column,
        light: &ChunkLight,
        framing: Framing,
    ) -> Self {
        Self {
            pos,
            packet: chunk_packet(column, pos, light, framing),
            light: light.digest(),
            patches: Vec::new(),
            block_data: BTreeMap::new(),
            unannounced_light: Vec::new(),
        }
    }

    /// Appends this tick's changes for those who have the chunk already.
    pub(crate) fn announce(
        &mut self,
        mut changes: Vec<(BlockPos, BlockState)>,
        framing: Framing,
        out: &mut Vec<u8>,
    ) {
        // The light is older than these blocks, and a new viewer finds it in the packet.
        out.extend(std::mem::take(&mut self.unannounced_light));
        let start = out.len();
        changes.sort_by_key(|(at, _)| at.y >> 4);
        for section in changes.chunk_by(|(a, _), (b, _)| a.y >> 4 == b.y >> 4) {
            if let &[(position, state)] = section {
                framing.write(out, &BlockChange { position, state });
                continue;
            }
            // A section can change many times over in one tick; this keeps each packet small.
            for changes in section.chunks(4096) {
                let section_y = changes[0].0.y >> 4;
                framing.write(out, &MultiBlockChange { chunk: self.pos, section_y, changes });
            }
        }
        self.patches.extend_from_slice(&out[start..]);
    }

    /// Appends the whole chunk, as of the last [`announce`](Self::announce).
    pub(crate) fn show(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.packet);
        out.extend_from_slice(&self.patches);
    }

    /// Sets or removes the packet that shows a block entity's data. Nobody is told.
    pub(crate) fn set_data(&mut self, at: BlockPos, packet: Option<Bytes>) {
        match packet {
            Some(packet) => self.block_data.insert(DataPlace::of(at), packet),
            None => self.block_data.remove(&DataPlace::of(at)),
        };
    }

    /// The packets of the block entities from this place on. They must follow [`show`](Self::show).
    pub(crate) fn data_from(&self, first: DataPlace) -> impl Iterator<Item = (DataPlace, &[u8])> {
        self.block_data.range(first..).map(|(&place, packet)| (place, &packet[..]))
    }

    pub(crate) fn has_data(&self) -> bool {
        !self.block_data.is_empty()
    }

    /// Whether a new packet is wanted even if the light is as it was.
    pub(crate) fn is_overgrown(&self) -> bool {
        self.patches.len() > PATCH_BYTES_WORTH_REPACKING
    }

    /// What to ask of a job whose snapshot is taken now. That may hold changes which will also
    /// follow as patches, which does no harm.
    pub(crate) fn order(&self) -> Order {
        Order {
            pos: self.pos,
            light: self.light.clone(),
            patch_bytes: self.patches.len(),
            is_overgrown: self.is_overgrown(),
        }
    }

    pub(crate) fn adopt(&mut self, Repacked { order, packet, light, update }: Repacked) {
        self.patches = self.patches.split_off(order.patch_bytes);
        self.packet = packet;
        self.light = light;
        self.unannounced_light.extend(update);
    }
}
