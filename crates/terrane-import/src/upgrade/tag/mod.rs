//! Turns the `tag` that items had until 1.20.4 into components as 1.20.5 had them.
//!
//! Each step takes the keys that it understands. What remains becomes `custom_data`, as in the
//! game, so a key with a value that makes no sense is not lost. Stacks inside stay as they are.

mod block_entity;
mod kinds;

use terrane_data::{Compound, Item, Nbt, Text, Uuid};

use super::fields::*;
use super::{names, since, tooltip};

/// The components that a tag stands for, without `minecraft:`.
pub(super) fn components(item: Item, tag: &Compound, version: i32) -> Compound {
    let mut old = Tag { item, rest: tag.clone(), data: Compound::new() };
    old.general();
    old.display(version);
    old.enchantments("Enchantments", "enchantments");
    old.of_its_kind();
    old.block_entity();
    old.block_state();
    if !old.rest.is_empty() {
        old.data.insert("custom_data".into(), Nbt::Compound(old.rest));
    }
    old.data
}

struct Tag {
    item: Item,
    /// What no step has taken yet.
    rest: Compound,
    data: Compound,
}

impl Tag {
    fn general(&mut self) {
        for (key, name) in [("Damage", "damage"), ("RepairCost", "repair_cost")] {
            let amount = take(&mut self.rest, key, int).filter(|&amount| amount > 0);
            self.set(name, amount.map(Nbt::Int));
        }
        if take(&mut self.rest, "Unbreakable", |it| flag(Some(it))) == Some(true) {
            self.set("unbreakable", Some(compound([])));
        }
        self.convert("CustomModelData", "custom_model_data", number);
        self.convert("HideFlags", tooltip::HIDE_FLAGS, number);
        self.convert("CanDestroy", "can_break", |it| each(it, block_test));
        self.convert("CanPlaceOn", "can_place_on", |it| each(it, block_test));
        self.convert("AttributeModifiers", "attribute_modifiers", |it| each(it, modifier));
        self.convert("Trim", "trim", any_compound);
        let kind = entity_of(self.item);
        self.convert("EntityTag", "entity_data", |entity| {
            let mut entity = entity.as_compound()?.clone();
            if !entity.contains_key("id") {
                entity.insert("id".into(), kind?.into());
            }
            Some(Nbt::Compound(entity))
        });
    }

    fn display(&mut self, version: i32) {
        let Some(mut display) = take(&mut self.rest, "display", |it| it.as_compound().cloned())
        else {
            return;
        };
        // Text was plain before it was JSON.
        let json = |value: &Nbt, since| match value.as_str() {
            Some(plain) if (1..since).contains(&version) => {
                Nbt::String(Text::literal(plain).to_json().to_string())
            }
            _ => value.clone(),
        };
        if let Some(name) = take(&mut display, "Name", string) {
            let key = if is_given_by_the_game(&name) { "item_name" } else { "custom_name" };
            self.set(key, Some(json(&name, since::FLAT_IDS)));
        }
        let lore = take(&mut display, "Lore", |it| each(it, |line| json(line, since::JSON_LORE)));
        self.set("lore", lore);
        self.set("dyed_color", take(&mut display, "color", number));
        self.set("map_color", take(&mut display, "MapColor", number));
        if !display.is_empty() {
            self.rest.insert("display".into(), Nbt::Compound(display));
        }
    }

    fn enchantments(&mut self, key: &str, name: &str) {
        let Some(Nbt::List(entries)) = take(&mut self.rest, key, any_list) else { return };
        let mut levels = Compound::new();
        for entry in &entries {
            let id = entry.get("id").and_then(Nbt::as_str).filter(|id| !id.is_empty());
            if let (Some(id), Some(level @ 1..)) = (id, entry.get("lvl").and_then(int)) {
                // Of two entries for one enchantment, the game heeded the first.
                levels.entry(names::short(id).into()).or_insert(Nbt::Int(level));
            }
        }
        if !levels.is_empty() {
            self.set(name, Some(Nbt::Compound(levels)));
        } else if !entries.is_empty() {
            // An entry that does nothing was the way to make an item shine.
            self.set("enchantment_glint_override", Some(Nbt::Byte(1)));
        }
    }

