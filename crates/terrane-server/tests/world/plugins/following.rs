//! Tasks on players and mobs, wherever those go.

use terrane_data::WorldId;
use terrane_plugins::Target::Block;
use terrane_plugins::{Schedule, Scope, Target};

use super::{FAR, HOME, Stage, after, player, there};
use crate::first_world::InFirstWorld;
use crate::kit::{UNLOAD_TICKS, on_ground, statue};

/// With the task `where`, which notes its entity's x.
fn stage() -> Stage {
    let mut stage = Stage::new();
    let notes = stage.notes.clone();
    stage.reload(|it| {
        it.task("where", move |scope, _| {
            scope.body(scope.subject())?;
            notes.add(scope.entity(scope.subject()).unwrap().pose.position.block().x)
        })
    });
    stage
}

pub fn summon(scope: &mut Scope<'_>) -> Target {
    let Block(at) = scope.subject() else { unreachable!() };
    Target::Mob(scope.summon(WorldId::OVERWORLD, statue(at.pos.bottom_center())).unwrap().uuid)
}

fn retiring(schedule: Schedule) -> Schedule {
    Schedule { retired: Some("note".into()), ..schedule }
}

#[test]
fn a_timer_follows_a_mob_across_regions_through_unloading_and_a_restart() {
    let mut stage = stage();
    let mob = stage.within(Block(HOME.in_first()), summon);
    let timer = Schedule { every: Some(200), durable: Some(true), ..after(1, mob) };
    stage.schedule("where", "gone", retiring(timer));
    assert_eq!(stage.timeline(1), "2@1");
    stage.save().unwrap();
    stage.within(mob, move |it| it.teleport(mob, FAR.bottom_center().in_first(), None)).unwrap();
    assert_eq!(stage.timeline(199), "");
    assert!(stage.mobs().is_empty(), "it has unloaded");
    assert_eq!(stage.timeline(5), "4000@1");
    assert_eq!(stage.restart().timeline(200), "4000@195");
}

#[test]
fn a_task_can_wait_for_its_mob_to_load() {
    let mut stage = stage();
    let mob = stage.within(Block(FAR.in_first()), summon);
    stage.pass(UNLOAD_TICKS);
    stage.schedule("where", "", Schedule { waits_for_load: true, ..there(mob) });
    assert_eq!(stage.timeline(5), "");
    stage.force(FAR.x, FAR.z, true);
    assert_eq!(stage.timeline(5), "4000");
}

#[test]
fn the_tasks_of_a_mob_retire_when_it_dies_or_has_died() {
    let mut stage = stage();
    let mob = stage.within(Block(HOME.in_first()), summon);
    stage.schedule("where", "early", retiring(after(1000, mob)));
    stage.schedule("where", "", Schedule { every: Some(1000), ..there(mob) });
    stage.save().unwrap();
    stage.within(mob, move |it| it.kill(mob)).unwrap();
    stage.schedule("where", "late", retiring(there(mob)));
    assert_eq!(stage.noted(), ["early", "late"]);
    assert_eq!((stage.tally().retired, stage.tally().pending), (3, 0));
    let mut stage = stage.restart();
    stage.schedule("where", "later", retiring(there(mob)));
    assert_eq!(stage.noted(), ["later"]);
}

#[test]
fn the_stand_in_for_a_retired_task_waits_for_the_save_too() {
    let mut stage = stage();
    let mob = stage.within(Block(HOME.in_first()), summon);
    stage.schedule("where", "gone", retiring(Schedule { after_save: true, ..there(mob) }));
    stage.within(mob, move |it| it.kill(mob)).unwrap();
    assert_eq!(stage.timeline(3), "");
    stage.save().unwrap();
    assert_eq!(stage.timeline(3), "gone@1");
}

#[test]
fn a_timer_misses_no_tick_while_its_player_changes_regions() {
    let mut stage = stage();
    let ann = stage.join("ann");
    stage.schedule("where", "", Schedule { every: Some(1), ..there(player("ann")) });
    [4000.5, 8.5].into_iter().for_each(|x| stage.move_to(ann, on_ground(x, 0.5)));
    assert_eq!(stage.noted(), [["4000"; 5], ["8"; 5]].concat());
}

#[test]
fn tasks_wait_in_order_for_a_player_who_is_offline_unless_they_end_then() {
    let mut stage = stage();
    let (ann, target) = (stage.join("ann"), player("ann"));
    let ending = Schedule { ends_offline: true, ..after(1000, target) };
    stage.schedule("note", "dropped", ending.clone());
    stage.schedule("where", "retired", retiring(ending));
    stage.leave(ann);
    ["a", "b"].into_iter().for_each(|note| stage.schedule("note", note, there(target)));
    stage.schedule("note", "dropped", Schedule { ends_offline: true, ..there(target) });
    assert_eq!(stage.timeline(5), "retired");
    assert_eq!((stage.tally().dropped, stage.tally().retired, stage.tally().pending), (2, 1, 2));
    let mut stage = stage.restart();
    stage.join("ann");
    assert_eq!(stage.noted(), ["a", "b"]);
}

#[test]
fn a_task_that_waits_for_a_player_is_not_lost_among_cancelled_ones() {
    let mut stage = stage();
    stage.schedule("note", "kept", there(player("ann")));
    for number in 0..40 {
        let absent = player(&format!("absent{number}"));
        stage.schedule("note", "cancelled", Schedule { key: Some("key".into()), ..there(absent) });
        assert_eq!(
            stage.within(Target::Global, move |it| it.cancel("key", Some(absent))),
            Ok(true)
        );
    }
    stage.join("ann");
    assert_eq!(stage.noted(), ["kept"]);
}
