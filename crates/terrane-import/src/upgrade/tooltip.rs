//! What a tooltip hides. Since 1.21.5 one component says so, where each used to for itself.

use terrane_data::{Components, Compound, Nbt};

use super::fields::{flag, present, remove};

/// The components that had `show_in_tooltip`, and the field that is now their whole value.
const SWITCHED: [(&str, Option<&str>); 9] = [
    ("attribute_modifiers", Some("modifiers")),
    ("can_break", Some("predicates")),
    ("can_place_on", Some("predicates")),
    ("dyed_color", Some("rgb")),
    ("enchantments", Some("levels")),
    ("jukebox_playable", Some("song")),
    ("stored_enchantments", Some("levels")),
    ("trim", None),
    ("unbreakable", None),
];

/// What `hide_additional_tooltip` hid.
const ADDITIONAL: &str = "banner_patterns bees block_entity_data block_state bundle_contents \
    charged_projectiles container container_loot firework_explosion fireworks instrument map_id \
    painting/variant pot_decorations potion_contents tropical_fish/pattern written_book_content";

/// The component that each bit of the old `HideFlags` hid, from the lowest.
const FLAGS: &str = "enchantments attribute_modifiers unbreakable can_break can_place_on \
    stored_enchantments dyed_color trim";

/// Not a component: it carries an old tag's `HideFlags` to [`gather`]. No identifier has a capital.
pub(super) const HIDE_FLAGS: &str = "HideFlags";

/// Takes the old switches out of components, and makes `tooltip_display` of them.
pub(super) fn gather(data: &mut Compound) {
    const ADDITIONAL_BIT: i64 = 1 << 5;
    let bits = data.remove(HIDE_FLAGS).and_then(|bits| bits.as_i64()).unwrap_or(0);
    let flagged = FLAGS.split(' ').enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    let mut hidden: Vec<_> = flagged.map(|(_, name)| name).collect();
    if data.remove("hide_additional_tooltip").is_some() || bits & ADDITIONAL_BIT != 0 {
        hidden.extend(ADDITIONAL.split(' '));
    }
    for (name, inner) in SWITCHED {
        let Some(value) = data.get_mut(name) else { continue };
        if flag(remove(value, "show_in_tooltip").as_ref()) == Some(false) {
            hidden.push(name);
        }
        // One block predicate of today has `predicates` too, as a compound.
        let is_wrapper = !matches!(value.get("predicates"), Some(Nbt::Compound(_)));
        if let Some(inner) = inner.filter(|_| is_wrapper).and_then(|key| remove(value, key)) {
            *value = inner;
        }
    }
    // Tools and armour show modifiers without having the component.
    hidden.retain(|&name| data.contains_key(name) || name == "attribute_modifiers");

    data.remove("!hide_tooltip");
    data.remove("!hide_additional_tooltip");
    let hides_all = data.remove("hide_tooltip").map(|_| Nbt::Byte(1));
    if hides_all.is_some() || !hidden.is_empty() {
        let hidden = Components::names().filter(|name| hidden.contains(name)).map(Nbt::from);
        let hidden = Some(Nbt::List(hidden.collect()));
        let display = present([("hide_tooltip", hides_all), ("hidden_components", hidden)]);
        data.entry("tooltip_display".into()).or_insert(display);
    }
}
