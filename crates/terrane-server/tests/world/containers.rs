//! Chests, barrels and signs.

use terrane_protocol::clientbound::{ChestLid, CloseWindow, OpenSignEditor, SignText};
use terrane_protocol::serverbound::{DigAction, Play, WindowClick};

use crate::actor::{dig, item};
use crate::kit::{Kit, at, on_ground};

#[test]
fn two_players_share_a_chest_and_only_one_gets_its_last_stack() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join("ann"), kit.join("bob"));
    kit.set(at(2, 0, 0), "chest");
    kit.give(ann, "diamond", 7);
    [ann, bob].into_iter().for_each(|who| kit.touch(who, at(2, 0, 0)));
    kit.click(ann, 54, 0, 1);
    kit.pass(1);
    assert_eq!(kit.seen(bob).slots[0], Some((item("diamond"), 7)));
    let take =
        Play::WindowClick(Box::new(WindowClick { window: 1, mode: 1, ..Default::default() }));
    kit.actors.iter().for_each(|actor| actor.send(take.clone()));
    kit.pass(2);
    assert_eq!(kit.count(ann, "diamond") + kit.count(bob, "diamond"), 7);
    assert_eq!((kit.seen(ann).slots[0], kit.seen(bob).slots[0]), (None, None));
    assert_eq!(kit.seen(bob).count::<ChestLid>(), 1);
}

#[test]
fn chests_join_across_a_cell_border_and_each_half_keeps_its_own_items() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 63.5, 5.5);
    kit.give(ann, "chest", 2);
    kit.give(ann, "diamond", 2);
    [63, 64].into_iter().for_each(|x| kit.touch(ann, at(x, -1, 7)));
    kit.touch(ann, at(64, 0, 7));
    assert_eq!(kit.seen(ann).slots.len(), 54 + 36);
    [(82, 0), (0, 1), (53, 1)]
        .into_iter()
        .for_each(|(slot, button)| kit.click(ann, slot, button, 0));
    kit.send(ann, [dig(DigAction::Start, at(63, 0, 7)), dig(DigAction::Finish, at(63, 0, 7))]);
    kit.pass(70);
    assert_eq!(kit.seen(ann).count::<CloseWindow>(), 1);
    assert!(kit.block(at(64, 0, 7)).contains("single"));
    assert_eq!((kit.dropped("diamond"), kit.dropped("chest")), (vec![1], vec![1]));
    kit.touch(ann, at(64, 0, 7));
    assert_eq!(kit.seen(ann).slots.iter().flatten().collect::<Vec<_>>(), [&(item("diamond"), 1)]);
}

#[test]
fn a_barrel_is_open_while_anybody_looks_and_is_out_of_reach_from_afar() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(2, 0, 0), "barrel");
    kit.give(ann, "diamond", 1);
    kit.touch(ann, at(2, 0, 0));
    assert!(kit.block(at(2, 0, 0)).contains("open=true"));
    (1..4).for_each(|steps| kit.walk(ann, on_ground(0.5, 4.0 * f64::from(steps))));
    assert!(kit.block(at(2, 0, 0)).contains("open=false"));
    kit.touch(ann, at(2, 0, 0));
    let late = WindowClick { window: 1, slot: 54, mode: 1, ..Default::default() };
    kit.send(ann, [Play::WindowClick(Box::new(late))]);
    assert_eq!((kit.seen(ann).window, kit.count(ann, "diamond")), (0, 1));
}

#[test]
fn a_chest_that_is_replaced_does_not_get_its_items_back() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(2, 0, 0), "chest");
    kit.give(ann, "diamond", 1);
    kit.touch(ann, at(2, 0, 0));
    kit.click(ann, 54, 0, 1);
    kit.save().unwrap();
    ["stone", "chest"].into_iter().for_each(|block| kit.set(at(2, 0, 0), block));
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let ann = kit.join("ann");
    kit.touch(ann, at(2, 0, 0));
    assert_eq!(kit.seen(ann).slots, vec![None; 27 + 36]);
}

#[test]
fn a_sign_takes_text_only_from_its_editor_and_keeps_it() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join("ann"), kit.join("bob"));
    let write = |text: &str| {
        let lines = Box::new([text, "", "", ""].map(String::from));
        [Play::SignText { position: at(2, 0, 0), is_front: true, lines }]
    };
    kit.give(ann, "oak_sign", 1);
    kit.touch(ann, at(2, -1, 0));
    assert_eq!(kit.seen(ann).count::<OpenSignEditor>(), 1);
    kit.send(bob, write("forged"));
    kit.send(ann, write("keep out"));
    kit.give(ann, "honeycomb", 1);
    [ann, ann].into_iter().for_each(|who| kit.touch(who, at(2, 0, 0)));
    kit.send(ann, write("waxed over"));
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let cat = kit.join("cat");
    let told = ["keep out", "forged", "waxed over"]
        .map(|text| kit.seen(cat).was_told::<SignText<'_>>(text));
    assert_eq!(told, [true, false, false]);
}
