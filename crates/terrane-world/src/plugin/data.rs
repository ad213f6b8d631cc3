//! What plugins keep: on players, mobs and chunks, and each in a store of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;
use serde_json::Value;

use super::{Refusal, RefusalKind};
use crate::extension::Listing;

/// The most that one value takes as JSON.
pub const MAX_DATA_BYTES: usize = 64 << 10;
/// How deep the lists and tables of one value can go.
pub const MAX_DATA_DEPTH: usize = 32;
const MAX_KEY_BYTES: usize = 256;
/// For one plugin, on one player, mob or chunk. Each change saves all of it again.
const MAX_ATTACHED_BYTES: usize = 1 << 20;
const MAX_STORE_BYTES: usize = 256 << 20;
/// What an entry counts for beyond its key and value.
const ENTRY_BYTES: usize = 64;

/// Plain data, with the version of the plugin's data that it was written as. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// See [`Manifest::data_version`](super::Manifest::data_version).
    pub version: u32,
    pub(crate) json: Arc<str>,
}

/// One plugin's values on one owner, by key.
#[derive(Clone, Default)]
pub(crate) struct Shelf {
    pub(crate) values: OrdMap<Arc<str>, Stored>,
    bytes: usize,
}

/// The values of every plugin on one owner, by plugin. Those of a plugin that is gone stay.
#[derive(Clone, Default)]
pub(crate) struct Attached(BTreeMap<Arc<str>, Shelf>);

/// What a mob has once a plugin has made it, or put data or a task on it: data, and a way to be found by its UUID.
pub(crate) struct Known {
    pub(crate) data: Attached,
    pub(crate) _listing: Listing,
}

/// The keys of the global stores that the next save must write, each with its plugin.
pub(crate) type Stores = BTreeSet<(Arc<str>, Arc<str>)>;

impl Stored {
    /// Fails if the value is over a limit.
    pub fn new(version: u32, data: &Value) -> Result<Self, Refusal> {
        if is_deeper(data, MAX_DATA_DEPTH) {
            return Err(RefusalKind::Limit
                .because(format!("a value can be {MAX_DATA_DEPTH} tables deep at most")));
        }
        let json = data.to_string();
        if json.len() > MAX_DATA_BYTES {
            return Err(RefusalKind::Limit.because(format!(
                "a value can take 64 KiB at most, and this takes {} bytes",
                json.len()
            )));
        }
        Ok(Self { version, json: json.into() })
    }

    /// The value.
    pub fn data(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl Attached {
    pub(crate) fn get(&self, plugin: &str, key: &str) -> Option<&Stored> {
        self.0.get(plugin)?.values.get(key)
    }

    pub(crate) fn shelf(&self, plugin: &str) -> Shelf {
        self.0.get(plugin).cloned().unwrap_or_default()
    }

    pub(crate) fn set(&mut self, plugin: &Arc<str>, key: Arc<str>, value: Option<Stored>) {
        let shelf = self.0.entry(plugin.clone()).or_default();
        shelf.set(key, value);
        if shelf.values.is_empty() {
            self.0.remove(plugin);
        }
    }

    /// Replaces all of one plugin's values.
    pub(crate) fn set_shelf(&mut self, plugin: &Arc<str>, shelf: Shelf) {
        if shelf.values.is_empty() {
            self.0.remove(plugin);
        } else {
            self.0.insert(plugin.clone(), shelf);
        }
    }

    /// The plugins that have values here.
    pub(crate) fn plugins(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0.keys()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each plugin, key and value.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<str>, &Stored)> {
        self.0.iter().flat_map(|(plugin, shelf)| {
            shelf.values.iter().map(move |(key, value)| (plugin, key, value))
        })
    }
}

impl Shelf {
    pub(crate) fn set(&mut self, key: Arc<str>, value: Option<Stored>) {
        let size = |value: &Stored| ENTRY_BYTES + key.len() + value.json.len();
        self.bytes += value.as_ref().map_or(0, size);
        let before = match value {
            Some(value) => self.values.insert(key.clone(), value),
            None => self.values.remove(&key),
        };
        self.bytes -= before.as_ref().map_or(0, size);
    }

    /// Sets a value, unless that takes the shelf further over its limit.
    pub(crate) fn try_set(
        &mut self,
        key: &str,
        value: Option<Stored>,
        is_global: bool,
    ) -> Result<(), Refusal> {
        let (before, most) =
            (self.bytes, if is_global { MAX_STORE_BYTES } else { MAX_ATTACHED_BYTES });
        if key.len() > MAX_KEY_BYTES {
            return Err(
                RefusalKind::Limit.because(format!("a key can take {MAX_KEY_BYTES} bytes at most"))
            );
        }
        self.set(key.into(), value);
        if self.bytes > most.max(before) {
            return Err(RefusalKind::Limit
                .because(format!("a plugin can keep {} MiB there at most", most >> 20)));
        }
        Ok(())
    }
}

fn is_deeper(value: &Value, most: usize) -> bool {
    match value {
        Value::Array(_) | Value::Object(_) if most == 0 => true,
        Value::Array(items) => items.iter().any(|item| is_deeper(item, most - 1)),
        Value::Object(fields) => fields.values().any(|field| is_deeper(field, most - 1)),
        _ => false,
    }
}
