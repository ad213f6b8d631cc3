//! The files of a shard that are outside its save, read through links and copied with their modes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::files::{self, mode_of};
use crate::{Error, Result};

const MAX_DEPTH: usize = 64;
/// Of files and folders together, in a backup or an archive.
pub(super) const MAX_ENTRIES: usize = 1_000_000;

/// Files and folders to copy, each under a path within a shard.
#[derive(Default)]
pub struct Files {
    entries: BTreeMap<PathBuf, Node>,
    count: usize,
    /// The entries that the shard lacks although it should not lose them.
    missing: Vec<PathBuf>,
    /// What the operator should know about them.
    pub notes: Vec<String>,
    /// Why they are incomplete.
    pub problems: Vec<String>,
}

enum Node {
    File {
        contents: Contents,
        mode: u32,
    },
    Folder {
        children: BTreeMap<OsString, Node>,
        mode: u32,
    },
    /// Nothing can be copied, so what is at the destination stays.
    Gap {
        is_denied: bool,
    },
    /// What is at the destination goes.
    Removal,
}

enum Contents {
    Of(PathBuf),
    Given(Vec<u8>),
}

/// Where a walk through a folder is.
struct Walk<'a> {
    shard: &'a Path,
    /// The real paths of the folders above, outermost first.
    above: Vec<PathBuf>,
}

