//! The recipes whose results depend on their ingredients' components.

use serde_json::{Value, json};

use super::dyes::{dye_of, mix};
use super::fireworks::{fade_star, make_rockets, make_star};
use super::grid::{Craft, Grid};
use super::{is_in, item};
use crate::{Item, ItemStack, Nbt};

const DYEABLE: [&str; 6] = [
    "leather_helmet",
    "leather_chestplate",
    "leather_leggings",
    "leather_boots",
    "leather_horse_armor",
    "wolf_armor",
];
const CURSES: [&str; 2] = ["binding_curse", "vanishing_curse"];
const MAX_COPIED_PATTERNS: usize = 6;
/// A copy of a copy cannot be copied.
const LAST_GENERATION: i64 = 2;

pub(super) fn craft_special(grid: Grid<'_>) -> Option<Craft> {
    let using_all = [
        dye,
        repair,
        decorate_shield,
        copy_map,
        tip_arrows,
        make_pot,
        make_rockets,
        make_star,
        fade_star,
    ];
    let result = using_all.into_iter().find_map(|recipe| recipe(grid));
    result
        .map(|result| Craft { result, kept: None })
        .or_else(|| copy_book(grid))
        .or_else(|| copy_banner(grid))
}

/// The result is `None` if no client would take the stack.
pub(super) fn with(stack: &ItemStack, component: &str, value: Value) -> Option<ItemStack> {
    with_nbt(stack, component, Nbt::from_json(value)?)
}

pub(super) fn with_nbt(stack: &ItemStack, component: &str, value: Nbt) -> Option<ItemStack> {
    let mut data = stack.components.to_data();
    data.remove(&format!("!minecraft:{component}"));
    data.insert(format!("minecraft:{component}"), value);
    ItemStack::from_data(stack.item, stack.count, &data).ok()
}

/// The only stack that is `wanted`, as one item, and all the others, of which there are some.
pub(super) fn one_and_others(
    grid: Grid<'_>,
    wanted: impl Fn(Item) -> bool,
) -> Option<(ItemStack, Vec<&ItemStack>)> {
    let (found, others): (Vec<_>, Vec<_>) = grid.stacks().partition(|it| wanted(it.item));
    let [one] = found[..] else { return None };
    (!others.is_empty()).then(|| (one.with_count(1), others))
}

fn are_all(stacks: &[&ItemStack], name: &str) -> bool {
    stacks.iter().all(|it| it.item.name() == name)
}

fn dye(grid: Grid<'_>) -> Option<ItemStack> {
    let (piece, dyes) = one_and_others(grid, |it| DYEABLE.contains(&it.name()))?;
    let mut colors: Vec<u32> =
        dyes.iter().map(|it| Some(dye_of(it.item)?.on_leather)).collect::<Option<_>>()?;
    colors.extend(piece.get("dyed_color").and_then(|it| it.as_i64()).map(|it| it as u32));
    with(&piece, "dyed_color", json!(mix(&colors)))
}

/// Of all that the two have, only their curses stay.
fn repair(grid: Grid<'_>) -> Option<ItemStack> {
    let [first, second] = Vec::from_iter(grid.stacks())[..] else { return None };
    if first.item != second.item || (first.count, second.count) != (1, 1) {
        return None;
    }
    let left = |it: &ItemStack| Some(u32::from(it.durability()?.saturating_sub(it.damage())));
    let whole = first.durability()?.max(second.durability()?);
    let repaired = left(first)? + left(second)? + u32::from(whole) / 20;
    let mut result = with(&ItemStack::new(first.item, 1), "max_damage", json!(whole))?;
    result = with(&result, "damage", json!(u32::from(whole).saturating_sub(repaired)))?;
    let levels = CURSES.map(|curse| {
        (format!("minecraft:{curse}"), first.enchantment(curse).max(second.enchantment(curse)))
    });
    let curses = Value::from_iter(levels.into_iter().filter(|(_, level)| *level > 0));
    if curses == json!({}) { Some(result) } else { with(&result, "enchantments", curses) }
}

fn patterns_of(stack: &ItemStack) -> Vec<Nbt> {
    if let Some(Nbt::List(patterns)) = stack.components.get("banner_patterns") {
        patterns
    } else {
        Vec::new()
    }
}

fn decorate_shield(grid: Grid<'_>) -> Option<ItemStack> {
    let (shield, others) = one_and_others(grid, |it| it == Item::SHIELD)?;
    let [banner] = others[..] else { return None };
    let color =
        banner.item.name().strip_suffix("_banner").filter(|_| patterns_of(&shield).is_empty())?;
    let shield = with(&shield, "base_color", json!(color))?;
    let patterns = patterns_of(banner);
    if patterns.is_empty() {
        Some(shield)
    } else {
        with_nbt(&shield, "banner_patterns", Nbt::List(patterns))
    }
}

fn copy_banner(grid: Grid<'_>) -> Option<Craft> {
    let [first, second] = Vec::from_iter(grid.stacks())[..] else { return None };
    if first.item != second.item || !is_in(first.item, "banners") {
        return None;
    }
    let source = match [first, second].map(|it| patterns_of(it).len()) {
        [1..=MAX_COPIED_PATTERNS, 0] => first,
        [0, 1..=MAX_COPIED_PATTERNS] => second,
        _ => return None,
    };
    Some(Craft {
        result: source.with_count(1),
        kept: grid.0.iter().position(|it| it.as_ref() == Some(source)),
    })
}

fn copy_book(grid: Grid<'_>) -> Option<Craft> {
    let is_written = |it: Item| it.name() == "written_book";
    let (book, blanks) =
        one_and_others(grid, is_written).filter(|(_, blanks)| are_all(blanks, "writable_book"))?;
    let Nbt::Compound(mut content) = book.get("written_book_content")? else { return None };
    let generation = content.get("generation").and_then(Nbt::as_i64).unwrap_or(0);
    if generation >= LAST_GENERATION {
        return None;
    }
    content.insert("generation".into(), Nbt::Int(generation as i32 + 1));
    let result = with_nbt(&book, "written_book_content", Nbt::Compound(content))?
        .with_count(blanks.len() as u8);
    Some(Craft {
        result,
        kept: grid.0.iter().position(|it| it.as_ref().is_some_and(|it| is_written(it.item))),
    })
}

fn copy_map(grid: Grid<'_>) -> Option<ItemStack> {
    let (map, blanks) = one_and_others(grid, |it| it.name() == "filled_map")?;
    are_all(&blanks, "map").then(|| map.with_count(1 + blanks.len() as u8))
}

fn tip_arrows(grid: Grid<'_>) -> Option<ItemStack> {
    let (potion, arrows) = one_and_others(grid, |it| it.name() == "lingering_potion")?;
    if arrows.len() != 8 || !are_all(&arrows, "arrow") || grid.0[4].as_ref()?.item != potion.item {
        return None;
    }
    let tipped = ItemStack::new(item("tipped_arrow"), 8);
    match potion.components.get("potion_contents") {
        Some(contents) => with_nbt(&tipped, "potion_contents", contents),
        None => Some(tipped),
    }
}

fn make_pot(grid: Grid<'_>) -> Option<ItemStack> {
    let [None, Some(back), None, Some(left), None, Some(right), None, Some(front), None] = grid.0
    else {
        return None;
    };
    let sides = [back, left, right, front].map(|it| it.item);
    if !sides.iter().all(|&it| is_in(it, "decorated_pot_ingredients")) {
        return None;
    }
    with(
        &ItemStack::new(item("decorated_pot"), 1),
        "pot_decorations",
        json!(sides.map(|it| it.to_string())),
    )
}
