//! The operator's tools, on real folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use terrane_store::tools::{Files, Filter, ServerFiles, Tools, format_time};

use crate::*;

/// A backup has the settings and the plugins, and a restore takes both.
struct Beside;

impl ServerFiles for Beside {
    fn names(&self) -> Vec<&str> {
        vec!["terrane.toml", "plugins"]
    }

    fn gather(&self, folder: &Path) -> Files {
        let mut files = Files::default();
        self.names().into_iter().for_each(|name| files.add(folder, name));
        files
    }

    fn to_restore(&self, backup: &Path, _: &Path, _: bool) -> Files {
        self.gather(backup)
    }
}

pub(crate) fn tools() -> Tools<'static> {
    Tools {
        registry: registry(),
        server_files: &Beside,
        identity: &[],
        read_worlds: None,
        progress: &|_| (),
    }
}

pub(crate) fn open_shard(shard: &Path) -> Store {
    Store::open(shard.join("save"), registry(), options()).unwrap()
}

/// A shard in which Alice's note is in the older of two segments.
pub(crate) fn shard() -> (tempfile::TempDir, PathBuf) {
    let parent = tempfile::tempdir().unwrap();
    let shard = parent.path().join("shard");
    let store = open_shard(&shard);
    save(&store, "alice", &Note("precious".into()));
    save(&store, "bob", &Coins(1));
    fs::write(shard.join("terrane.toml"), "first").unwrap();
    (parent, shard)
}

pub(crate) fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.flat_map(read).collect()
}

/// Flips a bit in Alice's note.
pub(crate) fn rot(shard: &Path) {
    for (path, mut bytes) in files(&shard.join("save")) {
        if let Some(at) = bytes.windows(8).position(|it| it == b"precious") {
            bytes[at] ^= 1;
            fs::write(path, bytes).unwrap();
        }
    }
}

fn inspect(tools: &Tools<'_>, shard: &Path, filter: &Filter) -> (Vec<String>, Result<()>) {
    let mut out = Vec::new();
    let outcome = tools.inspect(shard, filter, &mut out);
    (String::from_utf8(out).unwrap().lines().map(String::from).collect(), outcome)
}

#[test]
fn a_restore_brings_back_save_and_settings_and_what_it_sets_aside_undoes_it() {
    for name in ["backup", "new/backup.tar.zst"] {
        let (parent, shard) = shard();
        let (backup, store) = (parent.path().join(name), open_shard(&shard));
        tools().back_up(&shard, &backup).unwrap();
        save(&store, "bob", &Coins(2));
        fs::write(shard.join("terrane.toml"), "second").unwrap();
        let before = files(&shard);
        assert_fails(tools().restore_from(&shard, &backup), &["in use"]);
        assert_eq!(files(&shard), before);
        drop(store);

        let state = || {
            let settings = fs::read_to_string(shard.join("terrane.toml")).unwrap();
            (coins(&open_shard(&shard), "bob"), settings)
        };
        let aside = tools().restore_from(&shard, &backup).unwrap().set_aside.unwrap();
        assert_eq!(state(), (Some(1), "first".into()));
        tools().restore_from(&shard, &aside).unwrap();
        assert_eq!(state(), (Some(2), "second".into()));
    }
}

#[test]
fn a_backup_copies_only_what_is_new_or_has_rotted_there() {
    let (parent, shard) = shard();
    let backup = parent.path().join("backup");
    let back_up = || tools().back_up(&shard, &backup).unwrap().bytes;
    assert!(back_up() > 0);
    let first = files(&backup);
    assert_eq!((back_up(), files(&backup)), (0, first));
    let added = save(&open_shard(&shard), "bob", &Coins(2)).bytes;
    assert_eq!(back_up(), added);
    rot(&backup);
    assert!(back_up() > 0);
    assert_eq!(tools().verify(&backup).unwrap().1.count, 0);
}

#[test]
fn a_restore_from_a_damaged_source_is_refused_and_changes_nothing() {
    let ((_parent, damaged), (_other, whole)) = (shard(), shard());
    rot(&damaged);
    let before = files(&whole);
    assert_fails(tools().restore_from(&whole, &damaged), &["damaged", "alice"]);
    assert_eq!(files(&whole), before);
}

#[test]
fn a_backup_never_lands_on_a_world_even_one_that_began_as_a_backup() {
    let ((parent, shard), (_other, world)) = (shard(), shard());
    let played_on = parent.path().join("backup");
    tools().back_up(&shard, &played_on).unwrap();
    drop(open_shard(&played_on));
    for to in [&shard, &world, &played_on] {
        assert_fails(tools().back_up(&shard, to), &["holds a world"]);
    }
    assert_fails(tools().back_up(&shard, &parent.path().join("a.zip")), &[".tar.zst"]);
}

