//! When tasks run.

use std::time::Duration;

use serde_json::json;
use terrane_plugins::Target::{Async, Block, Global};
use terrane_plugins::{RefusalKind, Schedule, ScopeKind, Sun};

use super::{FAR, HOME, Script, Stage, after, player, refusal, there};
use crate::first_world::InFirstWorld;
use crate::kit::UNLOAD_TICKS;

fn keyed(schedule: Schedule) -> Schedule {
    Schedule { key: Some("key".into()), ..schedule }
}

fn at(time: u16, moon: Option<u8>) -> Schedule {
    Schedule { at: Some(Sun { time, moon }), ..Schedule::default() }
}

#[test]
fn a_task_runs_on_its_target_at_once_or_after_its_delay_and_repeats_to_its_count() {
    let mut stage = Stage::new();
    stage.join("ann");
    let (global, region) = (ScopeKind::Global, ScopeKind::Region);
    let targets = [Global, Async, Block(HOME.in_first()), Block(FAR.in_first()), player("ann")];
    for (target, kind) in
        targets.into_iter().zip([global, ScopeKind::Async, region, region, region])
    {
        let found = stage.within(target, move |it| (it.kind(), it.subject(), it.owns(target)));
        assert_eq!(found, (kind, target, true));
        stage.schedule("note", "now", there(target));
        stage.schedule("note", "once", after(2, target));
        stage.schedule(
            "note",
            "each",
            Schedule { every: Some(3), count: Some(2), ..there(target) },
        );
        stage.schedule(
            "note",
            "soon",
            Schedule { every: Some(4), count: Some(2), ..after(1, target) },
        );
        assert_eq!(stage.timeline(12), "now soon@1 once@2 each@3 soon@5 each@6", "on {target:?}");
    }
    assert_eq!(stage.tally().ran, 20);
}

#[test]
fn a_task_that_schedules_itself_keeps_its_pace_however_late_its_region_ticks() {
    let mut stage = Stage::new();
    let notes = stage.notes.clone();
    stage.reload(|it| {
        it.task("again", move |scope, args| {
            scope.schedule("again", &args, after(1, scope.subject()))?;
            notes.add("run")
        })
    });
    stage.schedule("again", "", after(1, Block(HOME.in_first())));
    for late_ms in 1..50 {
        stage.clock().advance(Duration::from_millis(1));
        stage.tick(2);
        stage.noted();
        stage.tick(10);
        assert_eq!(stage.noted().len(), 10, "{late_ms} ms late");
    }
}

#[test]
fn a_key_replaces_and_cancels_only_for_its_own_target() {
    let mut stage = Stage::new();
    stage.schedule("note", "old", keyed(after(2, Global)));
    stage.schedule("note", "new", keyed(after(4, Global)));
    stage.schedule("note", "far", keyed(after(3, Block(FAR.in_first()))));
    stage.pass(1);
    let answers = stage.within(Global, |it| {
        let cancels = [(); 2].map(|()| it.cancel("key", Some(Block(FAR.in_first()))).unwrap());
        (cancels, it.remaining("key", None), it.remaining("key", Some(Block(FAR.in_first()))))
    });
    assert_eq!(answers, ([true, false], Some(3), None));
    assert_eq!(stage.timeline(9), "new@3");
    assert_eq!(stage.tally().cancelled, 2);
}

#[test]
fn a_task_that_is_cancelled_on_its_way_to_a_region_does_not_run() {
    let mut stage = Stage::new();
    stage.reload(|it| it.task("stop", |scope, _| Ok(_ = scope.cancel("key", None)?)));
    stage.schedule("stop", "", after(1, Block(FAR.in_first())));
    stage.schedule("note", "neighbour", keyed(after(1, Block(FAR.in_first()))));
    assert_eq!(stage.timeline(3), "");
    stage.schedule("stop", "", keyed(Schedule { every: Some(1), ..there(Block(FAR.in_first())) }));
    stage.pass(3);
    assert_eq!((stage.tally().pending, stage.tally().ran, stage.tally().cancelled), (0, 2, 1));
}

#[test]
fn durable_tasks_keep_their_remaining_ticks_and_runs_through_a_restart() {
    let mut stage = Stage::new();
    let repeating = Schedule { every: Some(4), count: Some(3), ..there(Global) };
    stage.schedule("note", "far", after(7, Block(FAR.in_first())));
    stage.schedule("note", "fleeting", Schedule { durable: Some(false), ..after(7, Global) });
    stage.schedule("note", "kept", Schedule { durable: Some(true), ..repeating.clone() });
    stage.schedule("note", "lost", repeating);
    assert_eq!(stage.timeline(5), "kept@4 lost@4");
    let mut stage = stage.restart();
    assert_eq!(stage.timeline(20), "far@1 kept@2 kept@6");
    assert_eq!(stage.restart().tally().accepted, 0);
}

