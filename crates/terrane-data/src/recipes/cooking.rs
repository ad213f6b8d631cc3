//! What furnaces, blast furnaces and smokers make, and what they burn.

use std::sync::LazyLock;

use super::dyes::DYES;
use super::{Ingredient, is_in, item, items};
use crate::Item;

/// What is cooked, what it becomes, and the experience for each.
type Row = (&'static str, &'static str, f32);

const ORES: [Row; 10] = [
    ("#coal_ores", "coal", 0.1),
    ("#copper_ores raw_copper", "copper_ingot", 0.7),
    ("#diamond_ores", "diamond", 1.0),
    ("#emerald_ores", "emerald", 1.0),
    ("#gold_ores raw_gold", "gold_ingot", 1.0),
    ("#iron_ores raw_iron", "iron_ingot", 0.7),
    ("#lapis_ores", "lapis_lazuli", 0.2),
    ("#redstone_ores", "redstone", 0.7),
    ("ancient_debris", "netherite_scrap", 2.0),
    ("nether_quartz_ore", "quartz", 0.2),
];
const OTHERS: [Row; 14] = [
    ("#leaves", "leaf_litter", 0.1),
    ("#logs_that_burn", "charcoal", 0.15),
    ("#smelts_to_glass", "glass", 0.1),
    ("cactus", "green_dye", 1.0),
    ("chorus_fruit", "popped_chorus_fruit", 0.1),
    ("clay", "terracotta", 0.35),
    ("clay_ball", "brick", 0.3),
    ("cobbled_deepslate", "deepslate", 0.1),
    ("cobblestone", "stone", 0.1),
    ("netherrack", "nether_brick", 0.1),
    ("quartz_block", "smooth_quartz", 0.1),
    ("resin_clump", "resin_brick", 0.1),
    ("sea_pickle", "lime_dye", 0.1),
    ("wet_sponge", "sponge", 0.15),
];
const MEATS: [&str; 7] = ["beef", "chicken", "cod", "mutton", "porkchop", "rabbit", "salmon"];
const SMOOTHED: [&str; 4] = ["basalt", "red_sandstone", "sandstone", "stone"];
const CRACKED: [&str; 5] = [
    "deepslate_bricks",
    "deepslate_tiles",
    "nether_bricks",
    "polished_blackstone_bricks",
    "stone_bricks",
];
/// The metals that gear melts into, and the words that its names start with.
const METALS: [(&str, &[&str]); 3] =
    [("copper", &["copper"]), ("gold", &["golden"]), ("iron", &["iron", "chainmail"])];
const GEAR: [&str; 12] = [
    "pickaxe",
    "shovel",
    "axe",
    "hoe",
    "sword",
    "spear",
    "helmet",
    "chestplate",
    "leggings",
    "boots",
    "horse_armor",
    "nautilus_armor",
];

/// By the ticks that they burn for in a furnace.
const FUELS: [(u32, &str); 21] = [
    (20_000, "lava_bucket"),
    (16_000, "coal_block"),
    (4001, "dried_kelp_block"),
    (2400, "blaze_rod"),
    (1600, "#coals"),
    (1200, "#boats"),
    (800, "#hanging_signs"),
    (300, "#logs #bamboo_blocks #planks bamboo_mosaic mangrove_roots"),
    (300, "#wooden_stairs bamboo_mosaic_stairs #wooden_trapdoors #wooden_pressure_plates"),
    (300, "#wooden_fences #fence_gates #wooden_shelves #banners ladder"),
    (300, "bookshelf chiseled_bookshelf lectern jukebox note_block daylight_detector"),
    (300, "chest trapped_chest barrel composter loom bow crossbow fishing_rod"),
    (300, "crafting_table cartography_table fletching_table smithing_table"),
    (200, "#signs #wooden_doors"),
    (200, "wooden_pickaxe wooden_shovel wooden_axe wooden_hoe wooden_sword wooden_spear"),
    (150, "#wooden_slabs bamboo_mosaic_slab"),
    (100, "#wooden_buttons #wool stick bowl"),
    (100, "#saplings azalea flowering_azalea"),
    (100, "dead_bush short_dry_grass tall_dry_grass leaf_litter"),
    (67, "#wool_carpets"),
    (50, "bamboo scaffolding"),
];

