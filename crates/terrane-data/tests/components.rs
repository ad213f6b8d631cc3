//! Item components, in their data form, on the wire and in saves.

use serde_json::{Map, Value, json};
use terrane_data::{
    ComponentError, Components, Item, ItemStack, MAX_COMPONENT_BYTES, Nbt, PackedComponents, Text,
};

/// A value for each component, in the spelling that stacks hold.
fn samples() -> Map<String, Value> {
    serde_json::from_str(include_str!("components.json")).unwrap()
}

fn nbt(json: &Value) -> Nbt {
    match json {
        Value::String(text) => text.as_str().into(),
        Value::Array(values) => Nbt::List(values.iter().map(nbt).collect()),
        Value::Object(fields) => {
            Nbt::Compound(fields.iter().map(|(key, value)| (key.clone(), nbt(value))).collect())
        }
        number => match number.as_i64() {
            Some(whole) => Nbt::Int(whole as i32),
            None => Nbt::Double(number.as_f64().unwrap()),
        },
    }
}

fn item(name: &str) -> Item {
    Item::from_name(name).unwrap()
}

fn try_stack(name: &str, data: Value) -> Result<ItemStack, ComponentError> {
    ItemStack::from_data(item(name), 1, nbt(&data).as_compound().unwrap())
}

fn stack(name: &str, data: Value) -> ItemStack {
    try_stack(name, data).unwrap()
}

fn save(components: &Components) -> Vec<u8> {
    bincode::serde::encode_to_vec(components, bincode::config::standard()).unwrap()
}

fn load(bytes: &[u8]) -> Option<Components> {
    bincode::serde::decode_from_slice(bytes, bincode::config::standard()).ok().map(|it| it.0)
}

/// What a save made by another version could hold.
fn load_data(data: Value) -> Components {
    let mut bytes = Vec::new();
    nbt(&data).write(&mut bytes);
    load(&bincode::serde::encode_to_vec(bytes, bincode::config::standard()).unwrap()).unwrap()
}

/// The id and the bytes of a stack's only component.
fn only(stack: &ItemStack) -> (i32, &[u8]) {
    let [1, 0, id, bytes @ ..] = stack.components.wire() else { panic!("{stack:?}") };
    ((*id).into(), bytes)
}

fn from_client(id: i32, bytes: &[u8]) -> Result<ItemStack, ComponentError> {
    ItemStack::from_wire(item("saddle"), 1, &[(id, bytes)], &[])
}

fn nested_bundles(depth: usize) -> Value {
    let wrap = |inner, _| json!({ "bundle_contents": [{ "id": "bundle", "components": inner }] });
    (0..depth).fold(json!({ "rarity": "rare" }), wrap)
}

#[test]
fn every_component_keeps_its_meaning_over_the_wire_and_through_a_save() {
    let samples = samples();
    assert_eq!(samples.len(), Components::names().count());
    for (position, name) in Components::names().enumerate() {
        let given = try_stack("saddle", json!({ name: samples[name] }));
        let given = given.unwrap_or_else(|why| panic!("{why}"));
        assert_eq!(given.get(name).unwrap().to_json(), samples[name], "{name}");
        let (id, bytes) = only(&given);
        assert_eq!(id as usize, position);
        let echoed = from_client(id, bytes).unwrap();
        assert_eq!(echoed, given);
        let loaded = load(&save(&echoed.components)).unwrap();
        assert_eq!((&loaded, loaded.wire()), (&given.components, given.components.wire()));
    }
}

