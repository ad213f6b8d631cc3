//! A plugin's data on entities and chunks, and its global store.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;
use terrane_data::ChunkPos;
use terrane_world::{
    Attached, BlockLocation, ChunkLocation, EntityMut, Entries, PlaceError, Stored, Tracked,
};

use super::Result;
use super::context::Scope;
use crate::task::Target;

/// The most that one plugin keeps on one player, mob or chunk. Each change saves all of it again.
const MAX_ATTACHED_BYTES: usize = 1 << 20;
const MAX_STORE_BYTES: usize = 256 << 20;

/// What data is kept on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataOwner {
    /// The plugin's own store. Any context reads it, and the global tick writes it.
    Global,
    /// A chunk of this region.
    Chunk(ChunkLocation),
    /// A player or a mob of this region, or the offline player whose task this is.
    Entity(Target),
}

/// A plugin's name, and what its data is kept on.
pub(super) type DataPlace = (Arc<str>, DataOwner);

impl Scope<'_> {
    /// One of this plugin's values.
    pub fn data(&mut self, owner: DataOwner, key: &str) -> Result<Option<Stored>> {
        Ok(self.entries(owner)?.values.get(key).cloned())
    }

    /// Up to `most` of the values whose keys have a prefix and come after `after`, in order.
    pub fn scan(
        &mut self,
        owner: DataOwner,
        prefix: &str,
        after: Option<&str>,
        most: usize,
    ) -> Result<Vec<(Arc<str>, Stored)>> {
        let entries = self.entries(owner)?;
        let from = entries.values.range(Arc::<str>::from(prefix.max(after.unwrap_or_default()))..);
        let found = from
            .filter(|(key, _)| Some(&***key) != after)
            .take_while(|(key, _)| key.starts_with(prefix));
        Ok(found.take(most).map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    /// Sets a value, or with null removes it.
    pub fn set_data(&mut self, owner: DataOwner, key: &str, value: &Value) -> Result<()> {
        let mut most_bytes = MAX_ATTACHED_BYTES;
        if owner == DataOwner::Global {
            self.on_global_tick("a plugin's global store")?;
            most_bytes = MAX_STORE_BYTES;
        }
        let value = if value.is_null() {
            None
        } else {
            Some(Stored::new(self.plugin.data_version, value)?)
        };
        let mut entries = self.entries(owner)?;
        entries.try_set(key, value.clone(), most_bytes)?;
        let place = (self.plugin().clone(), owner);
        let Some(transaction) = &mut self.transaction else {
            return self.write_data(&place, key, value);
        };
        transaction.entries.retain(|it| it.0 != place);
        transaction.entries.push((place.clone(), entries));
        transaction.data.push((place, key.into(), value));
        Ok(())
    }

    pub(super) fn write_data(
        &mut self,
        &(ref plugin, owner): &DataPlace,
        key: &str,
        value: Option<Stored>,
    ) -> Result<()> {
        let key = Arc::<str>::from(key);
        let write = |data: &mut Attached| data.set(plugin, key.clone(), value);
        if let Some(data) = self.offline_data(owner) {
            write(data.edit());
            return Ok(());
        }
        match owner {
            DataOwner::Global => {
                let global = self.on_global_tick("a plugin's global store")?;
                if let Some(start) = &mut self.start {
                    let before = || self.plugins.stores.read().entries(plugin);
                    start.get_mut().stores_before.entry(plugin.clone()).or_insert_with(before);
                }
                self.plugins.stores.write(global.token(), write);
                self.plugins.unsaved_keys.lock().insert((plugin.clone(), key));
            }
            DataOwner::Chunk(chunk) => {
                let data = self.chunk_data(chunk)?.entry(chunk.pos);
                write(data.or_insert_with(|| Tracked::unsaved(Attached::default())).edit());
            }
            DataOwner::Entity(entity) => {
                self.with_entity(entity, |region, entity| match entity {
                    EntityMut::Player(player) => write(&mut player.state.edit().data),
                    EntityMut::Other(mob) => write(mob.data_mut(&region.shard.directory)),
                })?
            }
        }
        Ok(())
    }

    /// A copy of this plugin's entries, which shares their values.
    fn entries(&mut self, owner: DataOwner) -> Result<Entries> {
        let plugin = self.plugin();
        let mut pending = self.transaction.iter().flat_map(|it| &it.entries);
        if let Some((_, entries)) =
            pending.find(|(place, _)| (&place.0, place.1) == (plugin, owner))
        {
            return Ok(entries.clone());
        }
        if let Some(data) = self.offline_data(owner) {
            return Ok(data.entries(plugin));
        }
        match owner {
            DataOwner::Global => Ok(self.plugins.stores.read().entries(plugin)),
            DataOwner::Chunk(chunk) => {
                let data = self.chunk_data(chunk)?.get(&chunk.pos);
                Ok(data.map(|it| it.entries(plugin)).unwrap_or_default())
            }
            DataOwner::Entity(entity) => self.with_entity(entity, |_, entity| match entity {
                EntityMut::Player(player) => player.state.data.entries(plugin),
                EntityMut::Other(mob) => {
                    mob.data.as_ref().map(|it| it.entries(plugin)).unwrap_or_default()
                }
            }),
        }
    }

    fn offline_data(&mut self, owner: DataOwner) -> Option<&mut Tracked<Attached>> {
        let (uuid, data) = self.offline.as_mut()?;
        (owner == DataOwner::Entity(Target::Player(*uuid))).then_some(data)
    }

    fn chunk_data(
        &mut self,
        chunk: ChunkLocation,
    ) -> Result<&mut FxHashMap<ChunkPos, Tracked<Attached>>> {
        let corner = chunk.pos.block(0, 0, 0);
        let region = self.region_at(BlockLocation::new(chunk.world, corner))?;
        region.block(corner)?;
        Ok(&mut region.cell_mut(chunk.cell()).map_err(PlaceError::from)?.chunk_data)
    }
}
