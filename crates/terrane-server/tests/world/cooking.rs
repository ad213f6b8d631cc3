//! Furnaces, blast furnaces and smokers.

use terrane_data::{BlockPos, GameMode};
use terrane_protocol::clientbound::WindowGauge;
use terrane_protocol::serverbound::DigAction;
use terrane_world::EntityMut;

use crate::actor::{Who, dig, item};
use crate::kit::Kit;

const OVEN: BlockPos = BlockPos::new(2, -60, 0);
const HOTBAR: i16 = 30;
const SHIFT: u8 = 1;

/// The oven has been lit for one tick when it returns.
fn stocked(oven: &str, raw: (&str, u8), fuel: (&str, u8)) -> (Kit, Who) {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(OVEN, oven);
    kit.give(ann, raw.0, raw.1);
    kit.give(ann, fuel.0, fuel.1);
    kit.touch(ann, OVEN);
    kit.click(ann, HOTBAR, 0, SHIFT);
    kit.click(ann, HOTBAR + 1, 0, SHIFT);
    (kit, ann)
}

fn counts(kit: &mut Kit, who: Who) -> [u8; 3] {
    [0, 1, 2].map(|at| kit.seen(who).slots[at].map_or(0, |(_, count)| count))
}

#[test]
fn one_coal_cooks_eight_items_to_the_tick_in_every_oven() {
    for (oven, raw, ticks) in [
        ("furnace", "cobblestone", 200),
        ("blast_furnace", "raw_iron", 100),
        ("smoker", "beef", 100),
    ] {
        let (mut kit, ann) = stocked(oven, (raw, 9), ("coal", 1));
        // A window shows the blocks as the tick before has left them.
        kit.pass(ticks - 1);
        assert_eq!(counts(&mut kit, ann), [9, 0, 0], "{oven}");
        kit.pass(1);
        assert_eq!(counts(&mut kit, ann), [8, 0, 1], "{oven}");
        kit.pass(7 * ticks - 1);
        assert!(kit.block(OVEN).contains("lit=true"));
        kit.pass(1);
        assert!(kit.block(OVEN).contains("lit=false"));
        assert_eq!(counts(&mut kit, ann), [1, 0, 8], "{oven}");
        assert!(kit.seen(ann).count::<WindowGauge>() > 16 * ticks as usize);
    }
}

#[test]
fn an_oven_burns_nothing_for_what_it_cannot_cook() {
    let (mut kit, ann) = stocked("smoker", ("raw_iron", 1), ("coal", 1));
    assert_eq!(counts(&mut kit, ann), [0, 1, 0]);
    // The ore has gone to the backpack. By hand it goes into the top slot, and into no other.
    for slot in [3, 2, 1, 0] {
        kit.click(ann, slot, 0, 0);
    }
    kit.pass(200);
    assert_eq!(counts(&mut kit, ann), [1, 1, 0]);
}

#[test]
fn a_furnace_goes_on_after_a_restart_and_pays_whoever_empties_it() {
    let (mut kit, _) = stocked("furnace", ("raw_gold", 3), ("lava_bucket", 1));
    kit.pass(300);
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let bob = kit.join("bob");
    kit.pass(300);
    kit.touch(bob, OVEN);
    assert_eq!(
        kit.seen(bob).slots[1..3],
        [Some((item("bucket"), 1)), Some((item("gold_ingot"), 3))]
    );
    kit.click(bob, 2, 0, SHIFT);
    let points = kit.on(bob, |it| match it.entity() {
        EntityMut::Player(player) => player.state.experience.total,
        EntityMut::Other(_) => 0,
    });
    assert_eq!((kit.count(bob, "gold_ingot"), points), (3, 3));
}

#[test]
fn the_book_stocks_a_furnace_and_breaking_it_spills_all() {
    let (mut kit, ann) = stocked("furnace", ("sand", 5), ("stick", 9));
    kit.ask_for_recipe(ann, "charcoal", true);
    assert_eq!((counts(&mut kit, ann), kit.count(ann, "sand")), ([0, 8, 0], 5));
    kit.ask_for_recipe(ann, "glass", true);
    kit.set_mode(ann, GameMode::Creative);
    kit.send(ann, [dig(DigAction::Start, OVEN)]);
    assert_eq!((kit.dropped("sand"), kit.dropped("stick")), (vec![5], vec![8]));
}
