//! A client that sends no moves in mid-air still falls.
//!
//! In the air a client owes one move for each tick. Once it owes more than lag explains, the server
//! lets the body fall, and puts the client wherever that gets to.

use std::time::Duration;

use terrane_data::Vec3;
use terrane_regions::TICK;

use crate::entity::Pose;
use crate::entity::physics::{DRAG, GRAVITY};
use crate::player::Player;
use crate::region::Region;
use crate::terrain::LONGEST_LAG;
use crate::tick::VOID_Y;

/// How long a client may take to load the world around it.
const LONGEST_LOADING: Duration = Duration::from_secs(30);
/// How often the ground is looked for under a client that stands still.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Times are those of the players' clock.
#[derive(Default)]
pub(crate) struct Silence {
    /// The client's moves account for the time until this. `None` means until now.
    accounted_until: Option<Duration>,
    /// Whether the client has not moved since a teleport. Its moves until then do not count.
    is_arriving: bool,
    /// Whether it has neither moved nor stood since it got its body.
    is_loading: bool,
    /// In blocks a tick, while the server lets the body fall.
    fall_speed: f64,
}

impl Silence {
    pub(super) fn note_teleport(&mut self) {
        *self = Self { is_arriving: true, ..Self::default() };
    }

    pub(super) fn note_loading(&mut self) {
        *self = Self { is_arriving: true, is_loading: true, ..Self::default() };
    }

    pub(super) fn note_move(&mut self, is_held: bool) {
        if is_held || self.is_arriving {
            *self = Self::default();
        } else if let Some(until) = &mut self.accounted_until {
            *until += TICK;
        }
    }
}

impl Player {
    /// Call once a beat, after the client's packets.
    pub(crate) fn fall_if_silent(&mut self, region: &mut Region<'_, '_>) {
        if !self.is_vulnerable() || self.reborn || !self.handle.sink.can_fall() {
            self.movement.silence = Silence::default();
            return;
        }
        let now = region.now();
        let until = self.movement.silence.accounted_until.get_or_insert(now);
        // Moves cannot be paid in advance.
        *until = now.min(*until);
        let owed = now - *until;
        let pose = self.state.pose;
        if owed < CHECK_INTERVAL || pose.position.y < VOID_Y {
            return;
        }
        let around = region.surroundings(pose.cell());
        let footing = self.footing(&around, pose.position, pose);
        if footing.ground.is_some() || footing.is_caught {
            self.movement.silence = Silence::default();
            return;
        }
        let is_loading = self.movement.silence.is_loading || !self.has_ground();
        if owed <= if is_loading { LONGEST_LOADING } else { LONGEST_LAG } {
            return;
        }
        let speed = (self.movement.silence.fall_speed + GRAVITY) * DRAG;
        // It stops at each block on the way, so that it passes no shallow water.
        let mut to = pose.position;
        let mut left = around.drop_below(self.body(), speed);
        let footing = loop {
            let part = left.min(1.0);
            left -= part;
            to = Vec3 { y: to.y - part, ..to };
            let footing = self.footing(&around, to, Pose::at(to));
            if left <= 0.0 || footing.is_caught {
                break footing;
            }
        };
        self.movement.silence.fall_speed = speed;
        self.movement.silence.is_arriving = false;
        self.put_at(to, None);
        self.state.edit().pose.on_ground = footing.ground.is_some();
        self.flight.drop_to(to.y);
        self.fall(region, to.y - pose.position.y, &footing);
    }
}
