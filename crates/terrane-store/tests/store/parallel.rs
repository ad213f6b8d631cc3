//! Saves and loads that are large enough to be shared between threads.

use std::collections::BTreeMap;

use crate::*;

type Notes = BTreeMap<Vec<u8>, Note>;

fn open_on_threads(disk: &SimDisk, parallel: bool) -> Store {
    let mut options = options();
    options.parallel = parallel;
    open_with(disk, registry(), options).unwrap()
}

/// The keys differ only after their first 16 bytes, and their order is not that of their numbers.
fn key(number: usize) -> Vec<u8> {
    format!("a long common beginning {number}").into_bytes()
}

fn note(text: &str, number: usize) -> Note {
    Note(format!("{text} {number:0100}"))
}

/// In batches of several pieces, however many cores there are.
fn load_on_two_threads(store: &Store) -> Result<Vec<(Vec<u8>, Note)>> {
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| store.load_all())
}

#[track_caller]
fn assert_holds(store: &Store, expected: &Notes) {
    let loaded = load_on_two_threads(store).unwrap();
    assert_eq!(loaded.len(), expected.len());
    assert!(loaded.iter().map(|(key, note)| (key, note)).eq(expected));
}

#[test]
fn a_large_commit_has_the_same_winners_and_bytes_on_many_threads_as_on_one() {
    let every = |step| (0..20_000).step_by(step);
    let mut expected = Notes::from_iter(every(2).map(|at| (key(at), note("departed", at))));
    every(3).for_each(|at| _ = expected.remove(&key(at)));
    expected.extend(every(5).map(|at| (key(at), note("early", at))));
    expected.extend(every(7).map(|at| (key(at), note("late", at))));

    let [alone, shared] = [false, true].map(|parallel| {
        let disk = SimDisk::default();
        let store = open_on_threads(&disk, parallel);
        store.capture(|heap| {
            every(5).for_each(|at| assert!(heap.put(&key(at), &note("early", at))));
            every(6).for_each(|at| heap.delete::<Note>(&key(at)));
            every(7).for_each(|at| heap.defer(&key(at), move || note("late", at)));
            store.capture(|other| {
                every(3).for_each(|at| other.delete::<Note>(&key(at)));
                every(4).for_each(|at| assert!(other.put(&key(at), &Coins(1))));
            });
        });
        store.depart(Epoch(1), |heap| {
            every(2).for_each(|at| assert!(heap.put(&key(at), &note("departed", at))));
        });
        store.commit(Epoch(1)).unwrap();
        assert_holds(&store, &expected);
        assert_eq!(store.load_all::<Coins>().unwrap().len(), every(4).len());
        disk.files()
    });
    assert!(alone == shared);
}

#[test]
fn a_load_in_pieces_sees_every_segment_tombstone_and_pending_change() {
    let store = open_on_threads(&SimDisk::default(), true);
    let mut expected = Notes::new();
    let mut change = |heap: &mut terrane_store::Heap, text, numbers: Vec<usize>| {
        for at in numbers {
            match text {
                Some(text) => {
                    heap.put(&key(at), &note(text, at));
                    expected.insert(key(at), note(text, at));
                }
                None => {
                    heap.delete::<Note>(&key(at));
                    expected.remove(&key(at));
                }
            }
        }
    };
    // The largest segment, which gives the cuts, has neither the first key nor the last.
    let every = |step| Vec::from_iter((0..100_000).step_by(step));
    let commits = [
        (Some("oldest"), every(9)),
        (Some("largest"), Vec::from_iter(10_000..90_000)),
        (None, every(3)),
        (Some("newest"), every(5)),
    ];
    for (text, numbers) in commits {
        store.capture(|heap| change(heap, text, numbers));
        store.commit(Epoch(1)).unwrap();
    }
    store.depart(Epoch(2), |heap| change(heap, Some("pending"), every(101)));
    store.depart(Epoch(2), |heap| change(heap, None, every(103)));

    assert_eq!(store.summary().segments, 4);
    assert_holds(&store, &expected);
}

#[test]
fn records_larger_than_a_piece_are_each_loaded_once() {
    for count in [1, 2, 5] {
        let store = open_on_threads(&SimDisk::default(), true);
        let notes = Notes::from_iter((0..count).map(|at| (key(at), Note("x".repeat(1 << 20)))));
        store.capture(|heap| notes.iter().for_each(|(key, note)| assert!(heap.put(key, note))));
        store.commit(Epoch(1)).unwrap();
        assert_holds(&store, &notes);
    }
}

#[test]
fn a_corrupt_record_in_any_piece_fails_the_load() {
    let disk = SimDisk::default();
    let store = open(&disk);
    let fill = |at| store.capture(|heap| assert!(heap.put(&key(at), &note("saved", at))));
    (10_000..60_000).for_each(fill);
    store.commit(Epoch(1)).unwrap();
    // Start-up checks only the latest segment.
    save(&store, "alice", &Coins(1));
    let file = names(&disk, ".segment").remove(0);

    for number in [10_000, 30_000, 59_999] {
        let Note(text) = note("saved", number);
        let damaged = altered(&disk, &file, |bytes| {
            let at = bytes.windows(text.len()).position(|it| it == text.as_bytes()).unwrap();
            bytes[at] ^= 1;
        });
        let loaded = load_on_two_threads(&open_on_threads(&damaged, true));
        assert_fails(loaded, &[&file, "test:note", "checksum"]);
    }
}
