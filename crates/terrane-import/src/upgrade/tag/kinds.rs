//! The keys that meant something on only some items.

use terrane_data::{Compound, Nbt};

use super::{Tag, any_compound, any_list, each, number, string};
use crate::upgrade::fields::*;
use crate::upgrade::names;

/// Effects were numbered, from 1, until 1.20.2.
const EFFECTS: &str = "speed slowness haste mining_fatigue strength instant_health instant_damage \
    jump_boost nausea regeneration resistance fire_resistance water_breathing invisibility \
    blindness night_vision hunger weakness poison wither health_boost absorption saturation \
    glowing levitation luck unluck slow_falling conduit_power dolphins_grace bad_omen \
    hero_of_the_village darkness";

const MAP_MARKERS: &str = "player frame red_marker blue_marker target_x target_point \
    player_off_map player_off_limits mansion monument banner_white banner_orange banner_magenta \
    banner_light_blue banner_yellow banner_lime banner_pink banner_gray banner_light_gray \
    banner_cyan banner_purple banner_blue banner_brown banner_green banner_red banner_black red_x \
    village_desert village_plains village_savanna village_snowy village_taiga jungle_temple \
    swamp_hut";

/// What a bucket remembers of its animal.
const BUCKET_KEYS: &str = "NoAI Silent NoGravity Glowing Invulnerable Health Age Variant \
    HuntingCooldown BucketVariantTag";

impl Tag {
    pub(super) fn of_its_kind(&mut self) {
        match self.item.name() {
            "bundle" => self.convert("Items", "bundle_contents", any_list),
            "compass" => self.lodestone(),
            "crossbow" => {
                self.rest.remove("Charged");
                self.convert("ChargedProjectiles", "charged_projectiles", any_list);
            }
            "debug_stick" => self.convert("DebugProperty", "debug_stick_state", any_compound),
            "enchanted_book" => self.enchantments("StoredEnchantments", "stored_enchantments"),
            "filled_map" => {
                self.convert("map", "map_id", number);
                self.convert("Decorations", "map_decorations", map_markers);
            }
            "firework_rocket" => self.rocket(),
            "firework_star" => self.convert("Explosion", "firework_explosion", |it| {
                it.as_compound().map(|_| explosion(it))
            }),
            "goat_horn" => self.convert("instrument", "instrument", string),
            "knowledge_book" => self.convert("Recipes", "recipes", any_list),
            "player_head" => self.convert("SkullOwner", "profile", profile),
            "potion" | "splash_potion" | "lingering_potion" | "tipped_arrow" => self.potion(),
            "suspicious_stew" => {
                self.convert("Effects", "suspicious_stew_effects", |it| each(it, stew_effect));
                self.convert("effects", "suspicious_stew_effects", any_list);
            }
            "writable_book" => {
                let content = self.pages().map(|pages| compound([("pages", pages)]));
                self.set("writable_book_content", content);
            }
            "written_book" => self.written_book(),
            "axolotl_bucket"
            | "cod_bucket"
            | "pufferfish_bucket"
            | "salmon_bucket"
            | "tadpole_bucket"
            | "tropical_fish_bucket" => {
                let animal = BUCKET_KEYS.split(' ').filter_map(|key| self.rest.remove_entry(key));
                let animal = Nbt::Compound(animal.collect());
                self.set("bucket_entity_data", Some(animal));
            }
            _ => {}
        }
    }

    fn potion(&mut self) {
        let rest = &mut self.rest;
        let potion = take(rest, "Potion", string);
        let numbered = take(rest, "CustomPotionEffects", |it| each(it, |it| effect(it, 0)));
        let contents = present([
            ("potion", potion.filter(|it| it.as_str().map(names::short) != Some("empty"))),
            ("custom_color", take(rest, "CustomPotionColor", number)),
            ("custom_effects", take(rest, "custom_potion_effects", any_list).or(numbered)),
        ]);
        self.set("potion_contents", Some(contents));
    }

    fn written_book(&mut self) {
        let pages = self.pages();
        let rest = &mut self.rest;
        let title = take(rest, "title", string);
        if pages.is_none() && title.is_none() {
            return;
        }
        let title = present([
            ("raw", title.or(Some("".into()))),
            ("filtered", take(rest, "filtered_title", string)),
        ]);
        let content = present([
            ("title", Some(title)),
            ("author", take(rest, "author", string).or(Some("".into()))),
            ("generation", take(rest, "generation", int).map(|it| Nbt::Int(it.clamp(0, 3)))),
            ("resolved", take(rest, "resolved", number)),
            ("pages", pages),
        ]);
        self.set("written_book_content", Some(content));
    }

