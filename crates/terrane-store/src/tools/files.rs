//! Folders and their modes, and what is set aside.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::{Files, SAVE};
use crate::{Error, Result};

/// Keeps `save_files` and `beside` in a new folder of the shard, which is laid out as a backup.
/// Finished files never change, so hard links do, where there are such.
pub(super) fn set_aside(
    shard: &Path,
    save_files: &[String],
    beside: &Files,
) -> Result<Option<PathBuf>> {
    if save_files.is_empty() && beside.is_empty() {
        return Ok(None);
    }
    let aside = new_folder(shard).map_err(|cause| Error::io("write to", shard, cause))?;
    let keep = || {
        let save = aside.join(SAVE);
        make_folder(&save, folder_mode(&shard.join(SAVE)))?;
        for name in save_files {
            let (from, to) = (shard.join(SAVE).join(name), save.join(name));
            fs::hard_link(&from, &to).or_else(|_| copy(&from, &to))?;
        }
        [&save, &aside, shard].into_iter().try_for_each(sync)
    };
    keep().map_err(|cause| Error::io("set the old save aside in", &aside, cause))?;
    beside.place(&aside)?;
    Ok(Some(aside))
}

/// Makes `to` and its save folder, or closes them to those whom `like` keeps out. If `to` also holds
/// what `is_ours` does not know, its mode stays, and `files` are closed in its place.
pub(super) fn prepare_folder(
    to: &Path,
    like: &Path,
    files: &mut Files,
    is_ours: impl Fn(&Files, &Path) -> bool,
) -> Result<()> {
    let (mode, mut save_mode) = (folder_mode(like), folder_mode(&like.join(SAVE)));
    let mut prepare = || {
        let entries = fs::read_dir(to).into_iter().flatten().flatten();
        let is_shared = entries.into_iter().any(|it| !is_ours(files, Path::new(&it.file_name())));
        // Only a folder's owner can change its mode.
        let stays_as_it_is = is_shared || narrow(to, mode).is_err();
        if stays_as_it_is && folder_mode(to) & !mode != 0 {
            files.restrict(passage(mode));
            save_mode &= passage(mode);
        }
        narrow(&to.join(SAVE), save_mode)
    };
    prepare().map_err(|cause| Error::io("write to", to, cause))
}

/// The bits of a mode that count for a file at `real`, given the folders that lead to it. Those that
/// also lead to `shard` do not count, since a copy of the shard gets the shard's own mode.
pub(super) fn reach(real: &Path, shard: &Path) -> u32 {
    let shard = fs::canonicalize(shard).unwrap_or_default();
    let folders = real.ancestors().skip(1).take_while(|folder| !shard.starts_with(folder));
    folders.fold(0o777, |mask, folder| mask & passage(folder_mode(folder)))
}

pub(super) fn mode_of(found: &Metadata) -> u32 {
    found.permissions().mode() & 0o777
}

pub(super) fn folder_mode(folder: &Path) -> u32 {
    fs::metadata(folder).map_or(0o700, |found| mode_of(&found) | 0o700)
}

pub(super) fn make_folder(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(mode | 0o700).create(path)?;
    sync(parent_of(path))
}

/// A new file that only its owner can read, and that goes unless it is persisted.
pub(super) fn partial_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix("terrane-").suffix(".partial").tempfile_in(folder)
}

/// A new folder that only its owner can enter, and that goes when it is dropped.
pub(super) fn scratch_folder(within: &Path) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("terrane-unpacked-").permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(within).map_err(|cause| Error::io("write to", within, cause))
}

/// `path` itself, or the closest folder above it that exists.
pub(super) fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."))
}

pub(super) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
}

pub(super) fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Makes a folder of this mode, or takes from an existing one what the mode lacks.
fn narrow(folder: &Path, mode: u32) -> io::Result<()> {
    match fs::metadata(folder) {
        Ok(found) if mode_of(&found) & !mode == 0 => Ok(()),
        Ok(found) => {
            let narrower = found.permissions().mode() & !(0o077 & !mode);
            fs::set_permissions(folder, Permissions::from_mode(narrower))
        }
        Err(_) => {
            fs::create_dir_all(parent_of(folder))?;
            make_folder(folder, mode)
        }
    }
}

/// The bits of the owner, and of each of group and others that can pass a folder of this mode.
fn passage(mode: u32) -> u32 {
    let group = if mode & 0o010 != 0 { 0o070 } else { 0 };
    let others = if mode & 0o001 != 0 { 0o007 } else { 0 };
    0o700 | group | others
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    sync(to)
}

fn new_folder(shard: &Path) -> io::Result<PathBuf> {
    let name = chrono::Local::now().format("set-aside-%Y%m%d-%H%M%S").to_string();
    let (mut folder, mut count) = (shard.join(&name), 1);
    loop {
        match make_folder(&folder, folder_mode(shard)) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => count += 1,
            made => return made.map(|()| folder),
        }
        folder = shard.join(format!("{name}-{count}"));
    }
}
