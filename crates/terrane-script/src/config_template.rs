//! The `config.toml` that a plugin gets when it first loads, and the settings of Rust plugins.
//!
//! Every setting is in it, commented out. So one that the operator has not touched follows the plugin's
//! default when that changes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, Value as Json};

use crate::config::{ConfigFile, Schema};
use crate::error::ScriptError;
use crate::sources::{config_key, read_text};

/// The settings of a plugin that has no script, in the plugins folder. It gets its file if it has none.
pub fn read_config(
    folder: &Path,
    name: &str,
    defaults: Map<String, Json>,
) -> Result<Map<String, Json>, ScriptError> {
    let path = config_key(name);
    write_if_missing(folder, name, &defaults, "");
    let text = match read_text(&folder.join(&path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(defaults),
        text => text.map_err(|why| ScriptError::at(&path, &why.to_string()))?,
    };
    let schema = Schema::new(defaults, Vec::new()).expect("no table is open");
    ConfigFile { path, text }.lay_over(&schema)
}

/// Says whether it has written one. The comments above the settings in `source` are taken over.
pub(crate) fn write_if_missing(
    folder: &Path,
    name: &str,
    defaults: &Map<String, Json>,
    source: &str,
) -> bool {
    let path = folder.join(config_key(name));
    if defaults.is_empty() || path.symlink_metadata().is_ok() {
        return false;
    }
    let written = fs::create_dir_all(folder.join(name))
        .and_then(|()| File::create_new(&path))
        .and_then(|mut file| file.write_all(template(name, defaults, source).as_bytes()));
    if let Err(error) = &written {
        tracing::warn!(
            "Cannot write plugins/{}, so the plugin has its default settings: {error}",
            config_key(name)
        );
    }
    written.is_ok()
}

pub(crate) fn template(name: &str, defaults: &Map<String, Json>, source: &str) -> String {
    let mut text = format!(
        "## The settings of {name}, with their defaults. To change one, remove the # before it.\n"
    );
    let lines =
        Vec::from_iter(source.lines().map(str::trim).skip_while(|line| !line.contains("config")));
    let declared_at = |key: &str| {
        let declares = |line: &&str| {
            line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with('='))
        };
        lines.iter().position(declares)
    };
    let mut settings = Vec::from_iter(defaults);
    settings.sort_by_key(|(key, _)| declared_at(key));
    for (key, value) in settings {
        text.push('\n');
        let above = &lines[..declared_at(key).unwrap_or(0)];
        let first = above.iter().rposition(|line| !line.starts_with("--")).map_or(0, |at| at + 1);
        for comment in &above[first..] {
            text +=
                &format!("##{}\n", comment.trim_start_matches('-').replace(char::is_control, " "));
        }
        write_setting(&mut text, &quoted(key), value);
    }
    text
}

/// Each line has its whole path, so that it can be uncommented alone.
fn write_setting(text: &mut String, path: &str, value: &Json) {
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                write_setting(text, &format!("{path}.{}", quoted(key)), value);
            }
        }
        Json::Null => {}
        _ => *text += &format!("# {path} = {}\n", inline(value)),
    }
}

/// JSON writes strings, numbers and booleans as TOML reads them, and on one line.
fn inline(value: &Json) -> String {
    match value {
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Json::Object(fields) if !fields.is_empty() => {
            let fields =
                fields.iter().map(|(key, value)| format!("{} = {}", quoted(key), inline(value)));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        }
        other => other.to_string().replace('\u{7f}', "\\u007f"),
    }
}

fn quoted(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    if is_bare { key.to_owned() } else { inline(&key.into()) }
}
