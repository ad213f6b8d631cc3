//! Where an item's block goes, and putting it there.

use std::sync::LazyLock;

use terrane_data::properties::{Axis, SLAB_TYPE, SlabType, WATERLOGGED};
use terrane_data::{Block, BlockPos, BlockState, Direction, Item};
use terrane_world::{Click, Region};

use crate::blocks::{chest_to_join, joined_chests};
use crate::cause::Cause;
use crate::setting::set_blocks;

/// Every block that a placement sets, the clicked half first.
pub(crate) type Plan = Vec<(BlockPos, BlockState)>;

/// Places an item's block as a player would, and says whether there was room for it.
pub fn place(region: &mut Region<'_>, item: Item, click: Click, cause: Cause) -> bool {
    let Some(plan) = plan_placement(region, item, click) else { return false };
    let partner = chest_to_join(region, plan[0], click);
    build(region, plan, partner, cause);
    true
}

/// All the places of a plan are free and in this region.
pub(crate) fn plan_placement(region: &Region<'_>, item: Item, mut click: Click) -> Option<Plan> {
    let block = item.block()?;
    let clicked = region.block(click.block).ok()?;
    if open_side_of_slab(clicked, block) == Some(click.face) {
        return Some(vec![(click.block, doubled(clicked))]);
    }
    let mut at = click.block.neighbor(click.face);
    // A click on grass or water acts as one on the ground beneath it.
    if clicked.is_replaceable() && clicked.block() != block {
        at = click.block;
        click.face = Direction::Up;
        click.cursor[1] = 0.0;
    }
    let before = region.block(at).ok()?;
    if open_side_of_slab(before, block).is_some() {
        return Some(vec![(at, doubled(before))]);
    }

    let block = item.wall_block().filter(|_| click.face.axis() != Axis::Y).unwrap_or(block);
    let behaviour = region.registries.blocks.of(block);
    let state = behaviour.state_for_placement(region, at, block, click)?;
    let state = state.set(WATERLOGGED, before == water_source());
    let mut plan = vec![(at, state)];
    if let Some((side, other)) = behaviour.other_half(state) {
        plan.push((at.neighbor(side), other.set(WATERLOGGED, false)));
    }
    let is_free = |&(at, _): &(BlockPos, _)| region.block(at).is_ok_and(BlockState::is_replaceable);
    plan.iter().all(is_free).then_some(plan)
}

/// `partner` is the chest that the new one joins.
pub(crate) fn build(
    region: &mut Region<'_>,
    mut plan: Plan,
    partner: Option<(BlockPos, BlockState)>,
    cause: Cause,
) {
    if let Some(partner) = partner {
        plan = joined_chests(plan[0], partner).into();
    }
    set_blocks(region, &plan, cause).expect("the plan has read them");
    for (at, _) in plan {
        let state = region.block_or_air(at);
        region.registries.blocks.of(state.block()).neighbour_changed(region, at, state, None);
    }
}

pub(crate) fn water_source() -> BlockState {
    static WATER: LazyLock<BlockState> = LazyLock::new(|| "water".parse().expect("there is water"));
    *WATER
}

/// The side on which a second slab fits, if `state` is half of `slab`.
fn open_side_of_slab(state: BlockState, slab: Block) -> Option<Direction> {
    match state.value(SLAB_TYPE).filter(|_| state.block() == slab)? {
        SlabType::Top => Some(Direction::Down),
        SlabType::Bottom => Some(Direction::Up),
        SlabType::Double => None,
    }
}

fn doubled(slab: BlockState) -> BlockState {
    slab.set(SLAB_TYPE, SlabType::Double).set(WATERLOGGED, false)
}
