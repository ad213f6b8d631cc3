//! Every event, and handlers that change things in the middle of a rule.

use terrane_data::{GameMode, Text};
use terrane_plugins::{Handler, ItemHolder, PluginStatus, Target};
use terrane_protocol::clientbound::{OpenWindow, PlayerChat, SystemChat};
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_server::{EntityContext, TaskError};
use terrane_world::{Detail, EventKind};

use super::{HOME, Stage, on, player, stack};
use crate::actor::{Who, dig};
use crate::first_world::InFirstWorld;
use crate::kit::{at, on_ground, statue};

const CANCELLABLE: [EventKind; 7] = [
    EventKind::Chat,
    EventKind::BlockBreak,
    EventKind::BlockPlace,
    EventKind::BlockUse,
    EventKind::ContainerOpen,
    EventKind::Damage,
    EventKind::Teleport,
];

/// Has Ann try what raises this event, and says whether it came about.
fn attempt(stage: &mut Stage, ann: Who, kind: EventKind) -> bool {
    stage.seen(ann).packets.clear();
    match kind {
        EventKind::Chat => {
            stage.send(ann, [Play::Chat("hello".into())]);
            stage.seen(ann).was_told::<PlayerChat<'_>>("hello")
        }
        EventKind::BlockBreak => {
            stage.set(HOME, "poppy");
            stage.send(ann, [dig(DigAction::Start, HOME)]);
            stage.block(HOME).ends_with("air")
        }
        EventKind::BlockPlace => {
            stage.set(HOME, "air");
            stage.touch(ann, at(2, -1, 0));
            stage.block(HOME).ends_with("stone")
        }
        EventKind::BlockUse | EventKind::ContainerOpen => {
            stage.set(HOME, "chest");
            stage.touch(ann, HOME);
            stage.seen(ann).count::<OpenWindow<'_>>() == 1
        }
        EventKind::Damage => {
            let (bob, before) = (stage.join_at("bob", 0.5, 2.5), stage.seen(ann).health);
            stage.hit(bob, ann);
            stage.pass(1);
            let is_hurt = stage.seen(ann).health < before;
            stage.leave(bob);
            stage.pass(12);
            is_hurt
        }
        _ => {
            let body = stage.global.shard().player("ann").unwrap().entity();
            let to = on_ground(0.5, 0.5);
            stage.run(async move |it| it.teleport(&body, to.in_first(), None).await)
                != Err(TaskError::Cancelled)
        }
    }
}

fn with_ann() -> (Stage, Who) {
    let mut stage = Stage::new();
    let ann = stage.join("ann");
    stage.give(ann, "stone", 9);
    (stage, ann)
}

#[test]
fn each_event_can_be_cancelled_and_fails_closed_even_once_its_plugin_is_switched_off() {
    for kind in CANCELLABLE {
        let (mut stage, ann) = with_ann();
        let plain = stage.script.clone();
        stage.listen(on(kind), |_, event, _| {
            event.is_cancelled = true;
            Ok(())
        });
        assert!(!attempt(&mut stage, ann, kind), "{kind:?}, cancelled");
        for fails_closed in [false, true] {
            stage.script = plain.clone();
            stage.listen(Handler { fails_closed, ..on(kind) }, |_, _, _| Err("oops".into()));
            assert_eq!(attempt(&mut stage, ann, kind), !fails_closed, "{kind:?}, failing");
        }
        stage.within(Target::Global, |it| {
            (0..110).try_for_each(|_| it.schedule("fail", &"".into(), Default::default())).unwrap()
        });
        assert_eq!(stage.report().status, PluginStatus::SwitchedOff);
        assert!(!attempt(&mut stage, ann, kind), "{kind:?}, switched off");
        stage.global.plugins().set_enabled(&stage.global, "test", false).unwrap();
        assert!(attempt(&mut stage, ann, kind), "{kind:?}, disabled");
    }
}

#[test]
fn handlers_run_by_priority_and_only_those_that_ask_see_a_cancelled_event() {
    let (mut stage, ann) = with_ann();
    for (name, priority, sees_cancelled) in
        [("blind", -1.0, false), ("last", -2.0, true), ("veto", 0.0, false), ("first", 5.0, false)]
    {
        let handler = Handler { priority, sees_cancelled, ..on(EventKind::BlockBreak) };
        stage.listen(handler, move |_, event, notes| {
            event.is_cancelled = name == "veto";
            notes.add(name)
        });
    }
    assert!(attempt(&mut stage, ann, EventKind::BlockBreak));
    assert_eq!(stage.noted(), ["first", "veto", "last"]);
}

