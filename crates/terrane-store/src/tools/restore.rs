//! Puts a backup's save or an earlier one in the place of the newest, and sets that aside.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::backup::is_of_a_shard;
use super::destination::Destination;
use super::snapshot::Snapshot;
use super::{Files, KeptSave, LEFT_OUT, SAVE, Tools, Written, files};
use crate::os::OsDisk;
use crate::{Error, Result};

impl Tools<'_> {
    /// Replaces the shard's saves by the newest in `backup`, and its other files as
    /// [`ServerFiles::to_restore`](super::ServerFiles::to_restore) says.
    pub fn restore_from(&self, shard: &Path, backup: &Path) -> Result<Written> {
        let (folder, unpacked) = self.unpack(backup, files::nearest_folder(shard))?;
        let snapshot = self.with_worlds(Snapshot::open(&OsDisk(folder.join(SAVE)), None)?);
        let mut notes = self.accept(&snapshot)?;
        let left_out = fs::read_to_string(folder.join(LEFT_OUT)).unwrap_or_default();
        notes.extend(left_out.lines().map(|line| format!("This backup was incomplete: {line}")));

        let disk = OsDisk(shard.join(SAVE));
        let today = Snapshot::open_remains(&disk).ok();
        let is_another_world =
            today.and_then(|it| self.is_same_world(&it, &snapshot)) == Some(false);
        let mut beside = self.server_files.to_restore(&folder, shard, is_another_world);
        if !Snapshot::is_in(&disk) {
            files::prepare_folder(shard, &folder, &mut beside, is_of_a_shard)?;
        }
        notes.append(&mut beside.notes);
        let (destination, mut written) = self.restore(&snapshot, &disk, shard, &beside, notes)?;
        destination.keep_only_newest()?;
        written.problems = beside.problems;
        drop(unpacked);
        Ok(written)
    }

    /// The save that [`restore_at`](Self::restore_at) would go back to.
    pub fn save_at(&self, shard: &Path, time: SystemTime) -> Result<KeptSave> {
        Ok(Snapshot::open(&OsDisk(shard.join(SAVE)), Some(time))?.describe())
    }

    /// Goes back to the newest kept save at or before `time`. The other kept saves stay.
    pub fn restore_at(&self, shard: &Path, time: SystemTime) -> Result<Written> {
        let disk = OsDisk(shard.join(SAVE));
        let snapshot = self.with_worlds(Snapshot::open(&disk, Some(time))?);
        let notes = self.accept(&snapshot)?;
        Ok(self.restore(&snapshot, &disk, shard, &Files::default(), notes)?.1)
    }

    /// Fails unless this program can open the save and it is as it was written. Returns a note for
    /// each record that was corrupt by then.
    fn accept(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        snapshot.bind(&self.registry)?;
        let carried = snapshot.require_as_written(self.progress)?;
        Ok(carried
            .iter()
            .map(|it| format!("This stays corrupt until `terrane repair`: {it}"))
            .collect())
    }

    fn restore<'a>(
        &self,
        snapshot: &Snapshot,
        disk: &'a OsDisk,
        shard: &Path,
        beside: &Files,
        notes: Vec<String>,
    ) -> Result<(Destination<'a>, Written)> {
        let mut destination = Destination::lock(disk)?;
        let today = self.server_files.gather(shard);
        if let Some(name) = beside.names().find(|name| today.is_denied(name)) {
            let problem = format!("cannot be set aside: {}", today.problems.join("; "));
            return Err(Error::unusable(&shard.join(name), problem));
        }
        let (manifest, bytes) = destination.copy(snapshot, self.progress)?;
        let set_aside = files::set_aside(shard, &destination.found, &today)?;
        beside.place(shard)?;
        destination.install(manifest)?;
        let written =
            Written { save: snapshot.describe(), bytes, set_aside, notes, problems: Vec::new() };
        Ok((destination, written))
    }
}