/// Only an entry that a packet could define in place is sent as its id plus one.
#[test]
fn registry_entries_have_the_ids_that_a_client_expects() {
    let plain = "damage_type wolf/variant wolf/sound_variant pig/variant pig/sound_variant \
        cow/variant cow/sound_variant chicken/variant chicken/sound_variant frog/variant \
        zombie_nautilus/variant cat/variant cat/sound_variant";
    let plain = plain.split(' ').map(|component| (component, component.replace('/', "_"), 0));
    let plus_one = [
        ("instrument", "instrument"),
        ("jukebox_playable", "jukebox_song"),
        ("painting/variant", "painting_variant"),
        ("provides_trim_material", "trim_material"),
    ];
    let plus_one = plus_one.map(|(component, registry)| (component, registry.to_owned(), 1));
    for (component, registry, offset) in plain.chain(plus_one) {
        for (id, entry) in terrane_data::registry::entries(&registry).iter().enumerate() {
            let given = stack("saddle", json!({ component: entry.name }));
            let (component_id, bytes) = only(&given);
            assert_eq!(bytes, [id as u8 + offset], "{component}={}", entry.name);
            assert_eq!(from_client(component_id, bytes).as_ref(), Ok(&given));
        }
    }
    assert_eq!(only(&stack("stick", json!({ "damage_type": "wither_skull" }))).1, [49]);
}

#[test]
fn the_saved_form_is_frozen() {
    assert_eq!(save(&Components::default()), [0]);
    assert_eq!(size_of::<Components>(), size_of::<usize>());
    let data = json!({ "enchantments": { "sharpness": 5 }, "damage": 3, "!weapon": {} });
    let golden = b"\x62\x0a\
        \x0a\x00\x11!minecraft:weapon\x00\
        \x03\x00\x10minecraft:damage\x00\x00\x00\x03\
        \x0a\x00\x16minecraft:enchantments\x03\x00\x13minecraft:sharpness\x00\x00\x00\x05\x00\x00";
    let sword = stack("iron_sword", data);
    assert_eq!(save(&sword.components), golden);
    assert_eq!(load(golden), Some(sword.components));
}

#[test]
fn another_library_reads_the_saved_form() {
    let saved =
        save(&stack("stick", json!({ "lore": ["🌍\0", { "text": "b", "bold": 1 }] })).components);
    let options = fastnbt::DeOpts::network_nbt();
    let read: fastnbt::Value = fastnbt::from_bytes_with_opts(&saved[1..], options).unwrap();
    let lore = fastnbt::nbt!([{ "": "🌍\0" }, { "text": "b", "bold": 1_i8 }]);
    assert_eq!(read, fastnbt::nbt!({ "minecraft:lore": lore }));
}

#[test]
fn different_spellings_of_one_meaning_merge() {
    for (one, other) in [
        (json!({ "custom_name": "a" }), json!({ "minecraft:custom_name": { "text": "a" } })),
        (json!({ "potion_contents": "luck" }), json!({ "potion_contents": { "potion": ":luck" } })),
        (json!({ "dyed_color": [1, 0, 0] }), json!({ "dyed_color": -65536 })),
        (json!({ "profile": "Alex" }), json!({ "profile": { "name": "Alex", "properties": [] } })),
        (
            json!({ "can_break": { "blocks": ["dirt"] } }),
            json!({ "can_break": [{ "blocks": "dirt" }] }),
        ),
        (
            json!({ "use_remainder": "bowl" }),
            json!({ "use_remainder": { "id": "bowl", "count": 1 } }),
        ),
        (json!({ "damage": 0, "lore": [], "max_stack_size": 1, "max_damage": 384 }), json!({})),
    ] {
        assert_eq!(stack("bow", one), stack("bow", other));
    }
    let (damage, cost) = ((3, &[5][..]), (19, &[2][..]));
    let [one, other] = [[damage, cost], [cost, damage]]
        .map(|gained| ItemStack::from_wire(item("bow"), 1, &gained, &[]).unwrap());
    assert!(one.is_like(&other));
}

