//! Changes that are not on disk yet: which of them win, and how they become a segment.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;

use crate::registry::{TypeIndex, Types};
use crate::segment::{MAX_KEY_BYTES, SegmentWriter};
use crate::{Heap, Result};

/// With fewer changes than this, waking another thread to sort them costs more than it saves.
const CHANGES_WORTH_SHARING: usize = 4096;
/// Deferred records are encoded this many at a time, which bounds the memory that they take.
const BATCH_RECORDS: usize = 1024;
/// A deferred record's size is unknown until it is encoded; this stands in for it.
const DEFERRED_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub(crate) struct Change<'a> {
    pub ty: TypeIndex,
    pub key: &'a [u8],
    pub value: Value<&'a [u8]>,
    /// The first 16 bytes of the key, padded with zeros. It settles most comparisons without the
    /// cache miss of reading the key itself.
    head: [u64; 2],
    /// Of the changes to one key, the highest wins. A departure has 0.
    rank: usize,
}

#[derive(Clone)]
pub(crate) enum Value<Bytes> {
    Encoded(Bytes),
    /// Also stands for a record whose encoding failed, by repeating the error.
    Deferred(Arc<dyn Fn() -> Result<Vec<u8>, String> + Send + Sync>),
    Tombstone,
}

impl<Bytes> Value<Bytes> {
    pub fn map<'a, T>(&'a self, convert: impl FnOnce(&'a Bytes) -> T) -> Value<T> {
        match self {
            Self::Encoded(bytes) => Value::Encoded(convert(bytes)),
            Self::Deferred(encode) => Value::Deferred(encode.clone()),
            Self::Tombstone => Value::Tombstone,
        }
    }

    pub fn is_tombstone(&self) -> bool {
        matches!(self, Self::Tombstone)
    }
}

impl<Bytes: AsRef<[u8]>> Value<Bytes> {
    /// The encoded record, or `None` for a tombstone.
    pub fn bytes(&self) -> Result<Option<Cow<'_, [u8]>>, String> {
        Ok(match self {
            Self::Encoded(bytes) => Some(Cow::Borrowed(bytes.as_ref())),
            Self::Deferred(encode) => Some(Cow::Owned(encode()?)),
            Self::Tombstone => None,
        })
    }

    pub fn estimated_bytes(&self) -> usize {
        match self {
            Self::Encoded(bytes) => bytes.as_ref().len(),
            Self::Deferred(_) => DEFERRED_BYTES,
            Self::Tombstone => 0,
        }
    }
}

impl<'a> Change<'a> {
    pub fn new(ty: TypeIndex, key: &'a [u8], value: Value<&'a [u8]>) -> Self {
        let (mut head, length) = ([[0; 8]; 2], key.len().min(16));
        head.as_flattened_mut()[..length].copy_from_slice(&key[..length]);
        Self { ty, key, value, head: head.map(u64::from_be_bytes), rank: 0 }
    }

    /// Ranks a captured change. A put beats a tombstone, and the puts with a lower `number`.
    fn captured(self, number: usize) -> Self {
        Self { rank: if self.value.is_tombstone() { 1 } else { 2 + number }, ..self }
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.ty, self.head).cmp(&(other.ty, other.head)).then_with(|| self.key.cmp(other.key))
    }
}

/// Returns the winning change of each key, sorted. A captured put beats a captured tombstone
/// (the record moved between regions), and either beats a departure.
pub(crate) fn resolve<'a>(
    captures: &'a [Heap],
    departures: impl ExactSizeIterator<Item = Change<'a>>,
    parallel: bool,
) -> Vec<Change<'a>> {
    let count = departures.len() + captures.iter().map(Heap::len).sum::<usize>();
    let parallel = parallel && count >= CHANGES_WORTH_SHARING;
    let mut changes = Vec::with_capacity(count);
    changes.extend(departures);
    for heap in captures {
        let before = changes.len();
        let change = |at| heap.change(at).captured(before + at);
        match parallel {
            true => changes.par_extend((0..heap.len()).into_par_iter().map(change)),
            false => changes.extend((0..heap.len()).map(change)),
        }
    }
    // A stable sort would need no ranks, but it is slower and takes a second buffer.
    let winner_first = |a: &Change, b: &Change| a.order(b).then_with(|| b.rank.cmp(&a.rank));
    match parallel {
        true => changes.par_sort_unstable_by(winner_first),
        false => changes.sort_unstable_by(winner_first),
    }
    changes.dedup_by(|loser, winner| loser.order(winner).is_eq());
    // No such key can be on disk, so there is nothing to delete.
    changes.retain(|change| change.key.len() <= MAX_KEY_BYTES || !change.value.is_tombstone());
    changes
}

/// A change that could not be encoded.
pub(crate) struct LeftOut {
    /// Its place among the changes.
    pub at: usize,
    pub problem: String,
}

/// Writes every change that can be encoded, and adds the others to `left_out`.
pub(crate) fn write(
    changes: &[Change<'_>],
    types: &Types,
    parallel: bool,
    writer: &mut SegmentWriter,
    left_out: &mut Vec<LeftOut>,
) -> Result<()> {
    let mut at = 0;
    for of_one_type in changes.chunk_by(|a, b| a.ty == b.ty) {
        let ty = &types.0[of_one_type[0].ty];
        writer.begin_section(ty.hash, ty.name)?;
        for batch in of_one_type.chunks(BATCH_RECORDS) {
            let deferred = batch.iter().any(|change| matches!(change.value, Value::Deferred(_)));
            let encoded: Vec<_> = match parallel && deferred {
                true => batch.par_iter().map(|change| change.value.bytes()).collect(),
                false => batch.iter().map(|change| change.value.bytes()).collect(),
            };
            for (Change { key, .. }, bytes) in batch.iter().zip(encoded) {
                match bytes {
                    _ if key.len() > MAX_KEY_BYTES => {
                        let problem = format!("its key is longer than {MAX_KEY_BYTES} bytes");
                        left_out.push(LeftOut { at, problem });
                    }
                    Ok(Some(bytes)) => {
                        writer.put(key, ty.version, &bytes, crc32fast::hash(&bytes))?
                    }
                    Ok(None) => writer.delete(key)?,
                    Err(problem) => left_out.push(LeftOut { at, problem }),
                }
                at += 1;
            }
        }
    }
    Ok(())
}
