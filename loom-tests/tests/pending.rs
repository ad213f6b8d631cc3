//! The store's pending table: a load races a departure, a stage and a commit, over a disk in
//! memory.

#![cfg(loom)]

use std::sync::Arc;

use loom::thread::{Builder, JoinHandle};
use terrane_store::sim::{Fault, SimDisk};
use terrane_store::{Options, Record, Registry, Store};
use terrane_sync::Epoch;

#[derive(serde::Serialize, serde::Deserialize)]
struct Coins(u8);

impl Record for Coins {
    const NAME: &str = "coins";
    const VERSION: u16 = 1;
}

#[test]
fn a_load_finds_a_departure_while_a_commit_moves_it_to_disk() {
    for load in [get, scan] {
        model(move || {
            let store = open(&SimDisk::default());
            depart(&store, 1, 10);
            let saver = spawn(&store, |store| store.commit(Epoch(1)).unwrap());
            assert_eq!(load(&store), Some(10));
            saver.join().unwrap();
            assert_eq!(store.pending_bytes(), 0);
        });
    }
}

#[test]
fn a_departure_during_a_commit_waits_for_the_next_and_loads_never_go_back() {
    for fault in [Fault::None, Fault::From(0)] {
        model(move || {
            let disk = SimDisk::default();
            let store = open(&disk);
            depart(&store, 1, 10);
            disk.set_fault(fault);
            let saver = spawn(&store, |store| store.commit(Epoch(1)).is_ok());
            let region = spawn(&store, |store| depart(store, 2, 20));
            let seen = (get(&store), scan(&store));
            assert!(Some(10) <= seen.0 && seen.0 <= seen.1, "{seen:?}");
            region.join().unwrap();
            let saved = saver.join().unwrap();
            assert_eq!(get(&store), Some(20));
            assert_eq!(get(&open(&disk.crash(0))), saved.then_some(10));

            disk.set_fault(Fault::None);
            store.commit(Epoch(2)).unwrap();
            assert_eq!(get(&open(&disk.crash(0))), Some(20));
            assert_eq!(store.pending_bytes(), 0);
        });
    }
}

#[test]
fn a_stage_beats_the_departure_before_it_and_not_the_one_that_races_it() {
    model(|| {
        let disk = SimDisk::default();
        let store = open(&disk);
        depart(&store, 1, 10);
        store.capture(|heap| heap.put(b"alice", &Coins(20)));
        let saver = spawn(&store, |store| {
            store.stage(Epoch(1)).unwrap();
            assert!(get(store) >= Some(20));
            store.commit(Epoch(1)).unwrap();
        });
        let region = spawn(&store, |store| depart(store, 2, 30));
        let seen = (get(&store), scan(&store));
        assert!(Some(10) <= seen.0 && seen.0 <= seen.1, "{seen:?}");
        region.join().unwrap();
        saver.join().unwrap();
        assert_eq!(get(&store), Some(30));
        assert_eq!(get(&open(&disk.crash(0))), Some(20));

        store.commit(Epoch(2)).unwrap();
        assert_eq!(store.pending_bytes(), 0);
    });
}

#[test]
fn a_commit_that_races_a_compaction_is_kept() {
    model(|| {
        let (disk, store) = worth_compacting();
        let compactor = spawn(&store, |store| store.compact().unwrap());
        depart(&store, 5, 50);
        store.commit(Epoch(5)).unwrap();
        assert_eq!(get(&store), Some(50));
        compactor.join().unwrap();
        assert!(store.summary().segments <= 2);
        assert_eq!(get(&open(&disk.crash(0))), Some(50));
    });
}

#[test]
fn no_file_changes_once_a_freeze_that_races_a_compaction_has_returned() {
    model(|| {
        let (disk, store) = worth_compacting();
        let compactor = spawn(&store, |store| store.compact().unwrap());
        store.freeze();
        let frozen = disk.files();
        compactor.join().unwrap();
        assert!(disk.files() == frozen);
    });
}

/// The store needs more stack than loom gives by default.
const STACK: usize = 1 << 17;

fn model(test: impl Fn() + Copy + Send + Sync + 'static) {
    loom_tests::model(move || {
        Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap()
    });
}

fn spawn<T: Send + 'static>(store: &Arc<Store>, work: fn(&Store) -> T) -> JoinHandle<T> {
    let store = store.clone();
    Builder::new().stack_size(STACK).spawn(move || work(&store)).unwrap()
}

fn open(disk: &SimDisk) -> Arc<Store> {
    let (mut registry, mut options) = (Registry::new(), Options::default());
    registry.register::<Coins>();
    (options.parallel, options.background_compaction) = (false, false);
    Arc::new(Store::open_on(Arc::new(disk.clone()), registry, options).unwrap())
}

fn worth_compacting() -> (SimDisk, Arc<Store>) {
    let disk = SimDisk::default();
    let store = open(&disk);
    for epoch in 1..=4 {
        depart(&store, epoch, 10);
        store.commit(Epoch(epoch)).unwrap();
    }
    (disk, store)
}

fn depart(store: &Store, epoch: u64, coins: u8) {
    store.depart(Epoch(epoch), |heap| heap.put(b"alice", &Coins(coins)));
}

fn get(store: &Store) -> Option<u8> {
    store.get(b"alice").unwrap().map(|Coins(coins)| coins)
}

fn scan(store: &Store) -> Option<u8> {
    store.scan(b"a").unwrap().pop().map(|(_, Coins(coins))| coins)
}
