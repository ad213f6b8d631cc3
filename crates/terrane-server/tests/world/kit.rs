//! A flat world in a temporary folder, on which a test is a few lines.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use tempfile::TempDir;
use terrane_data::{BlockPos, BlockState, ChunkPos, EntityType, GameMode, Vec3};
use terrane_rules::Cause;
use terrane_rules::operations::{set_block, summon};
use terrane_scoreboard::{Criterion, TeamOptions};
use terrane_server::{OpenError, ServerSettings, SteppedServer};
use terrane_store::tools::{Files, Filter, ServerFiles, Tools};
use terrane_store::{Options, Store};
use terrane_world::{EntityInfo, EntityRef, GameRules, MobSpec};

use crate::actor::Actor;
use crate::first_world::InFirstWorld;

/// Where feet are, on the flat world's grass.
pub const GROUND: i32 = -60;
/// Long enough for cells that nobody needs to unload.
pub const UNLOAD_TICKS: u32 = 150;

type Opener = fn(Store, ServerSettings) -> Result<SteppedServer, OpenError>;

pub struct Kit {
    world: SteppedServer,
    folder: TempDir,
    opener: Opener,
    pub actors: Vec<Actor>,
}

pub fn on_ground(x: f64, z: f64) -> Vec3 {
    Vec3::new(x, GROUND.into(), z)
}

/// Up 0 is the first layer above the grass.
pub fn at(x: i32, up: i32, z: i32) -> BlockPos {
    BlockPos::new(x, GROUND + up, z)
}

pub fn pig(at: Vec3) -> MobSpec {
    MobSpec::new(EntityType::from_name("pig").unwrap(), at)
}

pub fn statue(at: Vec3) -> MobSpec {
    MobSpec { no_ai: true, ..pig(at) }
}

impl Kit {
    pub fn new() -> Self {
        Self::with(|_| ())
    }

    /// For players. All runs on one thread, so that no load is outrun by the clock.
    pub fn arena() -> Self {
        Self::with_arena(|_| ())
    }

    /// An arena on the save that is in `folder`.
    pub fn arena_in(folder: TempDir) -> Self {
        Self::open(folder, SteppedServer::open_on_one_thread, |settings| {
            settings.game_mode = GameMode::Survival
        })
    }

    pub fn with_arena(adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        Self::open(TempDir::new().unwrap(), SteppedServer::open_on_one_thread, |settings| {
            settings.game_mode = GameMode::Survival;
            adjust(settings);
        })
    }

    /// An arena whose parallel phases have this many threads.
    pub fn arena_on(threads: usize, adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        Self::open(TempDir::new().unwrap(), SteppedServer::open_with_helpers, |settings| {
            settings.game_mode = GameMode::Survival;
            settings.seed = Some(1);
            settings.threads = threads;
            adjust(settings);
        })
    }

    pub fn with(adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        Self::open(TempDir::new().unwrap(), SteppedServer::open, adjust)
    }

    /// Ends the world as a crash would, and opens what was saved.
    pub fn restart(self, adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        drop(self.world);
        Self::open(self.folder, self.opener, adjust)
    }

    /// Forces or frees the chunk at these block coordinates.
    pub fn force(&mut self, x: i32, z: i32, is_forced: bool) {
        let chunk = ChunkPos::new(x >> 4, z >> 4);
        self.run(async move |global| {
            global.set_forced(chunk.in_first(), is_forced);
            global.load(chunk.in_first()).await.unwrap();
        });
    }

