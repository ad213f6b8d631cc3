//! Walls stop a player's body.

use std::time::Duration;

use terrane_data::{GameMode, Vec3};
use terrane_world::{Player, Region, Track, geometry, is_in_world};

use super::lag::may_still_spectate;
use super::speed::LONGEST_MOVE;
use crate::reach::{KnownBlocks, tracked_body};

/// The blocks along a move to `to`.
pub(crate) fn blocks_towards<'a>(
    region: &'a Region<'_>,
    player: &Player,
    to: Vec3,
) -> KnownBlocks<'a> {
    KnownBlocks::around(region, player, (player.state.pose.position + to) * 0.5)
}

/// The track after a move to `to`, or `None` if a wall is in the way. `now` is on the engine's clock.
pub(crate) fn track_to(
    player: &Player,
    blocks: &KnownBlocks<'_>,
    to: Vec3,
    now: Duration,
) -> Option<Track> {
    if player.state.mode == GameMode::Spectator || may_still_spectate(&player.movement.lag, now) {
        return Some(Track::default());
    }
    let from = tracked_body(player, blocks);
    let previous = player.movement.track.previous;
    let may_crawl =
        || from.may_crawl(blocks) || previous.is_some_and(|body| body.may_crawl(blocks));
    let latest = geometry::pass(blocks, from, to, may_crawl)?;
    Some(Track { latest: Some(latest), previous: Some(from) })
}

/// Whether a move to `to` would be allowed but for a wall.
pub(crate) fn is_walled_off(region: &Region<'_>, player: &Player, to: Vec3) -> bool {
    is_in_world(to)
        && (to - player.state.pose.position).length() <= LONGEST_MOVE
        && track_to(player, &blocks_towards(region, player, to), to, region.engine_time()).is_none()
}
