//! The tools over the simulated disk: beside a server, under faults and through power cuts.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use terrane_sync::Epoch;

use super::{Destination, Snapshot};
use crate::sim::{Fault, SimDisk};
use crate::{Options, Record, Registry, Result, Retention, Store};

#[derive(Serialize, Deserialize)]
struct Coins(u64);

impl Record for Coins {
    const NAME: &str = "test:coins";
    const VERSION: u16 = 1;
}

/// Without threads, and keeping as few saves as it can.
fn open(disk: &SimDisk) -> Result<Store> {
    let mut registry = Registry::new();
    registry.register::<Coins>();
    let retention = Retention { recent: 0, thins_out: false, hourly: 0, daily: 0, max_bytes: 0 };
    let options = Options { parallel: false, background_compaction: false, retention };
    Store::open_on(Arc::new(disk.clone()), registry, options)
}

/// Each round leaves one more record.
fn play(store: &Store, rounds: u64) {
    for _ in 0..rounds {
        let round = store.summary().save + 1;
        store.capture(|heap| heap.put(&round.to_be_bytes(), &Coins(round)));
        store.commit(Epoch(round)).unwrap();
        store.compact().unwrap();
    }
}

fn world(rounds: u64) -> SimDisk {
    let disk = SimDisk::default();
    play(&open(&disk).unwrap(), rounds);
    disk
}

/// The round that a server would start from, or `None` if it would refuse to start.
fn round(disk: &SimDisk) -> Option<u64> {
    let store = open(&SimDisk::with_files(disk.files())).ok()?;
    assert!(store.fall_back().is_none());
    assert_eq!(store.load_all::<Coins>().unwrap().len() as u64, store.summary().save);
    Some(store.summary().save)
}

fn verify(disk: &SimDisk) -> Result<Snapshot> {
    let snapshot = Snapshot::open(disk, None)?;
    snapshot.require_as_written(&|_| ()).map(|_| snapshot)
}

fn back_up(from: &SimDisk, to: &SimDisk) -> Result<()> {
    let (snapshot, mut destination) = (verify(from)?, Destination::for_backup(to)?);
    let (manifest, _) = destination.copy(&snapshot, &|_| ())?;
    destination.install(manifest)?;
    destination.keep_by_retention()
}

fn restore(from: &SimDisk, to: &SimDisk) -> Result<()> {
    let (snapshot, mut destination) = (verify(from)?, Destination::lock(to)?);
    let (manifest, _) = destination.copy(&snapshot, &|_| ())?;
    destination.install(manifest)?;
    destination.keep_only_newest()
}

/// What power cuts before each operation of `work`, and each lasting fault, leave of `disk`.
fn interruptions(disk: &SimDisk, work: impl Fn(&SimDisk) -> Result<()>) -> Vec<SimDisk> {
    let (healthy, left) = (disk.crash(0), Arc::new(Mutex::new(Vec::new())));
    let (observed, collected) = (healthy.clone(), left.clone());
    healthy.observe(move || {
        let seeds = (0..20).map(|seed| observed.operations() * 20 + seed);
        collected.lock().unwrap().extend(seeds.map(|seed| observed.crash(seed)));
    });
    work(&healthy).unwrap();
    let mut left = std::mem::take(&mut *left.lock().unwrap());
    for fault in (0..healthy.operations()).flat_map(|at| [Fault::Once(at), Fault::From(at)]) {
        let failing = disk.crash(0);
        failing.set_fault(fault);
        let _ = work(&failing);
        left.push(failing.crash(1));
    }
    left
}

