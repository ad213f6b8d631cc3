//! Start-up: finds the newest whole save. No file of the save changes until it is accepted.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use crate::folder::{self, Folder, Ledger, Listing, Save};
use crate::manifest::{BACKUP_MARK, DAMAGED, FileKind, Manifest, SCRATCH, SegmentId};
use crate::registry::Types;
use crate::segment::Segment;
use crate::tools::format_time;
use crate::{Disk, Error, Options, Registry, Result};

/// Start-up reads a new segment in full up to this size. Its time is bounded by that.
const FULL_CHECK_BYTES: u64 = 64 << 20;
/// Start-up goes back by one save and this much time on its own. More is the operator's decision.
const LONGEST_FALL_BACK: Duration = Duration::from_secs(60);

/// Says that the newest save was damaged and an earlier one was opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FallBack {
    /// What was wrong with the newest save.
    pub problem: String,
    /// When the save that was opened had been made.
    pub saved_at: SystemTime,
    /// The names under which the damaged files are kept.
    pub set_aside: Vec<String>,
}

pub(crate) fn open(
    disk: Arc<dyn Disk>,
    registry: Registry,
    options: &Options,
) -> Result<(Folder, Types, Option<FallBack>)> {
    let lock = folder::lock(&*disk)?;
    let mut survey = Survey::take(&*disk)?;
    let (number, mut save) = survey.newest_whole_save(options.parallel)?;
    survey.refuse_long_fall_back(number, &save.manifest)?;
    let types = registry.bind(&save.manifest.types, disk.path())?;

    // A backup that is played on is a world of its own, which no later backup may replace.
    folder::remove(&*disk, BACKUP_MARK)?;
    // This finds an unwritable folder now rather than at the first save. The sync is for a process
    // that was killed between its last rename and its own.
    let probe = disk.create(SCRATCH).and_then(|_| disk.remove(SCRATCH));
    let probe = probe.and_then(|()| disk.sync_folder());
    probe.map_err(|cause| Error::io("write to", disk.path(), cause))?;

    let fall_back = survey.set_damage_aside(number, &save.manifest)?;
    let mut ledger = survey.ledger;
    // A crash leaves one segment of a commit and perhaps one of a merge.
    let unfinished = ledger.segments.range(number..).count();
    if unfinished > 2 {
        tracing::warn!(
            "{unfinished} segments that no manifest names are newer than the save that opens, which \
             is from {}: a tool was interrupted, or later manifests were deleted",
            format_time(save.manifest.saved_at()),
        );
    }
    if ledger.manifests.is_empty() {
        // From now on, segments without a manifest mean damage and not an unfinished first save.
        let number = ledger.next_number();
        save.manifest.write(&*disk, &FileKind::Manifest.name(number))?;
        ledger.manifests.insert(number, save.manifest.clone());
    }
    prepare_migration(&*disk, &mut ledger, number, &mut save.manifest, &types)?;
    let folder = Folder::new(disk, lock, options.retention.clone(), ledger, save);
    folder.set_frozen(false);
    Ok((folder, types, fall_back))
}

struct Survey<'a> {
    disk: &'a dyn Disk,
    ledger: Ledger,
    /// The manifests and backups that cannot be used, and why.
    damaged: BTreeMap<(u64, FileKind), String>,
    /// The manifests that can be read, but name a damaged segment.
    passed_over: BTreeMap<u64, Manifest>,
}

impl<'a> Survey<'a> {
    fn take(disk: &'a dyn Disk) -> Result<Self> {
        let Listing { ledger, unreadable, .. } = Listing::take(disk)?;
        let damaged = unreadable.into_iter().map(|(file, error)| match error {
            Error::Damaged { .. } => Ok((file, error.to_string())),
            _ => Err(error),
        });
        let damaged = damaged.collect::<Result<_>>()?;
        Ok(Self { disk, ledger, damaged, passed_over: BTreeMap::new() })
    }

    /// Only damage leads to an earlier save. An I/O error may pass, so it ends the start-up.
    fn newest_whole_save(&mut self, parallel: bool) -> Result<(u64, Save)> {
        if self.ledger.last_number == 0 {
            return Ok((0, Save::default()));
        }
        while let Some((&number, manifest)) = self.ledger.manifests.last_key_value() {
            if manifest.save == 0 && !self.damaged.is_empty() {
                break;
            }
            match open_segments(self.disk, manifest, parallel) {
                Ok(segments) => return Ok((number, Save { manifest: manifest.clone(), segments })),
                Err(error @ Error::Damaged { .. }) => {
                    self.damaged.insert((number, FileKind::Manifest), error.to_string());
                    self.passed_over.extend(self.ledger.manifests.remove_entry(&number));
                }
                Err(error) => return Err(error),
            }
        }
        let problem = self.damaged.pop_last().map_or("it has no manifest".into(), |(_, it)| it);
        Err(Error::NoWholeSave { path: self.disk.path().to_owned(), problem })
    }