#[test]
fn a_task_can_wait_for_its_place_to_load() {
    let mut stage = Stage::new();
    stage.schedule(
        "note",
        "woken",
        Schedule { waits_for_load: true, ..after(1, Block(FAR.in_first())) },
    );
    assert_eq!(stage.timeline(UNLOAD_TICKS), "");
    let mut stage = stage.restart();
    assert_eq!(stage.timeline(5), "");
    stage.force(FAR.x, FAR.z, true);
    assert_eq!(stage.timeline(5), "woken");
}

#[test]
fn a_task_runs_at_a_time_of_day_under_its_moon() {
    let mut stage = Stage::new();
    stage.set_day_ticks(1000);
    stage.schedule("note", "daily", Schedule { count: Some(u64::MAX), ..at(1005, None) });
    stage.schedule("note", "moon", at(1003, Some(2)));
    assert_eq!(stage.timeline(9), "daily@5");
    stage.set_day_ticks(2 * 24_000 + 1000);
    assert_eq!(stage.timeline(9), "daily@1 moon@3 daily@5");
}

#[test]
fn a_time_of_day_counts_from_a_clock_that_was_set_in_the_same_tick() {
    let mut stage = Stage::new();
    stage.set_day_ticks(5 * 24_000 + 13_000);
    stage.schedule("note", "noon", at(6000, None));
    assert_eq!(stage.timeline(2), "");
    stage.set_day_ticks(5997);
    assert_eq!(stage.restart().timeline(5), "noon@2");
}

#[test]
fn a_task_after_a_save_waits_for_one_that_holds_it() {
    let mut stage = Stage::new();
    stage.save().unwrap();
    stage.schedule("note", "safe", Schedule { after_save: true, ..there(Async) });
    assert_eq!(stage.timeline(5), "");
    stage.save().unwrap();
    assert_eq!(stage.timeline(5), "safe@1");
}

#[test]
fn a_repeating_task_that_outlasts_its_period_neither_overlaps_nor_catches_up() {
    let mut stage = Stage::new();
    stage.schedule("note", "slow", Schedule { every: Some(2), ..there(Async) });
    for _ in 0..10 {
        stage.clock().advance(terrane_regions::TICK);
        while stage.step_global() {}
    }
    stage.settle();
    assert_eq!(stage.timeline(4), "slow slow@2 slow@4");
}

#[test]
fn a_task_that_starts_itself_at_once_lets_ticks_pass() {
    let mut stage = Stage::new();
    let notes = stage.notes.clone();
    stage.reload(|it| {
        it.task("again", move |scope, args| {
            scope.schedule("again", &args, Schedule::default())?;
            notes.add("")
        })
    });
    stage.schedule("again", "", after(1, Global));
    stage.pass(2);
    assert_eq!(stage.noted().len(), 2 * 17);
}

#[test]
fn a_plugin_schedules_the_task_of_another_which_runs_as_that_one() {
    let mut stage = Stage::new();
    let notes = stage.notes.clone();
    let bank = Script::named("bank").task("pay", move |scope, _| notes.add(scope.plugin()));
    bank.install(&stage.global).unwrap();
    stage.schedule("bank:pay", "", after(1, Block(HOME.in_first())));
    assert_eq!((stage.timeline(2), stage.tally().ran), ("bank@1".into(), 1));
}

#[test]
fn what_an_async_task_holds_back_is_limited_however_it_is_split() {
    let mut stage = Stage::new();
    for (args, most) in [(json!(""), 10_000..=10_000), (json!("x".repeat(60_000)), 270..=280)] {
        let accepted = stage.within(Async, move |it| {
            let fits = |_: &u32| {
                it.begin().unwrap();
                let outcome = refusal(it.schedule("note", &args, after(99, Global)));
                it.commit().unwrap();
                outcome != Some(RefusalKind::Limit)
            };
            (0..11_000).take_while(fits).count()
        });
        assert!(most.contains(&accepted), "{accepted}");
    }
}

#[test]
fn a_schedule_that_makes_no_sense_is_refused() {
    let mut stage = Stage::new();
    for schedule in [
        Schedule { every: Some(0), ..there(Global) },
        Schedule { count: Some(0), ..there(Global) },
        Schedule { count: Some(2), ..there(Global) },
        Schedule { delay: Some(1), ..at(0, None) },
        at(24_000, None),
        at(0, Some(8)),
        there(Block(terrane_data::BlockPos::new(i32::MAX, 0, 0).in_first())),
    ] {
        let outcome = stage.within(Global, |it| it.schedule("note", &json!(""), schedule));
        assert_eq!(refusal(outcome), Some(RefusalKind::Invalid));
    }
    assert_eq!(stage.tally().accepted, 0);
}
