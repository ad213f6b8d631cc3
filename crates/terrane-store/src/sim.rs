//! A disk in memory that fails and loses power on demand.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use crate::{Disk, FileState, FolderLock, Map, NewFile, StoredFile};

const SECTOR_BYTES: usize = 512;

/// A simulated [`Disk`]. Clones share their state.
#[derive(Clone, Default)]
pub struct SimDisk(Arc<Mutex<State>>);

/// Which operations fail, counted from 0 as by [`SimDisk::operations`].
#[derive(Clone, Copy, Debug, Default)]
pub enum Fault {
    /// Every operation works.
    #[default]
    None,
    /// This operation fails.
    Once(u64),
    /// This operation and all later ones fail.
    From(u64),
}

// The locks are the standard ones even under loom: the disk is not part of any model.
#[derive(Default)]
struct State {
    names: BTreeMap<String, Inode>,
    durable_names: BTreeMap<String, Inode>,
    unsynced: Vec<NameChange>,
    lock: Weak<()>,
    operations: u64,
    fault: Fault,
    observer: Option<Arc<dyn Fn() + Send + Sync>>,
    clock: Duration,
    capacity_bytes: Option<u64>,
}

type Inode = Arc<Mutex<Contents>>;

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    synced_len: usize,
    modified: Duration,
}

/// Creates, removes or, with both, renames.
struct NameChange {
    remove: Option<String>,
    add: Option<(String, Inode)>,
}

impl SimDisk {
    /// Makes a disk that durably holds `files`.
    pub fn with_files(files: BTreeMap<String, Vec<u8>>) -> Self {
        let inode = |bytes: Vec<u8>| {
            Mutex::new(Contents { synced_len: bytes.len(), bytes, modified: Duration::ZERO }).into()
        };
        let names: BTreeMap<_, _> = files.into_iter().map(|(name, it)| (name, inode(it))).collect();
        let state = State { durable_names: names.clone(), names, ..State::default() };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Copies the files as a running program sees them.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let state = locked(&self.0);
        state.names.iter().map(|(name, file)| (name.clone(), locked(file).bytes.clone())).collect()
    }

    /// Returns a new disk with what a power cut now might leave. Each unsynced change of a name
    /// survives or not; unsynced contents are cut anywhere, and any sector of them may be zeros.
    pub fn crash(&self, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let state = locked(&self.0);
        let mut names = state.durable_names.clone();
        for change in state.unsynced.iter().filter(|_| random.bool()) {
            change.apply(&mut names);
        }
        let files = names.into_iter().map(|(name, file)| {
            let Contents { bytes, synced_len, .. } = &*locked(&file);
            let len =
                if random.bool() { bytes.len() } else { random.usize(*synced_len..=bytes.len()) };
            let mut bytes = bytes[..len].to_vec();
            let sectors = bytes[*synced_len..].chunks_mut(SECTOR_BYTES);
            sectors.filter(|_| random.bool()).for_each(|sector| sector.fill(0));
            (name, bytes)
        });
        let disk = Self::with_files(files.collect());
        disk.advance_clock(state.clock);
        disk
    }

    /// Counts the operations so far, reads and failures included, but not looks at a file's state.
    pub fn operations(&self) -> u64 {
        locked(&self.0).operations
    }

    /// Sets which operations fail.
    pub fn set_fault(&self, fault: Fault) {
        locked(&self.0).fault = fault;
    }

    /// Makes writes fail once the files take this much together.
    pub fn set_capacity(&self, bytes: u64) {
        locked(&self.0).capacity_bytes = Some(bytes);
    }

    /// Changes a file in place, as another program might, so that open handles see it too.
    pub fn alter(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let inode = locked(&self.0).find(name).expect("the file exists");
        let mut contents = locked(&inode);
        change(&mut contents.bytes);
        contents.synced_len = contents.bytes.len();
        contents.modified += Duration::from_nanos(1);
    }

    /// Runs `observer` before each operation, on the calling thread. It may block or use the disk.
    pub fn observe(&self, observer: impl Fn() + Send + Sync + 'static) {
        locked(&self.0).observer = Some(Arc::new(observer));
    }

    /// Moves the clock, which starts at the Unix epoch and otherwise stands still.
    pub fn advance_clock(&self, by: Duration) {
        locked(&self.0).clock += by;
    }

