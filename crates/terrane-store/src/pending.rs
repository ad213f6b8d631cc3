//! Departures, staged captures and the captures of failed saves, until a commit has made them
//! durable.
//!
//! Tick threads only push a heap onto `inbox`, whose lock is held for a push or a swap. Every
//! other user locks `table` and first moves the inbox into it, so a departure that has returned is
//! seen, and the sorting happens off the tick.
//!
//! Invariant: a change is always in this table or in a published segment. A commit publishes
//! before it calls `retire`, and a load reads the table before it takes the segments.
//!
//! Invariant: a key has at most one version up to the last stage before that key's latest change.
//! Every later commit includes what was staged, so none could want an older version, and the table
//! does not grow with the number of stages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use terrane_sync::Epoch;
use terrane_sync::shim::Mutex;
use terrane_sync::shim::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Heap;
use crate::changes::{Change, Value};
use crate::registry::TypeIndex;

/// Roughly what the table spends on one change besides its key and value.
const ENTRY_BYTES: usize = 128;

pub(crate) type Bytes = Arc<[u8]>;

pub(crate) struct Pending {
    inbox: Mutex<Vec<(Epoch, Heap)>>,
    table: Mutex<Table>,
    /// Covers both the inbox and the table. It orders nothing.
    bytes: AtomicUsize,
}

/// What one commit took from the table.
pub(crate) struct Selection {
    records: Vec<(TypeIndex, Bytes, Value<Bytes>)>,
    limit: Stamp,
    /// See [`Heap::fault`].
    pub fault: Option<String>,
}

#[derive(Default)]
struct Table {
    /// The versions of each key, oldest first and never empty.
    records: BTreeMap<(TypeIndex, Bytes), Vec<Version>>,
    arrivals: u64,
    /// The highest epoch that was staged.
    staged_epoch: u64,
    fault: Option<String>,
}

type Version = (Stamp, Value<Bytes>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    epoch: u64,
    arrival: u64,
}

impl Stamp {
    fn is_within(self, limit: Self) -> bool {
        self.epoch <= limit.epoch && self.arrival <= limit.arrival
    }
}

impl Selection {
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'_>> {
        let records = self.records.iter();
        records.map(|(ty, key, value)| Change::new(*ty, key, value.map(|bytes| &**bytes)))
    }
}

