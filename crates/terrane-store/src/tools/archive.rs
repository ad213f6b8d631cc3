//! A backup as one file: a tar of a shard's files and newest save, compressed with Zstandard.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::snapshot::Snapshot;
use super::tree::MAX_ENTRIES;
use super::{Files, Meter, Progress, SAVE, files};
use crate::manifest::FileKind;
use crate::{Error, Result};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The beginnings of the names in a shard that no restore needs, and that can be large.
const SKIPPED: [&str; 2] = ["set-aside-", "terrane-unpacked-"];

/// An archive's contents, in a folder that goes when this is dropped.
pub(super) struct Unpacked {
    pub folder: TempDir,
    /// Whether it has entries that `pack` never writes.
    pub is_handmade: bool,
}

/// Refuses the name of another kind of archive, which would otherwise become a folder.
pub(super) fn is_named_as_one(path: &Path) -> Result<bool> {
    let ends_with = |ending: &str| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes());
    if ends_with(".tar.zst") {
        return Ok(true);
    }
    if [".tar", ".gz", ".tgz", ".xz", ".zip", ".zst"].into_iter().any(ends_with) {
        return Err(Error::unusable(path, "must be a folder, or end in .tar.zst"));
    }
    Ok(false)
}

/// The archive takes its name only once it is whole and synced, and only its owner can read it.
/// Returns its size.
pub(super) fn pack(
    snapshot: &Snapshot,
    beside: &Files,
    to: &Path,
    progress: &dyn Fn(Progress),
) -> Result<u64> {
    let mut meter = Meter::new("Packing", snapshot.manifest.bytes(), progress);
    let manifest = snapshot.manifest.encode()?;
    let mut write = || {
        let folder = files::parent_of(to);
        fs::create_dir_all(folder)?;
        let partial = files::partial_file(folder)?;
        let mut encoder = zstd::Encoder::new(partial.as_file(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        let mut tar = tar::Builder::new(encoder);
        let mut append = |name: &Path, mode: u32, contents: Option<&[u8]>| {
            let (mut header, bytes) = (tar::Header::new_gnu(), contents.unwrap_or_default());
            if contents.is_none() {
                header.set_entry_type(tar::EntryType::Directory);
            }
            header.set_size(bytes.len() as u64);
            header.set_mode(mode & 0o777);
            header.set_mtime(snapshot.manifest.unix_ms / 1000);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, name, Metered(bytes, &mut meter))
        };
        beside.visit(&mut append)?;
        let in_save = |kind: FileKind, number| Path::new(SAVE).join(kind.name(number));
        for segment in &snapshot.segments {
            let contents = segment.contents().map_err(io::Error::other)?;
            append(
                &in_save(FileKind::Segment, segment.id.number),
                0o600,
                Some((*contents).as_ref()),
            )?;
        }
        let last = snapshot.segments.iter().map(|segment| segment.id.number).max();
        append(&in_save(FileKind::Manifest, last.unwrap_or(0) + 1), 0o600, Some(&manifest))?;
        tar.into_inner()?.finish()?.sync_all()?;
        let bytes = partial.persist(to)?.metadata()?.len();
        files::sync(folder).map(|()| bytes)
    };
    write().map_err(|cause| Error::io("write", to, cause))
}

/// Unpacks a tar, compressed or not, into a new folder in `scratch`. `names` are those of
/// [`ServerFiles`](super::ServerFiles).
pub(super) fn unpack(
    path: &Path,
    names: &[&str],
    scratch: &Path,
    progress: &dyn Fn(Progress),
) -> Result<Unpacked> {
    let folder = files::scratch_folder(scratch)?;
    let read = || {
        let file = File::open(path)?;
        let mut meter = Meter::new("Unpacking", file.metadata()?.len(), progress);
        let mut input = BufReader::new(Metered(file, &mut meter));
        match input.fill_buf()?.starts_with(&ZSTD_MAGIC) {
            true => extract(zstd::Decoder::with_buffer(input)?, names, folder.path()),
            false => extract(input, names, folder.path()),
        }
    };
    let is_handmade = read().map_err(|cause| Error::io("unpack", path, cause))?;
    Ok(Unpacked { folder, is_handmade })
}

/// Makes no link that leads anywhere, so nothing lands outside `to`. Says whether it is handmade.
fn extract(input: impl Read, names: &[&str], to: &Path) -> io::Result<bool> {
    files::make_folder(&to.join(SAVE), 0o700)?;
    let mut archive = tar::Archive::new(input);
    let (mut has_save, mut is_handmade) = (false, false);
    for (count, entry) in archive.entries()?.enumerate() {
        // The reader's own words can quote a broken header, raw.
        let mut entry = entry.map_err(|cause| match cause.kind() {
            io::ErrorKind::Other => io::Error::other("it is damaged, or not a .tar or .tar.zst"),
            _ => cause,
        })?;
        if count > MAX_ENTRIES {
            return Err(io::Error::other(format!("it has over {MAX_ENTRIES} entries")));
        }
        let (path, kind) = (path_within(&entry.path()?)?, entry.header().entry_type());
        let top = path.iter().next().unwrap_or_default().to_string_lossy();
        let is_of_save = path.parent() == Some(Path::new(SAVE))
            && path.file_name().and_then(|it| FileKind::parse(it.to_str()?)).is_some();
        if !is_of_save
            && (top.is_empty() || top == SAVE || SKIPPED.iter().any(|it| top.starts_with(it)))
        {
            is_handmade = true;
            continue;
        }
        has_save |= is_of_save;
        let is_known = names.contains(&&*top);
        let must_be_a_file = is_of_save || (is_known && top.contains('.'));
        if must_be_a_file && !kind.is_file() {
            return Err(io::Error::other(format!("its entry {path:?} is not a plain file")));
        }
        let target = to.join(&path);
        let folder = if kind.is_dir() { &target } else { files::parent_of(&target) };
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        if kind.is_file() {
            let mut file =
                File::options().write(true).create_new(true).mode(0o600).open(&target)?;
            io::copy(&mut entry, &mut file)?;
            file.set_permissions(Permissions::from_mode(entry.header().mode()? & 0o777 | 0o400))?;
        } else if kind.is_dir() {
            let mode = entry.header().mode()? & 0o777 | 0o700;
            fs::set_permissions(&target, Permissions::from_mode(mode))?;
        } else if is_known {
            // A link to itself stands in for a linked plugin, so that a restore names what it lacks.
            symlink(path.file_name().unwrap_or_default(), &target)?;
        }
    }
    // Zstandard's checksum, which alone covers the files beside the save, comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    has_save
        .then_some(is_handmade)
        .ok_or_else(|| io::Error::other("it has no save folder at its top"))
}

fn path_within(path: &Path) -> io::Result<PathBuf> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts = parts.map(|part| match part {
        Component::Normal(name) => Ok(name),
        _ => Err(io::Error::other(format!("its entry {path:?} leads out of the folder"))),
    });
    parts.collect()
}

struct Metered<'a, 'b, R>(R, &'a mut Meter<'b>);

impl<R: Read> Read for Metered<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| self.1.add(bytes))
    }
}
