//! The records of the worlds' layers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use terrane_data::WorldId;
use terrane_store::{Record, Store};

use super::index::read_index;
use crate::error::LoadError;
use crate::keys::{FIRST_LAYER, Layer, world_key};

/// Under the id of each world but a first one that has never been copied.
#[derive(Serialize, Deserialize)]
pub(crate) struct WorldLayersV1 {
    /// The world that it is a copy of, and the newest layer of that which it reads.
    pub(crate) source: Option<(u32, Layer)>,
    pub(crate) top: Layer,
    /// Whether it may have records that nobody reads.
    pub(super) needs_sweep: bool,
    /// Whether it has been removed, and the entities that it had then have been forgotten.
    pub(super) has_forgotten_entities: bool,
}

/// Worlds and layers take their ids from this one count, so none is ever used twice.
#[derive(Serialize, Deserialize)]
pub(super) struct LastLayerV1(pub(super) Layer);

impl Record for WorldLayersV1 {
    const NAME: &str = "terrane:world_layers";
    const VERSION: u16 = 1;
}

impl Record for LastLayerV1 {
    const NAME: &str = "terrane:last_layer";
    const VERSION: u16 = 1;
}

/// Makes up the record of each world that should have one, from its index and its copies. Only a
/// first world that was never copied has none, unless a repair has dropped it. Returns the worlds
/// whose records are to be written.
pub(super) fn mend_lost_layers(
    store: &Store,
    live: &BTreeSet<WorldId>,
    saved: &mut BTreeMap<WorldId, WorldLayersV1>,
) -> Result<BTreeSet<WorldId>, LoadError> {
    let pins: Vec<(u32, Layer)> = saved.values().filter_map(|layers| layers.source).collect();
    let mut lost = live.clone();
    lost.extend(pins.iter().map(|&(source, _)| WorldId(source)));
    lost.retain(|id| !saved.contains_key(id));
    for &id in &lost {
        let written = read_index(store, &world_key(id))?.into_iter().map(|entry| entry.layer);
        let pinned = pins.iter().filter(|pin| pin.0 == id.0).map(|pin| pin.1);
        let top = written.chain(pinned).fold(id.0, Layer::max);
        saved.insert(
            id,
            WorldLayersV1 { source: None, top, needs_sweep: false, has_forgotten_entities: false },
        );
        if id != WorldId::OVERWORLD {
            tracing::warn!(
                "The save has lost the layers of the world with the id {}. If that is a copy, what it shared with its source is generated anew",
                id.0
            );
        }
    }
    lost.retain(|id| saved[id].top != FIRST_LAYER);
    Ok(lost)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use terrane_store::Options;
    use terrane_store::sim::SimDisk;
    use terrane_sync::Epoch;

    use super::*;
    use crate::layers::Storages;

    #[test]
    fn a_shard_opens_whichever_record_of_layers_is_lost_and_changes_no_pinned_layer() {
        for lost in 0..3 {
            let disk = Arc::new(SimDisk::default());
            let store = Store::open_on(disk, crate::registry(), Options::default()).unwrap();
            let mut worlds = vec![WorldId::OVERWORLD];
            let storages = Storages::load(&store, &worlds.iter().copied().collect()).unwrap();
            for source in 0..2 {
                assert!(storages.begin_copy(worlds[source]).unwrap());
                worlds.push(storages.finish_copy());
            }
            store.capture(|heap| storages.capture(heap));
            store.commit(Epoch(1)).unwrap();
            store.capture(|heap| {
                heap.delete::<WorldLayersV1>(&world_key(worlds[lost]));
                heap.delete::<LastLayerV1>(&[]);
            });
            store.commit(Epoch(2)).unwrap();

            let storages = Storages::load(&store, &worlds.iter().copied().collect()).unwrap();
            for &world in &worlds {
                let storage = storages.get(world).unwrap();
                let writing = storage.writing(Epoch(1));
                assert!(writing.may_change(writing.top));
                if let Some((source, pinned)) = &storage.source {
                    assert!(!source.writing(Epoch(1)).may_change(*pinned));
                }
            }
            assert!(storages.create() > worlds[2]);
        }
    }
}
