//! Before each commit: checks that the files of the current save are as they were written, and
//! writes again those that somebody has deleted, replaced, cut short or altered.
//!
//! The check is one `stat` for each file. A segment that differs comes back under its own name,
//! which also mends the earlier saves that share it. Its bytes come from the handle that is still
//! open or, if the file was changed in place, from its spare copy in memory.
//!
//! Invariant: a segment that cannot be brought back stays in the save. Its records then fail to
//! load, and a start refuses the save, so that nothing is ever taken to have never existed.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use crate::folder::{Folder, Ledger, Save};
use crate::manifest::{DAMAGED, FileKind};
use crate::segment::{Entry, Keys, Merge, Segment};
use crate::{Disk, Error, FileState, Result};

/// Where a segment is written again before it is renamed into place.
const SCRATCH: &str = "segment.tmp";
const COPY_STEP_BYTES: u64 = 1 << 20;
/// With more corrupt records than this, a segment counts as lost as a whole.
const MAX_TRACKED_RECORDS: usize = 10_000;

/// A segment of the current save that could not be brought back.
pub(crate) struct Loss {
    /// The file that had the segment's name then. Another one gets another look.
    seen: Option<FileState>,
    problem: String,
    /// Set if the index is whole, so that the loss ends once these records are written again.
    corrupt: Option<CorruptRecords>,
}

struct CorruptRecords {
    segment: Arc<Segment>,
    /// Each type's hash and key.
    keys: Vec<(u64, Vec<u8>)>,
}

impl Folder {
    /// Mends what it can, and returns the segments that it has newly found to be lost.
    pub fn check_files(&self) -> Result<Vec<Arc<Segment>>> {
        let (disk, mut ledger) = (&*self.disk, self.ledger.lock());
        let mut lost = Vec::new();
        for segment in &self.current().segments {
            let number = segment.id.number;
            let named = state_of(disk, &FileKind::Segment.name(number))?;
            if named == Some(segment.state) {
                ledger.losses.remove(&number);
                continue;
            }
            if ledger.losses.get(&number).is_some_and(|loss| loss.seen == named) {
                continue;
            }
            // If the whole folder was deleted, this makes it again and keeps a second server out.
            if segment.is_removed()
                && let Ok(lock) = disk.lock()
            {
                ledger.later_lock = Some(lock);
            }
            match bring_back(disk, segment, named)? {
                Ok(whole) => {
                    ledger.losses.remove(&number);
                    self.replace(Arc::new(whole));
                }
                Err(loss) => {
                    if ledger.losses.insert(number, loss).is_none() {
                        lost.push(segment.clone());
                    }
                }
            }
        }
        // Those found now are reported even if the manifest cannot be written.
        if lost.is_empty() {
            check_manifest(disk, &mut ledger)?;
        }
        Ok(lost)
    }

    /// Fails while the current save lacks records.
    pub fn require_no_loss(&self) -> Result<()> {
        let (mut ledger, save) = (self.ledger.lock(), self.current());
        ledger.losses.retain(|&number, loss| {
            let Some(CorruptRecords { segment, keys }) = &mut loss.corrupt else { return true };
            let later = || save.segments.iter().rev().take_while(|it| it.id.number != number);
            keys.retain(|(hash, key)| {
                !later().any(|it| matches!(Entry::find(&it.live(), *hash, key), Ok(Some(_))))
            });
            if keys.is_empty() {
                tracing::warn!("{}, but all that it has lost is saved again", loss.problem);
                self.replace(segment.clone());
            }
            !keys.is_empty()
        });
        match ledger.losses.values().next() {
            Some(loss) => Err(Error::Lost { problem: loss.problem.clone() }),
            None => Ok(()),
        }
    }

    /// Reads segments of the current save into memory, as far as they fit in `limit_bytes`.
    pub fn keep_spares(&self, limit_bytes: u64) {
        let save = self.current();
        let held = save.segments.iter().filter_map(|it| it.spare()).map(|it| it.len() as u64);
        let mut room = limit_bytes.saturating_sub(held.sum());
        for segment in save.segments.iter().filter(|it| it.spare().is_none()) {
            if segment.id.bytes <= room && segment.keep_spare() {
                room -= segment.id.bytes;
            }
        }
    }

