//! The store's behaviour, over a simulated disk and over the real one.

mod backups;
mod bulk;
mod commits;
mod compaction;
mod costs;
mod damage;
mod deletions;
mod faults;
mod format;
mod keys;
mod model;
mod parallel;
mod real_disk;
mod room;
mod stages;
mod tools;
mod types;
mod upkeep;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terrane_store::sim::SimDisk;
use terrane_store::{CommitStats, Options, Record, Registry, Result, Store};
use terrane_sync::Epoch;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Coins(u64);

impl Record for Coins {
    const NAME: &str = "test:coins";
    const VERSION: u16 = 1;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Note(String);

impl Record for Note {
    const NAME: &str = "test:note";
    const VERSION: u16 = 1;
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.register::<Coins>().register::<Note>();
    registry
}

/// With no threads, so that the disk sees the same operations in every run.
fn options() -> Options {
    let mut options = Options::default();
    options.parallel = false;
    options.background_compaction = false;
    options
}

/// Retention keeps only what it must.
fn frugal_options() -> Options {
    let mut options = options();
    (options.retention.recent, options.retention.hourly, options.retention.daily) = (0, 0, 0);
    options.retention.thins_out = false;
    options
}

fn open_with(disk: &SimDisk, registry: Registry, options: Options) -> Result<Store> {
    Store::open_on(Arc::new(disk.clone()), registry, options)
}

fn try_open(disk: &SimDisk) -> Result<Store> {
    open_with(disk, registry(), options())
}

fn open(disk: &SimDisk) -> Store {
    try_open(disk).unwrap()
}

/// Commits one record.
fn save(store: &Store, key: &str, record: &impl Record) -> CommitStats {
    store.capture(|heap| heap.put(key.as_bytes(), record));
    store.commit(Epoch(1)).unwrap()
}

fn coins(store: &Store, key: &str) -> Option<u64> {
    store.get(key.as_bytes()).unwrap().map(|Coins(coins)| coins)
}

/// The names of the files with this ending, oldest first.
fn names(disk: &SimDisk, ending: &str) -> Vec<String> {
    disk.files().into_keys().filter(|name| name.ends_with(ending)).collect()
}

/// Copies the disk with one file changed.
fn altered(disk: &SimDisk, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> SimDisk {
    let mut files = disk.files();
    change(files.get_mut(name).unwrap());
    SimDisk::with_files(files)
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
    assert!(!message.contains('\n'), "{message:?} is not one line");
}
