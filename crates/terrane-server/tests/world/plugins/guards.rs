//! A guard protects its block from whatever is done to the block's other half.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use terrane_data::{BlockPos, GameMode};
use terrane_plugins::Target::Block;
use terrane_plugins::{Handler, ItemHolder, PluginStatus};
use terrane_protocol::clientbound::{OpenWindow, SignText, SystemChat};
use terrane_protocol::serverbound::{DigAction, Play};
use terrane_world::{Detail, EventKind};

use super::{HOME, Stage, on, player, stack};
use crate::actor::{Who, dig};
use crate::first_world::InFirstWorld;
use crate::kit::at;

const EAST: BlockPos = BlockPos::new(HOME.x + 1, HOME.y, HOME.z);
const ABOVE: BlockPos = BlockPos::new(HOME.x, HOME.y + 1, HOME.z);

/// Ann, and guards of `kinds` on one block, which count while the flag is set.
fn guarding(guarded: BlockPos, kinds: &[EventKind]) -> (Stage, Who, Arc<AtomicBool>) {
    let (mut stage, is_on) = (Stage::new(), Arc::new(AtomicBool::new(true)));
    for &kind in kinds {
        let is_on = is_on.clone();
        stage.listen(Handler { fails_closed: true, ..on(kind) }, move |_, event, _| {
            let is_guarded = matches!(event.detail, Detail::Block { at, .. } if at == guarded);
            event.is_cancelled = is_guarded && is_on.load(Ordering::Relaxed);
            Ok(())
        });
    }
    let ann = stage.join("ann");
    (stage, ann, is_on)
}

fn build(stage: &mut Stage, own: &str, (at, other): (BlockPos, &str)) -> [String; 2] {
    stage.set(HOME, own);
    stage.set(at, other);
    [stage.block(HOME), stage.block(at)]
}

#[test]
fn breaking_one_half_asks_about_the_other() {
    use EventKind::{BlockBreak, BlockUse, ContainerOpen};
    for (kind, own, other) in [
        (BlockBreak, "red_bed[facing=east,part=foot]", (EAST, "red_bed[facing=east,part=head]")),
        (BlockBreak, "oak_door[half=lower]", (ABOVE, "oak_door[half=upper]")),
        (BlockBreak, "sunflower[half=lower]", (ABOVE, "sunflower[half=upper]")),
        (BlockUse, "chest[type=left]", (EAST, "chest[type=right]")),
        (ContainerOpen, "chest[type=left]", (EAST, "chest[type=right]")),
    ] {
        for mode in [GameMode::Creative, GameMode::Survival] {
            let (mut stage, ann, is_on) = guarding(other.0, &[kind]);
            stage.set_mode(ann, mode);
            let built = build(&mut stage, own, other);
            let mine = |stage: &mut Stage| {
                stage.send(ann, [dig(DigAction::Start, HOME), dig(DigAction::Finish, HOME)]);
                stage.pass(if mode == GameMode::Survival { 90 } else { 0 });
                [stage.block(HOME), stage.block(other.0)]
            };
            assert_eq!(mine(&mut stage), built, "{mode:?}");
            is_on.store(false, Ordering::Relaxed);
            let after = mine(&mut stage);
            assert!(after[0].ends_with("air") && after[1] != built[1], "{after:?}");
        }
    }
}

#[test]
fn using_one_half_asks_about_the_other() {
    for (own, other) in [
        ("oak_door[half=lower]", (ABOVE, "oak_door[half=upper]")),
        ("red_bed[facing=east,part=foot]", (EAST, "red_bed[facing=east,part=head]")),
        ("chest[type=left]", (EAST, "chest[type=right]")),
    ] {
        let (mut stage, ann, is_on) = guarding(other.0, &[EventKind::BlockUse]);
        let built = build(&mut stage, own, other);
        for is_guarded in [true, false] {
            is_on.store(is_guarded, Ordering::Relaxed);
            stage.touch(ann, HOME);
            let is_used = stage.block(other.0) != built[1]
                || stage.seen(ann).was_told::<SystemChat<'_>>("set_spawn")
                || stage.seen(ann).count::<OpenWindow<'_>>() > 0;
            assert_eq!(is_used, !is_guarded, "{own}");
        }
    }
}

