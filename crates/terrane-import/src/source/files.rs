//! A folder or a zip, behind one way of reading. Paths are relative to it, with `/` between names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use zip::ZipArchive;

use crate::{Error, Result};

/// For a file that is read whole, and for what it inflates to.
pub(crate) const MAX_FILE_BYTES: usize = 256 << 20;
/// A region file with 1,024 chunks of the greatest size takes a quarter of this.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

pub(crate) struct Files {
    path: PathBuf,
    zip: Option<Zip>,
}

struct Zip {
    archive: Mutex<ZipArchive<BufReader<File>>>,
    /// Each file's number in the archive, and its size.
    entries: BTreeMap<String, (usize, u64)>,
}

/// Something in a folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) name: String,
    /// `None` for a folder.
    pub(crate) bytes: Option<u64>,
}

impl Files {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let kind = fs::metadata(path).map_err(Error::io("read", path))?;
        let not_zip = |why: &dyn std::fmt::Display| {
            let advice = "give the server's folder, its world folder, or a zip of either";
            Error::unusable(path, format!("is neither a folder nor a whole zip ({why}); {advice}"))
        };
        let zip = match kind {
            _ if kind.is_dir() => None,
            _ if !kind.is_file() => return Err(not_zip(&"it is no plain file")),
            _ => {
                let file = File::open(path).map_err(Error::io("read", path))?;
                Some(Zip::open(file).map_err(|why| not_zip(&why))?)
            }
        };
        Ok(Self { path: path.into(), zip })
    }

    /// For messages.
    pub(crate) fn path_of(&self, path: &str) -> PathBuf {
        if path.is_empty() { self.path.clone() } else { self.path.join(path) }
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.zip
            .as_ref()
            .map_or_else(|| self.path_of(path).is_file(), |zip| zip.entries.contains_key(path))
    }

    /// Sorted by name. It is empty if there is no such folder.
    pub(crate) fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let entries = match &self.zip {
            Some(zip) => Ok(zip.list(folder)),
            None => list_folder(&self.path_of(folder)),
        };
        Ok(Vec::from_iter(entries.map_err(Error::io("list", self.path_of(folder)))?))
    }

    /// `None` if there is no such file.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES as u64);
        let read = match &self.zip {
            Some(_) if !self.has_file(path) => return Ok(None),
            Some(zip) => zip.unpack(path, &mut bytes, limit),
            None => match open_plain(&self.path_of(path)) {
                Err(error) if is_missing(&error) => return Ok(None),
                file => file.and_then(|file| copy_within(file, &mut bytes, limit)),
            },
        };
        read.map_err(Error::io("read", self.path_of(path))).map(|()| Some(bytes))
    }

    /// For reading here and there. One in a zip is unpacked to a nameless file in `scratch`.
    pub(crate) fn open_file(&self, path: &str, scratch: &Path) -> Result<File> {
        let Some(zip) = &self.zip else {
            return open_plain(&self.path_of(path)).map_err(Error::io("read", self.path_of(path)));
        };
        let mut file = tempfile::tempfile_in(scratch).map_err(Error::io("write to", scratch))?;
        let mut buffered = io::BufWriter::with_capacity(256 << 10, &mut file);
        let unpacked =
            zip.unpack(path, &mut buffered, MAX_UNPACKED_BYTES).and_then(|()| buffered.flush());
        drop(buffered);
        unpacked.map_err(Error::io("unpack", self.path_of(path))).map(|()| file)
    }
}

impl Zip {
    fn open(file: File) -> zip::result::ZipResult<Self> {
        let (mut archive, mut entries) = (ZipArchive::new(BufReader::new(file))?, BTreeMap::new());
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            // Some Windows tools write backslashes, and macOS adds a shadow of every file.
            let path = entry.name()?.replace('\\', "/");
            let is_file = !path.ends_with('/') && !path.starts_with("__MACOSX/");
            entries.extend(is_file.then(|| (join("", &path), (index, entry.size()))));
        }
        Ok(Self { archive: Mutex::new(archive), entries })
    }

    fn list(&self, folder: &str) -> BTreeSet<Entry> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let within = self.entries.range(prefix.clone()..);
        let within =
            within.map_while(|(path, &(_, bytes))| Some((path.strip_prefix(&prefix)?, bytes)));
        let entry = |(rest, bytes): (&str, u64)| match rest.split_once('/') {
            Some((name, _)) => Entry { name: name.into(), bytes: None },
            None => Entry { name: rest.into(), bytes: Some(bytes) },
        };
        within.map(entry).collect()
    }

    fn unpack(&self, path: &str, to: &mut impl Write, limit: u64) -> io::Result<()> {
        let &(index, _) = self.entries.get(path).ok_or(ErrorKind::NotFound)?;
        copy_within(self.archive.lock().by_index(index)?, to, limit)
    }
}

/// `path` within `folder`, without empty names and `.`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let names = folder.split('/').chain(path.split('/'));
    Vec::from_iter(names.filter(|name| !matches!(*name, "" | "."))).join("/")
}

fn list_folder(path: &Path) -> io::Result<BTreeSet<Entry>> {
    let entry = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        // Worlds are often links to another disk. A broken link counts as a file, and fails if it is read.
        let kind = fs::metadata(entry.path()).or_else(|_| entry.metadata())?;
        let name = entry.file_name().to_string_lossy().into();
        Ok(Entry { name, bytes: (!kind.is_dir()).then_some(kind.len()) })
    };
    match fs::read_dir(path) {
        Err(error) if is_missing(&error) && !path.is_symlink() => Ok(BTreeSet::new()),
        entries => entries?.map(entry).collect(),
    }
}

/// Opening a pipe would wait for ever, and a broken link is not a file that was never there.
fn open_plain(path: &Path) -> io::Result<File> {
    match fs::metadata(path) {
        Ok(kind) if kind.is_file() => File::open(path),
        Err(error) if !path.is_symlink() => Err(error),
        _ => Err(io::Error::other("it is neither a file nor a link to one")),
    }
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub(crate) fn copy_within(from: impl Read, to: &mut impl Write, limit: u64) -> io::Result<()> {
    match io::copy(&mut from.take(limit + 1), to)? > limit {
        true => Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20))),
        false => Ok(()),
    }
}
