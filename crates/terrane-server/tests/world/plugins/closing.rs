//! Starting, stopping and shutting down.

use serde_json::json;
use terrane_plugins::Schedule;
use terrane_plugins::Target::{Async, Block, Global};
use terrane_regions::TICK;
use terrane_world::EventKind;

use super::{FAR, Stage, after, on, player, there};
use crate::first_world::InFirstWorld;

#[test]
fn a_plugin_is_stopped_once_for_each_time_that_it_is_turned_off() {
    let mut stage = Stage::new();
    for kind in [EventKind::Stop, EventKind::Start] {
        stage.listen(on(kind), |_, event, notes| notes.add(event.kind.name()));
    }
    let changes = [false, false, true]
        .map(|it| stage.global.plugins().set_enabled(&stage.global, "test", it));
    assert_eq!(changes, [Ok(true), Ok(false), Ok(true)]);
    stage.wind_down();
    stage.wind_down();
    assert!(stage.script.install(&stage.global).is_err());
    stage.global.plugins().remove(&stage.global, "test");
    assert_eq!(stage.noted(), ["start", "stop", "start", "stop"]);
}

#[test]
fn what_quit_and_stop_schedule_runs_once_before_or_after_the_restart() {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    for kind in [EventKind::Quit, EventKind::Stop] {
        stage.listen(on(kind), |scope, event, notes| {
            for (place, target) in
                [Global, Async, Block(FAR.in_first()), player("ann")].into_iter().enumerate()
            {
                let note = json!(format!("{}{place}", event.kind.name()));
                scope.schedule("note", &note, there(target))?;
            }
            notes.add(event.kind.name())
        });
    }
    stage.hang_up(ann);
    stage.wind_down();
    let (mut notes, pending) = (stage.noted(), stage.tally().pending);
    assert_eq!((&*notes[0], &**notes.last().unwrap()), ("quit", "stop"));
    let mut stage = stage.restart();
    stage.join("ann");
    assert_eq!((stage.tally().accepted, stage.tally().ran), (pending, pending));
    notes.extend(stage.noted());
    notes.sort();
    assert_eq!(notes.join(" "), "quit quit0 quit1 quit2 quit3 stop stop0 stop1 stop2 stop3");
}

#[test]
fn a_task_that_is_on_its_way_at_the_stop_runs_after_the_restart() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::Stop), |_, _, notes| notes.add("stop"));
    stage.schedule("note", "far", after(1, Block(FAR.in_first())));
    stage.schedule("note", "timer", Schedule { every: Some(2), ..there(Global) });
    stage.clock().advance(TICK);
    while stage.step_global() {}
    stage.wind_down();
    assert_eq!((stage.noted(), stage.tally().pending), (vec!["stop".into()], 2));
    assert_eq!(stage.restart().timeline(3), "far@1");
}
