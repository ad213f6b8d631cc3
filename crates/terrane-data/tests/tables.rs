//! The generated tables, through the types that read them.

use std::collections::HashSet;

use fastnbt::{DeOpts, Value};
use terrane_data::registry::{self, REGISTRIES, TAGS};
use terrane_data::*;

fn state(text: &str) -> BlockState {
    text.parse().unwrap()
}

fn states() -> impl Iterator<Item = BlockState> {
    (0..).map_while(BlockState::from_id)
}

#[test]
fn every_state_parses_back_from_its_name() {
    assert_eq!(states().count(), 29_873);
    assert!(states().all(|each| state(&each.to_string()) == each));
}

#[test]
fn properties_start_from_the_default_and_change_one_at_a_time() {
    let stairs = state("oak_stairs");
    let name = "minecraft:oak_stairs[facing=north,half=bottom,shape=straight,waterlogged=false]";
    assert_eq!((stairs.id(), stairs.to_string().as_str()), (3918, name));
    let turned = stairs.with("facing", "east").unwrap();
    assert_eq!((turned.get("facing"), turned.get("half")), (Some("east"), Some("bottom")));
    assert_eq!((turned.get("axis"), turned.block()), (None, stairs.block()));
}

#[test]
fn a_bad_state_says_which_part_is_unknown() {
    let error = |text: &str| text.parse::<BlockState>().unwrap_err();
    assert!(matches!(error("other:stone"), BlockStateError::UnknownBlock(_)));
    assert!(matches!(error("stone[axis=x]"), BlockStateError::UnknownProperty { .. }));
    assert!(matches!(error("oak_log[axis=w]"), BlockStateError::UnknownValue { .. }));
    assert!(matches!(error("oak_log[axis"), BlockStateError::Malformed(_)));
}

#[test]
fn flags_tell_air_fluids_and_replaceable_blocks() {
    let flags = |text| {
        let state = state(text);
        (state.is_air(), state.has_fluid(), state.is_replaceable())
    };
    assert_eq!(flags("cave_air"), (true, false, true));
    assert_eq!(flags("water[level=3]"), (false, true, true));
    assert_eq!(flags("short_grass"), (false, false, true));
    assert_eq!(flags("oak_slab[waterlogged=true]"), (false, true, false));
    assert_eq!(flags("oak_slab"), (false, false, false));
}

#[test]
fn the_collision_class_agrees_with_the_boxes() {
    let cube = CollisionBox { min: [0.0; 3], max: [1.0; 3] };
    for state in states() {
        assert_eq!(state.collision() == Collision::Empty, state.collision_boxes().is_empty());
        assert_eq!(state.collision() == Collision::Full, state.collision_boxes() == [cube]);
    }
    assert_eq!(state("stone").collision(), Collision::Full);
    assert_eq!(state("stone_slab").collision_boxes()[0].max, [1.0, 0.5, 1.0]);
}

#[test]
fn items_and_blocks_are_linked_even_when_their_names_differ() {
    let item = |name| Item::from_name(name).unwrap();
    let places = |name| item(name).block().map(Block::name);
    assert_eq!(places("minecraft:stone"), Some("stone"));
    assert_eq!(places("wheat_seeds"), Some("wheat"));
    assert_eq!([places("wheat"), places("stick"), places("air")], [None; 3]);
    assert_eq!(item("oak_sign").wall_block(), Block::from_name("oak_wall_sign"));
    assert_eq!(state("redstone_wire").block().item(), Some(item("redstone")));
    assert_eq!(state("wall_torch").block().item(), Some(item("torch")));
    assert_eq!(state("nether_portal").block().item(), None);
}

#[test]
fn entity_types_have_sizes_and_english_names() {
    let zombie = EntityType::from_name("zombie").unwrap();
    assert_eq!((zombie.width(), zombie.height(), zombie.is_mob()), (0.6, 1.95, true));
    assert_eq!(EntityType::from_id(zombie.id()), Some(zombie));
    assert_eq!((EntityType::PLAYER.name(), EntityType::PLAYER.is_mob()), ("player", false));
    for kind in EntityType::all() {
        assert_ne!(Text::translate(kind.translation_key(), []).to_string(), kind.translation_key());
    }
}

#[test]
fn registry_entries_are_found_by_name() {
    assert_eq!(registry::id_of("chat_type", "minecraft:say_command"), Some(4));
    assert_eq!(Biome::from_name("plains").unwrap().to_string(), "minecraft:plains");
    assert_eq!(Biome::from_name("stone"), None);
}

#[test]
fn every_tag_that_a_registry_entry_names_is_sent() {
    fn collect(value: &Value, named: &mut HashSet<String>) {
        match value {
            Value::Compound(fields) => fields.values().for_each(|field| collect(field, named)),
            Value::List(list) => list.iter().for_each(|element| collect(element, named)),
            Value::String(text) if text.starts_with("#minecraft:") => {
                named.insert(text[1..].into());
            }
            _ => {}
        }
    }
    assert_eq!(REGISTRIES.iter().filter(|registry| !registry.entries.is_empty()).count(), 28);
    let mut named = HashSet::new();
    for entry in REGISTRIES.iter().flat_map(|registry| registry.entries) {
        let nbt = fastnbt::from_bytes_with_opts(entry.nbt(), DeOpts::network_nbt());
        collect(&nbt.unwrap(), &mut named);
    }
    assert_eq!(named.len(), 43);
    for (sent, _) in TAGS.iter().flat_map(|group| group.tags) {
        named.remove(*sent);
    }
    assert_eq!(named, HashSet::new());
}

#[test]
fn tags_have_the_games_spelling_and_hold_each_member_once() {
    let tags = || TAGS.iter().flat_map(|group| group.tags);
    assert!(tags().any(|(name, _)| *name == "minecraft:convertable_to_mud"));
    for (name, members) in tags() {
        assert_eq!(members.iter().collect::<HashSet<_>>().len(), members.len(), "{name}");
    }
}

#[test]
fn offline_ids_are_the_games_own() {
    assert_eq!(offline_uuid("Notch").to_string(), "b50ad385-829d-3141-a216-7e7d7539ba7f");
}

#[test]
fn negative_coordinates_round_down() {
    let point = Vec3::new(-0.1, 5.9, -16.5);
    assert_eq!((point.block(), point.chunk()), (BlockPos::new(-1, 5, -17), ChunkPos::new(-1, -2)));
    assert_eq!(Rotation::new(-100.0, 0.0).facing(), Direction::East);
    for face in Direction::ALL {
        assert_eq!(point.block().neighbor(face).neighbor(face.opposite()), point.block());
    }
}
