//! One commit: checks the files that it builds on, makes room, and writes what can be encoded.

use std::cell::RefCell;

use terrane_sync::Epoch;

use crate::changes::{self, Change, LeftOut};
use crate::error::describe;
use crate::segment::{Merge, Segment};
use crate::{CommitStats, Error, Heap, Result, SaveKind, Store};

/// Up to this size, a save on a disk that is nearly full is merged before a commit adds to it.
const QUICK_MERGE_BYTES: u64 = 256 << 20;

impl Store {
    pub(crate) fn commit_heaps(
        &self,
        epoch: Epoch,
        heaps: &[Heap],
        kind: SaveKind,
    ) -> Result<CommitStats> {
        let selection = self.pending.select(epoch);
        let changes = changes::resolve(heaps, selection.changes(), self.parallel);
        let fault = heaps.iter().find_map(|heap| heap.fault.as_ref()).or(selection.fault.as_ref());
        let written = match fault {
            Some(problem) => Err(Error::Incomplete { problem: problem.clone() }),
            None => self.write_making_room(&changes, kind),
        };
        let (stats, left_out) =
            written.inspect_err(|_| self.pending.keep_for_retry(&selection, &changes))?;
        let unwritten: Vec<_> = left_out.iter().map(|it| changes[it.at].clone()).collect();
        self.pending.retire(&selection, &unwritten);
        self.folder.require_no_loss()?;
        match left_out.into_iter().next() {
            None => Ok(stats),
            Some(LeftOut { at, problem }) => {
                let record = describe(self.types.0[changes[at].ty].name, changes[at].key);
                Err(Error::LeftOut { count: unwritten.len(), record, problem })
            }
        }
    }

    /// On a full disk, earlier saves and then a running merge give way to the commit.
    fn write_making_room(
        &self,
        changes: &[Change<'_>],
        kind: SaveKind,
    ) -> Result<(CommitStats, Vec<LeftOut>)> {
        let (free, saved) = (self.folder.disk.free_bytes(), self.summary().bytes);
        if saved <= QUICK_MERGE_BYTES && free.is_some_and(|free| free < 2 * saved) {
            // Commits that outrun compaction could leave no room to merge ever again. What fails
            // here, the compaction thread meets and reports too.
            let _ = self.compactor.compact();
        }
        let mut may_stop_merge = free.is_some();
        loop {
            match self.check_files().and_then(|()| self.write(changes, kind)) {
                Err(error) if error.is_full_disk() && self.folder.give_way() => {}
                Err(error) if error.is_full_disk() && may_stop_merge => {
                    may_stop_merge = false;
                    self.compactor.without_merging(|| ());
                }
                outcome => return outcome,
            }
        }
    }

    fn check_files(&self) -> Result<()> {
        for lost in self.folder.check_files()? {
            self.captures.lock().wants_everything = true;
            if Segment::open(&*self.folder.disk, lost.id).is_err()
                && let Err(error) = self.compactor.without_merging(|| self.rescue(&lost))
            {
                tracing::error!("What is left of {} is not saved: {error}", lost.path.display());
            }
        }
        Ok(())
    }

    /// Copies what can still be read of a segment that no later start could open, to just above it.
    fn rescue(&self, lost: &Segment) -> Result<()> {
        let (reader, holes) = ([lost.live()], RefCell::default());
        self.folder.add_segment(
            |writer| {
                for section in &lost.sections {
                    writer.begin_section(section.hash, &section.name)?;
                    let mut entries = Merge::around_holes(&reader, section.hash, &holes)?;
                    while let Some(entry) = entries.next()? {
                        if entry.value().is_ok() {
                            entry.copy_to(writer)?;
                        }
                    }
                }
                Ok(())
            },
            |save, rescued| {
                if let Some(at) = save.segments.iter().position(|it| it.id == lost.id) {
                    save.segments.insert(at + 1, rescued);
                }
            },
        )
    }

    fn write(&self, changes: &[Change<'_>], kind: SaveKind) -> Result<(CommitStats, Vec<LeftOut>)> {
        let mut stats = CommitStats { save: self.summary().save, records: 0, bytes: 0 };
        let mut left_out = Vec::new();
        if changes.is_empty() {
            // A merge may be due from before a restart.
            self.compactor.note_commit(kind, 0);
            return Ok((stats, left_out));
        }
        let now = self.folder.disk.now();
        let added = self.folder.add_segment(
            |writer| {
                changes::write(changes, &self.types, self.parallel, writer, &mut left_out)?;
                if left_out.len() == changes.len() { Err(NoSegment::Empty) } else { Ok(()) }
            },
            |save, segment| {
                self.begin_save(save, &segment, now);
                (stats.save, stats.bytes) = (save.manifest.save, segment.id.bytes);
                save.segments.push(segment);
            },
        );
        match added {
            Ok(()) => self.compactor.note_commit(kind, stats.bytes),
            Err(NoSegment::Empty) => {}
            Err(NoSegment::Failed(error)) => return Err(error),
        }
        stats.records = changes.len() - left_out.len();
        Ok((stats, left_out))
    }
}

/// Why a commit added no segment.
enum NoSegment {
    Empty,
    Failed(Error),
}

impl From<Error> for NoSegment {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
