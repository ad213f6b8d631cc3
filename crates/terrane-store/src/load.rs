//! Reads records: from the pending table first, then from the segments, newest first.

use rayon::prelude::*;

use crate::changes::Value;
use crate::error::describe;
use crate::pending::Bytes;
use crate::registry::TypeIndex;
use crate::segment::{Entry, Keys, Merge, cuts};
use crate::{Error, Record, Result, Store, Stored};

/// A load of everything is shared out in pieces of about this much of a segment.
const PIECE_BYTES: u64 = 256 << 10;
/// Enough that little time is lost in waiting for the last piece of a batch.
const BATCH_PIECES_PER_THREAD: usize = 8;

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

    /// Lists the keys that [`scan`](Self::scan) would give, in order. It reads only indexes, so it
    /// also lists records that are corrupt or cannot be decoded. It may wait for the disk.
    pub fn keys<R: Record>(&self, prefix: &[u8]) -> Result<Vec<Vec<u8>>> {
        let ty = self.type_index::<R>()?;
        let pending = self.pending.scan(ty, prefix);
        let save = self.folder.current();
        let readers = Vec::from_iter(save.segments.iter().map(|segment| segment.live()));
        let mut merge = Merge::new(&readers, self.types.0[ty].hash, Keys::Prefixed(prefix))?;
        let mut keys = Vec::new();
        while let Some(entry) = merge.next()? {
            if !entry.is_tombstone() && !pending.contains_key(entry.key()) {
                keys.push(entry.key().to_vec());
            }
        }
        for (key, value) in &pending {
            if !value.is_tombstone() {
                keys.push(key.to_vec());
            }
        }
        keys.sort();
        Ok(keys)
    }

    /// Loads every record of a type, in key order. It reads maps and decodes on the rayon pool,
    /// so it is for start-up only.
    pub fn load_all<R: Record>(&self) -> Result<Vec<(Vec<u8>, R)>> {
        self.load(&[], Access::StartUp)
    }

    /// Shows `visit` each record of a type whose key is `wanted`, in no order and one at a time, so
    /// memory does not grow with their number. Records that cannot be decoded are passed over.
    pub fn visit<R: Record>(
        &self,
        wanted: impl Fn(&[u8]) -> bool,
        mut visit: impl FnMut(&[u8], R),
    ) -> Result<()> {
        let ty = self.type_index::<R>()?;
        let pending = self.pending.scan(ty, &[]);
        let save = self.folder.current();
        let readers = Vec::from_iter(save.segments.iter().map(|segment| segment.live()));
        let mut merge = Merge::new(&readers, self.types.0[ty].hash, Keys::ALL)?;
        while let Some(entry) = merge.next()? {
            if !entry.is_tombstone()
                && wanted(entry.key())
                && !pending.contains_key(entry.key())
                && let Ok(record) = entry.decode()
            {
                visit(entry.key(), record);
            }
        }
        for (key, value) in pending.iter().filter(|(key, _)| wanted(key)) {
            if let Ok(Some(record)) = self.decode_pending(key, value) {
                visit(key, record);
            }
        }
        Ok(())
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

        let hash = self.types.0[ty].hash;
        let read = |keys: Keys<'_>| {
            let (mut merge, mut records) = (Merge::new(&readers, hash, keys)?, Vec::new());
            while let Some(entry) = merge.next()? {
                if !entry.is_tombstone() && !pending.contains_key(entry.key()) {
                    records.push((entry.key().to_vec(), entry.decode()?));
                }
            }
            Ok(records)
        };
        let mut records = match access {
            Access::Live => read(Keys::Prefixed(prefix))?,
            Access::StartUp if !self.parallel => read(Keys::ALL)?,
            Access::StartUp => read_in_pieces(&cuts(&readers, hash, PIECE_BYTES)?, read)?,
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

/// Joins what `read` gives for the keys before, between and after `cuts`.
///
/// The pool reads a batch of pieces while this thread appends the batch before, so that the copying
/// holds nobody up and no more than two batches are in memory twice.
fn read_in_pieces<T: Send>(
    cuts: &[Vec<u8>],
    read: impl Fn(Keys<'_>) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let cuts = || cuts.iter().map(Vec::as_slice);
    let (starts, ends) = ([&[][..]].into_iter().chain(cuts()), cuts().map(Some).chain([None]));
    let pieces = Vec::from_iter(starts.zip(ends).map(|(start, end)| Keys::Between(start, end)));
    if let [everything] = pieces[..] {
        return read(everything);
    }
    let (mut all, mut latest) = (Vec::new(), Vec::new());
    let mut append = |batch: Vec<Result<Vec<T>>>| {
        batch.into_iter().try_for_each(|piece| piece.map(|records| all.extend(records)))
    };
    for batch in pieces.chunks(BATCH_PIECES_PER_THREAD * rayon::current_num_threads()) {
        let before = std::mem::take(&mut latest);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| batch.par_iter().map(|&keys| read(keys)).collect_into_vec(&mut latest));
            append(before)
        })?;
    }
    append(latest)?;
    Ok(all)
}
