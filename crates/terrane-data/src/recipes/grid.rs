//! The recipes that a recipe book can show, and finding what a grid makes.

use std::sync::LazyLock;

use serde_json::json;

use super::dyes::DYES;
use super::special::{craft_special, with};
use super::{Ingredient, item, items};
use crate::{Item, ItemStack};

/// The flowers that make a suspicious stew, with its effect and that one's ticks.
const STEWS: [(&str, &str, i32); 10] = [
    ("dandelion golden_dandelion blue_orchid", "saturation", 7),
    ("poppy torchflower", "night_vision", 100),
    ("allium", "fire_resistance", 60),
    ("azure_bluet open_eyeblossom", "blindness", 220),
    ("closed_eyeblossom", "nausea", 140),
    ("red_tulip orange_tulip white_tulip pink_tulip", "weakness", 140),
    ("oxeye_daisy", "regeneration", 140),
    ("cornflower", "jump_boost", 100),
    ("lily_of_the_valley", "poison", 220),
    ("wither_rose", "wither", 140),
];

/// A recipe with fixed ingredients.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// A shapeless recipe has 0.
    pub width: usize,
    /// Row by row, if it has a shape.
    pub ingredients: Vec<Ingredient>,
    /// What it makes.
    pub result: ItemStack,
    /// Whether the result has the components of the first ingredient, as a dyed shulker box does.
    pub keeps_components: bool,
}

/// The slots of a square grid, row by row.
#[derive(Clone, Copy)]
pub struct Grid<'a>(pub &'a [Option<ItemStack>]);

/// What crafting once makes. It takes one item from each slot.
#[derive(Clone, Debug, PartialEq)]
pub struct Craft {
    /// What the player gets.
    pub result: ItemStack,
    /// The slot that keeps its item, as that of a book which is copied does.
    pub kept: Option<usize>,
}

/// What this grid makes, if anything.
pub fn craft(grid: Grid<'_>) -> Option<Craft> {
    /// For each item, the recipes that take it.
    static BY_ITEM: LazyLock<Vec<Vec<&Recipe>>> = LazyLock::new(|| {
        let mut by_item = vec![Vec::<&Recipe>::new(); Item::all().count()];
        for recipe in Recipe::all() {
            for item in recipe.ingredients.iter().flatten() {
                let takers = &mut by_item[item.id() as usize];
                if takers.last().is_none_or(|last| !std::ptr::eq(*last, recipe)) {
                    takers.push(recipe);
                }
            }
        }
        by_item
    });
    let fewest =
        grid.stacks().map(|it| &BY_ITEM[it.item.id() as usize]).min_by_key(|it| it.len())?;
    let Some(recipe) = fewest.iter().find(|recipe| recipe.matches(grid)) else {
        return craft_special(grid);
    };
    let mut result = recipe.result.clone();
    if recipe.keeps_components {
        result.components =
            grid.stacks().find(|it| recipe.ingredients[0].contains(&it.item))?.components.clone();
    }
    Some(Craft { result, kept: None })
}

/// What is left of an item that is crafted with or burnt.
pub fn remainder(used: Item) -> Option<Item> {
    match used.name() {
        "milk_bucket" | "water_bucket" | "lava_bucket" => Some(item("bucket")),
        "honey_bottle" | "dragon_breath" => Some(item("glass_bottle")),
        _ => None,
    }
}

