//! Firework stars and rockets.

use serde_json::json;

use super::dyes::dye_of;
use super::grid::Grid;
use super::special::{one_and_others, with, with_nbt};
use super::{is_in, item};
use crate::{Compound, Item, ItemStack, Nbt};

const EXPLOSION: &str = "firework_explosion";

pub(super) fn make_rockets(grid: Grid<'_>) -> Option<ItemStack> {
    let (_, others) = one_and_others(grid, |it| it.name() == "paper")?;
    let (stars, fuel): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|it| it.item.name() == "firework_star");
    if !(1..=3).contains(&fuel.len()) || fuel.iter().any(|it| it.item.name() != "gunpowder") {
        return None;
    }
    let explosions =
        Nbt::List(stars.iter().filter_map(|it| it.components.get(EXPLOSION)).collect());
    let fields = [
        ("flight_duration".into(), Nbt::Byte(fuel.len() as i8)),
        ("explosions".into(), explosions),
    ];
    with_nbt(
        &ItemStack::new(item("firework_rocket"), 3),
        "fireworks",
        Nbt::Compound(Compound::from(fields)),
    )
}

pub(super) fn make_star(grid: Grid<'_>) -> Option<ItemStack> {
    let (_, others) = one_and_others(grid, |it| it.name() == "gunpowder")?;
    let mut explosion = serde_json::Map::new();
    let mut colors = Vec::new();
    for stack in others {
        let (key, value) = match (dye_of(stack.item), stack.item.name()) {
            (Some(dye), _) => {
                colors.push(dye.in_fireworks);
                continue;
            }
            (_, "diamond") => ("has_trail", json!(true)),
            (_, "glowstone_dust") => ("has_twinkle", json!(true)),
            _ => ("shape", json!(shape_of(stack.item)?)),
        };
        if explosion.insert(key.into(), value).is_some() {
            return None;
        }
    }
    if colors.is_empty() {
        return None;
    }
    explosion.entry("shape").or_insert("small_ball".into());
    explosion.insert("colors".into(), json!(colors));
    with(&ItemStack::new(item("firework_star"), 1), EXPLOSION, explosion.into())
}

pub(super) fn fade_star(grid: Grid<'_>) -> Option<ItemStack> {
    let (star, dyes) = one_and_others(grid, |it| it.name() == "firework_star")?;
    let colors: Vec<u32> =
        dyes.iter().map(|it| Some(dye_of(it.item)?.in_fireworks)).collect::<Option<_>>()?;
    let mut explosion =
        star.components.get(EXPLOSION).map_or(json!({ "shape": "small_ball" }), |it| it.to_json());
    explosion["fade_colors"] = json!(colors);
    with(&star, EXPLOSION, explosion)
}

fn shape_of(item: Item) -> Option<&'static str> {
    match item.name() {
        "fire_charge" => Some("large_ball"),
        "gold_nugget" => Some("star"),
        "feather" => Some("burst"),
        _ => is_in(item, "skulls").then_some("creeper"),
    }
}
