//! What an operator does to a shard's folder from outside the server.
//!
//! Reading takes no lock and changes nothing, so it works beside a running server. Writing takes
//! the folder's lock and ends with one new manifest, so it happens wholly or not at all.

mod archive;
mod backup;
mod destination;
mod files;
mod inspect;
mod repair;
mod restore;
mod snapshot;
#[cfg(test)]
mod tests;
mod time;
mod tree;
mod worlds;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use self::archive::Unpacked;
use self::destination::Destination;
pub use self::inspect::Filter;
pub use self::repair::Mended;
use self::repair::Otherwise;
use self::snapshot::Snapshot;
pub use self::snapshot::{Damage, KeptSave};
pub use self::time::{format_time, parse_time};
pub use self::tree::Files;
pub use self::worlds::{ReadWorlds, SaveReader, Worlds};
use crate::os::OsDisk;
use crate::{Error, Registry, Result};

/// The store's folder within a shard's. A backup is laid out as a shard is.
const SAVE: &str = "save";
/// The file in which a backup names what it could not copy.
const LEFT_OUT: &str = "left-out.txt";

/// The tools. Where one only reads a shard, it also takes a backup, be it a folder or an archive.
pub struct Tools<'a> {
    /// The record types that this program knows.
    pub registry: Registry,
    /// What belongs in a backup besides the save.
    pub server_files: &'a dyn ServerFiles,
    /// The names of record types whose one record never changes and tells one world from another.
    pub identity: &'a [&'a str],
    /// With it, messages and [`inspect`](Self::inspect) name the world of a record.
    pub read_worlds: Option<ReadWorlds>,
    /// Told how far the work has come.
    pub progress: &'a dyn Fn(Progress),
}

/// What a program keeps in a shard's folder besides the save.
pub trait ServerFiles {
    /// The files and folders that a backup takes if they are there, whatever the settings say.
    fn names(&self) -> Vec<&str>;
    /// All that belongs in a backup of a shard, or of a backup.
    fn gather(&self, folder: &Path) -> Files;
    /// What a restore from the folder `backup` writes into `shard`.
    fn to_restore(&self, backup: &Path, shard: &Path, is_another_world: bool) -> Files;
}

/// How far one stage of the work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `Checking`.
    pub stage: &'static str,
    /// Bytes so far.
    pub done: u64,
    /// Bytes in all.
    pub total: u64,
}

/// What a backup, restore or repair did.
#[derive(Debug)]
pub struct Written {
    /// The save that is now the newest there.
    pub save: KeptSave,
    /// The size of the segments that were not there yet, or of the archive.
    pub bytes: u64,
    /// The folder that holds the shard as it was before.
    pub set_aside: Option<PathBuf>,
    /// What else the operator should know.
    pub notes: Vec<String>,
    /// What could not be copied.
    pub problems: Vec<String>,
}