#[test]
fn any_flipped_bit_or_cut_in_any_file_of_the_newest_save_fails_the_check() {
    let disk = world(6);
    let store = open(&disk).unwrap();
    store.capture(|heap| heap.delete::<Coins>(&1u64.to_be_bytes()));
    store.commit(Epoch(7)).unwrap();
    let snapshot = verify(&disk).unwrap();
    let segments = snapshot.segments.iter().map(|it| format!("{:012}.segment", it.id.number));
    let files = disk.files();
    let manifest = files.keys().rfind(|name| name.ends_with(".manifest")).cloned();
    assert!(snapshot.segments.len() > 2);
    for name in segments.chain(manifest) {
        for bit in 0..files[&name].len() * 8 {
            let (mut flipped, mut cut) = (files.clone(), files.clone());
            flipped.get_mut(&name).unwrap()[bit / 8] ^= 1 << (bit % 8);
            cut.get_mut(&name).unwrap().truncate(bit / 8);
            for files in [flipped, cut] {
                let error = verify(&SimDisk::with_files(files)).err().expect("damage");
                assert!(error.to_string().contains(&name), "bit {bit} of {name}: {error}");
            }
        }
    }
}

#[test]
fn a_backup_is_whole_when_the_server_replaces_every_file_before_any_of_its_reads() {
    let quiet = world(3);
    let before = quiet.operations();
    back_up(&quiet, &SimDisk::default()).unwrap();
    for at in 0..quiet.operations() - before {
        let disk = world(3);
        let (store, reads) = (open(&disk).unwrap(), AtomicU64::new(0));
        let first_files = disk.files();
        disk.observe(move || {
            if reads.fetch_add(1, SeqCst) == at {
                play(&store, 30);
            }
        });
        let backup = SimDisk::default();
        back_up(&disk, &backup).unwrap();
        assert!(first_files.keys().all(|name| !disk.files().contains_key(name)));
        assert!(matches!(round(&backup), Some(3 | 33)), "at read {at}");
    }
}

#[test]
fn an_interrupted_backup_leaves_the_earlier_one_and_the_next_one_succeeds() {
    let (source, backup) = (world(2), SimDisk::default());
    back_up(&source, &backup).unwrap();
    play(&open(&source).unwrap(), 5);
    for left in interruptions(&backup, |to| back_up(&source, to)) {
        verify(&left).unwrap();
        assert!(matches!(round(&left), Some(2 | 7)));
        back_up(&source, &left).unwrap();
        assert_eq!(round(&left.crash(0)), Some(7));
    }
}

#[test]
fn an_interrupted_first_backup_never_looks_whole() {
    let source = world(6);
    for left in interruptions(&SimDisk::default(), |to| back_up(&source, to)) {
        assert_eq!(verify(&left).is_ok(), round(&left) == Some(6));
        back_up(&source, &left).unwrap();
        assert_eq!(round(&left), Some(6));
    }
}

#[test]
fn an_interrupted_restore_leaves_the_old_world_or_the_new_and_never_a_blank_one() {
    let (backup, mut damaged) = (world(6), world(9).files());
    damaged.values_mut().for_each(Vec::clear);
    for (shard, before) in [(world(9), Some(9)), (SimDisk::with_files(damaged), None)] {
        let left = interruptions(&shard, |to| restore(&backup, to));
        assert!(left.iter().map(round).all(|round| round == before || round == Some(6)));
    }
    for left in interruptions(&SimDisk::default(), |to| restore(&backup, to)) {
        assert!(left.files().is_empty() || matches!(round(&left), None | Some(6)));
    }
}

#[test]
fn a_backup_folder_stays_bounded_and_follows_a_world_that_was_wound_back() {
    let (source, backup) = (world(40), SimDisk::default());
    let wound_back = SimDisk::default();
    for disk in [&source, &wound_back] {
        let store = open(disk).unwrap();
        for _ in 0..20 {
            play(&store, 1);
            back_up(disk, &backup).unwrap();
            assert_eq!(round(&backup), Some(store.summary().save));
        }
    }
    let kept = super::snapshot::kept_saves(&backup).unwrap();
    let kept: Vec<_> = kept.iter().map(|kept| kept.save).collect();
    assert_eq!(kept, [14, 15, 16, 17, 18, 19, 20, 41]);
}