#[test]
fn a_life_raises_its_events_in_order_on_the_players_region_and_handlers_change_them() {
    let mut stage = Stage::new();
    for (kind, _) in &EventKind::ALL[2..] {
        stage.listen(on(*kind), |scope, event, notes| {
            assert!(scope.owns(player("ann")));
            match &mut event.detail {
                Detail::Join { is_first, .. } => notes.add(is_first)?,
                Detail::Chat { message } => *message = format!("new\n{}", "x".repeat(999)),
                Detail::Damage { amount, .. } => *amount = f32::INFINITY,
                Detail::Death { message, keeps_inventory, .. } => {
                    (*message, *keeps_inventory) = (Some(Text::literal("alas")), true);
                }
                Detail::Move { to, .. } => to.position.x += 3.0,
                _ => {}
            }
            notes.add(event.kind.name())
        });
    }
    let ann = stage.join("ann");
    stage.give(ann, "diamond", 1);
    stage.send(ann, [Play::Chat("old".into())]);
    let said = |length| format!("new{}", "x".repeat(length));
    let told = [253, 254].map(|it| stage.seen(ann).was_told::<PlayerChat<'_>>(&said(it)));
    assert_eq!(told, [true, false]);
    stage
        .within(player("ann"), |it| {
            it.teleport(player("ann"), on_ground(9.5, 0.5).in_first(), None)
        })
        .unwrap();
    assert_eq!(stage.place_of(ann).x, 12.5);
    stage.within(player("ann"), |it| it.damage(player("ann"), 1.0, None)).unwrap();
    stage.respawn(ann);
    assert!(stage.seen(ann).was_told::<SystemChat<'_>>("alas"));
    assert_eq!((stage.place_of(ann).x, stage.count(ann, "diamond")), (3.5, 1));
    stage.leave(ann);
    stage.join("ann");
    let expected = "true join chat teleport damage death respawn quit false join";
    assert_eq!(stage.noted().join(" "), expected);
}

#[test]
fn join_comes_first_even_for_a_client_that_chats_at_once() {
    let mut stage = Stage::new();
    for kind in [EventKind::Join, EventKind::Chat] {
        stage.listen(on(kind), |_, event, notes| notes.add(event.kind.name()));
    }
    let ann = stage.connect("ann");
    stage.send(ann, [Play::Chat("first".into())]);
    stage.pass(5);
    assert_eq!(stage.noted(), ["join", "chat"]);
}

#[test]
fn a_handler_that_empties_the_hand_gets_no_block_placed_for_free() {
    let (mut stage, ann) = with_ann();
    stage.listen(on(EventKind::BlockPlace), |scope, _, _| {
        Ok(_ = scope.take(ItemHolder::Player(scope.subject()), |_| true, None)?)
    });
    assert!(!attempt(&mut stage, ann, EventKind::BlockPlace));
}

#[test]
fn a_block_that_a_handler_puts_in_the_place_of_a_broken_one_stays() {
    for mode in [GameMode::Survival, GameMode::Creative] {
        let (mut stage, ann) = with_ann();
        stage.set_mode(ann, mode);
        stage.listen(on(EventKind::BlockBreak), |scope, _, _| {
            Ok(scope.set_block(HOME.in_first(), "diamond_block".parse().unwrap())?)
        });
        assert!(!attempt(&mut stage, ann, EventKind::BlockBreak), "{mode:?}");
        assert!(stage.mobs().is_empty());
    }
}

#[test]
fn a_handler_that_drops_an_item_moves_no_mob_that_the_tick_has_yet_to_visit() {
    let (mut stage, ann) = with_ann();
    let mobs = [2.5, 20.5, 30.5].map(|x| stage.summon(statue(on_ground(x, 0.5))).info.uuid);
    stage.listen(on(EventKind::Damage), |scope, event, _| {
        assert!(event.other.is_some() && scope.owns(player("ann")));
        Ok(scope.drop_item(on_ground(9.5, 9.5).in_first(), stack("diamond", 1))?)
    });
    // Entities are numbered as they come.
    let victim = terrane_data::EntityId(stage.seen(ann).id.unwrap().0 + 1);
    stage.send(ann, [Play::Attack(victim)]);
    let (visit, visited) = std::sync::mpsc::channel();
    let note = move |it: &mut EntityContext<'_, '_>| visit.send(it.info().uuid).unwrap();
    stage.run(async move |global| {
        global.with_each_mob(HOME.chunk().in_first(), note).await.unwrap()
    });
    let order = Vec::from_iter(visited);
    assert_eq!((order.len(), &order[..3]), (4, &mobs[..]));
}

#[test]
fn a_handler_that_asks_for_its_own_event_again_lets_ticks_pass() {
    let (mut stage, _) = with_ann();
    stage.listen(on(EventKind::Damage), |scope, event, notes| {
        event.is_cancelled = true;
        scope.damage(scope.subject(), 1.0, None)?;
        notes.add("")
    });
    stage.within(player("ann"), |it| it.damage(player("ann"), 1.0, None)).unwrap();
    assert_eq!(stage.noted().len(), 1024);
    stage.pass(2);
    assert!((1024..=2048).contains(&stage.noted().len()));
}
