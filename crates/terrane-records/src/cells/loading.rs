//! Reading one chunk with all that is saved with it. Everything here may wait for the disk.

use std::collections::BTreeMap;

use terrane_data::{BlockPos, ChunkPos, Height, Uuid, WorldId};
use terrane_store::Store;
use terrane_terrain::Column;
use terrane_world::{Attached, BlockEntity, Cell, Entity, Riding, Tracked, World, chunk_slot};

use super::entities::Unregistered;
use super::{CellRecords, CellStore};
use crate::attached::load_chunk_data;
use crate::block_entity::load_block_entities;
use crate::block_ticks::{Waiting, load_block_ticks};
use crate::chunk::read_column;
use crate::entity::{MobV3, custom_key, uuid_in};
use crate::error::{LoadError, unknown};
use crate::keys::{Layer, chunk_key};
use crate::layers::{ChunkLayers, Part, WorldStorage};

/// A chunk that has been read, and is yet to be put into its cell.
pub struct SavedChunk {
    pos: ChunkPos,
    /// This is `None` for terrain that nobody has changed.
    pub column: Option<Column>,
    layers: ChunkLayers,
    entities: Vec<Entity>,
    /// For the UUID of an entity in the world that this one is a copy of, that of its copy here.
    copies: rustc_hash::FxHashMap<Uuid, Uuid>,
    unregistered: Vec<Unregistered>,
    block_entities: Vec<(BlockPos, BlockEntity)>,
    data: Option<Attached>,
    waiting: Vec<Waiting>,
}

/// A chunk's blocks alone, unless nobody has changed them.
pub fn load_column(
    store: &Store,
    storage: &WorldStorage,
    chunk: ChunkPos,
    height: Height,
) -> Result<Option<Column>, LoadError> {
    let (layers, _) = ChunkLayers::find(store, storage, chunk)?;
    read_column(store, layers.of(Part::Column), chunk, height)
}

impl CellRecords {
    pub fn load_chunk(
        &self,
        from: CellStore<'_>,
        world: &World,
        pos: ChunkPos,
    ) -> Result<SavedChunk, LoadError> {
        let store = from.store;
        let (layers, arrivals) = ChunkLayers::find(store, self.storage(), pos)?;
        let mut chunk = SavedChunk {
            pos,
            column: read_column(store, layers.of(Part::Column), pos, world.dimension.height)?,
            layers,
            entities: Vec::new(),
            copies: Default::default(),
            unregistered: Vec::new(),
            block_entities: load_block_entities(
                store,
                from.registries,
                layers.of(Part::BlockEntities),
                pos,
            )?,
            data: load_chunk_data(store, layers.of(Part::Data), pos)?,
            waiting: load_block_ticks(store, layers.of(Part::Ticks), pos)?,
        };
        // An entity that was saved on its way more than once is taken as it last was.
        let mut records = BTreeMap::new();
        let mut entity_layers = arrivals;
        entity_layers.push(layers.of(Part::Entities));
        entity_layers.sort_unstable();
        for layer in entity_layers {
            for (key, record) in store.scan::<MobV3>(&chunk_key(layer, pos))? {
                let uuid =
                    uuid_in(&key).ok_or_else(|| unknown("a mob under the wrong key", &key))?;
                records.insert(uuid, (layer, record));
            }
        }
        for (uuid, (layer, record)) in records {
            chunk.add_entity(from, world.id, layer, uuid, record)?;
        }
        Ok(chunk)
    }

    /// Puts all of a chunk but its blocks into its cell.
    pub fn add_chunk(&mut self, cell: &mut Cell, chunk: SavedChunk) {
        self.layers[chunk_slot(chunk.pos)] = Some(chunk.layers);
        self.has_ticks[chunk_slot(chunk.pos)] = !chunk.waiting.is_empty();
        self.entities.unregistered.extend(chunk.unregistered);
        for mut entity in chunk.entities {
            if let Some(Riding { vehicle: Some(vehicle), .. }) = entity.riding.as_deref_mut() {
                *vehicle = chunk.copies.get(vehicle).copied().unwrap_or(*vehicle);
            }
            cell.add_entity(entity);
        }
        for (at, held) in chunk.block_entities {
            cell.block_entities.restore(at, held);
        }
        if let Some(data) = chunk.data {
            cell.chunk_data.insert(chunk.pos, Tracked::saved(data));
        }
        for (at, work, ticks_left) in chunk.waiting {
            cell.block_ticks.add(at, work, ticks_left);
        }
    }
}

impl SavedChunk {
    fn add_entity(
        &mut self,
        from: CellStore<'_>,
        world: WorldId,
        layer: Layer,
        uuid: Uuid,
        record: MobV3,
    ) -> Result<(), LoadError> {
        // What a copy finds in its source's layers becomes an entity of its own, with another UUID.
        let is_own = layer >= world.0;
        let mut custom = None;
        if let Some((name, value_layer)) = &record.behaviour {
            let Some(mut loaded) =
                from.custom.load(from.store, name, &custom_key(*value_layer, uuid))?
            else {
                if is_own {
                    self.unregistered.push(Unregistered { layer, chunk: self.pos, uuid, record });
                }
                return Ok(());
            };
            loaded.stored_in = is_own.then_some((world, *value_layer));
            custom = Some(Box::new(loaded));
        }
        let vehicle = record.vehicle();
        let (state, data) = record.restore(world)?;
        if state.pose.position.chunk() != self.pos {
            return Err(unknown("a mob under the wrong key", uuid));
        }
        let id = from.shard.new_entity_id();
        let mut entity = if is_own {
            Entity::new(id, uuid, world, Tracked::saved(state))
        } else {
            Entity::create(id, world, state)
        };
        entity.stored_at = Some((layer, self.pos));
        entity.custom = custom;
        entity.riding = vehicle.map(|_| Box::new(Riding { vehicle, ..Riding::default() }));
        if !is_own {
            self.copies.insert(uuid, entity.uuid);
        }
        entity.data = data.map(Box::new);
        if entity.data.is_some() || entity.custom.is_some() {
            entity.list_in(&from.shard.directory);
        }
        self.entities.push(entity);
        Ok(())
    }
}
