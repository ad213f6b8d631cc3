//! One cell as its viewers read it.

use std::ops::Range;

use bytes::Bytes;
use terrane_data::{ChunkPos, EntityId, EntityType, Uuid};
use terrane_protocol::Framing;
use terrane_regions::{Bounds, CellIndex, CellPos};
use terrane_world::{
    BlockChange, CELL_CHUNKS, Cell, Changes, EntityKind, EntityState, Gesture, chunk_slot,
};

use crate::beat::Beat;
use crate::entities::{
    EntityUpdates, Look, Looks, Pickup, Rides, UpdateWriter, write_appearance, write_effect,
    write_gesture,
};
use crate::terrain::{TerrainView, block_data_packet};

pub struct CellView {
    pub terrain: TerrainView,
    pub(crate) feed: Feed,
}

/// What happened in one cell in this tick, as framed packets.
#[derive(Default)]
pub(crate) struct Feed {
    /// Each is `None` in a cell that has none.
    pub(crate) players: Option<Box<EntityUpdates>>,
    pub(crate) others: Option<Box<EntityUpdates>>,
    pub(crate) rides: Rides,
    block_bytes: Vec<u8>,
    block_changes: Vec<(ChunkPos, Range<usize>)>,
    /// The packets of the block entities that have new data.
    pub(crate) block_data: Vec<(ChunkPos, Bytes)>,
}

/// All of a region that viewers read.
pub struct RegionView<'a> {
    index: &'a CellIndex,
    cells: Vec<&'a CellView>,
}

/// The part of a region that the viewers in one chunk read, so that a crowd looks it up once.
pub struct VisibleCells<'a> {
    pub(crate) region: &'a RegionView<'a>,
    bounds: Option<Bounds>,
    /// The feeds that are not empty.
    pub(crate) feeds: Vec<(CellPos, &'a Feed)>,
    /// The cells that the region does not have.
    pub(crate) missing: Vec<CellPos>,
}

impl CellView {
    pub fn new(cell: &mut Cell, terrain: TerrainView, framing: Framing) -> Self {
        let mut view = Self { terrain, feed: Feed::default() };
        view.encode_block_data(cell, framing);
        view
    }

    /// Whether the feed is empty and would stay so.
    pub fn is_quiet(&self, cell: &Cell, beat: Beat) -> bool {
        let has_entities_to_show =
            beat.has_viewers && !(cell.players.is_empty() && cell.entities.is_empty());
        !has_entities_to_show && self.has_nothing_to_tell(cell)
    }

    /// Whether beats would change nothing here, for as long as the region has no viewer.
    pub fn is_idle(&self, cell: &Cell) -> bool {
        self.has_nothing_to_tell(cell) && self.terrain.is_idle()
    }

    /// Takes the cell's changes and encodes them. `looks` is for its players, in their order.
    pub fn write_feed<'v>(
        &mut self,
        cell: &mut Cell,
        looks: impl Iterator<Item = &'v mut Looks>,
        beat: Beat,
    ) {
        self.feed.block_data = self.encode_block_data(cell, beat.framing);
        self.write_block_changes(std::mem::take(&mut cell.changes), beat.framing);
        let mut links = Vec::new();
        self.feed.write_players(cell, looks, beat, &mut links);
        self.feed.write_others(cell, beat, &mut links);
        self.feed.rides.update(cell, &links);
    }

    fn has_nothing_to_tell(&self, cell: &Cell) -> bool {
        self.feed.is_empty()
            && cell.changes.is_empty()
            && cell.block_entities.unannounced.is_empty()
            && !self.terrain.has_new_light
    }

    /// Gives the chunks new packets for the block entities that have changed, and returns those.
    fn encode_block_data(&mut self, cell: &mut Cell, framing: Framing) -> Vec<(ChunkPos, Bytes)> {
        let mut packets = Vec::new();
        for at in std::mem::take(&mut cell.block_entities.unannounced) {
            let data = cell.block_entities.get(at).and_then(|held| held.data.as_deref());
            let packet = data
                .zip(cell.terrain.block(at))
                .and_then(|(data, state)| block_data_packet(at, state, data));
            let packet = packet.map(|packet| {
                let mut bytes = Vec::new();
                framing.write(&mut bytes, &packet);
                Bytes::copy_from_slice(&bytes)
            });
            if let Some(chunk) = &mut self.terrain.chunks[chunk_slot(at.chunk())] {
                chunk.set_data(at, packet.clone());
            }
            packets.extend(packet.map(|packet| (at.chunk(), packet)));
        }
        packets
    }

    fn write_block_changes(&mut self, changes: Changes, framing: Framing) {
        let feed = &mut self.feed;
        feed.block_changes.clear();
        feed.block_bytes = Vec::new();
        if std::mem::take(&mut self.terrain.has_new_light) || !changes.blocks.is_empty() {
            let mut by_chunk: [Vec<_>; CELL_CHUNKS] = Default::default();
            for BlockChange { at, after, .. } in changes.blocks {
                by_chunk[chunk_slot(at.chunk())].push((at, after));
            }
            for (chunk, blocks) in self.terrain.chunks.iter_mut().zip(by_chunk) {
                if let Some(chunk) = chunk {
                    feed.add_block_bytes(chunk.pos, |out| chunk.announce(blocks, framing, out));
                }
            }
        }
        for effect in changes.effects {
            feed.add_block_bytes(effect.chunk(), |out| write_effect(effect, framing, out));
        }
    }
}

