//! The buffer that a tick thread encodes records into.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::Record;
use crate::changes::{Change, Value};
use crate::codec::{self, Buffer};
use crate::registry::{TypeIndex, Types};
use crate::segment::MAX_KEY_BYTES;

/// Collects the records of a capture or a departure.
///
/// A key takes at most 65,535 bytes and a record 4 GiB.
/// A record that cannot be encoded keeps its last saved value. Every commit writes the rest and
/// then fails, by name, until that key is put or deleted again.
pub struct Heap {
    types: Arc<Types>,
    buffer: Buffer,
    entries: Vec<Entry>,
    /// Set when changes were lost and their keys are unknown. Nothing clears it.
    pub(crate) fault: Option<String>,
    pub(crate) wants_everything: bool,
    pub(crate) save_kind: SaveKind,
}

/// Whether a save may leave changes that matter little for a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SaveKind {
    /// It may not. So are every departure, and every save that somebody has asked for.
    #[default]
    Exact,
    /// It may, since it is an autosave and the next will follow soon.
    Routine,
}

struct Entry {
    ty: TypeIndex,
    key: Range<usize>,
    /// Encoded bytes follow the key in the buffer; this holds their end.
    value: Value<usize>,
}

impl Heap {
    /// Encodes `record` now. Returns false if that failed, so that the caller can keep it dirty.
    #[inline]
    pub fn put<R: Record>(&mut self, key: &[u8], record: &R) -> bool {
        self.push::<R>(key, |buffer| match buffer.encode(record) {
            Ok(()) => Value::Encoded(buffer.0.len()),
            Err(problem) => Value::Deferred(Arc::new(move || Err(problem.clone()))),
        });
        matches!(self.entries.last(), Some(Entry { value: Value::Encoded(_), .. }))
            && key.len() <= MAX_KEY_BYTES
            && self.fault.is_none()
    }

    /// Removes the record of type `R` under `key`, if there is one.
    pub fn delete<R: Record>(&mut self, key: &[u8]) {
        self.push::<R>(key, |_| Value::Tombstone);
    }

    /// Puts the record that `make` returns. It runs off the tick, at the commit or when a load
    /// needs it, possibly more than once, and must return the same record each time.
    pub fn defer<R: Record>(&mut self, key: &[u8], make: impl Fn() -> R + Send + Sync + 'static) {
        let encode = move || codec::contain(|| codec::encode(&make()));
        self.push::<R>(key, |_| Value::Deferred(Arc::new(encode)));
    }

    /// Whether a file of the save is lost, so that this capture must put all that is in memory and
    /// not only what has changed.
    pub fn wants_everything(&self) -> bool {
        self.wants_everything
    }

    /// The kind of save that this capture or departure is for.
    pub fn save_kind(&self) -> SaveKind {
        self.save_kind
    }

    /// Counts puts, deletes and deferred records, also those of earlier captures into this heap.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// About how much memory its records take until they are committed, deferred ones aside.
    pub fn memory_bytes(&self) -> usize {
        self.buffer.0.len() + self.len() * (size_of::<Entry>() + size_of::<Change<'_>>())
    }

    pub(crate) fn new(types: Arc<Types>, capacity_bytes: usize) -> Self {
        let buffer = Buffer(Vec::with_capacity(capacity_bytes));
        Self {
            types,
            buffer,
            entries: Vec::new(),
            fault: None,
            wants_everything: false,
            save_kind: SaveKind::Exact,
        }
    }

    /// Runs `work`, noting a panic as a fault.
    pub(crate) fn fill<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> std::thread::Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(self)))
            .inspect_err(|_| self.fault = Some("a capture or departure panicked".into()))
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        (0..self.len()).map(|at| self.change(at))
    }

    pub(crate) fn change(&self, at: usize) -> Change<'_> {
        let (bytes, entry) = (&self.buffer.0, &self.entries[at]);
        let value = entry.value.map(|&end| &bytes[entry.key.end..end]);
        Change::new(entry.ty, &bytes[entry.key.clone()], value)
    }

    pub(crate) fn clear(&mut self) {
        self.buffer.0.clear();
        self.entries.clear();
        self.wants_everything = false;
    }

    #[inline(always)]
    fn push<R: Record>(&mut self, key: &[u8], value: impl FnOnce(&mut Buffer) -> Value<usize>) {
        match self.types.index_of::<R>() {
            Ok(ty) => {
                let start = self.buffer.0.len();
                self.buffer.append(key);
                let value = value(&mut self.buffer);
                self.entries.push(Entry { ty, key: start..start + key.len(), value });
            }
            Err(problem) => self.fault = Some(problem),
        }
    }
}
