//! Looking at entities, which changes nothing, and finding them again by their ids.

use serde_json::json;
use terrane_data::{EntityType, WorldId};
use terrane_plugins::Target::{Block, Global};
use terrane_plugins::{DataOwner, Schedule, Target};
use terrane_world::EventKind;

use super::{FAR, HOME, Stage, on, stack, there};
use crate::first_world::InFirstWorld;
use crate::kit::{UNLOAD_TICKS, statue};

/// A pig at [`FAR`] that a plugin has only looked at, and the task `where`, which notes its x.
fn sighted_pig() -> (Stage, Target) {
    let mut stage = Stage::new();
    let notes = stage.notes.clone();
    stage.reload(|it| {
        it.task("where", move |scope, _| {
            notes.add(scope.entity(scope.subject()).unwrap().pose.position.block().x)
        })
    });
    stage.force(FAR.x, FAR.z, true);
    stage.summon(statue(FAR.bottom_center()));
    let found = stage
        .within(Block(FAR.in_first()), |it| it.entities_near(FAR.center().in_first(), 9.0, None))
        .unwrap();
    (stage, Target::Mob(found[0].uuid))
}

fn has_locator(stage: &mut Stage, mob: Target) -> bool {
    let Target::Mob(uuid) = mob else { unreachable!() };
    stage.save().unwrap();
    terrane_records::locate_entity(&stage.global.game().store, uuid).unwrap().is_some()
}

#[test]
fn a_search_for_a_type_finds_dropped_items_too() {
    let mut stage = Stage::new();
    stage.join("ann");
    let kinds = stage.within(Block(HOME.in_first()), |it| {
        it.drop_item(HOME.offset(9, 0, 0).center().in_first(), stack("diamond", 1)).unwrap();
        it.drop_item(HOME.offset(31, 0, 0).center().in_first(), stack("diamond", 1)).unwrap();
        it.summon(WorldId::OVERWORLD, statue(HOME.bottom_center())).unwrap();
        [Some("item"), Some("player"), None].map(|kind| {
            let found = it.entities_near(
                HOME.center().in_first(),
                30.0,
                kind.and_then(EntityType::from_name),
            );
            Vec::from_iter(found.unwrap().iter().map(|it| it.kind.name())).join(" ")
        })
    });
    assert_eq!(kinds, ["item", "player", "pig player"]);
}

#[test]
fn queries_and_events_save_no_locator_but_data_and_tasks_do() {
    for keeps_data in [true, false] {
        let (mut stage, pig) = sighted_pig();
        stage.listen(on(EventKind::Damage), |_, _, notes| notes.add("hurt"));
        stage.within(Block(FAR.in_first()), move |it| {
            assert!(it.entity(pig).is_some() && it.body(pig).is_ok() && it.owns(pig));
            assert_eq!(it.data(DataOwner::Entity(pig), "key"), Ok(None));
            it.damage(pig, 1.0, None).unwrap();
        });
        assert_eq!((stage.noted().len(), has_locator(&mut stage, pig)), (1, false));
        let keep = stage.within(Block(FAR.in_first()), move |it| match keeps_data {
            true => it.set_data(DataOwner::Entity(pig), "key", &json!(1)),
            false => it.schedule("where", &json!(0), Schedule { delay: Some(99), ..there(pig) }),
        });
        assert_eq!((keep, has_locator(&mut stage, pig)), (Ok(()), true));
    }
}

#[test]
fn a_kept_id_finds_its_mob_after_a_restart_whether_or_not_that_is_loaded() {
    for stays_loaded in [true, false] {
        let (mut stage, pig) = sighted_pig();
        stage.force(FAR.x, FAR.z, stays_loaded);
        stage.pass(UNLOAD_TICKS);
        let mut stage = stage.restart();
        stage.pass(2);
        stage.schedule("where", "gone", Schedule { retired: Some("note".into()), ..there(pig) });
        assert_eq!(stage.timeline(2), "4000");
    }
}

#[test]
fn a_kept_id_names_its_mob_in_the_region_that_has_it_after_a_restart() {
    let (stage, pig) = sighted_pig();
    assert!(stage.restart().within(Block(FAR.in_first()), move |it| it.body(pig)).is_ok());
}

#[test]
fn a_task_on_the_kept_id_of_a_dead_mob_retires() {
    let (mut stage, pig) = sighted_pig();
    stage.save().unwrap();
    stage.within(Global, move |it| it.kill(pig)).unwrap();
    stage.schedule("where", "gone", Schedule { retired: Some("note".into()), ..there(pig) });
    assert_eq!(stage.timeline(2), "gone");
}
