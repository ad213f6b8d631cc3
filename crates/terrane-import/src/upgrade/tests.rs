//! Values are written as JSON, and compared with what `/give` makes of today's form.

use serde_json::{Value, json};
use terrane_data::{BlockState, Item, ItemStack, MAX_COMPONENT_BYTES, Nbt, Text};

use super::stack::stack;
use super::{block, text};
use crate::tally::{Tally, Topic};

const V1_18: i32 = 2860;
const V1_20_4: i32 = 3700;
const V1_20_5: i32 = 3837;
const V1_21_3: i32 = 4082;
const V26_1: i32 = 4786;
const LATER: i32 = 5000;

/// A list under `UUID`, `uuid`, `Id` or `Colors` becomes an array of ints, as the game has it.
pub(crate) fn nbt(json: Value) -> Nbt {
    let mut nbt = Nbt::from_json(json).unwrap();
    visit(&mut nbt, &mut |value| {
        let Nbt::Compound(fields) = value else { return };
        for key in ["UUID", "uuid", "Id", "Colors"] {
            if let Some(Nbt::List(ints)) = fields.get(key) {
                let ints = ints.iter().map(|it| it.as_i64().unwrap() as i32).collect();
                fields.insert(key.into(), Nbt::IntArray(ints));
            }
        }
    });
    nbt
}

fn visit(value: &mut Nbt, edit: &mut impl FnMut(&mut Nbt)) {
    match value {
        Nbt::List(values) => values.iter_mut().for_each(|it| visit(it, edit)),
        Nbt::Compound(fields) => fields.values_mut().for_each(|it| visit(it, edit)),
        _ => {}
    }
    edit(value);
}

/// Replaces a few of the values inside with odd ones.
pub(crate) fn mutate(value: &mut Nbt, random: &mut fastrand::Rng) {
    let mut parts = Vec::new();
    visit(value, &mut |part| parts.push(part.clone()));
    let odds = parts.len() / 2 + 1;
    visit(value, &mut |part| {
        if random.usize(..odds) > 0 {
            return;
        }
        *part = match (random.u8(..10), &*part) {
            (0, _) => Nbt::Int(random.choice([i32::MIN, -1, 0, 100, 256, i32::MAX]).unwrap()),
            (1, _) => Nbt::Double(random.choice([f64::NAN, f64::INFINITY, -0.5, 1e300]).unwrap()),
            (2, _) => Nbt::IntArray(vec![-1; random.usize(..6)]),
            (3, _) => Nbt::List(vec![part.clone(); random.usize(..3)]),
            (4, _) => nbt(json!({})),
            (5, _) => Nbt::String("é\0§😀".repeat(random.choice([0, 1, 400]).unwrap())),
            (6 | 7, Nbt::String(old)) => {
                let gap = random.usize(..=old.len());
                let letters = old.chars().enumerate().filter(|&(index, _)| index != gap);
                Nbt::String(letters.map(|(_, letter)| letter).collect())
            }
            _ => random.choice(&parts).unwrap().clone(),
        };
    });
}

fn give(id: &str, components: Value) -> ItemStack {
    let item = Item::from_name(id).unwrap();
    ItemStack::from_data(item, 1, nbt(components).as_compound().unwrap()).unwrap()
}

fn upgraded(saved: Value, version: i32) -> (Option<ItemStack>, Tally) {
    let mut tally = Tally::default();
    (stack(&nbt(saved), version, &mut tally), tally)
}

/// What a client makes of the stack.
fn as_sent(stack: &ItemStack) -> ItemStack {
    let wire = &mut stack.components.wire();
    let sent = ItemStack::read_components(stack.item, stack.count, wire).expect("it can be sent");
    assert!(wire.is_empty());
    sent
}

