//! Breaking and placing blocks outside creative mode.

use terrane_data::GameMode;
use terrane_protocol::clientbound::BlockChange;
use terrane_protocol::serverbound::DigAction::{Finish, Start};

use crate::actor::dig;
use crate::kit::{Kit, at};

/// The ticks until the block goes, for a client that says at once that it has finished.
fn ticks_to_mine(block: &str, tool: &str) -> (u32, Kit) {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(4, 0, 0), block);
    kit.give(ann, tool, 1);
    kit.send(ann, [dig(Start, at(4, 0, 0)), dig(Finish, at(4, 0, 0))]);
    let gone = (0..400).find(|_| {
        let is_gone = kit.block(at(4, 0, 0)) == "minecraft:air";
        kit.pass(1);
        is_gone
    });
    (gone.unwrap_or(u32::MAX), kit)
}

#[test]
fn mining_takes_the_time_of_the_tool_and_only_the_right_one_gets_the_item() {
    for (block, tool, ticks, drops) in [
        ("stone", "wooden_pickaxe", 23, 1),
        ("stone", "stick", 150, 0),
        ("cobblestone", "diamond_pickaxe", 8, 1),
        ("torch", "stick", 0, 0),
    ] {
        let (taken, mut kit) = ticks_to_mine(block, tool);
        assert!(
            (ticks * 3 / 4 - 1..=ticks).contains(&(taken as i32)),
            "{block} by {tool}: {taken}"
        );
        assert_eq!(kit.dropped("cobblestone").len(), drops);
    }
    assert_eq!(ticks_to_mine("bedrock", "netherite_pickaxe").0, u32::MAX);
}

#[test]
fn blocks_that_are_finished_in_one_burst_break_one_after_another() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.send(ann, (1..4).flat_map(|x| [dig(Start, at(x, -1, 0)), dig(Finish, at(x, -1, 0))]));
    let mut left_after = |ticks| {
        kit.pass(ticks);
        (1..4).filter(|&x| kit.block(at(x, -1, 0)) != "minecraft:air").count()
    };
    assert_eq!([left_after(5), left_after(15), left_after(30)], [3, 2, 0]);
}

#[test]
fn a_tool_wears_out() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.give(ann, "golden_pickaxe", 1);
    for left in (0..32).rev() {
        kit.set(at(4, 0, 0), "netherrack");
        kit.send(ann, [dig(Start, at(4, 0, 0))]);
        assert_eq!(kit.count(ann, "golden_pickaxe"), usize::from(left > 0));
    }
}

#[test]
fn placing_uses_the_item_up_and_a_refusal_costs_nothing() {
    let mut kit = Kit::arena();
    let (ann, _bob) = (kit.join("ann"), kit.join_at("bob", 3.5, 0.5));
    kit.give(ann, "stone", 3);
    kit.touch(ann, at(2, -1, 0));
    kit.seen(ann).packets.clear();
    // Inside herself, inside him, and too far.
    [0, 3, 8].into_iter().for_each(|x| kit.touch(ann, at(x, -1, 0)));
    kit.set_mode(ann, GameMode::Adventure);
    kit.touch(ann, at(1, -1, 0));
    kit.send(ann, [dig(Start, at(2, 0, 0)), dig(Finish, at(2, 0, 0))]);
    kit.pass(200);
    let built: Vec<_> = (0..9).filter(|&x| kit.block(at(x, 0, 0)) == "minecraft:stone").collect();
    assert_eq!((built, kit.count(ann, "stone")), (vec![2], 2));
    assert_eq!(kit.seen(ann).count::<BlockChange>(), 4 * 2 + 2);
}
