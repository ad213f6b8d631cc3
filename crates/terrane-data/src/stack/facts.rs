//! What the rules of play ask of a stack's components, read out once so that asking costs the same
//! for a stack of any size.

use super::{abridged, table};
use crate::nbt::{Compound, Nbt};
use crate::{NamedColor, Text, registry};

/// A name goes into chat, death messages and arrows, so a longer one is cut to plain text there.
const MAX_NAME_BYTES: usize = 2 << 10;
const CUT_NAME_CHARS: usize = 256;

pub(super) struct Facts {
    pub max_stack_size: Option<u8>,
    pub damage: u16,
    pub max_damage: Option<u16>,
    /// Whether it is unbreakable, or has lost a component that wear needs.
    pub never_wears: bool,
    /// Protocol ids and levels.
    pub enchantments: Box<[(i32, u8)]>,
    /// The colour of its name, by its rarity.
    pub color: NamedColor,
    /// The name that it has in place of its item's, if any.
    pub name: Option<Box<Name>>,
    /// The mark of the components that these stand in for.
    pub stands_for: Option<u128>,
    /// A bit for each component, by its protocol id.
    pub gained: u128,
    pub lost: u128,
}

pub(super) struct Name {
    pub text: Text,
    /// Whether an anvil could have given it. Otherwise it is a book's title or an `item_name`.
    pub is_custom: bool,
}

impl Facts {
    pub fn of(data: &Compound) -> Self {
        let number = |key, min, max| Some(data.get(key)?.as_i64()?.clamp(min, max));
        let levels = data.get("minecraft:enchantments").and_then(Nbt::as_compound);
        let enchantments = levels.into_iter().flatten().filter_map(|(name, level)| {
            Some((registry::id_of("enchantment", name)?, level.as_i64()?.try_into().ok()?))
        });
        let bits = |prefix| {
            let ids = data.keys().filter_map(|key| table::id_of(key.strip_prefix(prefix)?));
            ids.fold(0, |bits, id| bits | 1 << id)
        };
        Self {
            gained: bits("minecraft:"),
            lost: bits("!minecraft:"),
            max_stack_size: number("minecraft:max_stack_size", 1, 99)
                .map(|size| size as u8)
                .or(data.contains_key("!minecraft:max_stack_size").then_some(1)),
            damage: number("minecraft:damage", 0, 0xffff).map_or(0, |damage| damage as u16),
            max_damage: number("minecraft:max_damage", 1, 0xffff).map(|most| most as u16),
            never_wears: ["minecraft:unbreakable", "!minecraft:max_damage", "!minecraft:damage"]
                .iter()
                .any(|&key| data.contains_key(key)),
            enchantments: enchantments.collect(),
            color: color(data),
            name: name(data).map(Box::new),
            stands_for: abridged::mark_in(data),
        }
    }
}

fn color(data: &Compound) -> NamedColor {
    let rarity = data.get("minecraft:rarity").and_then(Nbt::as_str);
    match (rarity, data.contains_key("minecraft:enchantments")) {
        (Some("epic"), _) | (Some("rare"), true) => NamedColor::LightPurple,
        (Some("rare"), _) | (_, true) => NamedColor::Aqua,
        (Some("uncommon"), _) => NamedColor::Yellow,
        _ => NamedColor::White,
    }
}

fn name(data: &Compound) -> Option<Name> {
    if let Some(text) = data.get("minecraft:custom_name").and_then(short_text) {
        return Some(Name { text, is_custom: true });
    }
    let book = data.get("minecraft:written_book_content");
    let title = book.and_then(|book| book.get("title")?.get("raw"));
    let text = short_text(title.or(data.get("minecraft:item_name"))?)?;
    Some(Name { text, is_custom: false })
}

fn short_text(value: &Nbt) -> Option<Text> {
    let text = Text::from_json(&value.to_json()).ok()?;
    let mut bytes = Vec::new();
    text.write_nbt(&mut bytes);
    // A translation that repeats its arguments is short in a packet and long on the screen.
    let shown_bytes = super::limits::check_text(&text).ok()?;
    if bytes.len().max(shown_bytes) <= MAX_NAME_BYTES {
        return Some(text);
    }
    Some(Text::literal(String::from_iter(text.to_string().chars().take(CUT_NAME_CHARS))))
}
