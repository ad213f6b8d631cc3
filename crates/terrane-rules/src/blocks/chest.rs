//! Two chests side by side make a double chest.

use terrane_data::properties::{CHEST_TYPE, ChestType, FACING};
use terrane_data::{BlockPos, BlockState, Direction};
use terrane_world::{Click, Region};

use crate::cause::Cause;
use crate::setting::set_block;

type Placed = (BlockPos, BlockState);

/// The other half, if the chest has one and that points back at it.
pub(crate) fn other_half_of_chest(
    region: &Region<'_>,
    at: BlockPos,
    chest: BlockState,
) -> Option<Placed> {
    let side = joined_side(chest)?;
    let other = region.block(at.neighbor(side)).ok()?;
    let is_pair = is_alike(chest, other) && joined_side(other) == Some(side.opposite());
    is_pair.then_some((at.neighbor(side), other))
}

/// The single chest that `chest` would join if it were placed at `at`. A player who sneaks joins it
/// only to the one that it is placed against.
pub(crate) fn chest_to_join(
    region: &Region<'_>,
    (at, chest): Placed,
    click: Click,
) -> Option<Placed> {
    chest.value(CHEST_TYPE)?;
    let right = chest.value(FACING)?.clockwise();
    [right, right.opposite()].into_iter().find_map(|side| {
        let beside = at.neighbor(side);
        let other = region.block(beside).ok()?;
        let is_free = is_alike(chest, other) && other.value(CHEST_TYPE) == Some(ChestType::Single);
        (is_free && (!click.sneaking || click.block == beside)).then_some((beside, other))
    })
}

/// A new chest and the one that it joins, as the halves of a double chest.
pub(crate) fn joined_chests((at, chest): Placed, (beside, other): Placed) -> [Placed; 2] {
    let is_left = chest.value(FACING).is_some_and(|front| at.neighbor(front.clockwise()) == beside);
    let (own, others) = if is_left {
        (ChestType::Left, ChestType::Right)
    } else {
        (ChestType::Right, ChestType::Left)
    };
    [(at, chest.set(CHEST_TYPE, own)), (beside, other.set(CHEST_TYPE, others))]
}

/// Makes the other half a single chest. Call before the chest at `at` goes.
pub(super) fn part_chest(region: &mut Region<'_>, at: BlockPos, chest: BlockState) {
    if let Some((beside, other)) = other_half_of_chest(region, at, chest) {
        let _ = set_block(region, beside, other.set(CHEST_TYPE, ChestType::Single), Cause::Rule);
    }
}

fn is_alike(one: BlockState, other: BlockState) -> bool {
    one.block() == other.block() && one.value(FACING) == other.value(FACING)
}

fn joined_side(chest: BlockState) -> Option<Direction> {
    let right = chest.value(FACING)?.clockwise();
    match chest.value(CHEST_TYPE)? {
        ChestType::Left => Some(right),
        ChestType::Right => Some(right.opposite()),
        ChestType::Single => None,
    }
}
