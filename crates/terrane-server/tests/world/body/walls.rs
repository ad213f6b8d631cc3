//! Walls stop a body, and nothing else does.

use terrane_data::GameMode;

use super::{above_ground, arc, gets_to, setbacks, small_steps};
use crate::kit::{GROUND, Kit, at, on_ground};

#[test]
fn a_wall_stops_small_steps_and_long_moves_in_every_mode_but_spectator() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let walls = [
        "bedrock",
        "glass_pane[north=true,south=true]",
        "iron_door[facing=east]",
        "oak_trapdoor[facing=east,open=true]",
        "oak_fence[north=true,south=true]",
        "bamboo",
        "pointed_dripstone[thickness=base]",
        "shulker_box",
    ];
    for mode in [GameMode::Survival, GameMode::Creative, GameMode::Spectator] {
        kit.set_mode(ann, mode);
        for wall in walls {
            kit.fill(at(2, 0, -3), at(2, 2, 3), wall);
            kit.move_to(ann, on_ground(0.5, 0.5));
            let in_steps = gets_to(&mut kit, ann, on_ground(4.5, 0.5));
            assert_eq!(kit.place_of(ann).x > 2.5, mode == GameMode::Spectator);
            kit.move_to(ann, on_ground(0.5, 0.5));
            let at_once = setbacks(&mut kit, ann, [on_ground(4.5, 0.5)], 1) == 0;
            assert_eq!([in_steps, at_once], [mode == GameMode::Spectator; 2], "{wall}, {mode:?}");
            kit.pass(10);
        }
    }
}

#[test]
fn no_series_of_tiny_moves_creeps_into_a_wall() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 1.7, 0.5);
    kit.fill(at(2, 0, -1), at(2, 2, 1), "bedrock");
    for _ in 0..50 {
        let x = kit.place_of(ann).x;
        kit.walk(ann, on_ground(x + 0.0001, 0.5));
    }
    assert!(kit.place_of(ann).x < 1.701);
    assert!(!gets_to(&mut kit, ann, on_ground(3.5, 0.5)));
}

#[test]
fn floors_and_ceilings_stop_a_body() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_mode(ann, GameMode::Creative);
    for layer in ["stone", "white_carpet", "iron_trapdoor[half=top]"] {
        kit.fill(at(-1, 3, -1), at(1, 3, 1), layer);
        for (from, to) in [(0.0, 5.0), (5.0, 0.0)] {
            kit.move_to(ann, above_ground(0.5, from, 0.5));
            assert_eq!(setbacks(&mut kit, ann, [above_ground(0.5, to, 0.5)], 1), 1, "{layer}");
            assert!(!gets_to(&mut kit, ann, above_ground(0.5, to, 0.5)), "{layer}");
        }
    }
}

#[test]
fn a_body_goes_round_corners_and_over_steps_but_not_between_two_edges() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 0.7, 0.8);
    kit.fill(at(1, 0, 0), at(1, 1, 0), "stone");
    // The straight line cuts the corner.
    assert_eq!(setbacks(&mut kit, ann, [on_ground(1.2, 1.3), on_ground(0.7, 0.8)], 1), 0);
    kit.move_to(ann, on_ground(0.5, 0.5));
    kit.fill(at(0, 0, 1), at(0, 1, 1), "stone");
    assert_eq!(setbacks(&mut kit, ann, [on_ground(1.5, 1.5)], 1), 1);

    kit.set(at(-1, 0, 0), "stone_slab");
    assert_eq!(setbacks(&mut kit, ann, [above_ground(0.2, 0.5, 0.5)], 1), 0);
    // At speed, one move steps onto the slab's corner and off it again.
    kit.move_to(ann, on_ground(-0.5, -0.3));
    kit.fill(at(-2, 0, -1), at(-2, 1, -1), "stone");
    assert_eq!(setbacks(&mut kit, ann, [on_ground(-1.4, 0.4)], 1), 0);
}

#[test]
fn a_body_ducks_under_a_slab_and_does_not_rise_through_it() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.fill(at(2, 1, -1), at(4, 1, 1), "stone_slab[type=top]");
    assert!(gets_to(&mut kit, ann, on_ground(3.5, 0.5)));
    assert_eq!(setbacks(&mut kit, ann, [above_ground(3.5, 0.42, 0.5)], 1), 1);
    kit.leave(ann);
    let ann = kit.join("ann");
    assert_eq!(setbacks(&mut kit, ann, [above_ground(3.5, 0.42, 0.5)], 1), 1);
}

#[test]
fn a_gap_of_one_block_admits_only_a_body_that_swims_or_is_pressed_down() {
    for (block, up, fits) in [("air", 0, false), ("water", 0, true), ("oak_trapdoor", 1, true)] {
        let mut kit = Kit::arena();
        let ann = kit.join_at("ann", 1.5, 0.5);
        kit.fill(at(2, 1, -1), at(5, 2, 1), "stone");
        kit.set(at(1, up, 0), block);
        assert_eq!(gets_to(&mut kit, ann, on_ground(7.5, 0.5)), fits, "{block}");
        assert!(!gets_to(&mut kit, ann, on_ground(4.5, 0.5)), "it has stood up");
    }
}

#[test]
fn a_body_can_leave_a_block_that_was_put_on_it_but_not_enter_the_next() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.fill(at(0, 0, 0), at(1, 1, 0), "stone");
    assert!(!gets_to(&mut kit, ann, on_ground(2.5, 0.5)));
    assert!(gets_to(&mut kit, ann, on_ground(-1.5, 0.5)));
    assert!(!gets_to(&mut kit, ann, on_ground(0.5, 0.5)));
}

#[test]
fn shapes_that_depend_on_the_body_or_the_place_stop_no_legal_move() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.fill(at(2, 0, 0), at(2, 3, 0), "scaffolding");
    kit.fill(at(3, 0, 0), at(3, 1, 0), "powder_snow");
    for (x, up) in [(2.5, 0.0), (2.5, 4.0), (2.5, 0.0), (4.5, 0.0)] {
        assert!(gets_to(&mut kit, ann, above_ground(x, up, 0.5)));
    }
    // These graze the stalks where the data has them, but not where they may stand.
    for (block, z) in [("bamboo", 0.3), ("pointed_dripstone", 0.1)] {
        kit.fill(at(6, 0, 0), at(6, 1, 0), block);
        let path = small_steps(on_ground(5.0, z), on_ground(8.0, z));
        kit.move_to(ann, on_ground(5.0, z));
        assert_eq!(setbacks(&mut kit, ann, path, 1), 0, "{block}");
    }
}

#[test]
fn a_jump_into_a_ceiling_or_along_a_wall_is_not_put_back() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 0.7, 0.5);
    kit.fill(at(1, 0, 0), at(1, 0, 9), "oak_fence[north=true,south=true,west=true]");
    kit.fill(at(0, 3, 0), at(0, 3, 9), "stone");
    let floor = f64::from(GROUND);
    let heights = arc(floor, 0.42, floor).into_iter().map(|y| (y - floor).min(1.2));
    let path =
        heights.zip(1..).map(|(up, tick)| above_ground(0.7, up, 0.5 + 0.3 * f64::from(tick)));
    assert_eq!(setbacks(&mut kit, ann, path, 1), 0);
}
