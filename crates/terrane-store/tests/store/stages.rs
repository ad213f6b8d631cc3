//! Captures that loads see before a commit has written them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use terrane_store::Heap;
use terrane_store::sim::Fault;

use crate::*;

#[test]
fn a_stage_touches_no_disk_and_runs_no_encoder_and_the_next_commit_writes_it() {
    let disk = SimDisk::default();
    let store = open(&disk);
    save(&store, "gone", &Coins(1));
    let runs = Arc::new(AtomicU64::new(0));
    let counter = runs.clone();
    store.capture(|heap| {
        heap.delete::<Coins>(b"gone");
        heap.defer(b"deferred", move || {
            counter.fetch_add(1, SeqCst);
            Coins(2)
        });
    });
    let operations = disk.operations();
    store.stage(Epoch(2)).unwrap();
    assert_eq!((disk.operations(), runs.load(SeqCst)), (operations, 0));

    let read = |store: &Store| ["gone", "deferred"].map(|key| coins(store, key));
    assert_eq!(read(&store), [None, Some(2)]);
    assert_eq!(read(&open(&disk.crash(0))), [Some(1), None]);
    store.commit(Epoch(3)).unwrap();
    assert_eq!(read(&open(&disk.crash(0))), [None, Some(2)]);
    assert_eq!(store.pending_bytes(), 0);
}

type Records = BTreeMap<Vec<u8>, Coins>;

fn read_all(store: &Store) -> Records {
    store.scan(b"").unwrap().into_iter().collect()
}

/// Puts and deletes a few of a few keys.
fn scribble(heap: &mut Heap, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..random.u8(..4) {
        let key = [random.u8(..6)];
        if random.bool() {
            heap.put(&key, &Coins(random.u64(..)));
        } else {
            heap.delete::<Coins>(&key);
        }
    }
}

#[test]
fn a_store_that_stages_loads_and_saves_the_same_as_one_that_always_commits() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (disk, committed_disk) = (SimDisk::default(), SimDisk::default());
        let (staging, committing) = (open(&disk), open(&committed_disk));
        let mut durable = Records::new();
        for epoch in 1..80 {
            let seeds = [(); 4].map(|()| random.u64(..));
            for store in [&staging, &committing] {
                store.depart(Epoch(epoch), |heap| scribble(heap, seeds[0]));
                store.capture(|heap| scribble(heap, seeds[1]));
                store.capture(|heap| scribble(heap, seeds[2]));
                store.depart(Epoch(epoch + 1), |heap| scribble(heap, seeds[3]));
            }
            committing.commit(Epoch(epoch)).unwrap();
            match random.u8(..8) {
                0 => {
                    staging.commit(Epoch(epoch)).unwrap();
                    durable = read_all(&open(&committed_disk.crash(0)));
                }
                1 => {
                    disk.set_fault(Fault::From(0));
                    // With nothing to write, a commit may need no disk.
                    if let Ok(stats) = staging.commit(Epoch(epoch)) {
                        assert_eq!(stats.records, 0);
                    }
                    disk.set_fault(Fault::None);
                }
                _ => staging.stage(Epoch(epoch)).unwrap(),
            }
            assert_eq!(read_all(&staging), read_all(&committing), "seed {seed}, epoch {epoch}");
            assert_eq!(read_all(&open(&disk.crash(epoch))), durable, "seed {seed}, epoch {epoch}");
        }
    }
}

#[test]
fn a_power_cut_during_the_commit_keeps_all_stages_or_none() {
    let disk = SimDisk::default();
    let store = open(&disk);
    for (epoch, key) in [(1, b"a"), (2, b"b")] {
        store.capture(|heap| heap.put(key, &Coins(1)));
        store.stage(Epoch(epoch)).unwrap();
    }
    let observed = disk.clone();
    disk.observe(move || {
        for seed in 0..20 {
            assert!(matches!(read_all(&open(&observed.crash(seed))).len(), 0 | 3));
        }
    });
    store.capture(|heap| heap.put(b"c", &Coins(1)));
    assert_eq!(store.commit(Epoch(3)).unwrap().records, 3);
}

#[test]
fn memory_follows_the_keys_and_not_the_stages() {
    let store = open(&SimDisk::default());
    let play = |epochs: std::ops::Range<u64>| {
        for epoch in epochs {
            store.depart(Epoch(epoch), |heap| heap.put(b"departs", &Coins(1)));
            store.depart(Epoch(epoch + 1), |heap| heap.put(b"departs after the cut", &Coins(1)));
            store.capture(|heap| heap.put(b"captured", &Coins(1)));
            store.stage(Epoch(epoch)).unwrap();
        }
    };
    play(1..10);
    let bytes = store.pending_bytes();
    assert_eq!(allocation_counter::measure(|| play(10..5000)).bytes_current, 0);
    assert_eq!(store.pending_bytes(), bytes);
}

#[test]
fn a_stage_allocates_the_same_however_much_is_pending() {
    let [few, many] = [1, 50_000u32].map(|pending| {
        let store = open(&SimDisk::default());
        store
            .capture(|heap| (0..pending).for_each(|it| _ = heap.put(&it.to_be_bytes(), &Coins(1))));
        store.stage(Epoch(1)).unwrap();
        store.capture(|heap| heap.put(&[0; 4], &Coins(2)));
        allocation_counter::measure(|| store.stage(Epoch(2)).unwrap()).bytes_total
    });
    assert_eq!(few, many);
}

#[test]
fn after_a_loss_everything_is_asked_for_until_it_is_staged_and_then_it_is_committed() {
    let disk = SimDisk::default();
    let store = open(&disk);
    save(&store, "a", &Coins(1));
    disk.alter(&names(&disk, ".segment")[0], |bytes| bytes[12] ^= 1);
    assert!(store.commit(Epoch(2)).unwrap_err().is_loss());
    store.stage(Epoch(3)).unwrap();
    assert!(store.wants_everything());

    store.capture(|heap| {
        assert!(heap.wants_everything());
        heap.put(b"a", &Coins(1));
    });
    store.stage(Epoch(4)).unwrap();
    store.capture(|heap| assert!(!heap.wants_everything()));
    store.commit(Epoch(5)).unwrap();
    assert_eq!(coins(&open(&disk.crash(0)), "a"), Some(1));
}

#[test]
fn a_capture_that_lost_changes_fails_the_stage_and_the_commit_after_it() {
    let store = open_with(&SimDisk::default(), Registry::new(), options()).unwrap();
    store.capture(|heap| heap.put(b"of no registered type", &Coins(1)));
    assert_fails(store.stage(Epoch(1)), &["changes are missing"]);
    assert_fails(store.commit(Epoch(2)), &["changes are missing"]);
}