impl Files {
    /// Adds `name` from `shard`, with all that is below it, if there is anything of that name.
    pub fn add(&mut self, shard: &Path, name: impl AsRef<Path>) {
        let from = shard.join(&name);
        if !from.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            self.add_as(shard, &from, name);
        }
    }

    /// Adds `from`, which may lie outside `shard`, under `name`.
    ///
    /// Links are followed to a file or folder and to its children, as to a plugin. A deeper one is
    /// followed only within that child, so that a stranger's plugin cannot reach other files.
    pub fn add_as(&mut self, shard: &Path, from: &Path, name: impl AsRef<Path>) {
        if let Some(node) = self.read(from, &mut Walk { shard, above: Vec::new() }) {
            self.entries.insert(name.as_ref().to_owned(), node);
        }
    }

    /// Adds a file with these contents.
    pub fn add_bytes(&mut self, name: impl AsRef<Path>, bytes: Vec<u8>, mode: u32) {
        let file = Node::File { contents: Contents::Given(bytes), mode };
        self.entries.insert(name.as_ref().to_owned(), file);
    }

    /// Notes that the shard lacks `name`. If an earlier backup has it, that is a problem, and the
    /// copy stays.
    pub fn keep_earlier(&mut self, name: impl AsRef<Path>) {
        self.missing.push(name.as_ref().to_owned());
        self.entries.insert(name.as_ref().to_owned(), Node::Gap { is_denied: false });
    }

    /// Makes the destination lose `name`.
    pub(super) fn remove(&mut self, name: impl AsRef<Path>) {
        self.entries.insert(name.as_ref().to_owned(), Node::Removal);
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    /// Whether there is nothing to copy.
    pub(super) fn is_empty(&self) -> bool {
        self.entries.values().all(|node| matches!(node, Node::Gap { .. } | Node::Removal))
    }

    /// Those of [`keep_earlier`](Self::keep_earlier) that `backup` has.
    pub(super) fn lost_since(&self, backup: &Path) -> impl Iterator<Item = &PathBuf> {
        self.missing.iter().filter(move |name| backup.join(name).is_file())
    }

    pub(super) fn contains(&self, name: &Path) -> bool {
        self.entries.contains_key(name)
    }

    /// Whether something at or below `name` exists and could not be read.
    pub(super) fn is_denied(&self, name: &Path) -> bool {
        self.entries.get(name).is_some_and(Node::is_denied)
    }

    /// Takes from everybody but the owner what `mask` lacks.
    pub(super) fn restrict(&mut self, mask: u32) {
        for node in self.entries.values_mut() {
            if let Node::File { mode, .. } | Node::Folder { mode, .. } = node {
                *mode &= mask | 0o700;
            }
        }
    }

    /// Takes what could not be read from an earlier backup, which has been unpacked.
    pub(super) fn fill_gaps_from(&mut self, backup: &Path) {
        for (name, node) in &mut self.entries {
            node.fill_gaps_from(backup, &backup.join(name));
        }
    }

    /// Makes `folder` hold these. Each file changes at one stroke, and only if it differs. A link
    /// is replaced and never written through.
    pub(super) fn place(&self, folder: &Path) -> Result<()> {
        for (name, node) in &self.entries {
            let to = folder.join(name);
            if matches!(node, Node::File { .. } | Node::Folder { .. }) && !node.is_at(&to) {
                make_parents(folder, name).map_err(|cause| Error::io("write", &to, cause))?;
            }
            node.place(&to)?;
        }
        Ok(())
    }

    /// Calls `each` with the path and mode of every folder and file, and with a file's contents.
    pub(super) fn visit(&self, each: &mut Visitor<'_>) -> io::Result<()> {
        self.entries.iter().try_for_each(|(name, node)| node.visit(name, each))
    }

    fn read(&mut self, path: &Path, walk: &mut Walk<'_>) -> Option<Node> {
        let is_deep = walk.above.len() >= 2;
        let problem = match self.try_read(path, walk) {
            Ok(node) => return node,
            Err(problem) => problem,
        };
        let is_broken_link =
            path.is_symlink() && problem.kind() != ErrorKind::PermissionDenied && !path.exists();
        if is_broken_link {
            let said = format!("{} is a link that leads to no file", path.display());
            // Editors leave such links beside the files that they have open.
            let is_hidden =
                path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
            if is_deep || is_hidden { self.notes.push(said) } else { self.problems.push(said) }
        } else if problem.kind() == ErrorKind::NotFound {
            // It was deleted while the folder was read.
            return None;
        } else {
            self.problems.push(format!("cannot read {}: {problem}", path.display()));
        }
        Some(Node::Gap { is_denied: !is_broken_link })
    }

    fn try_read(&mut self, path: &Path, walk: &mut Walk<'_>) -> io::Result<Option<Node>> {
        let (real, found) = (fs::canonicalize(path)?, fs::metadata(path)?);
        let leads_out = walk.above.get(1).is_some_and(|child| !real.starts_with(child));
        let is_loop = walk.above.iter().any(|folder| folder.starts_with(&real));
        if leads_out || is_loop || !(found.is_file() || found.is_dir()) {
            let what = if path.is_symlink() { "a link out of its folder" } else { "no plain file" };
            self.notes.push(format!("{} is {what}, and was not copied", path.display()));
            return Ok(Some(Node::Gap { is_denied: false }));
        }
        let mut mode = mode_of(&found);
        if walk.above.is_empty() || path.is_symlink() {
            mode &= files::reach(&real, walk.shard);
        }
        self.count += 1;
        if found.is_file() {
            File::open(path)?;
            return Ok(Some(Node::File { contents: Contents::Of(real), mode }));
        }
        if walk.above.len() >= MAX_DEPTH || self.count > MAX_ENTRIES {
            let limits = format!("a backup takes {MAX_ENTRIES} files, {MAX_DEPTH} folders deep");
            return Err(io::Error::other(limits));
        }
        let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name()));
        let names = names.collect::<io::Result<Vec<_>>>()?;
        walk.above.push(real);
        let mut children = BTreeMap::new();
        for name in names {
            if let Some(child) = self.read(&path.join(&name), walk) {
                children.insert(name, child);
            }
        }
        walk.above.pop();
        Ok(Some(Node::Folder { children, mode }))
    }
}

type Visitor<'a> = dyn FnMut(&Path, u32, Option<&[u8]>) -> io::Result<()> + 'a;

impl Node {
    fn is_denied(&self) -> bool {
        match self {
            Self::Gap { is_denied } => *is_denied,
            Self::Folder { children, .. } => children.values().any(Self::is_denied),
            Self::File { .. } | Self::Removal => false,
        }
    }

    fn fill_gaps_from(&mut self, backup: &Path, path: &Path) {
        match self {
            Self::Gap { .. } => {
                let mut walk = Walk { shard: backup, above: Vec::new() };
                if let Some(earlier) = Files::default().read(path, &mut walk) {
                    *self = earlier;
                }
            }
            Self::Folder { children, .. } => {
                for (name, child) in children {
                    child.fill_gaps_from(backup, &path.join(name));
                }
            }
            Self::File { .. } | Self::Removal => {}
        }
    }

