//! What a commit takes, and what loads see meanwhile.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use terrane_store::sim::Fault;

use crate::*;

#[test]
fn a_captured_put_beats_a_captured_delete_in_either_order_and_in_any_heap() {
    let store = open(&SimDisk::default());
    store.capture(|heap| {
        heap.put(b"a", &Coins(1));
        heap.delete::<Coins>(b"a");
        heap.delete::<Coins>(b"b");
        heap.put(b"c", &Coins(3));
        store.capture(|other| {
            other.put(b"b", &Coins(2));
            other.delete::<Coins>(b"c");
        });
    });
    assert_eq!(store.commit(Epoch(1)).unwrap().records, 3);
    assert_eq!(["a", "b", "c"].map(|key| coins(&store, key)), [Some(1), Some(2), Some(3)]);
}

#[test]
fn a_departure_of_the_next_epoch_is_loaded_at_once_but_saved_next_time() {
    let disk = SimDisk::default();
    let store = open(&disk);
    store.depart(Epoch(2), |heap| heap.put(b"a", &Coins(2)));
    store.depart(Epoch(1), |heap| heap.put(b"a", &Coins(1)));
    for epoch in [1, 2] {
        store.commit(Epoch(epoch)).unwrap();
        assert_eq!(coins(&store, "a"), Some(2));
        assert_eq!(coins(&open(&disk.crash(0)), "a"), Some(epoch));
    }
    assert_eq!(store.pending_bytes(), 0);
}

#[test]
fn nothing_to_write_touches_no_file_and_saves_are_numbered_across_restarts() {
    let disk = SimDisk::default();
    assert_eq!(save(&open(&disk), "a", &Coins(1)).save, 1);
    let store = open(&disk);
    let before = disk.operations();
    store.capture(|_| ());
    let stats = store.commit(Epoch(1)).unwrap();
    assert_eq!((stats.save, stats.records, disk.operations()), (1, 0, before));
    assert_eq!(save(&store, "a", &Coins(2)).save, 2);
}

#[test]
fn a_deferred_record_is_made_only_for_a_load_or_a_commit() {
    let store = open(&SimDisk::default());
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let make = move || {
        counter.fetch_add(1, SeqCst);
        Coins(7)
    };
    store.depart(Epoch(1), |heap| heap.defer(b"a", make));
    assert_eq!(calls.load(SeqCst), 0);
    assert_eq!(coins(&store, "a"), Some(7));
    store.commit(Epoch(1)).unwrap();
    assert_eq!((coins(&store, "a"), calls.load(SeqCst)), (Some(7), 2));
    assert_eq!(Arc::strong_count(&calls), 1, "the closure is released");
}

#[test]
fn a_record_of_several_mib_and_the_longest_keys_are_saved() {
    let disk = SimDisk::default();
    let (store, note) = (open(&disk), Note("x".repeat(5 << 20)));
    let keys: Vec<_> = (0..9).map(|byte| vec![byte; 65_535]).chain([vec![]]).collect();
    store.capture(|heap| keys.iter().for_each(|key| assert!(heap.put(key, &Coins(u64::MAX)))));
    save(&store, "chunk", &note);
    let store = open(&disk.crash(0));
    assert!(store.get(b"chunk").unwrap() == Some(note));
    assert!(keys.iter().all(|key| store.get(key).unwrap() == Some(Coins(u64::MAX))));
}

