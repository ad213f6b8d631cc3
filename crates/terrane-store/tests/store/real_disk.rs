//! Real files and real threads.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::*;

#[test]
fn a_folder_is_locked_while_it_is_open() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("shard/save");
    let open = || Store::open(&folder, registry(), Options::default());
    let store = open().unwrap();
    save(&store, "a", &Coins(1));
    assert_fails(open(), &[folder.to_str().unwrap(), "in use"]);
    drop(store);
    assert_eq!(coins(&open().unwrap(), "a"), Some(1));
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error_that_names_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let folder = file.path().join("save");
    let opened = Store::open(&folder, registry(), options());
    assert_fails(opened, &["cannot write to", folder.to_str().unwrap()]);
}

#[test]
fn a_segment_cut_short_is_an_error_for_a_live_load_and_a_fall_back_at_start_up() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder, registry(), options()).unwrap();
    save(&store, "alice", &Coins(1));
    save(&store, "alice", &Coins(2));
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let newest = paths.filter(|path| path.extension() == Some("segment".as_ref())).max().unwrap();
    fs::write(&newest, []).unwrap();
    assert_fails(store.get::<Coins>(b"alice"), &[newest.to_str().unwrap(), "alice"]);
    drop(store);
    assert_eq!(coins(&Store::open(&folder, registry(), options()).unwrap(), "alice"), Some(1));
}

#[test]
fn a_record_of_over_128_mib_is_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    let note = Note("x".repeat(33 << 22));
    save(&Store::open(&folder, registry(), options()).unwrap(), "hoard", &note);
    let store = Store::open(&folder, registry(), options()).unwrap();
    assert!(store.get(b"hoard").unwrap() == Some(note));
}

#[test]
fn a_folder_that_is_deleted_while_it_is_open_is_written_again_and_locked() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("save");
    let open = || Store::open(&folder, registry(), options());
    let store = open().unwrap();
    save(&store, "alice", &Coins(1));
    fs::remove_dir_all(&folder).unwrap();
    store.commit(Epoch(2)).unwrap();
    assert_fails(open(), &["in use"]);
    drop(store);
    assert_eq!(coins(&open().unwrap(), "alice"), Some(1));
}

#[test]
fn loads_stay_whole_and_fresh_beside_commits_freezes_and_background_compaction() {
    const ROUNDS: u64 = 60;
    let (folder, mut options) = (tempfile::tempdir().unwrap(), frugal_options());
    (options.parallel, options.background_compaction) = (true, true);
    let store = Store::open(&folder, registry(), options).unwrap();
    let depart = |round| {
        store.depart(Epoch(round), |heap| {
            (0..=255).for_each(|key| heap.defer(&[key], move || Coins(round)));
        });
    };
    let listing = || {
        let entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
        let sizes = entries.map(|entry| (entry.file_name(), entry.metadata().unwrap().len()));
        sizes.collect::<std::collections::BTreeMap<_, _>>()
    };
    let departed = AtomicU64::new(1);
    depart(1);
    std::thread::scope(|scope| {
        let saver = scope.spawn(|| {
            for round in 2..=ROUNDS {
                depart(round);
                departed.store(round, SeqCst);
                store.commit(Epoch(round)).unwrap();
                if round % 7 == 0 {
                    store.freeze();
                    let frozen = listing();
                    store.compact().unwrap();
                    assert_eq!(listing(), frozen);
                    store.thaw();
                }
            }
        });
        while !saver.is_finished() {
            let at_least = departed.load(SeqCst);
            let records = store.scan::<Coins>(&[]).unwrap();
            let Coins(round) = records[0].1;
            assert!(round >= at_least && records.len() == 256);
            assert!(records.iter().all(|(_, coins)| coins.0 == round));
        }
    });
    let deadline = Instant::now() + Duration::from_secs(120);
    while store.summary().segments > 5 {
        assert!(Instant::now() < deadline, "compaction never caught up");
        std::thread::yield_now();
    }
    assert!(store.load_all::<Coins>().unwrap().iter().all(|(_, coins)| coins.0 == ROUNDS));
}
