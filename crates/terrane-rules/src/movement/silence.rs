//! A client that sends no moves in mid-air still falls.
//!
//! In the air a client owes one move for each tick. Once it owes more than lag explains, the server
//! lets the body fall, and puts the client wherever that gets to.

use std::time::Duration;

use terrane_data::Vec3;
use terrane_regions::TICK;
use terrane_world::{LONGEST_LAG, Player, Pose, Region, Silence};

use super::arrival::{has_ground, put_at};
use super::falling::fall;
use super::flight::floats;
use super::walking::find_footing;
use crate::physics::{DRAG, GRAVITY};

/// How long a client may take to load the world around it.
const LONGEST_LOADING: Duration = Duration::from_secs(30);
/// How often the ground is looked for under a client that stands still.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub(crate) fn note_move(silence: &mut Silence, is_held: bool) {
    if is_held || silence.is_arriving {
        *silence = Silence::default();
    } else if let Some(until) = &mut silence.accounted_until {
        *until += TICK;
    }
}

/// Call once a beat, after the client's packets.
pub(crate) fn fall_if_silent(region: &mut Region<'_>, player: &mut Player) {
    let is_held = player.state.may_fly() || player.vehicle().is_some() || floats(player);
    if is_held || player.is_dead() || player.is_new_body || player.movement.never_falls {
        player.movement.silence = Silence::default();
        return;
    }
    let now = region.now();
    let until = player.movement.silence.accounted_until.get_or_insert(now);
    // Moves cannot be paid in advance.
    *until = now.min(*until);
    let owed = now - *until;
    let pose = player.state.pose;
    if owed < CHECK_INTERVAL || pose.position.y < region.world.void_y() {
        return;
    }
    let around = region.surroundings(pose.position);
    let footing = find_footing(player, &around, pose.position, pose);
    if footing.ground.is_some() || footing.is_caught {
        player.movement.silence = Silence::default();
        return;
    }
    let is_loading = player.movement.silence.is_loading || !has_ground(player);
    if owed <= if is_loading { LONGEST_LOADING } else { LONGEST_LAG } {
        return;
    }
    let speed = (player.movement.silence.fall_speed + GRAVITY) * DRAG;
    // It stops at each block on the way, so that it passes no shallow water.
    let mut to = pose.position;
    let mut left = around.drop_below(player.body(), speed);
    let footing = loop {
        let part = left.min(1.0);
        left -= part;
        to = Vec3 { y: to.y - part, ..to };
        let footing = find_footing(player, &around, to, Pose::at(to));
        if left <= 0.0 || footing.is_caught {
            break footing;
        }
    };
    player.movement.silence.fall_speed = speed;
    player.movement.silence.is_arriving = false;
    put_at(player, to, None);
    player.state.edit().pose.on_ground = footing.ground.is_some();
    player.movement.flight.ceiling = to.y;
    player.movement.flight.rise = 0.0;
    fall(region, player, to.y - pose.position.y, &footing);
}
