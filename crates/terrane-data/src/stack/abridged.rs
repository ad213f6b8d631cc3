//! The forms of a stack that have only some of its components.
//!
//! | Form | Goes to | Lacks |
//! |---|---|---|
//! | shown | those who see the stack held, worn or dropped | all that does not change its looks |
//! | abridged | whoever has it in a window | what is unknown, or too large for a packet |
//! | stand-in | the same in creative mode | the same; it has a mark that names the whole |
//!
//! A creative client moves a stack by sending it back, so the mark is how the server finds again
//! what that client never had.

use super::limits::{Depth, MAX_COMPONENT_BYTES};
use super::shape::compound;
use super::to_wire::Patch;
use crate::nbt::{Compound, Nbt};

/// The most bytes of the shown form. A head with a signed skin takes about 1,200.
pub const MAX_SHOWN_BYTES: usize = 2 << 10;

/// The components that change how an item is drawn or held, and those that say how large a stack
/// may be. Resource packs choose models by names too.
const SHOWN: [&str; 26] = [
    "banner_patterns",
    "base_color",
    "block_state",
    "blocks_attacks",
    "consumable",
    "custom_model_data",
    "custom_name",
    "damage",
    "dyed_color",
    "enchantment_glint_override",
    "enchantments",
    "equippable",
    "firework_explosion",
    "glider",
    "item_model",
    "item_name",
    "kinetic_weapon",
    "map_color",
    "map_id",
    "max_damage",
    "max_stack_size",
    "pot_decorations",
    "potion_contents",
    "profile",
    "swing_animation",
    "trim",
];
/// A loaded crossbow looks different, but nothing else about its projectiles shows.
const PROJECTILES: &str = "minecraft:charged_projectiles";
/// A tooltip lists what these hold, for which ids and counts are enough.
const HOLDERS: [&str; 3] = ["minecraft:container", "minecraft:bundle_contents", PROJECTILES];

const CUSTOM_DATA: &str = "minecraft:custom_data";
const MARK: &str = "terrane:stands_for";

/// `sent` is what a window gets of `data`.
pub(super) fn shown(sent: &Patch, data: &Compound) -> Patch {
    let mut shown = sent.only(|name| SHOWN.contains(&name));
    if let Some(projectiles) = data.get(PROJECTILES) {
        // Projectiles that no client knows are left out.
        _ = shown.add(PROJECTILES, &bare_stacks(projectiles), Depth::LENIENT);
    }
    shown.shrink_to(MAX_SHOWN_BYTES);
    shown
}

/// Leaves out what a save from another version may hold: unknown components, or unknown values.
/// Of a stack that is too large, it leaves out the components of the stacks inside, and then the
/// largest components.
pub(super) fn sendable(data: &Compound) -> Patch {
    let mut patch = Patch::of_sendable(data, Depth::LENIENT);
    if patch.value_bytes() > MAX_COMPONENT_BYTES {
        patch = patch.only(|name| !HOLDERS.iter().any(|key| key["minecraft:".len()..] == *name));
        for (key, stacks) in HOLDERS.iter().filter_map(|&key| data.get_key_value(key)) {
            _ = patch.add(key, &bare_stacks(stacks), Depth::LENIENT);
        }
    }
    patch.shrink_to(MAX_COMPONENT_BYTES);
    patch
}

pub(super) fn add_mark(data: &mut Compound, mark: u128) {
    let custom_data = data.entry(CUSTOM_DATA.into()).or_insert_with(|| compound([]));
    if let Nbt::Compound(fields) = custom_data {
        fields.insert(MARK.into(), Nbt::String(format!("{mark:032x}")));
    }
}

pub(super) fn mark_in(data: &Compound) -> Option<u128> {
    u128::from_str_radix(data.get(CUSTOM_DATA)?.get(MARK)?.as_str()?, 16).ok()
}

/// A list of stacks, or of slots with stacks, without those stacks' components.
fn bare_stacks(value: &Nbt) -> Nbt {
    match value {
        Nbt::List(entries) => Nbt::List(entries.iter().map(bare_stacks).collect()),
        Nbt::Compound(fields) => {
            let kept = fields.iter().filter(|(key, _)| *key != "components");
            Nbt::Compound(kept.map(|(key, value)| (key.clone(), bare_stacks(value))).collect())
        }
        _ => value.clone(),
    }
}