impl Recipe {
    /// Every one. They are worked out at the first call.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Recipe>> =
            LazyLock::new(|| listed().chain(stews()).chain(dyed_holders()).collect());
        &ALL
    }

    /// A shapeless recipe has 0.
    pub fn height(&self) -> usize {
        self.ingredients.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether a grid of this width has room for it.
    pub fn fits(&self, side: usize) -> bool {
        self.width.max(self.height()) <= side && self.ingredients.len() <= side * side
    }

    /// A shape may be anywhere in the grid, and mirrored.
    pub fn matches(&self, grid: Grid<'_>) -> bool {
        if self.width == 0 {
            let mut given = Vec::from_iter(grid.stacks().map(|it| it.item));
            return given.len() == self.ingredients.len()
                && can_pair(&mut given, &self.ingredients);
        }
        let (width, rows) = grid.trimmed();
        let takes = |(given, wanted): (&Option<Item>, &Ingredient)| {
            given.map_or(wanted.is_empty(), |it| wanted.contains(&it))
        };
        let mirrored = self.ingredients.chunks(self.width).flat_map(|row| row.iter().rev());
        (width, rows.len()) == (self.width, self.ingredients.len())
            && (rows.iter().zip(&self.ingredients).all(takes)
                || rows.iter().zip(mirrored).all(takes))
    }

    fn shapeless(ingredients: Vec<Ingredient>, result: ItemStack) -> Self {
        Self { width: 0, ingredients, result, keeps_components: false }
    }
}

impl<'a> Grid<'a> {
    pub(super) fn stacks(self) -> impl Iterator<Item = &'a ItemStack> + Clone {
        self.0.iter().flatten()
    }

    /// The width and the items of the smallest rectangle that has them all.
    pub(super) fn trimmed(self) -> (usize, Vec<Option<Item>>) {
        let side = self.0.len().isqrt();
        let used = || (0..self.0.len()).filter(|&at| self.0[at].is_some());
        let (Some(first), Some(last)) = (used().next(), used().next_back()) else {
            return (0, Vec::new());
        };
        let left = used().map(|at| at % side).min().unwrap_or(0);
        let right = used().map(|at| at % side).max().unwrap_or(0);
        let rows = self.0.chunks(side).take(last / side + 1).skip(first / side);
        let slots = rows.flat_map(|row| &row[left..=right]);
        (right + 1 - left, slots.map(|slot| slot.as_ref().map(|it| it.item)).collect())
    }
}

/// Whether each ingredient can have one of the items. It reorders them.
fn can_pair(given: &mut [Item], wanted: &[Ingredient]) -> bool {
    let Some((first, rest)) = wanted.split_first() else { return true };
    for at in 0..given.len() {
        // Trying a like item again would take time that grows with the factorial.
        if first.contains(&given[at]) && !given[..at].contains(&given[at]) {
            given.swap(0, at);
            if can_pair(&mut given[1..], rest) {
                return true;
            }
            given.swap(0, at);
        }
    }
    false
}

fn listed() -> impl Iterator<Item = Recipe> {
    let known = |&id: &u16| Item::from_id(id.into()).expect("the tables are of one version");
    GRID_RECIPES.iter().map(move |&(result, count, width, places)| Recipe {
        width: width.into(),
        ingredients: places
            .iter()
            .map(|&at| INGREDIENTS[usize::from(at)].iter().map(known).collect())
            .collect(),
        result: ItemStack::new(known(&result), count),
        keeps_components: false,
    })
}

fn stews() -> impl Iterator<Item = Recipe> {
    STEWS.into_iter().map(|(flowers, effect, ticks)| {
        let effects = json!([{ "id": format!("minecraft:{effect}"), "duration": ticks }]);
        let stew =
            with(&ItemStack::new(item("suspicious_stew"), 1), "suspicious_stew_effects", effects);
        let ingredients = ["bowl", "brown_mushroom", "red_mushroom", flowers].map(items);
        Recipe::shapeless(ingredients.into(), stew.expect("the game has this effect"))
    })
}

fn dyed_holders() -> impl Iterator<Item = Recipe> {
    [("shulker_box", "#shulker_boxes"), ("bundle", "#bundles")].into_iter().flat_map(
        |(kind, family)| {
            DYES.iter().map(move |dye| {
                let result = item(&format!("{}_{kind}", dye.color));
                let mut others = items(family);
                others.retain(|&it| it != result);
                let ingredients = vec![others, items(&format!("{}_dye", dye.color))];
                Recipe {
                    keeps_components: true,
                    ..Recipe::shapeless(ingredients, ItemStack::new(result, 1))
                }
            })
        },
    )
}

include!("../../generated/recipes.rs");