impl Pending {
    pub fn new() -> Self {
        let (inbox, table) = (Mutex::new(Vec::new()), Mutex::new(Table::default()));
        Self { inbox, table, bytes: AtomicUsize::new(0) }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn push(&self, epoch: Epoch, heap: Heap) {
        self.bytes.fetch_add(heap.changes().map(|it| weigh(it.key, &it.value)).sum(), Relaxed);
        self.inbox.lock().push((epoch, heap));
    }

    pub fn get(&self, ty: TypeIndex, key: &[u8]) -> Option<Value<Bytes>> {
        self.with_table(|table| Some(table.records.get(&(ty, key.into()))?.last()?.1.clone()))
    }

    pub fn scan(&self, ty: TypeIndex, prefix: &[u8]) -> BTreeMap<Bytes, Value<Bytes>> {
        self.with_table(|table| {
            let from_prefix = table.records.range((ty, prefix.into())..);
            from_prefix
                .take_while(|((other, key), _)| *other == ty && key.starts_with(prefix))
                .filter_map(|((_, key), versions)| Some((key.clone(), versions.last()?.1.clone())))
                .collect()
        })
    }

    /// Puts `changes` in the place of their keys' versions up to `epoch`. A load sees all of them
    /// or none. Returns the fault of any departure so far.
    pub fn stage(&self, epoch: Epoch, changes: &[Change<'_>]) -> Option<String> {
        self.bytes.fetch_add(changes.iter().map(|it| weigh(it.key, &it.value)).sum(), Relaxed);
        self.with_table(|table| {
            table.arrivals += 1;
            table.staged_epoch = table.staged_epoch.max(epoch.0);
            let stamp = Stamp { epoch: table.staged_epoch, arrival: table.arrivals };
            for change in changes {
                self.insert(table, change, stamp, |older| older.is_within(stamp));
            }
            table.fault.clone()
        })
    }

    /// Copies the newest version of each key up to `epoch`, or up to the last stage if that is
    /// later.
    pub fn select(&self, epoch: Epoch) -> Selection {
        self.with_table(|table| {
            let limit = Stamp { epoch: epoch.0.max(table.staged_epoch), arrival: table.arrivals };
            let records = table.records.iter().filter_map(|((ty, key), versions)| {
                let (_, value) = versions.iter().rfind(|(stamp, _)| stamp.is_within(limit))?;
                Some((*ty, key.clone(), value.clone()))
            });
            Selection { records: records.collect(), limit, fault: table.fault.clone() }
        })
    }

    /// Forgets what `selection` covered, now that it is durable and published, but keeps the
    /// changes that were `left_out` for the next commit.
    pub fn retire(&self, selection: &Selection, left_out: &[Change<'_>]) {
        if !left_out.is_empty() {
            self.keep_for_retry(selection, left_out);
        }
        let left_out: BTreeSet<_> = left_out.iter().map(|change| (change.ty, change.key)).collect();
        self.with_table(|table| {
            table.records.retain(|(ty, key), versions| {
                if !left_out.contains(&(*ty, &**key)) {
                    self.discard(key, versions, |stamp| stamp.is_within(selection.limit));
                }
                !versions.is_empty()
            });
        });
    }

    /// Keeps the changes of a failed commit in place of what `selection` covered. One version of
    /// each key remains, so repeated failures do not grow the table.
    pub fn keep_for_retry(&self, selection: &Selection, changes: &[Change<'_>]) {
        self.bytes.fetch_add(changes.iter().map(|it| weigh(it.key, &it.value)).sum(), Relaxed);
        for batch in changes.chunks(1024) {
            let limit = selection.limit;
            self.with_table(|table| {
                for change in batch {
                    self.insert(table, change, limit, |stamp| stamp.is_within(limit));
                }
            });
        }
    }

    fn with_table<T>(&self, work: impl FnOnce(&mut Table) -> T) -> T {
        let mut table = self.table.lock();
        let arrived = std::mem::take(&mut *self.inbox.lock());
        for (epoch, mut heap) in arrived {
            table.arrivals += 1;
            table.fault = table.fault.take().or(heap.fault.take());
            let stamp = Stamp { epoch: epoch.0, arrival: table.arrivals };
            for change in heap.changes() {
                self.insert(&mut table, &change, stamp, |older| older.epoch == stamp.epoch);
            }
        }
        work(&mut table)
    }

    fn insert(
        &self,
        table: &mut Table,
        change: &Change<'_>,
        stamp: Stamp,
        replaces: impl Fn(Stamp) -> bool,
    ) {
        let versions = table.records.entry((change.ty, change.key.into())).or_default();
        self.discard(change.key, versions, replaces);
        let at = versions.partition_point(|(other, _)| *other < stamp);
        versions.reserve_exact(1);
        versions.insert(at, (stamp, change.value.map(|&bytes| bytes.into())));
        let last_staged = versions.iter().rfind(|(it, _)| it.epoch <= table.staged_epoch);
        if let Some(&(last_staged, _)) = last_staged {
            self.discard(change.key, versions, |older| older < last_staged);
        }
    }

    fn discard(&self, key: &[u8], versions: &mut Vec<Version>, unwanted: impl Fn(Stamp) -> bool) {
        for (_, value) in versions.extract_if(.., |(stamp, _)| unwanted(*stamp)) {
            self.bytes.fetch_sub(weigh(key, &value), Relaxed);
        }
    }
}

fn weigh(key: &[u8], value: &Value<impl AsRef<[u8]>>) -> usize {
    ENTRY_BYTES + key.len() + value.estimated_bytes()
}
