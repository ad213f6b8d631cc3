//! When the space of deleted records comes back.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::*;

fn put(store: &Store, keys: Range<u32>, bytes: usize) {
    let note = Note("x".repeat(bytes));
    store.capture(|heap| keys.for_each(|key| assert!(heap.put(&key.to_be_bytes(), &note))));
}

fn delete(store: &Store, keys: Range<u32>) {
    store.capture(|heap| keys.for_each(|key| heap.delete::<Note>(&key.to_be_bytes())));
}

fn commit_and_compact(store: &Store) -> u64 {
    store.commit(Epoch(1)).unwrap();
    store.compact().unwrap();
    store.summary().bytes
}

/// Saves 4.5 MB of small records, and then 1.5 MB of large ones under the keys up to 30. The
/// average size of a record says nothing about what deleting those frees.
fn two_worlds(disk: &SimDisk) -> (Store, u64) {
    let store = open_with(disk, registry(), frugal_options()).unwrap();
    put(&store, 1000..5500, 1000);
    commit_and_compact(&store);
    put(&store, 0..30, 50_000);
    let bytes = commit_and_compact(&store);
    (store, bytes)
}

#[test]
fn deleting_a_fifth_frees_it_over_several_commits_and_restarts() {
    for restarts in [false, true] {
        let mut disk = SimDisk::default();
        let (mut store, full) = two_worlds(&disk);
        for first in (0..20).step_by(2) {
            delete(&store, first..first + 2);
            assert!(commit_and_compact(&store) >= full, "a sixth is not worth a merge");
            if restarts {
                disk = disk.crash(0);
                store = open_with(&disk, registry(), frugal_options()).unwrap();
            }
        }
        delete(&store, 20..26);
        assert!(commit_and_compact(&store) < full * 4 / 5);
        assert_eq!(store.keys::<Note>(b"").unwrap().len(), 4504);

        save(&store, "later", &Coins(1));
        save(&store, "later", &Coins(2));
        let on_disk: usize = disk.files().values().map(Vec::len).sum();
        assert!((on_disk as u64) < full * 4 / 5, "earlier saves have given way");
    }
}

#[test]
fn a_merge_that_was_due_before_a_restart_follows_a_commit_with_no_changes() {
    let disk = SimDisk::default();
    let (store, full) = two_worlds(&disk);
    delete(&store, 0..30);
    store.commit(Epoch(1)).unwrap();
    let store = open_with(&disk.crash(0), registry(), Options::default()).unwrap();
    store.commit(Epoch(1)).unwrap();
    let started = Instant::now();
    while store.summary().bytes >= full {
        assert!(started.elapsed() < Duration::from_secs(30), "waited in vain");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_power_cut_during_that_merge_brings_no_record_back_and_the_next_start_merges() {
    let disk = SimDisk::default();
    let (store, full) = two_worlds(&disk);
    delete(&store, 0..30);
    store.commit(Epoch(1)).unwrap();
    let observed = disk.clone();
    disk.observe(move || {
        let store = open(&observed.crash(observed.operations()));
        assert_eq!(store.keys::<Note>(b"").unwrap().len(), 4500);
        assert!(commit_and_compact(&store) < full * 4 / 5);
    });
    store.compact().unwrap();
    assert_eq!(store.summary().segments, 1);
}

#[test]
fn less_than_a_mebibyte_is_not_worth_a_merge() {
    let store = open(&SimDisk::default());
    put(&store, 0..2000, 1000);
    let full = commit_and_compact(&store);
    delete(&store, 0..800);
    assert!(commit_and_compact(&store) > full);
}

#[test]
fn records_that_move_to_other_keys_do_not_count_as_deleted() {
    let store = open(&SimDisk::default());
    put(&store, 0..20_000, 200);
    commit_and_compact(&store);
    // The moves leave over a fifth of the save dead, but too little to merge it as overwrites
    // would.
    for first in (0..6000).step_by(1000) {
        delete(&store, first..first + 1000);
        put(&store, 100_000 + first..101_000 + first, 200);
        commit_and_compact(&store);
        assert!(store.summary().segments > 1, "everything was merged after {first} moves");
    }
}
