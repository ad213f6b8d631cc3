//! Files that are deleted, replaced, cut short or altered while the save is open.

use std::io::Write;
use std::time::Duration;

use terrane_store::Disk;

use crate::*;

/// Alice's and Carol's records are in the older of two segments, whose name is returned.
fn two_segments() -> (SimDisk, Store, String) {
    let disk = SimDisk::default();
    let store = open(&disk);
    store.capture(|heap| heap.put(b"carol", &Coins(3)));
    save(&store, "alice", &Coins(1));
    save(&store, "bob", &Coins(2));
    let oldest = names(&disk, ".segment").remove(0);
    (disk, store, oldest)
}

fn assert_opens_whole(disk: &SimDisk) {
    let store = open(&disk.crash(0));
    assert!(store.fall_back().is_none());
    assert_eq!(["alice", "bob", "carol"].map(|key| coins(&store, key)), [1, 2, 3].map(Some));
}

#[test]
fn a_deleted_or_replaced_file_is_written_again_by_a_commit_with_no_changes() {
    for is_replaced in [false, true] {
        for ending in [".segment", ".manifest"] {
            let (disk, store, _) = two_segments();
            for name in names(&disk, ending) {
                disk.remove(&name).unwrap();
                if is_replaced {
                    disk.create(&name).unwrap().write_all(b"something else").unwrap();
                }
            }
            disk.sync_folder().unwrap();
            store.commit(Epoch(2)).unwrap();
            assert_opens_whole(&disk);
        }
    }
}

#[test]
fn a_file_that_is_cut_short_or_altered_is_read_and_written_again_from_memory() {
    let changes: [fn(&mut Vec<u8>); 3] = [Vec::clear, |it| it.truncate(20), |it| it[12] ^= 1];
    for change in changes {
        let (disk, store, oldest) = two_segments();
        store.keep_spares(1 << 20);
        disk.alter(&oldest, change);
        assert_eq!(coins(&store, "alice"), Some(1));
        (0..4).for_each(|_| _ = save(&store, "bob", &Coins(2)));
        store.compact().unwrap();
        assert_opens_whole(&disk);
    }
}

#[test]
fn a_loss_fails_every_commit_and_the_next_start_and_asks_once_for_all_that_is_in_memory() {
    let (disk, store, oldest) = two_segments();
    let whole = disk.files()[&oldest].clone();
    disk.alter(&oldest, Vec::clear);
    for (epoch, is_asked) in [(2, false), (3, true), (4, false)] {
        store.capture(|heap| {
            assert_eq!(heap.wants_everything(), is_asked);
            heap.put(b"dave", &Coins(epoch));
        });
        let outcome = store.commit(Epoch(epoch));
        assert!(outcome.as_ref().is_err_and(|error| error.is_loss()));
        assert_fails(outcome, &[&oldest, "terrane repair"]);
        store.compact().unwrap();
    }
    assert_fails(store.get::<Coins>(b"alice"), &[&oldest]);
    assert_eq!(coins(&store, "dave"), Some(4));
    assert_fails(try_open(&disk.crash(0)), &[&oldest, "nothing was changed"]);

    disk.alter(&oldest, |bytes| *bytes = whole);
    store.commit(Epoch(5)).unwrap();
    assert_opens_whole(&disk);
}

#[test]
fn an_altered_record_is_no_loss_once_it_is_written_again() {
    let (disk, store, oldest) = two_segments();
    (0..4).for_each(|_| _ = save(&store, "bob", &Coins(2)));
    disk.alter(&oldest, |bytes| bytes[12] ^= 1);
    // A merge must not carry the damage out of the commit's sight.
    store.compact().unwrap();
    assert_fails(store.commit(Epoch(2)), &["alice"]);
    save(&store, "alice", &Coins(1));
    assert_opens_whole(&disk);
}

#[test]
fn what_can_still_be_read_of_a_file_that_is_cut_short_is_written_again() {
    let disk = SimDisk::default();
    let store = open(&disk);
    store.capture(|heap| heap.put(b"alice", &Note("precious".into())));
    save(&store, "alice", &Coins(1));
    let oldest = names(&disk, ".segment").remove(0);
    disk.alter(&oldest, |bytes| _ = bytes.pop());
    assert_fails(store.commit(Epoch(2)), &[&oldest]);
    disk.alter(&oldest, Vec::clear);
    assert_eq!(store.get(b"alice").unwrap(), Some(Note("precious".into())));
}

#[test]
fn a_start_goes_back_by_no_more_than_one_save_and_a_minute_on_its_own() {
    for (later_saves, seconds) in [(2, 1), (1, 61)] {
        let disk = SimDisk::default();
        let store = open(&disk);
        save(&store, "alice", &Coins(1));
        disk.advance_clock(Duration::from_secs(seconds));
        (0..later_saves).for_each(|_| _ = save(&store, "bob", &Coins(2)));
        let damaged = altered(&disk, &names(&disk, ".segment")[1], Vec::clear);
        let before = damaged.files();
        assert_fails(try_open(&damaged), &["newest whole one is from", "terrane restore --at"]);
        assert_eq!(damaged.files(), before);
    }
}
