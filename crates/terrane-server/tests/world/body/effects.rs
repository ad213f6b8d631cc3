//! The checks on moves, under status effects.

use terrane_data::{StatusEffect, Vec3};
use terrane_rules::operations::EntityOperation;
use terrane_world::ActiveEffect;

use super::{above_ground, arc, setbacks};
use crate::actor::Who;
use crate::kit::Kit;
use crate::orders::Orders;

fn add(kit: &mut Kit, who: Who, effect: StatusEffect, level: u16) {
    let effect = ActiveEffect { effect, level, ticks_left: None, shows_icon: true };
    kit.on(who, move |it| it.order(EntityOperation::AddEffect(effect)));
}

fn at_heights(heights: impl IntoIterator<Item = f64>) -> impl Iterator<Item = Vec3> {
    heights.into_iter().map(|up| above_ground(0.5, up, 0.5))
}

#[test]
fn slow_falling_lets_a_body_sink_slowly_and_never_climb() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    add(&mut kit, ann, StatusEffect::SLOW_FALLING, 1);
    kit.move_to(ann, above_ground(0.5, 40.0, 0.5));
    let sinking = (0..90).scan((40.0, 0.0), |(height, speed), _| {
        *speed = (*speed - 0.01) * 0.98;
        *height += *speed;
        Some(*height)
    });
    assert_eq!(setbacks(&mut kit, ann, at_heights(sinking), 1), 0);
    kit.move_to(ann, above_ground(0.5, 0.0, 0.5));
    assert!(setbacks(&mut kit, ann, at_heights((1..40).map(|tick| 0.3 * f64::from(tick))), 1) > 0);
}

#[test]
fn the_first_boosted_jump_and_the_flight_after_levitation_are_not_put_back() {
    let mut kit = Kit::arena();
    let ann = kit.join_at("ann", 0.5, 0.5);
    add(&mut kit, ann, StatusEffect::JUMP_BOOST, 5);
    assert_eq!(setbacks(&mut kit, ann, at_heights(arc(0.0, 0.92, 0.0)), 1), 0);

    add(&mut kit, ann, StatusEffect::LEVITATION, 40);
    assert_eq!(setbacks(&mut kit, ann, at_heights([0.4, 1.1, 2.1, 3.3, 4.7, 6.2]), 1), 0);
    kit.on(ann, |it| it.order(EntityOperation::RemoveEffect(None)));
    let rising = arc(6.2, 1.6, 0.0).into_iter().take(20);
    assert_eq!(setbacks(&mut kit, ann, at_heights(rising), 1), 0);
}
