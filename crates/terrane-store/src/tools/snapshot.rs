//! One save, read without the lock.
//!
//! A server never changes a finished file, and removes a manifest before its segments. So once all
//! of a manifest's segments are open the save stays readable, and a failure to open them is damage
//! only if the manifest is still there afterwards.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use super::{Meter, Progress, Worlds, format_time};
use crate::error::describe;
use crate::manifest::{FileKind, Manifest, SegmentId};
use crate::registry::Types;
use crate::segment::{Entry, Keys, Merge, Reader, Segment};
use crate::{Disk, Error, Registry, Result};

/// A save outlives the next one, so even a second attempt is rare.
const ATTEMPTS: usize = 100;
const LISTED_PROBLEMS: usize = 100;

/// A save that is on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptSave {
    /// Its number.
    pub save: u64,
    /// When it was made.
    pub saved_at: SystemTime,
    /// The size of its segments, which other saves may share.
    pub bytes: u64,
}

/// What is corrupt in a save.
#[derive(Debug, Default)]
pub struct Damage {
    /// How many records and indexes.
    pub count: u64,
    /// The first hundred of them.
    pub problems: Vec<Error>,
    /// The first that was not there yet when its segment was written.
    first_new: Option<String>,
    /// The first hundred records that were corrupt by then.
    carried: Vec<String>,
}

pub(super) struct Snapshot {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub segments: Vec<Segment>,
    /// The segments that cannot be opened, and why. Only `open_remains` gives any.
    pub lost: Vec<(SegmentId, Error)>,
    pub worlds: Option<Box<dyn Worlds>>,
}

impl Snapshot {
    /// Opens the newest save, or the newest at or before `at`. It never falls back.
    pub fn open(disk: &dyn Disk, at: Option<SystemTime>) -> Result<Self> {
        let mut snapshot = Self::open_leniently(disk, at)?;
        match snapshot.lost.pop() {
            Some((_, problem)) => Err(problem),
            None => Ok(snapshot),
        }
    }

    /// Opens what there is of the newest save, unless that is nothing.
    pub fn open_remains(disk: &dyn Disk) -> Result<Self> {
        let mut snapshot = Self::open_leniently(disk, None)?;
        match snapshot.lost.pop_if(|_| snapshot.segments.is_empty()) {
            Some((_, problem)) => Err(problem),
            None => Ok(snapshot),
        }
    }

    /// Whether the folder has any file of a save.
    pub fn is_in(disk: &dyn Disk) -> bool {
        list(disk).is_ok_and(|names| names.iter().any(|name| FileKind::parse(name).is_some()))
    }

    fn open_leniently(disk: &dyn Disk, at: Option<SystemTime>) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            let name = match at {
                None => newest(disk)?,
                Some(time) => newest_at(disk, time)?,
            };
            let opened = Self::open_named(disk, &name);
            if opened.as_ref().is_ok_and(|it| it.lost.is_empty()) || list(disk)?.contains(&name) {
                return opened;
            }
        }
        Err(Error::unusable(disk.path(), "changes too fast to be read; run save-off first"))
    }

    pub fn describe(&self) -> KeptSave {
        KeptSave::of(&self.manifest)
    }

    /// Names a record in a message, with its place if that is known.
    pub fn describe_record(&self, type_name: &str, key: &[u8]) -> String {
        describe(type_name, key) + &self.place_suffix(type_name, key)
    }

    pub fn bind(&self, registry: &Registry) -> Result<Types> {
        registry.clone().bind(&self.manifest.types, &self.path)
    }

    pub fn readers(&self) -> Result<Vec<Reader<'_>>> {
        self.segments.iter().map(Segment::mapped).collect()
    }

    /// The version and bytes of the first record of a type, if there is one and it can be read.
    pub fn first(&self, type_name: &str) -> Option<(u16, Vec<u8>)> {
        let hash = self.manifest.types.iter().find(|ty| ty.name == type_name)?.hash;
        let readers = self.readers().ok()?;
        let entry = Merge::new(&readers, hash, Keys::ALL).ok()?.next().ok()??;
        Some((entry.version(), entry.value().ok()?.to_vec()))
    }

    /// Reads every node and value, overridden ones too. Opening has checked all other bytes.
    pub fn check(&self, progress: &dyn Fn(Progress)) -> Result<Damage> {
        let mut meter = Meter::new("Checking", self.manifest.bytes(), progress);
        let mut damage = Damage::default();
        for (_, problem) in &self.lost {
            if let Error::Damaged { path, problem } = problem {
                damage.note_new(Error::damaged(path, problem));
            }
        }
        for segment in &self.segments {
            let reader = [segment.mapped()?];
            for section in &segment.sections {
                let holes = RefCell::default();
                let mut check_values = || {
                    let mut entries = Merge::around_holes(&reader, section.hash, &holes)?;
                    while let Some(entry) = entries.next()? {
                        meter.add((section.bytes / section.records.max(1)) as usize);
                        damage.check(self, &section.name, &entry);
                    }
                    Ok(())
                };
                let disorder = check_values().err();
                for problem in holes.take().into_iter().map(|hole| hole.problem).chain(disorder) {
                    damage.note_new(problem);
                }
            }
        }
        Ok(damage)
    }

    /// Fails on any damage but records that were corrupt before they came here, which it names.
    pub fn require_as_written(&self, progress: &dyn Fn(Progress)) -> Result<Vec<String>> {
        let damage = self.check(progress)?;
        match damage.first_new {
            Some(problem) => {
                Err(Error::unusable(&self.path, format!("cannot be restored: {problem}")))
            }
            None => Ok(damage.carried),
        }
    }

    fn place_suffix(&self, type_name: &str, key: &[u8]) -> String {
        let place = self.worlds.as_ref().and_then(|worlds| worlds.place_of(type_name, key));
        place.map(|place| format!(" ({place})")).unwrap_or_default()
    }

    fn open_named(disk: &dyn Disk, name: &str) -> Result<Self> {
        let manifest = Manifest::read(disk, name)?;
        if manifest.save == 0 {
            return Err(Error::unusable(disk.path(), "holds no save yet"));
        }
        let (mut segments, mut lost) = (Vec::new(), Vec::new());
        for &id in &manifest.segments {
            match Segment::open(disk, id) {
                Ok(segment) => segments.push(segment),
                Err(problem @ Error::Damaged { .. }) => lost.push((id, problem)),
                Err(error) => return Err(error),
            }
        }
        Ok(Self { path: disk.path().to_owned(), manifest, segments, lost, worlds: None })
    }
}

