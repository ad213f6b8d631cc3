//! How components have changed from 1.20.5 to 26.1. Names here lack `minecraft:`.
//!
//! This only reshapes. A value that makes no sense is left for `ItemStack::salvage` to judge.

use std::collections::BTreeMap;

use terrane_data::{Components, Compound, Nbt};

use super::fields::*;
use super::stack::{Upgrade, by_short_name};
use super::{names, since, text, tooltip};

impl Upgrade<'_> {
    /// Components in the data form of 26.1, with their namespaces.
    pub(super) fn components(&mut self, mut data: Compound) -> Compound {
        if self.version < since::CONSUMABLE {
            split_food(&mut data);
        }
        if data.remove("fire_resistant").is_some() {
            let fire = compound([("types", "#minecraft:is_fire".into())]);
            data.insert("damage_resistant".into(), fire);
        }
        if let Some(lost) = data.remove("!fire_resistant") {
            data.insert("!damage_resistant".into(), lost);
        }
        split_variants(&mut data);
        tooltip::gather(&mut data);

        let upgraded = data.into_iter().filter_map(|(name, value)| {
            let value = self.component(&name, value)?;
            self.count_unknown_fields(&name, &value);
            Some((with_namespace(name), value))
        });
        upgraded.collect()
    }

    /// `None` if nothing is left of it.
    fn component(&mut self, name: &str, mut value: Nbt) -> Option<Nbt> {
        match name {
            "custom_name" | "item_name" => self.text(&mut value),
            "lore" => {
                self.shorten_list(name, Some(&mut value), 256);
                each_mut(Some(&mut value)).iter_mut().for_each(|line| self.text(line));
            }
            "written_book_content" => self.written_book(&mut value),
            "writable_book_content" => {
                self.shorten_list("pages", field_mut(&mut value, "pages"), 100);
                for page in each_mut(field_mut(&mut value, "pages")) {
                    each_wording(page, |page| self.shorten("the end of a long page", page, 1024));
                }
            }
            "enchantments" | "stored_enchantments" => self.enchantments(name, &mut value),
            "attribute_modifiers" => {
                each_mut(Some(&mut value)).iter_mut().for_each(modifier);
                self.retain_valid(name, &mut value, |it| Nbt::List(vec![it]));
            }
            "can_break" | "can_place_on" => {
                for test in each_mut(Some(&mut value)) {
                    rename_each(field_mut(test, "blocks"), names::block);
                }
                self.retain_valid(name, &mut value, |it| it);
                return (value != Nbt::List(Vec::new())).then_some(value);
            }
            "banner_patterns" | "bees" | "recipes" | "suspicious_stew_effects" => {
                self.retain_valid(name, &mut value, |it| Nbt::List(vec![it]));
            }
            "potion_contents" => {
                if let Some(effects) = field_mut(&mut value, "custom_effects") {
                    let alone = |it| compound([("custom_effects", Nbt::List(vec![it]))]);
                    self.retain_valid(name, effects, alone);
                }
            }
            "tooltip_display" => {
                if let Some(hidden) = field_mut(&mut value, "hidden_components") {
                    let alone = |it| compound([("hidden_components", Nbt::List(vec![it]))]);
                    self.retain_valid(name, hidden, alone);
                }
            }
            "container" => self.container(&mut value),
            "bundle_contents" | "charged_projectiles" => {
                if let Nbt::List(stacks) = &mut value {
                    *stacks = stacks.iter().filter_map(|it| self.inner_stack(it)).collect();
                }
                let most = if name == "bundle_contents" { 256 } else { 64 };
                self.shorten_list(name, Some(&mut value), most);
            }
            "use_remainder" => return self.inner_stack(&value),
            "lock" => return self.lock(value),
            "custom_model_data" => {
                if let Some(number) = value.as_f64() {
                    value = compound([("floats", Nbt::List(vec![Nbt::Float(number as f32)]))]);
                }
            }
            "consumable" if self.version < since::SPEARS => {
                let today: fn(&str) -> &str = |it| if it == "spear" { "trident" } else { it };
                rename_each(field_mut(&mut value, "animation"), today);
            }
            "equippable" => {
                if let Some(model) = remove(&mut value, "model") {
                    insert(&mut value, "asset_id", model);
                }
                rename_each(field_mut(&mut value, "allowed_entities"), names::entity);
            }
            // Until 1.21.2 a horn's own definition had no description, and counted in ticks.
            "instrument" if value.get("description").is_none() => {
                if let Some(ticks) = value.get("use_duration").and_then(Nbt::as_f64) {
                    insert(&mut value, "use_duration", Nbt::Double(ticks / 20.0));
                    insert(&mut value, "description", "".into());
                }
            }
            "profile" => {
                // Heads from plugins often have a label for a name, and a texture that needs none.
                let player = value.get("name").and_then(Nbt::as_str);
                if player.is_some_and(|player| player.encode_utf16().count() > 16) {
                    remove(&mut value, "name");
                    self.lose("profile: name", 1);
                }
            }
            "entity_data" => rename_each(field_mut(&mut value, "id"), names::entity),
            "pot_decorations" => rename_each(Some(&mut value), names::item),
            "repairable" => rename_each(field_mut(&mut value, "items"), names::item),
            "tool" => {
                for rule in each_mut(field_mut(&mut value, "rules")) {
                    rename_each(field_mut(rule, "blocks"), names::block);
                }
            }
            "debug_stick_state" => rename_keys(&mut value, names::block),
            _ => {}
        }
        Some(value)
    }

    fn text(&mut self, value: &mut Nbt) {
        *value = text::in_item(value, self.version, self.tally);
    }

    fn written_book(&mut self, book: &mut Nbt) {
        if let Some(title) = field_mut(book, "title") {
            each_wording(title, |title| self.shorten("the end of a long title", title, 32));
        }
        for page in each_mut(field_mut(book, "pages")) {
            each_wording(page, |page| self.text(page));
        }
    }

    fn enchantments(&mut self, name: &str, value: &mut Nbt) {
        rename_keys(value, names::enchantment);
        let Some(levels) = fields_mut(value) else { return };
        levels.retain(|id, level| {
            let is_known = terrane_data::registry::id_of("enchantment", id).is_some();
            let Some(number @ 1..) = int(level).filter(|_| is_known) else {
                self.lose(&format!("{name}: {id}"), 1);
                return false;
            };
            // The game has read no higher level since 1.17.
            self.lose("enchantment levels beyond 255", (number > 255).into());
            *level = Nbt::Int(number.min(255));
            true
        });
    }

    fn container(&mut self, value: &mut Nbt) {
        let Nbt::List(entries) = value else { return };
        let mut slots = BTreeMap::new();
        for entry in entries.iter() {
            let slot = entry.get("slot").and_then(int).filter(|slot| (0..256).contains(slot));
            let is_lost = match (slot, entry.get("item")) {
                (Some(slot), Some(item)) => {
                    self.inner_stack(item).and_then(|stack| slots.insert(slot, stack)).is_some()
                }
                _ => true,
            };
            self.lose("container: a stack without a slot of its own", is_lost.into());
        }
        let entry = |(slot, item)| compound([("slot", Nbt::Int(slot)), ("item", item)]);
        *entries = slots.into_iter().map(entry).collect();
    }

    fn inner_stack(&mut self, saved: &Nbt) -> Option<Nbt> {
        let stack = self.inside(|this| this.stack(saved))?;
        let components = &stack.components;
        Some(present([
            ("id", Some(Nbt::String(stack.item.to_string()))),
            ("count", (stack.count != 1).then_some(Nbt::Int(stack.count.into()))),
            ("components", (!components.is_empty()).then(|| Nbt::Compound(components.to_data()))),
        ]))
    }

    /// Until 1.21.2 a lock was the name that its key had to have.
    fn lock(&mut self, mut value: Nbt) -> Option<Nbt> {
        if let Some(key) = value.as_str() {
            let named = compound([("custom_name", key.into())]);
            return (!key.is_empty()).then(|| compound([("components", named)]));
        }
        rename_each(field_mut(&mut value, "items"), names::item);
        if let Some(Nbt::Compound(wanted)) = field_mut(&mut value, "components") {
            *wanted = self.inside(|this| Some(this.components(by_short_name(wanted))))?;
        }
        Some(value)
    }

    /// Takes bad entries out of a list. `alone` makes a value of the component with just one.
    fn retain_valid(&mut self, name: &str, list: &mut Nbt, alone: impl Fn(Nbt) -> Nbt) {
        let Nbt::List(entries) = list else { return };
        let before = entries.len();
        entries.retain(|it| Components::canonical_value(name, alone(it.clone())).is_ok());
        if entries.len() < before {
            self.lose(&format!("{name}: an unknown or malformed entry"), before - entries.len());
        }
    }

    fn shorten_list(&mut self, name: &str, list: Option<&mut Nbt>, most: usize) {
        if let Some(Nbt::List(entries)) = list
            && entries.len() > most
        {
            self.lose(&format!("{name}: entries beyond {most}"), entries.len() - most);
            entries.truncate(most);
        }
    }

    fn shorten(&mut self, what: &str, value: &mut Nbt, most_units: usize) {
        let Nbt::String(string) = value else { return };
        let mut units = 0;
        let excess = string.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > most_units
        });
        if let Some((end, _)) = excess {
            string.truncate(end);
            self.lose(what, 1);
        }
    }

    /// A field that 26.1 lacks is ignored without a word. It shows by taking any value.
    fn count_unknown_fields(&mut self, name: &str, value: &Nbt) {
        /// Each costs a copy of the component.
        const MAX_PROBES: usize = 32;
        // The first keeps every field, and the stacks in the others have been counted.
        let is_exempt = matches!(name, "custom_data" | "container" | "bundle_contents");
        if is_exempt || !matches!(value, Nbt::Compound(_) | Nbt::List(_)) {
            return;
        }
        let Ok(known) = Components::canonical_value(name, value.clone()) else { return };
        let mut suspects = Vec::new();
        find_dropped_fields(value, &known, &mut Vec::new(), &mut suspects);
        // Keys of maps change by gaining or losing a namespace, but no such map takes this value.
        for (path, key) in suspects.into_iter().take(MAX_PROBES) {
            let mut probe = value.clone();
            let Some(holder) = path.iter().try_fold(&mut probe, descend) else { continue };
            insert(holder, key, Nbt::LongArray(Vec::new()));
            if Components::canonical_value(name, probe).is_ok_and(|probed| probed == known) {
                self.lose(&format!("{name}: {key}"), 1);
            }
        }
    }
}

