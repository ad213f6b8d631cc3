//! What a player starts can fail only that player's call.

use serde_json::{Map, Value, json};
use terrane_data::{BlockPos, WorldId};
use terrane_plugins::Target::{Async, Block, Global};
use terrane_plugins::{CommandPlace, CommandSpec, Fault, PluginStatus, Schedule};
use terrane_protocol::serverbound::DigAction;
use terrane_server::Sender;
use terrane_world::{Detail, EventKind};

use super::{Done, FAR, HOME, Stage, on, there};
use crate::actor::{Who, dig};
use crate::first_world::InFirstWorld;

fn overrun() -> Done {
    Err(Fault { message: "too slow".into(), is_overrun: true })
}

fn spec(on: CommandPlace) -> CommandSpec {
    CommandSpec { name: "sethome".into(), on, ..CommandSpec::default() }
}

fn type_command(stage: &mut Stage, name: &str, on: CommandPlace) -> Result<(), String> {
    let sender = stage.global.shard().player(name).unwrap();
    let body = sender.entity();
    stage.run(async move |global| {
        global
            .run_plugin_command(
                "test",
                &spec(on),
                &Sender::Player(sender),
                Some(&body),
                WorldId::OVERWORLD,
                Map::new(),
            )
            .await
            .map(drop)
    })
}

fn breaks(stage: &mut Stage, who: Who, at: BlockPos) -> bool {
    stage.set(at, "poppy");
    stage.send(who, [dig(DigAction::Start, at)]);
    stage.block(at).ends_with("air")
}

#[test]
fn a_players_commands_and_events_and_their_tasks_never_switch_a_plugin_off() {
    for place in [CommandPlace::Sender, CommandPlace::Global] {
        let mut stage = Stage::new();
        stage.reload(|it| {
            it.task("relay", |scope, _| {
                scope.schedule("fail", &json!(""), there(Async))?;
                Err("relayed".into())
            })
            .command(spec(place), |scope, _| {
                scope.schedule("relay", &Value::Null, there(Block(FAR.in_first())))?;
                Err("too long".into())
            })
        });
        stage.listen(on(EventKind::BlockUse), |_, _, _| Err("odd block".into()));
        let ann = stage.join("ann");
        for _ in 0..110 {
            assert_eq!(type_command(&mut stage, "ann", place), Err("too long".into()));
            stage.touch(ann, HOME);
        }
        assert_eq!((stage.report().errors, stage.report().status), (440, PluginStatus::Running));
    }
}

#[test]
fn a_timer_from_the_save_may_be_a_players_so_it_switches_nothing_off() {
    let mut stage = Stage::new();
    stage.schedule("fail", "", Schedule { every: Some(1), durable: Some(true), ..there(Global) });
    let mut stage = stage.restart();
    stage.pass(120);
    assert_eq!((stage.report().errors, stage.report().status), (120, PluginStatus::Running));
}

#[test]
fn a_command_that_keeps_overrunning_rests_for_that_player_alone() {
    let (mut stage, place) = (Stage::new(), CommandPlace::Sender);
    let notes = stage.notes.clone();
    stage.reload(|it| it.command(spec(place), move |_, _| notes.add("ran").and(overrun())));
    stage.join("ann");
    stage.join("bob");
    (0..30).for_each(|_| assert!(type_command(&mut stage, "ann", place).is_err()));
    assert_eq!((stage.noted().len(), stage.report().status), (10, PluginStatus::Running));
    assert_eq!(type_command(&mut stage, "bob", place), Err("too slow".into()));
}

#[test]
fn a_player_who_makes_a_handler_overrun_does_not_get_past_it() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::BlockBreak), |_, event, _| match event.detail {
        Detail::Block { at: HOME, .. } => overrun(),
        _ => Ok(()),
    });
    let (ann, bob) = (stage.join("ann"), stage.join("bob"));
    (0..10).for_each(|_| assert!(breaks(&mut stage, ann, HOME)));
    let beside = HOME.offset(0, 0, 1);
    assert_eq!([ann, bob].map(|who| breaks(&mut stage, who, beside)), [false, true]);
}

#[test]
fn a_plugin_that_is_switched_off_still_refuses_what_its_plain_handlers_refused() {
    let mut stage = Stage::new();
    stage.listen(on(EventKind::BlockBreak), |_, event, _| {
        event.is_cancelled = matches!(event.detail, Detail::Block { at: HOME, .. });
        Ok(())
    });
    stage.listen(on(EventKind::Quit), |_, _, notes| notes.add("quit"));
    let ann = stage.join("ann");
    stage.schedule("fail", "", Schedule { every: Some(1), ..there(Global) });
    stage.pass(120);
    assert_eq!(stage.report().status, PluginStatus::SwitchedOff);
    assert_eq!([HOME, HOME.offset(0, 0, 1)].map(|at| breaks(&mut stage, ann, at)), [false, true]);
    stage.leave(ann);
    assert!(!stage.noted().contains(&"quit".into()));
}
