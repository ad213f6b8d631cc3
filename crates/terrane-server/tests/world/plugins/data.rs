//! What plugins keep.

use serde_json::{Value, json};
use terrane_plugins::Target::{Async, Block, Global};
use terrane_plugins::{DataOwner, RefusalKind, Target};
use terrane_world::EventKind;

use super::following::summon;
use super::{FAR, Script, Stage, on, player, refusal};
use crate::first_world::InFirstWorld;
use crate::kit::UNLOAD_TICKS;

fn owners(stage: &mut Stage) -> [(Target, DataOwner); 4] {
    stage.join("ann");
    let (ann, mob) = (player("ann"), stage.within(Block(FAR.in_first()), summon));
    [
        (Global, DataOwner::Global),
        (Block(FAR.in_first()), DataOwner::Chunk(FAR.chunk().in_first())),
        (ann, DataOwner::Entity(ann)),
        (mob, DataOwner::Entity(mob)),
    ]
}

#[test]
fn data_and_its_removal_last_through_unloading_and_a_restart() {
    let mut stage = Stage::new();
    let owners = owners(&mut stage);
    for value in [json!({ "name": "é\u{0}", "list": [1, 2.5, true] }), json!(7), Value::Null] {
        for (target, owner) in owners {
            let value = value.clone();
            stage.within(target, move |it| it.set_data(owner, "a:key", &value)).unwrap();
        }
        stage.pass(if value == 7 { 0 } else { UNLOAD_TICKS });
        stage = stage.restart();
        stage.join("ann");
        for (target, owner) in owners {
            let found = stage.within(target, move |it| it.data(owner, "a:key")).unwrap();
            let expected = (!value.is_null()).then(|| (1, value.clone()));
            assert_eq!(found.map(|it| (it.version, it.data())), expected, "on {owner:?}");
        }
    }
}

#[test]
fn the_global_store_is_scanned_in_pages_from_anywhere_and_only_by_its_plugin() {
    let mut stage = Stage::new();
    for key in ["b2", "a", "b1", "c", "b3"] {
        stage.within(Global, move |it| it.set_data(DataOwner::Global, key, &json!(1))).unwrap();
    }
    let pages = stage.within(Async, |it| {
        [None, Some("b2"), Some("b3")].map(|after| {
            let page = it.scan(DataOwner::Global, "b", after, 2).unwrap();
            page.iter().map(|(key, _)| &**key).collect::<String>()
        })
    });
    assert_eq!(pages, ["b1b2", "b3", ""]);
    let other = Script::named("other").handler(on(EventKind::Start), |scope, _| {
        assert_eq!(scope.scan(DataOwner::Global, "", None, 9)?, []);
        Ok(())
    });
    other.install(&stage.global).unwrap();
}

#[test]
fn data_over_a_limit_is_refused_and_what_was_there_stays() {
    let mut stage = Stage::new();
    for (target, owner) in owners(&mut stage) {
        stage.within(target, move |it| {
            let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
            it.set_data(owner, "key", &nested(32)).unwrap();
            let outcomes = [
                it.set_data(owner, "key", &nested(33)),
                it.set_data(owner, "key", &json!("x".repeat(64 << 10))),
                it.set_data(owner, &"k".repeat(257), &json!(1)),
            ];
            assert_eq!(outcomes.map(refusal), [Some(RefusalKind::Limit); 3]);
            assert_eq!(it.data(owner, "key").unwrap().unwrap().data(), nested(32));
            let large = json!("x".repeat(60_000));
            let fitted = (0..20).filter(|n| it.set_data(owner, &n.to_string(), &large).is_ok());
            assert_eq!(fitted.count(), if owner == DataOwner::Global { 20 } else { 17 });
            it.set_data(owner, "0", &Value::Null).unwrap();
            it.set_data(owner, "again", &large).unwrap();
        });
    }
}
