//! Players' files. They are read twice: for their places before the terrain, and whole after it.

use std::collections::HashMap;

use rayon::prelude::*;
use terrane_data::nbt::{self, Fields, Tag};
use terrane_data::{BlockPos, GameMode, ItemStack, Rotation, Uuid, Vec3, WorldId};
use terrane_records::{NewPlayer, SaveEntry};
use terrane_world::{BlockLocation, Experience, Pose, SpawnPoint, Vitals, is_in_world};

use crate::anvil::{add_entity, pose, tags};
use crate::footing::{Need, ProbeId, Probes};
use crate::level::{Level, game_mode, is_overworld, rotation};
use crate::source::{Source, join};
use crate::tally::{Tally, Topic};
use crate::{Options, Report, Result, upgrade};

const BATCH_PLAYERS: usize = 256;
/// The game's slot, its name in `equipment` from 1.21.5, and the slot in the inventory window.
const WORN: [(i64, &str, usize); 5] = [
    (103, "head", 5),
    (102, "chest", 6),
    (101, "legs", 7),
    (100, "feet", 8),
    (-106, "offhand", 45),
];
const LOSSES: [(&[&str], &str); 8] = [
    (&["ActiveEffects", "active_effects"], "effects"),
    (&["recipeBook"], "recipe books"),
    (&["ShoulderEntityLeft"], "parrots on the left shoulder"),
    (&["ShoulderEntityRight"], "parrots on the right shoulder"),
    (&["LastDeathLocation"], "places of the last death"),
    (&["ender_pearls"], "ender pearls in flight"),
    (&["BukkitValues"], "plugins' data"),
    (&["cardinal_components", "fabric:attachments"], "mods' data"),
];

pub(crate) struct Players(Vec<Player>);

struct Player {
    uuid: Uuid,
    /// `None` for the host of a single-player world, who is in `level.dat`.
    path: Option<String>,
    bytes: u64,
    place: Option<ProbeId>,
    home: Option<ProbeId>,
}

impl Players {
    pub(crate) fn find(
        source: &Source,
        level: &Level,
        probes: &mut Probes,
        options: &Options<'_>,
        report: &mut Report,
    ) -> Result<Self> {
        let mut all = list(source, level, &mut report.tally)?;
        let (total, mut done) = (all.iter().map(|player| player.bytes).sum(), 0);
        for batch in all.chunks_mut(BATCH_PLAYERS) {
            options.reach("Places", done, total)?;
            let places = batch.par_iter().map(|player| {
                let file = player.file(source, &mut Report::default())?;
                let saved = player.fields(&file, level);
                Ok((place(&saved), home(&saved)))
            });
            let places = places.collect::<Result<Vec<_>>>()?;
            for (player, (place, home)) in batch.iter_mut().zip(places) {
                player.place = place.map(|(at, need)| probes.add(at, need));
                player.home =
                    home.map(|home| probes.add(home.at.pos.bottom_center(), Need::Ground));
                done += player.bytes;
            }
        }
        Ok(Self(all))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = Uuid> {
        self.0.iter().map(|player| player.uuid)
    }

    /// Hands them to `deliver` a few at a time, with what they were riding.
    pub(crate) fn read(
        &self,
        (source, level, probes): (&Source, &Level, &Probes),
        names: &HashMap<Uuid, String>,
        options: &Options<'_>,
        report: &mut Report,
        mut deliver: impl FnMut(Vec<SaveEntry>, &mut Tally) -> Result<()>,
    ) -> Result<()> {
        let (total, mut done) = (self.0.iter().map(|player| player.bytes).sum(), 0);
        for batch in self.0.chunks(BATCH_PLAYERS) {
            options.reach("Players", done, total)?;
            let converted = batch.par_iter().map(|player| {
                let (mut report, mut entries) = (Report::default(), Vec::new());
                let file = player.file(source, &mut report)?;
                if file.is_some() || player.path.is_none() {
                    let (saved, name) = (player.fields(&file, level), names.get(&player.uuid));
                    entries = player.convert(&saved, name, level, probes, &mut report.tally);
                }
                Ok((entries, report))
            });
            for (entries, mut part) in converted.collect::<Result<Vec<_>>>()? {
                deliver(entries, &mut part.tally)?;
                report.absorb(part);
            }
            done += batch.iter().map(|player| player.bytes).sum::<u64>();
        }
        Ok(())
    }
}

/// The ids of all who have a file, without reading any.
pub(crate) fn ids_of_files(source: &Source, level: &Level) -> Result<Vec<Uuid>> {
    Ok(list(source, level, &mut Tally::default())?.iter().map(|player| player.uuid).collect())
}

fn list(source: &Source, level: &Level, tally: &mut Tally) -> Result<Vec<Player>> {
    let mut found = std::collections::BTreeMap::new();
    let player = |uuid, path, bytes| (uuid, Player { uuid, path, bytes, place: None, home: None });
    // What comes later wins: a world that has been on a server has a newer file for its host.
    found.extend(level.host().get("UUID").uuid().map(|uuid| player(uuid, None, 1)));
    for folder in ["playerdata", "players/data"].map(|name| join(&source.world, name)) {
        for entry in source.files.list(&folder)? {
            let name = entry.name.strip_suffix("_old").unwrap_or(&entry.name);
            // The game reads only this spelling, so any other is somebody's copy.
            let id = |text| Uuid::try_parse(text).ok().filter(|id| id.to_string() == text);
            match name.strip_suffix(".dat").and_then(id).zip(entry.bytes) {
                Some((uuid, bytes)) => {
                    found.extend([player(uuid, Some(join(&folder, name)), bytes.max(1))])
                }
                None => tally.add(Topic::Files, "others among the players'", 1),
            }
        }
    }
    Ok(found.into_values().collect())
}

impl Player {
    fn file(&self, source: &Source, report: &mut Report) -> Result<Option<Vec<u8>>> {
        self.path.as_ref().map_or(Ok(None), |path| source.nbt_or_old(path, report))
    }

