//! Merges adjacent segments, to drop overwritten records and keep lookups short.
//!
//! Commits only append to the list of segments and one compaction runs at a time, so a run that
//! was chosen for a merge is still there, and still adjacent, when the merge is installed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use terrane_sync::shim::atomic::{AtomicBool, Ordering::Relaxed};
use terrane_sync::shim::{Condvar, Mutex};

use crate::folder::{Folder, Save};
use crate::segment::{Entry, Keys, Merge, Reader, Segment, SegmentWriter};
use crate::{Error, Result, SaveKind};

/// A tier is merged once it has about this many segments of one size.
const TIER_SEGMENTS: usize = 4;
/// A save smaller than this is not worth merging for space alone.
const SMALL_SAVE_BYTES: u64 = 1 << 20;
/// Everything is merged once deletions would free one part in this many, and [`SMALL_SAVE_BYTES`].
const DELETED_SHARE: u64 = 5;
/// After this much output a long merge attends to the segments that came meanwhile.
const SLICE_BYTES: u64 = 8 << 20;
/// Room for a segment's directory and a manifest, in whole blocks of the disk.
const SLACK_BYTES: u64 = 32 << 10;
/// A merge that failed may have filled the disk, and would do so again.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Compaction follows only one routine commit in this many, unless they add up to the bytes below.
/// Otherwise a small save with many small commits would write more in merges than in commits.
const ROUTINE_COMMITS_PER_LOOK: u32 = 16;
const ROUTINE_BYTES_PER_LOOK: u64 = 8 << 20;

pub(crate) struct Compactor {
    folder: Arc<Folder>,
    /// Held for a whole compaction. The value is the newest segment with a corrupt index: it
    /// cannot be merged, so only later ones are.
    running: Mutex<Option<u64>>,
    /// Ends a merge early. `running` provides the ordering.
    paused: AtomicBool,
    requests: Mutex<Requests>,
    requested: Condvar,
}

#[derive(Default)]
struct Requests {
    work: bool,
    exit: bool,
    /// How many more routine commits compaction can sit out. It is 0 at the start, since a merge may
    /// be due from before.
    commits_to_skip: u32,
    /// The size of those that it has sat out.
    skipped_bytes: u64,
}

enum Stopped {
    Paused,
    Failed(Error),
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Compactor {
    pub fn new(folder: Arc<Folder>) -> Self {
        Self {
            folder,
            running: Mutex::new(None),
            paused: AtomicBool::new(false),
            requests: Mutex::new(Requests::default()),
            requested: Condvar::new(),
        }
    }

    /// The body of the background thread.
    pub fn serve(&self) {
        let mut failed_at: Option<SystemTime> = None;
        while self.wait_for_work() {
            let now = self.folder.disk.now();
            if failed_at.is_some_and(|at| now.duration_since(at).is_ok_and(|it| it < RETRY_AFTER)) {
                continue;
            }
            if let Err(error) = self.compact() {
                tracing::error!("Compaction failed and will be tried again: {error}");
                failed_at = Some(self.folder.disk.now());
            }
        }
    }

    /// Wakes the background thread, unless the commit is a routine one that can wait for more.
    pub fn note_commit(&self, kind: SaveKind, bytes: u64) {
        let mut requests = self.requests.lock();
        requests.skipped_bytes += bytes;
        let can_wait =
            requests.commits_to_skip > 0 && requests.skipped_bytes < ROUTINE_BYTES_PER_LOOK;
        if kind == SaveKind::Routine && can_wait {
            requests.commits_to_skip -= 1;
            return;
        }
        drop(requests);
        self.wake();
    }

    /// For a caller that compacts in place of the background thread.
    pub fn take_work(&self) -> bool {
        std::mem::take(&mut self.requests.lock().work)
    }

    pub fn exit(&self) {
        self.paused.store(true, Relaxed);
        self.requests.lock().exit = true;
        self.requested.notify_one();
    }

    /// Returns once no merge is running and its unfinished file is gone.
    pub fn pause(&self) {
        self.paused.store(true, Relaxed);
        drop(self.running.lock());
    }

    pub fn resume(&self) {
        self.paused.store(false, Relaxed);
        self.wake();
    }

    /// Stops a running merge, and starts none during `work`. Only a commit may call it.
    pub fn without_merging<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_paused = self.paused.load(Relaxed);
        self.pause();
        let outcome = work();
        if !was_paused {
            self.resume();
        }
        outcome
    }

    /// Merges until nothing is worth merging.
    pub fn compact(&self) -> Result<()> {
        let mut unmergeable = self.running.lock();
        let Err(Stopped::Failed(error)) = self.merge_after(*unmergeable) else { return Ok(()) };
        if let Error::Damaged { path, .. } = &error
            && let Some(bad) = self.folder.current().segments.iter().find(|it| it.path == *path)
        {
            *unmergeable = Some(bad.id.number);
        }
        Err(error)
    }

