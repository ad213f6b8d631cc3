//! Reads records: from the pending table first, then from the segments, newest first.

use rayon::prelude::*;

use crate::changes::Value;
use crate::error::describe;
use crate::pending::Bytes;
use crate::registry::TypeIndex;
use crate::segment::{Entry, Merge};
use crate::{Error, Record, Result, Store, Stored};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Live,
    StartUp,
}

impl Store {
    /// Loads one record. It may wait for the disk, so never call it on a tick thread.
    ///
    /// A record that is corrupt or cannot be decoded is an error, never `None`.
    pub fn get<R: Record>(&self, key: &[u8]) -> Result<Option<R>> {
        let ty = self.type_index::<R>()?;
        if let Some(value) = self.pending.get(ty, key) {
            return self.decode_pending(key, &value);
        }
        for segment in self.folder.current().segments.iter().rev() {
            if let Some(entry) = Entry::find(&segment.live(), self.types.0[ty].hash, key)? {
                return (!entry.is_tombstone()).then(|| entry.decode()).transpose();
            }
        }
        Ok(None)
    }

    /// Loads the records whose keys start with `prefix`, in key order, as [`get`](Self::get) would.
    pub fn scan<R: Record>(&self, prefix: &[u8]) -> Result<Vec<(Vec<u8>, R)>> {
        self.load(prefix, Access::Live)
    }

    /// Loads every record of a type, in key order. It reads maps and decodes on the rayon pool,
    /// so it is for start-up only.
    pub fn load_all<R: Record>(&self) -> Result<Vec<(Vec<u8>, R)>> {
        self.load(&[], Access::StartUp)
    }

    fn load<R: Record>(&self, prefix: &[u8], access: Access) -> Result<Vec<(Vec<u8>, R)>> {
        let ty = self.type_index::<R>()?;
        let pending = self.pending.scan(ty, prefix);
        let save = self.folder.current();
        let readers = save.segments.iter().map(|segment| match access {
            Access::Live => Ok(segment.live()),
            Access::StartUp => segment.mapped(),
        });
        let readers = readers.collect::<Result<Vec<_>>>()?;

        let mut merge = Merge::new(&readers, self.types.0[ty].hash, prefix)?;
        let mut entries = Vec::new();
        while let Some(entry) = merge.next()? {
            if !entry.is_tombstone() && !pending.contains_key(entry.key()) {
                entries.push(entry);
            }
        }
        let decode = |entry: Entry<'_>| Ok((entry.key().to_vec(), entry.decode()?));
        let mut records: Vec<_> = if access == Access::StartUp && self.parallel {
            // Collecting a `Result` in parallel would leave one thread to copy all the pieces together.
            let decoded: Vec<_> = entries.into_par_iter().map(decode).collect();
            decoded.into_iter().collect::<Result<_>>()?
        } else {
            entries.into_iter().map(decode).collect::<Result<_>>()?
        };
        for (key, value) in &pending {
            records.extend(self.decode_pending(key, value)?.map(|record| (key.to_vec(), record)));
        }
        if !pending.is_empty() {
            records.sort_by(|(a, _), (b, _)| a.cmp(b));
        }
        Ok(records)
    }

    fn decode_pending<R: Record>(&self, key: &[u8], value: &Value<Bytes>) -> Result<Option<R>> {
        let fail = |problem| Error::Decode {
            path: self.folder.disk.path().to_owned(),
            record: describe(R::NAME, key),
            problem: format!("its latest change is not saved, and {problem}"),
        };
        let bytes = value.bytes().map_err(|why| fail(format!("cannot be encoded: {why}")))?;
        let record = bytes.map(|bytes| Stored { version: R::VERSION, bytes: &bytes }.decode());
        record.transpose().map_err(|why| fail(format!("cannot be decoded: {why}")))
    }

    pub(crate) fn type_index<R: Record>(&self) -> Result<TypeIndex> {
        self.types.index_of::<R>().map_err(|problem| Error::Registry { problem })
    }
}
