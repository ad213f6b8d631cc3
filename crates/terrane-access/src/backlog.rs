//! Changes to the lists that their files do not have yet.
//!
//! **Invariant: a list in memory is its file, as last read, with the backlog's edits made to it.** So
//! a write that is tried again loses neither a command's change nor an edit by hand.
//!
//! Everything here may wait for the disk.

use std::io;
use std::path::Path;
use std::sync::Arc;

use terrane_records::folder::save_needed_file;
use terrane_store::Store;

use crate::file::AccessError;
use crate::list_files::{LIST_FILES, ListFile};
use crate::settings::AccessSettings;
use crate::snapshot::Access;

/// Past this many unsaved edits, further ones are refused.
const MAX_EDITS: usize = 100_000;

/// Changes one list, and says whether that made a difference.
pub(crate) type Edit = Arc<dyn Fn(&mut Access) -> bool + Send + Sync>;

#[derive(Default)]
pub(crate) struct Backlog {
    /// In order, each with the name of its file.
    edits: Vec<(&'static str, Edit)>,
    /// The position of the whitelist's switch, if the settings lack it.
    switch: Option<bool>,
}

/// What came of an edit.
#[must_use]
pub struct Change {
    /// False if the list was that way already.
    pub is_made: bool,
    /// If set, the change is only in memory, and its write is tried again every second.
    pub unsaved: Option<AccessError>,
}

/// What writing a list needs.
#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    pub(crate) settings: &'a AccessSettings,
    pub(crate) store: &'a Store,
}

impl Backlog {
    pub(crate) fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.switch.is_none()
    }

    pub(crate) fn edit(
        &mut self,
        files: Files<'_>,
        access: &mut Access,
        file: &ListFile,
        edit: Edit,
    ) -> Change {
        let read = self.refresh(&files.settings.folder, access, file);
        if self.edits.len() >= MAX_EDITS {
            let cause = io::Error::other(format!("{MAX_EDITS} changes wait to be saved already"));
            let path = files.settings.folder.join(file.name);
            let unsaved = Some(AccessError { action: "change", path, cause });
            return Change { is_made: false, unsaved };
        }
        let is_made = edit(access);
        if is_made {
            self.edits.push((file.name, edit));
        }
        if !self.has_edits_for(file) {
            return Change { is_made, unsaved: None };
        }
        // A file that cannot be read is somebody's work in progress, and is left alone.
        let unsaved = read.and_then(|()| self.write(files, access, file)).err();
        Change { is_made, unsaved }
    }

    pub(crate) fn switch(&mut self, files: Files<'_>, is_on: bool) -> Result<(), AccessError> {
        self.switch = Some(is_on);
        (files.settings.remember_whitelist)(is_on).map_err(|cause| {
            let path = files.settings.folder.join("terrane.toml");
            AccessError { action: "write", path, cause }
        })?;
        self.switch = None;
        Ok(())
    }

    /// Tries every file that is behind, and returns the first failure.
    pub(crate) fn retry(
        &mut self,
        files: Files<'_>,
        access: &mut Access,
    ) -> Result<(), AccessError> {
        let mut outcome = self.switch.map_or(Ok(()), |is_on| self.switch(files, is_on));
        for file in &LIST_FILES {
            if self.has_edits_for(file) {
                let read = self.refresh(&files.settings.folder, access, file);
                outcome = outcome.and(read.and_then(|()| self.write(files, access, file)));
            }
        }
        outcome
    }

    /// Reads every list again. After a failure `access` is half done.
    pub(crate) fn reload(&self, folder: &Path, access: &mut Access) -> Result<(), AccessError> {
        for file in &LIST_FILES {
            match file.loss(folder, access) {
                // The file may never have been written. The retry will write it.
                Some(_) if self.has_edits_for(file) => {}
                Some(lost) => return Err(lost),
                None => self.refresh(folder, access, file)?,
            }
        }
        Ok(())
    }

    /// If the file is lost, the list in memory stands in for it.
    fn refresh(
        &self,
        folder: &Path,
        access: &mut Access,
        file: &ListFile,
    ) -> Result<(), AccessError> {
        if file.loss(folder, access).is_none() {
            (file.read)(folder, access)?;
            for (_, edit) in self.edits.iter().filter(|(name, _)| *name == file.name) {
                edit(access);
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        files: Files<'_>,
        access: &Access,
        file: &ListFile,
    ) -> Result<(), AccessError> {
        (file.write)(&files.settings.folder, access)?;
        self.edits.retain(|(name, _)| *name != file.name);
        files.store.capture(|heap| save_needed_file(heap, file.name));
        Ok(())
    }

    fn has_edits_for(&self, file: &ListFile) -> bool {
        self.edits.iter().any(|(name, _)| *name == file.name)
    }
}
