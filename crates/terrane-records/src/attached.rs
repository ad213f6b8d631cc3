//! What plugins keep on chunks and entities and in their own stores. None of it needs the plugin to be there.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_data::ChunkPos;
use terrane_store::{Heap, Record, Registry, Store};
use terrane_world::{Attached, Stored};

use crate::error::LoadError;
use crate::keys::{Layer, chunk_key};

/// In a global store it is under its plugin's name, a colon and its key.
#[derive(Serialize, Deserialize)]
pub(crate) struct ValueV1 {
    pub(crate) plugin: Arc<str>,
    key: Arc<str>,
    version: u32,
    json: Arc<str>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ChunkDataV1(pub(crate) Vec<ValueV1>);

impl Record for ValueV1 {
    const NAME: &str = "terrane:plugin_value";
    const VERSION: u16 = 1;
}

impl Record for ChunkDataV1 {
    const NAME: &str = "terrane:chunk_data";
    const VERSION: u16 = 1;
}

impl ValueV1 {
    pub(crate) fn list(data: &Attached) -> Vec<Self> {
        data.iter()
            .map(|(plugin, key, value)| Self::of(plugin.clone(), key.clone(), value))
            .collect()
    }

    pub(crate) fn restore(list: impl IntoIterator<Item = Self>) -> Attached {
        let mut data = Attached::default();
        for Self { plugin, key, version, json } in list {
            data.set(&plugin, key, Some(Stored { version, json }));
        }
        data
    }

    fn of(plugin: Arc<str>, key: Arc<str>, value: &Stored) -> Self {
        Self { plugin, key, version: value.version, json: value.json.clone() }
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.register::<ValueV1>().register::<ChunkDataV1>();
}

/// Writes one value of a plugin's global store, or that it is gone.
pub fn save_plugin_value(heap: &mut Heap, plugin: Arc<str>, key: Arc<str>, value: Option<&Stored>) {
    let under = format!("{plugin}:{key}");
    match value {
        Some(value) => _ = heap.put(under.as_bytes(), &ValueV1::of(plugin, key, value)),
        None => heap.delete::<ValueV1>(under.as_bytes()),
    }
}

/// For start-up only.
pub fn load_plugin_values(store: &Store) -> Result<Attached, LoadError> {
    Ok(ValueV1::restore(store.load_all()?.into_iter().map(|(_, value)| value)))
}

pub(crate) fn save_chunk_data(heap: &mut Heap, layer: Layer, chunk: ChunkPos, data: &Attached) {
    if data.is_empty() {
        heap.delete::<ChunkDataV1>(&chunk_key(layer, chunk));
    } else {
        heap.put(&chunk_key(layer, chunk), &ChunkDataV1(ValueV1::list(data)));
    }
}

pub(crate) fn load_chunk_data(
    store: &Store,
    layer: Layer,
    chunk: ChunkPos,
) -> Result<Option<Attached>, LoadError> {
    Ok(store.get(&chunk_key(layer, chunk))?.map(|ChunkDataV1(list)| ValueV1::restore(list)))
}
