//! Two chests side by side make a double chest.

use terrane_data::{BlockPos, BlockState, Direction};

use super::{Click, facing, is_any, right_of, with};
use crate::region::Region;

pub(crate) fn is_chest(state: BlockState) -> bool {
    is_any(state, &["chest"]) && state.block().name() != "ender_chest"
}

/// Where the other half is, if the chest has one and that points back at it.
pub(crate) fn other_half_of_chest(
    region: &mut Region<'_, '_>,
    at: BlockPos,
    chest: BlockState,
) -> Option<BlockPos> {
    let side = joined_side(chest)?;
    let other = region.block(at.neighbor(side)).ok()?;
    ((other.block(), facing(other)) == (chest.block(), facing(chest))
        && joined_side(other) == Some(side.opposite()))
    .then(|| at.neighbor(side))
}

/// The single chest that `chest` would join if it were placed at `at`. A player who sneaks joins it
/// only to the one that it is placed against.
pub(super) fn partner(
    region: &mut Region<'_, '_>,
    (at, chest): (BlockPos, BlockState),
    click: Click,
) -> Option<(BlockPos, BlockState)> {
    let right = facing(chest).filter(|_| is_chest(chest)).map(right_of)?;
    [right, right.opposite()].into_iter().find_map(|side| {
        let beside = at.neighbor(side);
        let other = region.block(beside).ok()?;
        let is_alike = (other.block(), facing(other), other.get("type"))
            == (chest.block(), facing(chest), Some("single"));
        (is_alike && (!click.sneaking || click.block == beside)).then_some((beside, other))
    })
}

/// Joins the chest that was just placed to its [`partner`].
pub(super) fn join(
    region: &mut Region<'_, '_>,
    (at, chest): (BlockPos, BlockState),
    (beside, other): (BlockPos, BlockState),
) {
    let is_left = facing(chest).is_some_and(|front| at.neighbor(right_of(front)) == beside);
    let (own, others) = if is_left { ("left", "right") } else { ("right", "left") };
    let _ = region.set_block(at, with(chest, "type", own));
    let _ = region.set_block(beside, with(other, "type", others));
}

/// Makes the other half a single chest. Call before the chest at `at` goes.
pub(crate) fn part(region: &mut Region<'_, '_>, at: BlockPos, chest: BlockState) {
    if let Some(beside) = other_half_of_chest(region, at, chest)
        && let Ok(other) = region.block(beside)
    {
        let _ = region.set_block(beside, with(other, "type", "single"));
    }
}

fn joined_side(chest: BlockState) -> Option<Direction> {
    match chest.get("type")? {
        "left" => Some(right_of(facing(chest)?)),
        "right" => Some(right_of(facing(chest)?).opposite()),
        _ => None,
    }
}
