//! `terrane.toml` as text, so that a backup needs no valid settings and a restore keeps comments.

use std::fs;
use std::path::Path;

use terrane_data::decode_edited;
use toml_edit::{DocumentMut, Item, Value};

pub(super) const SETTINGS: &str = "terrane.toml";

/// The settings that say who gets in and what they can reach.
const DOORS: [&str; 18] = [
    "network.bind",
    "network.auth",
    "network.offline_needs_loopback",
    "network.velocity_secret_file",
    "network.session_url",
    "network.profile_url",
    "network.whitelist",
    "network.hide_online_players",
    "network.throttle_exempt",
    "world.game_mode",
    "plugins.http_hosts",
    "plugins.optional",
    "rcon.bind",
    "rcon.password",
    "rcon.password_file",
    "admin.bind",
    "admin.token",
    "admin.token_file",
];

#[derive(Clone, Default)]
pub(super) struct SettingsFile(DocumentMut);

impl SettingsFile {
    /// Returns `None` if the folder's file is missing, empty, not text or not TOML.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let text = decode_edited(&fs::read(folder.join(SETTINGS)).ok()?).ok()?;
        text.parse().ok().filter(|_| !text.trim().is_empty()).map(Self)
    }

    pub(super) fn text(&self) -> String {
        self.0.to_string()
    }

    /// Applies the pairs of `--set`, which have been checked.
    pub(super) fn apply(&mut self, pairs: &[String]) {
        for (key, text) in pairs.iter().filter_map(|pair| pair.split_once('=')) {
            let quoted = text.trim().parse::<Value>().ok().filter(Value::is_str);
            self.set(key.trim(), Some(quoted.unwrap_or_else(|| text.into())));
        }
    }

    /// The path that a key such as `rcon.password_file` names.
    pub(super) fn file(&self, key: &str) -> Option<&Path> {
        self.get(key)?.as_str().filter(|path| !path.is_empty()).map(Path::new)
    }

    /// Makes the [doors](DOORS) as `today` has them, and returns the keys that changed. Another
    /// world's file counts only where it states a value, as it may be a first start's template.
    pub(super) fn keep_doors_of(
        &mut self,
        today: &Self,
        is_another_world: bool,
    ) -> Vec<&'static str> {
        let mut changed = Vec::new();
        for key in DOORS {
            let value = today.get(key);
            if value.map(plain) != self.get(key).map(plain)
                && (value.is_some() || !is_another_world)
            {
                self.set(key, value.cloned());
                changed.push(key);
            }
        }
        if !is_another_world {
            // The format decides the defaults of those that are not stated.
            match today.0.get("format").cloned() {
                Some(format) if !self.0.contains_key("format") => self.0["format"] = format,
                Some(_) => {}
                None => drop(self.0.remove("format")),
            }
        }
        changed
    }

    pub(super) fn set(&mut self, key: &str, value: Option<Value>) {
        let Some((section, name)) = key.split_once('.') else { return };
        self.0.remove(key);
        match value {
            Some(mut value) => {
                let section = self.0.entry(section).or_insert(toml_edit::table());
                value.decor_mut().clear();
                if let Some(table) = section.as_table_like_mut() {
                    *table.entry(name).or_insert(Item::Value(value.clone())) =
                        Item::Value(value.clone());
                }
            }
            None => {
                if let Some(table) = self.0.get_mut(section).and_then(Item::as_table_like_mut) {
                    table.remove(name);
                }
            }
        }
    }

    /// The whole key may also stand in quotes, outside any section.
    fn get(&self, key: &str) -> Option<&Value> {
        let (section, name) = key.split_once('.')?;
        self.0.get(key).or_else(|| self.0.get(section)?.get(name))?.as_value()
    }
}

/// A value without its spacing, quotes and comments.
fn plain(value: &Value) -> Option<toml::Value> {
    value.clone().decorated("", "").to_string().parse().ok()
}