    /// Puts `segment` in the place of its namesake. The caller holds the ledger.
    fn replace(&self, segment: Arc<Segment>) {
        let mut save = Save::clone(&self.current());
        if let Some(place) = save.segments.iter_mut().find(|it| it.id == segment.id) {
            *place = segment;
        }
        self.publish(save);
    }
}

/// The outer error is one of the disk, which may pass.
fn bring_back(
    disk: &dyn Disk,
    segment: &Segment,
    named: Option<FileState>,
) -> Result<Result<Segment, Loss>> {
    let (found, damage) = match Segment::open(disk, segment.id) {
        Ok(found) => match found.check_as_written(found.live()) {
            Ok(()) => return Ok(Ok(found)),
            Err(damage) => (Some(found), damage),
        },
        Err(damage) => (None, damage),
    };
    if !matches!(damage, Error::Damaged { .. }) {
        return Err(damage);
    }
    if segment.spare().is_some() || segment.is_untouched() {
        write_again(disk, segment, named.is_some()).map_err(|cause| {
            // A copy that stopped half way would only take room.
            let _ = disk.remove(SCRATCH);
            Error::io("write again", &segment.path, cause)
        })?;
        tracing::warn!("{damage}. It has been written again, and nothing is lost");
        return Segment::open(disk, segment.id).map(Ok);
    }
    let corrupt = found.and_then(|found| {
        Some(CorruptRecords { keys: corrupt_keys(&found)?, segment: Arc::new(found) })
    });
    Ok(Err(Loss { seen: named, problem: damage.to_string(), corrupt }))
}

fn write_again(disk: &dyn Disk, segment: &Segment, is_name_taken: bool) -> io::Result<()> {
    let mut file = disk.create(SCRATCH)?;
    if let Some(spare) = segment.spare() {
        file.write_all(spare)?;
    } else {
        for offset in (0..segment.id.bytes).step_by(COPY_STEP_BYTES as usize) {
            let length = COPY_STEP_BYTES.min(segment.id.bytes - offset);
            file.write_all(&segment.read_raw(offset, length as usize)?)?;
        }
    }
    file.sync()?;
    let name = FileKind::Segment.name(segment.id.number);
    if is_name_taken {
        disk.rename(&name, &format!("{name}{DAMAGED}"))?;
    }
    disk.rename(SCRATCH, &name)?;
    disk.sync_folder()
}

/// Returns `None` if the index is corrupt too, or there are too many.
fn corrupt_keys(segment: &Segment) -> Option<Vec<(u64, Vec<u8>)>> {
    let (reader, mut keys) = ([segment.live()], Vec::new());
    for section in &segment.sections {
        let mut entries = Merge::new(&reader, section.hash, Keys::ALL).ok()?;
        while let Some(entry) = entries.next().ok()? {
            if entry.value().is_err() {
                keys.push((section.hash, entry.key().to_vec()));
            }
            if keys.len() > MAX_TRACKED_RECORDS {
                return None;
            }
        }
    }
    Some(keys)
}

fn check_manifest(disk: &dyn Disk, ledger: &mut Ledger) -> Result<()> {
    let Some((&number, manifest)) = ledger.manifests.last_key_value() else { return Ok(()) };
    let name = FileKind::Manifest.name(number);
    let found = state_of(disk, &name)?;
    if found.is_none() || found != ledger.manifest_state {
        manifest.write(disk, &name)?;
        let path = disk.path().join(name);
        tracing::warn!("{} was removed or changed, and has been written again", path.display());
        ledger.note_manifest_state(disk);
    }
    Ok(())
}

fn state_of(disk: &dyn Disk, name: &str) -> Result<Option<FileState>> {
    match disk.state(name) {
        Ok(state) => Ok(Some(state)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("check", &disk.path().join(name), cause)),
    }
}
