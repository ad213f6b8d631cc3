//! Moving, falling, drowning and hunger.

mod arrival;
mod effects;
mod lag;
mod out_of_sight;
mod speed;
mod walls;

use terrane_data::{GameMode, Vec3};
use terrane_protocol::clientbound::{Abilities, SyncPosition, SystemChat};
use terrane_protocol::serverbound::{EntityAction, Play};

use crate::actor::{Who, step};
use crate::kit::{GROUND, Kit, at, on_ground};

/// The heights of a body that leaves `y` at this speed, until it is down to `floor`.
fn arc(mut y: f64, mut speed: f64, floor: f64) -> Vec<f64> {
    let mut heights = Vec::new();
    while heights.last() != Some(&floor) {
        y = (y + speed).max(floor);
        speed = (speed - 0.08) * 0.98;
        heights.push(y);
    }
    heights
}

/// Drops a player this far onto `block`, and returns the health that is left.
fn health_after_fall(blocks: f64, block: &str) -> f32 {
    let mut kit = Kit::arena();
    let (ann, floor) = (kit.join("ann"), f64::from(GROUND));
    kit.set(at(0, if block == "water" { 0 } else { -1 }, 0), block);
    kit.move_to(ann, Vec3::new(0.5, floor + blocks, 0.5));
    // All in one burst, and never admitting to a landing.
    let moves = arc(floor + blocks, 0.0, floor).into_iter().map(|y| Play::Move {
        position: Some(Vec3::new(0.5, y, 0.5)),
        rotation: None,
        on_ground: false,
    });
    kit.send(ann, moves);
    kit.seen(ann).health
}

fn setbacks(
    kit: &mut Kit,
    who: Who,
    moves: impl IntoIterator<Item = Vec3>,
    per_tick: usize,
) -> usize {
    kit.seen(who).packets.clear();
    for some in Vec::from_iter(moves).chunks(per_tick) {
        kit.send(who, some.iter().copied().map(step));
    }
    kit.seen(who).count::<SyncPosition>()
}

#[test]
fn a_fall_hurts_by_its_height_and_by_what_ends_it() {
    let falls = [
        (3.0, "stone"),
        (10.0, "stone"),
        (13.0, "hay_block"),
        (40.0, "water"),
        (40.0, "slime_block"),
        (23.0, "stone"),
    ];
    assert_eq!(
        falls.map(|(blocks, block)| health_after_fall(blocks, block)),
        [20.0, 13.0, 18.0, 20.0, 20.0, 0.0]
    );
}

#[test]
fn sprinting_and_jumping_is_never_set_back_even_in_bursts() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let heights = arc(GROUND.into(), 0.42, GROUND.into());
    let mut run = (0..).map(|tick: usize| {
        Vec3::new(
            0.5,
            heights[tick % heights.len()],
            0.5 + 0.36 * (tick % 200).abs_diff(100) as f64 - 36.0,
        )
    });
    kit.move_to(ann, run.next().unwrap());
    assert_eq!(setbacks(&mut kit, ann, run.by_ref().take(400), 1), 0);
    kit.pass(100);
    assert_eq!(setbacks(&mut kit, ann, run.take(100), 100), 0);
}

#[test]
fn moving_faster_than_legs_can_is_set_back() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    assert_eq!(setbacks(&mut kit, ann, [on_ground(8.5, 0.5)], 1), 1);
    assert_eq!(kit.place_of(ann), on_ground(0.5, 0.5));
    let to_and_fro = (0..400).map(|tick: u32| on_ground(0.5 + f64::from(tick % 2), 0.5));
    assert!(setbacks(&mut kit, ann, to_and_fro, 1) > 10);
}