    /// Whether `path` has these contents already, and is no more open to others.
    fn is_at(&self, path: &Path) -> bool {
        let is_as_private = |mode: u32| {
            let (Ok(found), Ok(real)) = (fs::metadata(path), fs::canonicalize(path)) else {
                return false;
            };
            let reach = files::reach(&real, path.parent().unwrap_or(path));
            mode_of(&found) & reach & 0o077 & !mode == 0
        };
        match self {
            Self::File { contents, mode } => {
                path.is_file()
                    && is_as_private(*mode)
                    && fs::read(path).is_ok_and(|found| contents.read().is_ok_and(|it| it == found))
            }
            Self::Folder { children, mode } => {
                is_as_private(*mode)
                    && strangers(path, children).is_ok_and(|it| it.is_empty())
                    && children.iter().all(|(name, child)| child.is_at(&path.join(name)))
            }
            Self::Gap { .. } => true,
            Self::Removal => path.symlink_metadata().is_err(),
        }
    }

    fn place(&self, to: &Path) -> Result<()> {
        let failed = |cause| Error::io("write", to, cause);
        match self {
            Self::Folder { children, mode } if to.is_dir() && !to.is_symlink() => {
                // The owner must be able to replace what is in it.
                let mode = mode | 0o700;
                if fs::metadata(to).is_ok_and(|found| mode_of(&found) & !mode != 0) {
                    fs::set_permissions(to, Permissions::from_mode(mode)).map_err(failed)?;
                }
                for (name, child) in children {
                    child.place(&to.join(name))?;
                }
                for stranger in strangers(to, children).map_err(failed)? {
                    remove(&stranger).map_err(|cause| Error::io("remove", &stranger, cause))?;
                }
                Ok(())
            }
            _ if self.is_at(to) => Ok(()),
            Self::Folder { mode, .. } => {
                remove(to).map_err(failed)?;
                files::make_folder(to, *mode).map_err(failed)?;
                self.place(to)
            }
            Self::File { contents, mode } => {
                let bytes = contents.read().map_err(|cause| Error::io("copy to", to, cause))?;
                write_file(to, &bytes, *mode).map_err(failed)
            }
            Self::Removal => remove(to).map_err(failed),
            Self::Gap { .. } => Ok(()),
        }
    }

    fn visit(&self, path: &Path, each: &mut Visitor<'_>) -> io::Result<()> {
        match self {
            Self::File { contents, mode } => each(path, *mode, Some(&contents.read()?)),
            Self::Folder { children, mode } => {
                each(path, *mode, None)?;
                children.iter().try_for_each(|(name, child)| child.visit(&path.join(name), each))
            }
            Self::Gap { .. } | Self::Removal => Ok(()),
        }
    }
}

impl Contents {
    fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Self::Of(path) => fs::read(path).map_err(|cause| {
                io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
            }),
            Self::Given(bytes) => Ok(bytes.clone()),
        }
    }
}

/// What `folder` holds besides `children`.
fn strangers(folder: &Path, children: &BTreeMap<OsString, Node>) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !children.contains_key(&entry.file_name()) {
            found.push(entry.path());
        }
    }
    Ok(found)
}

/// Only a secret's file lies in a folder that is not copied itself, so new ones are private.
fn make_parents(folder: &Path, name: &Path) -> io::Result<()> {
    let Some(parents) = name.parent() else { return Ok(()) };
    if parents.ancestors().any(|it| it != Path::new("") && folder.join(it).is_symlink()) {
        return Err(io::Error::other("its folder is a link"));
    }
    DirBuilder::new().recursive(true).mode(0o700).create(folder.join(parents))
}

fn write_file(to: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let folder = files::parent_of(to);
    let mut partial = files::partial_file(folder)?;
    partial.write_all(bytes)?;
    partial.as_file().set_permissions(Permissions::from_mode(mode))?;
    partial.as_file().sync_all()?;
    if to.is_dir() {
        remove(to)?;
    }
    partial.persist(to)?;
    files::sync(folder)
}

/// Removes a link itself, and not what it leads to.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
