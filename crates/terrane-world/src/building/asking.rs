//! Asking the plugins about every block that a player's action changes.
//!
//! Both halves of a door, a bed or a tall plant raise the action's own event. A chest that only gains
//! or loses its other half is neither broken nor placed, so the question is whether the player may
//! open it. A handler can change blocks, so each answer holds only if the blocks are as they were.

use terrane_data::{BlockPos, BlockState};

use super::{other_half_of_chest, pairs};
use crate::player::Player;
use crate::plugin::{Asking, EventKind};
use crate::region::Region;

type Half = Option<(BlockPos, BlockState)>;

impl Player {
    /// Whether the plugins let the player break the block at `at`, with all that this changes.
    pub(super) fn may_break(
        &mut self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        state: BlockState,
    ) -> bool {
        let (half, chest) = (pair_half(region, at, state), chest_half(region, at, state));
        self.is_allowed(region, EventKind::BlockBreak, at, state, Asking::Directly)
            && half.is_none_or(|(at, state)| {
                self.is_allowed(region, EventKind::BlockBreak, at, state, Asking::Indirectly)
            })
            && chest.is_none_or(|(at, state)| self.may_reshape_chest(region, at, state))
            && region.block(at) == Ok(state)
            && pair_half(region, at, state) == half
            && chest_half(region, at, state) == chest
    }

    /// Whether the plugins let the player use the other half of the block at `at`, if it has one.
    pub(super) fn may_use_other_half(&mut self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        let half = used_half(region, at);
        half.is_none_or(|(other, state)| {
            self.is_allowed(region, EventKind::BlockUse, other, state, Asking::Indirectly)
                && used_half(region, at).is_none_or(|(now, _)| now == other)
        })
    }

    /// Whether the plugins let the player give this chest another half, or take that from it.
    pub(super) fn may_reshape_chest(
        &mut self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        chest: BlockState,
    ) -> bool {
        self.is_allowed(region, EventKind::BlockUse, at, chest, Asking::Indirectly)
            && self.is_allowed(region, EventKind::ContainerOpen, at, chest, Asking::Guards)
    }
}

/// The other half that a right click on the block at `at` acts on too.
fn used_half(region: &mut Region<'_, '_>, at: BlockPos) -> Half {
    let state = region.block(at).ok()?;
    if super::opening::opens_by_hand(state) || super::is_any(state, &["_bed"]) {
        pair_half(region, at, state)
    } else {
        chest_half(region, at, state)
    }
}

fn pair_half(region: &mut Region<'_, '_>, at: BlockPos, state: BlockState) -> Half {
    let other = pairs::other_half(region, at, state)?;
    Some((other, region.block(other).ok()?))
}

fn chest_half(region: &mut Region<'_, '_>, at: BlockPos, state: BlockState) -> Half {
    let other = other_half_of_chest(region, at, state)?;
    Some((other, region.block(other).ok()?))
}