    /// Values were of any type, and are now strings.
    fn block_state(&mut self) {
        let state = self.item.block().map(|block| block.default_state());
        let is_flag = |key| matches!(state.and_then(|it| it.get(key)), Some("true" | "false"));
        let Some(Nbt::Compound(old)) = self.rest.get("BlockStateTag").cloned() else { return };
        let strings = old.iter().map(|(key, value)| {
            let string = match value.as_i64() {
                Some(number) if is_flag(key) => Nbt::String((number != 0).to_string()),
                Some(number) => Nbt::String(number.to_string()),
                None => string(value)?,
            };
            Some((key.clone(), string))
        });
        let strings = strings.collect::<Option<_>>();
        self.convert("BlockStateTag", "block_state", |_| strings.map(Nbt::Compound));
    }

    /// Makes a component of a key, if `read` makes sense of its value.
    fn convert(&mut self, key: &str, name: &str, read: impl FnOnce(&Nbt) -> Option<Nbt>) {
        let value = take(&mut self.rest, key, read);
        self.set(name, value);
    }

    fn set(&mut self, name: &str, value: Option<Nbt>) {
        self.data.extend(value.map(|value| (name.into(), value)));
    }
}

/// Ominous banners and explorer maps had a custom name, for want of another kind.
fn is_given_by_the_game(name: &Nbt) -> bool {
    let has = |key| name.as_str().is_some_and(|json| json.contains(key));
    has(r#""translate":"block.minecraft.ominous_banner""#) || has(r#""translate":"filled_map."#)
}

/// The entity that an item places, whose id a tag could leave out.
fn entity_of(item: Item) -> Option<&'static str> {
    let name = item.name().strip_suffix("_spawn_egg").unwrap_or(item.name());
    terrane_data::EntityType::from_name(name).map(|_| name)
}

/// Reads `name[key=value]` or `#tag[key=value]`. One that also asks for NBT comes out as invalid,
/// since it would allow more without it.
fn block_test(test: &Nbt) -> Nbt {
    let read = || {
        let test = test.as_str()?.trim();
        let (name, state) = test.split_once('[').unwrap_or((test, "]"));
        let state = state.strip_suffix(']')?.split_terminator(',').map(|pair| {
            pair.split_once('=').map(|(key, value)| (key.trim().into(), value.trim().into()))
        });
        let state = state.collect::<Option<Compound>>()?;
        let state = (!state.is_empty()).then_some(Nbt::Compound(state));
        Some(present([("blocks", Some(name.into())), ("state", state)]))
    };
    read().unwrap_or_else(|| test.as_str().unwrap_or_default().into())
}

fn modifier(old: &Nbt) -> Nbt {
    const OPERATIONS: &str = "add_value add_multiplied_base add_multiplied_total";
    let half = |key| Some(old.get(key)?.as_i64()? as u64);
    let halves = || Some(Uuid::from_u64_pair(half("UUIDMost")?, half("UUIDLeast")?));
    let uuid = old.get("UUID").and_then(uuid).or_else(halves);
    present([
        ("type", old.get("AttributeName").cloned()),
        ("uuid", uuid.map(|uuid| Nbt::String(uuid.to_string()))),
        ("amount", Some(old.get("Amount").cloned().unwrap_or(Nbt::Int(0)))),
        ("operation", word(OPERATIONS, old.get("Operation").and_then(int).unwrap_or(0))),
        ("slot", old.get("Slot").and_then(string)),
    ])
}

fn each(list: &Nbt, convert: impl FnMut(&Nbt) -> Nbt) -> Option<Nbt> {
    let Nbt::List(entries) = list else { return None };
    Some(Nbt::List(entries.iter().map(convert).collect()))
}

fn any_list(value: &Nbt) -> Option<Nbt> {
    each(value, Nbt::clone)
}

fn any_compound(value: &Nbt) -> Option<Nbt> {
    value.as_compound().map(|_| value.clone())
}

fn number(value: &Nbt) -> Option<Nbt> {
    int(value).map(Nbt::Int)
}

fn string(value: &Nbt) -> Option<Nbt> {
    value.as_str().map(Nbt::from)
}
