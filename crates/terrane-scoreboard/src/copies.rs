//! Copies of the pages that are being read, so that a read takes no lock and writes no shared memory.
//!
//! A copy has one atomic cell for each holder that its page had. Everything here but
//! [`Published::get`] runs under the shard's lock.
//!
//! | Who | Does |
//! |---|---|
//! | a writer | marks the holder's cell as stale, or the copy as incomplete if it has no such cell |
//! | a reader | takes the value from a cell that is not stale, or else takes the shard's lock |
//! | a reader with the lock | fills the stale cell again, or counts a miss towards a new copy |
//!
//! Invariant: a writer never puts a value into a cell. A new value is therefore first seen under
//! the lock, when every other score of the same transaction has been marked too, so no reader sees
//! half of a transaction.
//!
//! Writers no longer mark a copy that has been replaced. A reader that still has it began before
//! the replacement, and the copy was right at that moment.

use std::collections::HashMap;
use std::sync::Arc;

use crossbeam::utils::CachePadded;
use imbl::OrdMap;
use terrane_sync::shim::ArcSwap;
use terrane_sync::shim::atomic::Ordering::SeqCst;
use terrane_sync::shim::atomic::{AtomicBool, AtomicI64};

use crate::{Id, Name, PageKey, ScorePage};

/// The two states of a cell that are no score.
const STALE: i64 = i64::MIN;
const UNSET: i64 = i64::MAX;
/// Each read under the lock pays for copying this many rows, so a page that keeps gaining holders
/// is not copied for each of them.
const ROWS_PER_MISS: usize = 4;

/// The readers' end of one shard's copies.
#[derive(Clone)]
pub(crate) struct Published(Arc<CachePadded<ArcSwap<CopiesByPage>>>);

/// The end that is kept under the shard's lock.
pub(crate) struct Copies {
    current: CopiesByPage,
    published: Published,
    /// For each page, how many reads its copy has had no cell for.
    misses: HashMap<PageKey, usize>,
}

type CopiesByPage = OrdMap<PageKey, Arc<PageCopy>>;

struct PageCopy {
    cells: HashMap<Name, AtomicI64>,
    /// Whether a holder that has no cell has no score either.
    is_complete: AtomicBool,
}

/// The answer is known only under the shard's lock.
pub(crate) struct NeedsLock;

impl Published {
    pub fn new() -> Self {
        Self(Arc::new(CachePadded::new(ArcSwap::from_pointee(OrdMap::new()))))
    }

    pub fn get(&self, key: PageKey, holder: &str) -> Result<Option<i32>, NeedsLock> {
        let copies = self.0.load();
        let copy = copies.get(&key).ok_or(NeedsLock)?;
        match copy.cells.get(holder).map(|cell| cell.load(SeqCst)) {
            Some(STALE) => Err(NeedsLock),
            Some(held) => Ok(i32::try_from(held).ok()),
            None if copy.is_complete.load(SeqCst) => Ok(None),
            None => Err(NeedsLock),
        }
    }
}

impl Copies {
    pub fn new(published: Published) -> Self {
        Self { current: OrdMap::new(), published, misses: HashMap::new() }
    }

    /// Call whenever a score is created, removed or given another value.
    pub fn note_write(&self, key: PageKey, holder: &str) {
        let Some(copy) = self.current.get(&key) else { return };
        match copy.cells.get(holder) {
            Some(cell) => cell.store(STALE, SeqCst),
            None => copy.is_complete.store(false, SeqCst),
        }
    }

    /// Reads a score from `page`, and lets later reads of it go without the lock.
    pub fn read(&mut self, key: PageKey, page: Option<&ScorePage>, holder: &str) -> Option<i32> {
        let value = page.and_then(|page| page.get(holder)).map(|score| score.value);
        if let Some(cell) = self.current.get(&key).and_then(|copy| copy.cells.get(holder)) {
            cell.store(value.map_or(UNSET, i64::from), SeqCst);
            return value;
        }
        let misses = self.misses.entry(key).or_default();
        *misses += 1;
        if *misses * ROWS_PER_MISS >= page.map_or(0, |page| page.len()) {
            self.misses.remove(&key);
            self.current.insert(key, Arc::new(PageCopy::of(page)));
            self.publish();
        }
        value
    }

    /// Drops the copies of a removed objective.
    pub fn sweep(&mut self, id: Id) {
        self.misses.retain(|key, _| key.0 != id);
        let keys = Vec::from_iter(self.current.keys().filter(|key| key.0 == id).copied());
        for key in &keys {
            self.current.remove(key);
        }
        if !keys.is_empty() {
            self.publish();
        }
    }

    fn publish(&self) {
        self.published.0.store(Arc::new(self.current.clone()));
    }
}

impl PageCopy {
    fn of(page: Option<&ScorePage>) -> Self {
        let mut cells = HashMap::with_capacity(page.map_or(0, |page| page.len()));
        for (holder, score) in page.into_iter().flat_map(|page| page.iter()) {
            cells.insert(holder.clone(), AtomicI64::new(score.value.into()));
        }
        Self { cells, is_complete: AtomicBool::new(true) }
    }
}
