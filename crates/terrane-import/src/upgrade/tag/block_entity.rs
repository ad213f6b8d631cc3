//! `BlockEntityTag`: what the block that an item places would hold.

use terrane_data::{Block, Nbt};

use super::{Tag, any_list, each, string};
use crate::upgrade::fields::*;
use crate::upgrade::names::DYES;

/// Each banner pattern's old code and its name.
const PATTERNS: &str = "b=base bl=square_bottom_left br=square_bottom_right tl=square_top_left \
    tr=square_top_right bs=stripe_bottom ts=stripe_top ls=stripe_left rs=stripe_right \
    cs=stripe_center ms=stripe_middle drs=stripe_downright dls=stripe_downleft ss=small_stripes \
    cr=cross sc=straight_cross bt=triangle_bottom tt=triangle_top bts=triangles_bottom \
    tts=triangles_top ld=diagonal_left rd=diagonal_up_right lud=diagonal_up_left \
    rud=diagonal_right mc=circle mr=rhombus vh=half_vertical hh=half_horizontal \
    vhr=half_vertical_right hhb=half_horizontal_bottom bo=border cbo=curly_border gra=gradient \
    gru=gradient_up bri=bricks glb=globe cre=creeper sku=skull flo=flower moj=mojang pig=piglin";

impl Tag {
    pub(super) fn block_entity(&mut self) {
        let kind = match self.item.name() {
            "shield" => Some("minecraft:banner".into()),
            _ => self.item.block().and_then(Block::entity_type_name),
        };
        let Some(kind) = kind else { return };
        let Some(mut old) = take(&mut self.rest, "BlockEntityTag", |it| it.as_compound().cloned())
        else {
            return;
        };
        let old = &mut old;

        self.set("container", take(old, "Items", |it| each(it, slot)).filter(has_entries));
        self.set("banner_patterns", take(old, "Patterns", |it| each(it, layer)));
        self.set("base_color", take(old, "Base", |it| word(DYES, int(it)?)));
        self.set("bees", take(old, "Bees", |it| each(it, bee)));
        self.set("lock", take(old, "Lock", string));
        self.set("note_block_sound", take(old, "note_block_sound", string));
        for key in ["shards", "sherds"] {
            self.set("pot_decorations", take(old, key, any_list));
        }
        if let table @ Some(_) = take(old, "LootTable", string) {
            let seed = old.remove("LootTableSeed");
            self.set("container_loot", Some(present([("loot_table", table), ("seed", seed)])));
        }
        // A named shulker box has its name twice.
        if let Some(name) = take(old, "CustomName", string) {
            self.data.entry("custom_name".into()).or_insert(name);
        }

        old.retain(|key, _| !matches!(key.as_str(), "id" | "x" | "y" | "z"));
        if !old.is_empty() {
            old.insert("id".into(), Nbt::String(kind));
            self.set("block_entity_data", Some(Nbt::Compound(std::mem::take(old))));
        }
    }
}

fn has_entries(value: &Nbt) -> bool {
    !list(Some(value)).is_empty()
}

fn slot(stack: &Nbt) -> Nbt {
    let slot = stack.get("Slot").and_then(int).unwrap_or(0) & 0xff;
    compound([("slot", Nbt::Int(slot)), ("item", stack.clone())])
}

fn layer(old: &Nbt) -> Nbt {
    let code = old.get("Pattern").and_then(Nbt::as_str);
    let mut patterns = PATTERNS.split(' ').filter_map(|pair| pair.split_once('='));
    let pattern = patterns.find(|&(known, _)| Some(known) == code).map(|(_, name)| name.into());
    let color = word(DYES, old.get("Color").and_then(int).unwrap_or(0));
    present([("pattern", pattern), ("color", color)])
}

fn bee(old: &Nbt) -> Nbt {
    let ticks = |key| old.get(key).cloned().unwrap_or(Nbt::Int(0));
    let mut entity = old.get("EntityData").and_then(Nbt::as_compound).cloned().unwrap_or_default();
    entity.entry("id".into()).or_insert("minecraft:bee".into());
    compound([
        ("entity_data", Nbt::Compound(entity)),
        ("ticks_in_hive", ticks("TicksInHive")),
        ("min_ticks_in_hive", ticks("MinOccupationTicks")),
    ])
}