#[test]
fn only_creative_mode_flies() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    let hovering = || {
        (1..60).map(|tick: u32| {
            on_ground(0.5, 0.5) + Vec3::new(0.0, f64::from(tick.min(8)) * 0.2, 0.0)
        })
    };
    kit.seen(ann).packets.clear();
    kit.send(ann, [Play::Abilities { flying: true }]);
    assert_eq!(kit.seen(ann).count::<Abilities>(), 1);
    assert!(setbacks(&mut kit, ann, hovering(), 1) > 0);
    kit.set_mode(ann, GameMode::Creative);
    kit.pass(1);
    assert_eq!(setbacks(&mut kit, ann, hovering(), 1), 0);
}

#[test]
fn a_ladder_and_water_hold_a_body_up() {
    for block in ["ladder", "water"] {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        kit.fill(at(0, 0, 0), at(0, 12, 0), block);
        let climb =
            (1..100).map(|tick| on_ground(0.5, 0.5) + Vec3::new(0.0, f64::from(tick) * 0.12, 0.0));
        assert_eq!(setbacks(&mut kit, ann, climb, 1), 0);
    }
}

#[test]
fn a_player_drowns_after_fifteen_seconds_unless_the_rule_is_off() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_rules(|rules| rules.natural_health_regeneration = false);
    kit.fill(at(0, 0, 0), at(0, 2, 0), "water");
    kit.pass(315);
    assert_eq!(kit.seen(ann).health, 20.0);
    kit.pass(30);
    assert_eq!(kit.seen(ann).health, 16.0);
    kit.set_rules(|rules| rules.drowning_damage = false);
    kit.pass(100);
    assert_eq!(kit.seen(ann).health, 16.0);
}

#[test]
fn the_void_kills_in_any_mode() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.set_mode(ann, GameMode::Creative);
    kit.move_to(ann, Vec3::new(0.5, -200.0, 0.5));
    kit.pass(50);
    assert!(
        kit.seen(ann).health == 0.0
            && kit.seen(ann).was_told::<SystemChat<'_>>("death.attack.outOfWorld")
    );
}

#[test]
fn sprinting_makes_hungry_starving_stops_short_of_death_and_food_heals() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.send(ann, [Play::EntityAction(EntityAction::StartSprinting)]);
    (0..5500).for_each(|tick| kit.walk(ann, on_ground(0.5 + 0.28 * f64::from(tick % 2), 0.5)));
    assert_eq!((kit.seen(ann).food, kit.seen(ann).health), (0, 1.0));
    kit.give(ann, "cooked_beef", 5);
    for _ in 0..4 {
        kit.use_item(ann);
        kit.pass(32);
    }
    // The fourth found no room.
    assert_eq!(kit.count(ann, "cooked_beef"), 2);
    kit.pass(100);
    assert!(kit.seen(ann).health > 10.0);
}

#[test]
fn a_fall_starts_from_rest_after_a_setback() {
    let mut kit = Kit::arena();
    let (ann, floor) = (kit.join("ann"), f64::from(GROUND));
    let fall = |from: f64| arc(from, 0.0, floor).into_iter().map(|y| Vec3::new(0.5, y, 0.5));
    kit.move_to(ann, Vec3::new(0.5, floor + 150.0, 0.5));
    assert_eq!(setbacks(&mut kit, ann, fall(floor + 150.0).take(40).chain([Vec3::ZERO]), 1), 1);
    let y = kit.seen(ann).position.y;
    assert_eq!(setbacks(&mut kit, ann, fall(y), 1), 0);
}

/// Moves of 0.25 in a straight line.
fn small_steps(from: Vec3, to: Vec3) -> impl Iterator<Item = Vec3> {
    let count = ((to - from).length() / 0.25).ceil() as u32;
    (1..=count).map(move |done| from + (to - from) * (f64::from(done) / f64::from(count)))
}

/// Whether the player gets to `to` in small steps without being put back.
fn gets_to(kit: &mut Kit, who: Who, to: Vec3) -> bool {
    let from = kit.place_of(who);
    setbacks(kit, who, small_steps(from, to), 100) == 0 && kit.place_of(who) == from + (to - from)
}

fn above_ground(x: f64, up: f64, z: f64) -> Vec3 {
    on_ground(x, z) + Vec3::new(0.0, up, 0.0)
}