    fn pages(&mut self) -> Option<Nbt> {
        let pages = take(&mut self.rest, "pages", any_list)?;
        let filtered = take(&mut self.rest, "filtered_pages", any_compound);
        let pages = list(Some(&pages)).iter().enumerate().map(|(index, page)| {
            let filtered = filtered.as_ref().and_then(|it| it.get(&index.to_string()));
            present([("raw", Some(page.clone())), ("filtered", filtered.cloned())])
        });
        Some(Nbt::List(pages.collect()))
    }

    fn rocket(&mut self) {
        let Some(old) = take(&mut self.rest, "Fireworks", any_compound) else { return };
        let flight = old.get("Flight").and_then(int).unwrap_or(0);
        let explosions: Vec<_> = list(old.get("Explosions")).iter().map(explosion).collect();
        // Anything else is the plain rocket of today.
        if flight != 1 || !explosions.is_empty() {
            let flight = ("flight_duration", Nbt::Byte(flight as i8));
            self.set("fireworks", Some(compound([flight, ("explosions", Nbt::List(explosions))])));
        }
    }

    fn lodestone(&mut self) {
        let rest = &mut self.rest;
        let position = take(rest, "LodestonePos", |old| {
            let [x, y, z] = ["X", "Y", "Z"].map(|axis| old.get(axis).and_then(int));
            Some(Nbt::IntArray(vec![x?, y?, z?]))
        });
        let dimension = take(rest, "LodestoneDimension", string);
        if position.is_some() || dimension.is_some() {
            let target = position.zip(dimension);
            let target = target.map(|(at, world)| compound([("pos", at), ("dimension", world)]));
            let tracked = take(rest, "LodestoneTracked", number);
            self.set(
                "lodestone_tracker",
                Some(present([("target", target), ("tracked", tracked)])),
            );
        }
    }
}

fn effect_name(number: Option<&Nbt>) -> Option<Nbt> {
    word(EFFECTS, int(number?)?.checked_sub(1)?)
}

fn effect(old: &Nbt, depth: u8) -> Nbt {
    const MAX_HIDDEN: u8 = 200;
    let field = |key| old.get(key).cloned();
    // A longer chain is refused, and counted, whole.
    let hidden = old.get("HiddenEffect").filter(|_| depth < MAX_HIDDEN);
    present([
        ("id", effect_name(old.get("Id"))),
        ("amplifier", old.get("Amplifier").and_then(int).map(|level| Nbt::Byte(level as i8))),
        ("duration", field("Duration")),
        ("ambient", field("Ambient")),
        ("show_particles", field("ShowParticles")),
        ("show_icon", field("ShowIcon")),
        ("hidden_effect", hidden.map(|hidden| effect(hidden, depth + 1))),
    ])
}

fn stew_effect(old: &Nbt) -> Nbt {
    let duration = old.get("EffectDuration").cloned();
    present([("id", effect_name(old.get("EffectId"))), ("duration", duration)])
}

fn explosion(old: &Nbt) -> Nbt {
    const SHAPES: &str = "small_ball large_ball star creeper burst";
    let shape = old.get("Type").and_then(|number| word(SHAPES, int(number)?));
    let mut new = renamed(
        old,
        [
            ("Colors", "colors"),
            ("FadeColors", "fade_colors"),
            ("Trail", "has_trail"),
            ("Flicker", "has_twinkle"),
        ],
    );
    insert(&mut new, "shape", shape.unwrap_or("small_ball".into()));
    new
}

fn map_markers(old: &Nbt) -> Option<Nbt> {
    let Nbt::List(markers) = old else { return None };
    let markers = markers.iter().map(|marker| {
        let field = |key| marker.get(key).cloned().unwrap_or(Nbt::Int(0));
        let kind = ("type", word(MAP_MARKERS, int(&field("type"))?)?);
        let new =
            compound([kind, ("x", field("x")), ("z", field("z")), ("rotation", field("rot"))]);
        Some((marker.get("id")?.as_str()?.into(), new))
    });
    markers.collect::<Option<Compound>>().map(Nbt::Compound)
}

fn profile(owner: &Nbt) -> Option<Nbt> {
    if owner.as_compound().is_none() {
        return Some(compound([("name", string(owner)?)]));
    }
    let id = owner.get("Id").and_then(uuid).map(|id| {
        Nbt::IntArray([96, 64, 32, 0].map(|shift| (id.as_u128() >> shift) as i32).into())
    });
    let mut properties = Vec::new();
    for (name, values) in owner.get("Properties").and_then(Nbt::as_compound).into_iter().flatten() {
        for value in list(Some(values)) {
            let mut property = renamed(value, [("Value", "value"), ("Signature", "signature")]);
            insert(&mut property, "name", name.as_str().into());
            properties.push(property);
        }
    }
    let name = owner.get("Name").and_then(Nbt::as_str).filter(|name| !name.is_empty());
    let properties = Some(Nbt::List(properties));
    Some(present([("name", name.map(Nbt::from)), ("id", id), ("properties", properties)]))
}
