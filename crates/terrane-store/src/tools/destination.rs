//! Puts a save into a folder that may hold others.
//!
//! Segments get fresh numbers there, so no file is ever overwritten, even by another shard's or by
//! one from before a restore. Until the manifest is installed the folder opens as it did before,
//! or, if it was empty, as damaged.

use std::io::Write;

use super::snapshot::Snapshot;
use super::{Meter, Progress};
use crate::folder::{self, Ledger, Listing};
use crate::manifest::{BACKUP_MARK, FileKind, Manifest, SegmentId};
use crate::segment::{Segment, SegmentWriter};
use crate::{Disk, Error, FolderLock, Result, Retention};

/// Dropping it removes the segments that it wrote and did not install.
pub(super) struct Destination<'a> {
    /// The files of saves that were there at first.
    pub found: Vec<String>,
    disk: &'a dyn Disk,
    ledger: Ledger,
    /// The manifests that cannot be read, and why.
    unreadable: Vec<((u64, FileKind), Error)>,
    uninstalled: Vec<u64>,
    _lock: FolderLock,
}

impl<'a> Destination<'a> {
    pub fn lock(disk: &'a dyn Disk) -> Result<Self> {
        let lock = folder::lock(disk)?;
        let Listing { ledger, names: found, unreadable } = Listing::take(disk)?;
        Ok(Self { found, disk, ledger, unreadable, uninstalled: Vec::new(), _lock: lock })
    }

    /// Refuses a folder that holds anything but backups of a known format.
    pub fn for_backup(disk: &'a dyn Disk) -> Result<Self> {
        let mut this = Self::lock(disk)?;
        if this.found.is_empty() {
            let marked = disk.create(BACKUP_MARK).and_then(|_| disk.sync_folder());
            marked.map_err(|cause| Error::io("write to", disk.path(), cause))?;
        } else if disk.open(BACKUP_MARK).is_err() {
            let problem = "holds a world and not a backup; choose another folder";
            return Err(Error::unusable(disk.path(), problem));
        }
        match this.unreadable.iter().position(|(_, why)| matches!(why, Error::TooNew { .. })) {
            Some(at) => Err(this.unreadable.swap_remove(at).1),
            None => Ok(this),
        }
    }

    /// Copies the segments that are not here yet. Returns the manifest to install, and their size.
    pub fn copy(&mut self, of: &Snapshot, progress: &dyn Fn(Progress)) -> Result<(Manifest, u64)> {
        let mut meter = Meter::new("Copying", of.manifest.bytes(), progress);
        let (mut manifest, mut copied) = (of.manifest.clone(), 0);
        for (id, segment) in manifest.segments.iter_mut().zip(&of.segments) {
            let contents = segment.contents()?;
            let contents = (*contents).as_ref();
            if let Some(number) = self.find_twin(*id, contents) {
                id.number = number;
                meter.add(contents.len());
            } else {
                id.number = self.write(contents, &mut meter)?;
                copied += id.bytes;
            }
        }
        Ok((manifest, copied))
    }

    pub fn new_segment(&mut self) -> Result<SegmentWriter> {
        SegmentWriter::create(self.disk, self.new_segment_number())
    }

    /// Makes `manifest` the newest save, durably.
    pub fn install(&mut self, manifest: Manifest) -> Result<()> {
        // Even a failed write may leave the manifest, and then it needs them.
        self.ledger.segments.extend(self.uninstalled.drain(..));
        if self.unreadable.is_empty() && self.ledger.manifests.values().last() == Some(&manifest) {
            return self.disk.sync_folder().map_err(|why| Error::io("sync", self.disk.path(), why));
        }
        let number = self.ledger.next_number();
        manifest.write(self.disk, &FileKind::Manifest.name(number))?;
        self.ledger.manifests.insert(number, manifest);
        let mut unreadable = self.unreadable.drain(..);
        unreadable.try_for_each(|((number, kind), _)| folder::remove(self.disk, &kind.name(number)))
    }

    pub fn keep_by_retention(mut self) -> Result<()> {
        self.ledger.remove_unwanted(self.disk, &Retention::default())
    }

    pub fn keep_only_newest(mut self) -> Result<()> {
        self.ledger.keep_only_newest(self.disk)
    }

    /// Compares all bytes, so a copy that has rotted since it was made is not built upon.
    fn find_twin(&self, of: SegmentId, contents: &[u8]) -> Option<u64> {
        let manifests = self.ledger.manifests.values().chain(self.ledger.backups.values());
        let alike = manifests.flat_map(|manifest| &manifest.segments);
        let alike = alike.filter(|id| (id.bytes, id.checksum) == (of.bytes, of.checksum));
        let twin = alike.max_by_key(|id| id.number)?;
        let found = Segment::open(self.disk, *twin).and_then(|twin| twin.contents()).ok()?;
        ((*found).as_ref() == contents).then_some(twin.number)
    }

    fn write(&mut self, contents: &[u8], meter: &mut Meter<'_>) -> Result<u64> {
        let number = self.new_segment_number();
        let name = FileKind::Segment.name(number);
        let mut write = || {
            let mut file = self.disk.create(&name)?;
            // From here on a folder that was empty cannot be taken for a new world.
            self.disk.sync_folder()?;
            for piece in contents.chunks(Meter::STEP_BYTES) {
                file.write_all(piece)?;
                meter.add(piece.len());
            }
            file.sync()
        };
        write().map_err(|cause| Error::io("write", &self.disk.path().join(&name), cause))?;
        Ok(number)
    }

    fn new_segment_number(&mut self) -> u64 {
        let number = self.ledger.next_number();
        self.uninstalled.push(number);
        number
    }
}

impl Drop for Destination<'_> {
    fn drop(&mut self) {
        // In a folder that was empty they stay, for without them a server would start afresh.
        if !self.found.is_empty() {
            for &number in &self.uninstalled {
                // What stays is removed by the next backup or start-up.
                let _ = self.disk.remove(&FileKind::Segment.name(number));
            }
        }
    }
}