/// One step of a path into NBT.
#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Element(usize),
}

fn descend<'a>(value: &'a mut Nbt, step: &Step<'_>) -> Option<&'a mut Nbt> {
    match *step {
        Step::Field(key) => field_mut(value, key),
        Step::Element(index) => each_mut(Some(value)).get_mut(index),
    }
}

/// Collects the fields of `given` that `kept` lacks, each with the path to its compound.
fn find_dropped_fields<'a>(
    given: &'a Nbt,
    kept: &Nbt,
    path: &mut Vec<Step<'a>>,
    found: &mut Vec<(Vec<Step<'a>>, &'a str)>,
) {
    match (given, kept) {
        (Nbt::Compound(fields), Nbt::Compound(_)) => {
            for (key, value) in fields {
                let Some(kept) = kept.get(key) else {
                    found.push((path.clone(), key));
                    continue;
                };
                path.push(Step::Field(key));
                find_dropped_fields(value, kept, path, found);
                path.pop();
            }
        }
        (Nbt::List(given), Nbt::List(kept)) if given.len() == kept.len() => {
            for (index, (given, kept)) in given.iter().zip(kept).enumerate() {
                path.push(Step::Element(index));
                find_dropped_fields(given, kept, path, found);
                path.pop();
            }
        }
        _ => {}
    }
}

