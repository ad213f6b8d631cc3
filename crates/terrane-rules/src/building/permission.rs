//! Asking the listeners about every block that a player's action changes.
//!
//! Both halves of a door, a bed or a tall plant raise the action's own event. A chest that only gains
//! or loses its other half is neither broken nor placed, so the question is whether the player may
//! open it. A handler can change blocks, so each answer holds only if the blocks are as they were.

use terrane_data::{BlockPos, BlockState, ItemStack};
use terrane_world::{Detail, EntityMut, EventKind, Player, Region};

use super::keeping::drops_packed;
use crate::asking::{Asking, is_allowed};
use crate::blocks::{other_half, other_half_of_chest};
use crate::fixtures::may_unhang;

/// The events that a click on a block can raise.
const CLICK_EVENTS: [EventKind; 8] = [
    EventKind::EntityHit,
    EventKind::EntityPlace,
    EventKind::BlockBreak,
    EventKind::BlockPlace,
    EventKind::BlockUse,
    EventKind::BlockHit,
    EventKind::ContainerOpen,
    EventKind::SignChange,
];

/// Whether a part of the region is enough for a click on the block at `at`, with nobody to ask.
pub(crate) fn click_fits(region: &Region<'_>, at: BlockPos) -> bool {
    region.can_run_hooks_at(at) && !CLICK_EVENTS.into_iter().any(|kind| region.listens_for(kind))
}

/// Whether the player may break the block at `at`, with all that this changes. The listeners may
/// change its `drops`.
pub(crate) fn may_break(
    region: &mut Region<'_>,
    player: &mut Player,
    at: BlockPos,
    state: BlockState,
    drops: &mut Vec<ItemStack>,
) -> bool {
    let half = other_half(region, at, state);
    let chest = other_half_of_chest(region, at, state);
    let is_packed = drops_packed(region, at, state);
    let detail = || Detail::Block { at, state, is_indirect: false, drops: Some(drops.clone()) };
    if let Some(event) = region.raise(EventKind::BlockBreak, EntityMut::Player(player), detail) {
        if event.is_cancelled {
            return false;
        }
        if let Detail::Block { drops: Some(left), .. } = event.detail {
            *drops = left;
        }
    }
    half.is_none_or(|half| {
        is_allowed(region, player, EventKind::BlockBreak, half, Asking::Indirectly)
            && may_unhang(region, player, half.0)
    }) && chest.is_none_or(|chest| may_reshape_chest(region, player, chest))
        && may_unhang(region, player, at)
        && region.block(at) == Ok(state)
        && drops_packed(region, at, state) == is_packed
        && other_half(region, at, state) == half
        && other_half_of_chest(region, at, state) == chest
}

/// Whether the player may use the other half of the block at `at`, if it has one.
pub(crate) fn may_use_other_half(
    region: &mut Region<'_>,
    player: &mut Player,
    at: BlockPos,
) -> bool {
    let Some(half) = used_half(region, at) else { return true };
    is_allowed(region, player, EventKind::BlockUse, half, Asking::Indirectly)
        && used_half(region, at).is_none_or(|(now, _)| now == half.0)
}

/// Whether the player may give this chest another half, or take that from it.
pub(crate) fn may_reshape_chest(
    region: &mut Region<'_>,
    player: &mut Player,
    chest: (BlockPos, BlockState),
) -> bool {
    is_allowed(region, player, EventKind::BlockUse, chest, Asking::Indirectly)
        && is_allowed(region, player, EventKind::ContainerOpen, chest, Asking::Guards)
}

/// The other half that a right click on the block at `at` acts on too.
fn used_half(region: &Region<'_>, at: BlockPos) -> Option<(BlockPos, BlockState)> {
    let state = region.block(at).ok()?;
    if region.registries.blocks.of(state.block()).is_used_whole() {
        other_half(region, at, state)
    } else {
        other_half_of_chest(region, at, state)
    }
}
