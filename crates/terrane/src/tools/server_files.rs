//! What makes a shard the server that it is, besides its save, and what a restore leaves as it is.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use terrane_access::FILE_NAMES as LISTS;
use terrane_data::decode_edited;
use terrane_store::tools::{Files, ServerFiles};

use super::secrets;
use super::settings_file::{SETTINGS, SettingsFile};

const FOLDERS: [&str; 2] = ["plugins", "datapacks"];
/// The one of the lists whose loss does no harm.
const NAME_CACHE: &str = "usercache.json";

#[derive(Default)]
pub(super) struct ShardFiles {
    /// The pairs of `--set`.
    pub(super) overrides: Vec<String>,
    /// Whether a restore also brings back who gets in.
    pub(super) with_access: bool,
}

impl ServerFiles for ShardFiles {
    fn names(&self) -> Vec<&str> {
        names().collect()
    }

    fn gather(&self, folder: &Path) -> Files {
        let mut files = Files::default();
        for name in names() {
            // An accident that has emptied a list must not empty its backup too.
            if name != NAME_CACHE && !FOLDERS.contains(&name) && is_blank(&folder.join(name)) {
                files.keep_earlier(name);
            } else {
                files.add(folder, name);
            }
        }
        let mut settings = SettingsFile::read(folder).unwrap_or_else(|| {
            if !is_blank(&folder.join(SETTINGS)) {
                let path = folder.join(SETTINGS);
                let problem = "is not valid, so the secret files that it names are unknown";
                let advice = encoding_advice(&path);
                files.problems.push(format!("{}{advice} {problem}", path.display()));
            }
            SettingsFile::default()
        });
        settings.apply(&self.overrides);
        secrets::gather(folder, &settings, &mut files);
        files
    }

    fn to_restore(&self, backup: &Path, shard: &Path, is_another_world: bool) -> Files {
        let mut files = Files::default();
        for name in FOLDERS {
            restore_folder(backup, shard, name, &mut files);
        }
        self.restore_lists(backup, shard, &mut files);

        let theirs = SettingsFile::read(backup);
        let today = SettingsFile::read(shard);
        if today.is_none() && !is_blank(&shard.join(SETTINGS)) && !self.with_access {
            // Nobody knows which doors that file shuts.
            let advice = encoding_advice(&shard.join(SETTINGS));
            files.problems.push(kept_note(&format!("{SETTINGS}, which is not valid{advice}")));
            return files;
        }
        let Some(mut settings) = theirs.clone().or_else(|| today.clone()) else {
            files.add(backup, SETTINGS);
            secrets::restore(
                backup,
                shard,
                &SettingsFile::default(),
                &mut SettingsFile::default(),
                self.with_access,
                &mut files,
            );
            return files;
        };
        if theirs.is_none() {
            let advice = encoding_advice(&backup.join(SETTINGS));
            files
                .notes
                .push(format!("The backup has no valid {SETTINGS}{advice}, so today's stays"));
        }
        if let Some(today) = today.as_ref().filter(|_| !self.with_access) {
            let kept = settings.keep_doors_of(today, is_another_world);
            if !kept.is_empty() {
                files.notes.push(kept_note(&kept.join(", ")));
            }
        }
        let stated = theirs.clone().unwrap_or_default();
        secrets::restore(backup, shard, &stated, &mut settings, self.with_access, &mut files);
        if theirs.is_some_and(|theirs| theirs.text() == settings.text()) {
            files.add(backup, SETTINGS);
        } else if today.is_none_or(|today| today.text() != settings.text()) {
            // It may hold a password from either file.
            let found = [backup, shard].map(|folder| fs::metadata(folder.join(SETTINGS)));
            let mode =
                found.into_iter().flatten().fold(0o666, |all, it| all & it.permissions().mode());
            files.add_bytes(SETTINGS, settings.text().into(), mode | 0o600);
        }
        files
    }
}

impl ShardFiles {
    /// A list that the shard lacks comes from the backup in any case.
    fn restore_lists(&self, backup: &Path, shard: &Path, files: &mut Files) {
        let mut kept = Vec::new();
        for name in LISTS {
            let (theirs, ours) = (backup.join(name), shard.join(name));
            if is_blank(&ours) || (self.with_access && theirs.exists()) {
                files.add(backup, name);
            } else if self.with_access {
                let no_entries = if name == "permissions.json" { "{}\n" } else { "[]\n" };
                files.add_bytes(name, no_entries.into(), 0o600);
            } else if fs::read(theirs).ok() != fs::read(ours).ok() {
                kept.push(name);
            }
        }
        if !kept.is_empty() {
            files.notes.push(kept_note(&kept.join(", ")));
        }
    }
}

/// The files and folders that a backup takes whatever the settings say.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    [SETTINGS].into_iter().chain(LISTS).chain(FOLDERS)
}

pub(super) fn kept_note(what: &str) -> String {
    format!("Kept as it is today: {what}. --with-access takes the backup's")
}

fn restore_folder(backup: &Path, shard: &Path, name: &str, files: &mut Files) {
    let children = |folder: &Path| -> BTreeSet<String> {
        let entries = fs::read_dir(folder.join(name)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    };
    let (theirs, ours) = (children(backup), children(shard));
    files.add(backup, name);
    if backup.join(name).is_dir() {
        let later = Vec::from_iter(ours.difference(&theirs).map(String::as_str)).join(", ");
        if !later.is_empty() {
            files.notes.push(format!("Set aside from {name}/, as the backup lacks them: {later}"));
        }
    } else if name == "plugins" && ours.is_empty() {
        files.notes.push(
            "The backup has no plugins/: if that server had any, copy them in before you start"
                .into(),
        );
    }
}

/// Returns a remark to follow a file's name if its encoding is at fault, and else nothing.
fn encoding_advice(path: &Path) -> String {
    match decode_edited(&fs::read(path).unwrap_or_default()) {
        Ok(_) => String::new(),
        Err(advice) => format!(" ({advice})"),
    }
}

/// Whether a file is missing or has no text.
fn is_blank(path: &Path) -> bool {
    match fs::read(path) {
        Ok(bytes) => decode_edited(&bytes).is_ok_and(|text| text.trim().is_empty()),
        Err(_) => path.symlink_metadata().is_err(),
    }
}
