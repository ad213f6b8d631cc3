//! Noticing that a file which keeps people out has become empty or has gone.
//!
//! A file that was never made means "no entries". So the save notes each file that the shard has
//! had, and a start without one of those is refused.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use terrane_data::decode_edited;
use terrane_store::Store;

use super::file::{LIST_FILES, ListFile, Stored};
use super::{Guest, List};
use crate::OpenError;
use crate::records::folder::{is_needed_file, predates_settings_format, save_needed_file};

/// How a file holds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Absence {
    Missing,
    Empty,
}

/// A list that the shard had is gone.
#[derive(Debug, thiserror::Error)]
#[error(
    "{} is {absence}, so what it said would no longer count; bring it back from a backup, or write \
     {no_entries} into it to go on with no entries",
    path.display()
)]
pub struct LostList {
    path: PathBuf,
    absence: Absence,
    no_entries: &'static str,
}

impl Absence {
    /// `None` if the file has text, or cannot be read, which its reader reports.
    pub fn of(path: &Path) -> Option<Self> {
        match fs::read(path) {
            Ok(bytes) => decode_edited(&bytes).ok()?.trim().is_empty().then_some(Self::Empty),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Some(Self::Missing)
            }
            Err(_) => None,
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Empty => "empty",
        })
    }
}

/// Says how the file `name` is lost, if it is. If it is there, the next save notes that.
pub fn check_for_loss(
    store: &Store,
    folder: &Path,
    name: &str,
) -> terrane_store::Result<Option<Absence>> {
    let is_needed = is_needed_file(store, name)?;
    let Some(absence) = Absence::of(&folder.join(name)) else {
        if !is_needed {
            store.capture(|heap| save_needed_file(heap, name));
        }
        return Ok(None);
    };
    // An older save has no notes, but the server that wrote it never left a file empty.
    let was_emptied = absence == Absence::Empty && predates_settings_format(store)?;
    Ok((is_needed || was_emptied).then_some(absence))
}

pub(crate) fn check_lists(store: &Store, folder: &Path) -> Result<(), OpenError> {
    for &ListFile { name, no_entries, .. } in &LIST_FILES {
        if let Some(absence) = check_for_loss(store, folder, name)? {
            return Err(LostList { path: folder.join(name), absence, no_entries }.into());
        }
    }
    Ok(())
}

/// Whether the folder has a whitelist that names anybody, or one that cannot be read.
pub fn has_guests(folder: &Path) -> bool {
    List::<Guest>::read(folder).map_or(true, |list| !list.is_empty())
}
