//! Rewrites a save without its damage.

use std::cell::RefCell;

use super::destination::Destination;
use super::snapshot::Snapshot;
use super::{Meter, Progress};
use crate::manifest::{Manifest, SavedType};
use crate::segment::{Entry, Hole, Merge, Reader, Segment, SegmentWriter};
use crate::{Error, Result};

/// A corrupt record or a part of the save that cannot be read, and what became of it.
#[derive(Debug)]
pub struct Mended {
    /// A record's type and key, or what hides some records.
    pub record: String,
    /// Whether a backup's copy took its place.
    pub is_replaced: bool,
}

/// What becomes of damage for which the backup has nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Otherwise {
    Fail,
    Drop,
    /// A corrupt record stays one, so that it fails to load and is not made anew.
    Carry,
}

/// Merges all segments into one, and returns the manifest to install.
///
/// Nobody knows which records a corrupt index or a lost segment held. There, each record that the
/// backup has and the rest of the save lacks is taken.
pub(super) fn rewrite(
    snapshot: &Snapshot,
    backup: Option<&Snapshot>,
    otherwise: Otherwise,
    destination: &mut Destination<'_>,
    progress: &dyn Fn(Progress),
) -> Result<(Manifest, Vec<Mended>)> {
    let spares = backup.map_or(&[][..], |backup| &backup.segments);
    let mut rewrite = Rewrite {
        snapshot,
        has_backup: backup.is_some(),
        otherwise,
        has_lost_segment: false,
        mended: Vec::new(),
        meter: Meter::new("Rewriting", snapshot.manifest.bytes(), progress),
    };
    let mut readers = spares.iter().map(Segment::mapped).collect::<Result<Vec<_>>>()?;
    for id in &snapshot.manifest.segments {
        let own = snapshot.segments.iter().find(|it| it.id == *id);
        // The backup often has the very segment, and then nothing is lost.
        let twin =
            spares.iter().find(|it| (it.id.bytes, it.id.checksum) == (id.bytes, id.checksum));
        readers.extend(own.or(twin).map(Segment::mapped).transpose()?);
        if let Some((_, problem)) = snapshot.lost.iter().find(|(lost, _)| lost == id) {
            rewrite.has_lost_segment |= twin.is_none();
            rewrite.note_hidden(problem)?;
        }
    }
    let mut writer = destination.new_segment()?;
    for ty in &snapshot.manifest.types {
        rewrite.copy_type(ty, &readers, spares.len(), &mut writer)?;
    }
    Ok((Manifest { segments: vec![writer.finish()?], ..snapshot.manifest.clone() }, rewrite.mended))
}

struct Rewrite<'a> {
    snapshot: &'a Snapshot,
    has_backup: bool,
    otherwise: Otherwise,
    has_lost_segment: bool,
    mended: Vec<Mended>,
    meter: Meter<'a>,
}

impl Rewrite<'_> {
    /// The first `spare_count` of `readers` are the backup's.
    fn copy_type(
        &mut self,
        ty: &SavedType,
        readers: &[Reader<'_>],
        spare_count: usize,
        writer: &mut SegmentWriter,
    ) -> Result<()> {
        let (spares, own) = readers.split_at(spare_count);
        let (holes, spare_holes) = (RefCell::<Vec<Hole>>::default(), RefCell::default());
        let mut entries = Merge::around_holes(own, ty.hash, &holes)?;
        let mut spare_entries = Merge::around_holes(spares, ty.hash, &spare_holes)?;
        let is_usable = |spare: &Entry<'_>| {
            !spare.is_tombstone() && spare.version() <= ty.version && spare.value().is_ok()
        };
        writer.begin_section(ty.hash, &ty.name)?;
        let mut next_spare = spare_entries.next()?;
        loop {
            let entry = entries.next()?;
            let is_before =
                |it: &mut Entry<'_>| entry.as_ref().is_none_or(|own| it.key() < own.key());
            while let Some(spare) = next_spare.take_if(is_before) {
                let is_hidden = self.has_lost_segment
                    || holes.borrow().iter().any(|hole| hole.covers(spare.key()));
                if is_hidden && is_usable(&spare) {
                    spare.copy_to(writer)?;
                }
                next_spare = spare_entries.next()?;
            }
            let Some(entry) = entry else { break };
            let spare = next_spare.take_if(|spare| spare.key() == entry.key());
            if spare.is_some() {
                next_spare = spare_entries.next()?;
            }
            if entry.is_tombstone() {
                continue;
            }
            self.meter.add(entry.stored_bytes() as usize);
            match entry.value() {
                Ok(_) => entry.copy_to(writer)?,
                Err(_) => self.mend(ty, &entry, spare.filter(is_usable), writer)?,
            }
        }
        holes.take().iter().try_for_each(|hole| self.note_hidden(&hole.problem))
    }

    fn mend(
        &mut self,
        ty: &SavedType,
        corrupt: &Entry<'_>,
        spare: Option<Entry<'_>>,
        writer: &mut SegmentWriter,
    ) -> Result<()> {
        let record = self.snapshot.describe_record(&ty.name, corrupt.key());
        match (&spare, self.otherwise) {
            (Some(spare), _) => spare.copy_to(writer)?,
            (None, Otherwise::Carry) => corrupt.copy_to(writer)?,
            (None, Otherwise::Drop) => {}
            (None, Otherwise::Fail) => {
                let problem = format!("there is no whole copy of {record}; --drop deletes it");
                return Err(Error::damaged(&self.snapshot.path, problem));
            }
        }
        self.mended.push(Mended { record, is_replaced: spare.is_some() });
        Ok(())
    }

    fn note_hidden(&mut self, problem: &Error) -> Result<()> {
        if !self.has_backup && self.otherwise == Otherwise::Fail {
            let advice = format!(
                "lacks records ({problem}); --from takes them from a backup, and --drop goes on without"
            );
            return Err(Error::unusable(&self.snapshot.path, advice));
        }
        let record = format!("the records that cannot be listed ({problem})");
        self.mended.push(Mended { record, is_replaced: self.has_backup });
        Ok(())
    }
}
