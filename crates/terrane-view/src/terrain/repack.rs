//! Making chunks' light and packets again, in the background.

use bytes::Bytes;
use terrane_data::{ChunkPos, DimensionType};
use terrane_protocol::Framing;
use terrane_terrain::{Area, Column, Digest, Lighting, Window};

use super::encoding::{chunk_packet, light_packet};

/// A chunk whose packet may be out of date.
pub(crate) struct Order {
    pub(crate) pos: ChunkPos,
    /// Of the light in its packet.
    pub(crate) light: Digest,
    /// The patches that a new packet makes needless.
    pub(crate) patch_bytes: usize,
    /// Whether a new packet is wanted even if the light is as it was.
    pub(crate) is_overgrown: bool,
}

pub struct Repacked {
    pub(crate) order: Order,
    pub(crate) packet: Bytes,
    pub(crate) light: Digest,
    /// For those who have the chunk already. Empty if the light is as it was.
    pub(crate) update: Vec<u8>,
}

/// Some chunks of one cell, and the blocks around them at one instant.
pub struct Repack {
    orders: Vec<Order>,
    area: Area,
    /// In the order of [`Area::with_ring`]; `None` if it is not loaded.
    snapshots: Vec<Option<Column>>,
}

impl Repack {
    /// `None` if there is nothing to do.
    pub(crate) fn new(
        orders: Vec<Order>,
        snapshot: impl FnMut(ChunkPos) -> Option<Column>,
    ) -> Option<Self> {
        let area = Area::holding(orders.iter().map(|order| order.pos))?;
        Some(Self { orders, area, snapshots: area.with_ring().map(snapshot).collect() })
    }

    /// `stored` gives the blocks of a chunk that was not loaded, and may wait for the disk.
    pub fn run(
        self,
        dimension: &DimensionType,
        framing: Framing,
        stored: impl Fn(ChunkPos) -> Column,
    ) -> Vec<Repacked> {
        let mut snapshots = self.snapshots.into_iter();
        let window =
            Window::new(self.area, |pos| snapshots.next().flatten().unwrap_or_else(|| stored(pos)));
        let mut lighting = Lighting::new(&window, dimension);
        let mut results = Vec::new();
        for order in self.orders {
            let levels = lighting.take(order.pos);
            let light = levels.digest();
            let mut update = Vec::new();
            if light != order.light {
                update = light_packet(order.pos, &levels, &light, &order.light, framing);
            } else if !order.is_overgrown {
                continue;
            }
            let packet = chunk_packet(window.column(order.pos), order.pos, &levels, framing);
            results.push(Repacked { order, packet, light, update });
        }
        results
    }
}