    fn fields<'a>(&self, file: &'a Option<Vec<u8>>, level: &'a Level) -> Fields<'a> {
        match self.path {
            Some(_) => nbt::root(file.as_deref().unwrap_or_default()).fields(),
            None => level.host().fields(),
        }
    }

    fn convert(
        &self,
        saved: &Fields<'_>,
        name: Option<&String>,
        level: &Level,
        probes: &Probes,
        tally: &mut Tally,
    ) -> Vec<SaveEntry> {
        let version = saved.get("DataVersion").i32().unwrap_or(if self.path.is_some() {
            0
        } else {
            level.version
        });
        let home_footing = self.home.and_then(|probe| probes.footing(probe));
        let spawn_point = home(saved).zip(home_footing).map(|(home, footing)| SpawnPoint {
            at: if home.is_bed {
                home.at
            } else {
                BlockLocation::new(home.at.world, footing.block())
            },
            ..home
        });
        let had_home = saved.any(&["SpawnX", "respawn"]).exists();
        let lost_home = had_home && spawn_point.is_none();
        tally.add(Topic::PlayerData, "spawn points outside the terrain", lost_home.into());
        for (names, loss) in LOSSES {
            tally.add(Topic::PlayerData, loss, saved.any(names).has_content().into());
        }
        let has_more = |name, most: f32| saved.get(name).float() > Some(most.into());
        let is_boosted =
            has_more("Health", Vitals::FRESH.health) || has_more("AbsorptionAmount", 0.0);
        tally.add(Topic::PlayerData, "health beyond 20", is_boosted.into());
        tally.add(Topic::HeldItems, "ender chests", saved.get("EnderItems").items().count() as u64);
        tally.add(Topic::Imported, "players", 1);

        let fallback = home_footing.unwrap_or(level.details.spawn.bottom_center());
        let (pose, has_stayed) = self.pose(saved, probes, fallback, tally);
        let name = saved.get("bukkit").get("lastKnownName").str().or(name.map(String::as_str));
        let mut entries = vec![SaveEntry::Player(Box::new(NewPlayer {
            uuid: self.uuid,
            name: name.unwrap_or_default().into(),
            pose,
            mode: game_mode(saved.get("playerGameType")).unwrap_or(level.game_mode),
            flying: is_flying(saved),
            vitals: vitals(saved),
            experience: experience(saved),
            spawn_point,
            items: items(saved, version, tally),
            selected_slot: saved.get("SelectedItemSlot").int().unwrap_or(0).clamp(0, 8) as u8,
            tags: tags(saved),
        }))];
        // What a player rides leaves the world with them.
        match saved.get("RootVehicle").get("Entity") {
            vehicle if !vehicle.exists() => {}
            vehicle if has_stayed => add_entity(vehicle, version, &mut entries, tally),
            _ => tally.add(Topic::Entities, "ridden outside the terrain", 1),
        }
        entries
    }

