//! An open save, and the path of a change from a tick thread to the disk.

use std::panic::resume_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use terrane_sync::Epoch;
use terrane_sync::shim::Mutex;

use crate::compaction::Compactor;
use crate::folder::{Folder, Save};
use crate::manifest::SavedType;
use crate::os::{self, OsDisk};
use crate::pending::Pending;
use crate::registry::Types;
use crate::segment::Segment;
use crate::{Disk, Error, FallBack, Heap, Options, Registry, Result, SaveKind, changes, recovery};

const FIRST_HEAP_BYTES: usize = 1 << 20;

/// An open save folder. Dropping it stops compaction and frees the folder; it does not commit.
pub struct Store {
    pub(crate) types: Arc<Types>,
    pub(crate) pending: Pending,
    pub(crate) folder: Arc<Folder>,
    pub(crate) parallel: bool,
    /// The lock is held for a push, a pop or a swap.
    pub(crate) captures: Mutex<Captures>,
    /// Held by a commit, a stage, a freeze or a thaw.
    coordinating: Mutex<()>,
    pub(crate) compactor: Arc<Compactor>,
    compaction_thread: Option<JoinHandle<()>>,
    fall_back: Option<FallBack>,
}

#[derive(Default)]
pub(crate) struct Captures {
    /// The heaps that are not checked out.
    heaps: Vec<Heap>,
    /// Set from a commit that found a file lost until the next one, or until the captures that were
    /// asked for everything are staged.
    pub wants_everything: bool,
    save_kind: SaveKind,
}

/// What a commit wrote. With nothing to write, the counts are zero and the number is unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommitStats {
    /// The number of the save. It goes on counting across restarts.
    pub save: u64,
    /// Records and tombstones written.
    pub records: usize,
    /// The size of the new segment.
    pub bytes: u64,
}

/// The newest save.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Its number, or 0 if nothing was ever saved.
    pub save: u64,
    /// When it was made.
    pub saved_at: Option<SystemTime>,
    /// How many segments it has.
    pub segments: usize,
    /// Their size together.
    pub bytes: u64,
}

impl Store {
    /// Locks `folder`, creating it if need be, and opens its newest whole save.
    pub fn open(folder: impl AsRef<Path>, registry: Registry, options: Options) -> Result<Self> {
        Self::open_on(Arc::new(OsDisk(folder.as_ref().to_owned())), registry, options)
    }

    /// Like [`open`](Self::open), on any disk.
    pub fn open_on(disk: Arc<dyn Disk>, registry: Registry, options: Options) -> Result<Self> {
        let (folder, types, fall_back) = recovery::open(disk, registry, &options)?;
        let folder = Arc::new(folder);
        let compactor = Arc::new(Compactor::new(folder.clone()));
        let compaction_thread = options.background_compaction.then(|| {
            let compactor = compactor.clone();
            thread::Builder::new().name("compaction".into()).spawn(move || {
                os::lower_thread_priority();
                compactor.serve();
            })
        });
        let compaction_thread = compaction_thread
            .transpose()
            .map_err(|cause| Error::io("start a thread to compact", folder.disk.path(), cause))?;
        Ok(Self {
            types: Arc::new(types),
            pending: Pending::new(),
            folder,
            parallel: options.parallel,
            captures: Mutex::new(Captures::default()),
            coordinating: Mutex::new(()),
            compactor,
            compaction_thread,
            fall_back,
        })
    }

    /// Says what the captures until the next commit are for. Whoever cuts calls it before the cut.
    pub fn set_save_kind(&self, kind: SaveKind) {
        self.captures.lock().save_kind = kind;
    }

