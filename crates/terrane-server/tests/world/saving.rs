//! What comes back after an unload or a restart.

use terrane_data::{BlockPos, BlockState, ChunkPos, WorldId};
use terrane_rules::Cause;
use terrane_rules::operations::{EntityOperation, set_block};
use terrane_terrain::GeneratorKind;
use terrane_world::{MobSpec, Tags};

use crate::first_world::InFirstWorld;
use crate::kit::{Kit, UNLOAD_TICKS, on_ground, pig, statue};
use crate::orders::Orders;

#[test]
fn blocks_mobs_time_and_forced_chunks_come_back_after_a_restart() {
    let mut kit = Kit::new();
    kit.force(-1, -1, true);
    let (low, high) = (BlockPos::new(-1, -64, -1), BlockPos::new(-64, 319, -64));
    kit.fill(low, low, "air");
    kit.fill(high, high, "oak_stairs[facing=east]");
    kit.summon(MobSpec { tags: Tags::from_iter(["b", "a"]), ..pig(on_ground(-30.0, -30.0)) });
    kit.tick(200);
    kit.save().unwrap();
    let (mobs, time) =
        (format!("{:?}", kit.mobs()), kit.server().game().shard.first_world().calendar());

    let mut kit = kit.restart(|_| ());
    assert_eq!(kit.server().game().shard.first_world().calendar(), time);
    assert_eq!(kit.run(async |global| global.forced_chunks(WorldId::OVERWORLD).len()), 1);
    assert_eq!(kit.block(low), "minecraft:air");
    assert!(kit.block(high).starts_with("minecraft:oak_stairs[facing=east,"));
    let mob = kit.mobs().remove(0);
    assert!(mobs.contains(&mob.uuid.to_string()) && mob.tags.as_slice() == ["a", "b"]);
    assert!(mobs.contains(&format!("{:?}", mob.pose)));
}

#[test]
fn a_section_of_thousands_of_different_blocks_comes_back() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    let blocks = || {
        (0..4096).map(|n| {
            (
                BlockPos::new(n % 16, n / 256, n / 16 % 16),
                BlockState::from_id(7 * n as u16).unwrap(),
            )
        })
    };
    kit.run(async move |global| {
        let set = move |region: &mut terrane_world::Region<'_>| {
            blocks().all(|(at, state)| set_block(region, at, state, Cause::Command).is_ok())
        };
        assert_eq!(global.at(ChunkPos::default().in_first(), set).await, Ok(true));
    });
    kit.save().unwrap();
    kit.restart(|_| ()).run(async move |global| {
        let _loaded = global.load(ChunkPos::default().in_first()).await;
        let check = move |region: &mut terrane_world::Region<'_>| {
            blocks().all(|(at, state)| region.block(at) == Ok(state))
        };
        assert_eq!(global.at(ChunkPos::default().in_first(), check).await, Ok(true));
    });
}

#[test]
fn a_save_writes_only_what_changed() {
    let mut kit = Kit::new();
    kit.force(0, 0, true);
    let mobs: Vec<_> = (0..100).map(|_| kit.summon(statue(on_ground(1.0, 1.0)))).collect();
    assert!(kit.save().unwrap().records > 100);
    kit.tick(20);
    assert_eq!(kit.save().unwrap().records, 1, "only the time");
    kit.teleport(&mobs[0], on_ground(2.0, 2.0));
    kit.fill(BlockPos::new(0, 0, 0), BlockPos::new(15, 40, 15), "stone");
    assert_eq!(kit.save().unwrap().records, 3, "the time, one mob and one chunk");
}

#[test]
fn a_cell_that_unloads_before_any_save_comes_back_as_it_was() {
    let (mut kit, at) = (Kit::new(), BlockPos::new(1, 1, 1));
    kit.force(0, 0, true);
    kit.fill(at, at, "stone");
    kit.summon(statue(on_ground(1.0, 1.0)));
    kit.force(0, 0, false);
    kit.tick(UNLOAD_TICKS);
    assert!(kit.server().engine().regions().is_empty());
    assert_eq!((kit.block(at).as_str(), kit.head_count()), ("minecraft:stone", 1));
}

#[test]
fn a_saved_mob_that_has_moved_away_or_died_does_not_come_back_with_its_old_cell() {
    let mut kit = Kit::new();
    [0, 1000].into_iter().for_each(|x| kit.force(x, 0, true));
    let [moved, killed] = [(); 2].map(|()| kit.summon(statue(on_ground(1.0, 1.0))));
    kit.save().unwrap();
    kit.teleport(&moved, on_ground(1000.0, 1.0));
    kit.run(async move |global| {
        global.with_entity(&killed, |it| it.order(EntityOperation::Kill)).await.unwrap()
    });
    kit.force(0, 0, false);
    kit.tick(UNLOAD_TICKS);
    kit.force(0, 0, true);
    assert_eq!(kit.head_count(), 1);

    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    [0, 1000].into_iter().for_each(|x| kit.force(x, 0, true));
    assert_eq!((kit.head_count(), kit.mobs()[0].pose.position), (1, on_ground(1000.0, 1.0)));
}

#[test]
fn a_world_keeps_its_terrain_when_the_settings_change() {
    let mut kit = Kit::with(|settings| settings.generator = GeneratorKind::Hills);
    let spawn = kit.server().game().shard.first_world().spawn().position;
    kit.save().unwrap();
    let mut kit = kit
        .restart(|settings| (settings.generator, settings.seed) = (GeneratorKind::Void, Some(5)));
    assert_eq!(kit.server().game().shard.first_world().spawn().position, spawn);
    assert!(kit.block(spawn.offset(0, -1, 0)).starts_with("minecraft:grass_block"));
}

#[test]
fn no_cell_loads_and_nobody_joins_while_too_much_is_unsaved() {
    let mut kit = Kit::with(|settings| settings.max_unsaved_bytes = 1000);
    kit.force(0, 0, true);
    kit.fill(BlockPos::new(0, 0, 0), BlockPos::new(63, 0, 63), "stone");
    kit.force(0, 0, false);
    kit.tick(UNLOAD_TICKS);
    kit.run(async |global| global.set_forced(ChunkPos::default().in_first(), true));
    kit.tick(UNLOAD_TICKS);
    assert!(kit.server().engine().regions().is_empty());
    assert!(kit.server().game().refusal(Default::default(), [127, 0, 0, 1].into()).is_some());

    kit.save().unwrap();
    kit.tick(1);
    assert_eq!(kit.block(BlockPos::new(63, 0, 63)), "minecraft:stone");
    assert!(kit.server().game().refusal(Default::default(), [127, 0, 0, 1].into()).is_none());
}