    fn wake(&self) {
        let mut requests = self.requests.lock();
        requests.work = true;
        requests.commits_to_skip = ROUTINE_COMMITS_PER_LOOK - 1;
        requests.skipped_bytes = 0;
        self.requested.notify_one();
    }

    fn wait_for_work(&self) -> bool {
        let mut requests = self.requests.lock();
        while !requests.work && !requests.exit {
            self.requested.wait(&mut requests);
        }
        requests.work = false;
        !requests.exit
    }

    /// Compacts the segments that follow the one numbered `fixed`, or all of them.
    fn merge_after(&self, fixed: Option<u64>) -> Result<(), Stopped> {
        while !self.paused.load(Relaxed) {
            let save = self.folder.current();
            let floor = fixed.map_or(0, |number| position(&save, number) + 1);
            // A file that somebody has written to is left for the next commit to look at.
            let touched = save.segments.iter().rposition(|segment| !segment.is_untouched());
            let floor = touched.map_or(floor, |at| floor.max(at + 1));
            let mut start = choose_run(&save.segments[floor..]);
            if floor == 0 && start != Some(0) && self.is_much_deleted(&save.segments)? {
                start = Some(0);
            }
            let Some(start) = start else { break };
            let start = floor + start;
            let run = &save.segments[start..];
            if !self.make_room_for(run)? {
                // Shorter runs may still fit, and keep the number of segments down.
                self.merge_after(Some(run[0].id.number))?;
                let path = self.folder.disk.path();
                return Err(Error::io(
                    "find room to merge in",
                    path,
                    ErrorKind::StorageFull.into(),
                )
                .into());
            }
            let unmerged = (start == floor).then(|| &save.segments[..floor]);
            self.folder.add_segment(
                |writer| self.merge(run, unmerged, writer),
                |save, merged| drop(save.segments.splice(start..start + run.len(), [merged])),
            )?;
        }
        Ok(())
    }

    /// Whether deletions alone make it worth merging all of `segments`.
    fn is_much_deleted(&self, segments: &[Arc<Segment>]) -> Result<bool, Stopped> {
        let total: u64 = segments.iter().map(|segment| segment.id.bytes).sum();
        if total < SMALL_SAVE_BYTES {
            return Ok(false);
        }
        let mut deleted = 0;
        for (at, segment) in segments.iter().enumerate().skip(1) {
            deleted += self.deleted_bytes(segment, &segments[..at])?;
        }
        Ok(deleted >= SMALL_SAVE_BYTES.max(total / DELETED_SHARE))
    }

    /// How much the deletions in `segment` would free. It is measured once, because a merge of the
    /// `older` segments keeps the records that they show.
    fn deleted_bytes(&self, segment: &Segment, older: &[Arc<Segment>]) -> Result<u64, Stopped> {
        if let Some(&bytes) = segment.deleted_bytes.get() {
            return Ok(bytes);
        }
        // A map keeps the walk out of the cache of nodes, which the lookups and the loads need.
        let reader = [segment.mapped()?];
        let older = Vec::from_iter(older.iter().map(|segment| segment.live()));
        let mut bytes = 0;
        for section in &segment.sections {
            match self.deleted_bytes_of_type(&reader, &older, section.hash) {
                Ok(of_type) => bytes += of_type,
                // No merge gets past a corrupt index, so it would free nothing.
                Err(Stopped::Failed(Error::Damaged { .. })) => {}
                Err(stopped) => return Err(stopped),
            }
        }
        Ok(*segment.deleted_bytes.get_or_init(|| bytes))
    }