/// Each is `[version, id, tag or components, today's components]`.
fn cases() -> Vec<(i32, Nbt, ItemStack)> {
    let cases: Vec<(i32, String, Value, Value)> =
        serde_json::from_str(include_str!("tests.json")).unwrap();
    let case = |(version, id, old, new): (i32, String, Value, Value)| {
        let (count, data) =
            if version < V1_20_5 { ("Count", "tag") } else { ("count", "components") };
        let saved = json!({ "id": format!("minecraft:{id}"), count: 1, data: old, "Slot": 3 });
        (version, nbt(saved), give(&id, new))
    };
    cases.into_iter().map(case).collect()
}

#[test]
fn an_old_item_equals_the_same_one_given_today() {
    for (version, saved, given) in cases() {
        assert_eq!(stack(&saved, version, &mut Tally::default()), Some(given), "{saved:?}");
    }
}

#[test]
fn an_item_of_today_does_not_change() {
    let all = include_str!("../../../terrane-data/tests/components.json");
    let all: serde_json::Map<_, _> = serde_json::from_str(all).unwrap();
    let each = all.into_iter().filter(|(name, _)| name != "max_damage");
    let each = each.map(|(name, value)| give("stick", json!({ name: value })));
    for given in each.chain(cases().into_iter().map(|case| case.2)) {
        let mut saved = nbt(json!({ "id": given.item.to_string() }));
        super::fields::insert(&mut saved, "components", Nbt::Compound(given.components.to_data()));
        for version in [V26_1, LATER] {
            assert_eq!(stack(&saved, version, &mut Tally::default()).as_ref(), Some(&given));
        }
    }
}

#[test]
fn renamed_items_are_found_and_unknown_ones_counted() {
    let name = |id, version| upgraded(json!({ "id": id }), version).0.unwrap().item.name();
    assert_eq!(name("minecraft:grass", V1_18), "short_grass");
    assert_eq!(name("minecraft:chain", V1_21_3), "iron_chain");
    assert_eq!(name("minecraft:pottery_shard_skull", 3337), "skull_pottery_sherd");
    assert_eq!(name("minecraft:stone_slab", 1631), "smooth_stone_slab");
    assert_eq!(name("minecraft:stone_slab", 0), "stone_slab");

    let (stack, tally) = upgraded(json!({ "id": "mod:gem", "Count": 7 }), V1_18);
    assert_eq!((stack, tally.count(Topic::UnknownItems, "mod:gem")), (None, 7));
    for empty in [json!({}), json!({ "id": "minecraft:air" }), json!({ "id": "dirt", "Count": 0 })]
    {
        assert_eq!(upgraded(empty, V1_18).0, None);
    }
}

#[test]
fn counts_out_of_range_are_counted() {
    let (stack, tally) = upgraded(json!({ "id": "dirt", "Count": 127 }), V1_18);
    assert_eq!(stack.unwrap().count, 99);
    assert_eq!(tally.count(Topic::ItemData, "items beyond 99 in one stack"), 28);
    let (stack, tally) = upgraded(json!({ "id": "dirt", "Count": -3 }), V1_18);
    assert_eq!((stack, tally.count(Topic::ItemData, "a stack with a negative count")), (None, 1));
}

#[test]
fn a_bad_component_costs_only_itself() {
    let components = json!({
        "minecraft:damage": 3, "minecraft:rarity": "mythic", "minecraft:max_stack_size": 16,
        "minecraft:enchantments": { "minecraft:looting": 2, "pack:vampire": 1 },
        "minecraft:use_cooldown": { "seconds": 2, "jitter": 1 },
    });
    let (stack, tally) = upgraded(json!({ "id": "iron_sword", "components": components }), LATER);
    let rest =
        json!({ "damage": 3, "enchantments": { "looting": 2 }, "use_cooldown": { "seconds": 2 } });
    assert_eq!(stack, Some(give("iron_sword", rest)));
    for lost in ["rarity", "max_stack_size", "enchantments: pack:vampire", "use_cooldown: jitter"] {
        assert_eq!(tally.count(Topic::ItemData, lost), 1, "{lost}");
    }
}