#[test]
fn an_overlong_key_is_an_error_until_it_is_deleted() {
    let (store, key) = (open(&SimDisk::default()), vec![b'k'; 65_536]);
    assert!(!store.capture(|heap| heap.put(&key, &Coins(1))));
    assert_fails(store.commit(Epoch(1)), &["test:coins", "kkk...", "65535 bytes"]);
    store.capture(|heap| heap.delete::<Coins>(&key));
    assert_eq!(save(&store, "a", &Coins(1)).records, 1);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Timer(u64, #[serde(serialize_with = "serialize_deadline")] u64);

impl Record for Timer {
    const NAME: &str = "test:timer";
    const VERSION: u16 = 1;
}

fn serialize_deadline<S: serde::Serializer>(deadline: &u64, to: S) -> Result<S::Ok, S::Error> {
    match *deadline {
        0 => Err(serde::ser::Error::custom("bad\ndate")),
        u64::MAX => panic!("bad date"),
        deadline => to.serialize_u64(deadline),
    }
}

#[test]
fn a_serializer_that_fails_or_panics_is_an_error_by_name_and_all_else_is_saved() {
    for (deadline, deferred) in [(0, false), (0, true), (u64::MAX, false), (u64::MAX, true)] {
        let (disk, mut registry) = (SimDisk::default(), registry());
        registry.register::<Timer>();
        let store = open_with(&disk, registry.clone(), options()).unwrap();
        save(&store, "alarm", &Timer(4, 8));
        store.capture(|heap| {
            heap.put(b"before", &Coins(1));
            match deferred {
                true => heap.defer(b"alarm", move || Timer(5, deadline)),
                false => assert!(!heap.put(b"alarm", &Timer(5, deadline))),
            }
            heap.put(b"after", &Coins(2));
        });
        for epoch in [1, 2] {
            assert_fails(store.commit(Epoch(epoch)), &["test:timer", "alarm", "bad date"]);
            let reopened = open_with(&disk.crash(0), registry.clone(), options()).unwrap();
            assert_eq!((coins(&reopened, "before"), coins(&reopened, "after")), (Some(1), Some(2)));
            assert_eq!(reopened.get(b"alarm").unwrap(), Some(Timer(4, 8)));
            assert_eq!(reopened.summary().save, 2, "a retry with nothing else adds no save");
        }
        assert_fails(store.get::<Timer>(b"alarm"), &["test:timer", "alarm"]);

        store.capture(|heap| heap.put(b"alarm", &Timer(5, 9)));
        assert_eq!(store.commit(Epoch(3)).unwrap().records, 1);
        assert_eq!((store.get(b"alarm").unwrap(), store.pending_bytes()), (Some(Timer(5, 9)), 0));
    }
}

#[test]
fn a_capture_or_departure_that_panics_half_way_is_never_committed() {
    for departs in [false, true] {
        let disk = SimDisk::default();
        let store = open(&disk);
        let half = |heap: &mut terrane_store::Heap| {
            heap.put(b"payer", &Coins(0));
            panic!("before the payee")
        };
        let run = || if departs { store.depart(Epoch(1), half) } else { store.capture(half) };
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
        assert_fails(store.commit(Epoch(1)), &["panicked"]);
        assert_fails(store.commit(Epoch(2)), &["panicked"]);
        assert!(names(&disk, ".segment").is_empty());
    }
}

#[test]
fn a_full_disk_loses_nothing_and_pending_bytes_do_not_grow_with_retries() {
    let disk = SimDisk::default();
    let store = open(&disk);
    disk.set_fault(Fault::From(0));
    store.capture(|heap| heap.put(b"once", &Coins(1)));
    let sizes = [1, 2, 3].map(|epoch| {
        store.capture(|heap| heap.put(b"mob", &Coins(epoch)));
        store.depart(Epoch(epoch), |heap| heap.put(b"player", &Coins(epoch)));
        assert_fails(store.commit(Epoch(epoch)), &["simulated/", ".segment", "no storage space"]);
        store.pending_bytes()
    });
    assert!(sizes[0] > 0 && sizes == [sizes[0]; 3], "{sizes:?}");
    assert_eq!(coins(&store, "once"), Some(1));

    disk.set_fault(Fault::None);
    store.commit(Epoch(4)).unwrap();
    assert_eq!(store.pending_bytes(), 0);
    let store = open(&disk.crash(0));
    assert_eq!(["once", "mob", "player"].map(|key| coins(&store, key)), [1, 3, 3].map(Some));
}

#[test]
fn captures_departures_and_loads_go_on_inside_every_disk_operation_of_a_commit() {
    let disk = SimDisk::default();
    let store = Arc::new(open(&disk));
    save(&store, "a", &Coins(1));
    store.depart(Epoch(2), |heap| heap.put(b"a", &Coins(2)));
    let (inner, busy) = (Arc::downgrade(&store), AtomicBool::new(false));
    // A lock that the commit held across the operation would deadlock here.
    disk.observe(move || {
        if !busy.swap(true, SeqCst) {
            let store = inner.upgrade().unwrap();
            store.capture(|heap| heap.put(b"captured", &Coins(3)));
            store.depart(Epoch(3), |heap| heap.put(b"departed", &Coins(4)));
            assert_eq!(coins(&store, "a"), Some(2));
            busy.store(false, SeqCst);
        }
    });
    assert_eq!(store.commit(Epoch(2)).unwrap().records, 1);
    disk.observe(|| ());
    assert_eq!(store.commit(Epoch(3)).unwrap().records, 2);
}
