//! What is asked for a player who is leaving, and for a mob that dies or is not loaded.

use serde_json::json;
use terrane_data::{Vec3, WorldId};
use terrane_plugins::RefusalKind;
use terrane_plugins::Target::Block;
use terrane_world::{Detail, EventKind};

use super::following::summon;
use super::{FAR, HOME, Stage, on, player, refusal, there};
use crate::first_world::InFirstWorld;
use crate::kit::{UNLOAD_TICKS, on_ground, pig, statue};

#[test]
fn a_teleport_and_a_hurt_in_quit_are_saved_with_the_player_also_at_shutdown() {
    for shuts_down in [false, true] {
        let mut stage = Stage::new();
        stage.listen(on(EventKind::Quit), |scope, _, notes| {
            scope.teleport(scope.subject(), FAR.bottom_center().in_first(), None)?;
            scope.damage(scope.subject(), 5.0, None)?;
            scope.schedule("note", &json!("back"), there(scope.subject()))?;
            notes.add("quit")
        });
        let ann = stage.join("ann");
        stage.hang_up(ann);
        if shuts_down {
            stage.wind_down();
        } else {
            stage.pass(4);
        }
        assert_eq!((stage.noted(), stage.global.shard().player_count()), (vec!["quit".into()], 0));
        let mut stage = stage.restart();
        let ann = stage.join("ann");
        assert_eq!((stage.place_of(ann).block(), stage.seen(ann).health), (FAR, 15.0));
        assert_eq!(stage.noted(), ["back"]);
    }
}

#[test]
fn a_player_who_is_killed_in_quit_dies_and_drops_their_items() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::Quit), |scope, _, _| Ok(scope.kill(scope.subject())?));
    stage.listen(on(EventKind::Death), |_, _, notes| notes.add("death"));
    let ann = stage.join("ann");
    stage.give(ann, "diamond", 3);
    stage.leave(ann);
    assert_eq!((stage.noted(), stage.dropped("diamond")), (vec!["death".into()], vec![3]));
    let ann = stage.join("ann");
    assert_eq!((stage.seen(ann).health, stage.count(ann, "diamond")), (0.0, 0));
}

#[test]
fn handlers_that_keep_asking_for_more_do_not_keep_a_player_for_ever() {
    let mut stage = Stage::new();
    for kind in [EventKind::Quit, EventKind::Damage] {
        stage.listen(on(kind), |scope, event, _| {
            event.is_cancelled = true;
            Ok(scope.damage(scope.subject(), 1.0, None)?)
        });
    }
    let ann = stage.join("ann");
    stage.leave(ann);
    stage.pass(201);
    assert_eq!(stage.global.shard().player_count(), 0);
}

#[test]
fn a_call_past_the_limit_is_refused_and_every_one_before_it_happens() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::Damage), |_, event, notes| {
        event.is_cancelled = true;
        notes.add("")
    });
    stage.join("ann");
    let ann = player("ann");
    let last = stage.within(ann, move |it| {
        (0..4096).for_each(|_| it.damage(ann, 1.0, None).unwrap());
        it.damage(ann, 1.0, None)
    });
    stage.pass(10);
    assert_eq!((refusal(last), stage.noted().len()), (Some(RefusalKind::Busy), 4096));
}

#[test]
fn a_mob_that_is_not_loaded_is_loaded_to_be_killed() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::Death), |_, _, notes| notes.add("death"));
    let mob = stage.within(Block(FAR.in_first()), summon);
    stage.pass(UNLOAD_TICKS);
    stage.within(Block(HOME.in_first()), move |it| it.kill(mob)).unwrap();
    assert_eq!(stage.noted(), ["death"]);
}

#[test]
fn each_way_that_a_mob_dies_raises_one_death() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::Death), |_, event, notes| {
        let Detail::Death { cause, .. } = event.detail else { unreachable!() };
        notes.add(cause)
    });
    stage.force(0, 0, true);
    stage.summon(pig(Vec3::new(0.5, -120.0, 0.5)));
    stage.summon(statue(Vec3::new(0.5, -130.0, 0.5)));
    stage.pass(60);
    assert_eq!(stage.noted(), ["out_of_world"; 2]);
    // A body that falls into the void, or is killed again, has died already.
    let [falling, killed] = [pig(Vec3::new(0.5, -127.0, 0.5)), statue(on_ground(0.5, 0.5))]
        .map(|spec| {
            stage
                .within(Block(HOME.in_first()), |it| it.summon(WorldId::OVERWORLD, spec))
                .unwrap()
                .uuid
        })
        .map(terrane_plugins::Target::Mob);
    stage.within(Block(HOME.in_first()), move |it| {
        [it.damage(falling, 99.0, None), it.kill(killed), it.kill(killed)].map(Result::unwrap)
    });
    stage.pass(60);
    let mut causes = stage.noted();
    causes.sort();
    assert_eq!((causes.join(" "), stage.mobs().len()), ("generic generic_kill".into(), 0));
}
