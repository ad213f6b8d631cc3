//! Walls hide what is behind them from a player's hands.

use std::time::Duration;

use terrane_data::{BlockPos, BlockState, CollisionBox, Vec3};
use terrane_world::geometry::{Blocks, Body};
use terrane_world::{LONGEST_LAG, Lag, Player, Region, Surroundings, geometry};

/// The blocks as they are, and as one client may still have them.
pub(crate) struct KnownBlocks<'a> {
    pub(crate) around: Surroundings<'a>,
    unheard_since: Duration,
}

/// Whether a line leads from the player's eyes to some part of `target`, which must be near.
pub fn sees(region: &Region<'_>, player: &Player, target: CollisionBox) -> bool {
    let pose = player.state.pose;
    let blocks = KnownBlocks::around(region, player, pose.position);
    let gaze = pose.rotation.direction();
    let sees_from =
        |body: Body| body.eyes(&blocks).any(|eye| geometry::sees(&blocks, eye, gaze, target));
    let is_near = |body: &Body| body.feet.distance_squared(pose.position) < 4.0;
    sees_from(tracked_body(player, &blocks))
        || player.movement.track.previous.filter(is_near).is_some_and(sees_from)
}

pub(crate) fn sees_block(region: &Region<'_>, player: &Player, at: BlockPos) -> bool {
    sees(region, player, CollisionBox::of_block(at))
}

/// The body after its last move, unless the server has pulled it down since.
pub(crate) fn tracked_body(player: &Player, blocks: &impl Blocks) -> Body {
    let feet = player.state.pose.position;
    let latest = player.movement.track.latest.filter(|body| body.feet == feet);
    latest.unwrap_or_else(|| Body::put_at(blocks, feet))
}

/// The time from which the client may not have heard of changes. Both are on the engine's clock.
pub(crate) fn unheard_since(lag: &Lag, now: Duration) -> Duration {
    lag.heard_until.map_or(Duration::MAX, |heard| heard.max(now.saturating_sub(LONGEST_LAG)))
}

impl<'a> KnownBlocks<'a> {
    pub(crate) fn around(region: &'a Region<'_>, player: &Player, center: Vec3) -> Self {
        let unheard_since = unheard_since(&player.movement.lag, region.engine_time());
        Self { around: region.surroundings(center), unheard_since }
    }

    /// The states that the client may have for the block, other than the present one.
    pub(crate) fn former_states(&self, at: BlockPos) -> impl Iterator<Item = BlockState> {
        self.around.former_states(at, self.unheard_since)
    }
}

impl Blocks for KnownBlocks<'_> {
    /// What is not loaded is air, as it is for the client.
    #[inline]
    fn all(&self, at: BlockPos, test: impl Fn(BlockState) -> bool) -> bool {
        test(self.around.block(at).unwrap_or_default()) && self.former_states(at).all(test)
    }
}
