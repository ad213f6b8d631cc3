//! What plain items have. Clients know it, so a stack holds only what differs.

use super::shape::compound;
use crate::Item;
use crate::nbt::{Compound, Nbt};

/// The components that plain items have: each with those items' ids, sorted, or none for all items.
static DEFAULTS: &[(&str, &[u16])] = &include!("../../generated/default_components.rs");

/// Each rarity but the common one, with its items' ids, sorted.
static RARITIES: &[(&str, &[u16])] = &include!("../../generated/rarities.rs");

/// Whether a plain item has a component. Its name lacks `minecraft:`.
pub(super) fn has(item: Item, name: &str) -> bool {
    let holds =
        |items: &[u16]| items.is_empty() || items.binary_search(&(item.id() as u16)).is_ok();
    DEFAULTS.iter().any(|&(component, items)| component == name && holds(items))
}

/// A plain item's value of a component, if it has one and that is a number, a name or empty.
pub(super) fn value(item: Item, name: &str) -> Option<Nbt> {
    let value = match name {
        "max_stack_size" => Nbt::Int(item.max_stack_size().into()),
        "max_damage" => Nbt::Int(item.durability()?.into()),
        "damage" | "repair_cost" | "ominous_bottle_amplifier" => Nbt::Int(0),
        "rarity" => rarity(item).into(),
        "item_model" => Nbt::String(item.to_string()),
        "item_name" => compound([("translate", Nbt::String(item.translation_key()))]),
        "lore"
        | "container"
        | "bundle_contents"
        | "charged_projectiles"
        | "banner_patterns"
        | "bees"
        | "recipes"
        | "suspicious_stew_effects" => Nbt::List(Vec::new()),
        "enchantments"
        | "stored_enchantments"
        | "potion_contents"
        | "writable_book_content"
        | "tooltip_display"
        | "glider" => Nbt::Compound(Compound::new()),
        _ => return None,
    };
    has(item, name).then_some(value)
}

fn rarity(item: Item) -> &'static str {
    let listed =
        RARITIES.iter().find(|(_, items)| items.binary_search(&(item.id() as u16)).is_ok());
    listed.map_or("common", |(rarity, _)| rarity)
}
