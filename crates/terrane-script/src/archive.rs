//! A plugin as one zip. Nothing is unpacked to the disk.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use zip::ZipArchive;

use crate::sources::{MAX_ENTRIES, MAX_PLUGIN_BYTES, read_within_limit};

/// The text of each script, by its path from the folder that has `init.luau`. That is the top of the zip,
/// or one folder down, as when a folder was zipped.
pub fn read_scripts(file: impl Read + Seek) -> Result<BTreeMap<String, String>, String> {
    let mut archive =
        ZipArchive::new(file).map_err(|why| format!("it cannot be read as a zip: {why}"))?;
    if archive.len() > MAX_ENTRIES {
        return Err(format!("it has over {MAX_ENTRIES} files"));
    }
    let mut scripts = BTreeMap::new();
    let mut total = 0;
    for index in 0..archive.len() {
        let entry =
            archive.by_index(index).map_err(|why| format!("it cannot be read as a zip: {why}"))?;
        let Some(path) = entry.enclosed_name() else {
            return Err("it has a path that leads out of it".into());
        };
        let path = path.to_string_lossy().replace('\\', "/");
        if !path.ends_with(".luau") || path.split('/').any(|part| part.starts_with('.')) {
            continue;
        }
        let text = read_within_limit(entry).map_err(|why| format!("{path}: {why}"))?;
        total += text.len();
        if total > MAX_PLUGIN_BYTES {
            return Err(format!("a plugin may have {} MiB of code", MAX_PLUGIN_BYTES >> 20));
        }
        scripts.insert(path, text);
    }
    if scripts.contains_key("init.luau") {
        return Ok(scripts);
    }
    let roots = Vec::from_iter(
        scripts
            .keys()
            .filter_map(|it| it.strip_suffix("/init.luau"))
            .filter(|it| !it.contains('/')),
    );
    let [root] = roots[..] else {
        return Err("it needs one init.luau, at its top or in its one folder".into());
    };
    let root = format!("{root}/");
    Ok(scripts
        .into_iter()
        .filter_map(|(path, text)| Some((path.strip_prefix(&root)?.to_owned(), text)))
        .collect())
}