/// Until 1.21.2 `food` also said how it is eaten, and what that does and leaves.
fn split_food(data: &mut Compound) {
    if let Some(lost) = data.get("!food").cloned() {
        data.insert("!consumable".into(), lost);
    }
    let Some(food @ Nbt::Compound(_)) = data.get_mut("food") else { return };
    let effects = remove(food, "effects");
    let effects = list(effects.as_ref()).iter().map(|chance| {
        present([
            ("type", Some("apply_effects".into())),
            ("effects", Some(Nbt::List(chance.get("effect").cloned().into_iter().collect()))),
            ("probability", chance.get("probability").cloned()),
        ])
    });
    let consumable = present([
        ("consume_seconds", remove(food, "eat_seconds")),
        ("on_consume_effects", Some(Nbt::List(effects.collect()))),
    ]);
    if let Some(remainder) = remove(food, "using_converts_to") {
        data.insert("use_remainder".into(), remainder);
    }
    data.entry("consumable".into()).or_insert(consumable);
}

/// Until 1.21.5 the looks of a painting or of an animal in a bucket were among its entity's data.
fn split_variants(data: &mut Compound) {
    const AXOLOTLS: &str = "lucy wild gold cyan blue";
    const FISH: [&str; 2] = [
        "kob sunstreak snooper dasher brinely spotty",
        "flopper stripey glitter blockfish betty clayfish",
    ];
    let name = |value: &Nbt| value.as_str().map(Nbt::from);
    let mut looks = Vec::new();
    if let Some(Nbt::Compound(animal)) = data.get_mut("bucket_entity_data") {
        looks.push(("axolotl/variant", take(animal, "Variant", |it| word(AXOLOTLS, int(it)?))));
        looks.push(("salmon/size", take(animal, "type", name)));
        let fish = take(animal, "BucketVariantTag", |packed| {
            let [size, pattern, base, stripes] = int(packed)?.to_le_bytes().map(i32::from);
            let pattern = word(FISH.get(size as usize)?, pattern)?;
            Some([pattern, word(names::DYES, base)?, word(names::DYES, stripes)?].map(Some))
        });
        let parts =
            ["tropical_fish/pattern", "tropical_fish/base_color", "tropical_fish/pattern_color"];
        looks.extend(parts.into_iter().zip(fish.into_iter().flatten()));
        if animal.is_empty() {
            data.remove("bucket_entity_data");
        }
    }
    if let Some(Nbt::Compound(entity)) = data.get_mut("entity_data")
        && entity.get("id").and_then(Nbt::as_str).map(names::short) == Some("painting")
        && let variant @ Some(_) = take(entity, "variant", name)
    {
        looks.push(("painting/variant", variant));
        if entity.len() == 1 {
            data.remove("entity_data");
        }
    }
    data.extend(looks.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
}

/// Until 1.21 a modifier had a UUID and a name in place of an id.
fn modifier(modifier: &mut Nbt) {
    if let Some(Nbt::String(attribute)) = field_mut(modifier, "type") {
        *attribute = names::attribute(attribute);
    }
    let Some(uuid) = modifier.get("uuid").and_then(uuid) else { return };
    let id = match uuid.as_u128() {
        // A tooltip shows these two as a weapon's own values, not as bonuses.
        0xcb3f55d3_645c_4f38_a497_9c13a33db5cf => "base_attack_damage".into(),
        0xfa233e1c_4180_4865_b01b_bcce9785aca3 => "base_attack_speed".into(),
        _ => uuid.to_string(),
    };
    remove(modifier, "uuid");
    remove(modifier, "name");
    insert(modifier, "id", Nbt::String(id));
}

/// Edits a book's page or title, and what the chat filter made of it.
fn each_wording(value: &mut Nbt, mut edit: impl FnMut(&mut Nbt)) {
    match value {
        Nbt::Compound(wordings) if wordings.contains_key("raw") => {
            wordings.values_mut().for_each(edit);
        }
        _ => edit(value),
    }
}

fn rename_each(names: Option<&mut Nbt>, today: fn(&str) -> &str) {
    for name in each_mut(names) {
        if let Nbt::String(name) = name {
            *name = today(name).into();
        }
    }
}

fn rename_keys(value: &mut Nbt, today: fn(&str) -> &str) {
    if let Some(fields) = fields_mut(value) {
        let old = std::mem::take(fields);
        fields.extend(old.into_iter().map(|(key, value)| (today(&key).into(), value)));
    }
}

fn with_namespace(name: String) -> String {
    match name.strip_prefix('!') {
        _ if name.contains(':') => name,
        Some(lost) => format!("!minecraft:{lost}"),
        None => format!("minecraft:{name}"),
    }
}
