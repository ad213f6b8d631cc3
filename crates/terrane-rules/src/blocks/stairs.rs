//! Stairs, which turn a corner to meet others that run across them.

use terrane_data::properties::{FACING, HALF, STAIR_SHAPE, StairShape};
use terrane_data::{Block, BlockPos, BlockState, Direction};
use terrane_world::{BlockBehaviour, Click, Region, Registries};

use super::families::tagged;
use super::plain::{Front, oriented};
use crate::cause::Cause;
use crate::setting::set_block;

struct Stairs;

pub(super) fn register(registries: &mut Registries) {
    registries.blocks.set(tagged("stairs"), Stairs);
}

impl BlockBehaviour for Stairs {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, Front::Ahead, click)
    }

    fn neighbour_changed(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        state: BlockState,
        _: Option<Direction>,
    ) {
        let shape = corner(region, at, state).unwrap_or(StairShape::Straight);
        let _ = set_block(region, at, state.set(STAIR_SHAPE, shape), Cause::Rule);
    }
}

/// Stairs turn no corner that would break a straight run.
fn corner(region: &Region<'_>, at: BlockPos, stairs: BlockState) -> Option<StairShape> {
    let uphill = stairs.value(FACING)?;
    let stairs_at = |side| {
        let other = region.block_or_air(at.neighbor(side));
        region.registries.blocks.family::<Stairs>(other.block())?;
        other.value(FACING).filter(|_| other.value(HALF) == stairs.value(HALF))
    };
    let crossing_at = |side| stairs_at(side).filter(|other| other.axis() != uphill.axis());
    let run_ends_at = |side| stairs_at(side) != Some(uphill);
    if let Some(other) = crossing_at(uphill).filter(|other| run_ends_at(other.opposite())) {
        return Some(if other == uphill.clockwise() {
            StairShape::OuterRight
        } else {
            StairShape::OuterLeft
        });
    }
    let other = crossing_at(uphill.opposite()).filter(|&other| run_ends_at(other))?;
    Some(if other == uphill.clockwise() { StairShape::InnerRight } else { StairShape::InnerLeft })
}
