//! Creatures and dropped items, and what they share with players.

use rustc_hash::FxHashSet;
use terrane_data::nbt::{Fields, Tag};
use terrane_data::{ChunkPos, EntityType, Nbt, Rotation, Uuid, Vec3};
use terrane_records::SaveEntry;
use terrane_world::{MobSpec, Pose, Tags, is_in_world};

use super::{Harvest, check_position};
use crate::tally::{Tally, Topic};
use crate::upgrade;

/// The delay that never runs out.
const NO_PICKUP: i64 = i16::MAX as i64;
const COPIES: &str = "copies under one id";
const DROPPED_STACKS: &str = "dropped stacks";
/// What a creature may have had that a player would miss.
const CREATURE_LOSSES: [(&[&str], &str); 7] = [
    (&["CustomName"], "names"),
    (&["Owner"], "owners"),
    (&["Offers"], "trades"),
    (&["Leash", "leash"], "leads"),
    (&["ActiveEffects", "active_effects"], "effects"),
    (&["Variant", "variant", "Color", "VillagerData", "RabbitType", "Size"], "looks"),
    (&["BukkitValues"], "plugins' data"),
];
/// Where blocks and entities keep a stack, or a list or a compound of them.
const ITEM_FIELDS: [&str; 13] = [
    "Items",
    "Item",
    "item",
    "Inventory",
    "Book",
    "RecordItem",
    "ArmorItems",
    "HandItems",
    "ArmorItem",
    "body_armor_item",
    "SaddleItem",
    "Trident",
    "equipment",
];

/// The ids of the creatures and dropped items that have been imported so far.
#[derive(Default)]
pub(crate) struct EntityIds(FxHashSet<Uuid>);

impl EntityIds {
    /// After a crash, an entity that had changed chunks can be in both. `tally` has counted `entries`.
    pub(crate) fn drop_copies(&mut self, entries: &mut Vec<SaveEntry>, tally: &mut Tally) {
        entries.retain(|entry| {
            let (uuid, topic, name) = match entry {
                SaveEntry::Creature(uuid, spec) => (uuid, Topic::Creatures, spec.kind.name()),
                SaveEntry::Item(uuid, ..) => (uuid, Topic::Imported, DROPPED_STACKS),
                _ => return true,
            };
            let is_first = self.0.insert(*uuid);
            if !is_first {
                tally.take_one_back(topic, name);
                tally.add(Topic::Entities, COPIES, 1);
            }
            is_first
        });
    }
}

/// Takes a chunk of the `entities` folder. The error says why it is damaged.
pub(super) fn convert(
    pos: ChunkPos,
    saved: &Fields<'_>,
    has_terrain: bool,
    Harvest { entries, report, .. }: &mut Harvest,
) -> Result<(), String> {
    check_position(pos, saved.get("Position").array(Tag::i32))?;
    let version = saved.get("DataVersion").i32().unwrap_or(0);
    let mut seen = FxHashSet::default();
    for entity in saved.get("Entities").items() {
        // The game loads only the first, so the others would double what it is or holds.
        let is_copy = entity.get("UUID").uuid().is_some_and(|uuid| !seen.insert(uuid));
        match has_terrain {
            true if is_copy => report.tally.add(Topic::Entities, COPIES, 1),
            true => add_entity(entity, version, entries, &mut report.tally),
            false => report.tally.add(Topic::Entities, "in chunks that were left out", 1),
        }
    }
    Ok(())
}