/// A block that cooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Oven {
    Furnace,
    BlastFurnace,
    Smoker,
}

/// One oven's recipe.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Cooking {
    pub oven: Oven,
    pub ingredient: Ingredient,
    pub result: Item,
    /// The points for each item.
    pub experience: f32,
}

impl Oven {
    /// How long it takes for one item.
    pub fn cooking_ticks(self) -> u32 {
        if self == Self::Furnace { 200 } else { 100 }
    }

    /// Its recipe for this item.
    pub fn recipe(self, raw: Item) -> Option<&'static Cooking> {
        static BY_ITEM: LazyLock<Vec<[Option<&Cooking>; 3]>> = LazyLock::new(|| {
            let mut by_item = vec![[None; 3]; Item::all().count()];
            for recipe in Cooking::all() {
                for raw in &recipe.ingredient {
                    by_item[raw.id() as usize][recipe.oven as usize] = Some(recipe);
                }
            }
            by_item
        });
        BY_ITEM[raw.id() as usize][self as usize]
    }
}

impl Cooking {
    /// Every one. They are worked out at the first call.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Cooking>> = LazyLock::new(list);
        &ALL
    }
}

/// How long an item burns in this oven. One that cooks twice as fast burns twice as fast.
pub fn burn_ticks(oven: Oven, fuel: Item) -> Option<u32> {
    static BY_ITEM: LazyLock<Vec<Option<u32>>> = LazyLock::new(|| {
        let mut by_item = vec![None; Item::all().count()];
        for (ticks, list) in FUELS {
            for fuel in items(list).into_iter().filter(|&it| !is_in(it, "non_flammable_wood")) {
                by_item[fuel.id() as usize] = Some(ticks);
            }
        }
        by_item
    });
    Some(BY_ITEM[fuel.id() as usize]? * oven.cooking_ticks() / Oven::Furnace.cooking_ticks())
}

fn list() -> Vec<Cooking> {
    let mut all = Vec::new();
    // A furnace cooks everything, and `faster` is the oven that does so too.
    let mut add = |faster: Option<Oven>, ingredient: Ingredient, result: &str, experience| {
        for oven in [Oven::Furnace].into_iter().chain(faster) {
            all.push(Cooking {
                oven,
                ingredient: ingredient.clone(),
                result: item(result),
                experience,
            });
        }
    };
    for (raw, result, experience) in ORES {
        add(Some(Oven::BlastFurnace), items(raw), result, experience);
    }
    for (metal, words) in METALS {
        let names = words.iter().flat_map(|word| GEAR.map(|gear| format!("{word}_{gear}")));
        add(
            Some(Oven::BlastFurnace),
            names.filter_map(|it| Item::from_name(&it)).collect(),
            &format!("{metal}_nugget"),
            0.1,
        );
    }
    for meat in MEATS {
        add(Some(Oven::Smoker), items(meat), &format!("cooked_{meat}"), 0.35);
    }
    add(Some(Oven::Smoker), items("potato"), "baked_potato", 0.35);
    add(Some(Oven::Smoker), items("kelp"), "dried_kelp", 0.1);
    for (raw, result, experience) in OTHERS {
        add(None, items(raw), result, experience);
    }
    for (prefix, stones) in [("smooth", &SMOOTHED[..]), ("cracked", &CRACKED)] {
        for stone in stones {
            add(None, items(stone), &format!("{prefix}_{stone}"), 0.1);
        }
    }
    for dye in &DYES {
        add(
            None,
            items(&format!("{}_terracotta", dye.color)),
            &format!("{}_glazed_terracotta", dye.color),
            0.1,
        );
    }
    all
}
