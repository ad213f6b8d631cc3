//! Where scores are kept: locked shards of pages, with a note of what clients and saves lack.
//!
//! All of a holder's scores are in one shard. The pages are persistent, so a snapshot is one
//! reference count, and a write copies a page only while a snapshot shares it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crossbeam::utils::CachePadded;
use imbl::OrdMap;
use terrane_sync::shim::Mutex;

use crate::copies::{Copies, NeedsLock, Published};
use crate::feed::SidebarRank;
use crate::index::{HighestFirst, Indexes};
use crate::page::PageNumber;
use crate::structure::Id;
use crate::{Name, Score};

/// Loom explores every lock, so its models get the fewest shards that can be locked out of order.
const SHARDS: usize = if cfg!(loom) { 2 } else { 64 };

/// An objective's id and one of its pages.
pub type PageKey = (Id, PageNumber);
/// One objective's scores of the holders on one page, by holder.
pub type ScorePage = Arc<HashMap<Name, Score>>;

pub(crate) struct Shards {
    locked: Box<[CachePadded<Mutex<Shard>>]>,
    /// What can be read of each shard without its lock.
    published: Box<[Published]>,
}

pub(crate) struct Shard {
    pub pages: Pages,
    pub unsaved: HashSet<PageKey>,
    /// The objectives that clients have. Only their changes go into `unsent`.
    pub watched: Vec<Id>,
    pub unsent: HashSet<(Id, Name)>,
    pub top_order: Indexes<HighestFirst>,
    pub sidebar_order: Indexes<SidebarRank>,
    copies: Copies,
}

/// No page is empty.
#[derive(Clone, Default)]
pub(crate) struct Pages(pub OrdMap<PageKey, ScorePage>);

/// A holder's name, hashed once.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    holder: &'a str,
    page: PageNumber,
}

impl Shards {
    pub fn new() -> Self {
        let published: Box<[_]> = (0..SHARDS).map(|_| Published::new()).collect();
        let lock = |it: &Published| CachePadded::new(Mutex::new(Shard::new(it.clone())));
        Self { locked: published.iter().map(lock).collect(), published }
    }

    pub fn of(&self, row: Row<'_>) -> &Mutex<Shard> {
        &self.locked[row.shard()]
    }

    pub fn get_without_lock(&self, id: Id, row: Row<'_>) -> Result<Option<i32>, NeedsLock> {
        self.published[row.shard()].get((id, row.page), row.holder)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mutex<Shard>> {
        self.locked.iter().map(|shard| &**shard)
    }

    /// One snapshot after another: no two locks are held at once.
    pub fn snapshots(&self) -> impl Iterator<Item = Pages> {
        self.iter().map(|shard| shard.lock().pages.clone())
    }

    pub fn insert_loaded(&self, key: PageKey, page: ScorePage) {
        self.locked[shard_of(key.1)].lock().pages.0.insert(key, page);
    }
}

impl Shard {
    fn new(published: Published) -> Self {
        Self {
            pages: Pages::default(),
            unsaved: HashSet::new(),
            watched: Vec::new(),
            unsent: HashSet::new(),
            top_order: Indexes::new(),
            sidebar_order: Indexes::new(),
            copies: Copies::new(published),
        }
    }

    /// Reads a score that is likely to be read again, which can then be done without the lock.
    pub fn get_and_publish(&mut self, id: Id, row: Row<'_>) -> Option<i32> {
        let key = (id, row.page);
        self.copies.read(key, self.pages.0.get(&key), row.holder)
    }

    /// Changes a score, which is first created if need be. Returns its new value.
    pub fn update(&mut self, id: Id, row: Row<'_>, change: impl FnOnce(&mut Score)) -> i32 {
        let old = self.pages.entry(id, row);
        let mut score = old.map(|(_, score)| score.clone()).unwrap_or_default();
        change(&mut score);
        let value = score.value;
        if old.is_none_or(|(_, old)| *old != score) {
            let holder = old.map_or_else(|| row.holder.into(), |(holder, _)| holder.clone());
            let old_value = old.map(|(_, old)| old.value);
            self.note((id, row.page), &holder, old_value, Some(value));
            Arc::make_mut(self.pages.0.entry((id, row.page)).or_default()).insert(holder, score);
        }
        value
    }

    /// Returns whether there was a score to remove.
    pub fn remove(&mut self, id: Id, row: Row<'_>) -> bool {
        let Some((holder, score)) = self.pages.entry(id, row) else { return false };
        let (holder, old_value) = (holder.clone(), score.value);
        self.note((id, row.page), &holder, Some(old_value), None);
        let page = Arc::make_mut(&mut self.pages.0[&(id, row.page)]);
        page.remove(row.holder);
        if page.is_empty() {
            self.pages.0.remove(&(id, row.page));
        }
        true
    }

    /// Takes out all that a removed objective has here, for the caller to drop after unlocking.
    pub fn sweep(&mut self, id: Id) -> impl Sized + use<> {
        let keys: Vec<_> = self.pages.of(id).map(|(key, _)| *key).collect();
        self.unsaved.extend(&keys);
        self.copies.sweep(id);
        let pages = Vec::from_iter(keys.iter().filter_map(|key| self.pages.0.remove(key)));
        (pages, self.top_order.take(id), self.sidebar_order.take(id))
    }

    /// Notes that a score changes. Its value is `None` where it is not set.
    fn note(&mut self, key: PageKey, holder: &Name, old: Option<i32>, new: Option<i32>) {
        let (id, _) = key;
        self.unsaved.insert(key);
        if self.watched.contains(&id) {
            self.unsent.insert((id, holder.clone()));
        }
        if old != new {
            self.copies.note_write(key, holder);
            self.top_order.note_write(id, holder, old, new);
            self.sidebar_order.note_write(id, holder, old, new);
        }
    }
}

impl Pages {
    pub fn get(&self, id: Id, row: Row<'_>) -> Option<&Score> {
        self.entry(id, row).map(|(_, score)| score)
    }

    pub fn scores(&self, id: Id) -> impl Iterator<Item = (Name, Score)> {
        let scores = self.of(id).flat_map(|(_, page)| page.iter());
        scores.map(|(holder, score)| (holder.clone(), score.clone()))
    }

    pub fn values(&self, id: Id) -> impl Iterator<Item = (&Name, i32)> {
        self.of(id).flat_map(|(_, page)| page.iter()).map(|(holder, score)| (holder, score.value))
    }

    fn entry(&self, id: Id, row: Row<'_>) -> Option<(&Name, &Score)> {
        self.0.get(&(id, row.page))?.get_key_value(row.holder)
    }

    fn of(&self, id: Id) -> impl Iterator<Item = (&PageKey, &ScorePage)> {
        self.0.range((id, PageNumber::FIRST)..=(id, PageNumber::LAST))
    }
}

impl<'a> Row<'a> {
    pub fn of(holder: &'a str) -> Self {
        Self { holder, page: PageNumber::of(holder) }
    }

    pub fn shard(self) -> usize {
        shard_of(self.page)
    }
}

pub(crate) fn shard_of(page: PageNumber) -> usize {
    usize::from(page.0) % SHARDS
}