#[test]
fn rules_of_play_see_what_components_change() {
    let mut bow = stack("bow", json!({ "enchantments": { "power": 4 } }));
    let new = bow.clone();
    assert_eq!((bow.enchantment("power"), bow.enchantment("flame")), (4, 0));
    bow.set_damage(9);
    assert_eq!(bow, stack("bow", json!({ "enchantments": { "power": 4 }, "damage": 9 })));
    assert_eq!((bow.damage(), bow.durability()), (9, Some(384)));
    bow.set_damage(0);
    assert_eq!(bow, new);
    assert_eq!(stack("bow", json!({ "max_damage": 7 })).durability(), Some(7));
    assert_eq!(stack("bow", json!({ "unbreakable": {} })).durability(), None);
    assert_eq!(stack("bow", json!({ "!max_damage": {} })).durability(), None);
    assert_eq!(stack("stone", json!({ "max_stack_size": 99 })).max_stack_size(), 99);
    assert_eq!(stack("stone", json!({ "!max_stack_size": {} })).max_stack_size(), 1);
    assert!(stack("apple", json!({})).has("food") && !stack("stone", json!({})).has("food"));
    assert!(!stack("apple", json!({ "!food": {} })).has("food"));

    let named = stack("stone", json!({ "custom_name": "Rock" }));
    assert_eq!(named.custom_name(), Some(Text::literal("Rock")));
    assert_eq!(named.display_name().to_string(), "[Rock]");
    assert_eq!(new.display_name().to_string(), "[Bow]");
}

#[test]
fn what_this_version_cannot_send_stays_in_the_save() {
    let future = json!({
        "minecraft:sparkle": { "rate": 3 },
        "minecraft:enchantments": { "minecraft:gravity": 1 },
        "minecraft:repair_cost": 2,
    });
    let mut bow =
        ItemStack { components: load_data(future.clone()), ..ItemStack::new(Item::BOW, 1) };
    assert_eq!(bow.components.wire(), [1, 0, 19, 2]);
    bow.set_damage(1);
    bow.set_damage(0);
    let kept = load(&save(&bow.components)).unwrap().to_data();
    assert_eq!(Nbt::Compound(kept).to_json(), future);

    let huge =
        json!({ "minecraft:lore": vec!["a".repeat(10_000); 200], "minecraft:repair_cost": 2 });
    assert_eq!(load_data(huge).wire(), [1, 0, 19, 2]);
}

#[test]
fn large_components_that_arrive_separately_share_memory_and_are_saved_compressed() {
    let make = || stack("stone", json!({ "lore": vec!["a".repeat(500); 200] })).components;
    let (first, config) = (make(), bincode::config::standard());
    let packed = bincode::serde::encode_to_vec(PackedComponents(first.clone()), config).unwrap();
    assert!(packed.len() < 1000, "{} bytes", packed.len());
    let (PackedComponents(unpacked), _) =
        bincode::serde::decode_from_slice(&packed, config).unwrap();
    for copy in [make(), load(&save(&first)).unwrap(), unpacked] {
        assert!(std::ptr::eq(copy.wire(), first.wire()));
    }
}

#[test]
fn a_viewer_gets_what_shows_and_nothing_else() {
    let shown = |data| {
        let given = stack("crossbow", data);
        ItemStack::read_components(given.item, 1, &mut given.components.shown_wire()).unwrap()
    };
    let arrow = json!({ "id": "arrow", "components": { "custom_data": { "secret": 1 } } });
    let all = json!({
        "enchantments": { "piercing": 1 }, "custom_name": "Old", "charged_projectiles": [arrow],
        "lore": ["secret"], "custom_data": { "secret": 1 },
    });
    let looks = json!({
        "enchantments": { "piercing": 1 }, "custom_name": "Old", "charged_projectiles": ["arrow"],
    });
    assert_eq!(shown(all), stack("crossbow", looks));
    let long_name = json!({ "custom_name": "a".repeat(60_000), "dyed_color": 7 });
    assert!(stack("stone", long_name.clone()).display_name().to_string().len() < 300);
    assert_eq!(shown(long_name), stack("crossbow", json!({ "dyed_color": 7 })));
}

#[test]
fn a_stand_in_names_only_the_components_that_it_was_made_for() {
    let [ours, other] = [3, 4].map(|rate| load_data(json!({ "mod:sparkle": { "rate": rate } })));
    let given = ours.for_creative_client();
    let returned = ItemStack::read_components(Item::BOW, 1, &mut given.wire()).unwrap().components;
    assert!(returned.is_stand_in() && returned.stands_for(&ours));
    assert!(!returned.stands_for(&other) && !Components::default().stands_for(&ours));
    let known = stack("bow", json!({ "damage": 3 })).components;
    assert_eq!(known.for_creative_client(), known);
}

