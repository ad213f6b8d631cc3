//! Hands do not reach through walls.

use terrane_data::{BlockPos, Direction, GameMode};
use terrane_protocol::clientbound::CloseWindow;
use terrane_protocol::serverbound::{DigAction, Hand, Play};

use super::{above_ground, gets_to};
use crate::actor::dig;
use crate::kit::{Kit, at, on_ground};

fn click(position: BlockPos, face: Direction) -> Play {
    Play::UseItemOn { hand: Hand::Main, position, face, cursor: [0.5; 3], sequence: 1 }
}

#[test]
fn nothing_is_hit_mined_built_or_opened_through_a_wall() {
    let walls = [
        ("bedrock", false),
        ("glass_pane[north=true,south=true]", false),
        ("iron_door[facing=east]", false),
        ("stone_slab", true),
        ("cobweb", true),
    ];
    for (wall, has_gaps) in walls {
        let mut kit = Kit::arena();
        let (ann, bob) = (kit.join("ann"), kit.join_at("bob", 3.5, 0.5));
        kit.fill(at(2, 0, -5), at(2, 5, 5), wall);
        kit.set(at(3, 1, 1), "torch");
        kit.set(at(3, 1, -1), "chest");
        kit.give(ann, "dirt", 1);
        kit.hit(ann, bob);
        kit.send(ann, [dig(DigAction::Start, at(3, 1, 1)), click(at(3, 1, 2), Direction::Up)]);
        kit.touch(ann, at(3, 1, -1));
        let outcomes = [
            kit.seen(bob).health < 20.0,
            kit.block(at(3, 1, 1)) == "minecraft:air",
            kit.count(ann, "dirt") == 0,
            kit.seen(ann).window != 0,
        ];
        assert_eq!(outcomes, [has_gaps; 4], "{wall}");
    }
}

#[test]
fn a_click_on_the_far_face_of_a_wall_builds_nothing_behind_it() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.fill(at(2, 0, -5), at(2, 5, 5), "bedrock");
    kit.give(ann, "dirt", 2);
    kit.send(ann, [Direction::East, Direction::West].map(|face| click(at(2, 1, 0), face)));
    let blocks = [3, 1].map(|x| kit.block(at(x, 1, 0)));
    assert_eq!(blocks, ["minecraft:air", "minecraft:dirt"]);
}

#[test]
fn a_block_that_touches_the_air_only_at_an_edge_is_hidden() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_mode(ann, GameMode::Creative);
    kit.fill(at(1, 0, 0), at(1, 3, 0), "bedrock");
    kit.fill(at(0, 0, 1), at(0, 3, 1), "bedrock");
    kit.set(at(1, 1, 1), "stone");
    kit.look(ann, -45.0, 0.0);
    kit.send(ann, [dig(DigAction::Start, at(1, 1, 1))]);
    assert_eq!(kit.block(at(1, 1, 1)), "minecraft:stone");
}

#[test]
fn a_player_reaches_over_a_fence_and_through_a_slit_that_it_looks_through() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_mode(ann, GameMode::Creative);
    kit.fill(at(1, 0, -3), at(1, 0, 3), "oak_fence[north=true,south=true]");
    kit.send(ann, [dig(DigAction::Start, at(4, -1, 0))]);
    assert_eq!(kit.block(at(4, -1, 0)), "minecraft:air");

    // The slit is the eighth of a block above the soul sand.
    kit.fill(at(-2, 0, -5), at(-2, 5, 5), "bedrock");
    kit.set(at(-2, 1, 0), "soul_sand");
    kit.move_to(ann, above_ground(0.5, 0.17, 0.5));
    kit.set(at(-5, 2, 0), "stone");
    for (pitch, block) in [(0.0, "minecraft:stone"), (-4.0, "minecraft:air")] {
        kit.look(ann, 90.0, pitch);
        kit.send(ann, [dig(DigAction::Start, at(-5, 2, 0))]);
        assert_eq!(kit.block(at(-5, 2, 0)), block);
    }
}

#[test]
fn a_window_closes_for_a_player_who_goes_behind_a_wall_but_not_for_one_who_stays() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set(at(3, 0, 0), "chest");
    kit.touch(ann, at(3, 0, 0));
    assert!(gets_to(&mut kit, ann, on_ground(-1.5, 0.5)));
    kit.fill(at(1, 0, -5), at(1, 5, 5), "bedrock");
    kit.pass(2);
    assert_eq!(kit.seen(ann).count::<CloseWindow>(), 0);
    assert!(gets_to(&mut kit, ann, on_ground(-1.5, 2.5)));
    assert_eq!(kit.seen(ann).count::<CloseWindow>(), 1);
}