    pub fn fill(&mut self, from: BlockPos, to: BlockPos, block: &str) {
        let state: BlockState = block.parse().unwrap();
        let fill = move |region: &mut terrane_world::Region<'_>| {
            for (x, z) in (from.x..=to.x).flat_map(|x| (from.z..=to.z).map(move |z| (x, z))) {
                (from.y..=to.y).for_each(|y| {
                    _ = set_block(region, BlockPos::new(x, y, z), state, Cause::Command).unwrap()
                });
            }
        };
        self.run(async move |global| global.at(from.chunk().in_first(), fill).await.unwrap());
    }

    pub fn set(&mut self, at: BlockPos, block: &str) {
        self.fill(at, at, block);
    }

    pub fn set_rules(&mut self, change: impl FnOnce(&mut GameRules)) {
        let mut rules = self.server().game().shard.first_world().rules();
        change(&mut rules);
        self.run(async move |global| {
            global.shard().set_rules(global.token(), &global.shard().first_world(), rules)
        });
    }

    /// Adds objectives that are named as their criteria.
    pub fn track(&mut self, criteria: &'static [&str]) {
        self.run(async move |global| {
            for name in criteria {
                let criterion = Criterion::from_name(name).unwrap();
                global
                    .shard()
                    .scoreboard
                    .add_objective(global.token(), name, criterion, None)
                    .unwrap();
            }
        });
    }

    /// The keys of the newest save's records of one type.
    pub fn saved_keys(&self, record_type: &str) -> Vec<String> {
        let tools = Tools {
            registry: self.server().game().settings.extensions.registry.clone(),
            server_files: &NoFiles,
            identity: &[],
            read_worlds: None,
            progress: &|_| (),
        };
        let filter = Filter { types: vec![record_type.into()], ..Filter::default() };
        let mut lines = Vec::new();
        tools.inspect(self.folder.path(), &filter, &mut lines).unwrap();
        let records = serde_json::Deserializer::from_slice(&lines).into_iter::<serde_json::Value>();
        records.map(|record| record.unwrap()["key"].to_string()).collect()
    }

    pub fn score(&self, holder: &str, objective: &str) -> Option<i32> {
        self.server().game().shard.scoreboard.get(holder, objective).unwrap()
    }

    /// Makes or changes a team, and puts these holders in it.
    pub fn team(
        &mut self,
        name: &'static str,
        members: &[&str],
        change: impl FnOnce(&mut TeamOptions) + 'static,
    ) {
        self.run(async move |global| {
            let board = &global.shard().scoreboard;
            let _ = board.add_team(global.token(), name, None);
            board.modify_team(global.token(), name, change).unwrap();
        });
        members.iter().for_each(|member| {
            _ = self.server().game().shard.scoreboard.join(member, name).unwrap()
        });
    }

    pub fn block(&mut self, at: BlockPos) -> String {
        self.run(async move |global| {
            let _loaded = global.load(at.chunk().in_first()).await.unwrap();
            global
                .at(at.chunk().in_first(), move |region| region.block(at))
                .await
                .unwrap()
                .unwrap()
                .to_string()
        })
    }

    pub fn summon(&mut self, spec: MobSpec) -> EntityRef {
        let chunk = spec.pose.position.chunk();
        self.run(async move |global| {
            global
                .at(chunk.in_first(), |region| summon(region, spec).map(|it| it.refer()))
                .await
                .unwrap()
                .unwrap()
        })
    }

    pub fn mobs(&mut self) -> Vec<EntityInfo> {
        let found = self.run(async |global| global.find_mobs(None, |_| true).await.unwrap());
        found.into_iter().map(|mob| mob.info).collect()
    }

    pub fn position(&mut self, mob: &EntityRef) -> Vec3 {
        let mob = mob.clone();
        self.run(async move |global| {
            global.with_entity(&mob, |it| it.info().pose.position).await.unwrap()
        })
    }

    pub fn teleport(&mut self, mob: &EntityRef, to: Vec3) {
        let mob = mob.clone();
        self.run(async move |global| global.teleport(&mob, to.in_first(), None).await.unwrap());
    }

    /// Entities in all regions, which unlike [`mobs`](Self::mobs) counts a duplicate twice.
    pub fn head_count(&mut self) -> usize {
        self.tick(2);
        self.server().engine().regions().iter().map(|region| region.census.entities).sum()
    }

    fn open(folder: TempDir, opener: Opener, adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        let mut settings = ServerSettings::new(folder.path());
        adjust(&mut settings);
        let open = || {
            Store::open(
                folder.path().join("save"),
                settings.extensions.registry.clone(),
                Options::default(),
            )
        };
        // A background job of the last run may hold the folder's lock a moment longer.
        let store = std::iter::repeat_with(open)
            .find(|s| !matches!(s, Err(terrane_store::Error::Locked { .. })));
        let world = opener(store.unwrap().unwrap(), settings).unwrap();
        Self { world, folder, opener, actors: Vec::new() }
    }
}

struct NoFiles;

impl ServerFiles for NoFiles {
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn gather(&self, _: &Path) -> Files {
        Files::default()
    }

    fn to_restore(&self, _: &Path, _: &Path, _: bool) -> Files {
        Files::default()
    }
}

impl Deref for Kit {
    type Target = SteppedServer;

    fn deref(&self) -> &SteppedServer {
        &self.world
    }
}

impl DerefMut for Kit {
    fn deref_mut(&mut self) -> &mut SteppedServer {
        &mut self.world
    }
}
