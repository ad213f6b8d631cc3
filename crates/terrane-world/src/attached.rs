//! Plain data that others attach to players, mobs, chunks or the shard, each under a namespace.

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::OrdMap;
use serde_json::Value;

/// The most that one value takes as JSON.
pub const MAX_DATA_BYTES: usize = 64 << 10;
/// How deep the lists and tables of one value can go.
pub const MAX_DATA_DEPTH: usize = 32;
const MAX_KEY_BYTES: usize = 256;
/// What an entry counts for beyond its key and value.
const ENTRY_BYTES: usize = 64;

thread_local! {
    /// Most tasks have no arguments, and share this.
    static NULL: Arc<str> = "null".into();
}

/// Plain data, with the version of its owner's data that it was written as. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub version: u32,
    pub json: Arc<str>,
}

/// The values of one namespace, by key.
#[derive(Clone, Default)]
pub struct Entries {
    pub values: OrdMap<Arc<str>, Stored>,
    bytes: usize,
}

/// The values of every namespace on one owner.
#[derive(Clone, Default)]
pub struct Attached(BTreeMap<Arc<str>, Entries>);

/// Why a value cannot be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DataLimit {
    #[error("a value can be {MAX_DATA_DEPTH} tables deep at most")]
    Depth,
    #[error("a value can take 64 KiB at most, and this takes {0} bytes")]
    Value(usize),
    #[error("a key can take {MAX_KEY_BYTES} bytes at most")]
    Key,
    #[error("a plugin can keep {} MiB there at most", .0 >> 20)]
    Total(usize),
}

impl Stored {
    pub fn is_null(&self) -> bool {
        &*self.json == "null"
    }

    pub fn new(version: u32, data: &Value) -> Result<Self, DataLimit> {
        if data.is_null() {
            return Ok(Self { version, json: NULL.with(Arc::clone) });
        }
        if is_deeper(data, MAX_DATA_DEPTH) {
            return Err(DataLimit::Depth);
        }
        let json = data.to_string();
        if json.len() > MAX_DATA_BYTES {
            return Err(DataLimit::Value(json.len()));
        }
        Ok(Self { version, json: json.into() })
    }

    pub fn data(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl Attached {
    pub fn get(&self, namespace: &str, key: &str) -> Option<&Stored> {
        self.0.get(namespace)?.values.get(key)
    }

    pub fn entries(&self, namespace: &str) -> Entries {
        self.0.get(namespace).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, namespace: &Arc<str>, key: Arc<str>, value: Option<Stored>) {
        let entries = self.0.entry(namespace.clone()).or_default();
        entries.set(key, value);
        if entries.values.is_empty() {
            self.0.remove(namespace);
        }
    }

    /// Replaces all of one namespace's values.
    pub fn set_entries(&mut self, namespace: &Arc<str>, entries: Entries) {
        if entries.values.is_empty() {
            self.0.remove(namespace);
        } else {
            self.0.insert(namespace.clone(), entries);
        }
    }

    /// The namespaces that have values here.
    pub fn namespaces(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each namespace, key and value.
    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<str>, &Stored)> {
        self.0.iter().flat_map(|(namespace, entries)| {
            entries.values.iter().map(move |(key, value)| (namespace, key, value))
        })
    }
}

impl Entries {
    pub fn set(&mut self, key: Arc<str>, value: Option<Stored>) {
        let size = |value: &Stored| ENTRY_BYTES + key.len() + value.json.len();
        self.bytes += value.as_ref().map_or(0, size);
        let before = match value {
            Some(value) => self.values.insert(key.clone(), value),
            None => self.values.remove(&key),
        };
        self.bytes -= before.as_ref().map_or(0, size);
    }

    /// Sets a value, and fails if that takes the entries further over `most_bytes`. Call it on a
    /// copy, which is to be dropped after a failure.
    pub fn try_set(
        &mut self,
        key: &str,
        value: Option<Stored>,
        most_bytes: usize,
    ) -> Result<(), DataLimit> {
        if key.len() > MAX_KEY_BYTES {
            return Err(DataLimit::Key);
        }
        let before = self.bytes;
        self.set(key.into(), value);
        if self.bytes > most_bytes.max(before) {
            return Err(DataLimit::Total(most_bytes));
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