#[test]
fn contents_come_out_of_a_box_and_go_back_unchanged() {
    let sword = json!({ "id": "iron_sword", "components": { "damage": 3 } });
    let contents =
        json!([{ "slot": 2, "item": sword }, { "slot": 26, "item": { "id": "dirt", "count": 5 } }]);
    let full = stack("shulker_box", json!({ "container": contents, "custom_name": "Kit" }));
    let (rest, slots) = full.components.split_contents::<27>().unwrap();
    assert_eq!(rest, stack("shulker_box", json!({ "custom_name": "Kit" })).components);
    assert_eq!(slots[2], Some(stack("iron_sword", json!({ "damage": 3 }))));
    assert_eq!(rest.with_contents(&slots), full.components);
    assert!(full.components.split_contents::<26>().is_none());
}

#[test]
fn a_lock_opens_only_for_a_key_that_passes_all_its_tests() {
    let key = stack("oak_log", json!({ "custom_name": "Key", "custom_data": { "a": 1, "b": 2 } }));
    for (lock, opens) in [
        (json!({ "components": { "custom_name": "Key" } }), true),
        (json!({ "components": { "custom_name": "key" } }), false),
        (json!({ "items": "#logs", "count": { "max": 1 } }), true),
        (json!({ "items": ["stick", "oak_log"], "count": 2 }), false),
        (json!({ "items": [] }), false),
        (json!({ "predicates": { "custom_data": { "a": 1 } } }), true),
        (json!({ "predicates": { "custom_data": { "a": 2 } } }), false),
    ] {
        let locked = stack("barrel", json!({ "lock": lock })).components;
        assert_eq!(locked.is_unlocked_by(Some(&key)), opens, "{lock}");
        assert!(!locked.is_unlocked_by(None), "{lock}");
    }
    let unknown = load_data(json!({ "minecraft:lock": { "mod:test": 1 } }));
    assert!(!unknown.is_unlocked_by(Some(&key)) && Components::default().is_unlocked_by(None));
}

#[test]
fn what_would_disconnect_a_client_is_refused_with_the_reason() {
    let bomb = (0..12)
        .fold(json!("a"), |inner, _| json!({ "translate": "%1$s".repeat(9), "with": [inner] }));
    let deep = (0..200).fold(json!({}), |inner, _| json!({ "a": inner }));
    let dense = json!({ "id": "dirt", "components": { "custom_data": { "a": vec![0; 8000] } } });
    for (data, why) in [
        (json!({ "sparkle": 1 }), "unknown component sparkle"),
        (json!({ "damage": 1, "!damage": {} }), "damage is given twice"),
        (json!({ "max_damage": 5 }), "an item cannot be both damageable and stackable"),
        (json!({ "max_stack_size": 100 }), "max_stack_size: expected at most 99"),
        (json!({ "enchantments": { "luck": 1 } }), "enchantments: unknown enchantment luck"),
        (json!({ "enchantments": { "power": 256 } }), "enchantments: power: expected at most 255"),
        (json!({ "item_model": "A b" }), "item_model: A b is not an identifier"),
        (json!({ "repairable": { "items": "#nope" } }), "repairable: items: unknown item tag nope"),
        (json!({ "use_remainder": "air" }), "use_remainder: id: unknown item air"),
        (json!({ "food": { "nutrition": 1 } }), "food: saturation is missing"),
        (json!({ "lore": vec![""; 257] }), "lore: expected at most 256 entries"),
        (json!({ "profile": "a".repeat(17) }), "name: expected at most 16 characters"),
        (json!({ "item_name": { "selector": "@x[" } }), "selectors are not supported in items"),
        (json!({ "item_name": bomb }), "its translations repeat their arguments too often"),
        (json!({ "debug_stick_state": { "stone": "axis" } }), "stone has no property axis"),
        (json!({ "lock": { "count": { "min": 2, "max": 1 } } }), "lock: count: min is above max"),
        (json!({ "can_break": { "predicates": { "damage": {} } } }), "damage is not supported"),
        (json!({ "custom_data": { "a": vec![json!({}); 9000] } }), "it has more than 8192 values"),
        (json!({ "custom_data": deep }), "custom_data: it is nested more than 160 levels deep"),
        (json!({ "custom_data": { "a": "🌍".repeat(11_000) } }), "longer than 65535 bytes"),
        (json!({ "lore": vec!["a".repeat(6200); 256] }), "take more than 1572864 bytes"),
        (json!({ "custom_data": { "a": vec!["a".repeat(999); 263] } }), "of strings and arrays"),
        (json!({ "bundle_contents": vec![dense; 17] }), "have more than 131072 values"),
        (nested_bundles(21), "items are nested more than 20 deep"),
    ] {
        let refusal = try_stack("stone", data).unwrap_err().to_string();
        assert!(refusal.ends_with(why), "{refusal}");
    }
    let refusal = |id, bytes| from_client(id, bytes).unwrap_err().to_string();
    assert_eq!(refusal(3, &[1, 1]), "damage: 1 bytes follow its last field");
    assert_eq!(refusal(52, &[0x7f, 0xc0, 0, 0]), "potion_duration_scale: expected a number");
    assert_eq!(refusal(110, &[]), "unknown component 110");
    let endless_bundles = [1, 1, 1, 1, 0, 50].repeat(20_000);
    assert_eq!(refusal(50, &endless_bundles), "bundle_contents: it is nested too deeply");
}

