//! For a player who may not fly, what goes up comes down.
//!
//! From the last place where anything could have held it, a body may be no higher than the best jump
//! would leave it after as many moves. Moves are counted and not time, so lag changes nothing.

use terrane_data::{BlockState, Collision, StatusEffect, Vec3};
use terrane_world::{Attribute, Flight, Player};

use super::silence::note_move;
use crate::attributes::attribute;
use crate::physics::{DRAG, GRAVITY};
use crate::reach::KnownBlocks;

/// The best take-off, in blocks a tick. A jump is 0.42, and a step up 0.6.
const BEST_RISE: f64 = 0.6;
const SLOW_GRAVITY: f64 = 0.01;
/// Ground this far below still counts.
const NEAR_GROUND: f64 = 0.6;
const TOLERANCE: f64 = 0.5;
/// The furthest that one correction takes a body down.
const LONGEST_PULL: f64 = 8.0;

pub(crate) fn take_off(flight: &mut Flight, y: f64) {
    flight.ceiling = y;
    flight.rise = flight.rise.max(BEST_RISE);
    flight.has_stalled = false;
}

/// A client that is put back loses its speed. That counts once in a fall, or it could glide.
pub(crate) fn stall(flight: &mut Flight) {
    if !flight.has_stalled {
        flight.has_stalled = true;
        flight.rise = flight.rise.max(0.0);
    }
}

/// A slime block or a bed gives back the speed of a fall of this many blocks.
pub(crate) fn bounce(flight: &mut Flight, fallen: f64) {
    flight.rise = flight.rise.max((2.0 * GRAVITY * fallen).sqrt() + 2.0 * GRAVITY);
}

/// Whether a bounce or a bubble column may be carrying the body up faster than a jump could.
pub(crate) fn is_thrown_up(flight: &Flight) -> bool {
    flight.rise > BEST_RISE
}

/// Forgets the lifts that the client has not used in time. Call once a beat.
pub(crate) fn expire_lifts(flight: &mut Flight) {
    flight.lift_ticks = flight.lift_ticks.saturating_sub(1);
    if flight.lift_ticks == 0 {
        flight.lifts = 0;
        flight.launch_speed = 0.0;
        flight.launch_rise = 0.0;
    }
}

/// If a move to `to` is flight, where the body belongs instead.
pub(crate) fn pull_down(player: &mut Player, blocks: &KnownBlocks<'_>, to: Vec3) -> Option<Vec3> {
    let around = &blocks.around;
    let (from, body) = (player.state.pose.position, player.body_at(to));
    // A client does not fall through a chunk that it lacks.
    let is_held = around.drop_below(body, NEAR_GROUND) < NEAR_GROUND
        || !player.knows_chunk(to.chunk())
        || player.state.effects.has(StatusEffect::LEVITATION);
    let jump = attribute(player, Attribute::JumpStrength)
        + 0.1 * player.state.effects.level(StatusEffect::JUMP_BOOST);
    // Some small blocks stand elsewhere in their cube for the client than for us.
    let is_afloat = !is_held
        && body.grown(0.0, NEAR_GROUND).blocks().any(|at| {
            let state = around.block_at(at.center());
            let may_bear = state.collision() == Collision::Other && f64::from(at.y) <= to.y;
            // The client may still stand on a block that is gone.
            let once_bore = |former: BlockState| {
                buoys(former) || (former.collision() != Collision::Empty && f64::from(at.y) <= to.y)
            };
            may_bear || buoys(state) || blocks.former_states(at).any(once_bore)
        });
    let (here, flight) = (player.body_at(from), &mut player.movement.flight);
    flight.last_rise = to.y - from.y;
    // The strength of a jump may have grown since the last move.
    if player.state.pose.on_ground {
        flight.rise = flight.rise.max(jump.into());
    }
    flight.ceiling += flight.rise;
    let falls_slowly = flight.rise <= 0.0 && player.state.effects.has(StatusEffect::SLOW_FALLING);
    flight.rise = (flight.rise - if falls_slowly { SLOW_GRAVITY } else { GRAVITY }) * DRAG;
    if is_afloat && around.block_at(to).has_fluid() {
        // A bubble column throws a body out at speed.
        flight.rise = flight.rise.max(flight.last_rise.min(1.8));
    }
    let is_held = is_held || is_afloat;
    note_move(&mut player.movement.silence, is_held);
    if !is_held && to.y <= flight.ceiling + TOLERANCE {
        return None;
    } else if !is_held && flight.lifts == 0 {
        let excess = (from.y - flight.ceiling).clamp(0.0, LONGEST_PULL);
        flight.last_rise = 0.0;
        return Some(Vec3 { y: from.y - around.drop_below(here, excess), ..from });
    } else if !is_held {
        flight.lifts -= 1;
        flight.rise = flight.rise.max(flight.launch_rise);
    }
    take_off(flight, to.y);
    flight.rise = flight.rise.max(jump.into());
    None
}

/// Whether an effect keeps the player from falling as others do.
pub(crate) fn floats(player: &Player) -> bool {
    player.state.effects.has(StatusEffect::LEVITATION)
        || player.state.effects.has(StatusEffect::SLOW_FALLING)
}

/// Whether a body in this block need not fall.
fn buoys(state: BlockState) -> bool {
    state.has_fluid() || state.is_climbable() || state.slows_falling()
}
