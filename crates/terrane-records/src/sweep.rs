//! Finding the records of a world that nobody reads any more: all of a removed world that has no
//! copy, and the old versions that were kept for a copy which is gone.

use std::borrow::Cow;
use std::collections::BTreeSet;

use terrane_data::Uuid;
use terrane_store::{Heap, Record, Store};

use crate::attached::ChunkDataV1;
use crate::block_entity::BlockEntityV2;
use crate::block_ticks::BlockTicksV1;
use crate::cells::reads_entities_of;
use crate::chunk::ChunkV2;
use crate::custom::CustomRecords;
use crate::entity::{LocatorV1, MobV3, custom_key, entity_key, uuid_in};
use crate::error::LoadError;
use crate::keys::{Layer, chunk_key, split_chunk_key, world_key};
use crate::layers::{ChunkLayerV1, DueSweep, IndexEntry, Part, read_index};

/// What a sweep has found.
#[derive(Default)]
pub struct Garbage {
    /// They must be made in this order: an index entry goes after the records that it leads to, so a
    /// sweep that is cut short finds them again.
    pub deletions: Vec<Deletion>,
    /// The entities that were in the world when it was removed, each with its locator if it has one.
    pub lost_entities: Vec<(Uuid, Option<Deletion>)>,
}

/// One record to delete.
pub struct Deletion {
    key: Vec<u8>,
    kind: Kind,
}

enum Kind {
    Record(fn(&mut Heap, &[u8])),
    /// The value of a creature of the added type with this name.
    Value(Cow<'static, str>),
}

struct Sweep<'a> {
    store: &'a Store,
    due: &'a DueSweep,
    garbage: Garbage,
}

/// It reads the disk, for as long as the world is large.
pub fn find_garbage(store: &Store, due: &DueSweep) -> Result<Garbage, LoadError> {
    let mut index = read_index(store, &world_key(due.world))?;
    index.retain(|entry| entry.layer <= due.top);
    let mut layers: BTreeSet<Layer> = index.iter().map(|entry| entry.layer).collect();
    layers.insert(due.world.0);

    let mut sweep = Sweep { store, due, garbage: Garbage::default() };
    if due.has_lost_entities {
        sweep.find_lost_entities(&layers)?;
    }
    if due.limits.is_empty() {
        for layer in layers {
            for part in Part::ALL.into_iter().filter(|&part| part != Part::Arrivals) {
                sweep.add_records(part, &layer.to_be_bytes(), &[])?;
            }
        }
        for entry in index {
            sweep.add::<ChunkLayerV1>(entry.key(due.world));
        }
    } else {
        for versions in
            index.chunk_by(|a, b| a.chunk == b.chunk && family(a.part) == family(b.part))
        {
            sweep.add_unread_versions(versions)?;
        }
    }
    Ok(sweep.garbage)
}

impl Deletion {
    pub fn apply(&self, heap: &mut Heap, custom: &dyn CustomRecords) {
        match &self.kind {
            Kind::Record(delete) => delete(heap, &self.key),
            Kind::Value(type_name) => custom.delete(heap, type_name, &self.key),
        }
    }

    fn of<R: Record>(key: Vec<u8>) -> Self {
        Self { key, kind: Kind::Record(Heap::delete::<R>) }
    }
}

impl Sweep<'_> {
    fn find_lost_entities(&mut self, layers: &BTreeSet<Layer>) -> Result<(), LoadError> {
        for &layer in layers {
            for key in self.store.keys::<MobV3>(&layer.to_be_bytes())? {
                let (Some((_, chunk)), Some(uuid)) = (split_chunk_key(&key), uuid_in(&key)) else {
                    continue;
                };
                if reads_entities_of(self.store, &self.due.storage, layer, chunk)? {
                    let key = self.store.keys::<LocatorV1>(uuid.as_bytes())?.pop();
                    self.garbage.lost_entities.push((uuid, key.map(Deletion::of::<LocatorV1>)));
                }
            }
        }
        Ok(())
    }

    /// `versions` are the index entries of one part of one chunk.
    fn add_unread_versions(&mut self, versions: &[IndexEntry]) -> Result<(), LoadError> {
        let IndexEntry { chunk, part, .. } = versions[0];
        let is_read = |layer: Layer| {
            let replaces = |it: &&IndexEntry| it.part != Part::Arrivals && it.layer > layer;
            let replaced_in =
                versions.iter().filter(replaces).map(|it| it.layer).min().unwrap_or(Layer::MAX);
            self.due.limits.iter().any(|limit| (layer..replaced_in).contains(limit))
        };
        let all: BTreeSet<Layer> =
            versions.iter().map(|it| it.layer).chain([self.due.world.0]).collect();
        let (read, unread): (Vec<Layer>, Vec<Layer>) =
            all.into_iter().partition(|&layer| is_read(layer));
        for &layer in &unread {
            self.add_records(family(part), &chunk_key(layer, chunk), &read)?;
        }
        for entry in versions.iter().filter(|entry| unread.contains(&entry.layer)) {
            self.add::<ChunkLayerV1>(entry.key(self.due.world));
        }
        Ok(())
    }

    /// `kept` are the layers in which the same part of the same chunk stays.
    fn add_records(&mut self, part: Part, prefix: &[u8], kept: &[Layer]) -> Result<(), LoadError> {
        match part {
            Part::Column => self.add_all::<ChunkV2>(prefix),
            Part::BlockEntities => self.add_all::<BlockEntityV2>(prefix),
            Part::Data => self.add_all::<ChunkDataV1>(prefix),
            Part::Ticks => self.add_all::<BlockTicksV1>(prefix),
            Part::Entities | Part::Arrivals => {
                for key in self.store.keys::<MobV3>(prefix)? {
                    self.add_value(&key, kept);
                    self.add::<MobV3>(key);
                }
                Ok(())
            }
        }
    }

    /// The value of a creature of an added type goes with its record, unless a version that stays
    /// shares it. A record that cannot be read names no value.
    fn add_value(&mut self, key: &[u8], kept: &[Layer]) {
        let value_of = |key: &[u8]| self.store.get::<MobV3>(key).ok()??.behaviour;
        let (Some((_, chunk)), Some(uuid), Some(value)) =
            (split_chunk_key(key), uuid_in(key), value_of(key))
        else {
            return;
        };
        if kept
            .iter()
            .all(|&layer| value_of(&entity_key(layer, chunk, uuid)).as_ref() != Some(&value))
        {
            self.garbage
                .deletions
                .push(Deletion { key: custom_key(value.1, uuid), kind: Kind::Value(value.0) });
        }
    }

    fn add_all<R: Record>(&mut self, prefix: &[u8]) -> Result<(), LoadError> {
        for key in self.store.keys::<R>(prefix)? {
            self.add::<R>(key);
        }
        Ok(())
    }

    fn add<R: Record>(&mut self, key: Vec<u8>) {
        self.garbage.deletions.push(Deletion::of::<R>(key));
    }
}

/// Arrivals are records of entities too.
fn family(part: Part) -> Part {
    if part == Part::Arrivals { Part::Entities } else { part }
}
