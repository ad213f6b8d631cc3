//! Being thrown back by a blow.

use terrane_data::Vec3;
use terrane_data::entity_options::IMMOVABLE;
use terrane_world::{Attribute, Entity, Gesture, Movement, Notice, Player};

use crate::attributes::attribute;
use crate::physics::launch_speed;

/// In blocks a tick, across and up, for a plain blow.
const STRENGTH: f64 = 0.4;
/// The most that enchantments make of it.
const MAX_STRENGTH: f64 = 3.0;
/// How far a push of one block a tick carries a body.
const SLIDE: f64 = 12.0;
/// How long a lift waits for the client to act on it.
const LIFT_TICKS: u8 = 200;
const MAX_LIFTS: u8 = 16;

/// The push of a blow that goes this way. `extra` is from sprinting and enchantments.
pub(crate) fn push_along(way: Vec3, extra: f64) -> Vec3 {
    let strength = if extra > 0.0 { STRENGTH / 2.0 + extra } else { STRENGTH };
    way.level() * (strength.min(MAX_STRENGTH) / way.level().length().max(1e-4))
}

/// The client moves its own body, so it is told the speed.
pub(crate) fn knock_back_player(player: &mut Player, push: Vec3) {
    let resistance = attribute(player, Attribute::KnockbackResistance);
    let push = push * f64::from((1.0 - resistance).max(0.0));
    if push == Vec3::ZERO {
        return;
    }
    let pose = player.state.pose;
    let y =
        if pose.on_ground { push.length().min(STRENGTH) } else { player.movement.flight.last_rise };
    let tilt_yaw = (-push.z).atan2(-push.x).to_degrees() as f32 - pose.rotation.yaw;
    player.notify(Notice::Knockback { velocity: Vec3 { y, ..push }, tilt_yaw });
    allow_for_push(&mut player.movement, push.length());
}

pub(crate) fn knock_back_creature(entity: &mut Entity, push: Vec3) {
    let can_move = entity.state.creature().is_some_and(|creature| !creature.no_ai);
    if push != Vec3::ZERO && can_move && !entity.state.options.is(&IMMOVABLE) {
        let state = entity.state.edit();
        let y = if state.pose.on_ground { launch_speed(STRENGTH) } else { state.velocity.y };
        state.velocity = Vec3 { y, ..state.velocity * 0.5 + push };
    }
}

/// Gives a player's body a speed, in blocks a tick.
pub(crate) fn launch(player: &mut Player, velocity: Vec3) {
    player.notify(Notice::Gesture(Gesture::Velocity(velocity)));
    allow_for_launch(&mut player.movement, velocity);
}

pub(crate) fn allow_for_launch(movement: &mut Movement, velocity: Vec3) {
    allow_for_push(movement, velocity.length());
    let flight = &mut movement.flight;
    flight.launch_speed = flight.launch_speed.max(velocity.length());
    flight.launch_rise = flight.launch_rise.max(velocity.y);
}

/// Lets a player's next moves go further, and take off once in mid-air.
pub(crate) fn allow_for_push(movement: &mut Movement, strength: f64) {
    let most = (2.0 * strength).max(4.0) * SLIDE;
    movement.pace.pushed =
        (movement.pace.pushed + strength * SLIDE).min(most).max(movement.pace.pushed);
    movement.flight.lifts = (movement.flight.lifts + 1).min(MAX_LIFTS);
    movement.flight.lift_ticks = LIFT_TICKS;
}
