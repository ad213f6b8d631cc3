//! Walls stop a player's body, and hide what is behind them from its hands.

use std::time::Duration;

use terrane_data::{BlockPos, CollisionBox, GameMode, Vec3};
use terrane_protocol::serverbound::{DigAction, Play};

use super::lag::KnownBlocks;
use crate::entity::{Entity, EntityContext};
use crate::geometry::{self, Blocks, Body};
use crate::grid::{cell_of, is_in_world};
use crate::player::Player;
use crate::region::Region;

/// No move is longer than this in any mode.
pub(super) const LONGEST_MOVE: f64 = 100.0;

/// The body after each of its last two moves. A client takes its posture one tick late, and aims from
/// between those two places. After a teleport there are none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Track {
    latest: Option<Body>,
    previous: Option<Body>,
}

impl EntityContext<'_, '_> {
    /// Whether this is a player, and no wall hides all of `target` from it. `target` must be near.
    pub fn sees(&mut self, target: CollisionBox) -> bool {
        matches!(&self.entity, Entity::Player(player) if player.sees(&mut self.region, target))
    }
}

impl Player {
    /// Whether a line leads from the player's eyes to some part of `target`, which must be near.
    pub(crate) fn sees(&self, region: &mut Region<'_, '_>, target: CollisionBox) -> bool {
        let pose = self.state.pose;
        let now = region.0.engine().now();
        let blocks = self.movement.lag.blocks(region.surroundings(pose.cell()), now);
        let gaze = pose.rotation.direction();
        let sees_from =
            |body: Body| body.eyes(&blocks).any(|eye| geometry::sees(&blocks, eye, gaze, target));
        let is_near = |body: &Body| body.feet.distance_squared(pose.position) < 4.0;
        sees_from(self.tracked_body(&blocks))
            || self.movement.track.previous.filter(is_near).is_some_and(sees_from)
    }

    pub(crate) fn sees_block(&self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        self.sees(region, CollisionBox::of_block(at))
    }

    /// Whether a packet must wait for a block to break. When lag delivers the start and the end of
    /// mining together, the block stands until its time has passed, but the client has moved on.
    pub(crate) fn waits_for_mining(&self, region: &mut Region<'_, '_>, packet: &Play) -> bool {
        if !self.mining.is_due_soon(region) || self.awaiting_confirmation {
            return false;
        }
        let here = self.state.pose.position;
        match *packet {
            Play::Move { position: Some(to), .. } => {
                let now = region.0.engine().now();
                is_in_world(to)
                    && (to - here).length() <= LONGEST_MOVE
                    && self.track_to(&self.blocks_towards(region, to, now), to, now).is_none()
            }
            Play::Dig { action: DigAction::Start | DigAction::Finish, position, .. }
            | Play::UseItemOn { position, .. } => {
                self.stays_near(position) && !self.sees_block(region, position)
            }
            _ => false,
        }
    }

    /// The blocks along a move to `to`.
    pub(super) fn blocks_towards<'a>(
        &self,
        region: &'a mut Region<'_, '_>,
        to: Vec3,
        now: Duration,
    ) -> KnownBlocks<'a> {
        let middle = (self.state.pose.position + to) * 0.5;
        self.movement.lag.blocks(region.surroundings(cell_of(middle.chunk())), now)
    }

    /// The track after a move to `to`, or `None` if a wall is in the way.
    pub(super) fn track_to(&self, blocks: &impl Blocks, to: Vec3, now: Duration) -> Option<Track> {
        if self.state.mode == GameMode::Spectator || self.movement.lag.may_still_spectate(now) {
            return Some(Track::default());
        }
        let from = self.tracked_body(blocks);
        let may_crawl = || {
            from.may_crawl(blocks)
                || self.movement.track.previous.is_some_and(|body| body.may_crawl(blocks))
        };
        let latest = geometry::pass(blocks, from, to, may_crawl)?;
        Some(Track { latest: Some(latest), previous: Some(from) })
    }

    /// The server may have pulled the body down since its last move.
    fn tracked_body(&self, blocks: &impl Blocks) -> Body {
        let feet = self.state.pose.position;
        let latest = self.movement.track.latest.filter(|body| body.feet == feet);
        latest.unwrap_or_else(|| Body::put_at(blocks, feet))
    }
}
