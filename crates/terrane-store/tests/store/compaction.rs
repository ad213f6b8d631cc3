//! Disk use: compaction, retention and freezing.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use terrane_store::SaveKind;

use crate::*;

fn write_notes(store: &Store, keys: Range<u32>, bytes: usize) -> u64 {
    let note = Note("x".repeat(bytes));
    store.capture(|heap| keys.for_each(|key| assert!(heap.put(&key.to_be_bytes(), &note))));
    store.commit(Epoch(1)).unwrap().bytes
}

/// The numbers of the saves that can be opened from `disk`.
fn retained_saves(disk: &SimDisk) -> Vec<u64> {
    let open_at = |manifest: String| {
        let mut files = disk.files();
        files.retain(|name, _| !name.ends_with(".manifest") || *name == manifest);
        open(&SimDisk::with_files(files)).summary().save
    };
    let mut saves: Vec<_> = names(disk, ".manifest").into_iter().map(open_at).collect();
    saves.dedup();
    saves
}

#[test]
fn under_steady_rewriting_a_save_stays_within_twice_its_live_data_in_few_files() {
    let store = open_with(&SimDisk::default(), registry(), frugal_options()).unwrap();
    let live = write_notes(&store, 0..10_000, 100);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (first, most) = (random.u32(..8000), [10, 200, 2000][random.usize(..3)]);
        write_notes(&store, first..first + random.u32(1..most), 100);
        store.compact().unwrap();
        let summary = store.summary();
        assert!(summary.bytes <= 2 * live + live / 50 && summary.segments <= 20, "{summary:?}");
    }
}

#[test]
fn routine_commits_are_merged_once_they_are_many_or_large_and_others_at_once() {
    let store = open_with(&SimDisk::default(), registry(), frugal_options()).unwrap();
    let segments_after = |kind, bytes| {
        store.set_save_kind(kind);
        write_notes(&store, 0..10, bytes);
        store.compact_if_due().unwrap();
        store.summary().segments
    };
    let counts = Vec::from_iter((0..17).map(|_| segments_after(SaveKind::Routine, 100)));
    assert_eq!(counts, Vec::from_iter((1..=16).chain([1])));
    let counts = [(); 3].map(|()| segments_after(SaveKind::Routine, 300_000));
    assert_eq!(counts, [2, 3, 1]);
    assert_eq!(segments_after(SaveKind::Routine, 300_000), 2);
    assert_eq!(segments_after(SaveKind::Exact, 300_000), 1);
}

#[test]
fn deleting_most_records_frees_their_space() {
    let store = open(&SimDisk::default());
    let full = write_notes(&store, 0..1000, 2000);
    store.capture(|heap| (0..900u32).for_each(|key| heap.delete::<Note>(&key.to_be_bytes())));
    store.commit(Epoch(2)).unwrap();
    store.compact().unwrap();
    assert!(store.summary().bytes < full / 9);
    assert_eq!(store.load_all::<Note>().unwrap().len(), 100);
}

#[test]
fn saves_made_during_a_long_merge_are_kept_and_merged_meanwhile() {
    let disk = SimDisk::default();
    let store = Arc::new(open(&disk));
    (0..3).for_each(|_| _ = write_notes(&store, 0..100, 100_000));
    let (inner, observed) = (Arc::downgrade(&store), disk.clone());
    let (during_the_merge, segments_at_install) =
        (disk.operations() + 10, Arc::new(AtomicU64::new(0)));
    let seen = segments_at_install.clone();
    disk.observe(move || {
        let store = inner.upgrade().unwrap();
        if observed.operations() == during_the_merge && seen.swap(1, SeqCst) == 0 {
            (1..=8).for_each(|value| _ = save(&store, "a", &Coins(value)));
        }
        if store.summary().bytes > 20_000_000 && seen.load(SeqCst) > 0 {
            seen.store(store.summary().segments as u64, SeqCst);
        }
    });
    store.compact().unwrap();
    assert_eq!(segments_at_install.load(SeqCst), 3 + 1);
    let store = open(&disk.crash(0));
    assert_eq!((store.summary().segments, coins(&store, "a")), (2, Some(8)));
    assert_eq!(store.load_all::<Note>().unwrap().len(), 100);
}

#[test]
fn retention_keeps_recent_hourly_and_daily_saves() {
    let (disk, mut options) = (SimDisk::default(), options());
    (options.retention.recent, options.retention.hourly, options.retention.daily) = (2, 3, 2);
    options.retention.thins_out = false;
    let store = open_with(&disk, registry(), options).unwrap();
    // Three saves an hour for three days.
    for value in 1..=216 {
        save(&store, "a", &Coins(value));
        store.compact().unwrap();
        disk.advance_clock(Duration::from_mins(20));
    }
    assert_eq!(retained_saves(&disk), [73, 145, 208, 211, 214, 215, 216]);
}

#[test]
fn the_size_limit_drops_the_oldest_saves_but_never_the_previous_one() {
    let retained = [0, 8 << 20, 1 << 30].map(|max_bytes| {
        let (disk, mut options) = (SimDisk::default(), options());
        options.retention.max_bytes = max_bytes;
        let store = open_with(&disk, registry(), options).unwrap();
        for _ in 0..10 {
            write_notes(&store, 0..16, 100_000);
            store.compact().unwrap();
        }
        retained_saves(&disk)
    });
    assert_eq!(retained[0], [9, 10]);
    assert!(retained[1].ends_with(&[8, 9, 10]) && retained[1][0] > 4, "{retained:?}");
    assert_eq!(retained[2], [1, 4, 5, 6, 7, 8, 9, 10]);
}

#[test]
fn while_frozen_only_commits_add_files_and_none_changes_or_disappears() {
    let disk = SimDisk::default();
    let store = open_with(&disk, registry(), frugal_options()).unwrap();
    (0..6).for_each(|value| _ = save(&store, "a", &Coins(value)));
    store.freeze();
    let frozen = disk.files();
    store.compact().unwrap();
    assert_eq!(disk.files(), frozen);

    (6..9).for_each(|value| _ = save(&store, "a", &Coins(value)));
    let later = disk.files();
    assert!(frozen.iter().all(|(name, bytes)| later.get(name) == Some(bytes)));

    store.thaw();
    assert_eq!(retained_saves(&disk), [8, 9]);
    store.compact().unwrap();
    assert_eq!((store.summary().segments, coins(&store, "a")), (1, Some(8)));
}
