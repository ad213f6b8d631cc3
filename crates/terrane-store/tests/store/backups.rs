//! What a backup holds and refuses, and backups of a damaged save.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use terrane_store::tools::Tools;

use crate::tools::{files, open_shard, rot, shard, tools};
use crate::*;

const KINDS: [&str; 2] = ["backup", "backup.tar.zst"];

fn write(path: &Path, text: &str, mode: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn note_of(shard: &Path) -> Result<Option<Note>> {
    open_shard(shard).get(b"alice")
}

fn oldest_segment(shard: &Path) -> std::path::PathBuf {
    files(shard).into_keys().find(|path| path.extension() == Some("segment".as_ref())).unwrap()
}

#[test]
fn folders_come_back_with_their_modes_and_what_links_led_to_but_nothing_that_a_plugin_links_to() {
    for kind in KINDS {
        let (parent, shard) = shard();
        let [backup, private, restored] = [kind, "private", "new"].map(|it| parent.path().join(it));
        write(&shard.join("plugins/shop/config.toml"), "key", 0o600);
        write(&shard.join("plugins/gone.luau"), "gone", 0o644);
        write(&private.join("linked.luau"), "code", 0o644);
        for folder in [&private, &shard] {
            fs::set_permissions(folder, Permissions::from_mode(0o700)).unwrap();
        }
        symlink(private.join("linked.luau"), shard.join("plugins/linked.luau")).unwrap();
        symlink(&private, shard.join("plugins/shop/out")).unwrap();
        symlink(".", shard.join("plugins/shop/round")).unwrap();
        tools().back_up(&shard, &backup).unwrap();
        fs::remove_file(shard.join("plugins/gone.luau")).unwrap();
        let written = tools().back_up(&shard, &backup).unwrap();
        assert_eq!((written.notes.len(), written.problems.len()), (2, 0));
        assert_fails(tools().back_up(&shard, &shard.join("plugins").join(kind)), &["is inside"]);

        tools().restore_from(&restored, &backup).unwrap();
        let plugins = restored.join("plugins");
        let (linked, config) = (plugins.join("linked.luau"), plugins.join("shop/config.toml"));
        assert_eq!([&linked, &config].map(|it| mode(it)), [0o600; 2]);
        assert_eq!(files(&plugins), [(linked, b"code".into()), (config, b"key".into())].into());
        assert_eq!([&backup, &restored].map(|it| mode(it) & 0o077), [0; 2]);
    }
}

#[test]
fn a_restore_sets_later_plugins_aside_and_writes_through_no_link() {
    let (parent, shard) = shard();
    let [backup, shared] = ["backup", "shared"].map(|it| parent.path().join(it));
    write(&shared.join("a.luau"), "old", 0o644);
    symlink(&shared, shard.join("plugins")).unwrap();
    tools().back_up(&shard, &backup).unwrap();
    tools().restore_from(&shard, &backup).unwrap();
    assert!(shard.join("plugins").is_symlink(), "a link to the same files stays");

    write(&shared.join("a.luau"), "new", 0o644);
    write(&shared.join("b.luau"), "later", 0o644);
    let before = files(&shared);
    let aside = tools().restore_from(&shard, &backup).unwrap().set_aside.unwrap();
    assert_eq!(files(&shared), before);
    assert!(files(&shard.join("plugins")).into_values().eq([b"old"]));
    assert!(files(&aside.join("plugins")).into_values().eq(before.into_values()));
}

#[test]
fn a_plugin_that_cannot_be_read_is_named_and_its_earlier_copy_stays() {
    for kind in KINDS {
        let (parent, shard) = shard();
        let [backup, target, restored] = [kind, "a.luau", "new"].map(|it| parent.path().join(it));
        write(&target, "code", 0o644);
        fs::create_dir(shard.join("plugins")).unwrap();
        symlink(&target, shard.join("plugins/a.luau")).unwrap();
        tools().back_up(&shard, &backup).unwrap();
        fs::remove_file(target).unwrap();
        assert!(tools().back_up(&shard, &backup).unwrap().problems[0].contains("a.luau"));
        tools().restore_from(&restored, &backup).unwrap();
        assert_eq!(fs::read(restored.join("plugins/a.luau")).unwrap(), b"code");
    }
}

#[test]
fn a_link_in_an_archive_is_never_written_through() {
    let (parent, shard) = shard();
    let [archive, outside] = ["a.tar", "outside"].map(|it| parent.path().join(it));
    fs::create_dir(&outside).unwrap();
    let mut tar = tar::Builder::new(fs::File::create(&archive).unwrap());
    tar.append_dir_all("save", shard.join("save")).unwrap();
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    tar.append_link(&mut link, "plugins/a", &outside).unwrap();
    tar.append_path_with_name(shard.join("terrane.toml"), "plugins/a/init.luau").unwrap();
    tar.finish().unwrap();
    assert_fails(tools().restore_from(&parent.path().join("new"), &archive), &["a.tar"]);
    assert!(files(&outside).is_empty());
}

#[test]
fn only_a_backup_of_the_same_world_is_replaced() {
    let ((parent, shard), (_other, other)) = (shard(), shard());
    save(&open_shard(&other), "alice", &Note("another".into()));
    let tools = Tools { identity: &["test:note"], ..tools() };
    let at = |name: &str| parent.path().join(name);
    for kind in KINDS {
        tools.back_up(&other, &at(kind)).unwrap();
    }
    write(&at("photos.tar.zst"), "not ours", 0o644);
    write(&at("file"), "not ours", 0o644);
    write(&at("unstarted/plugins/a.luau"), "not ours", 0o644);
    let before = files(parent.path());
    for kind in KINDS {
        assert_fails(tools.back_up(&shard, &at(kind)), &["another shard"]);
    }
    for name in ["photos.tar.zst", "file", "unstarted"] {
        assert_fails(tools.back_up(&shard, &at(name)), &[name, "is not a backup"]);
    }
    assert_eq!(files(parent.path()), before);
}

#[test]
fn a_corrupt_record_is_named_and_all_else_is_backed_up() {
    for kind in KINDS {
        let (parent, shard) = shard();
        let [backup, restored] = [kind, "new"].map(|it| parent.path().join(it));
        rot(&shard);
        let problems = tools().back_up(&shard, &backup).unwrap().problems;
        assert!(problems.len() == 1 && problems[0].contains("alice"), "{problems:?}");
        let notes = tools().restore_from(&restored, &backup).unwrap().notes;
        assert!(notes.iter().any(|note| note.contains("alice")));
        assert_eq!(coins(&open_shard(&restored), "bob"), Some(1));
        assert_fails(note_of(&restored), &["alice", "checksum"]);
    }
}

#[test]
fn a_backup_of_a_damaged_save_keeps_the_good_copy_that_the_earlier_one_has() {
    let lose_the_segment = |shard: &Path| fs::write(oldest_segment(shard), []).unwrap();
    let damages: [&dyn Fn(&Path); 2] = [&rot, &lose_the_segment];
    for (kind, damage) in KINDS.into_iter().flat_map(|kind| damages.map(|damage| (kind, damage))) {
        let (parent, shard) = shard();
        let [backup, restored] = [kind, "new"].map(|it| parent.path().join(it));
        tools().back_up(&shard, &backup).unwrap();
        save(&open_shard(&shard), "bob", &Coins(2));
        damage(&shard);
        for _ in 0..2 {
            assert_eq!(tools().back_up(&shard, &backup).unwrap().problems.len(), 1);
        }
        tools().restore_from(&restored, &backup).unwrap();
        assert_eq!(note_of(&restored).unwrap(), Some(Note("precious".into())));
        assert_eq!(coins(&open_shard(&restored), "bob"), Some(2));
    }
}

#[test]
fn repair_takes_what_a_lost_segment_or_a_corrupt_index_hid_from_a_backup() {
    let corrupt_the_index = |path: &Path| {
        let mut bytes = fs::read(path).unwrap();
        let key = bytes.windows(5).position(|it| it == b"alice").unwrap();
        bytes[key] ^= 1;
        fs::write(path, bytes).unwrap();
    };
    let damages: [&dyn Fn(&Path); 2] = [&corrupt_the_index, &|it| fs::remove_file(it).unwrap()];
    for damage in damages {
        let (parent, shard) = shard();
        let backup = parent.path().join("backup");
        tools().back_up(&shard, &backup).unwrap();
        save(&open_shard(&shard), "bob", &Coins(2));
        damage(&oldest_segment(&shard));
        assert_fails(tools().repair(&shard, None, false), &["--from", "--drop"]);
        tools().repair(&shard, Some(&backup), false).unwrap().unwrap();
        assert_eq!(note_of(&shard).unwrap(), Some(Note("precious".into())));
        assert_eq!(coins(&open_shard(&shard), "bob"), Some(2));
    }
}
