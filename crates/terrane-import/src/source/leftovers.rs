//! Counting the files that no part of the import reads.

use super::{Entry, OVERWORLD, Source, join};
use crate::Result;
use crate::tally::{Tally, Topic};

/// What is read, or holds nothing that is worth a mention.
const HANDLED: &[&str] = &[
    "level.dat",
    "level.dat_old",
    "session.lock",
    "uid.dat",
    "region",
    "entities",
    "playerdata",
    "players/data",
];
const HANDLED_DATA: &[&str] = &[
    "scoreboard.dat",
    "game_rules.dat",
    "weather.dat",
    "world_clocks.dat",
    "world_border.dat",
    "world_gen_settings.dat",
    "custom_boss_events.dat",
    "level_overrides.dat",
    "chunks.dat",
    "chunk_tickets.dat",
];
/// Folders whose entries are listed one by one.
const OPENED: &[&str] =
    &["data", "data/minecraft", "data/paper", "players", "dimensions", "dimensions/minecraft"];
/// Against a link that leads in a circle.
const MAX_DEPTH: usize = 8;

impl Source {
    /// Whether it has a Nether or an End. Paper kept each in a world folder of its own.
    pub(crate) fn has_nether_or_end(&self) -> bool {
        let world = &self.world;
        let inside =
            ["DIM-1", "DIM1", "dimensions/minecraft/the_nether", "dimensions/minecraft/the_end"];
        let beside = [format!("{world}_nether"), format!("{world}_the_end")];
        let mut folders = inside.into_iter().map(|folder| join(world, folder)).chain(beside);
        folders.any(|folder| self.files.list(&folder).is_ok_and(|entries| !entries.is_empty()))
    }

    pub(crate) fn count_leftovers(&self, tally: &mut Tally) -> Result<()> {
        self.count_within(&self.world, "", tally)?;
        let Some((server, _)) = &self.server else { return Ok(()) };
        for Entry { name, .. } in self.files.list(server)?.iter().filter(|it| it.bytes.is_none()) {
            let path = join(server, name);
            if path != self.world && self.files.has_file(&join(&path, "level.dat")) {
                tally.add(Topic::Files, &format!("the world {name}"), self.count_files(&path, 0));
            } else if matches!(name.as_str(), "plugins" | "mods") {
                let jars = self.files.list(&path).unwrap_or_default().into_iter();
                tally.add(
                    Topic::Files,
                    name,
                    jars.filter(|it| it.name.ends_with(".jar")).count() as u64,
                );
            }
        }
        Ok(())
    }

    fn count_within(&self, home: &str, folder: &str, tally: &mut Tally) -> Result<()> {
        for Entry { name, bytes } in self.files.list(&join(home, folder))? {
            let path = join(folder, &name);
            let is_stale = home != self.overworld && matches!(&*path, "region" | "entities");
            if HANDLED.contains(&&*path) && !is_stale || HANDLED_DATA.contains(&&*name) {
                continue;
            }
            match &*path {
                OVERWORLD => self.count_within(&join(home, OVERWORLD), "", tally)?,
                _ if OPENED.contains(&&*path) => self.count_within(home, &path, tally)?,
                _ => {
                    let count =
                        bytes.map_or_else(|| self.count_files(&join(home, &path), 0), |_| 1);
                    tally.add(Topic::Files, label(&path), count);
                }
            }
        }
        Ok(())
    }

    /// A folder that cannot be listed counts as one.
    fn count_files(&self, folder: &str, depth: usize) -> u64 {
        let count = |entry: Entry| match entry.bytes {
            None if depth < MAX_DEPTH => self.count_files(&join(folder, &entry.name), depth + 1),
            _ => 1,
        };
        self.files.list(folder).map_or(1, |entries| entries.into_iter().map(count).sum())
    }
}

fn label(path: &str) -> &str {
    match path {
        "DIM-1" | "dimensions/minecraft/the_nether" => "the Nether",
        "DIM1" | "dimensions/minecraft/the_end" => "the End",
        _ if path.starts_with("data/map_") => "data/map_*.dat",
        _ => path,
    }
}
