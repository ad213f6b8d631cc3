//! Earlier saves: how they thin out with age, and how they give way on a small disk.

use std::time::{Duration, SystemTime};

use terrane_store::Disk;

use crate::*;

/// Rewrites a world of about 100 kB.
fn rewrite(store: &Store, round: u64) -> Result<CommitStats> {
    let note = Note(format!("{round:1000}"));
    store.capture(|heap| (0..100u8).for_each(|key| _ = heap.put(&[key], &note)));
    store.commit(Epoch(round))
}

/// The times of the kept saves in seconds, oldest first.
fn kept_times(disk: &SimDisk) -> Vec<u64> {
    let shard = tempfile::tempdir().unwrap();
    let folder = shard.path().join("save");
    std::fs::create_dir(&folder).unwrap();
    for (name, bytes) in disk.files().iter().filter(|(name, _)| name.ends_with(".manifest")) {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    let saves = tools::tools().kept_saves(shard.path()).unwrap().into_iter();
    saves.map(|it| it.saved_at.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs()).collect()
}

/// Saves for a day: every 150 s, and every 5 s in the last 70 minutes.
fn play_a_day(options: Options) -> Vec<u64> {
    let disk = SimDisk::default();
    let store = open_with(&disk, registry(), options).unwrap();
    for (count, seconds) in [(560, 150), (840, 5)] {
        for value in 0..count {
            disk.advance_clock(Duration::from_secs(seconds));
            save(&store, "a", &Coins(value));
            store.compact().unwrap();
        }
    }
    kept_times(&disk)
}

#[test]
fn saves_thin_out_to_a_minute_apart_in_the_last_hour_and_ten_in_the_last_day() {
    let times = play_a_day(options());
    let now = *times.last().unwrap();
    assert!(now - times[0] >= 86_400 && times.len() < 500, "{times:?}");
    for pair in times.windows(2) {
        let longest = match now - pair[1] {
            ..=120 => 5,
            121..=3600 => 60,
            3601..=86_400 => 600,
            _ => continue,
        };
        assert!(pair[1] - pair[0] <= longest, "{pair:?} at {now}");
    }
}

#[test]
fn under_a_tight_limit_saves_of_all_ages_stay() {
    let mut options = options();
    options.retention.max_bytes = 10_000;
    let times = play_a_day(options);
    let now = *times.last().unwrap();
    assert!(times.len() < 100, "{times:?}");
    for ages in [1..60, 60..600, 600..3600, 3600..21_600, 21_600..90_000] {
        assert!(times.iter().any(|time| ages.contains(&(now - time))), "{ages:?} in {times:?}");
    }
}

#[test]
fn on_a_disk_of_seven_times_the_world_every_save_works_whether_or_not_compaction_keeps_up() {
    for keeps_up in [true, false] {
        let disk = SimDisk::default();
        disk.set_capacity(750_000);
        let store = open(&disk);
        for round in 1..=60 {
            disk.advance_clock(Duration::from_secs(5));
            rewrite(&store, round).unwrap();
            if keeps_up {
                store.compact().unwrap();
            }
        }
        assert_eq!(open(&disk.crash(0)).get(&[7]).unwrap(), Some(Note(format!("{:1000}", 60))));
    }
}

#[test]
fn earlier_saves_leave_room_for_others_and_give_way_when_others_fill_the_disk() {
    let disk = SimDisk::default();
    disk.set_capacity(3_000_000);
    let store = open(&disk);
    for round in 1..=60 {
        disk.advance_clock(Duration::from_secs(5));
        rewrite(&store, round).unwrap();
        store.compact().unwrap();
        assert!(disk.free_bytes().unwrap() > 1_000_000);
    }
    assert!(kept_times(&disk).len() > 6);

    let fill = |name| disk.create(name).unwrap().write_all(&vec![0; 3_000_000]).unwrap_err();
    fill("other");
    store.freeze();
    let frozen = names(&disk, ".manifest");
    assert_fails(rewrite(&store, 61), &["no storage space"]);
    assert_eq!(names(&disk, ".manifest"), frozen);
    store.thaw();
    fill("another");
    rewrite(&store, 62).unwrap();
    assert_eq!(open(&disk.crash(0)).get(&[7]).unwrap(), Some(Note(format!("{:1000}", 62))));
}
