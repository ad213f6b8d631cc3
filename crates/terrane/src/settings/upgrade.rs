//! Settles the settings against the save: refuses a file that is lost, and upgrades one of format 1.
//!
//! In format 1 a new player was in creative mode, and `network.auth` was `auto`: offline on loopback
//! and else online. A shard of that time has both written into its file, once.
//!
//! **Invariant: a shard is upgraded only if its save and its file are both old.** A new save notes its
//! format in its first commit, so no edit of the file makes it look old. A new file states its
//! format, so going back to an old save changes no setting.

use std::path::Path;
use std::{fs, io};

use terrane_access::{Absence, check_for_loss, has_guests};
use terrane_data::{GameMode, decode_edited};
use terrane_records::folder::{SETTINGS_FORMAT, predates_settings_format, save_settings_format};
use terrane_store::Store;
use terrane_terrain::GeneratorKind;
use toml::{Table, Value};

use super::file::{self, FILE_NAME, TEMPLATE};
use super::{Auth, Settings, SettingsError, is_loopback, keys};
use crate::import::REPORT_FILE;

type Values = Vec<(&'static str, toml_edit::Value)>;

impl Settings {
    /// Call it before the world opens. What it leaves in `store` is for the next save.
    pub(crate) fn settle(&mut self, folder: &Path, store: &Store) -> anyhow::Result<()> {
        let path = Self::path(folder);
        let is_old_save = predates_settings_format(store)?;
        let text = read_unless_lost(folder, store, is_old_save)?;
        let given: Table = text.parse().unwrap_or_default();
        if is_old_save && !given.contains_key("format") {
            if self.generator == GeneratorKind::Void && folder.join(REPORT_FILE).exists() {
                tracing::warn!(
                    "Void lies beyond this shard's imported terrain, and takes whatever falls in; \
                     world.generator = \"barrier\" walls the terrain in"
                );
            }
            let values = self.keep_old_defaults(&given);
            if !write_old_defaults(&path, if text.is_empty() { TEMPLATE } else { &text }, values) {
                return Ok(());
            }
            check_for_loss(store, folder, FILE_NAME)?;
        } else if is_auto(&given) {
            let line = file::line_of_key(&text, &["network", "auth"]);
            let (path, expected) = (path.display(), keys::EXPECTED_AUTH);
            let problem = format!("{path}: line {line}: network.auth = \"auto\": {expected}");
            return Err(SettingsError(problem).into());
        }
        if is_old_save {
            store.capture(save_settings_format);
        }
        Ok(())
    }

    /// Like [`settle`](Self::settle), for a tool that leaves the file alone.
    pub(crate) fn settle_in_memory(&mut self, folder: &Path, store: &Store) -> anyhow::Result<()> {
        let is_old_save = predates_settings_format(store)?;
        let given: Table =
            read_unless_lost(folder, store, is_old_save)?.parse().unwrap_or_default();
        if is_old_save && !given.contains_key("format") {
            self.keep_old_defaults(&given);
        }
        Ok(())
    }

    /// Applies format 1's defaults, and returns what the file must say to keep them.
    fn keep_old_defaults(&mut self, given: &Table) -> Values {
        let mut values = Values::new();
        if value_of(given, "network", "auth").is_none() || is_auto(given) {
            if !self.is_overridden("network.auth") && is_loopback(self.bind) {
                self.auth = Auth::Offline;
            }
            // A flag is not written where it lets in more people than the file did, or needs a secret.
            if self.auth == Auth::Offline && is_loopback(self.bind) {
                values.push(("network.auth", "offline".into()));
                // `auto` would have begun to check logins on another address.
                values.push(("network.offline_needs_loopback", true.into()));
            } else {
                values.push(("network.auth", "online".into()));
            }
        }
        if value_of(given, "world", "game_mode").is_none() {
            if !self.is_overridden("world.game_mode") {
                self.game_mode = GameMode::Creative;
            }
            values.push(("world.game_mode", self.game_mode.name().into()));
        }
        values
    }
}

/// The text of the file, which is empty if the shard has never had one.
fn read_unless_lost(folder: &Path, store: &Store, is_old_save: bool) -> anyhow::Result<String> {
    let path = Settings::path(folder);
    let is_missing = Absence::of(&path) == Some(Absence::Missing);
    // An old save cannot say whether it had a file, but a whitelist shows that it needs one.
    let lost = check_for_loss(store, folder, FILE_NAME)?
        .or((is_old_save && is_missing && has_guests(folder)).then_some(Absence::Missing));
    if let Some(absence) = lost {
        return Err(SettingsError(format!(
                "{} is {absence}, so the whitelist and all other settings are lost; bring it back \
                 from a backup, or write \"format = {SETTINGS_FORMAT}\" into it to start with the defaults",
                path.display()
            ))
            .into());
    }
    if is_missing {
        return Ok(String::new());
    }
    let text = fs::read(&path).and_then(|bytes| decode_edited(&bytes));
    Ok(text.map_err(|error| SettingsError(format!("{}: {error}", path.display())))?)
}

/// Tells the operator, and says whether the file has the values now.
fn write_old_defaults(path: &Path, text: &str, mut values: Values) -> bool {
    let list =
        Vec::from_iter(values.iter().map(|(key, value)| format!("{key} = {value}"))).join(", ");
    values.push(("format", i64::from(SETTINGS_FORMAT).into()));
    let written = match file::with_values(text, &values) {
        _ if fs::metadata(path).is_ok_and(|it| it.permissions().readonly()) => {
            Err(io::Error::other("it is read-only"))
        }
        Some(text) => file::replace(path, &text),
        None => Err(io::Error::other("it is not valid now")),
    };
    if list.is_empty() {
        return true;
    }
    let (why, path) = ("New shards verify logins and start players in survival", path.display());
    match &written {
        Ok(()) => tracing::info!("{why}. This one keeps what it had, so {path} now says: {list}"),
        Err(error) => tracing::warn!(
            "{why}. This one keeps what it had, but {path} cannot be written ({error}); add these \
             to it: {list}"
        ),
    }
    written.is_ok()
}

fn value_of<'a>(file: &'a Table, section: &str, name: &str) -> Option<&'a Value> {
    let quoted = file.get(&format!("{section}.{name}"));
    quoted.or_else(|| file.get(section)?.get(name))
}

fn is_auto(file: &Table) -> bool {
    value_of(file, "network", "auth").and_then(Value::as_str) == Some("auto")
}
