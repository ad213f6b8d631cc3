//! Shares the disk between earlier saves and the newest, which always comes first.

use std::collections::BTreeSet;

use crate::folder::{self, Folder, Ledger};
use crate::manifest::{FileKind, Manifest};
use crate::{Disk, Result, Retention};

impl Folder {
    /// Removes some earlier saves after a write has found the disk full, and says whether there
    /// were any. Last of all go those from before a migration.
    pub fn give_way(&self) -> bool {
        let (disk, mut ledger) = (&*self.disk, self.ledger.lock());
        if ledger.frozen {
            return false;
        }
        let shed = match ledger.shed(disk, &self.retention) {
            Ok(false) => ledger.shed_pins(disk),
            outcome => outcome,
        };
        let has_given_way = shed.unwrap_or(false);
        if has_given_way {
            tracing::warn!("The disk is full, so earlier saves give way to the newest");
        }
        has_given_way
    }

    /// Removes earlier saves until `bytes` are free, unless even all of them would be too little.
    pub fn make_room(&self, bytes: u64) -> Result<bool> {
        let (disk, mut ledger) = (&*self.disk, self.ledger.lock());
        while let Some(free) = disk.free_bytes().filter(|&free| free < bytes) {
            let is_hopeless = free + ledger.earlier_bytes() < bytes;
            if is_hopeless || ledger.frozen || !ledger.shed(disk, &self.retention)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Ledger {
    /// How much earlier saves may take: half of what would be free without them, once a merge of
    /// the whole save has its room.
    pub fn room_for_earlier_saves(&self, disk: &dyn Disk) -> u64 {
        let Some(free) = disk.free_bytes() else { return u64::MAX };
        let newest = self.manifests.values().last().map_or(0, Manifest::bytes);
        free.saturating_add(self.earlier_bytes()).saturating_sub(newest) / 2
    }

    /// The size of the segments that only earlier saves need.
    fn earlier_bytes(&self) -> u64 {
        let mut manifests = self.manifests.values().rev();
        let staying = manifests.next().into_iter().chain(self.backups.values());
        let mut seen: BTreeSet<u64> =
            staying.flat_map(|it| &it.segments).map(|id| id.number).collect();
        let earlier = manifests.flat_map(|it| &it.segments);
        earlier.filter(|id| seen.insert(id.number)).map(|id| id.bytes).sum()
    }

    /// Halves the earlier saves, or removes the last of them. Says whether any went.
    fn shed(&mut self, disk: &dyn Disk, retention: &Retention) -> Result<bool> {
        let before = self.manifests.len();
        let mut kept = retention.keep(&self.manifests, self.earlier_bytes() / 2);
        if kept.len() == before {
            kept = kept.last().copied().into_iter().collect();
        }
        self.keep_only(disk, &kept)?;
        Ok(self.manifests.len() < before)
    }

    fn shed_pins(&mut self, disk: &dyn Disk) -> Result<bool> {
        let Some(&number) = self.backups.keys().next() else { return Ok(false) };
        folder::remove(disk, &FileKind::Backup.name(number))?;
        self.backups.remove(&number);
        self.remove_unused_segments(disk)?;
        Ok(true)
    }
}
