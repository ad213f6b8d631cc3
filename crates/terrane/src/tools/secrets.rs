//! The files of secrets that settings name, in a backup and back.
//!
//! One inside the shard keeps its path. One outside is kept as `secrets/KEY`. **Invariant: a restore
//! writes nothing outside the shard,** whatever path a backup's settings name.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use terrane_store::tools::Files;

use super::server_files::{kept_note, names};
use super::settings_file::SettingsFile;

const KEYS: [&str; 3] = ["network.velocity_secret_file", "rcon.password_file", "admin.token_file"];
/// In a backup, this file gives the path of each key's file, since `--set` may have named it.
const INDEX: &str = "secret-files.json";

/// Adds the files that `settings` name, or that `folder` holds if it is a backup.
pub(super) fn gather(folder: &Path, settings: &SettingsFile, files: &mut Files) {
    let mut index = read_index(folder);
    for key in KEYS {
        let named = settings.file(key);
        let (name, from) = match (named.and_then(within_shard), index.get(key), named) {
            (Some(name), ..) => (name.clone(), folder.join(name)),
            (None, Some(name), _) => (name.clone(), folder.join(name)),
            (None, None, Some(outside)) => (stand_in(key), folder.join(outside)),
            (None, None, None) => continue,
        };
        if fs::exists(&from).is_ok_and(|exists| !exists) || from.is_dir() {
            // The path is not repeated: it may be the secret itself, in the wrong key.
            files.notes.push(format!("The file of {key} does not exist"));
            files.keep_earlier(&name);
        } else if !is_copied_anyway(&name) {
            files.add_as(folder, &from, &name);
        }
        index.insert(key, name);
    }
    if !index.is_empty() {
        let json = serde_json::to_string_pretty(&index).unwrap_or_default();
        files.add_bytes(INDEX, (json + "\n").into(), 0o600);
    }
}

/// Adds the backup's secrets that the shard lacks, or all of them `with_access`. `stated` are the
/// backup's settings, and `settings` those that the shard will have.
pub(super) fn restore(
    backup: &Path,
    shard: &Path,
    stated: &SettingsFile,
    settings: &mut SettingsFile,
    with_access: bool,
    files: &mut Files,
) {
    let index = read_index(backup);
    for key in KEYS {
        let named = stated.file(key);
        let held = index.get(key).cloned().or_else(|| named.and_then(within_shard));
        let Some(name) = held.filter(|name| backup.join(name).is_file()) else {
            if settings.file(key).is_some_and(|path| !shard.join(path).exists()) {
                files.notes.push(format!(
                    "The backup lacks the file of {key}: put it in place before you start"
                ));
            }
            continue;
        };
        let is_from_outside = name == stand_in(key) && named != Some(&name);
        let original = named.filter(|_| is_from_outside).unwrap_or(&name);
        let is_in_use = named.is_none() || settings.file(key) == named;
        if !is_in_use || is_copied_anyway(&name) {
            continue;
        }
        let today = shard.join(original);
        if today.is_file() && fs::read(&today).ok() == fs::read(backup.join(&name)).ok() {
            continue;
        }
        if today.exists() && !with_access {
            files.notes.push(kept_note(&format!("the file of {key}")));
            continue;
        }
        let is_behind_a_link =
            name.ancestors().skip(1).any(|it| it != Path::new("") && shard.join(it).is_symlink());
        let place = if is_behind_a_link { PathBuf::from(key) } else { name.clone() };
        files.add_as(backup, &backup.join(&name), &place);
        if is_from_outside || is_behind_a_link {
            let shown = place.display();
            if named.is_some() {
                settings.set(key, Some(shown.to_string().into()));
                files
                    .notes
                    .push(format!("{key} named a file outside the shard, and now names {shown}"));
            } else {
                files.notes.push(format!("The file that --set gave for {key} is now {shown}"));
            }
        }
    }
}

fn read_index(folder: &Path) -> BTreeMap<&'static str, PathBuf> {
    let bytes = fs::read(folder.join(INDEX)).unwrap_or_default();
    let paths: BTreeMap<String, PathBuf> = serde_json::from_slice(&bytes).unwrap_or_default();
    KEYS.into_iter().filter_map(|key| Some((key, within_shard(paths.get(key)?)?))).collect()
}

fn stand_in(key: &str) -> PathBuf {
    Path::new("secrets").join(key)
}

/// The path without `.`, if it stays in the shard and out of its save.
fn within_shard(path: &Path) -> Option<PathBuf> {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let is_within = plain.components().all(|part| matches!(part, Component::Normal(_)));
    let is_free =
        plain.file_name().is_some() && !plain.starts_with("save") && !plain.starts_with(INDEX);
    (is_within && is_free).then_some(plain)
}

fn is_copied_anyway(name: &Path) -> bool {
    names().any(|copied| name.starts_with(copied))
}
