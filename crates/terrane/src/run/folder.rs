//! Makes a shard's folder, unless the folder is something else.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::settings::Settings;

pub(super) fn prepare(folder: &Path) -> Result<()> {
    let shown = folder.display();
    ensure!(!has_manifest(folder), "{shown} is a shard's save; give --dir the folder above it");
    let is_new = !has_manifest(&folder.join("save"));
    if is_new && let Some(sign) = sign_of_another_server(folder) {
        anyhow::bail!(
            "{shown} has {sign}, so it belongs to another Minecraft server; to move that world in \
             with its whitelist and bans, run: terrane import {shown} --dir NEW_FOLDER"
        );
    }
    fs::create_dir_all(folder.join("logs")).with_context(|| format!("cannot write to {shown}"))?;
    // Only an invitation: the server runs without it.
    let _ = fs::create_dir(folder.join("plugins"));
    if is_new {
        let cannot_write = || format!("cannot write to {}", Settings::path(folder).display());
        Settings::write_template(folder).with_context(cannot_write)?;
    }
    Ok(())
}

/// Removing the save is the way to a new world, but it can also be an accident.
pub(super) fn has_run_but_has_no_save(folder: &Path) -> bool {
    let is_of_a_save = |file: fs::DirEntry| file.file_name() != "lock";
    let has_save =
        fs::read_dir(folder.join("save")).is_ok_and(|files| files.flatten().any(is_of_a_save));
    !has_save && fs::metadata(folder.join("logs/latest.log")).is_ok_and(|log| log.len() > 0)
}

fn has_manifest(folder: &Path) -> bool {
    let is_manifest =
        |file: fs::DirEntry| file.path().extension().is_some_and(|it| it == "manifest");
    fs::read_dir(folder).is_ok_and(|files| files.flatten().any(is_manifest))
}

/// The world's folder may have any name, and may be `folder` itself.
fn sign_of_another_server(folder: &Path) -> Option<String> {
    let children = fs::read_dir(folder).ok()?.flatten();
    let worlds = children.map(|child| format!("{}/level.dat", child.file_name().to_string_lossy()));
    let mut signs = ["level.dat".to_owned()].into_iter().chain(worlds);
    if let Some(server) = signs.find(|sign| folder.join(sign).exists()) {
        return Some(server);
    }
    // Hosting panels put a server.properties into every folder, so alone it counts only if it keeps
    // people out.
    let properties = fs::read(folder.join("server.properties")).ok()?;
    let is_private = terrane_import::has_whitelist_on(&properties);
    (is_private && !Settings::path(folder).exists()).then(|| "server.properties".to_owned())
}
