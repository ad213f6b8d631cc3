//! Where things are in a server's folder, in every layout.

mod files;
mod leftovers;
mod search;

use std::path::Path;

use flate2::read::GzDecoder;
use terrane_data::nbt::Fields;

pub(crate) use self::files::{Entry, Files, MAX_FILE_BYTES, copy_within, join};
use crate::server::Properties;
use crate::{Error, Report, Result};

/// Where 26.1 moved the overworld, within the world's folder.
const OVERWORLD: &str = "dimensions/minecraft/overworld";

pub(crate) struct Source {
    pub(crate) files: Files,
    /// The server's folder and its `server.properties`, unless there is only a world.
    pub(crate) server: Option<(String, Properties)>,
    /// The folder with `level.dat`.
    pub(crate) world: String,
    /// The folder with `region` and `entities`.
    pub(crate) overworld: String,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let files = Files::open(path)?;
        let (server, world) = search::server_and_world(&files)?;
        // An upgrade can leave the old folders behind, and a new world may have no region yet.
        let moved = join(&world, OVERWORLD);
        let has_regions =
            |folder: &str| Ok::<_, Error>(!files.list(&join(folder, "region"))?.is_empty());
        let is_moved =
            has_regions(&moved)? || !has_regions(&world)? && !files.list(&moved)?.is_empty();
        let overworld = if is_moved { moved } else { world.clone() };
        Ok(Self { files, server, world, overworld })
    }

    /// The NBT in a file that is usually gzipped, checked. The inner error says why it is damaged.
    pub(crate) fn nbt_file(&self, path: &str) -> Result<Option<Result<Vec<u8>, String>>> {
        let unpack = |mut bytes: Vec<u8>| {
            if bytes.starts_with(&[0x1f, 0x8b]) {
                let packed = std::mem::take(&mut bytes);
                let inflated =
                    copy_within(GzDecoder::new(&packed[..]), &mut bytes, MAX_FILE_BYTES as u64);
                inflated.map_err(|why| why.to_string())?;
            }
            Fields::of_file(&bytes).map_err(|why| format!("it is not NBT: {why}"))?;
            Ok(bytes)
        };
        Ok(self.files.read(path)?.map(unpack))
    }

    /// Like [`nbt_file`](Self::nbt_file), but it falls back to the copy that the game keeps, as the
    /// game does. The damage is reported.
    pub(crate) fn nbt_or_old(&self, path: &str, report: &mut Report) -> Result<Option<Vec<u8>>> {
        let why = match self.nbt_file(path)? {
            Some(Ok(file)) => return Ok(Some(file)),
            Some(Err(why)) => why,
            None => "it is missing".into(),
        };
        let old = self.nbt_file(&format!("{path}_old"))?.and_then(Result::ok);
        let instead = if old.is_some() { "; its .dat_old was taken instead" } else { "" };
        report.damaged(path, format!("{why}{instead}"));
        Ok(old)
    }

    /// One of the small files that hold the world's state. Paper keeps some for each dimension.
    pub(crate) fn world_data(&self, name: &str, report: &mut Report) -> Result<Option<Vec<u8>>> {
        let homes = [&self.overworld, &self.world];
        let folders =
            ["data/minecraft", "data/paper", "data"].map(|it| homes.map(|home| join(home, it)));
        let mut paths = folders.as_flattened().iter().map(|folder| join(folder, name));
        let found = paths.find(|path| self.files.has_file(path));
        found.map_or(Ok(None), |path| self.nbt_or_old(&path, report))
    }

    /// Whether a server holds the world's lock.
    #[cfg(unix)]
    pub(crate) fn is_in_use(&self) -> bool {
        use rustix::process::{Flock, FlockType, fcntl_getlk};
        let path = self.files.path_of(&join(&self.world, "session.lock"));
        let file = path.is_file().then(|| std::fs::File::open(path).ok()).flatten();
        let holder = |file| fcntl_getlk(file, &Flock::from(FlockType::ReadLock));
        file.is_some_and(|file| matches!(holder(file), Ok(Some(_))))
    }

    #[cfg(not(unix))]
    pub(crate) fn is_in_use(&self) -> bool {
        false
    }
}
