//! Operators, the whitelist, bans and known names. Terrane keeps them in the game's own files.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::Value;
use terrane_access::{Account, AddressBan, Guest, Operator, PlayerBan};
use terrane_data::{Uuid, decode_edited};

use super::ShardFile;
use crate::source::{Files, join};
use crate::tally::Topic;
use crate::{Error, Report, Result};

pub(super) const GUESTS: &str = "whitelisted players";
const NAMES: &str = "usercache.json";

type Check = fn(&Value) -> serde_json::Result<()>;

const LISTS: [(&str, &str, Check); 5] = [
    ("ops.json", "operators", check::<Operator>),
    ("whitelist.json", GUESTS, check::<Guest>),
    ("banned-players.json", "banned players", check::<PlayerBan>),
    ("banned-ips.json", "banned addresses", check::<AddressBan>),
    (NAMES, "known names", |it| check::<String>(&it["expiresOn"]).and(check::<Account>(it))),
];

/// Also gives the names of the players in them.
pub(super) fn read(
    files: &Files,
    server: &str,
    report: &mut Report,
) -> Result<(Vec<ShardFile>, HashMap<Uuid, String>)> {
    let (mut copies, mut names) = (Vec::new(), HashMap::new());
    for (name, what, check) in LISTS {
        let path = join(server, name);
        let text = match decode_edited(&files.read(&path)?.unwrap_or_default()) {
            Ok(text) => text,
            Err(why) if name == NAMES => {
                report.damaged(path, why);
                continue;
            }
            Err(why) => return Err(Error::io("read", files.path_of(&path))(why)),
        };
        let mut entries: Vec<Value> = match serde_json::from_str(&text) {
            Ok(entries) => entries,
            Err(_) if text.trim().is_empty() => continue,
            Err(why) if name == NAMES => {
                report.damaged(path, why);
                continue;
            }
            // Going on without it could let a banned player in.
            Err(why) => {
                let problem = format!("is not a list in JSON ({why}); mend it, or take it away");
                return Err(Error::unusable(files.path_of(&path), problem));
            }
        };
        let mut number = 0;
        // The game passes over such an entry too.
        entries.retain_mut(|entry| {
            number += 1;
            mend(entry);
            check(entry)
                .map_err(|why| report.damaged(format!("entry {number} of {path}"), why))
                .is_ok()
        });
        let accounts = entries.iter().filter_map(|it| serde_json::from_value(it.clone()).ok());
        names.extend(accounts.map(|Account { uuid, name }| (uuid, name)));
        report.tally.add(Topic::Imported, what, entries.len() as u64);
        let bytes = format!("{:#}\n", Value::Array(entries)).into_bytes();
        copies.push(ShardFile { name, bytes, is_secret: false });
    }
    Ok((copies, names))
}

/// The game takes any plain value for a text, and a text for a number or a flag. A ban must not be
/// lost over that.
fn mend(entry: &mut Value) {
    let Some(fields) = entry.as_object_mut() else { return };
    fields.retain(|_, value| !value.is_null());
    for (key, value) in fields {
        match (key.as_str(), &*value) {
            ("uuid" | "ip", Value::String(text)) => *value = text.trim().into(),
            ("level" | "bypassesPlayerLimit", Value::String(text)) => {
                *value = serde_json::from_str(text).unwrap_or_else(|_| value.clone());
            }
            (_, Value::String(_)) => {}
            ("name" | "created" | "source" | "expires" | "reason", _) => {
                *value = value.to_string().into();
            }
            _ => {}
        }
    }
}

fn check<T: DeserializeOwned>(entry: &Value) -> serde_json::Result<()> {
    T::deserialize(entry).map(drop)
}
