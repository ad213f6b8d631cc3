//! Finding the server and its world, which a zip or a host's download wraps in further folders.

use super::{Files, join};
use crate::server::Properties;
use crate::{Error, Result};

const PROPERTIES: &str = "server.properties";
const MAX_DEPTH: usize = 3;
/// So that a home folder is refused quickly.
const MAX_FOLDERS: usize = 2000;

pub(super) fn server_and_world(files: &Files) -> Result<(Option<(String, Properties)>, String)> {
    let is_server = |folder: &str| files.has_file(&join(folder, PROPERTIES));
    let found = nearest(files, "", |folder| is_server(folder) || is_world(files, folder))?;
    let (servers, worlds): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| is_server(it));
    if servers.is_empty() {
        return Ok((None, only_world(files, worlds)?));
    }
    let server = only(files, servers, "servers")?;
    let path = join(&server, PROPERTIES);
    let bytes = files.read(&path)?.unwrap_or_default();
    let properties = Properties::read(&bytes).map_err(Error::io("read", files.path_of(&path)))?;
    let world = named_world(files, &server, properties.get("level-name").unwrap_or("world"))?;
    Ok((Some((server, properties)), world))
}

fn is_world(files: &Files, folder: &str) -> bool {
    ["level.dat", "level.dat_old"].iter().any(|name| files.has_file(&join(folder, name)))
}

fn named_world(files: &Files, server: &str, name: &str) -> Result<String> {
    let name = name.replace('\\', "/");
    let mut named = [&name, name.trim()].into_iter().map(|name| join(server, name));
    if let Some(world) = named.find(|world| is_world(files, world)) {
        return Ok(world);
    }
    // Bukkit can keep its worlds in a folder of their own, and Windows ignores case.
    let last =
        |path: &str| path.trim().trim_end_matches('/').rsplit('/').next().map(str::to_lowercase);
    let found = nearest(files, server, |it| last(it) == last(&name) && is_world(files, it))?;
    if found.is_empty() {
        let problem = format!(
            "has no world named {name:?}, which is the level-name in its {PROPERTIES}; \
             put the world there, or import the world's folder alone"
        );
        return Err(Error::unusable(files.path_of(server), problem));
    }
    only(files, found, "worlds of that name")
}

fn only_world(files: &Files, mut worlds: Vec<String>) -> Result<String> {
    let all = worlds.clone();
    worlds.retain(|world| {
        let main = world.strip_suffix("_nether").or(world.strip_suffix("_the_end"));
        main.is_none_or(|main| !all.iter().any(|other| other == main))
    });
    if worlds.is_empty() {
        let problem = format!(
            "is no Minecraft Java server or world; give the folder that has {PROPERTIES} or \
             level.dat, or a zip of it"
        );
        return Err(Error::unusable(files.path_of(""), problem));
    }
    only(files, worlds, "worlds")
}

fn only(files: &Files, mut found: Vec<String>, what: &str) -> Result<String> {
    if found.len() > 1 {
        found.truncate(10);
        let problem = format!("holds several {what}, such as {found:?}; give the folder of one");
        return Err(Error::unusable(files.path_of(""), problem));
    }
    Ok(found.remove(0))
}

/// The wanted folders that lie least deep.
fn nearest(files: &Files, top: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let mut folders = vec![top.to_owned()];
    for _ in 0..=MAX_DEPTH {
        if folders.iter().any(|folder| is_wanted(folder)) {
            folders.retain(|folder| is_wanted(folder));
            return Ok(folders);
        }
        let mut deeper = Vec::new();
        for folder in &folders {
            // Somebody else's folder beside the server is no reason to fail.
            let entries = files
                .list(folder)
                .or_else(|why| if folder == top { Err(why) } else { Ok(vec![]) })?;
            let inner = entries.into_iter().filter(|entry| entry.bytes.is_none());
            deeper.extend(
                inner.map(|entry| join(folder, &entry.name)).take(MAX_FOLDERS - deeper.len()),
            );
        }
        folders = deeper;
    }
    Ok(Vec::new())
}
