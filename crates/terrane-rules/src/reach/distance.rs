//! Which blocks are near enough for a player to touch or change.

use terrane_data::{BlockPos, CollisionBox, GameMode};
use terrane_world::{Attribute, Notice, Player, Region};

use crate::attributes::attribute;

/// The client acts before it reports the move of the same tick, and its eyes may be lower.
const TOLERANCE: f64 = 1.5;
/// An open chest or sign is lost this far beyond a player's reach, and no nearer than the second.
const KEPT_REACH: (f64, f64) = (3.5, 8.5);

pub(crate) fn may_touch(region: &Region<'_>, player: &Player, at: BlockPos) -> bool {
    let reach = f64::from(attribute(player, Attribute::BlockInteractionRange)) + TOLERANCE;
    is_within(player, reach, at) && region.world.border().contains_block(at)
}

pub(crate) fn may_build(region: &Region<'_>, player: &Player, at: BlockPos) -> bool {
    may_touch(region, player, at) && player.state.mode != GameMode::Adventure
}

pub(crate) fn stays_near(player: &Player, at: BlockPos) -> bool {
    let reach = f64::from(attribute(player, Attribute::BlockInteractionRange));
    is_within(player, (reach + KEPT_REACH.0).max(KEPT_REACH.1), at)
}

/// Undoes what the client may have predicted at `at`.
pub(crate) fn correct_block(region: &Region<'_>, player: &mut Player, at: BlockPos) {
    if let Ok(state) = region.block(at)
        && player.knows_chunk(at.chunk())
    {
        player.notify(Notice::Block { at, state });
    }
}

fn is_within(player: &Player, reach: f64, at: BlockPos) -> bool {
    player.can_act() && CollisionBox::of_block(at).distance_to(player.eyes()) <= reach
}