    /// Also says whether that is in the chunk where the player was.
    fn pose(
        &self,
        saved: &Fields<'_>,
        probes: &Probes,
        fallback: Vec3,
        tally: &mut Tally,
    ) -> (Pose, bool) {
        let was = pose(saved);
        let footing = match self.place {
            Some(probe) => probes.footing(probe),
            None => was.filter(|_| is_overworld(saved.get("Dimension"))).map(|it| it.position),
        };
        let why = match (was, footing) {
            (Some(was), Some(footing)) if was.position == footing => return (was, true),
            (_, Some(_)) => "nearby, since they were in a block or in the air",
            _ if is_overworld(saved.get("Dimension")) => {
                "at a spawn point, since they were over nothing"
            }
            _ => "at a spawn point, since they were in another dimension",
        };
        tally.add(Topic::MovedPlayers, why, 1);
        let (position, rotation) = (footing.unwrap_or(fallback), was.unwrap_or_default().rotation);
        (Pose { position, rotation, on_ground: true }, footing.is_some())
    }
}

/// What has to be tried. A spectator can be anywhere.
fn place(saved: &Fields<'_>) -> Option<(Vec3, Need)> {
    let is_spectator = game_mode(saved.get("playerGameType")) == Some(GameMode::Spectator);
    let pose = pose(saved).filter(|_| is_overworld(saved.get("Dimension")) && !is_spectator)?;
    Some((pose.position, if is_flying(saved) { Need::Room } else { Need::Ground }))
}

fn is_flying(saved: &Fields<'_>) -> bool {
    match game_mode(saved.get("playerGameType")) {
        Some(GameMode::Creative) => saved.get("abilities").get("flying").is_true(),
        mode => mode == Some(GameMode::Spectator),
    }
}

/// The player's own spawn point, if that is in the overworld. It became one compound in 1.21.5.
fn home(saved: &Fields<'_>) -> Option<SpawnPoint> {
    let new = saved.get("respawn").fields();
    let old = || {
        Some([saved.get("SpawnX").i32()?, saved.get("SpawnY").i32()?, saved.get("SpawnZ").i32()?])
    };
    let [x, y, z] = new.get("pos").array(Tag::i32).or_else(old)?;
    let at = BlockPos::new(x, y, z);
    let rotation: Rotation =
        rotation(new.any(&["yaw", "angle"]).or(saved.get("SpawnAngle")), new.get("pitch"));
    let is_bed = !new.get("forced").or(saved.get("SpawnForced")).is_true();
    let is_here = is_overworld(new.get("dimension").or(saved.get("SpawnDimension")));
    let point = SpawnPoint { at: BlockLocation::new(WorldId::OVERWORLD, at), rotation, is_bed };
    (is_here && is_in_world(at.bottom_center())).then_some(point)
}

fn items(saved: &Fields<'_>, version: i32, tally: &mut Tally) -> [Option<ItemStack>; 46] {
    let numbered = saved.get("Inventory").items().map(|item| {
        let slot = match item.get("Slot").int().unwrap_or(0) {
            hotbar @ 0..9 => Some(36 + hotbar as usize),
            backpack @ 9..36 => Some(backpack as usize),
            other => WORN.iter().find(|worn| worn.0 == other).map(|worn| worn.2),
        };
        (slot, item)
    });
    let equipment = saved.get("equipment").fields();
    let named = equipment
        .iter()
        .map(|(name, item)| (WORN.iter().find(|worn| worn.1 == name).map(|worn| worn.2), item));
    let mut slots = [const { None }; 46];
    for (slot, item) in numbered.chain(named) {
        match slot.filter(|&slot| slots[slot].is_none()) {
            Some(slot) => slots[slot] = upgrade::saved_stack(item, version, tally),
            None => tally.add(Topic::HeldItems, "slots that a player lacks", 1),
        }
    }
    tally.add(Topic::Imported, "stacks in inventories", slots.iter().flatten().count() as u64);
    slots
}

fn vitals(saved: &Fields<'_>) -> Vitals {
    let fresh = Vitals::FRESH;
    let within = |name, default: f32, most: f32| {
        saved.get(name).float().map_or(default, |value| (value as f32).clamp(0.0, most))
    };
    Vitals {
        health: within("Health", fresh.health, fresh.health),
        food: within("foodLevel", fresh.food.into(), fresh.food.into()) as u8,
        saturation: within("foodSaturationLevel", fresh.saturation, fresh.food.into()),
        exhaustion: within("foodExhaustionLevel", 0.0, 40.0),
        air_ticks: within("Air", fresh.air_ticks.into(), fresh.air_ticks.into()) as i16,
        ..fresh
    }
}

fn experience(saved: &Fields<'_>) -> Experience {
    let [level, total] =
        ["XpLevel", "XpTotal"].map(|name| saved.get(name).i32().unwrap_or(0).max(0));
    let full = Experience { level, points: 0, total }.points_for_next_level();
    let points = (saved.get("XpP").float().unwrap_or(0.0) * f64::from(full)).round() as i32;
    Experience { level, points: points.min(full - 1).max(0), total }
}
