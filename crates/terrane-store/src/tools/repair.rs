//! Rewrites a save without its corrupt records.

use super::destination::Destination;
use super::snapshot::Snapshot;
use super::{Meter, Progress};
use crate::error::describe;
use crate::manifest::Manifest;
use crate::segment::{Entry, Keys, Merge, Reader};
use crate::{Error, Result};

/// A corrupt record, and what became of it.
#[derive(Debug)]
pub struct Mended {
    /// Its type and key.
    pub record: String,
    /// Whether the backup's copy took its place. Otherwise it was deleted.
    pub is_replaced: bool,
}

/// Merges all segments into one, and returns the manifest to install. A corrupt index is an error,
/// since nobody knows which records it hid.
pub(super) fn rewrite(
    snapshot: &Snapshot,
    backup: Option<&Snapshot>,
    may_drop: bool,
    destination: &mut Destination<'_>,
    progress: &dyn Fn(Progress),
) -> Result<(Manifest, Vec<Mended>)> {
    let mut meter = Meter::new("Rewriting", snapshot.manifest.bytes(), progress);
    let readers = snapshot.readers()?;
    let spares = backup.map(Snapshot::readers).transpose()?.unwrap_or_default();
    let (mut writer, mut mended) = (destination.new_segment()?, Vec::new());
    for ty in &snapshot.manifest.types {
        writer.begin_section(ty.hash, &ty.name)?;
        let mut entries = Merge::new(&readers, ty.hash, Keys::ALL)?;
        while let Some(entry) = entries.next()? {
            if entry.is_tombstone() {
                continue;
            }
            if let Ok(value) = entry.value() {
                meter.add(value.len());
                entry.copy_to(&mut writer)?;
                continue;
            }
            let record = describe(&ty.name, entry.key());
            let spare = find(&spares, ty.hash, entry.key())?;
            let spare = spare.filter(|it| it.version() <= ty.version && it.value().is_ok());
            match &spare {
                Some(spare) => spare.copy_to(&mut writer)?,
                None if may_drop => {}
                None => {
                    let problem = format!("there is no whole copy of {record}; --drop deletes it");
                    return Err(Error::damaged(&snapshot.path, problem));
                }
            }
            mended.push(Mended { record, is_replaced: spare.is_some() });
        }
    }
    Ok((Manifest { segments: vec![writer.finish()?], ..snapshot.manifest.clone() }, mended))
}

fn find<'a>(readers: &'a [Reader<'a>], hash: u64, key: &[u8]) -> Result<Option<Entry<'a>>> {
    let newest = readers.iter().rev().find_map(|it| Entry::find(it, hash, key).transpose());
    Ok(newest.transpose()?.filter(|entry| !entry.is_tombstone()))
}
