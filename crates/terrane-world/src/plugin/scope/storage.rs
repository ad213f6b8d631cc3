//! A plugin's data on entities and chunks, and its global store.

use std::sync::Arc;

use serde_json::Value;
use terrane_data::{BlockPos, ChunkPos};

use super::{Result, Scope};
use crate::grid::cell_of;
use crate::plugin::data::Shelf;
use crate::plugin::{Attached, Held, Stored, Target};
use crate::tracked::Tracked;

/// What data is kept on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataOwner {
    /// The plugin's own store. Any context reads it, and the global tick writes it.
    Global,
    /// A chunk of this region.
    Chunk(ChunkPos),
    /// A player or a mob of this region.
    Entity(Target),
}

impl Scope<'_, '_> {
    /// One of this plugin's values.
    pub fn data(&mut self, owner: DataOwner, key: &str) -> Result<Option<Stored>> {
        Ok(self.shelf(owner)?.values.get(key).cloned())
    }

    /// Up to `most` of the values whose keys have a prefix and come after `after`, in order.
    pub fn scan(
        &mut self,
        owner: DataOwner,
        prefix: &str,
        after: Option<&str>,
        most: usize,
    ) -> Result<Vec<(Arc<str>, Stored)>> {
        let shelf = self.shelf(owner)?;
        let from = shelf.values.range(Arc::<str>::from(prefix.max(after.unwrap_or_default()))..);
        let found = from
            .filter(|(key, _)| Some(&***key) != after)
            .take_while(|(key, _)| key.starts_with(prefix));
        Ok(found.take(most).map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    /// Sets a value, or with null removes it.
    pub fn set_data(&mut self, owner: DataOwner, key: &str, value: &Value) -> Result<()> {
        if owner == DataOwner::Global {
            self.on_global_tick("a plugin's global store")?;
        }
        let value =
            (!value.is_null()).then(|| Stored::new(self.plugin.data_version, value)).transpose()?;
        let mut shelf = self.shelf(owner)?;
        shelf.try_set(key, value.clone(), owner == DataOwner::Global)?;
        let Some(transaction) = &mut self.transaction else {
            return self.write_data(owner, key, value);
        };
        transaction.shelves.retain(|it| it.0 != owner);
        transaction.shelves.push((owner, shelf));
        transaction.data.push((owner, key.into(), value));
        Ok(())
    }

    pub(super) fn write_data(
        &mut self,
        owner: DataOwner,
        key: &str,
        value: Option<Stored>,
    ) -> Result<()> {
        let (plugin, key) = (self.plugin(), Arc::<str>::from(key));
        let write = |data: &mut Attached| data.set(plugin, key.clone(), value);
        match owner {
            DataOwner::Global => {
                let global = self.on_global_tick("a plugin's global store")?;
                self.game.plugins.stores.write(global.token(), write);
                global.desk().unsaved_keys.borrow_mut().insert((plugin.clone(), key));
            }
            DataOwner::Chunk(chunk) => write(
                self.chunk_data(chunk)?
                    .entry(chunk)
                    .or_insert_with(|| Tracked::unsaved(Attached::default()))
                    .edit(),
            ),
            DataOwner::Entity(entity) => self.with_entity(entity, |region, held| match held {
                Held::Player(player) => write(&mut player.state.edit().data),
                Held::Mob(mob) => {
                    mob.make_known(region.game());
                    mob.state.edit();
                    write(&mut mob.known.as_mut().expect("it was made known").data);
                }
            })?,
        }
        Ok(())
    }

    /// A copy, which shares its values.
    fn shelf(&mut self, owner: DataOwner) -> Result<Shelf> {
        let mut pending = self.transaction.iter().flat_map(|it| &it.shelves);
        if let Some((_, shelf)) = pending.find(|it| it.0 == owner) {
            return Ok(shelf.clone());
        }
        let plugin = self.plugin();
        match owner {
            DataOwner::Global => Ok(self.game.plugins.stores.read().shelf(plugin)),
            DataOwner::Chunk(chunk) => Ok(self
                .chunk_data(chunk)?
                .get(&chunk)
                .map(|it| it.shelf(plugin))
                .unwrap_or_default()),
            DataOwner::Entity(entity) => self.with_entity(entity, |_, held| match held {
                Held::Player(player) => player.state.data.shelf(plugin),
                Held::Mob(mob) => {
                    mob.known.as_ref().map(|it| it.data.shelf(plugin)).unwrap_or_default()
                }
            }),
        }
    }

    fn chunk_data(&mut self, chunk: ChunkPos) -> Result<&mut crate::cell::ChunkData> {
        let probe: BlockPos = chunk.block(0, 0, 0);
        let region = self.region_at(probe)?;
        region.block(probe)?;
        Ok(&mut region.contents(cell_of(chunk)).chunk_data)
    }
}