#[test]
fn an_unknown_component_is_saved_but_not_sent_even_inside_a_box() {
    let gem = json!({ "id": "diamond", "components": { "mod:glow": [1], "repair_cost": 2 } });
    let components = json!({ "minecraft:later": 5, "container": [{ "slot": 4, "item": gem }] });
    let (stack, tally) = upgraded(json!({ "id": "shulker_box", "components": components }), LATER);
    let stack = stack.unwrap();
    assert_eq!(stack.components.get("later"), Some(Nbt::Int(5)));
    let held = stack.components.get("container").unwrap().to_json();
    assert_eq!(held[0]["item"]["components"]["mod:glow"], json!([1]));

    let gem = json!({ "id": "diamond", "components": { "repair_cost": 2 } });
    let sent = give("shulker_box", json!({ "container": [{ "slot": 4, "item": gem }] }));
    assert_eq!(as_sent(&stack), sent);
    let kept = ["later", "mod:glow", "container"].map(|it| tally.count(Topic::KeptItemData, it));
    assert_eq!(kept, [1, 1, 0]);
}

#[test]
fn a_box_too_large_to_send_keeps_its_books() {
    let pages = vec!["x".repeat(1000); 100];
    let book = |slot| json!({ "id": "writable_book", "Slot": slot, "tag": { "pages": pages } });
    let tag = json!({ "BlockEntityTag": { "Items": Vec::from_iter((0..27).map(book)) } });
    let (stack, tally) = upgraded(json!({ "id": "shulker_box", "tag": tag }), V1_18);
    let stack = stack.unwrap();
    assert_eq!(super::list(stack.components.get("container").as_ref()).len(), 27);
    assert!(stack.encoded_len() < MAX_COMPONENT_BYTES);
    // Its tooltip still lists them.
    assert_eq!(super::list(as_sent(&stack).components.get("container").as_ref()).len(), 27);
    assert_eq!(tally.count(Topic::ItemData, "container"), 0);
}

#[test]
fn bundles_nest_only_so_deeply() {
    let wrap = |inner, _| json!({ "id": "bundle", "Count": 1, "tag": { "Items": [inner] } });
    let (stack, tally) = upgraded((0..100).fold(json!({ "id": "dirt" }), wrap), V1_20_4);
    let stack = stack.unwrap();
    assert!(stack.components.get("bundle_contents").is_some());
    assert_eq!(as_sent(&stack), stack);
    assert_eq!(tally.count(Topic::ItemData, "items that are nested too deeply"), 1);
}

/// JSON of before 1.21.5, and today's form of it.
fn texts() -> Vec<(String, Value)> {
    let click =
        |action, value| json!({ "text": "a", "clickEvent": { "action": action, "value": value } });
    let hover = |event| json!({ "text": "a", "hoverEvent": event });
    let json = [
        (json!("quoted"), json!("quoted")),
        (json!({ "text": "a", "extra": [], "color": "reset" }), json!("a")),
        (json!(["", { "text": 5, "bold": "true" }]), json!(["", { "text": "5", "bold": true }])),
        (json!({ "selector": "@p[" }), json!("@p[")),
        (click("open_url", "no address"), json!("a")),
        (
            click("change_page", "3"),
            json!({ "text": "a", "click_event": { "action": "change_page", "page": 3 } }),
        ),
        (
            click("run_command", "/spawn"),
            json!({ "text": "a", "click_event": { "action": "run_command", "command": "/spawn" } }),
        ),
        (
            hover(json!({ "action": "show_text", "contents": click("open_file", "x") })),
            json!({ "text": "a", "hover_event": { "action": "show_text", "value": "a" } }),
        ),
        (
            hover(json!({ "action": "show_item", "contents": { "id": "grass", "tag": "{}" } })),
            json!({ "text": "a", "hover_event": { "action": "show_item", "id": "short_grass" } }),
        ),
        (
            hover(json!({ "action": "show_entity",
                "contents": { "type": "boat", "id": [1, 2, 3, 4], "name": "b" } })),
            json!({ "text": "a", "hover_event":
                { "action": "show_entity", "id": "oak_boat", "uuid": [1, 2, 3, 4], "name": "b" } }),
        ),
    ];
    let plain = ["", "no JSON", "[Shop]", "[1]", "1.50", "{\"cut"].map(|it| (it.into(), json!(it)));
    json.into_iter().map(|(old, new)| (old.to_string(), new)).chain(plain).collect()
}

