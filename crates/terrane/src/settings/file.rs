//! `terrane.toml` itself: reading it, with the line of each mistake, and writing to it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use terrane_access::Absence;
use terrane_data::decode_edited;
use terrane_records::folder::SETTINGS_FORMAT;
use toml::de::DeTable;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item};

use super::{Settings, keys};

pub(super) const FILE_NAME: &str = "terrane.toml";
pub(super) const TEMPLATE: &str = include_str!("template.toml");

impl Settings {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join(FILE_NAME)
    }

    /// Writes the commented defaults, unless the folder has settings already.
    pub(crate) fn write_template(folder: &Path) -> io::Result<()> {
        let path = Self::path(folder);
        if path.is_file() && Absence::of(&path) == Some(Absence::Empty) {
            return fs::write(path, TEMPLATE);
        }
        let mut options = File::options();
        // Passwords go into it, so other users of the machine may not read it.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o640);
        match options.write(true).create_new(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => created?.write_all(TEMPLATE.as_bytes()),
        }
    }

    /// The commented defaults with these settings in force, and why any of them was refused.
    pub(crate) fn template_with(settings: &[(&str, Value)]) -> (String, Vec<String>) {
        let check = |(key, value): &(&str, Value)| keys::apply(&mut Self::default(), key, value);
        let (mut text, mut section) = (String::new(), "");
        for line in TEMPLATE.lines() {
            section = line.strip_prefix('[').map_or(section, |it| it.trim_end_matches(']'));
            let name = line.strip_prefix("# ").and_then(|it| it.split_once(" = ")).unzip().0;
            let given =
                settings.iter().find(|it| it.0.split_once('.') == name.map(|name| (section, name)));
            text.extend([line, "\n"]);
            if let Some((name, (_, value))) = name.zip(given.filter(|it| check(it).is_ok())) {
                text.push_str(&format!("{name} = {value}\n"));
            }
        }
        (text, settings.iter().filter_map(|it| check(it).err()).collect())
    }

    /// Sets `network.whitelist` in the file, and leaves the rest as its author wrote it.
    pub(crate) fn write_whitelist(folder: &Path, is_on: bool) -> io::Result<()> {
        let path = Self::path(folder);
        // A file with this one key would hide that the others are lost.
        if let Some(absence) = Absence::of(&path) {
            return Err(io::Error::other(format!("it is {absence}")));
        }
        let text = with_whitelist(&decode_edited(&fs::read(&path)?)?, is_on);
        replace(&path, &text.ok_or_else(|| io::Error::other("it is not valid now"))?)
    }

    pub(super) fn apply_file(&mut self, text: &str) -> Result<(), String> {
        let sections: Table = text.parse().map_err(|error| bad_syntax(text, &error))?;
        let mut apply = |path: &[&str], value: &Value| {
            let applied = match path {
                ["format"] => check_format(value),
                // Whether this may stand depends on the save's age: see `upgrade`.
                ["network", "auth"] if value.as_str() == Some("auto") => Ok(()),
                _ => keys::apply(self, &path.join("."), value),
            };
            applied.map_err(|problem| format!("line {}: {problem}", line_of_key(text, path)))
        };
        for (name, value) in &sections {
            match value {
                Value::Table(section) => {
                    section.iter().try_for_each(|(key, value)| apply(&[name, key], value))?;
                }
                _ => apply(&[name], value)?,
            }
        }
        Ok(())
    }
}

/// Replaces the file in one step, through a link if it is one.
pub(super) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    // It may hold a password, and be kept from other users for that.
    if let Ok(metadata) = fs::metadata(&path) {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

/// The text with these values, each under its key, and with its comments and line endings.
pub(super) fn with_values(text: &str, values: &[(&str, toml_edit::Value)]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for (key, value) in values {
        let (table, name) = match key.split_once('.') {
            Some((section, name)) => {
                (document.entry(section).or_insert(toml_edit::table()).as_table_like_mut()?, name)
            }
            None => (document.as_item_mut().as_table_like_mut()?, *key),
        };
        let item = table.entry(name).or_insert(Item::Value(value.clone())).as_value_mut()?;
        let comments = item.decor().clone();
        *item = value.clone();
        *item.decor_mut() = comments;
    }
    let edited = document.to_string().replace("\r\n", "\n");
    Some(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

fn with_whitelist(text: &str, is_on: bool) -> Option<String> {
    with_values(text, &[("network.whitelist", is_on.into())])
}

fn check_format(value: &Value) -> Result<(), String> {
    if value.as_integer() == Some(SETTINGS_FORMAT.into()) {
        return Ok(());
    }
    Err(format!(
        "format = {value}: this version reads format {SETTINGS_FORMAT}; did you mean log.format?"
    ))
}

/// Quotes the line only if it cannot hold a secret.
fn bad_syntax(text: &str, error: &toml::de::Error) -> String {
    let number = line_at(text, error.span().map_or(0, |span| span.start));
    let line = text.lines().nth(number - 1).unwrap_or_default().trim();
    let is_harmless = line.split_once('=').is_some_and(|(key, _)| keys::is_harmless(key.trim()));
    let quote = if is_harmless { format!(" ({line:?})") } else { String::new() };
    format!("line {number}{quote}: {}", error.message().replace('\n', "; "))
}

pub(super) fn line_of_key(text: &str, path: &[&str]) -> usize {
    let (root, mut offset) = (DeTable::parse(text).ok(), 0);
    let mut table = root.as_ref().map(|root| root.get_ref());
    for name in path {
        let Some((key, value)) = table.and_then(|it| it.get_key_value(*name)) else { break };
        (offset, table) = (key.span().start, value.get_ref().as_table());
    }
    line_at(text, offset)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switching_the_whitelist_keeps_every_comment() {
        let before = "# top\n[network]\n# why\nwhitelist = false # note\nmotd = 'a'\n";
        assert_eq!(with_whitelist(before, true).unwrap(), before.replace("false", "true"));
        let switched = with_whitelist(TEMPLATE, true).unwrap();
        assert_eq!(switched.replace("\nwhitelist = true", ""), TEMPLATE);
        for text in [&*switched, &with_whitelist("", true).unwrap()] {
            let mut settings = Settings::default();
            settings.apply_file(text).unwrap();
            assert!(settings.whitelist);
        }
    }
}
