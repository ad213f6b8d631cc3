//! Records as lines of JSON.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;

use super::snapshot::Snapshot;
use crate::manifest::SavedType;
use crate::registry::RecordType;
use crate::segment::{Entry, Keys, Merge};
use crate::{Error, Registry, Result, Stored};

/// Which records to show.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Those of the newest kept save at or before this time, rather than of the newest.
    pub at: Option<SystemTime>,
    /// Those of these types, if any are named. The part of a name after its colon will do.
    pub types: Vec<String>,
    /// Those whose keys start with this.
    pub key_prefix: Vec<u8>,
    /// Those of the world with this name.
    pub world: Option<String>,
}

pub(super) fn write(
    snapshot: &Snapshot,
    registry: &Registry,
    filter: &Filter,
    out: &mut dyn Write,
) -> Result<()> {
    match write_all(snapshot, registry, filter, out) {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

fn write_all(
    snapshot: &Snapshot,
    registry: &Registry,
    filter: &Filter,
    out: &mut dyn Write,
) -> Result<()> {
    let (known, readers) = (snapshot.bind(registry)?, snapshot.readers()?);
    let mut types: Vec<SavedType> = snapshot.manifest.types.clone();
    for ty in &mut types {
        ty.name = known.by_hash(ty.hash).map_or(&*ty.name, |known| known.name).to_owned();
    }
    // A type that is known but has no record yet is not a slip of the finger.
    let mut names: Vec<&str> = types.iter().map(|ty| &*ty.name).collect();
    names.extend(known.0.iter().map(|ty| ty.name));
    if let Some(asked) = filter.types.iter().find(|it| !names.iter().any(|name| is(name, it))) {
        names.sort();
        names.dedup();
        let problem = format!("has no type `{asked}`, only {}", names.join(", "));
        return Err(Error::unusable(&snapshot.path, problem));
    }
    types.retain(|ty| filter.types.is_empty() || filter.types.iter().any(|it| is(&ty.name, it)));
    types.sort_by(|a, b| a.name.cmp(&b.name));
    let worlds = snapshot.worlds.as_deref();
    let world_names = worlds.map(|worlds| worlds.names()).unwrap_or_default();
    if let Some(asked) = filter.world.as_deref().filter(|asked| !world_names.contains(asked)) {
        let problem = format!("has no world {asked}; `terrane inspect --worlds` lists them");
        return Err(Error::unusable(&snapshot.path, problem));
    }

    let cannot_write = |cause| Error::io("write to", Path::new("the output"), cause);
    let mut unreadable = 0;
    for ty in types {
        let name = Value::from(&*ty.name).to_string();
        let mut entries = Merge::new(&readers, ty.hash, Keys::Prefixed(&filter.key_prefix))?;
        while let Some(entry) = entries.next()? {
            if entry.is_tombstone() {
                continue;
            }
            let world = worlds.and_then(|worlds| worlds.world_of(&ty.name, entry.key()));
            if filter.world.is_some() && filter.world.as_deref() != world {
                continue;
            }
            let world = world.map(|it| format!(r#""world":{},"#, Value::from(it)));
            let world = world.unwrap_or_default();
            let raw =
                || entry.unchecked_value().map(|it| format!(r#""hex":"{}""#, hex::encode(it)));
            let rest = match to_json(&entry, known.by_hash(ty.hash)) {
                Ok(Some(json)) => format!(r#""value":{json}"#),
                Ok(None) => raw()?,
                Err(problem) => {
                    unreadable += 1;
                    format!(r#""error":{},{}"#, Value::from(problem), raw()?)
                }
            };
            let (key, version) = (hex::encode(entry.key()), entry.version());
            writeln!(out, r#"{{"type":{name},"key":"{key}","version":{version},{world}{rest}}}"#)
                .map_err(cannot_write)?;
        }
    }
    out.flush().map_err(cannot_write)?;
    match unreadable {
        0 => Ok(()),
        _ => Err(Error::damaged(
            &snapshot.path,
            format!("{unreadable} of these records cannot be read"),
        )),
    }
}

fn to_json(entry: &Entry<'_>, ty: Option<&RecordType>) -> Result<Option<String>, String> {
    let bytes = entry.value().map_err(|error| error.to_string())?;
    ty.map(|ty| (ty.to_json)(Stored { version: entry.version(), bytes: &bytes })).transpose()
}

fn is(name: &str, asked: &str) -> bool {
    name == asked || name.split_once(':').is_some_and(|(_, short)| short == asked)
}
