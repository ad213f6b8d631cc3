//! Making and removing worlds, and what each has of its own.

use terrane_data::{Biome, BlockPos, BlockState, ChunkPos, WorldId};
use terrane_plugins::WorldChange;
use terrane_records::{PackedSection, encode_chunk};
use terrane_terrain::Paletted;
use terrane_world::{
    Border, ChunkLocation, GameRules, PlaceError, Spawn, Weather, WorldError, WorldName,
};

use super::label::{LABEL, Label, with_labels};
use crate::kit::{Kit, UNLOAD_TICKS, at, on_ground, statue};

fn restarted(mut kit: Kit) -> Kit {
    kit.save().unwrap();
    kit.restart(|_| ())
}

#[test]
fn a_new_shard_has_the_three_dimensions_each_with_its_own_height() {
    let mut kit = Kit::arena();
    assert_eq!(kit.world_names(), ["overworld", "the_nether", "the_end"]);
    let nether = kit.world("the_nether").id;
    assert_eq!(kit.block_in(nether, BlockPos::new(5, 0, 5)), "bedrock");
    let outside = [-1, 256].map(|y| BlockPos::new(5, y, 5));
    for at in outside {
        assert_eq!(
            kit.in_world(nether, at, move |region| region.block(at)),
            Err(PlaceError::OutOfWorld)
        );
        assert_eq!(kit.block_in(WorldId::OVERWORLD, at), "air");
    }
    let end = kit.world("the_end");
    assert_eq!(kit.block_in(end.id, end.spawn().position.offset(0, -1, 0)), "end_stone");
}

#[test]
fn a_dimension_that_was_removed_stays_removed() {
    let mut kit = Kit::arena();
    kit.remove_world("the_nether").unwrap();
    kit.remove_world("minecraft:the_end").unwrap();
    for _ in 0..3 {
        kit.pass(45);
        kit = restarted(kit);
        assert_eq!(kit.world_names(), ["overworld"]);
    }
}

#[test]
fn a_change_that_cannot_be_made_says_why_and_changes_nothing() {
    let mut kit = Kit::arena();
    kit.create_world("arena", "flat").unwrap();
    let name = |name: &str| name.parse::<WorldName>().unwrap();
    assert_eq!(kit.create_world("minecraft:arena", "void"), Err(WorldError::Exists(name("arena"))));
    assert_eq!(kit.copy_world("the_end", "arena"), Err(WorldError::Exists(name("arena"))));
    assert_eq!(kit.copy_world("lobby", "other"), Err(WorldError::Unknown(name("lobby"))));
    assert_eq!(kit.remove_world("lobby"), Err(WorldError::Unknown(name("lobby"))));
    assert_eq!(kit.remove_world("overworld"), Err(WorldError::First));
    assert_eq!(kit.create_world("My Arena", "flat"), Err(WorldError::BadName("My Arena".into())));
    let unknown = kit.create_world("other", "amplified").unwrap_err().to_string();
    assert!(unknown.contains("amplified") && unknown.contains("hills"), "{unknown}");
    assert_eq!(kit.world_names(), ["overworld", "the_nether", "the_end", "arena"]);
}

#[test]
fn each_world_keeps_its_own_conditions_through_a_restart() {
    let mut kit = Kit::arena();
    kit.create_world("arena", "flat").unwrap();
    let arena = kit.world("arena");
    let rules = GameRules { pvp: false, ..GameRules::default() };
    let spawn = Spawn { position: at(40, 0, 9), rotation: Default::default() };
    kit.run(async move |global| {
        global.shard().set_rules(global.token(), &arena, rules);
        arena.set_day_ticks(global.token(), 13_000);
        arena.set_spawn(global.token(), spawn).unwrap();
        arena.set_weather(global.token(), Weather::Thunder, Some(5000)).unwrap();
        arena
            .set_border(
                global.token(),
                Border { size: 300.0, ..Border::default() }.resized(100.0, 200),
            )
            .unwrap();
    });
    kit.save().unwrap();
    kit.pass(100);
    let before = kit.world("arena").conditions();

    let kit = restarted(kit);
    let arena = kit.world("arena").conditions();
    assert_eq!(arena, before);
    assert_eq!((arena.rules, arena.spawn, arena.calendar.day_ticks), (rules, spawn, 13_100));
    assert_eq!((arena.border.size, arena.sky.weather()), (200.0, Weather::Thunder));
    let first = kit.world("overworld").conditions();
    assert_eq!(
        (first.rules, first.border, first.sky.weather()),
        (GameRules::default(), Border::default(), Weather::Clear)
    );
    assert!(first.calendar.day_ticks < 2000);
}

#[test]
fn the_nether_follows_the_rules_of_the_first_world_until_it_is_given_its_own() {
    let mut kit = Kit::arena();
    kit.create_world("arena", "flat").unwrap();
    kit.set_rules(|rules| rules.keep_inventory = true);
    let mut kit = restarted(kit);
    let keeps = |kit: &Kit| {
        ["the_nether", "the_end", "arena"].map(|name| kit.world(name).rules().keep_inventory)
    };
    assert_eq!(keeps(&kit), [true, true, false]);

    let end = kit.world("the_end");
    kit.run(async move |global| global.shard().set_rules(global.token(), &end, end.rules()));
    kit.set_rules(|rules| rules.keep_inventory = false);
    assert_eq!(keeps(&kit), [false, true, false]);
    assert_eq!(keeps(&restarted(kit)), [false, true, false]);
}

#[test]
fn worlds_that_nobody_is_in_have_no_region_and_add_nothing_to_a_save() {
    let mut kit = Kit::arena();
    kit.save().unwrap();
    kit.pass(5);
    let alone = kit.save().unwrap().records;
    for number in 0..50 {
        kit.copy_world("overworld", &format!("copy_{number}")).unwrap();
    }
    kit.save().unwrap();
    kit.pass(5);
    assert_eq!(kit.save().unwrap().records, alone);
    assert!(kit.server().engine().regions().is_empty());
}

