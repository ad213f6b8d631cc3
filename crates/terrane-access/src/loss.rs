//! Noticing that a file which keeps people out has become empty or has gone.
//!
//! A file that was never made means "no entries". So the save notes each file that the shard has
//! had, and a start without one of those is refused.

use std::path::{Path, PathBuf};

use terrane_records::folder::{is_needed_file, predates_settings_format, save_needed_file};
use terrane_store::Store;

use crate::absence::Absence;
use crate::file::{AccessError, JsonFile};
use crate::list_files::{LIST_FILES, ListFile};
use crate::lists::{Guest, List};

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

pub(crate) fn check_lists(store: &Store, folder: &Path) -> Result<(), ListsError> {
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

/// Why the lists, or the players that the save has, cannot be read or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ListsError {
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    #[error(transparent)]
    Scoreboard(#[from] terrane_records::scoreboard::LoadError),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    LostList(#[from] LostList),
}
