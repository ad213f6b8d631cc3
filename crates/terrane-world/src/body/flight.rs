//! Outside creative and spectator mode, what goes up comes down.
//!
//! From the last place where anything could have held it, a body may be no higher than the best jump
//! would leave it after as many moves. Moves are counted and not time, so lag changes nothing.

use terrane_data::{BlockState, Collision, Vec3};

use super::lag::KnownBlocks;
use crate::entity::physics::{DRAG, GRAVITY};
use crate::player::Player;

/// The best take-off, in blocks a tick. A jump is 0.42, and a step up 0.6.
const BEST_RISE: f64 = 0.6;
/// Ground this far below still counts.
const NEAR_GROUND: f64 = 0.6;
const TOLERANCE: f64 = 0.5;
/// How long a lift waits for the client to act on it.
const LIFT_TICKS: u8 = 200;
const MAX_LIFTS: u8 = 16;
/// The furthest that one correction takes a body down.
const LONGEST_PULL: f64 = 8.0;

#[derive(Default)]
pub(crate) struct Flight {
    /// The highest that the body can be.
    ceiling: f64,
    /// How much that grows with the next move.
    rise: f64,
    /// Take-offs in mid-air that the server has caused.
    lifts: u8,
    lift_ticks: u8,
    /// Whether a setback has stopped it since it took off.
    has_stalled: bool,
    /// How the body rose in its last move.
    pub(crate) last_rise: f64,
}

impl Flight {
    pub(crate) fn take_off(&mut self, y: f64) {
        (self.ceiling, self.rise, self.has_stalled) = (y, self.rise.max(BEST_RISE), false);
    }

    /// A client that is put back loses its speed. That counts once in a fall, or it could glide.
    pub(super) fn stall(&mut self) {
        if !std::mem::replace(&mut self.has_stalled, true) {
            self.rise = self.rise.max(0.0);
        }
    }

    pub(crate) fn allow_a_lift(&mut self) {
        (self.lifts, self.lift_ticks) = ((self.lifts + 1).min(MAX_LIFTS), LIFT_TICKS);
    }

    /// A slime block or a bed gives back the speed of a fall of this many blocks.
    pub(super) fn bounce(&mut self, fallen: f64) {
        self.rise = self.rise.max((2.0 * GRAVITY * fallen).sqrt() + 2.0 * GRAVITY);
    }

    /// Whether a bounce or a bubble column may be carrying the body up faster than a jump could.
    pub(super) fn is_thrown_up(&self) -> bool {
        self.rise > BEST_RISE
    }

    /// The server has let the body fall to `y`.
    pub(super) fn drop_to(&mut self, y: f64) {
        (self.ceiling, self.rise) = (y, 0.0);
    }

    pub(crate) fn tick(&mut self) {
        self.lift_ticks = self.lift_ticks.saturating_sub(1);
        self.lifts = if self.lift_ticks == 0 { 0 } else { self.lifts };
    }
}

impl Player {
    /// If a move to `to` is flight, where the body belongs instead.
    pub(super) fn pull_down(&mut self, blocks: &KnownBlocks<'_>, to: Vec3) -> Option<Vec3> {
        let around = &blocks.around;
        let (from, body) = (self.state.pose.position, self.body_at(to));
        // A client does not fall through a chunk that it lacks.
        let is_held =
            around.drop_below(body, NEAR_GROUND) < NEAR_GROUND || !self.chunks.has(to.chunk());
        // Some small blocks stand elsewhere in their cube for the client than for us.
        let is_afloat = !is_held
            && body.grown(0.0, NEAR_GROUND).blocks().any(|at| {
                let state = around.block_at(at.center());
                let may_bear = state.collision() == Collision::Other && f64::from(at.y) <= to.y;
                // The client may still stand on a block that is gone.
                let once_bore = |former: BlockState| {
                    buoys(former)
                        || (former.collision() != Collision::Empty && f64::from(at.y) <= to.y)
                };
                may_bear || buoys(state) || blocks.former_states(at).any(once_bore)
            });
        let (here, flight) = (self.body_at(from), &mut self.flight);
        flight.last_rise = to.y - from.y;
        flight.ceiling += flight.rise;
        flight.rise = (flight.rise - GRAVITY) * DRAG;
        if is_afloat && around.block_at(to).has_fluid() {
            // A bubble column throws a body out at speed.
            flight.rise = flight.rise.max(flight.last_rise.min(1.8));
        }
        let is_held = is_held || is_afloat;
        self.movement.silence.note_move(is_held);
        if !is_held && to.y <= flight.ceiling + TOLERANCE {
            return None;
        } else if !is_held && flight.lifts == 0 {
            let excess = (from.y - flight.ceiling).clamp(0.0, LONGEST_PULL);
            flight.last_rise = 0.0;
            return Some(Vec3 { y: from.y - around.drop_below(here, excess), ..from });
        } else if !is_held {
            flight.lifts -= 1;
        }
        flight.take_off(to.y);
        None
    }
}

/// Whether a body in this block need not fall.
fn buoys(state: BlockState) -> bool {
    state.has_fluid() || state.is_climbable() || state.slows_falling()
}
