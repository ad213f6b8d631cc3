//! The fastest that legs can go is never put back.

use terrane_data::Vec3;

use super::{above_ground, arc, setbacks};
use crate::kit::{GROUND, Kit, at};

/// A sprint with a jump on every second tick, under a roof that leaves no room to rise. It turns at
/// the ends of a corridor of 60 blocks, at no cost.
fn sprint_jumps(slipperiness: f64, ticks: u32) -> Vec<Vec3> {
    let (mut speed, mut run) = (0.0, 0.0);
    let mut places = Vec::new();
    for tick in 0..ticks {
        let jumps = tick % 2 == 0;
        speed += if jumps { 0.2 + 0.13 * (0.6 / slipperiness).powi(3) } else { 0.026 };
        run += speed;
        speed *= if jumps { 0.91 * slipperiness } else { 0.91 };
        let x = 61.0 - (run % 120.0 - 60.0_f64).abs();
        places.push(above_ground(x, if jumps { 0.0125 } else { 0.0 }, 0.5));
    }
    places
}

#[test]
fn sprinting_and_jumping_under_a_low_roof_is_never_put_back_on_any_floor() {
    for (floor, slipperiness) in [("stone", 0.6), ("slime_block", 0.8), ("blue_ice", 0.989)] {
        let mut kit = Kit::arena();
        let ann = kit.join_at("ann", 1.0, 0.5);
        kit.fill(at(0, -1, 0), at(62, -1, 0), floor);
        kit.fill(at(0, 1, 0), at(62, 1, 0), "iron_trapdoor[half=top]");
        let run = sprint_jumps(slipperiness, 1800);
        assert_eq!(setbacks(&mut kit, ann, run, 1), 0, "{floor}");
    }
}

#[test]
fn the_same_speed_in_the_open_is_put_back() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 1.0, 0.5);
    assert!(setbacks(&mut kit, ann, sprint_jumps(0.8, 400), 1) > 0);
}

#[test]
fn a_bubble_column_and_a_bounce_lift_a_body_faster_than_legs() {
    let mut kit = Kit::arena();
    let (ann, floor) = (kit.join("ann"), f64::from(GROUND));
    kit.fill(at(0, 0, 0), at(0, 370, 0), "bubble_column[drag=false]");
    let ride = (1..520).map(|tick| above_ground(0.5, 0.7 * f64::from(tick), 0.5));
    assert_eq!(setbacks(&mut kit, ann, ride, 1), 0);

    kit.set(at(5, -1, 0), "slime_block");
    kit.move_to(ann, above_ground(5.5, 370.0, 0.5));
    let heights = [arc(floor + 370.0, 0.0, floor), arc(floor, 3.5, floor), arc(floor, 2.0, floor)];
    let bounces = heights.concat().into_iter().map(|y| Vec3::new(5.5, y, 0.5));
    assert_eq!(setbacks(&mut kit, ann, bounces, 1), 0);
}
