//! The record types of a program, and how they match the name table of a save.

use std::any::TypeId;
use std::collections::HashMap;
use std::path::Path;

use crate::manifest::SavedType;
use crate::{DecodeError, Error, Heap, Record, Result, Stored, codec};

/// The record types that a store may read and write.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    types: Vec<RecordType>,
}

impl Registry {
    /// Makes an empty registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the newest version of a type. [`Store::open`](crate::Store::open) reports duplicate
    /// names and colliding hashes.
    pub fn register<R: Record>(&mut self) -> &mut Self {
        const { assert!(R::VERSION > 0, "record versions start at 1") };
        self.types.push(RecordType {
            id: TypeId::of::<R>(),
            name: R::NAME,
            aliases: R::ALIASES,
            version: R::VERSION,
            hash: hash(R::NAME),
            put: |heap, key, stored| {
                heap.put(key, &stored.decode::<R>()?);
                Ok(())
            },
            delete: Heap::delete::<R>,
            to_json: |stored| {
                let record: R = stored.decode().map_err(|error| error.0)?;
                codec::contain(|| serde_json::to_string(&record).map_err(|error| error.to_string()))
            },
        });
        self
    }

    /// Gives each type the hash under which `saved` knows it, so a rename rewrites nothing.
    pub(crate) fn bind(mut self, saved: &[SavedType], folder: &Path) -> Result<Types> {
        self.check_names(saved).map_err(|problem| Error::Registry { problem })?;
        for ty in &mut self.types {
            let mut matches = saved.iter().filter(|old| ty.names().any(|name| name == old.name));
            let Some(old) = matches.next() else { continue };
            if let Some(other) = matches.next() {
                let (path, a, b) = (folder.display(), &old.name, &other.name);
                let problem = format!("{path} holds `{a}` and `{b}` as separate types");
                return Err(Error::Registry { problem });
            }
            if old.version > ty.version {
                return Err(Error::TooNew {
                    path: folder.to_owned(),
                    what: format!("`{}`", ty.name),
                    found: old.version.into(),
                    supported: ty.version.into(),
                });
            }
            ty.hash = old.hash;
        }
        self.types.sort_by_key(|ty| ty.hash);
        Ok(Types(self.types))
    }

    fn check_names(&self, saved: &[SavedType]) -> Result<(), String> {
        let mut seen = HashMap::new();
        let collision = |a: &str, b: &str| format!("`{a}` and `{b}` have one hash; rename one");
        for name in self.types.iter().flat_map(RecordType::names) {
            match seen.insert(hash(name), name) {
                Some(other) if other == name => return Err(format!("`{name}` is used twice")),
                Some(other) => return Err(collision(name, other)),
                None => {}
            }
        }
        for old in saved {
            if let Some(name) = seen.get(&old.hash).filter(|name| **name != old.name) {
                return Err(collision(name, &old.name));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RecordType {
    id: TypeId,
    aliases: &'static [&'static str],
    pub name: &'static str,
    pub version: u16,
    pub hash: u64,
    pub put: fn(&mut Heap, &[u8], Stored<'_>) -> Result<(), DecodeError>,
    pub delete: fn(&mut Heap, &[u8]),
    pub to_json: fn(Stored<'_>) -> Result<String, String>,
}

impl RecordType {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.aliases.iter().copied().chain([self.name])
    }
}

/// A position in [`Types`]. It sorts as the hashes do, and is never saved.
pub(crate) type TypeIndex = usize;

/// A registry bound to one save, sorted by hash.
pub(crate) struct Types(pub Vec<RecordType>);

impl Types {
    #[inline]
    pub fn index_of<R: Record>(&self) -> Result<TypeIndex, String> {
        let index = self.0.iter().position(|ty| ty.id == TypeId::of::<R>());
        index.ok_or_else(|| format!("`{}` version {} is not registered", R::NAME, R::VERSION))
    }

    pub fn by_hash(&self, hash: u64) -> Option<&RecordType> {
        self.0.iter().find(|ty| ty.hash == hash)
    }
}

/// 64-bit FNV-1a.
fn hash(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Serialize, serde::Deserialize)]
    struct Foobar;

    impl Record for Foobar {
        const NAME: &str = "foobar";
        const VERSION: u16 = 1;
    }

    #[test]
    fn a_name_whose_hash_belongs_to_another_saved_type_is_refused() {
        // The hash is FNV's published test vector for "foobar".
        let saved = [SavedType { hash: 0x8594_4171_f739_67e8, name: "other".into(), version: 1 }];
        let error = Registry::new().register::<Foobar>().check_names(&saved).unwrap_err();
        assert_eq!(error, "`foobar` and `other` have one hash; rename one");
    }
}