impl KeptSave {
    pub(super) fn of(manifest: &Manifest) -> Self {
        Self { save: manifest.save, saved_at: manifest.saved_at(), bytes: manifest.bytes() }
    }
}

impl Damage {
    fn check(&mut self, snapshot: &Snapshot, type_name: &str, entry: &Entry<'_>) {
        let Err(mut problem) = entry.value() else { return };
        // Finding a place takes time, and only the first problems are shown.
        if let Error::Damaged { problem, .. } = &mut problem
            && self.problems.len() < LISTED_PROBLEMS
        {
            *problem += &snapshot.place_suffix(type_name, entry.key());
        }
        if !entry.is_known_corrupt().unwrap_or(false) {
            return self.note_new(problem);
        }
        if self.carried.len() < LISTED_PROBLEMS {
            self.carried.push(snapshot.describe_record(type_name, entry.key()));
        }
        self.note(problem);
    }

    fn note_new(&mut self, problem: Error) {
        self.first_new.get_or_insert_with(|| problem.to_string());
        self.note(problem);
    }

    fn note(&mut self, problem: Error) {
        self.count += 1;
        if self.problems.len() < LISTED_PROBLEMS {
            self.problems.push(problem);
        }
    }
}

pub(super) fn kept_saves(disk: &dyn Disk) -> Result<Vec<KeptSave>> {
    Ok(history(disk)?.into_iter().map(|(_, save)| save).collect())
}

fn newest(disk: &dyn Disk) -> Result<String> {
    let files: Vec<_> = list(disk)?.iter().filter_map(|name| FileKind::parse(name)).collect();
    match files.iter().filter(|(_, kind)| *kind == FileKind::Manifest).max() {
        Some(&(number, kind)) => Ok(kind.name(number)),
        None if files.is_empty() => Err(Error::unusable(disk.path(), "holds no save")),
        None => Err(Error::damaged(disk.path(), "it has no manifest")),
    }
}

fn newest_at(disk: &dyn Disk, time: SystemTime) -> Result<String> {
    let history = history(disk)?;
    let found = history.iter().rfind(|(_, save)| save.saved_at <= time);
    found.map(|(name, _)| name.clone()).ok_or_else(|| {
        let times: Vec<_> = history.iter().map(|(_, save)| format_time(save.saved_at)).collect();
        let (time, times) = (format_time(time), times.join(", "));
        let problem = format!("keeps no save from {time} or before, only from {times}");
        Error::unusable(disk.path(), problem)
    })
}

/// Each save whose manifest can be read, by time, with the name of its latest manifest.
fn history(disk: &dyn Disk) -> Result<Vec<(String, KeptSave)>> {
    let mut files: Vec<_> = list(disk)?.iter().filter_map(|name| FileKind::parse(name)).collect();
    files.retain(|(_, kind)| *kind != FileKind::Segment);
    files.sort();
    let mut saves = BTreeMap::new();
    for name in files.into_iter().map(|(number, kind)| kind.name(number)) {
        match Manifest::read(disk, &name) {
            Ok(it) if it.save > 0 => drop(saves.insert(it.instant(), (name, KeptSave::of(&it)))),
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {}
            Ok(_) | Err(Error::Damaged { .. } | Error::TooNew { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    if saves.is_empty() {
        return Err(Error::unusable(disk.path(), "holds no save that can be read"));
    }
    Ok(saves.into_values().collect())
}

fn list(disk: &dyn Disk) -> Result<Vec<String>> {
    match disk.list() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.map_err(|cause| Error::io("list", disk.path(), cause)),
    }
}
