//! `level.dat`, and the files that 1.21.9 and 26.1 split off it.

mod rules;
mod worldwide;

use terrane_data::nbt::{self, Fields, Tag};
use terrane_data::{BlockPos, GameMode, Rotation, Vec3};
use terrane_records::WorldDetails;
use terrane_world::{Calendar, is_in_world};

use crate::source::{Source, join};
use crate::tally::{Tally, Topic};
use crate::{Error, Report, Result};

/// The data versions of 1.18, which changed the format of chunks, and of the last 26.1.
const OLDEST: i32 = 2860;
const CURRENT: i32 = 4790;

pub(crate) struct Level {
    pub(crate) version: i32,
    pub(crate) seed: i64,
    /// Whether the source generated nothing but air, as for a skyblock.
    pub(crate) is_void: bool,
    pub(crate) game_mode: GameMode,
    pub(crate) details: WorldDetails,
    file: Vec<u8>,
}

impl Level {
    pub(crate) fn read(source: &Source, report: &mut Report) -> Result<Self> {
        let file = read_file(source, report)?;
        let level = nbt::root(&file).get("Data").fields();
        let version = check_version(source, &level, report)?;
        let mut read = |name| source.world_data(name, report).map(Option::unwrap_or_default);
        let [overrides, generation, clocks, rules, weather, border, bars, tickets, old_tickets] = [
            read("level_overrides.dat")?,
            read("world_gen_settings.dat")?,
            read("world_clocks.dat")?,
            read("game_rules.dat")?,
            read("weather.dat")?,
            read("world_border.dat")?,
            read("custom_boss_events.dat")?,
            read("chunk_tickets.dat")?,
            read("chunks.dat")?,
        ];
        let (overrides, tally) = (data(&overrides).fields(), &mut report.tally);
        let (spawn, spawn_rotation) =
            spawn(overrides.get("spawn").or(level.get("spawn")), &level, tally);
        let age_ticks = overrides.get("game_time").or(level.get("Time")).int().unwrap_or(0).max(0);
        let clock = data(&clocks).get("minecraft:overworld").get("total_ticks");
        let day_ticks = clock.or(level.get("DayTime")).int().unwrap_or(age_ticks).max(0);
        let details = WorldDetails {
            spawn,
            spawn_rotation,
            needs_platform: false,
            calendar: Calendar {
                age_ticks: age_ticks.min(i64::MAX / 2),
                day_ticks: day_ticks.min(i64::MAX / 2),
            },
            rules: rules::convert(data(&rules).or(level.any(&["game_rules", "GameRules"])), tally),
            border: worldwide::border(
                data(&border).or(level.get("world_border")),
                &level,
                version,
                tally,
            ),
            rain_and_thunder: worldwide::weather(data(&weather), &level),
            boss_bars: worldwide::boss_bars(
                data(&bars).or(level.get("CustomBossEvents")),
                version,
                tally,
            ),
            forced_chunks: worldwide::forced_chunks(data(&tickets).or(data(&old_tickets)), tally),
        };
        count_losses(&level, &overrides, tally);
        let seed =
            data(&generation).or(level.get("WorldGenSettings")).get("seed").int().unwrap_or(0);
        let game_mode = game_mode(level.get("GameType")).unwrap_or(GameMode::Survival);
        let is_void = is_void(data(&generation).or(level.get("WorldGenSettings")));
        Ok(Self { version, seed, is_void, game_mode, details, file })
    }

    /// The player of a single-player world, before 26.1.
    pub(crate) fn host(&self) -> Tag<'_> {
        nbt::root(&self.file).get("Data").get("Player")
    }

    /// Moves the spawn to its footing, or else has one built under `room`.
    pub(crate) fn settle_spawn(&mut self, [footing, room]: [Option<Vec3>; 2], report: &mut Report) {
        let WorldDetails { spawn, needs_platform, .. } = &mut self.details;
        let was = *spawn;
        let shown = |BlockPos { x, y, z }| format!("{x} {y} {z}");
        match footing {
            Some(feet) if feet == was.bottom_center() => {}
            Some(feet) => {
                *spawn = BlockPos { y: feet.y.ceil() as i32, ..feet.block() };
                let (from, to) = (shown(was), shown(*spawn));
                report.note(format!(
                    "The spawn was in a block or in the air, so it has moved from {from} to {to}."
                ));
            }
            None => {
                (*spawn, *needs_platform) = (room.map_or(was, Vec3::block), true);
                report.note(format!(
                    "There is no ground at the spawn, {}, so it has a small platform of stone. \
                     `setworldspawn` moves it.",
                    shown(*spawn)
                ));
            }
        }
    }
}

