//! Makes a backup: all that is whole of a shard, and only over earlier backups of that world.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::destination::Destination;
use super::repair::{self, Otherwise};
use super::snapshot::Snapshot;
use super::{Files, LEFT_OUT, Mended, SAVE, Source, Tools, Written, archive, files};
use crate::manifest::BACKUP_MARK;
use crate::os::OsDisk;
use crate::{Error, Result};

impl Tools<'_> {
    /// Copies the newest save and the server's files to an archive, if `to` ends in `.tar.zst`, and
    /// otherwise to a folder, which keeps earlier backups as a shard keeps earlier saves.
    ///
    /// What cannot be read is taken from the backup that is there, if that has it, and is named in
    /// [`Written::problems`] either way.
    pub fn back_up(&self, shard: &Path, to: &Path) -> Result<Written> {
        let is_archive = archive::is_named_as_one(to)?;
        let scratch = files::nearest_folder(to);
        let source = self.open_remains(shard, scratch)?;
        let mut beside = self.server_files.gather(&source.folder);
        refuse_inside(&source.folder, &beside, to)?;
        let earlier = match is_archive {
            true => self.earlier_archive(to, scratch)?,
            false => self.earlier_folder(to, &beside)?,
        };
        if let Some(earlier) = &earlier {
            self.refuse_another_world(&source.snapshot, &earlier.snapshot, to)?;
            let lost = beside.lost_since(&earlier.folder).map(|name| {
                format!(
                    "missing or empty, and kept as the earlier backup had it: {}",
                    name.display()
                )
            });
            let lost = Vec::from_iter(lost);
            beside.problems.extend(lost);
        }

        let mut problems = std::mem::take(&mut beside.problems);
        let mut notes = std::mem::take(&mut beside.notes);
        let damage = source.snapshot.check(self.progress)?;
        let mut salvaged = None;
        if damage.count > 0 {
            let spares = earlier.as_ref().map(|earlier| &earlier.snapshot);
            let (snapshot, mended, folder) = self.salvage(&source.snapshot, spares, scratch)?;
            if mended.is_empty() {
                notes.push(format!("{}, but a later save has replaced that", damage.problems[0]));
            }
            problems.extend(mended.iter().map(describe));
            salvaged = Some((snapshot, folder));
        }
        let snapshot = salvaged.as_ref().map_or(&source.snapshot, |(snapshot, _)| snapshot);
        match problems.is_empty() {
            true => beside.remove(LEFT_OUT),
            false => beside.add_bytes(LEFT_OUT, (problems.join("\n") + "\n").into(), 0o600),
        }

        let bytes = if is_archive {
            if let Some(earlier) = &earlier {
                beside.fill_gaps_from(&earlier.folder);
            }
            archive::pack(snapshot, &beside, to, self.progress)?
        } else {
            self.copy_to_folder(snapshot, &source.folder, beside, to, problems.is_empty())?
        };
        Ok(Written { save: snapshot.describe(), bytes, set_aside: None, notes, problems })
    }

    fn copy_to_folder(
        &self,
        of: &Snapshot,
        shard: &Path,
        mut beside: Files,
        to: &Path,
        is_complete: bool,
    ) -> Result<u64> {
        if is_complete && to.join(SAVE).join(BACKUP_MARK).exists() {
            // What the shard no longer has, a restore must not bring back.
            for name in self.server_files.gather(to).names() {
                if !beside.contains(name) {
                    beside.remove(name);
                }
            }
        }
        files::prepare_folder(to, shard, &mut beside, is_of_a_shard)?;
        let disk = OsDisk(to.join(SAVE));
        let mut destination = Destination::for_backup(&disk)?;
        let (manifest, bytes) = destination.copy(of, self.progress)?;
        beside.place(to)?;
        destination.install(manifest)?;
        destination.keep_by_retention()?;
        Ok(bytes)
    }

    /// Writes all that is whole of `damaged` as a save of its own, in a folder that lasts as long as
    /// the last result.
    fn salvage(
        &self,
        damaged: &Snapshot,
        spares: Option<&Snapshot>,
        scratch: &Path,
    ) -> Result<(Snapshot, Vec<Mended>, TempDir)> {
        let folder = files::scratch_folder(scratch)?;
        let disk = OsDisk(folder.path().to_owned());
        let mut destination = Destination::lock(&disk)?;
        let (manifest, mended) =
            repair::rewrite(damaged, spares, Otherwise::Carry, &mut destination, self.progress)?;
        destination.install(manifest)?;
        Ok((Snapshot::open(&disk, None)?, mended, folder))
    }

    /// Opens the archive that the new one will replace, and refuses any other file.
    fn earlier_archive(&self, to: &Path, scratch: &Path) -> Result<Option<Source>> {
        let refuse = |why: String| {
            let problem = format!(
                "exists and is not a backup that can be replaced ({why}); choose another name"
            );
            Error::unusable(to, problem)
        };
        match fs::metadata(to) {
            Err(_) => return Ok(None),
            Ok(found) if !found.is_file() => return Err(refuse("it is no plain file".into())),
            // A script may have made the name with `mktemp`.
            Ok(found) if found.len() == 0 => return Ok(None),
            Ok(_) => {}
        }
        let earlier = self.open_remains(to, scratch).map_err(|why| refuse(why.to_string()))?;
        match earlier.unpacked.as_ref().is_some_and(|it| it.is_handmade) {
            true => Err(refuse("another program made it".into())),
            false => Ok(Some(earlier)),
        }
    }

    /// Opens the newest backup in the folder, and refuses a folder whose files are not a backup's.
    fn earlier_folder(&self, to: &Path, beside: &Files) -> Result<Option<Source>> {
        let disk = OsDisk(to.join(SAVE));
        if to.exists() && !to.is_dir() {
            return Err(Error::unusable(to, "exists and is not a backup; choose another name"));
        }
        if disk.0.join(BACKUP_MARK).exists() {
            let snapshot = Snapshot::open_remains(&disk).ok();
            return Ok(snapshot.map(|snapshot| Source {
                snapshot,
                folder: to.to_owned(),
                unpacked: None,
            }));
        }
        if Snapshot::is_in(&disk) {
            return Err(Error::unusable(
                to,
                "holds a world and not a backup; choose another folder",
            ));
        }
        let mut names = beside.names().chain(self.server_files.names().into_iter().map(Path::new));
        match names.find(|name| to.join(name).symlink_metadata().is_ok()) {
            Some(name) => {
                let problem = format!(
                    "has its own {} and is not a backup; choose another folder",
                    name.display()
                );
                Err(Error::unusable(to, problem))
            }
            None => Ok(None),
        }
    }

    fn refuse_another_world(&self, ours: &Snapshot, theirs: &Snapshot, to: &Path) -> Result<()> {
        match self.is_same_world(ours, theirs) {
            Some(false) => {
                Err(Error::unusable(to, "holds a backup of another shard; choose another name"))
            }
            None if self
                .identity
                .iter()
                .any(|it| theirs.first(it).is_some() && ours.first(it).is_none()) =>
            {
                let problem = "may hold another shard, which this save is too damaged to tell; choose another name";
                Err(Error::unusable(to, problem))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a folder with an entry of this name can still be a shard's or a backup's alone.
pub(super) fn is_of_a_shard(beside: &Files, name: &Path) -> bool {
    name == Path::new(SAVE) || beside.names().any(|it| it.starts_with(name))
}

/// A backup in a folder that is copied would hold all earlier ones.
fn refuse_inside(shard: &Path, beside: &Files, to: &Path) -> Result<()> {
    let Ok(place) = fs::canonicalize(files::nearest_folder(to)) else { return Ok(()) };
    let holds_it =
        |name: &&Path| fs::canonicalize(shard.join(name)).is_ok_and(|it| place.starts_with(it));
    match beside.names().find(holds_it) {
        Some(name) => {
            let problem =
                format!("is inside {}, which is backed up; choose another place", name.display());
            Err(Error::unusable(to, problem))
        }
        None => Ok(()),
    }
}

fn describe(Mended { record, is_replaced }: &Mended) -> String {
    match is_replaced {
        true => format!("damaged, and kept as the earlier backup had it: {record}"),
        false => format!("damaged, with no whole copy: {record}"),
    }
}
