//! Clicks in the inventory, and items on the ground.

use terrane_data::{GameMode, ItemStack};
use terrane_protocol::clientbound::{SetSlot, WindowItems};
use terrane_protocol::serverbound::{DigAction, Play, Prediction, WindowClick};

use crate::actor::{dig, item};
use crate::kit::{Kit, at, on_ground};

/// A slot, a button and a mode.
type Click = (i16, u8, u8);

/// What is where after these clicks, starting with `kit` in the hotbar. The cursor is 46.
fn after(stacks: &[(&str, u8)], clicks: &[Click]) -> String {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    stacks.iter().for_each(|&(name, count)| kit.give(ann, name, count));
    clicks.iter().for_each(|&(slot, button, mode)| kit.click(ann, slot, button, mode));
    let seen = kit.seen(ann);
    let slots = seen.slots.iter().chain([&seen.carried]).enumerate();
    let filled = slots
        .filter_map(|(at, slot)| slot.map(|(item, count)| format!("{at}:{count} {}", item.name())));
    filled.collect::<Vec<_>>().join(", ")
}

#[test]
fn left_and_right_clicks_take_put_and_swap() {
    let kit = [("dirt", 9), ("bow", 1)];
    assert_eq!(after(&kit, &[(36, 1, 0), (9, 1, 0)]), "9:1 dirt, 36:4 dirt, 37:1 bow, 46:4 dirt");
    assert_eq!(after(&kit, &[(36, 0, 0), (37, 0, 0)]), "37:9 dirt, 46:1 bow");
    assert_eq!(
        after(&kit, &[(36, 0, 0), (-999, 1, 0), (0, 0, 0), (5, 0, 0)]),
        "37:1 bow, 46:8 dirt"
    );
}

#[test]
fn a_shift_click_puts_armour_on_and_moves_the_rest_between_hotbar_and_backpack() {
    let kit = [("iron_boots", 1), ("shield", 1), ("dirt", 5)];
    assert_eq!(
        after(&kit, &[(36, 0, 1), (37, 0, 1), (38, 0, 1)]),
        "8:1 iron_boots, 9:5 dirt, 45:1 shield"
    );
    assert_eq!(after(&kit[..1], &[(36, 0, 1), (8, 0, 1), (9, 0, 0), (5, 0, 0)]), "46:1 iron_boots");
}

#[test]
fn number_keys_swap_and_a_helmet_slot_takes_one() {
    let kit = [("carved_pumpkin", 3), ("dirt", 2)];
    assert_eq!(
        after(&kit, &[(5, 0, 2), (6, 1, 2), (37, 40, 2)]),
        "5:1 carved_pumpkin, 36:2 carved_pumpkin, 45:2 dirt"
    );
}

#[test]
fn a_drag_shares_a_stack_out_and_a_double_click_gathers_it() {
    let drag = |button: u8| {
        [
            (36, 0, 0),
            (-999, button, 5),
            (9, button + 1, 5),
            (10, button + 1, 5),
            (11, button + 1, 5),
            (-999, button + 2, 5),
        ]
    };
    assert_eq!(after(&[("dirt", 11)], &drag(0)), "9:3 dirt, 10:3 dirt, 11:3 dirt, 46:2 dirt");
    assert_eq!(after(&[("dirt", 11)], &drag(4)), "9:1 dirt, 10:1 dirt, 11:1 dirt, 46:8 dirt");
    assert_eq!(after(&[("dirt", 11)], &[&drag(0)[..], &[(20, 0, 6)]].concat()), "46:11 dirt");
    // Cloning and filling are for creative mode.
    assert_eq!(after(&[("dirt", 11)], &[&[(36, 2, 3)], &drag(8)[..]].concat()), "46:11 dirt");
}

#[test]
fn only_creative_mode_makes_items_and_never_an_overfull_stack() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let make = |slot, count| Play::CreativeSlot {
        slot,
        stack: Some(terrane_data::ItemStack::new(item("egg"), count)),
    };
    kit.send(ann, [make(36, 1), make(-1, 1), Play::PickBlock(at(0, -1, 0))]);
    assert_eq!((kit.seen(ann).slots[36], kit.dropped("egg").len()), (None, 0));
    kit.set_mode(ann, GameMode::Creative);
    kit.send(ann, [make(36, 2), make(37, 17), make(0, 1)]);
    kit.click(ann, 36, 2, 3);
    assert_eq!(kit.count(ann, "egg"), 2 + 16);
}

#[test]
fn a_click_that_was_predicted_rightly_is_not_answered_and_a_wrong_one_is() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.give(ann, "dirt", 5);
    let mut answers = |slot, count| {
        kit.seen(ann).packets.clear();
        let carried = Some(Prediction { item_id: item("dirt").id(), count, has_components: false });
        let (state_id, changed) = (kit.seen(ann).state_id, vec![(slot, None)]);
        kit.send(
            ann,
            [Play::WindowClick(Box::new(WindowClick {
                state_id,
                slot,
                changed,
                carried,
                ..Default::default()
            }))],
        );
        kit.seen(ann).count::<WindowItems<'_>>() + kit.seen(ann).count::<SetSlot<'_>>()
    };
    assert_eq!((answers(36, 5), answers(9, 64)), (0, 1));
    assert_eq!((kit.seen(ann).slots[9], kit.seen(ann).carried), (Some((item("dirt"), 5)), None));
}

#[test]
fn thrown_items_merge_and_go_to_whoever_has_room() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join_at("ann", 8.5, 8.5), kit.join_at("bob", 8.5, 30.5));
    kit.give(ann, "dirt", 5);
    kit.send(ann, vec![dig(DigAction::DropItem, at(0, 0, 0)); 3]);
    kit.pass(60);
    assert_eq!((kit.count(ann, "dirt"), kit.dropped("dirt")), (2, vec![3]));
    (0..35).for_each(|_| kit.give(bob, "bow", 1));
    kit.give(bob, "dirt", 62);
    let pile = kit.mobs()[0].pose.position;
    kit.move_to(bob, pile);
    assert_eq!((kit.count(bob, "dirt"), kit.dropped("dirt")), (64, vec![1]));
}

#[test]
fn a_dropped_item_keeps_its_age_through_a_restart_and_goes_after_five_minutes() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.force(0, 0, true);
    kit.give(ann, "dirt", 5);
    kit.send(ann, [dig(DigAction::DropStack, at(0, 0, 0))]);
    kit.leave(ann);
    kit.tick(3000);
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    kit.force(0, 0, true);
    kit.tick(2980);
    assert_eq!(kit.dropped("dirt"), [5]);
    kit.tick(30);
    assert!(kit.mobs().is_empty());
}

#[test]
fn what_does_not_fit_is_dropped_and_not_lost() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 8.5, 8.5);
    (0..37).for_each(|_| kit.give(ann, "bow", 1));
    assert_eq!((kit.count(ann, "bow"), kit.dropped("bow")), (36, vec![1]));
    assert_eq!(kit.mobs()[0].pose.position, on_ground(8.5, 8.5));
}

#[test]
fn creative_mode_cannot_litter_a_cell_without_end() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_mode(ann, GameMode::Creative);
    let make = Play::CreativeSlot { slot: 36, stack: Some(ItemStack::new(item("bow"), 1)) };
    let litter = [make, dig(DigAction::DropStack, at(0, 0, 0))];
    (0..11).for_each(|_| kit.send(ann, litter.iter().cycle().take(400).cloned()));
    assert_eq!(kit.head_count(), 1 + 2048);
}
