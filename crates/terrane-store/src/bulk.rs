//! Filling a new save with more records than memory holds.

use std::marker::PhantomData;

use crate::error::describe;
use crate::{Error, Record, Result, Store, codec};

/// A record with its key, encoded on any thread.
pub struct Encoded<R> {
    key: Vec<u8>,
    bytes: Result<Vec<u8>, String>,
    checksum: u32,
    record: PhantomData<fn() -> R>,
}

impl<R: Record> Encoded<R> {
    /// If the record cannot be encoded, writing it is an error.
    pub fn new(key: &[u8], record: &R) -> Self {
        let bytes = codec::encode(record);
        let checksum = bytes.as_deref().map_or(0, crc32fast::hash);
        Self { key: key.to_vec(), bytes, checksum, record: PhantomData }
    }
}

impl Store {
    /// Streams records, whose keys must ascend, into one segment. It lies under all that is
    /// committed before or meanwhile, so compaction has no reason to copy it.
    pub fn write_beneath<R: Record, E: From<Error>>(
        &self,
        records: impl IntoIterator<Item = Result<Encoded<R>, E>>,
    ) -> Result<(), E> {
        let ty = &self.types.0[self.type_index::<R>()?];
        // A merge counts on the places of its segments.
        self.compactor.pause();
        let written = self.folder.add_segment(
            |writer| {
                writer.begin_section(ty.hash, ty.name)?;
                records.into_iter().try_for_each(|record| {
                    let Encoded { key, bytes, checksum, .. } = record?;
                    let fail = |problem| Error::Encode { record: describe(ty.name, &key), problem };
                    Ok(writer.put(&key, ty.version, &bytes.map_err(fail)?, checksum)?)
                })
            },
            |save, segment| {
                self.begin_save(save, &segment, self.folder.disk.now());
                save.segments.insert(0, segment);
            },
        );
        self.compactor.resume();
        written
    }

    /// Removes every save but the newest, so that nothing can fall back to a half-filled one.
    pub fn forget_earlier_saves(&self) -> Result<()> {
        self.folder.forget_earlier_saves()
    }
}
