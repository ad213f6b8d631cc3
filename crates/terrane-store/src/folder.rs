//! The one writer of manifests, and the only code that removes files from an open save.
//!
//! Invariant: no manifest that could survive a power cut names a segment that might not.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::sync::Arc;

use terrane_sync::shim::Mutex;

use crate::manifest::{DAMAGED, FileKind, Manifest};
use crate::segment::{Segment, SegmentWriter};
use crate::upkeep::Loss;
use crate::{Disk, Error, FileState, FolderLock, Result, Retention};

pub(crate) struct Folder {
    pub disk: Arc<dyn Disk>,
    pub retention: Retention,
    /// Held across I/O, by commits and compaction only.
    pub ledger: Mutex<Ledger>,
    /// Changed under `ledger`. Its own lock is held for a clone or a swap.
    published: Mutex<Arc<Save>>,
    _lock: FolderLock,
}

/// A manifest with its segments open.
#[derive(Clone, Default)]
pub(crate) struct Save {
    pub manifest: Manifest,
    pub segments: Vec<Arc<Segment>>,
}

/// The files that may exist, by number, apart from segments that are being written.
#[derive(Default)]
pub(crate) struct Ledger {
    pub last_number: u64,
    pub manifests: BTreeMap<u64, Manifest>,
    pub backups: BTreeMap<u64, Manifest>,
    pub segments: BTreeSet<u64>,
    /// Manifests whose write failed, possibly after the rename.
    abandoned: Vec<u64>,
    pub frozen: bool,
    /// The newest manifest's file, as it was written.
    pub manifest_state: Option<FileState>,
    /// The segments of the current save that are damaged beyond mending.
    pub losses: BTreeMap<u64, Loss>,
    /// How much of the current save is also held in memory.
    pub spare_bytes: u64,
    /// The lock of a folder that was deleted and made again.
    pub later_lock: Option<FolderLock>,
}

/// What a folder holds, read under its lock.
#[derive(Default)]
pub(crate) struct Listing {
    pub ledger: Ledger,
    /// Every numbered file, even if it was set aside.
    pub names: Vec<String>,
    /// The manifests and backups that are damaged or too new.
    pub unreadable: Vec<((u64, FileKind), Error)>,
}

impl Folder {
    pub fn new(
        disk: Arc<dyn Disk>,
        lock: FolderLock,
        retention: Retention,
        mut ledger: Ledger,
        save: Save,
    ) -> Self {
        ledger.note_manifest_state(&*disk);
        let (ledger, published) = (Mutex::new(ledger), Mutex::new(Arc::new(save)));
        Self { disk, retention, ledger, published, _lock: lock }
    }

    pub fn current(&self) -> Arc<Save> {
        self.published.lock().clone()
    }

    /// Writes a segment with `fill`, lets `edit` place it in the save that is current by then,
    /// and makes the result durable and current. After an error the current save is unchanged.
    pub fn add_segment<E: From<Error>>(
        &self,
        fill: impl FnOnce(&mut SegmentWriter) -> Result<(), E>,
        edit: impl FnOnce(&mut Save, Arc<Segment>),
    ) -> Result<(), E> {
        let number = self.ledger.lock().next_number();
        let write = || -> Result<Segment, E> {
            let mut writer = SegmentWriter::create(&*self.disk, number)?;
            fill(&mut writer)?;
            Ok(Segment::open(&*self.disk, writer.finish()?)?)
        };
        let written = write();

        let mut ledger = self.ledger.lock();
        ledger.segments.insert(number);
        let result = written.and_then(|segment| {
            let mut save = Save::clone(&self.current());
            edit(&mut save, Arc::new(segment));
            Ok(self.install(&mut ledger, save)?)
        });
        self.sweep(&mut ledger);
        self.keep_spares(ledger.spare_bytes);
        result
    }

    /// While frozen, nothing is removed. Otherwise what is no longer needed goes now.
    pub fn set_frozen(&self, frozen: bool) {
        let mut ledger = self.ledger.lock();
        ledger.frozen = frozen;
        self.sweep(&mut ledger);
    }

    pub fn forget_earlier_saves(&self) -> Result<()> {
        self.ledger.lock().keep_only_newest(&*self.disk)
    }

    fn install(&self, ledger: &mut Ledger, mut save: Save) -> Result<()> {
        save.manifest.segments = save.segments.iter().map(|segment| segment.id).collect();
        let number = ledger.next_number();
        let written = save.manifest.write(&*self.disk, &FileKind::Manifest.name(number));
        written.inspect_err(|_| ledger.abandoned.push(number))?;
        ledger.manifests.insert(number, save.manifest.clone());
        ledger.note_manifest_state(&*self.disk);
        self.publish(save);
        Ok(())
    }