impl Feed {
    pub(crate) fn is_empty(&self) -> bool {
        self.players.is_none()
            && self.others.is_none()
            && self.block_changes.is_empty()
            && self.block_data.is_empty()
    }

    pub(crate) fn block_changes(&self) -> impl Iterator<Item = (ChunkPos, &[u8])> {
        self.block_changes.iter().map(|(chunk, bytes)| (*chunk, &self.block_bytes[bytes.clone()]))
    }

    fn add_block_bytes(&mut self, chunk: ChunkPos, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.block_bytes.len();
        write(&mut self.block_bytes);
        if self.block_bytes.len() > start {
            self.block_changes.push((chunk, start..self.block_bytes.len()));
        }
    }

    fn write_players<'v>(
        &mut self,
        cell: &mut Cell,
        looks: impl Iterator<Item = &'v mut Looks>,
        beat: Beat,
        links: &mut Vec<(Uuid, Uuid)>,
    ) {
        if cell.players.is_empty() {
            self.players = None;
            return;
        }
        let mut writer = self.players.get_or_insert_default().begin(cell.pos, beat);
        for (player, looks) in cell.players.values_mut().zip(looks) {
            write_appearance(
                player,
                &looks.client,
                &mut looks.shown,
                beat.framing,
                writer.gestures(),
            );
            let Some(appearance) = &looks.shown else { continue };
            links.extend(player.vehicle().map(|vehicle| (vehicle, player.handle.uuid)));
            writer.set_look(Look::Player(appearance.clone()));
            writer.add(
                (player.handle.id, player.handle.uuid, EntityType::PLAYER),
                player.state.pose,
                &mut player.shown,
            );
        }
        writer.end();
    }

    /// With no viewer in the region they are left out, and the first viewer finds them all new.
    fn write_others(&mut self, cell: &mut Cell, beat: Beat, links: &mut Vec<(Uuid, Uuid)>) {
        if cell.entities.is_empty() || !beat.has_viewers {
            self.others = None;
            return;
        }
        let mut writer = self.others.get_or_insert_default().begin(cell.pos, beat);
        for entity in
            cell.entities.values_mut().filter(|it| it.state.entity_type != EntityType::MARKER)
        {
            links.extend(entity.vehicle().map(|vehicle| (vehicle, entity.uuid)));
            writer.set_options(
                entity.id,
                entity.state.entity_type,
                &entity.state.options,
                &mut entity.shown,
            );
            if let Some(recent) = &mut entity.recent {
                write_gestures(entity.id, &mut recent.gestures, beat.framing, &mut writer);
            }
            if let Some(look) = look_of(&entity.state) {
                writer.set_look(look);
            }
            writer.add(
                (entity.id, entity.uuid, entity.state.entity_type),
                entity.state.pose,
                &mut entity.shown,
            );
        }
        writer.end();
    }
}

impl<'a> RegionView<'a> {
    /// `cells` are in the region's order.
    pub fn new(index: &'a CellIndex, cells: Vec<&'a CellView>) -> Self {
        Self { index, cells }
    }

    pub(crate) fn cell(&self, pos: CellPos) -> Option<&'a CellView> {
        self.index.get(pos).map(|at| self.cells[at])
    }
}

impl<'a> VisibleCells<'a> {
    pub fn new(region: &'a RegionView<'a>) -> Self {
        Self { region, bounds: None, feeds: Vec::new(), missing: Vec::new() }
    }

    /// This costs nothing if the last viewer's bounds were the same.
    pub(crate) fn cover(&mut self, bounds: Bounds) {
        if self.bounds.replace(bounds) == Some(bounds) {
            return;
        }
        self.feeds.clear();
        self.missing.clear();
        for pos in bounds.cells() {
            match self.region.cell(pos) {
                Some(cell) if cell.feed.is_empty() => {}
                Some(cell) => self.feeds.push((pos, &cell.feed)),
                None => self.missing.push(pos),
            }
        }
    }
}

/// A client takes what is picked up off the stack that it knows, so the gestures before a pickup go
/// with it. A viewer who gets neither misses nothing: the new count, or the removal, follows.
fn write_gestures(
    entity: EntityId,
    gestures: &mut Vec<Gesture>,
    framing: Framing,
    writer: &mut UpdateWriter<'_>,
) {
    let mut packets = Vec::new();
    for gesture in gestures.drain(..) {
        write_gesture(entity, &gesture, framing, &mut packets);
        if let Gesture::PickedUp { taker, .. } = gesture {
            writer.pick_up(Pickup { taker, packets: std::mem::take(&mut packets) });
        }
    }
    writer.gestures().append(&mut packets);
}

#[inline]
fn look_of(state: &EntityState) -> Option<Look> {
    match &state.kind {
        EntityKind::Creature(_) | EntityKind::Fixture { .. } => None,
        EntityKind::Item(item) => item.stack.clone().map(Look::Item),
        EntityKind::Projectile(_) => {
            Some(Look::Arrow { velocity: state.velocity, in_ground: state.pose.on_ground })
        }
    }
}
