//! How far a player may move in how long.
//!
//! The allowance grows by the clock and can be saved up, so moves that lag has held back all count
//! when they arrive together.

use std::sync::LazyLock;
use std::time::Duration;

use terrane_data::entity_options::FLY_SPEED;
use terrane_data::{Block, BlockState, Collision, StatusEffect, Vec3};
use terrane_world::geometry::{Blocks, any_block};
use terrane_world::{Attribute, LONGEST_LAG, Player};

use super::flight::is_thrown_up;
use crate::attributes::{WALKING_SPEED, attribute};
use crate::reach::KnownBlocks;

// Speeds are in blocks a second. The best of each kind is that of sprinting and jumping.
/// The best is 7.1.
const ON_FOOT: f64 = 10.0;
/// A roof cuts each jump short, and each jump adds speed. The best is 11.1.
const UNDER_A_ROOF: f64 = 13.0;
/// The best, under a roof, is 14.6.
const ON_SLIME: f64 = 17.0;
/// The best, under a roof, is 26.8.
const ON_ICE: f64 = 30.0;
/// A bubble column lifts a body at 14, and throws it out at up to 36.
const IN_BUBBLES: f64 = 20.0;
/// A spectator's fastest is 87, with this flying speed.
const SPECTATOR_FLY_SPEED: f32 = 0.2;
const IN_FLIGHT: f64 = 100.0;
/// A move of up to this many blocks is within the limit anywhere, so it reads no blocks.
const SLOW_MOVE: f64 = 0.4;
/// Across, and up or down. The fastest fall is 3.9 blocks a tick.
const LONGEST_MOVE_ON_FOOT: f64 = 5.0;
/// No move is longer than this in any mode.
pub(crate) const LONGEST_MOVE: f64 = 100.0;

/// The blocks that allow more speed over or in them.
static FAST_BLOCKS: LazyLock<[(Block, f64); 6]> = LazyLock::new(|| {
    let speeds = [
        ("ice", ON_ICE),
        ("packed_ice", ON_ICE),
        ("blue_ice", ON_ICE),
        ("frosted_ice", ON_ICE),
        ("slime_block", ON_SLIME),
        ("bubble_column", IN_BUBBLES),
    ];
    speeds.map(|(name, speed)| (Block::from_name(name).expect("the game has this block"), speed))
});

/// Counts a move, and says whether it is within the limit. Falling and bouncing cost nothing.
/// `now` is on the players' clock.
pub(crate) fn keeps_pace(
    player: &mut Player,
    blocks: &KnownBlocks<'_>,
    step: Vec3,
    may_fly: bool,
    now: Duration,
) -> bool {
    let across = step.level().length();
    let boost = boost(player);
    let flight = &player.movement.flight;
    let longest_on_foot = LONGEST_MOVE_ON_FOOT * boost + flight.launch_speed.max(flight.rise - 1.0);
    let is_too_long =
        step.length() > LONGEST_MOVE || (!may_fly && across.max(step.y.abs()) > longest_on_foot);
    if is_too_long {
        return false;
    }
    let is_free_to_rise = !may_fly && is_thrown_up(&player.movement.flight);
    let distance = if is_free_to_rise { across } else { across.max(step.y) };
    let speed = if may_fly {
        IN_FLIGHT
            * f64::from(player.state.options.number(&FLY_SPEED) / SPECTATOR_FLY_SPEED).max(1.0)
    } else if distance <= SLOW_MOVE {
        ON_FOOT
    } else {
        top_speed(player, blocks)
    };
    let pace = &mut player.movement.pace;
    let rested_at = pace.rested_at.max(now) + Duration::from_secs_f64(distance / (speed * boost));
    if rested_at <= now + LONGEST_LAG {
        pace.rested_at = rested_at;
    } else if pace.pushed >= distance {
        pace.pushed -= distance;
    } else {
        return false;
    }
    true
}

/// How many times faster than an ordinary player this one can be.
fn boost(player: &Player) -> f64 {
    let effects = &player.state.effects;
    let walking = (attribute(player, Attribute::MovementSpeed) / WALKING_SPEED).max(1.0);
    let swimming = if effects.has(StatusEffect::DOLPHINS_GRACE) { 4.0 } else { 1.0 };
    // Each level lifts a body by 0.9 blocks a second.
    let rising = effects.level(StatusEffect::LEVITATION) / ON_FOOT as f32;
    (walking * swimming + rising).into()
}

fn top_speed(player: &Player, blocks: &KnownBlocks<'_>) -> f64 {
    let (mut below, mut above) = (player.body(), player.body());
    below.max[1] = below.min[1];
    below.min[1] -= 3.0;
    above.min[1] += 1.5;
    above.max[1] = above.min[1] + 1.4;
    let is_solid = |state: BlockState| state.collision() != Collision::Empty;
    let has_roof = any_block(&above, |at| blocks.any(at, is_solid));
    let mut speed = if has_roof { UNDER_A_ROOF } else { ON_FOOT };
    for at in below.blocks() {
        for state in blocks.around.block(at).into_iter().chain(blocks.former_states(at)) {
            let block = state.block();
            if let Some((_, fast)) = FAST_BLOCKS.iter().find(|(fast, _)| *fast == block) {
                speed = speed.max(*fast);
            }
        }
    }
    speed
}
