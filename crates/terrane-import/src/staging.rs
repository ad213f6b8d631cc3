//! Where a shard is put together, so that it appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const LOCK: &str = "import.lock";
const SAVE: &str = "save";
/// Lists what is being moved out into the shard's folder, and so what a killed import left there.
const MOVING: &str = "import.moving";
/// The name within a shard's folder that exists already. That may be a mount, which no rename replaces.
const INNER: &str = "terrane-import.partial";

/// A folder that becomes the shard. Dropping it removes it; a killed import's is removed by the next.
pub struct Staging {
    shard: PathBuf,
    folder: PathBuf,
    _lock: File,
}

impl Staging {
    /// Says why `shard` cannot be made from the `source` folders, if that is so. It writes nothing.
    pub fn check(shard: &Path, source: &[PathBuf]) -> Result<()> {
        let resolved = resolve(shard).map_err(Error::io("find", shard))?;
        if source.iter().any(|folder| resolved.starts_with(folder)) {
            let problem = "is inside the source, which is never written to; give another --dir";
            return Err(Error::unusable(shard, problem));
        }
        if shard.is_symlink() && !shard.exists() {
            return Err(Error::unusable(shard, "is a link to nothing; give another --dir"));
        }
        let (_, foreign) = occupants(shard).map_err(Error::io("list", shard))?;
        if foreign.iter().any(|path| path.ends_with(SAVE)) {
            let problem = "holds a shard, which an import never overwrites; give another --dir";
            Err(Error::unusable(shard, problem))
        } else if foreign.is_empty() {
            Ok(())
        } else {
            Err(Error::unusable(shard, "is not empty; give a --dir that is empty or new"))
        }
    }

    /// Makes the folder, beside `shard` if that is yet to be made.
    pub fn begin(shard: &Path, source: &[PathBuf]) -> Result<Self> {
        Self::check(shard, source)?;
        let shard = resolve(shard).map_err(Error::io("find", shard))?;
        let folder = match shard.file_name().filter(|_| !shard.exists()) {
            Some(name) => {
                shard.with_file_name(format!("terrane-import-{}.partial", name.display()))
            }
            None => shard.join(INNER),
        };
        let unwritable = Error::io("write to", folder.clone());
        fs::create_dir_all(&folder).map_err(&unwritable)?;
        let lock = File::create(folder.join(LOCK)).map_err(&unwritable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::unusable(&shard, "is being made by another import"),
            TryLockError::Error(cause) => unwritable(cause),
        })?;
        let this = Self { shard, folder, _lock: lock };
        let remove = |path: &PathBuf| {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
        };
        let (moved, _) = occupants(&this.shard).map_err(&unwritable)?;
        let left = this.contents().map_err(&unwritable)?;
        moved.iter().chain(&left).try_for_each(remove).map_err(unwritable)?;
        Ok(this)
    }

    /// Adds a file. Only its owner can read one that is secret.
    pub fn write(&self, name: &str, bytes: &[u8], is_secret: bool) -> Result<()> {
        let (path, mut options) = (self.folder.join(name), File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_secret { 0o600 } else { 0o666 },
        );
        let file = options.write(true).create_new(true).open(&path);
        let written =
            file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
        written.map_err(Error::io("write", path))
    }

    /// Puts the shard in its place.
    pub fn finish(self) -> Result<()> {
        let moved = match self.folder.parent() == Some(&self.shard) {
            true => self.move_contents(),
            false => self.move_whole(),
        };
        moved.map_err(Error::io("make", &self.shard))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.folder
    }

    fn move_whole(&self) -> io::Result<()> {
        sync(&self.folder)?;
        // This fails if somebody has put anything there meanwhile.
        fs::rename(&self.folder, &self.shard)?;
        fs::remove_file(self.shard.join(LOCK))?;
        self.shard.parent().map_or(Ok(()), sync)
    }

    /// The save goes last, so the world is never there without its lists and settings.
    fn move_contents(&self) -> io::Result<()> {
        if !occupants(&self.shard)?.1.is_empty() {
            return Err(io::Error::other("something has been put there meanwhile"));
        }
        let mut paths = self.contents()?;
        paths.sort_by_key(|path| path.ends_with(SAVE));
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        let names = Vec::from_iter(names.filter(|&name| name != SAVE)).join("\n");
        fs::write(self.folder.join(MOVING), names)?;
        paths.iter().try_for_each(|path| {
            fs::rename(path, self.shard.join(path.file_name().unwrap_or_default()))?;
            sync(&self.shard)
        })
    }

    fn contents(&self) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        paths.filter(|path| !path.as_ref().is_ok_and(|path| path.ends_with(LOCK))).collect()
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What stays is removed by the next import.
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// What a killed import left in the shard's folder, and what somebody else put there.
fn occupants(shard: &Path) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut paths: Vec<_> = match fs::read_dir(shard) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    paths.retain(|path| !path.ends_with(INNER) && !path.ends_with("lost+found"));
    let moving = fs::read_to_string(shard.join(INNER).join(MOVING)).unwrap_or_default();
    Ok(paths.into_iter().partition(|path| moving.lines().any(|name| shard.join(name) == *path)))
}

/// The path without links or `..`, though its end may not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (resolved, _) => resolved,
    }
}

fn sync(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
