//! What a plugin keeps on entities, on chunks and in its store, and how that changes between versions.

use std::ops::Deref;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use terrane_plugins::{DataOwner, Target};
use terrane_world::Stored;

use super::{Context, EntityId, Error, GlobalContext, Position, Result};

/// One plugin's values on one owner, by key, for reading. They are saved with that owner.
///
/// A value is any serde type that JSON can hold, and so are the arguments of a task. Fields are kept
/// by name, so a new one needs only `#[serde(default)]`; for a larger change see
/// [`Plugin::data_version`](crate::Plugin::data_version).
///
/// A key takes 256 bytes at most, and a value 64 KiB and 32 levels. A plugin can keep 1 MiB on each
/// entity and chunk, and 256 MiB in its store.
pub struct Data<'a> {
    context: &'a Context<'a>,
    owner: Result<DataOwner>,
}

/// [`Data`] that can be changed too.
pub struct DataMut<'a>(Data<'a>);

/// One value of an earlier version, on its way to the code that reads it. What is saved does not
/// change until the plugin writes the value again.
pub struct Migration<'a> {
    version: u32,
    kind: DataKind,
    key: &'a str,
    value: Value,
}

/// Where the value of a [`Migration`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataKind {
    /// The plugin's store.
    Global,
    /// A player.
    Player,
    /// A mob.
    Mob,
    /// A chunk.
    Chunk,
    /// The arguments of a task.
    Task,
    /// The data of a menu.
    Menu,
}

/// Data.
impl Context<'_> {
    /// The plugin's global store, which every thread can read without a lock. Only a
    /// [`GlobalContext`] can write it.
    pub fn store(&self) -> Data<'_> {
        Data { context: self, owner: Ok(DataOwner::Global) }
    }

    /// The plugin's values on a player or a mob of this region. They go wherever it goes.
    pub fn data(&self, entity: impl Into<EntityId>) -> DataMut<'_> {
        DataMut(Data { context: self, owner: Ok(DataOwner::Entity(entity.into().raw())) })
    }

    /// The plugin's values on the chunk of this region that has this position.
    pub fn chunk_data(&self, at: Position) -> DataMut<'_> {
        let owner = self.block_location(at).map(|at| DataOwner::Chunk(at.chunk()));
        DataMut(Data { context: self, owner })
    }

    /// A stored value as this version of the plugin expects it.
    pub(super) fn read<T: DeserializeOwned>(
        &self,
        stored: &Stored,
        kind: DataKind,
        key: &str,
    ) -> Result<T> {
        let current = self.plugin.map_or(stored.version, |it| it.manifest.data_version);
        let mut old = Migration { version: stored.version, kind, key, value: stored.data() };
        if old.version > current {
            return Err(Error::invalid(format!(
                "{key:?} has data of version {}, and this plugin knows only up to {current}",
                old.version
            )));
        }
        let migrate = self.plugin.and_then(|it| it.migrate.as_ref());
        if let Some(migrate) = migrate.filter(|_| old.version < current) {
            migrate(&mut old)?;
        }
        old.get()
    }
}

/// Data.
impl GlobalContext<'_> {
    /// The plugin's global store, for reading and writing.
    pub fn store(&self) -> DataMut<'_> {
        DataMut(self.0.store())
    }
}

impl Data<'_> {
    /// A copy of one value.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let owner = self.owner.clone()?;
        let stored = self.context.call_as_plugin(|scope| scope.data(owner, key))?;
        stored.map(|stored| self.context.read(&stored, kind_of(owner), key)).transpose()
    }

    /// Up to `limit` of the values whose keys have a prefix, in the order of their keys. For the next
    /// page, give the last key as `after`.
    pub fn scan<T: DeserializeOwned>(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, T)>> {
        let (owner, context) = (self.owner.clone()?, self.context);
        let found = context.call_as_plugin(|scope| scope.scan(owner, prefix, after, limit))?;
        found
            .iter()
            .map(|(key, stored)| Ok((key.to_string(), context.read(stored, kind_of(owner), key)?)))
            .collect()
    }
}

impl DataMut<'_> {
    /// Sets a value. One that JSON holds as null, such as `None` or NaN, removes the key.
    pub fn set<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result {
        let (owner, value) = (self.owner.clone()?, encode(value)?);
        self.context.call_as_plugin(|scope| scope.set_data(owner, key, &value))
    }

    /// Removes a value, if there is one.
    pub fn remove(&self, key: &str) -> Result {
        self.set(key, &())
    }
}

impl<'a> Deref for DataMut<'a> {
    type Target = Data<'a>;

    fn deref(&self) -> &Data<'a> {
        &self.0
    }
}

impl<'a> Migration<'a> {
    /// The version that it was written as.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Where it comes from.
    pub fn kind(&self) -> DataKind {
        self.kind
    }

    /// Its key, or the name of its task or menu.
    pub fn key(&self) -> &'a str {
        self.key
    }

    /// The value, as last [set](Self::set).
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        let misfit = |why| format!("the data of {:?} does not fit its type: {why}", self.key);
        decode(&self.value).map_err(|why| Error::invalid(misfit(why)))
    }

    /// Replaces the value.
    pub fn set<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        encode(value).map(|value| self.value = value)
    }
}

pub(super) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    serde_json::to_value(value)
        .map_err(|why| Error::invalid(format!("that is not plain data: {why}")))
}

/// An empty table of Luau's, or a command with no arguments, is also `()` or an empty list.
pub(super) fn decode<T: DeserializeOwned>(value: &Value) -> serde_json::Result<T> {
    T::deserialize(value).or_else(|error| match value {
        Value::Object(fields) if fields.is_empty() => T::deserialize(&Value::Null)
            .or_else(|_| T::deserialize(&Value::Array(Vec::new())))
            .map_err(|_| error),
        _ => Err(error),
    })
}

fn kind_of(owner: DataOwner) -> DataKind {
    match owner {
        DataOwner::Global => DataKind::Global,
        DataOwner::Chunk(_) => DataKind::Chunk,
        DataOwner::Entity(Target::Player(_)) => DataKind::Player,
        DataOwner::Entity(_) => DataKind::Mob,
    }
}
