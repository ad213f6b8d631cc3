//! Clips as files in their plugin's folder. All of this waits for the disk.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use terrane_import::schematic::{self, Schematic};
use terrane_records::clips::{Clip, ClipPartV1};
use terrane_world::BlockVolume;

use crate::game::Game;

/// The file is replaced at once, or not at all.
pub(super) fn save_schematic(
    game: &Game,
    plugin: &str,
    file: &str,
    clip: Clip,
) -> Result<(), String> {
    let volume = clip
        .read(&game.store, &game.settings.registries, clip.area, [0; 3])
        .map_err(|it| it.to_string())?;
    let write = |path: &Path| -> io::Result<()> {
        let folder = path.parent().expect("it is in the plugin's folder");
        fs::create_dir_all(folder)?;
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        schematic::write(&Schematic { volume, origin: clip.origin }, &mut new)?;
        new.as_file().sync_all()?;
        new.persist(path)?;
        Ok(())
    };
    write(&path_of(game, plugin, file)).map_err(|why| format!("cannot write {file}: {why}"))
}

/// What the file has and Terrane cannot keep is logged.
pub(super) fn load_schematic(
    game: &Game,
    plugin: &str,
    file: &str,
    id: u64,
) -> Result<(Clip, Vec<ClipPartV1>), String> {
    let path = path_of(game, plugin, file);
    // Opening a pipe would wait for a writer.
    if !path.is_file() {
        return Err(format!("there is no file {file} in the plugin's folder"));
    }
    let opened = File::open(path).map_err(|why| why.to_string());
    let read = opened.and_then(|it| schematic::read(BufReader::new(it), &game.settings.registries));
    let (Schematic { volume, origin }, losses) =
        read.map_err(|why| format!("cannot read {file}: {why}"))?;
    for loss in losses {
        game.plugins.warn(plugin, &format!("{file}: {loss}"));
    }

    let BlockVolume { area, blocks, mut held } = volume;
    held.sort_by_key(|(at, _)| (at.chunk().x, at.chunk().z));
    let mut held = held.into_iter().peekable();
    let blocks = BlockVolume { area, blocks, held: Vec::new() };
    let mut parts = Vec::new();
    for (chunk, area) in area.by_chunk() {
        let mut part = BlockVolume::empty(area);
        part.take_from(&blocks, [0; 3]);
        part.held.extend(std::iter::from_fn(|| held.next_if(|(at, _)| at.chunk() == chunk)));
        parts.push(ClipPartV1::of(&part));
    }
    Ok((Clip { id, world: None, area, origin }, parts))
}

fn path_of(game: &Game, plugin: &str, file: &str) -> PathBuf {
    game.settings.folder.join("plugins").join(plugin).join(file)
}
