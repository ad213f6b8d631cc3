//! Taking a block away, and what it drops.

use terrane_data::properties::WATERLOGGED;
use terrane_data::{BlockPos, BlockState, Components, Item, ItemStack};
use terrane_world::{PlaceError, Region};

use super::keeping::{drops_packed, holds_items, take_kept};
use super::placing::water_source;
use crate::blocks::{container_slots, other_half};
use crate::cause::Cause;
use crate::items::spill;
use crate::setting::set_blocks;

/// Breaks a block as a player would, with its other half, and returns what it was. It drops no
/// loot, but what it holds is never lost: a container spills, or drops with its items inside.
pub fn break_block(
    region: &mut Region<'_>,
    at: BlockPos,
    cause: Cause,
) -> Result<BlockState, PlaceError> {
    break_into(region, at, Vec::new(), cause)
}

/// The same, and it drops what it gives when it is mined with `tool`.
pub fn harvest_block(
    region: &mut Region<'_>,
    at: BlockPos,
    tool: Option<&ItemStack>,
    cause: Cause,
) -> Result<BlockState, PlaceError> {
    let drops = loot_of(region, at, region.block(at)?, tool);
    break_into(region, at, drops, cause)
}

/// The same with these drops. Among them, the block's own item gets back what the block has kept.
pub(crate) fn break_into(
    region: &mut Region<'_>,
    at: BlockPos,
    drops: Vec<ItemStack>,
    cause: Cause,
) -> Result<BlockState, PlaceError> {
    let broken = region.block(at)?;
    let mut kept = remove(region, at, broken, cause)?.filter(|kept| !kept.is_empty());
    for mut stack in drops {
        let is_own = Some(stack.item) == broken.block().item() && stack.components.is_empty();
        if let Some(components) = kept.take_if(|_| is_own) {
            stack.count -= 1;
            spill(region, ItemStack { item: stack.item, count: 1, components }, at);
        }
        if stack.count > 0 {
            spill(region, stack, at);
        }
    }
    Ok(broken)
}

/// Gives the components that the block has kept, or `None` if it has dropped with them already.
fn remove(
    region: &mut Region<'_>,
    at: BlockPos,
    broken: BlockState,
    cause: Cause,
) -> Result<Option<Components>, PlaceError> {
    let kept = take_kept(region, at, broken);
    for stack in container_slots(region, &[at]).into_iter().flatten() {
        spill(region, stack, at);
    }
    let halves = [(at, broken)].into_iter().chain(other_half(region, at, broken));
    let left = |(at, state): (BlockPos, BlockState)| {
        (at, if state.is(WATERLOGGED) { water_source() } else { BlockState::AIR })
    };
    let left: Vec<_> = halves.map(left).collect();
    set_blocks(region, &left, cause)?;
    // A block that breaks is heard by its neighbours, whoever breaks it.
    if !cause.updates_neighbours() {
        for &(at, _) in &left {
            region.update_neighbours(at);
        }
    }
    let Some(item) = broken.block().item().filter(|_| holds_items(&kept)) else {
        return Ok(Some(kept));
    };
    spill(region, ItemStack { item, count: 1, components: kept }, at);
    Ok(None)
}

/// What a block of this region gives when it is broken with `tool`, apart from itself with items inside.
pub(crate) fn loot_of(
    region: &mut Region<'_>,
    at: BlockPos,
    state: BlockState,
    tool: Option<&ItemStack>,
) -> Vec<ItemStack> {
    if !region.world.rules().block_drops {
        return Vec::new();
    }
    let silk_touch = tool.is_some_and(|tool| tool.enchantment("silk_touch") > 0);
    let tool = tool.map_or(Item::AIR, |it| it.item);
    let packed = state.block().item().filter(|_| drops_packed(region, at, state));
    let Ok(cell) = region.cell_at_mut(at.chunk()) else { return Vec::new() };
    let mut random = cell.random.fork();
    let loot = state.loot(tool, silk_touch, &mut || random.f32());
    let loot = loot.into_iter().filter(|&(item, count)| count > 0 && Some(item) != packed);
    loot.map(|(item, count)| ItemStack::new(item, count)).collect()
}