#[test]
fn what_players_really_bring_is_within_the_limits() {
    let pages = vec!["a".repeat(1024); 100];
    let book = json!({ "title": "Long", "author": "Alex", "pages": pages });
    let enchantments =
        ["sharpness", "looting", "unbreaking", "mending", "fire_aspect", "knockback"];
    let sword = json!({ "id": "netherite_sword", "components": {
        "enchantments": Map::from_iter(enchantments.map(|name| (name.into(), 3.into()))),
        "custom_name": "n".repeat(50),
        "lore": vec![json!({ "text": "l".repeat(60), "color": "gray" }); 20],
    }});
    let full: Vec<_> = (0..27).map(|slot| json!({ "slot": slot, "item": sword })).collect();
    // A page shows 14 lines of about 19 letters, and Cyrillic ones take two bytes.
    let novel = json!({ "id": "written_book", "components": { "written_book_content": {
        "title": "Long", "author": "Alex", "pages": vec!["ж".repeat(14 * 19); 100],
    }}});
    let library: Vec<_> = (0..27).map(|slot| json!({ "slot": slot, "item": novel })).collect();
    for data in [
        json!({ "written_book_content": book }),
        json!({ "writable_book_content": { "pages": pages } }),
        json!({ "writable_book_content": { "pages": vec!["書".repeat(1024); 100] } }),
        json!({ "container": full }),
        json!({ "container": library }),
        nested_bundles(20),
    ] {
        let given = stack("saddle", data);
        assert!(given.encoded_len() <= MAX_COMPONENT_BYTES);
        let (id, bytes) = only(&given);
        assert_eq!(from_client(id, bytes).as_ref(), Ok(&given));
        assert_eq!(load(&save(&given.components)).unwrap().wire(), given.components.wire());
    }
}

#[test]
fn damaged_bytes_never_panic_and_what_is_accepted_is_stable() {
    let mut random = fastrand::Rng::with_seed(775);
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            let (at, largest) =
                (random.usize(..=bytes.len()), random.choice([1, 12, 255]).unwrap());
            let end = bytes.len().min(at + random.usize(..2));
            bytes.splice(at..end, (random.u8(..4) > 0).then(|| random.u8(..=largest)));
        }
        bytes
    };
    let mut accepted = 0;
    for (name, value) in samples() {
        let given = stack("saddle", json!({ name: value }));
        let ((id, bytes), saved) = (only(&given), save(&given.components));
        for _ in 0..500 {
            _ = load(&damage(&saved));
            let Ok(taken) = from_client(id, &damage(bytes)) else { continue };
            if !taken.components.is_empty() {
                accepted += 1;
                assert_eq!(from_client(id, only(&taken).1).as_ref(), Ok(&taken));
                assert_eq!(load(&save(&taken.components)).unwrap().wire(), taken.components.wire());
            }
        }
    }
    assert!(accepted > 2000, "only {accepted} were accepted");
}
