//! The index of the layers that each chunk has been written in.

use serde::{Deserialize, Serialize};
use terrane_data::{ChunkPos, WorldId};
use terrane_store::{Record, Store};

use super::storage::WorldStorage;
use crate::error::{LoadError, unknown};
use crate::keys::{CHUNK_KEY_BYTES, Layer, chunk_key, number_in, split_chunk_key};

/// What of a chunk is versioned as one. The numbers are in keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Column = 0,
    BlockEntities = 1,
    Data = 2,
    Ticks = 3,
    Entities = 4,
    /// Entities that were saved on their way to the chunk. They add to the older entities, where a
    /// version of any other part replaces all that is older.
    Arrivals = 5,
}

/// The key says it all: the world, x, z, the part as one byte, and the layer.
#[derive(Serialize, Deserialize)]
pub(crate) struct ChunkLayerV1;

#[derive(Clone, Copy)]
pub(crate) struct IndexEntry {
    pub(crate) chunk: ChunkPos,
    pub(crate) part: Part,
    pub(crate) layer: Layer,
}

/// The layer that each part of one chunk is read from.
#[derive(Clone, Copy)]
pub(crate) struct ChunkLayers([Layer; Part::Arrivals as usize]);

impl Record for ChunkLayerV1 {
    const NAME: &str = "terrane:chunk_layer";
    const VERSION: u16 = 1;
}

impl Part {
    pub(crate) const ALL: [Self; 6] = [
        Self::Column,
        Self::BlockEntities,
        Self::Data,
        Self::Ticks,
        Self::Entities,
        Self::Arrivals,
    ];
}

impl IndexEntry {
    pub(crate) fn key(self, world: WorldId) -> Vec<u8> {
        [&chunk_key(world.0, self.chunk)[..], &[self.part as u8], &self.layer.to_be_bytes()]
            .concat()
    }

    pub(crate) fn from_key(key: &[u8]) -> Option<Self> {
        let (_, chunk) = split_chunk_key(key)?;
        let part = *Part::ALL.get(usize::from(*key.get(CHUNK_KEY_BYTES)?))?;
        Some(Self { chunk, part, layer: number_in(key, CHUNK_KEY_BYTES + 1)? })
    }
}

/// The entries whose keys have this prefix, in the order of chunk, part and layer.
pub(crate) fn read_index(store: &Store, prefix: &[u8]) -> Result<Vec<IndexEntry>, LoadError> {
    let entry = |key: Vec<u8>| {
        IndexEntry::from_key(&key).ok_or_else(|| unknown("a layer under the key", key))
    };
    store.keys::<ChunkLayerV1>(prefix)?.into_iter().map(entry).collect()
}

impl ChunkLayers {
    /// Also gives the layers of the arrivals that are newer than the chunk's entities.
    pub(crate) fn find(
        store: &Store,
        storage: &WorldStorage,
        chunk: ChunkPos,
    ) -> Result<(Self, Vec<Layer>), LoadError> {
        let mut newest = [None; Part::Arrivals as usize];
        let mut arrivals = Vec::new();
        let (mut storage, mut limit) = (storage, Layer::MAX);
        loop {
            if storage.has_index() {
                for entry in read_index(store, &chunk_key(storage.world.0, chunk))? {
                    match newest.get_mut(entry.part as usize) {
                        _ if entry.layer > limit => {}
                        // A source's layers are all older than its copy's.
                        Some(newest) => *newest = Some(entry.layer).max(*newest),
                        None => arrivals.push(entry.layer),
                    }
                }
            }
            let Some((source, pinned)) = &storage.source else { break };
            (storage, limit) = (source, *pinned);
        }
        let layers = Self(newest.map(|layer| layer.unwrap_or(storage.world.0)));
        arrivals.retain(|&layer| layer > layers.of(Part::Entities));
        Ok((layers, arrivals))
    }

    pub(crate) fn of(&self, part: Part) -> Layer {
        self.0[part as usize]
    }

    pub(crate) fn set(&mut self, part: Part, layer: Layer) {
        self.0[part as usize] = layer;
    }
}