    /// Fails if opening `whole`, the manifest of this number, would give up too much.
    fn refuse_long_fall_back(&self, number: u64, whole: &Manifest) -> Result<()> {
        let later =
            self.damaged.iter().filter(|(it, _)| it.0 > number && it.1 == FileKind::Manifest);
        let Some((_, problem)) = later.clone().next_back() else { return Ok(()) };
        let (mut last_save, mut unreadable, mut newest) = (whole.save, 0, whole.saved_at());
        for (&(number, kind), _) in later {
            if let Some(manifest) = self.passed_over.get(&number) {
                last_save = last_save.max(manifest.save);
                newest = newest.max(manifest.saved_at());
            } else {
                unreadable += 1;
                let file = self.disk.state(&kind.name(number));
                newest = file.map_or(newest, |file| newest.max(file.modified));
            }
        }
        let saves_lost = unreadable + last_save - whole.save;
        if saves_lost <= 1 && newest <= whole.saved_at() + LONGEST_FALL_BACK {
            return Ok(());
        }
        Err(Error::OnlyOlderSave {
            path: self.disk.path().to_owned(),
            problem: problem.clone(),
            time: format_time(whole.saved_at()),
        })
    }

    fn set_damage_aside(&mut self, number: u64, opened: &Manifest) -> Result<Option<FallBack>> {
        let Some(((newest, _), problem)) = self.damaged.last_key_value() else { return Ok(None) };
        let unused = self.ledger.unused_segments();
        self.ledger.segments.retain(|number| !unused.contains(number));
        // Segments go first: without their manifests they would look like leftovers to remove.
        let mut set_aside =
            self.rename(unused.iter().map(|&number| (number, FileKind::Segment)))?;
        set_aside.extend(self.rename(self.damaged.keys().copied())?);

        let kept = set_aside.join(", ");
        if *newest <= number {
            tracing::warn!("An earlier save is lost: {problem}. Its files are kept as {kept}");
            return Ok(None);
        }
        let age = self.disk.now().duration_since(opened.saved_at()).unwrap_or_default();
        tracing::error!(
            "The newest save is damaged: {problem}. FALLING BACK to save {}, made {} s ago. \
             The damaged files are kept as {kept}",
            opened.save,
            age.as_secs(),
        );
        Ok(Some(FallBack { problem: problem.clone(), saved_at: opened.saved_at(), set_aside }))
    }

    fn rename(&self, files: impl Iterator<Item = (u64, FileKind)>) -> Result<Vec<String>> {
        let renamed = files.map(|(number, kind)| {
            let (from, to) = (kind.name(number), kind.name(number) + DAMAGED);
            let renamed = self.disk.rename(&from, &to).and_then(|()| self.disk.sync_folder());
            renamed.map_err(|cause| Error::io("set aside", &self.disk.path().join(from), cause))?;
            Ok(to)
        });
        renamed.collect()
    }
}

/// Checks each segment's length and directory, and in full those that were written last: by the
/// latest commit, and by a compaction after it.
fn open_segments(disk: &dyn Disk, of: &Manifest, parallel: bool) -> Result<Vec<Arc<Segment>>> {
    let newest = [of.segments.last(), of.segments.iter().max_by_key(|id| id.number)];
    let open = |id: &SegmentId| {
        let segment = Segment::open(disk, *id)?;
        if newest.contains(&Some(id)) && id.bytes <= FULL_CHECK_BYTES {
            segment.check_as_written(segment.mapped()?)?;
        }
        Ok(Arc::new(segment))
    };
    match parallel {
        true => of.segments.par_iter().map(open).collect(),
        false => of.segments.iter().map(open).collect(),
    }
}

/// Records migrate as they are loaded. Before any is written back, this pins the save as it is,
/// and raises the versions that later manifests will state.
fn prepare_migration(
    disk: &dyn Disk,
    ledger: &mut Ledger,
    number: u64,
    manifest: &mut Manifest,
    types: &Types,
) -> Result<()> {
    let before = manifest.clone();
    let mut migrations = Vec::new();
    for saved in &mut manifest.types {
        if let Some(ty) = types.by_hash(saved.hash).filter(|ty| ty.version > saved.version) {
            migrations
                .push(format!("`{}` from version {} to {}", ty.name, saved.version, ty.version));
            saved.version = ty.version;
        }
    }
    if !migrations.is_empty() {
        let name = FileKind::Backup.name(number);
        before.write(disk, &name)?;
        ledger.backups.insert(number, before);
        let (migrations, path) = (migrations.join(", "), disk.path().join(name));
        tracing::info!("Migrating {migrations}. {} keeps the save as it was", path.display());
    }
    Ok(())
}