#[test]
fn old_text_is_json_or_plain_and_new_text_is_never_json() {
    let tally = &mut Tally::default();
    for (old, new) in texts() {
        let (saved, today) = (Nbt::String(old.clone()), Text::from_json(&new).unwrap());
        assert_eq!(text(&saved, V1_20_4, tally), today, "{old}");
        assert_eq!(text(&nbt(new), V26_1, tally), today, "{old}");
        assert_eq!(text(&saved, V26_1, tally), Text::literal(old));
    }
}

#[test]
fn text_that_would_hurt_a_client_is_made_plain_or_cut() {
    let repeat = |inner, _| json!({ "translate": "%1$s%1$s%1$s%1$s", "with": [inner] });
    let nest = |inner, _| json!({ "text": "a", "extra": [inner] });
    let long = json!("x".repeat(60_000));
    for saved in [(0..20).fold(json!("a"), repeat), (0..100).fold(json!("a"), nest), long] {
        let text = text(&nbt(saved), V26_1, &mut Tally::default());
        assert!(text.to_string().len() <= 4096);
        assert_is_safe(&text);
    }
}

fn assert_is_safe(text: &Text) {
    let saved = serde_json::to_string(text).unwrap();
    assert_eq!(&serde_json::from_str::<Text>(&saved).unwrap(), text);
    give("stick", json!({ "custom_name": text.to_json() }));
}

#[test]
fn mutated_values_give_something_that_can_be_sent_and_saved() {
    let (random, tally) = (&mut fastrand::Rng::with_seed(7), &mut Tally::default());
    let (cases, texts) = (cases(), texts());
    for _ in 0..3000 {
        let (version, mut saved, _) = random.choice(&cases).unwrap().clone();
        let version = random.choice([version, version, 0, 1, LATER]).unwrap();
        mutate(&mut saved, random);
        if let Some(stack) = stack(&saved, version, tally) {
            assert!((1..=99).contains(&stack.count));
            as_sent(&stack);
            // What cannot be read back from its saved bytes looks empty.
            assert_eq!(stack.components.to_data().is_empty(), stack.components.is_empty());
        }
        assert_is_safe(&text(&saved, version, tally));

        let old = &random.choice(&texts).unwrap().0;
        let mut saved = nbt(serde_json::from_str(old).unwrap_or(json!(old)));
        mutate(&mut saved, random);
        assert_is_safe(&text(&saved, version, tally));
        assert_is_safe(&text(&Nbt::String(saved.to_json().to_string()), version, tally));
    }
}

#[test]
fn old_blocks_and_properties_are_mapped() {
    for (name, key, value, today, is_lossy) in [
        ("minecraft:chain", "axis", "x", "iron_chain[axis=x]", false),
        ("minecraft:cauldron", "level", "0", "cauldron", false),
        ("minecraft:cauldron", "level", "2", "water_cauldron[level=2]", false),
        ("minecraft:brick_wall", "east", "true", "brick_wall[east=low]", false),
        ("minecraft:jigsaw", "facing", "west", "jigsaw[orientation=west_up]", false),
        ("creaking_heart", "active", "true", "creaking_heart[creaking_heart_state=awake]", false),
        ("minecraft:grass", "height", "3", "short_grass", true),
        ("minecraft:oak_log", "axis", "w", "oak_log", true),
    ] {
        let today: BlockState = today.parse().unwrap();
        assert_eq!(block(name, [(key, value)]), Some((today, is_lossy)));
    }
    assert_eq!(block("mod:chain", []), None);
}
