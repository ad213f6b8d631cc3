//! Autosaves put off a mob's mere steps, and nothing else.

use std::collections::BTreeMap;

use fastrand::Rng;
use terrane_data::{Uuid, Vec3, WorldId};
use terrane_plugins::WorldChange;
use terrane_world::{EntityRef, MAX_MINOR_EDITS};

use crate::kit::{Kit, UNLOAD_TICKS, at, on_ground, pig};

const PIGS: usize = 40;

/// Pigs all over the one cell that is loaded, and a save that has them.
fn pasture() -> (Kit, Vec<EntityRef>) {
    let (mut kit, mut random) = (Kit::arena(), Rng::with_seed(1));
    kit.force(0, 0, true);
    let mut place = || on_ground(2.0 + random.f64() * 60.0, 2.0 + random.f64() * 60.0);
    let pigs = (0..PIGS).map(|_| kit.summon(pig(place()))).collect();
    kit.save().unwrap();
    (kit, pigs)
}

/// Heights are left out, since a mob that is loaded in mid-jump falls on at once.
fn places(kit: &mut Kit) -> BTreeMap<Uuid, Vec3> {
    kit.force(0, 0, true);
    loaded_places(kit)
}

fn loaded_places(kit: &mut Kit) -> BTreeMap<Uuid, Vec3> {
    kit.mobs().into_iter().map(|mob| (mob.uuid, mob.pose.position.level())).collect()
}

/// A copy gives its mobs new UUIDs, so they are compared by place alone.
fn sorted_places_in(kit: &mut Kit, world: WorldId) -> Vec<[u64; 2]> {
    kit.block_in(world, at(0, 0, 0));
    let mobs = kit.mobs().into_iter().filter(|mob| mob.world == world);
    let bits = |at: Vec3| [at.x.to_bits(), at.z.to_bits()];
    let mut places = Vec::from_iter(mobs.map(|mob| bits(mob.pose.position)));
    places.sort();
    places
}

#[test]
fn an_autosave_writes_no_mere_step_and_a_requested_save_writes_them_all() {
    let (mut kit, _) = pasture();
    let before = places(&mut kit);
    kit.tick(300);
    assert_ne!(places(&mut kit), before);
    kit.autosave().unwrap();
    let mut kit = kit.restart(|_| ());
    assert_eq!(places(&mut kit), before);

    kit.tick(300);
    kit.autosave().unwrap();
    let latest = places(&mut kit);
    kit.save().unwrap();
    assert_eq!(places(&mut kit.restart(|_| ())), latest);
}

#[test]
fn an_autosave_writes_a_mob_that_has_changed_in_another_way_or_has_walked_for_long() {
    let (mut kit, pigs) = pasture();
    let mut expected = places(&mut kit);
    kit.tick(300);
    let tagged = pigs[0].clone();
    kit.run(async move |global| {
        global.with_entity(&tagged, |it| it.entity().tags_mut().insert("x")).await.unwrap()
    });
    kit.teleport(&pigs[1], on_ground(30.5, 30.5));
    kit.tick(20);
    for changed in &pigs[..2] {
        expected.insert(changed.info.uuid, kit.position(changed).level());
    }
    kit.autosave().unwrap();
    let mut kit = kit.restart(|_| ());
    assert_eq!(places(&mut kit), expected);

    kit.tick(3 * u32::from(MAX_MINOR_EDITS));
    let latest = places(&mut kit);
    kit.autosave().unwrap();
    assert_eq!(places(&mut kit.restart(|_| ())), latest);
}

#[test]
fn a_cell_that_unloads_after_an_autosave_keeps_its_mobs_steps() {
    let (mut kit, _) = pasture();
    kit.tick(300);
    kit.autosave().unwrap();
    let mut latest = places(&mut kit);
    kit.force(0, 0, false);
    for _ in 0..UNLOAD_TICKS {
        kit.tick(1);
        latest.extend(loaded_places(&mut kit));
    }
    assert!(kit.mobs().is_empty());
    kit.autosave().unwrap();
    let found = places(&mut kit.restart(|_| ()));
    assert_eq!(found.len(), PIGS);
    for (uuid, place) in found {
        // A mob takes one more step in the tick in which its cell unloads.
        assert!((place - latest[&uuid]).length() < 0.1);
    }
}

#[test]
fn a_copy_whose_instant_is_an_autosave_has_every_step() {
    let (mut kit, _) = pasture();
    kit.tick(300);
    let expected = sorted_places_in(&mut kit, WorldId::OVERWORLD);
    let (from, name) = ("overworld".parse().unwrap(), "twin".parse().unwrap());
    let copy = WorldChange::Copy { from, name, is_temporary: false };
    kit.spawn(async |global| _ = global.change_worlds(copy).await.unwrap());
    while kit.step_global() {}
    kit.autosave().unwrap();
    kit.run(async |_| ());
    let twin = kit.world("twin").id;
    assert_eq!(sorted_places_in(&mut kit, twin), expected);
}

/// Writing one mob begins a new version of its chunk. That takes along the mobs that were stored
/// there, which begin new versions of the chunks that they have wandered into.
#[test]
fn no_mob_is_lost_when_an_autosave_begins_new_versions_of_chunks_that_a_copy_shares() {
    for changed in 0..5 {
        let (mut kit, pigs) = pasture();
        kit.copy_world("overworld", "twin").unwrap();
        kit.tick(2000);
        kit.teleport(&pigs[changed], on_ground(30.5, 30.5));
        kit.autosave().unwrap();
        let mut kit = kit.restart(|_| ());
        assert_eq!(places(&mut kit).len(), PIGS);
        assert_eq!(kit.head_count(), PIGS);
    }
}