#[test]
fn a_temporary_world_is_gone_after_a_restart_but_a_lasting_copy_of_it_is_whole() {
    let mut kit = Kit::arena();
    let temporary = WorldChange::Copy {
        from: WorldName::first(),
        name: "match".parse().unwrap(),
        is_temporary: true,
    };
    let world = kit.change_worlds(temporary).unwrap();
    kit.set_in(world, at(1, 0, 1), "gold_block");
    kit.run(async move |global| {
        global.set_forced(ChunkLocation::new(world, ChunkPos::new(0, 0)), true)
    });
    let kept = kit.copy_world("match", "replay").unwrap();
    kit.set_in(world, at(1, 0, 1), "dirt");

    let mut kit = restarted(kit);
    assert_eq!(kit.world_names(), ["overworld", "the_nether", "the_end", "replay"]);
    kit.pass(45);
    assert!(kit.server().engine().regions().is_empty());
    kit.save().unwrap();
    assert_eq!((kit.saved_keys("chunk").len(), kit.saved_keys("forced_chunk").len()), (1, 0));
    assert_eq!(kit.block_in(kept, at(1, 0, 1)), "gold_block");
}

#[test]
fn a_new_world_with_the_name_of_a_removed_one_has_nothing_of_it() {
    let mut kit = Kit::arena();
    kit.track(&["dummy"]);
    let old = kit.create_world("arena", "flat").unwrap();
    kit.set_in(old, at(1, 0, 1), "gold_block");
    let pig = kit
        .run(async move |global| global.summon(old, statue(on_ground(2.5, 2.5))).await.unwrap())
        .info;
    kit.server().game().shard.scoreboard.set(&*pig.holder(), "dummy", 3).unwrap();
    kit.remove_world("arena").unwrap();

    let new = kit.create_world("arena", "flat").unwrap();
    assert_eq!(kit.block_in(new, at(1, 0, 1)), "air");
    assert!(kit.mobs().is_empty());
    kit.pass(2 * UNLOAD_TICKS);
    assert_eq!(kit.score(&pig.holder(), "dummy"), None);
}

#[test]
fn a_mob_that_left_a_world_after_it_was_copied_outlives_every_sweep_of_that_world() {
    let mut kit = Kit::arena();
    kit.track(&["dummy"]);
    let source = kit.create_world("source", "flat").unwrap();
    kit.set_in(source, at(1, 0, 1), "gold_block");
    let pig = kit
        .run(async move |global| global.summon(source, statue(on_ground(2.5, 2.5))).await.unwrap());
    let holder = pig.info.holder();
    kit.server().game().shard.scoreboard.set(&*holder, "dummy", 3).unwrap();
    kit.copy_world("source", "copy").unwrap();
    kit.teleport(&pig, on_ground(2.5, 2.5));
    kit.remove_world("source").unwrap();
    for round in 0..4 {
        if round == 2 {
            kit.remove_world("copy").unwrap();
        }
        kit.pass(UNLOAD_TICKS);
        kit = restarted(kit);
    }
    assert_eq!(kit.score(&holder, "dummy"), Some(3));
}

#[test]
fn a_creature_whose_type_was_missing_while_its_world_was_copied_comes_back_whole() {
    let mut kit = Kit::with_arena(with_labels);
    kit.force(0, 0, true);
    kit.run(async |global| {
        global
            .summon_custom(
                WorldId::OVERWORLD,
                statue(on_ground(2.5, 2.5)),
                LABEL,
                Label::boxed("kept"),
            )
            .unwrap()
    });
    kit = restarted(kit);
    kit.copy_world("overworld", "copy").unwrap();
    kit.summon(statue(on_ground(3.5, 3.5)));
    kit.remove_world("copy").unwrap();
    for _ in 0..3 {
        kit.pass(25);
        kit.save().unwrap();
    }
    for _ in 0..2 {
        kit = kit.restart(with_labels);
        let labels = kit.in_world(WorldId::OVERWORLD, at(2, 0, 2), |region| {
            Vec::from_iter(
                region
                    .cell_at(ChunkPos::new(0, 0))
                    .unwrap()
                    .entities
                    .values()
                    .filter_map(Label::of),
            )
        });
        assert_eq!(labels, ["kept"]);
        kit.save().unwrap();
    }
}

#[test]
fn a_creature_that_is_put_into_a_quarantined_chunk_is_saved_beside_the_damage() {
    let mut kit = Kit::with_arena(with_labels);
    let beyond_the_top = PackedSection {
        y: 99,
        blocks: Paletted::uniform(BlockState::AIR),
        biomes: Paletted::uniform(Biome::from_name("plains").unwrap()),
    };
    let damaged = encode_chunk(ChunkPos::new(0, 0), &[beyond_the_top]);
    kit.server().game().store.write_beneath([Ok::<_, terrane_store::Error>(damaged)]).unwrap();
    kit.copy_world("overworld", "copy").unwrap();
    kit.force(0, 0, true);
    let probe = at(2, 0, 2);
    assert_eq!(
        kit.in_world(WorldId::OVERWORLD, probe, move |region| region.block(probe)),
        Err(PlaceError::Quarantined)
    );
    kit.run(async |global| {
        global
            .summon_custom(
                WorldId::OVERWORLD,
                statue(on_ground(2.5, 2.5)),
                LABEL,
                Label::boxed("kept"),
            )
            .unwrap()
    });
    kit.save().unwrap();
    assert_eq!([kit.saved_keys("mob").len(), kit.saved_keys("label").len()], [1, 1]);
}
