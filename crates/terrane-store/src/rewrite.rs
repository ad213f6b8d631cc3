//! Edits the bytes of records of every type, for a tool that has the save to itself.

use std::collections::BTreeMap;

use crate::error::describe;
use crate::segment::{Keys, Merge};
use crate::{Error, Result, Store, Stored};

/// What becomes of one record.
pub enum Rewrite {
    /// It stays as it was.
    Keep,
    /// It takes the edited key and value.
    Put,
    /// It goes.
    Delete,
}

impl Store {
    /// Hands `edit` the type's name, the key and the value of each committed record, except those of
    /// the `skipped` types, and captures the changes. A record whose key changes replaces whatever is
    /// under the new one. An edited value must still decode.
    pub fn rewrite(
        &self,
        skipped: &[&str],
        mut edit: impl FnMut(&str, &mut [u8], &mut [u8]) -> Rewrite,
    ) -> Result<()> {
        let save = self.folder.current();
        let readers = Vec::from_iter(save.segments.iter().map(|segment| segment.live()));
        for ty in self.types.0.iter().filter(|ty| !skipped.contains(&ty.name)) {
            let mut puts = BTreeMap::new();
            let mut entries = Merge::new(&readers, ty.hash, Keys::ALL)?;
            while let Some(entry) = entries.next()? {
                if entry.is_tombstone() {
                    continue;
                }
                let (mut key, mut value) = (entry.key().to_vec(), entry.value()?.into_owned());
                match edit(ty.name, &mut key, &mut value) {
                    Rewrite::Keep => {}
                    Rewrite::Put if key == entry.key() => {
                        puts.entry(key).or_insert((entry.version(), value));
                    }
                    Rewrite::Put => {
                        puts.insert(key, (entry.version(), value));
                        self.capture(|heap| (ty.delete)(heap, entry.key()));
                    }
                    Rewrite::Delete => self.capture(|heap| (ty.delete)(heap, entry.key())),
                }
            }
            for (key, (version, bytes)) in puts {
                let put =
                    self.capture(|heap| (ty.put)(heap, &key, Stored { version, bytes: &bytes }));
                put.map_err(|problem| Error::Decode {
                    path: self.folder.disk.path().to_owned(),
                    record: describe(ty.name, &key),
                    problem: problem.0,
                })?;
            }
        }
        Ok(())
    }
}