#[test]
fn an_archive_that_is_cut_or_has_a_flipped_bit_never_restores_anything_else() {
    let (parent, shard) = shard();
    let (archive, target) = (parent.path().join("a.tar.zst"), parent.path().join("target"));
    tools().back_up(&shard, &archive).unwrap();
    let whole = fs::read(&archive).unwrap();
    for at in (0..whole.len()).rev().step_by(3) {
        fs::write(&archive, &whole[..at]).unwrap();
        assert_fails(tools().restore_from(&target, &archive), &["a.tar.zst"]);
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        fs::write(&archive, flipped).unwrap();
        // Some bits of a compressed stream mean nothing.
        if tools().restore_from(&target, &archive).is_ok() {
            assert_eq!(fs::read(target.join("terrane.toml")).unwrap(), b"first");
            assert_eq!(tools().verify(&target).unwrap().1.count, 0);
            fs::remove_dir_all(&target).unwrap();
        }
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 2);
    }
}

#[test]
fn archive_entries_cannot_leave_the_folder() {
    let parent = tempfile::tempdir().unwrap();
    let (archive, outside) = (parent.path().join("a.tar"), parent.path().join("outside"));
    for (name, kind, problem) in [
        ("../outside", tar::EntryType::Regular, "leads out"),
        ("save/../../outside", tar::EntryType::Regular, "leads out"),
        ("/", tar::EntryType::Directory, "leads out"),
        ("terrane.toml", tar::EntryType::Symlink, "not a plain file"),
        ("save/000000000001.segment", tar::EntryType::Link, "not a plain file"),
        ("save", tar::EntryType::Symlink, "no save folder"),
    ] {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_link_name("../outside").unwrap();
        header.set_size(0);
        header.set_cksum();
        fs::write(&archive, header.as_bytes()).unwrap();
        assert_fails(tools().restore_from(&parent.path().join("shard"), &archive), &[problem]);
        assert!(!outside.exists() && fs::read_dir(&parent).unwrap().count() == 1);
    }
}

#[test]
fn a_time_picks_the_newest_save_at_or_before_it_and_later_saves_stay() {
    let (disk, shard) = (SimDisk::default(), tempfile::tempdir().unwrap());
    let store = open(&disk);
    for minute in 1..=3 {
        disk.advance_clock(std::time::Duration::from_mins(1));
        save(&store, "bob", &Coins(minute));
    }
    let (shard, folder) = (shard.path(), shard.path().join("save"));
    fs::create_dir(&folder).unwrap();
    disk.files().iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    let second = |count| SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(count);

    let times = [60, 120, 180].map(|it| format_time(second(it))).join(", ");
    assert_fails(tools().restore_at(shard, second(59)), &[&times]);
    for (time, expected) in [(119, 1), (120, 2), (60, 1), (1000, 3)] {
        tools().restore_at(shard, second(time)).unwrap();
        assert_eq!(coins(&open_shard(shard), "bob"), Some(expected));
    }
}

#[test]
fn inspect_shows_known_types_as_json_and_others_as_hex() {
    let (_parent, shard) = shard();
    let mut tools = tools();
    tools.registry = Registry::new();
    tools.registry.register::<Coins>();
    let bob = r#"{"type":"test:coins","key":"626f62","version":1,"value":1}"#;
    let alice = r#"{"type":"test:note","key":"616c696365","version":1,"hex":"0870726563696f7573"}"#;
    let of_type = |name: &str| Filter { types: vec![name.into()], ..Filter::default() };
    assert_eq!(inspect(&tools, &shard, &Filter::default()).0, [bob, alice]);
    assert_eq!(inspect(&tools, &shard, &of_type("note")).0, [alice]);
    let by_key = Filter { key_prefix: b"b".into(), ..Filter::default() };
    assert_eq!(inspect(&tools, &shard, &by_key).0, [bob]);
    assert_fails(inspect(&tools, &shard, &of_type("nope")).1, &["nope", "test:coins, test:note"]);

    rot(&shard);
    let (lines, outcome) = inspect(&tools, &shard, &Filter::default());
    assert!(lines[1].contains("fails its checksum") && lines[1].contains("0871726563696f7573"));
    assert_fails(outcome, &["1 of these records"]);
}

#[test]
fn repair_takes_a_corrupt_record_from_a_backup_or_drops_it_and_keeps_later_changes() {
    for has_backup in [true, false] {
        let (parent, shard) = shard();
        let backup = parent.path().join("backup.tar.zst");
        tools().back_up(&shard, &backup).unwrap();
        save(&open_shard(&shard), "bob", &Coins(2));
        assert!(tools().repair(&shard, None, true).unwrap().is_none());
        rot(&shard);
        let before = files(&shard);
        assert_fails(tools().repair(&shard, None, false), &["no whole copy", "alice"]);
        assert_eq!(files(&shard), before);

        let repaired = tools().repair(&shard, has_backup.then_some(&backup), true);
        let (written, mended) = repaired.unwrap().unwrap();
        assert_eq!((mended.len(), mended[0].is_replaced), (1, has_backup));
        assert_eq!(tools().verify(&shard).unwrap().1.count, 0);
        assert_eq!(tools().verify(&written.set_aside.unwrap()).unwrap().1.count, 1);
        let store = open_shard(&shard);
        assert_eq!(store.get(b"alice").unwrap(), has_backup.then(|| Note("precious".into())));
        assert_eq!(coins(&store, "bob"), Some(2));
    }
}