    /// The caller holds the ledger.
    pub fn publish(&self, save: Save) {
        // The old save may close files as it drops, which must not happen under the lock.
        let _old = std::mem::replace(&mut *self.published.lock(), Arc::new(save));
    }

    /// Removes what retention does not keep. What fails to go is tried again next time.
    fn sweep(&self, ledger: &mut Ledger) {
        if !ledger.frozen
            && let Err(error) = ledger.remove_unwanted(&*self.disk, &self.retention)
        {
            tracing::warn!("Old save files stay for now: {error}");
        }
    }
}

impl Ledger {
    pub fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub fn note_manifest_state(&mut self, disk: &dyn Disk) {
        let newest = self.manifests.keys().last();
        self.manifest_state = newest.and_then(|&it| disk.state(&FileKind::Manifest.name(it)).ok());
    }

    pub fn unused_segments(&self) -> Vec<u64> {
        let manifests = self.manifests.values().chain(self.backups.values());
        let used = manifests.flat_map(|manifest| &manifest.segments).map(|id| id.number).collect();
        self.segments.difference(&used).copied().collect()
    }

    pub fn remove_unwanted(&mut self, disk: &dyn Disk, retention: &Retention) -> Result<()> {
        let kept = retention.keep(&self.manifests, self.room_for_earlier_saves(disk));
        self.keep_only(disk, &kept)
    }

    /// Removes all other manifests, and the segments that only those named.
    pub fn keep_only(&mut self, disk: &dyn Disk, kept: &BTreeSet<u64>) -> Result<()> {
        while let Some(&number) = self.abandoned.last() {
            remove(disk, &FileKind::Manifest.name(number))?;
            self.abandoned.pop();
        }
        let expired: Vec<u64> =
            self.manifests.keys().filter(|number| !kept.contains(number)).copied().collect();
        for number in expired {
            remove(disk, &FileKind::Manifest.name(number))?;
            self.manifests.remove(&number);
        }
        self.remove_unused_segments(disk)
    }

    pub fn keep_only_newest(&mut self, disk: &dyn Disk) -> Result<()> {
        while let Some((number, _)) = self.backups.pop_first() {
            remove(disk, &FileKind::Backup.name(number))?;
        }
        while self.manifests.len() > 1
            && let Some((number, _)) = self.manifests.pop_first()
        {
            remove(disk, &FileKind::Manifest.name(number))?;
        }
        self.remove_unused_segments(disk)
    }

    pub fn remove_unused_segments(&mut self, disk: &dyn Disk) -> Result<()> {
        let unused = self.unused_segments();
        if !unused.is_empty() {
            disk.sync_folder().map_err(|cause| Error::io("sync", disk.path(), cause))?;
        }
        for number in unused {
            remove(disk, &FileKind::Segment.name(number))?;
            self.segments.remove(&number);
        }
        Ok(())
    }
}

impl Listing {
    pub fn take(disk: &dyn Disk) -> Result<Self> {
        let Self { mut ledger, mut names, mut unreadable } = Self::default();
        for name in disk.list().map_err(|cause| Error::io("list", disk.path(), cause))? {
            let original = name.strip_suffix(DAMAGED);
            let Some((number, kind)) = FileKind::parse(original.unwrap_or(&name)) else { continue };
            ledger.last_number = ledger.last_number.max(number);
            names.push(name.clone());
            let list = match kind {
                _ if original.is_some() => continue,
                FileKind::Segment => {
                    ledger.segments.insert(number);
                    continue;
                }
                FileKind::Manifest => &mut ledger.manifests,
                FileKind::Backup => &mut ledger.backups,
            };
            match Manifest::read(disk, &name) {
                Ok(manifest) => drop(list.insert(number, manifest)),
                Err(error @ Error::Io { .. }) => return Err(error),
                Err(error) => unreadable.push(((number, kind), error)),
            }
        }
        Ok(Self { ledger, names, unreadable })
    }
}

pub(crate) fn lock(disk: &dyn Disk) -> Result<FolderLock> {
    disk.lock().map_err(|cause| match cause.kind() {
        ErrorKind::WouldBlock => Error::Locked { path: disk.path().to_owned() },
        _ => Error::io("write to", disk.path(), cause),
    })
}

/// Removes a file, if it exists.
pub(crate) fn remove(disk: &dyn Disk, name: &str) -> Result<()> {
    match disk.remove(name) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(Error::io("remove", &disk.path().join(name), cause))
        }
        _ => Ok(()),
    }
}
