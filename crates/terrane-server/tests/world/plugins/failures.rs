//! Tasks that fail, and tasks that no plugin has.

use serde_json::json;
use terrane_plugins::Target::{Async, Block, Global};
use terrane_plugins::{PluginStatus, Schedule};
use terrane_regions::TICK;
use terrane_world::EventKind;

use super::{FAR, Script, Stage, after, on, there};
use crate::first_world::InFirstWorld;

fn bank(stage: &Stage) -> Script {
    let notes = stage.notes.clone();
    Script::named("bank").task("pay", move |_, args| notes.add(args.as_str().unwrap()))
}

#[test]
fn a_repeating_task_goes_on_after_its_error_and_its_panic() {
    let mut stage = Stage::new();
    stage.reload(|it| it.task("panic", |_, _| panic!("boom")));
    let repeating =
        Schedule { every: Some(2), durable: Some(true), ..there(Block(FAR.in_first())) };
    stage.schedule("fail", "run", repeating.clone());
    stage.schedule("panic", "", repeating);
    assert_eq!(stage.timeline(6), "run@2 run@4 run@6");
    let report = stage.report();
    assert_eq!((report.errors, report.last_error.unwrap()), (6, "panicked: boom".into()));
}

#[test]
fn a_failed_task_is_followed_by_its_stand_in_which_gets_the_error() {
    let mut stage = Stage::new();
    stage.schedule(
        "fail",
        "try",
        Schedule { failed: Some("note".into()), ..there(Block(FAR.in_first())) },
    );
    assert_eq!(stage.noted(), ["try", "oops"]);
    assert_eq!((stage.tally().ran, stage.tally().parked), (2, 0));
}

#[test]
fn a_failed_durable_task_is_parked_through_a_restart_until_it_is_retried_or_dropped() {
    let mut stage = Stage::new();
    stage.schedule("fail", "durable", there(Global));
    stage.schedule("fail", "fleeting", Schedule { durable: Some(false), ..there(Global) });
    let mut stage = stage.restart();
    assert_eq!(stage.timeline(3), "durable fleeting");
    let [parked] = &stage.global.game().plugins.parked_tasks()[..] else { panic!("one is parked") };
    assert_eq!((&*parked.task, &*parked.reason), ("test:fail", "oops"));
    assert!(stage.global.plugins().unpark_task(parked.id, true));
    assert_eq!(stage.timeline(3), "durable@1");
    assert_eq!(
        [(); 2].map(|()| stage.global.plugins().unpark_task(parked.id, false)),
        [true, false]
    );
    assert_eq!((stage.tally().dropped, stage.restart().tally().accepted), (1, 0));
}

#[test]
fn a_huge_error_is_cut_before_it_is_saved() {
    let mut stage = Stage::new();
    stage.reload(|it| it.task("rant", |_, _| Err("é".repeat(1 << 20).into())));
    stage.schedule("rant", "", there(Global));
    assert_eq!(stage.global.game().plugins.parked_tasks()[0].reason.chars().count(), 4096);
}

#[test]
fn an_unknown_durable_task_runs_once_its_plugin_is_there_and_enabled() {
    let mut stage = Stage::new();
    stage.schedule("bank:pay", "early", there(Global));
    stage.schedule("bank:pay", "fleeting", Schedule { durable: Some(false), ..there(Global) });
    assert_eq!((stage.tally().parked, stage.tally().dropped), (1, 1));
    let mut stage = stage.restart();
    bank(&stage).install(&stage.global).unwrap();
    assert_eq!(stage.timeline(2), "early@1");
    stage.global.plugins().set_enabled(&stage.global, "bank", false).unwrap();
    stage.schedule("bank:pay", "held", there(Global));
    assert_eq!(stage.timeline(2), "");
    stage.global.plugins().set_enabled(&stage.global, "bank", true).unwrap();
    assert_eq!(stage.timeline(2), "held@1");
}

#[test]
fn a_task_does_not_stay_parked_if_its_plugin_comes_while_it_is_found_unknown() {
    let mut stage = Stage::new();
    stage.schedule("bank:pay", "paid", after(1, Async));
    stage.clock().advance(TICK);
    while stage.step_global() {}
    while stage.step_background() {}
    bank(&stage).install(&stage.global).unwrap();
    stage.settle();
    assert_eq!((stage.noted(), stage.tally().parked), (vec!["paid".into()], 0));
}

#[test]
fn an_async_task_that_fails_schedules_nothing() {
    let mut stage = Stage::new();
    stage.reload(|it| {
        it.task("half", |scope, args| {
            scope.schedule("note", &json!("effect"), there(Global))?;
            if args == "fails" { Err("oops".into()) } else { Ok(()) }
        })
    });
    ["fails", "works"].into_iter().for_each(|how| stage.schedule("half", how, there(Async)));
    assert_eq!(stage.noted(), ["effect"]);
}

#[test]
fn a_plugin_that_keeps_failing_is_switched_off_until_it_is_reloaded() {
    let mut stage = Stage::new();
    stage.schedule("fail", "", Schedule { every: Some(1), ..there(Global) });
    stage.pass(120);
    assert_eq!((stage.noted().len(), stage.report().status), (100, PluginStatus::SwitchedOff));
    assert_eq!(stage.tally().dropped, 1);
    stage.reload(|it| it);
    assert_eq!(stage.report().status, PluginStatus::Running);
}

#[test]
fn the_old_code_and_its_timers_stay_if_the_new_fails_to_start() {
    let mut stage = Stage::new();
    stage.schedule("note", "old", after(2, Global));
    let broken = Script::named("test").handler(on(EventKind::Start), |_, _| Err("typo".into()));
    assert_eq!(broken.install(&stage.global), Err("typo".into()));
    assert_eq!(stage.timeline(3), "old@2");
    assert_eq!(stage.report().load_error.as_deref(), Some("typo"));
}
