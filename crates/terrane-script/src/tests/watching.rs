use std::time::Instant;

use super::*;
use crate::watch::Watch;

/// A watch on a stepped clock, which has taken `p.luau` and its config.
struct Watcher {
    folder: TempDir,
    watch: Watch,
    now: Instant,
}

impl Watcher {
    fn new() -> Self {
        let folder = folder(&[("p.luau", ""), ("p/config.toml", "a = 1")]);
        let (mut watch, now) = (Watch::new(folder.path().to_owned()), Instant::now());
        assert!(watch.take("p", now).is_some());
        Self { folder, watch, now }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.folder.path().join(from), self.folder.path().join(to)).unwrap();
    }

    /// What is reported in so many tenths of a second: each plugin with the text of its files.
    fn after(&mut self, tenths: u32) -> Vec<String> {
        let mut reports = Vec::new();
        for _ in 0..tenths {
            self.now += Duration::from_millis(100);
            for name in self.watch.names().unwrap() {
                reports.extend(self.watch.poll(&name, self.now).map(|contents| match contents {
                    None => format!("{name} is gone"),
                    Some(Err(error)) => error.to_string(),
                    Some(Ok(sources)) => {
                        let texts = sources.files.values().flatten();
                        let texts: Vec<_> = texts.map(String::as_str).collect();
                        format!("{name}: {}", texts.join(" + ").replace(HEADER, "old"))
                    }
                }));
            }
        }
        reports
    }
}

#[test]
fn each_save_is_reported_once_and_nothing_else_is() {
    let mut it = Watcher::new();
    it.write("p/notes.txt", "x");
    it.write(".p.luau.swp", "x");
    assert_eq!(it.after(50), [""; 0]);
    it.write("p.luau", "one");
    assert_eq!(it.after(2), ["p: one + a = 1"]);
    it.write("p.luau", "two");
    assert_eq!(it.after(50), ["p: two + a = 1"]);
    it.write("p/config.toml", "a = 22");
    assert_eq!(it.after(50), ["p: two + a = 22"]);
}

#[test]
fn a_save_that_empties_or_moves_the_file_first_is_reported_only_when_whole() {
    let mut it = Watcher::new();
    it.write("p.luau", "");
    assert_eq!(it.after(5), [""; 0]);
    it.write("p.luau", "ha");
    assert_eq!(it.after(1), [""; 0]);
    it.write("p.luau", "half");
    assert_eq!(it.after(2), ["p: half + a = 1"]);
    for (file, expected) in [("p.luau", "p: new + a = 1"), ("p/config.toml", "p: new + new")] {
        it.rename(file, "backup~");
        assert_eq!(it.after(5), [""; 0]);
        it.write("fresh.tmp", "new");
        it.rename("fresh.tmp", file);
        assert_eq!(it.after(2), [expected]);
    }
}

#[test]
fn new_and_deleted_plugins_are_reported_within_a_second() {
    let mut it = Watcher::new();
    it.rename("p.luau", "q.luau");
    assert_eq!(it.after(8), ["q: old", "p is gone"]);
    it.write("bad name.luau", "");
    let reports = it.after(50);
    assert!(reports.len() == 1 && reports[0].starts_with("bad name: a plugin's name"));
}

#[test]
fn a_save_that_a_command_has_loaded_is_not_reported_again() {
    let mut it = Watcher::new();
    it.write("p.luau", "one");
    it.after(1);
    it.watch.take("p", it.now);
    assert_eq!(it.after(50), [""; 0]);
}