impl Tools<'_> {
    /// Checks every byte of the newest save, and that this program can open it.
    pub fn verify(&self, shard: &Path) -> Result<(KeptSave, Damage)> {
        let source = self.open_remains(shard, &std::env::temp_dir())?;
        source.snapshot.bind(&self.registry)?;
        Ok((source.snapshot.describe(), source.snapshot.check(self.progress)?))
    }

    /// Lists the saves that a time can choose, oldest first.
    pub fn kept_saves(&self, shard: &Path) -> Result<Vec<KeptSave>> {
        let (folder, _unpacked) = self.unpack(shard, &std::env::temp_dir())?;
        snapshot::kept_saves(&OsDisk(folder.join(SAVE)))
    }

    /// Writes each record as a line of JSON. It stops quietly if `out` is closed. A record that
    /// cannot be read is written too, with its error, and fails the whole at the end.
    pub fn inspect(&self, shard: &Path, filter: &Filter, out: &mut dyn Write) -> Result<()> {
        let (folder, _unpacked) = self.unpack(shard, &std::env::temp_dir())?;
        let snapshot = self.with_worlds(Snapshot::open(&OsDisk(folder.join(SAVE)), filter.at)?);
        inspect::write(&snapshot, &self.registry, filter, out)
    }

    /// Hands `read` the newest save, or the newest kept one at or before `at`.
    pub fn read<T>(
        &self,
        shard: &Path,
        at: Option<SystemTime>,
        read: impl FnOnce(SaveReader<'_>) -> T,
    ) -> Result<T> {
        let (folder, _unpacked) = self.unpack(shard, &std::env::temp_dir())?;
        let snapshot = Snapshot::open(&OsDisk(folder.join(SAVE)), at)?;
        snapshot.bind(&self.registry)?;
        Ok(read(SaveReader(&snapshot)))
    }

    /// Rewrites the newest save with what is damaged taken from `backup` or else, if `may_drop`,
    /// deleted. Returns `None` if the save is whole.
    pub fn repair(
        &self,
        shard: &Path,
        backup: Option<&Path>,
        may_drop: bool,
    ) -> Result<Option<(Written, Vec<Mended>)>> {
        let disk = OsDisk(shard.join(SAVE));
        // Locking would make a missing folder, and the save must be read under the lock.
        Snapshot::open_remains(&disk)?;
        let mut destination = Destination::lock(&disk)?;
        let snapshot = self.with_worlds(Snapshot::open_remains(&disk)?);
        if snapshot.check(self.progress)?.count == 0 {
            return Ok(None);
        }
        let source = backup.map(|backup| self.open_remains(backup, shard)).transpose()?;
        let spares = source.as_ref().map(|source| &source.snapshot);
        if let Some((path, spares)) = backup.zip(spares)
            && self.is_same_world(&snapshot, spares) == Some(false)
        {
            return Err(Error::unusable(path, "is a backup of another shard"));
        }
        let otherwise = if may_drop { Otherwise::Drop } else { Otherwise::Fail };
        let (manifest, mended) =
            repair::rewrite(&snapshot, spares, otherwise, &mut destination, self.progress)?;
        let set_aside =
            files::set_aside(shard, &destination.found, &self.server_files.gather(shard))?;
        let (save, bytes) = (KeptSave::of(&manifest), manifest.bytes());
        destination.install(manifest)?;
        Ok(Some((
            Written { save, bytes, set_aside, notes: Vec::new(), problems: Vec::new() },
            mended,
        )))
    }

    /// Returns `None` if no record of an [identity](Self::identity) can be compared.
    fn is_same_world(&self, one: &Snapshot, other: &Snapshot) -> Option<bool> {
        let pairs = self.identity.iter().filter_map(|name| one.first(name).zip(other.first(name)));
        let comparable =
            pairs.filter(|((version, _), (other_version, _))| version == other_version);
        comparable.map(|(ours, theirs)| ours == theirs).reduce(|all, this| all && this)
    }

    fn open_remains(&self, path: &Path, scratch: &Path) -> Result<Source> {
        let (folder, unpacked) = self.unpack(path, scratch)?;
        let snapshot = self.with_worlds(Snapshot::open_remains(&OsDisk(folder.join(SAVE)))?);
        Ok(Source { snapshot, folder, unpacked })
    }

    fn with_worlds(&self, mut snapshot: Snapshot) -> Snapshot {
        snapshot.worlds = self.read_worlds.map(|read| read(SaveReader(&snapshot)));
        snapshot
    }

    /// Returns `path` if it is a folder, and otherwise a folder in `scratch` with its contents.
    fn unpack(&self, path: &Path, scratch: &Path) -> Result<(PathBuf, Option<Unpacked>)> {
        if path.metadata().map_err(|cause| Error::io("read", path, cause))?.is_dir() {
            return Ok((path.to_owned(), None));
        }
        let unpacked = archive::unpack(path, &self.server_files.names(), scratch, self.progress)?;
        Ok((unpacked.folder.path().to_owned(), Some(unpacked)))
    }
}

struct Source {
    snapshot: Snapshot,
    folder: PathBuf,
    unpacked: Option<Unpacked>,
}

/// Counts the bytes of one stage, and reports them now and then.
struct Meter<'a> {
    state: Progress,
    reported: u64,
    report: &'a dyn Fn(Progress),
}

impl<'a> Meter<'a> {
    const STEP_BYTES: usize = 1 << 20;

    fn new(stage: &'static str, total: u64, report: &'a dyn Fn(Progress)) -> Self {
        let state = Progress { stage, done: 0, total };
        report(state);
        Self { state, reported: 0, report }
    }

    fn add(&mut self, bytes: usize) {
        self.state.done += bytes as u64;
        if self.state.done - self.reported >= Self::STEP_BYTES as u64 {
            self.reported = self.state.done;
            (self.report)(self.state);
        }
    }
}
