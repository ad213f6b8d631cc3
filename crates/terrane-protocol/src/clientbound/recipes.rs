//! The recipe book.

use terrane_data::recipes::{Listed, Oven};
use terrane_data::{Item, ItemStack};

use super::Clientbound;
use crate::writer::Writer;

// The ways to show a slot.
const EMPTY: u8 = 0;
const ANY_FUEL: u8 = 1;
const ITEM: u8 = 4;
const STACK: u8 = 5;
const CHOICES: u8 = 10;

/// What the names of the items on the book's redstone tab have in them.
const REDSTONE_WORDS: [&str; 22] = [
    "redstone",
    "piston",
    "_button",
    "_plate",
    "_door",
    "trapdoor",
    "_gate",
    "lever",
    "repeater",
    "comparator",
    "observer",
    "hopper",
    "dropper",
    "dispenser",
    "crafter",
    "target",
    "tripwire",
    "daylight",
    "_bulb",
    "note_block",
    "tnt",
    "sculk_sensor",
];

/// Fills the book with every recipe, quietly.
#[derive(Clone, Copy, Debug)]
pub struct RecipeBook;

/// Shows in a window's slots what a recipe takes, since the player lacks some of it.
#[derive(Clone, Copy, Debug)]
pub struct GhostRecipe {
    pub window: i32,
    pub recipe: Listed,
}

impl Clientbound for RecipeBook {
    const ID: i32 = 0x4a;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.count(Listed::all().count());
        for (number, recipe) in Listed::all().enumerate() {
            write_display(out.count(number), recipe);
            // It is in no group. Its ingredients follow, for the client to tell what it can make.
            out.u8(0).u8(tab_of(recipe)).bool(true);
            let ingredients =
                Vec::from_iter(recipe.ingredients().iter().filter(|it| !it.is_empty()));
            out.count(ingredients.len());
            for items in ingredients {
                items.iter().fold(out.count(items.len() + 1), |out, item| out.var_int(item.id()));
            }
            out.u8(0);
        }
        out.bool(true);
    }
}

impl Clientbound for GhostRecipe {
    const ID: i32 = 0x3f;

    fn write_fields(&self, out: &mut Vec<u8>) {
        write_display(out.var_int(self.window), self.recipe);
    }
}

fn write_display(out: &mut Vec<u8>, recipe: Listed) {
    match recipe {
        Listed::Grid(recipe) => {
            match recipe.width {
                0 => out.u8(0),
                width => out.u8(1).count(width).count(recipe.height()),
            };
            out.count(recipe.ingredients.len());
            for items in &recipe.ingredients {
                write_choices(out, items);
            }
            let ItemStack { item, count, components } = &recipe.result;
            out.u8(STACK).var_int(item.id()).u8(*count).raw(components.wire());
            write_station(out, "crafting_table");
        }
        Listed::Cooking(recipe) => {
            write_choices(out.u8(2), &recipe.ingredient);
            out.u8(ANY_FUEL).u8(ITEM).var_int(recipe.result.id());
            write_station(out, ["furnace", "blast_furnace", "smoker"][recipe.oven as usize]);
            out.var_int(recipe.oven.cooking_ticks() as i32).f32(recipe.experience);
        }
    }
}

fn write_choices(out: &mut Vec<u8>, items: &[Item]) {
    match items.len() {
        0 => _ = out.u8(EMPTY),
        1 => {}
        count => _ = out.u8(CHOICES).count(count),
    }
    for item in items {
        out.u8(ITEM).var_int(item.id());
    }
}

fn write_station(out: &mut Vec<u8>, name: &str) {
    write_choices(out, Item::from_name(name).as_slice());
}

/// The protocol id of a tab of the book.
fn tab_of(recipe: Listed) -> u8 {
    match recipe {
        Listed::Grid(recipe) => match recipe.result.item {
            item if REDSTONE_WORDS.iter().any(|word| item.name().contains(word)) => 1,
            item if item.durability().is_some() => 2,
            item if item.block().is_some() => 0,
            _ => 3,
        },
        Listed::Cooking(recipe) => match (recipe.oven, recipe.result) {
            (Oven::Furnace, item) if item.food().is_some() => 4,
            (Oven::Furnace, item) if item.block().is_some() => 5,
            (Oven::Furnace, _) => 6,
            (Oven::BlastFurnace, _) => 8,
            (Oven::Smoker, _) => 9,
        },
    }
}
