//! Decides when a plugin's files have changed and the save is over.
//!
//! It polls, which works alike on every system, through links and on network and container mounts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use crate::error::ScriptError;
use crate::sources::{Listing, Sources, is_plugin, plugin_names};

/// A change counts once the files have stayed the same for this long,
const SETTLING: Duration = Duration::from_millis(50);
/// or this long if one has vanished or been emptied, as editors do in the middle of a save.
const SETTLING_HALF_SAVED: Duration = Duration::from_millis(600);
/// Some file systems keep times this coarsely, so for so long an unchanged time proves nothing.
const COARSEST_TIME: Duration = Duration::from_secs(2);

/// `None` if there is no such plugin.
pub(crate) type Contents = Option<Result<Sources, ScriptError>>;

pub(crate) struct Watch {
    folder: PathBuf,
    plugins: BTreeMap<String, Tracked>,
}

struct Tracked {
    /// What was last handed out.
    current: Snapshot,
    /// What has been there in its place, if anything.
    pending: Option<Snapshot>,
    /// When the later of the two was first seen.
    since: Instant,
}

#[derive(Default, PartialEq)]
struct Snapshot {
    stamps: Vec<Stamp>,
    contents: Contents,
}

type Stamp = (String, Option<(u64, Option<SystemTime>, (u64, i64))>);

impl Watch {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, plugins: BTreeMap::new() }
    }

    /// The plugins that are in the folder, or were.
    pub(crate) fn names(&self) -> io::Result<BTreeSet<String>> {
        let mut names = plugin_names(&self.folder)?;
        names.extend(self.plugins.keys().cloned());
        Ok(names)
    }

    /// The plugin as it is now, settled or not. [`poll`](Self::poll) will not report it again.
    pub(crate) fn take(&mut self, name: &str, now: Instant) -> &Contents {
        let current = Snapshot::read(self.list(name));
        self.accept(name, current, now)
    }

    /// The plugin, if it has changed and settled.
    pub(crate) fn poll(&mut self, name: &str, now: Instant) -> Option<&Contents> {
        let listing = self.list(name);
        let new = || Tracked { current: Snapshot::default(), pending: None, since: now };
        let tracked = self.plugins.entry(name.to_owned()).or_insert_with(new);
        let age = now - tracked.since;
        let is_calm = tracked.pending.is_none() && age > COARSEST_TIME;
        if is_calm && matches!(listing, Some(Ok(_))) && stamps(&listing) == tracked.current.stamps {
            return None;
        }
        let seen = Snapshot::read(listing);
        if seen == tracked.current {
            tracked.pending = None;
            if seen.contents.is_none() {
                self.plugins.remove(name);
            }
        } else if tracked.pending.as_ref() != Some(&seen) {
            (tracked.pending, tracked.since) = (Some(seen), now);
        } else if age >= seen.settling_after(&tracked.current) {
            return Some(self.accept(name, seen, now));
        }
        None
    }

    fn list(&self, name: &str) -> Option<Result<Listing, ScriptError>> {
        is_plugin(&self.folder, name).then(|| Listing::of(&self.folder, name))
    }

    fn accept(&mut self, name: &str, current: Snapshot, now: Instant) -> &Contents {
        if current.contents.is_none() {
            self.plugins.remove(name);
            return &None;
        }
        self.plugins.insert(name.to_owned(), Tracked { current, pending: None, since: now });
        &self.plugins[name].current.contents
    }
}

impl Snapshot {
    fn read(listing: Option<Result<Listing, ScriptError>>) -> Self {
        // Stamps first: a write between the two then shows as a change.
        Self { stamps: stamps(&listing), contents: listing.map(|listing| listing?.read()) }
    }

    fn settling_after(&self, before: &Self) -> Duration {
        let is_lost = |(path, _): &Stamp| before.has_text_in(path) && !self.has_text_in(path);
        if before.stamps.iter().any(is_lost) { SETTLING_HALF_SAVED } else { SETTLING }
    }

    fn has_text_in(&self, path: &str) -> bool {
        let Some(Ok(sources)) = &self.contents else { return false };
        matches!(sources.files.get(path), Some(Ok(text)) if !text.is_empty())
    }
}

fn stamps(listing: &Option<Result<Listing, ScriptError>>) -> Vec<Stamp> {
    let Some(Ok(listing)) = listing else { return Vec::new() };
    let stamp = |(key, path): (&String, &Result<PathBuf, String>)| {
        let metadata = path.as_ref().ok().and_then(|path| path.metadata().ok());
        (key.clone(), metadata.map(|it| (it.len(), it.modified().ok(), identity(&it))))
    };
    listing.files.iter().map(stamp).collect()
}

/// Changes even if a copy keeps the file's old time, or only its permissions change.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> (u64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime())
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> (u64, i64) {
    (0, 0)
}
