//! The table of items, and which block goes with which item. No source has that link, so it is
//! derived from names.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Output, Sources, array, id_of, name_index};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub name: String,
    stack_size: u8,
    #[serde(default)]
    max_durability: u16,
}

/// Items that place a block of another name.
const PLACES: [(&str, &str); 16] = [
    ("beetroot_seeds", "beetroots"),
    ("carrot", "carrots"),
    ("cocoa_beans", "cocoa"),
    ("glow_berries", "cave_vines"),
    ("lava_bucket", "lava"),
    ("melon_seeds", "melon_stem"),
    ("pitcher_pod", "pitcher_crop"),
    ("potato", "potatoes"),
    ("powder_snow_bucket", "powder_snow"),
    ("pumpkin_seeds", "pumpkin_stem"),
    ("redstone", "redstone_wire"),
    ("string", "tripwire"),
    ("sweet_berries", "sweet_berry_bush"),
    ("torchflower_seeds", "torchflower_crop"),
    ("water_bucket", "water"),
    ("wheat_seeds", "wheat"),
];

/// Blocks that no item places, and the block that each is a form of.
const FORMS: [(&str, &str); 13] = [
    ("attached_melon_stem", "melon_stem"),
    ("attached_pumpkin_stem", "pumpkin_stem"),
    ("bamboo_sapling", "bamboo"),
    ("big_dripleaf_stem", "big_dripleaf"),
    ("cave_vines_plant", "cave_vines"),
    ("kelp_plant", "kelp"),
    ("lava_cauldron", "cauldron"),
    ("piston_head", "piston"),
    ("powder_snow_cauldron", "cauldron"),
    ("tall_seagrass", "seagrass"),
    ("twisting_vines_plant", "twisting_vines"),
    ("water_cauldron", "cauldron"),
    ("weeping_vines_plant", "weeping_vines"),
];

/// These items take their block's name, although the language file has a key for the item too.
const NAMED_AS_BLOCKS: [&str; 4] = ["brewing_stand", "cauldron", "flower_pot", "pitcher_plant"];

pub fn write(out: &Output, sources: &Sources, items: &[Item], block_names: &[&str]) -> Result<()> {
    let english: HashMap<String, String> = sources.game_data("language")?;
    let mut rows = Vec::new();
    for Item { name, stack_size, max_durability } in items {
        let block = match PLACES.iter().find(|(item, _)| item == name) {
            Some((_, block)) => id_of(block_names, block).context(format!("no block {block}"))?,
            // The crop named wheat grows from seeds; the item of that name is its harvest.
            None if PLACES.iter().any(|(_, block)| block == name) => 0,
            None => id_of(block_names, name).unwrap_or(0),
        };
        let on_wall = |block: &&str| block.contains("wall_") && block.replace("wall_", "") == *name;
        let wall_block = block_names.iter().position(on_wall).unwrap_or(0);
        let own_key = english.contains_key(&format!("item.minecraft.{name}"))
            && !NAMED_AS_BLOCKS.contains(&name.as_str());
        rows.push(format!("{:?}", (name, stack_size, block, wall_block, max_durability, own_key)));
    }
    let mut code = format!(
        "/// Name, stack size, block, wall block, durability, and whether its translation key is an\n\
         /// item's rather than a block's. A block or durability of 0 stands for none.\n\
         static ITEMS: &[(&str, u8, u16, u16, u16, bool)] = &{};\n{}",
        array(rows),
        name_index("ITEMS", items.iter().map(|item| &item.name)),
    );
    for name in ["bow", "shield"] {
        let id = items.iter().position(|item| item.name == name).context(name)?;
        code += &format!("const {}_ID: u16 = {id};\n", name.to_uppercase());
    }
    out.rust("items.rs", &code)
}

/// The item that a player gets by picking `block`.
pub fn picked_from(block: &str, item_names: &[&str]) -> Option<usize> {
    let block = FORMS.iter().find(|(form, _)| *form == block).map_or(block, |(_, base)| base);
    let item = match PLACES.iter().find(|(_, placed)| *placed == block) {
        Some((item, _)) => item,
        None if block.ends_with("candle_cake") => "cake",
        None => block.trim_start_matches("potted_"),
    };
    id_of(item_names, item)
        .or_else(|| id_of(item_names, &item.replace("wall_", "")))
        // Potted azaleas are named as bushes.
        .or_else(|| id_of(item_names, item.strip_suffix("_bush")?))
}
