//! Internal to Terrane, with no stability promise: makes a shard of an existing server's folder.
//!
//! **It never writes to the source, and whatever it leaves out is in the [`Report`].** A dry run is
//! the same code with nowhere to write. `docs/importing.md` says what is brought along.

mod anvil;
mod error;
mod footing;
mod level;
mod players;
mod report;
pub mod schematic;
mod scoreboard;
mod server;
mod source;
mod staging;
mod tally;
mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use terrane_data::nbt;
use terrane_records::{NewSave, OuterTerrain};
use terrane_scoreboard::Scoreboard;
use terrane_store::tools::Progress;
use terrane_sync::{Gate, GlobalOwner};
use terrane_terrain::GeneratorKind;

use self::anvil::EntityIds;
pub use self::error::Error;
use self::footing::{Need, Probes};
use self::level::Level;
use self::players::Players;
pub use self::report::Report;
use self::server::Server;
pub use self::server::{Setting, Value, has_whitelist_on};
use self::source::Source;
pub use self::staging::Staging;

type Result<T, E = Error> = std::result::Result<T, E>;

/// How to import. The work runs on rayon's global pool.
pub struct Options<'a> {
    /// What lies beyond the imported terrain.
    pub generator: GeneratorKind,
    /// Where the shard is put together. With none, nothing is written.
    pub staging: Option<&'a Staging>,
    /// Called on the caller's thread.
    pub progress: &'a dyn Fn(Progress),
    /// Once it is set, the import ends soon with [`Error::Interrupted`].
    pub interrupted: &'a AtomicBool,
}

/// A server or a world that can be imported.
pub struct Import {
    source: Source,
    level: Level,
    server: Server,
    report: Report,
}

impl Import {
    /// Finds the world in a folder or a zip, and reads what describes it and its server.
    pub fn open(path: &Path) -> Result<Self> {
        let (source, mut report) = (Source::open(path)?, Report::default());
        let mut level = Level::read(&source, &mut report)?;
        let server = Server::read(&source, &mut level, &mut report)?;
        Ok(Self { source, level, server, report })
    }

    /// What the shard's `terrane.toml` should say.
    pub fn settings(&self) -> &[Setting] {
        &self.server.settings
    }

    /// What should lie beyond the terrain: a wall, unless the void was a part of the source.
    pub fn usual_generator(&self) -> GeneratorKind {
        if self.level.is_void { GeneratorKind::Void } else { GeneratorKind::Barrier }
    }

    /// Where the source really is. A world is often a link to another disk.
    pub fn folders(&self) -> Vec<PathBuf> {
        let paths = ["", &self.source.world].map(|it| self.source.files.path_of(it));
        paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
    }

    /// Writes the save and the lists.
    pub fn run(self, options: &Options<'_>) -> Result<Report> {
        let Self { source, mut level, server, mut report } = self;
        let save = options.staging.map(|it| NewSave::create(it.path())).transpose()?;
        let outer_terrain = OuterTerrain::new(options.generator, level.seed);

        let mut probes = Probes::default();
        let spawn = [Need::Surface, Need::Platform]
            .map(|need| probes.add(level.details.spawn.bottom_center(), need));
        let players = Players::find(&source, &level, &mut probes, options, &mut report)?;
        let mut ids = EntityIds::default();
        anvil::import(&source, &probes, save.as_ref(), &mut ids, options, &mut report)?;
        if report.chunks() == 0 {
            report.note("The world has no chunks of the overworld that could be imported.");
        }
        // The top of the wall is no place to start.
        let is_walled = options.generator == GeneratorKind::Barrier;
        let footing = if is_walled { GeneratorKind::Void } else { options.generator };
        probes.try_the_rest(&OuterTerrain::new(footing, level.seed));
        if level.is_void && options.generator == GeneratorKind::Void {
            report.note(
                "The source is a void world, so void lies beyond its terrain here too. \
                 --generator barrier would wall it in.",
            );
        }
        level.settle_spawn(spawn.map(|probe| probes.footing(probe)), &mut report);
        server.note_other_ids(players.ids(), &mut report);
        players.read(
            (&source, &level, &probes),
            &server.names,
            options,
            &mut report,
            |mut entries, tally| {
                ids.drop_copies(&mut entries, tally);
                Ok(save.as_ref().map_or(Ok(()), |save| save.add(entries))?)
            },
        )?;

        let owner = GlobalOwner::new();
        let board = Scoreboard::new(&owner, Arc::new(Gate::new()));
        let token = owner.claim().expect("nobody else has this owner");
        if let Some(file) = source.world_data("scoreboard.dat", &mut report)? {
            scoreboard::fill(&board, &token, nbt::root(&file), level.version, &mut report.tally);
        }
        source.count_leftovers(&mut report.tally)?;
        if source.has_nether_or_end() {
            report.note(
                "The source's Nether and End are left out. The shard has its own, with new terrain.",
            );
        }
        if let Some((save, staging)) = save.zip(options.staging) {
            save.finish(level.details, &outer_terrain, (&board, &token))?;
            server
                .files
                .iter()
                .try_for_each(|file| staging.write(file.name, &file.bytes, file.is_secret))?;
        }
        Ok(report)
    }
}

impl Options<'_> {
    /// Shows progress, and ends the import if it has been interrupted.
    fn reach(&self, stage: &'static str, done: u64, total: u64) -> Result<()> {
        (self.progress)(Progress { stage, done, total });
        match self.interrupted.load(std::sync::atomic::Ordering::Relaxed) {
            true => Err(Error::Interrupted),
            false => Ok(()),
        }
    }
}