/// Adds an entity and its riders, if Terrane has their kinds.
pub(crate) fn add_entity(
    saved: Tag<'_>,
    version: i32,
    entries: &mut Vec<SaveEntry>,
    tally: &mut Tally,
) {
    let mut waiting = vec![saved];
    while let Some(saved) = waiting.pop().map(Tag::fields) {
        waiting.extend(saved.get("Passengers").items());
        let id = saved.get("id").id().unwrap_or("?");
        let uuid = saved.get("UUID").uuid().unwrap_or_else(Uuid::new_v4);
        match EntityType::from_name(id).zip(pose(&saved)) {
            // Shops show their wares so, and anybody could take them here.
            Some((EntityType::ITEM, _)) if saved.get("PickupDelay").int() == Some(NO_PICKUP) => {
                tally.add(Topic::Entities, "items on display, which nobody could pick up", 1);
                continue;
            }
            Some((EntityType::ITEM, pose)) => {
                let stack = upgrade::saved_stack(saved.get("Item"), version, tally);
                let age = saved.get("Age").int().unwrap_or(0);
                tally.add(Topic::ChunkData, "longer lives of dropped items", (age < 0).into());
                let age_ticks = age.clamp(0, i16::MAX.into()) as u16;
                tally.add(Topic::Imported, DROPPED_STACKS, stack.is_some().into());
                entries.extend(stack.map(|stack| SaveEntry::Item(uuid, pose, stack, age_ticks)));
                continue;
            }
            Some((kind, pose))
                if kind.is_mob()
                    && saved.get("Health").float().is_none_or(|it| it as f32 > 0.0) =>
            {
                entries.push(SaveEntry::Creature(uuid, creature(kind, pose, &saved, tally)));
            }
            _ => tally.add(Topic::Entities, id, 1),
        }
        count_held_items(&saved, id, tally);
    }
}

/// A rider or a chunk's older list can repeat an id, and two records under one key would be one.
pub(super) fn make_ids_differ(entries: &mut [SaveEntry]) {
    let mut seen = FxHashSet::default();
    for entry in entries {
        if let SaveEntry::Creature(uuid, _) | SaveEntry::Item(uuid, ..) = entry
            && !seen.insert(*uuid)
        {
            *uuid = Uuid::new_v4();
        }
    }
}

/// `None` if it is nowhere in the world.
pub(crate) fn pose(saved: &Fields<'_>) -> Option<Pose> {
    let [x, y, z] = saved.get("Pos").array(Tag::float)?;
    let [yaw, pitch] = saved.get("Rotation").array(Tag::float).unwrap_or_default();
    let rotation = Rotation::new((yaw % 360.0) as f32, pitch.clamp(-90.0, 90.0) as f32);
    let (position, on_ground) = (Vec3::new(x, y, z), saved.get("OnGround").is_true());
    is_in_world(position).then_some(Pose { position, rotation, on_ground })
}

pub(crate) fn tags(saved: &Fields<'_>) -> Tags {
    let text = |tag: Tag<'_>| if let Nbt::String(text) = tag.tree() { Some(text) } else { None };
    saved.get("Tags").items().filter_map(text).collect()
}

/// Counts the stacks of something that cannot keep them.
pub(crate) fn count_held_items(saved: &Fields<'_>, holder: &str, tally: &mut Tally) {
    let is_stack = |tag: &Tag<'_>| tag.get("id").exists();
    let stacks = |held: Tag<'_>| match is_stack(&held) {
        true => 1,
        false => held.items().chain(held.fields().iter().map(|it| it.1)).filter(is_stack).count(),
    };
    let fields = saved.iter().filter(|(name, _)| ITEM_FIELDS.contains(name));
    tally.add(Topic::HeldItems, holder, fields.map(|(_, held)| stacks(held) as u64).sum());
}

fn creature(kind: EntityType, pose: Pose, saved: &Fields<'_>, tally: &mut Tally) -> MobSpec {
    tally.add(Topic::Creatures, kind.name(), 1);
    for (names, loss) in CREATURE_LOSSES {
        tally.add(Topic::EntityData, loss, saved.any(names).has_content().into());
    }
    let is_young =
        saved.get("Age").int().is_some_and(|age| age < 0) || saved.get("IsBaby").is_true();
    tally.add(Topic::EntityData, "youth", is_young.into());
    let health =
        saved.get("Health").float().map_or(f32::MAX, |it| it as f32).min(kind.max_health());
    let no_ai = saved.get("NoAI").is_true();
    MobSpec { pose, health, no_ai, tags: tags(saved), ..MobSpec::new(kind, pose.position) }
}