    /// Collects changes for the next commit. Loads see them once that commit, or a
    /// [`stage`](Self::stage), has returned. It never waits for the disk.
    ///
    /// If `work` panics or uses an unregistered type, every later commit fails.
    pub fn capture<T>(&self, work: impl FnOnce(&mut Heap) -> T) -> T {
        let mut captures = self.captures.lock();
        let (idle, wants_everything) = (captures.heaps.pop(), captures.wants_everything);
        let save_kind = captures.save_kind;
        drop(captures);
        let mut heap = idle.unwrap_or_else(|| Heap::new(self.types.clone(), FIRST_HEAP_BYTES));
        heap.wants_everything = wants_everything;
        heap.save_kind = save_kind;
        let result = heap.fill(work);
        self.captures.lock().heaps.push(heap);
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Collects the changes of something that leaves memory. Loads see them at once, and the first
    /// commit of `epoch` or later writes them. It never waits for the disk.
    ///
    /// If `work` panics or uses an unregistered type, every later commit fails.
    pub fn depart<T>(&self, epoch: Epoch, work: impl FnOnce(&mut Heap) -> T) -> T {
        let mut heap = Heap::new(self.types.clone(), 0);
        let result = heap.fill(work);
        if !heap.is_empty() || heap.fault.is_some() {
            self.pending.push(epoch, heap);
        }
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Makes the captures, and the departures up to `epoch`, durable as one save. All of those
    /// calls must have returned.
    ///
    /// For one key, a captured put beats a captured delete, a capture beats a departure, and a
    /// later departure beats an earlier one. After an error nothing is lost: the changes are
    /// pending under `epoch`, and the next commit tries them again.
    ///
    /// It first checks the files that the save builds on, and writes again those that have gone.
    /// After an error that [is a loss](Error::is_loss), all that could be written is durable.
    pub fn commit(&self, epoch: Epoch) -> Result<CommitStats> {
        let _coordinating = self.coordinating.lock();
        let Captures { mut heaps, save_kind, .. } = std::mem::take(&mut *self.captures.lock());
        let result = self.commit_heaps(epoch, &heaps, save_kind);
        heaps.iter_mut().for_each(Heap::clear);
        self.captures.lock().heaps.append(&mut heaps);
        result
    }

    /// Makes the captures pending under `epoch`: loads see them at once, and the next commit writes
    /// them. All captures, and the departures up to `epoch`, must have returned.
    ///
    /// The same change of a key wins as in a [`commit`](Self::commit), and any later capture beats
    /// it. A stage touches no disk and encodes no deferred record, but waits for a running commit.
    ///
    /// It fails only if a capture or a departure has lost changes, as every commit then does.
    pub fn stage(&self, epoch: Epoch) -> Result<()> {
        let _coordinating = self.coordinating.lock();
        let mut heaps = std::mem::take(&mut self.captures.lock().heaps);
        let winners = changes::resolve(&heaps, std::iter::empty(), self.parallel);
        let departure_fault = self.pending.stage(epoch, &winners);
        let fault = heaps.iter().find_map(|heap| heap.fault.clone()).or(departure_fault);
        let holds_everything = heaps.iter().any(Heap::wants_everything);
        // A heap keeps its fault, so the next commit fails too.
        heaps.iter_mut().for_each(Heap::clear);
        let mut captures = self.captures.lock();
        captures.heaps.append(&mut heaps);
        if holds_everything {
            // All that was in memory now waits for the next commit, and need not be captured again.
            captures.wants_everything = false;
        }
        match fault {
            Some(problem) => Err(Error::Incomplete { problem }),
            None => Ok(()),
        }
    }

    /// Whether the last commit found a file lost, so that the next captures are asked for
    /// [everything](Heap::wants_everything).
    pub fn wants_everything(&self) -> bool {
        self.captures.lock().wants_everything
    }

    /// From now on holds up to `limit_bytes` of the newest save in memory too, so that a commit can
    /// replace a file that somebody has overwritten. It waits for the disk.
    pub fn keep_spares(&self, limit_bytes: u64) {
        let mut ledger = self.folder.ledger.lock();
        ledger.spare_bytes = limit_bytes;
        self.folder.keep_spares(limit_bytes);
    }

    /// Estimates the memory held by changes that wait for a commit, unstaged captures aside.
    pub fn pending_bytes(&self) -> usize {
        self.pending.bytes()
    }

    /// From its return until [`thaw`](Self::thaw), no file changes or disappears; only a commit
    /// adds files. It waits for a running commit and stops a running compaction.
    pub fn freeze(&self) {
        let _coordinating = self.coordinating.lock();
        self.compactor.pause();
        self.folder.set_frozen(true);
    }

    /// Resumes compaction and retention. It may wait for the disk.
    pub fn thaw(&self) {
        let _coordinating = self.coordinating.lock();
        self.folder.set_frozen(false);
        self.compactor.resume();
    }

    /// Does on this thread what the compaction thread does after a commit, which after most
    /// [routine](SaveKind::Routine) ones is nothing.
    pub fn compact_if_due(&self) -> Result<()> {
        if self.compactor.take_work() { self.compact() } else { Ok(()) }
    }

    /// Merges segments on this thread until nothing is worth merging.
    pub fn compact(&self) -> Result<()> {
        self.compactor.compact()
    }

    /// Describes the newest save, without waiting for the disk.
    pub fn summary(&self) -> Summary {
        let manifest = &self.folder.current().manifest;
        Summary {
            save: manifest.save,
            saved_at: (manifest.save > 0).then(|| manifest.saved_at()),
            segments: manifest.segments.len(),
            bytes: manifest.bytes(),
        }
    }

    /// Whether opening fell back to an earlier save. That was also logged as an error.
    pub fn fall_back(&self) -> Option<&FallBack> {
        self.fall_back.as_ref()
    }

    /// Gives `save` the next number, the time, and the names of the types that `segment` brings.
    pub(crate) fn begin_save(&self, save: &mut Save, segment: &Segment, at: SystemTime) {
        save.manifest.save += 1;
        let since_epoch = at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        save.manifest.unix_ms = since_epoch.as_millis() as u64;
        let named = &mut save.manifest.types;
        for ty in self.types.0.iter().filter(|ty| segment.section(ty.hash).is_some()) {
            if !named.iter().any(|saved| saved.hash == ty.hash) {
                named.push(SavedType { hash: ty.hash, name: ty.name.into(), version: ty.version });
            }
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(thread) = self.compaction_thread.take() {
            self.compactor.exit();
            // A panic on that thread has been reported by the panic hook.
            let _ = thread.join();
        }
    }
}
