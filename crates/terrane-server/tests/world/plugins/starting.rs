//! What `start` handlers leave behind, names of tasks, and the data of plugins that are missing.

use serde_json::{Value, json};
use terrane_plugins::Target::{Block, Global};
use terrane_plugins::{DataOwner, Schedule, Scope};
use terrane_protocol::clientbound::SystemChat;
use terrane_scoreboard::Action;
use terrane_world::EventKind;

use super::following::summon;
use super::{Done, HOME, Stage, after, on, player, there};
use crate::first_world::InFirstWorld;

fn keyed(key: &str, ticks: u64) -> Schedule {
    Schedule { key: Some(key.into()), ..after(ticks, Global) }
}

fn change_everything(scope: &mut Scope<'_>) -> Done {
    scope.set_data(DataOwner::Global, "round", &json!("new"))?;
    scope.score("ann", "dummy", Action::Add(5, 0..=99))?;
    scope.schedule("note", &json!("new"), keyed("timer", 3))?;
    assert_eq!(scope.remaining("timer", None), Some(3));
    assert!(scope.cancel("other", None)? && scope.remaining("other", None).is_none());
    Ok(scope.broadcast("a new round".into())?)
}

#[test]
fn a_start_changes_data_scores_and_tasks_and_sends_messages_only_if_it_succeeds() {
    for succeeds in [false, true] {
        let mut stage = Stage::new();
        stage.track(&["dummy"]);
        let ann = stage.join("ann");
        stage.within(Global, |it| it.set_data(DataOwner::Global, "round", &json!("old"))).unwrap();
        stage.schedule("note", "old", keyed("timer", 1));
        stage.schedule("note", "other", keyed("other", 2));
        let new = stage.script.clone().handler(on(EventKind::Start), |it, _| change_everything(it));
        let last = move |_: &mut Scope<'_>, _: &mut _| {
            if succeeds { Ok(()) } else { Err("typo".into()) }
        };
        assert_eq!(
            new.handler(on(EventKind::Start), last).install(&stage.global).is_ok(),
            succeeds
        );

        let round = stage.within(Global, |it| it.data(DataOwner::Global, "round"));
        let found = (
            round.unwrap().unwrap().data(),
            stage.score("ann", "dummy"),
            stage.timeline(4),
            stage.seen(ann).was_told::<SystemChat<'_>>("a new round"),
        );
        if succeeds {
            assert_eq!(found, (json!("new"), Some(5), "new@3".into(), true));
        } else {
            assert_eq!(found, (json!("old"), None, "old@1 other@2".into(), false));
        }
    }
}

#[test]
fn a_misspelt_task_is_refused_with_the_nearest_name() {
    let mut stage = Stage::new();
    let errors = stage.within(Global, |it| {
        let misspelt = Some(String::from("ntoe"));
        [
            it.schedule("ntoe", &Value::Null, Schedule { every: Some(5), ..there(Global) }),
            it.schedule("test:ntoe", &Value::Null, there(Global)),
            it.schedule(
                "act",
                &Value::Null,
                Schedule { failed: misspelt.clone(), ..there(Global) },
            ),
            it.schedule("act", &Value::Null, Schedule { retired: misspelt, ..there(Global) }),
        ]
    });
    let expected = r#"the plugin test has no task "ntoe"; did you mean "note"?"#;
    assert_eq!(errors.map(|it| it.unwrap_err().message), [expected; 4]);
    let other = stage.within(Global, |it| it.schedule("starter:x", &Value::Null, there(Global)));
    assert_eq!(other.unwrap_err().message, r#"the plugin starter has no task "x"; it has none"#);
    assert_eq!(stage.tally().accepted, 0);
}

#[test]
fn whatever_a_missing_plugin_has_in_the_save_is_named() {
    let mut stage = Stage::new();
    stage.join("ann");
    let mob = stage.within(Block(HOME.in_first()), summon);
    stage.schedule("note", "", after(1000, Global));
    stage.within(Global, |it| it.set_data(DataOwner::Global, "key", &json!(1))).unwrap();
    let owners = [
        DataOwner::Chunk(HOME.chunk().in_first()),
        DataOwner::Entity(player("ann")),
        DataOwner::Entity(mob),
    ];
    stage.within(Block(HOME.in_first()), move |it| {
        owners.map(|on| it.set_data(on, "key", &json!(1)).unwrap())
    });
    let stage = stage.restart();
    assert!(stage.global.plugins().missing(&stage.global.game().store).unwrap().is_empty());
    stage.global.plugins().remove(&stage.global, "test");
    let kept = ["a global store", "data on chunks", "data on mobs", "data on players", "tasks"];
    assert_eq!(
        stage.global.plugins().missing(&stage.global.game().store).unwrap(),
        [("test".into(), kept.join(", "))]
    );
}