fn is_void(generation: Tag<'_>) -> bool {
    let generator = generation.get("dimensions").get("minecraft:overworld").get("generator");
    let settings = generator.get("settings");
    let is_air = |layer: Tag<'_>| matches!(layer.get("block").id(), Some("air" | "void_air"));
    generator.get("type").id() == Some("flat")
        && settings.get("layers").exists()
        && settings.get("layers").items().all(is_air)
}

pub(crate) fn game_mode(saved: Tag<'_>) -> Option<GameMode> {
    GameMode::ALL.get(saved.int()? as usize).copied()
}

/// A dimension that is not given is the overworld, and before 1.16 it was a number.
pub(crate) fn is_overworld(dimension: Tag<'_>) -> bool {
    !dimension.exists() || dimension.id() == Some("overworld") || dimension.int() == Some(0)
}

pub(crate) fn rotation(yaw: Tag<'_>, pitch: Tag<'_>) -> Rotation {
    let [yaw, pitch] = [yaw, pitch].map(|angle| angle.float().unwrap_or(0.0));
    Rotation::new((yaw % 360.0) as f32, pitch.clamp(-90.0, 90.0) as f32)
}

fn data(file: &[u8]) -> Tag<'_> {
    nbt::root(file).get("data")
}

fn read_file(source: &Source, report: &mut Report) -> Result<Vec<u8>> {
    let path = join(&source.world, "level.dat");
    let file = source.nbt_or_old(&path, report)?;
    if let Some(file) = file.filter(|file| nbt::root(file).get("Data").exists()) {
        Ok(file)
    } else if source.files.has_file(&join(&source.world, "db/CURRENT")) {
        let problem = "is a Bedrock Edition world; convert it to Java Edition first";
        Err(Error::unusable(source.files.path_of(&source.world), problem))
    } else {
        let problem =
            "is damaged, and has no whole level.dat_old beside it; take one from a backup";
        Err(Error::unusable(source.files.path_of(&path), problem))
    }
}

fn check_version(source: &Source, level: &Fields<'_>, report: &mut Report) -> Result<i32> {
    let (path, version) =
        (source.files.path_of(&source.world), level.get("DataVersion").i32().unwrap_or(0));
    let name = level.get("Version").get("Name").str().map(|name| name.escape_debug().to_string());
    let name = name.unwrap_or_else(|| {
        if version == 0 { "1.8 or earlier".into() } else { format!("data version {version}") }
    });
    if version < OLDEST {
        let problem = format!(
            "is from Minecraft {name}, and an import needs 1.18 or later; run a newer server on a \
             copy of it once with --forceUpgrade, then import that"
        );
        return Err(Error::unusable(path, problem));
    } else if version > CURRENT {
        report.note(format!("Terrane is a 26.1 server, so it lacks what {name} has added."));
    }
    if source.is_in_use() {
        report.note(
            "The old server is running, so this copy is not of one instant and items may be doubled \
             or lost. Stop it, and import again.",
        );
    }
    report.title = format!("{}, from Minecraft {name}", path.display());
    Ok(version)
}

/// `saved` is the compound that replaced the level's own fields in 1.21.9.
fn spawn(saved: Tag<'_>, level: &Fields<'_>, tally: &mut Tally) -> (BlockPos, Rotation) {
    let old = || {
        Some([level.get("SpawnX").i32()?, level.get("SpawnY").i32()?, level.get("SpawnZ").i32()?])
    };
    let at = saved.get("pos").array(Tag::i32).or_else(old).map(|[x, y, z]| BlockPos::new(x, y, z));
    let at =
        at.filter(|at| is_in_world(at.bottom_center()) && is_overworld(saved.get("dimension")));
    tally.add(Topic::WorldData, "a spawn that is not in the overworld", at.is_none().into());
    let rotation = rotation(saved.get("yaw").or(level.get("SpawnAngle")), saved.get("pitch"));
    (at.unwrap_or(BlockPos::new(0, 64, 0)), rotation)
}

fn count_losses(level: &Fields<'_>, overrides: &Fields<'_>, tally: &mut Tally) {
    let difficulty = overrides.get("difficulty_settings").or(level.get("difficulty_settings"));
    tally.add(
        Topic::WorldData,
        "difficulty",
        difficulty.or(level.get("Difficulty")).exists().into(),
    );
    tally.add(
        Topic::WorldData,
        "hardcore",
        difficulty.get("hardcore").or(level.get("hardcore")).is_true().into(),
    );
    tally.add(
        Topic::WorldData,
        "scheduled functions",
        level.get("ScheduledEvents").items().count() as u64,
    );
    let packs = level.get("DataPacks").get("Enabled").items();
    let own = packs.filter(|pack| pack.str().is_some_and(|name| name.starts_with("file/")));
    tally.add(Topic::WorldData, "data packs", own.count() as u64);
}
