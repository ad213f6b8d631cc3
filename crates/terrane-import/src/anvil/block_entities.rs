//! What chests hold and signs say.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;
use terrane_data::nbt::{Fields, Tag};
use terrane_data::{BlockPos, BlockState, ChunkPos, Item, Text};
use terrane_records::SaveEntry;
use terrane_rules::blocks::{
    CONTAINER_SLOTS, MAX_SIGNS_PER_CHUNK, Sign, SignSide, is_container, is_sign,
};
use terrane_world::{BlockEntity, Registries};

use super::count_held_items;
use crate::tally::{Tally, Topic};
use crate::upgrade;

/// Every visitor is sent all the signs of a chunk.
pub(crate) const MAX_SIGN_BYTES: usize = 16 << 10;
/// What every block entity has.
const PLAIN_FIELDS: [&str; 5] = ["id", "x", "y", "z", "keepPacked"];
const CONTAINER_LOSSES: [(&[&str], &str); 2] =
    [(&["LootTable"], "loot that nobody had opened"), (&["PublicBukkitValues"], "plugins' data")];

/// They say which blocks are containers and signs.
static REGISTRIES: LazyLock<Registries> = LazyLock::new(terrane_rules::registries);

pub(super) fn convert(
    chunk: ChunkPos,
    list: Tag<'_>,
    block: impl Fn(BlockPos) -> BlockState,
    version: i32,
    entries: &mut Vec<SaveEntry>,
    tally: &mut Tally,
) {
    let (mut signs, mut taken) = (0, FxHashSet::default());
    for saved in list.items() {
        let (bytes, saved) = (saved.bytes().len(), saved.fields());
        let [x, y, z] = ["x", "y", "z"].map(|axis| saved.get(axis).i32().unwrap_or(i32::MIN));
        let at = chunk.block(x & 15, y, z & 15);
        let state = if taken.insert(at) { block(at) } else { BlockState::AIR };
        let held = if is_container(&REGISTRIES, state) {
            container(&saved, version, tally)
        } else if is_sign(&REGISTRIES, state)
            && bytes <= MAX_SIGN_BYTES
            && signs < MAX_SIGNS_PER_CHUNK
        {
            let held = sign(&saved, version, tally);
            signs += usize::from(held.is_some());
            held
        } else {
            let id = saved.get("id").id().unwrap_or("?");
            let has_more =
                saved.iter().any(|(name, it)| !PLAIN_FIELDS.contains(&name) && it.has_content());
            tally.add(Topic::BlockEntities, id, has_more.into());
            count_held_items(&saved, id, tally);
            None
        };
        entries.extend(held.map(|held| SaveEntry::BlockEntity(at, held)));
    }
}

pub(crate) fn container(
    saved: &Fields<'_>,
    version: i32,
    tally: &mut Tally,
) -> Option<BlockEntity> {
    for (names, loss) in CONTAINER_LOSSES {
        tally.add(Topic::ChunkData, loss, saved.any(names).has_content().into());
    }
    let mut slots = Box::new([const { None }; CONTAINER_SLOTS]);
    for item in saved.get("Items").items() {
        match slots.get_mut(item.get("Slot").int().unwrap_or(0) as usize) {
            Some(slot @ None) => *slot = upgrade::saved_stack(item, version, tally),
            _ => tally.add(Topic::HeldItems, "slots that a container lacks", 1),
        }
    }
    let stacks = slots.iter().flatten().count() as u64;
    tally.add(Topic::Imported, "stacks in containers", stacks);
    tally.add(Topic::Imported, "filled containers", stacks.min(1));
    let (name, lock) = (saved.get("CustomName"), saved.any(&["lock", "Lock"]));
    let mut held = BlockEntity { slots, ..Default::default() };
    if name.exists() || lock.exists() {
        held.components = upgrade::container_components((name, lock), version, tally);
    }
    (stacks > 0 || !held.components.is_empty()).then_some(held)
}

pub(crate) fn sign(saved: &Fields<'_>, version: i32, tally: &mut Tally) -> Option<BlockEntity> {
    let mut side = |lines: &mut dyn Iterator<Item = Tag<'_>>, color: Tag<'_>, glows: Tag<'_>| {
        let is_dye = |color: &&str| Item::from_name(&format!("{color}_dye")).is_some();
        let mut text = |line: Tag<'_>| upgrade::text(&line.tree(), version, tally);
        SignSide {
            lines: std::array::from_fn(|_| {
                lines.next().filter(|line| line.exists()).map_or_else(Text::default, &mut text)
            }),
            color: color.id().filter(|&color| color != "black").filter(is_dye).map(Into::into),
            glows: glows.is_true(),
        }
    };
    // Before 1.20 a sign had one side.
    let sides = if saved.any(&["front_text", "back_text"]).exists() {
        ["front_text", "back_text"].map(|name| saved.get(name)).map(|it| {
            side(&mut it.get("messages").items(), it.get("color"), it.get("has_glowing_text"))
        })
    } else {
        let mut lines =
            ["Text1", "Text2", "Text3", "Text4"].map(|name| saved.get(name)).into_iter();
        [side(&mut lines, saved.get("Color"), saved.get("GlowingText")), SignSide::default()]
    };
    let sign = Sign { sides, is_waxed: saved.get("is_waxed").is_true() };
    tally.add(Topic::Imported, "signs", 1);
    if sign == Sign::default() {
        return None;
    }
    Some(BlockEntity { data: Some(Arc::new(sign)), ..Default::default() })
}
