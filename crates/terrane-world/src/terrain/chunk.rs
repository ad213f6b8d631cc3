//! A loaded chunk: its blocks, and the bytes that show it to a client.
//!
//! Those bytes are a packet that was compressed off the tick, followed by the block changes since.
//! So a chunk can be sent at any moment, however often it changes. When the changes pile up or
//! alter its light, the packet is made again in the background.

use std::collections::BTreeMap;

use bytes::Bytes;
use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{BlockChange, MultiBlockChange};

use super::column::Column;
use super::light::{ChunkLight, Digest};
use super::repack::{Order, Repacked};
use crate::tracked::Tracked;

/// With more bytes of changes than this, the packet is worth making again.
const PATCH_BYTES_WORTH_REPACKING: usize = 1024;

pub(crate) struct Chunk {
    pub(crate) pos: ChunkPos,
    pub(crate) column: Tracked<Column>,
    packet: Bytes,
    /// Of the light in the packet.
    light: Digest,
    patches: Vec<u8>,
    /// The framed packet for the text of each sign.
    signs: BTreeMap<SignPlace, Bytes>,
    /// Changes that viewers have not been told of.
    unannounced: Vec<(BlockPos, BlockState)>,
    /// The packet for new light that they have not been told of.
    unannounced_light: Vec<u8>,
}

/// Where a sign is within its chunk, which gives the signs an order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SignPlace(i32);

impl SignPlace {
    pub(crate) const FIRST: Self = Self(i32::MIN);

    fn of(at: BlockPos) -> Self {
        Self(at.y << 8 | (at.z & 15) << 4 | at.x & 15)
    }
}

impl Chunk {
    /// Too slow for a tick thread.
    pub(super) fn new(pos: ChunkPos, column: Column, light: &ChunkLight, framing: Framing) -> Self {
        Self {
            pos,
            packet: column.packet(pos, light, framing),
            column: Tracked::saved(column),
            light: light.digest(),
            patches: Vec::new(),
            signs: BTreeMap::new(),
            unannounced: Vec::new(),
            unannounced_light: Vec::new(),
        }
    }

    pub(super) fn set(&mut self, at: BlockPos, state: BlockState) {
        self.column.edit().set(at, state);
        self.unannounced.push((at, state));
    }

    /// Appends this tick's changes for those who have the chunk already.
    pub(crate) fn announce(&mut self, framing: Framing, out: &mut Vec<u8>) {
        // The light is older than these blocks, and a new viewer finds it in the packet.
        out.extend(std::mem::take(&mut self.unannounced_light));
        let (mut changes, start) = (std::mem::take(&mut self.unannounced), out.len());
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

    /// Sets or removes the packet that shows a sign's text. Nobody is told.
    pub(crate) fn set_sign(&mut self, at: BlockPos, packet: Option<Bytes>) {
        match packet {
            Some(packet) => self.signs.insert(SignPlace::of(at), packet),
            None => self.signs.remove(&SignPlace::of(at)),
        };
    }

    /// The packets of the signs from this place on. They must follow [`show`](Self::show).
    pub(crate) fn signs_from(&self, first: SignPlace) -> impl Iterator<Item = (SignPlace, &[u8])> {
        self.signs.range(first..).map(|(&place, packet)| (place, &packet[..]))
    }

    pub(crate) fn has_signs(&self) -> bool {
        !self.signs.is_empty()
    }

    /// What to ask of a job whose snapshot is taken now. That may hold changes which will also
    /// follow as patches, which does no harm.
    pub(super) fn order(&self) -> Order {
        let patch_bytes = self.patches.len();
        let is_overgrown = patch_bytes > PATCH_BYTES_WORTH_REPACKING;
        Order { pos: self.pos, light: self.light, patch_bytes, is_overgrown }
    }

    pub(super) fn adopt(&mut self, Repacked { order, packet, light, update }: Repacked) {
        self.patches = self.patches.split_off(order.patch_bytes);
        (self.packet, self.light) = (packet, light);
        self.unannounced_light.extend(update);
    }
}