    fn operate(&self) -> io::Result<MutexGuard<'_, State>> {
        let observer = locked(&self.0).observer.clone();
        if let Some(observer) = observer {
            observer();
        }
        let mut state = locked(&self.0);
        let this = state.operations;
        state.operations += 1;
        match state.fault {
            Fault::Once(at) if this == at => Err(ErrorKind::StorageFull.into()),
            Fault::From(at) if this >= at => Err(ErrorKind::StorageFull.into()),
            _ => Ok(state),
        }
    }
}

impl State {
    fn free_bytes(&self) -> Option<u64> {
        let used = self.names.values().map(|file| locked(file).bytes.len() as u64);
        Some(self.capacity_bytes?.saturating_sub(used.sum()))
    }

    fn find(&self, name: &str) -> io::Result<Inode> {
        self.names.get(name).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn change(&mut self, remove: Option<&str>, add: Option<(&str, Inode)>) {
        let add = add.map(|(name, file)| (name.to_owned(), file));
        let change = NameChange { remove: remove.map(str::to_owned), add };
        change.apply(&mut self.names);
        self.unsynced.push(change);
    }
}

impl NameChange {
    fn apply(&self, names: &mut BTreeMap<String, Inode>) {
        if let Some(name) = &self.remove {
            names.remove(name);
        }
        names.extend(self.add.clone());
    }
}

impl Disk for SimDisk {
    fn path(&self) -> &Path {
        Path::new("simulated")
    }

    fn lock(&self) -> io::Result<FolderLock> {
        let mut state = self.operate()?;
        if state.lock.strong_count() > 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let lock = Arc::new(());
        state.lock = Arc::downgrade(&lock);
        Ok(Box::new(lock))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.operate()?.names.keys().cloned().collect())
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile>> {
        let inode = Inode::default();
        self.operate()?.change(None, Some((name, inode.clone())));
        Ok(Box::new(SimFile { disk: self.clone(), inode }))
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile>> {
        Ok(Box::new(SimFile { disk: self.clone(), inode: self.operate()?.find(name)? }))
    }

    fn state(&self, name: &str) -> io::Result<FileState> {
        Ok(state_of(&locked(&self.0).find(name)?))
    }

    fn free_bytes(&self) -> Option<u64> {
        locked(&self.0).free_bytes()
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.operate()?;
        let inode = state.find(from)?;
        state.change(Some(from), Some((to, inode)));
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        let mut state = self.operate()?;
        state.find(name)?;
        state.change(Some(name), None);
        Ok(())
    }

    fn sync_folder(&self) -> io::Result<()> {
        let mut state = self.operate()?;
        state.durable_names = state.names.clone();
        state.unsynced.clear();
        Ok(())
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + locked(&self.0).clock
    }
}

struct SimFile {
    disk: SimDisk,
    inode: Inode,
}

impl Write for SimFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A write that fails leaves a part behind, as on a disk that fills up.
        let written = match self.disk.operate() {
            Ok(state) => {
                Ok(state.free_bytes().map_or(bytes.len(), |free| bytes.len().min(free as usize)))
            }
            Err(fault) => Err(fault),
        };
        let now = locked(&self.disk.0).clock;
        let mut contents = locked(&self.inode);
        contents.bytes.extend_from_slice(&bytes[..*written.as_ref().unwrap_or(&(bytes.len() / 2))]);
        contents.modified = now;
        match written {
            Ok(count) if count < bytes.len() => Err(ErrorKind::StorageFull.into()),
            outcome => outcome,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for SimFile {
    fn sync(&mut self) -> io::Result<()> {
        let _state = self.disk.operate()?;
        let mut contents = locked(&self.inode);
        contents.synced_len = contents.bytes.len();
        Ok(())
    }
}

impl StoredFile for SimFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let _state = self.disk.operate()?;
        let contents = locked(&self.inode);
        let range = offset as usize..offset as usize + buffer.len();
        buffer.copy_from_slice(contents.bytes.get(range).ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn state(&self) -> io::Result<FileState> {
        Ok(state_of(&self.inode))
    }

    fn is_removed(&self) -> bool {
        !locked(&self.disk.0).names.values().any(|named| Arc::ptr_eq(named, &self.inode))
    }

    fn map(&self) -> io::Result<Map> {
        let _state = self.disk.operate()?;
        Ok(Box::new(locked(&self.inode).bytes.clone()))
    }
}

fn state_of(inode: &Inode) -> FileState {
    let contents = locked(inode);
    FileState {
        identity: (0, Arc::as_ptr(inode).addr() as u64),
        bytes: contents.bytes.len() as u64,
        modified: SystemTime::UNIX_EPOCH + contents.modified,
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