#[test]
fn only_the_clicked_half_is_direct_and_a_chest_that_stays_is_not_said_to_break() {
    let mut stage = Stage::new();
    for kind in [EventKind::BlockBreak, EventKind::ContainerOpen] {
        stage.listen(on(kind), |_, event, notes| {
            let Detail::Block { at, is_indirect, .. } = event.detail else { unreachable!() };
            notes.add(format!("{} {} {is_indirect}", event.kind.name(), at.x))
        });
    }
    let ann = stage.join("ann");
    stage.set_mode(ann, GameMode::Creative);
    build(&mut stage, "red_bed[facing=east,part=foot]", (EAST, "red_bed[facing=east,part=head]"));
    stage.send(ann, [dig(DigAction::Start, HOME)]);
    assert_eq!(stage.noted(), ["block_break 2 false", "block_break 3 true"]);
    build(&mut stage, "chest[type=left]", (EAST, "chest[type=right]"));
    stage.send(ann, [dig(DigAction::Start, HOME)]);
    assert_eq!(stage.noted(), ["block_break 2 false"]);
}

#[test]
fn a_new_chest_stays_single_beside_a_guarded_one() {
    let (mut stage, ann, is_on) = guarding(EAST, &[EventKind::ContainerOpen]);
    stage.give(ann, "chest", 2);
    stage.look(ann, 0.0, 0.0);
    for is_guarded in [true, false] {
        is_on.store(is_guarded, Ordering::Relaxed);
        build(&mut stage, "air", (EAST, "chest[facing=north]"));
        stage.touch(ann, at(2, -1, 0));
        assert!(stage.block(HOME).contains("chest"));
        assert_eq!([HOME, EAST].map(|it| stage.block(it).contains("single")), [is_guarded; 2]);
    }
}

#[test]
fn a_chest_that_is_open_when_its_guard_begins_gives_nothing() {
    let (mut stage, ann, is_on) = guarding(HOME, &[EventKind::ContainerOpen]);
    stage.listen(on(EventKind::ContainerOpen), |_, _, notes| notes.add("opened"));
    is_on.store(false, Ordering::Relaxed);
    stage.set(HOME, "chest");
    let chest = ItemHolder::Container(HOME.in_first());
    stage
        .within(Block(HOME.in_first()), move |it| it.give(chest, &stack("diamond", 1), 65))
        .unwrap();
    stage.touch(ann, HOME);
    stage.click(ann, 1, 0, 1);
    is_on.store(true, Ordering::Relaxed);
    stage.click(ann, 0, 0, 1);
    assert_eq!((stage.count(ann, "diamond"), stage.seen(ann).window), (1, 0));
    assert_eq!(stage.noted(), ["opened"], "only guards are asked again");
}

#[test]
fn a_sign_that_is_being_edited_when_its_guard_begins_takes_no_text() {
    let (mut stage, ann, is_on) = guarding(HOME, &[EventKind::BlockUse]);
    stage.set(HOME, "oak_sign");
    for is_guarded in [true, false] {
        is_on.store(false, Ordering::Relaxed);
        stage.touch(ann, HOME);
        is_on.store(is_guarded, Ordering::Relaxed);
        let lines = Box::new(["graffiti", "", "", ""].map(String::from));
        stage.send(ann, [Play::SignText { position: HOME, is_front: true, lines }]);
        stage.pass(2);
        assert_eq!(stage.seen(ann).was_told::<SignText<'_>>("graffiti"), !is_guarded);
    }
}

#[test]
fn a_check_of_access_gives_its_task_the_answer_of_this_moment() {
    let (mut stage, _, is_on) = guarding(EAST, &[EventKind::ContainerOpen]);
    build(&mut stage, "chest[type=left]", (EAST, "chest[type=right]"));
    for (is_guarded, chest) in [(true, HOME), (false, HOME), (false, ABOVE)] {
        is_on.store(is_guarded, Ordering::Relaxed);
        let ann = player("ann");
        stage
            .within(ann, move |it| it.check_access(ann, chest.in_first(), "note", &json!("yes")))
            .unwrap();
    }
    let [guarded, free, missing] = &stage.noted()[..] else { panic!("each has one answer") };
    assert!(guarded.contains("keeps the player out") && missing.contains("no such container"));
    assert_eq!(free, "yes");
}

#[test]
fn the_guards_of_a_deleted_plugin_go_on_until_it_is_disabled() {
    let (mut stage, ann, _) = guarding(HOME, &[EventKind::BlockBreak]);
    let breaks = |stage: &mut Stage, at| {
        stage.set(at, "poppy");
        stage.send(ann, [dig(DigAction::Start, at)]);
        stage.block(at).ends_with("air")
    };
    assert!(!stage.global.plugins().remove(&stage.global, "test"));
    assert_eq!(stage.report().status, PluginStatus::SwitchedOff);
    assert_eq!([HOME, EAST].map(|at| breaks(&mut stage, at)), [false, true]);
    assert!(stage.global.plugins().set_enabled(&stage.global, "test", true).is_err());
    assert_eq!(stage.global.plugins().set_enabled(&stage.global, "test", false), Ok(true));
    assert!(breaks(&mut stage, HOME) && stage.global.game().plugins.reports().is_empty());
}