    /// Adds up the tombstones of one type and the records that they hide, less the records under
    /// new keys. A mob that walks is deleted under one key and put under another, which leaves no
    /// more dead than an overwrite does, so it must not count as a deletion.
    fn deleted_bytes_of_type(
        &self,
        reader: &[Reader<'_>],
        older: &[Reader<'_>],
        hash: u64,
    ) -> Result<u64, Stopped> {
        let weigh = |record: &Entry<'_>| record.stored_bytes() + record.tombstone_bytes();
        let mut bytes = 0;
        let mut entries = Merge::new(reader, hash, Keys::ALL)?;
        while let Some(entry) = entries.next()? {
            self.stop_if_paused()?;
            if entry.is_tombstone()
                && let Some(hidden) = find_record(older, hash, entry.key())?
            {
                bytes += weigh(&hidden);
            }
        }
        let mut entries = Merge::new(reader, hash, Keys::ALL)?;
        while bytes > 0
            && let Some(entry) = entries.next()?
        {
            self.stop_if_paused()?;
            if !entry.is_tombstone() && find_record(older, hash, entry.key())?.is_none() {
                bytes = bytes.saturating_sub(weigh(&entry));
            }
        }
        Ok(bytes)
    }

    fn stop_if_paused(&self) -> Result<(), Stopped> {
        if self.paused.load(Relaxed) { Err(Stopped::Paused) } else { Ok(()) }
    }

    /// Lets earlier saves give way to the output of a merge, and says whether that now fits.
    fn make_room_for(&self, run: &[Arc<Segment>]) -> Result<bool> {
        let at_most: u64 = run.iter().map(|segment| segment.id.bytes).sum();
        if self.folder.disk.free_bytes().is_none_or(|free| free >= at_most + SLACK_BYTES) {
            return Ok(true);
        }
        let readers: Vec<_> = run.iter().map(|segment| segment.live()).collect();
        let types: BTreeSet<_> = run.iter().flat_map(|it| &it.sections).map(|it| it.hash).collect();
        let mut needed = 0;
        for hash in types {
            let mut entries = Merge::new(&readers, hash, Keys::ALL)?;
            while let Some(entry) = entries.next()? {
                needed += entry.stored_bytes();
            }
        }
        // The upper levels of the index add a little.
        self.folder.make_room(needed + needed / 50 + SLACK_BYTES)
    }

    /// If the run is all that can be merged, `unmerged` is what lies before it. Tombstones then go
    /// unless they hide something there; otherwise they would pile up behind a corrupt index.
    fn merge(
        &self,
        run: &[Arc<Segment>],
        unmerged: Option<&[Arc<Segment>]>,
        writer: &mut SegmentWriter,
    ) -> Result<(), Stopped> {
        let readers = run.iter().map(|segment| segment.mapped()).collect::<Result<Vec<_>>>()?;
        let sections = run.iter().flat_map(|segment| &segment.sections);
        let types: BTreeMap<_, _> = sections.map(|it| (it.hash, &it.name)).collect();
        let mut slice_end = SLICE_BYTES;
        for (hash, name) in types {
            writer.begin_section(hash, name)?;
            let mut entries = Merge::new(&readers, hash, Keys::ALL)?;
            while let Some(entry) = entries.next()? {
                self.stop_if_paused()?;
                let lacks_key = |older: &Arc<Segment>| {
                    matches!(Entry::find(&older.live(), hash, entry.key()), Ok(None))
                };
                if !(entry.is_tombstone() && unmerged.is_some_and(|it| it.iter().all(lacks_key))) {
                    entry.copy_to(writer)?;
                }
                if writer.bytes() >= slice_end {
                    slice_end = writer.bytes() + SLICE_BYTES;
                    self.merge_after(run.last().map(|segment| segment.id.number))?;
                }
            }
        }
        if run.iter().all(|segment| segment.is_untouched()) { Ok(()) } else { Err(Stopped::Paused) }
    }
}

fn position(save: &Save, number: u64) -> usize {
    let found = save.segments.iter().position(|segment| segment.id.number == number);
    found.expect("only later segments are merged while this one is fixed")
}

/// Finds the record that a load would, among `readers`, which are oldest first.
fn find_record<'a>(readers: &'a [Reader<'a>], hash: u64, key: &[u8]) -> Result<Option<Entry<'a>>> {
    for reader in readers.iter().rev() {
        if let Some(entry) = Entry::find(reader, hash, key)? {
            return Ok((!entry.is_tombstone()).then_some(entry));
        }
    }
    Ok(None)
}

/// Returns where the run to merge starts. It ends with the newest segment.
fn choose_run(segments: &[Arc<Segment>]) -> Option<usize> {
    let (oldest, newer) = segments.split_first()?;
    let bytes = |run: &[Arc<Segment>]| run.iter().map(|segment| segment.id.bytes).sum::<u64>();
    // Once half of the bytes may be dead, everything is merged.
    let replaced: u64 = newer.iter().map(|segment| replaced_bytes(segment, oldest)).sum();
    if bytes(segments) >= SMALL_SAVE_BYTES && 2 * replaced >= bytes(segments) {
        return Some(0);
    }
    (0..segments.len().saturating_sub(TIER_SEGMENTS - 1)).find(|&start| {
        segments[start].id.bytes * (TIER_SEGMENTS as u64 - 1) <= bytes(&segments[start + 1..])
    })
}

/// Estimates how many bytes `segment` may have made dead. A tombstone or a small record can
/// replace a large one, so each counts as no less than the average of its type in `oldest`.
fn replaced_bytes(segment: &Segment, oldest: &Segment) -> u64 {
    let sections = segment.sections.iter().map(|section| {
        let average = oldest.section(section.hash).map_or(0, |old| old.bytes / old.records.max(1));
        section.bytes.max(section.records.saturating_mul(average))
    });
    sections.sum()
}
