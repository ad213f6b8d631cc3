//! A placed block keeps the components of its item, and gives them back when it is mined.
//!
//! A container's stacks move out of the `container` component into its slots. A shulker box puts
//! them back into its item; a chest or a barrel spills them. Any other block keeps that component as
//! it is.

use terrane_data::{BlockPos, BlockState, Components, ItemStack};
use terrane_world::{BlockEntity, Player, Region, size_of_items};

use crate::blocks::{CONTAINER_SLOTS, Container, is_container, other_half};
use crate::items::{ItemLimit, check_chunk, check_drops, pay_for_copies, pay_for_handling};

/// Why a block cannot keep what its item has, and so is not placed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum KeepError {
    #[error(transparent)]
    Limit(#[from] ItemLimit),
    #[error("its contents do not fit the {CONTAINER_SLOTS} slots of this block")]
    Contents,
    #[error("the block there keeps the data of another item")]
    Occupied,
}

/// What the block at `at` will hold once `stack` is placed there as `state`. The player pays for it.
pub(crate) fn unpack(
    region: &Region<'_>,
    player: &mut Player,
    stack: &ItemStack,
    (at, state): (BlockPos, BlockState),
) -> Result<Option<BlockEntity>, KeepError> {
    let size = stack.components.size();
    if size == 0 {
        return Ok(None);
    }
    // A slab that is doubled stays the same block, with what it has kept.
    if region.block_or_air(at).block() == state.block() && region.block_entity(at).is_some() {
        return Err(KeepError::Occupied);
    }
    check_chunk(region, at, size)?;
    let mut held = BlockEntity { components: stack.components.clone(), ..BlockEntity::default() };
    if is_container(region.registries, state) {
        pay_for_handling(region, player, size)?;
        let (components, slots) =
            held.components.split_contents::<CONTAINER_SLOTS>().ok_or(KeepError::Contents)?;
        held = BlockEntity { slots: slots.into(), components, data: None };
    }
    if player.is_creative() {
        let copied = held.components.size() + size_of_items(held.slots.iter().flatten());
        pay_for_copies(region, player, copied)?;
    }
    Ok(Some(held))
}

/// Whether the ground takes what the block at `at` would drop. The player pays for it.
pub(crate) fn check_breaking(
    region: &Region<'_>,
    player: &mut Player,
    at: BlockPos,
    state: BlockState,
) -> Result<(), ItemLimit> {
    let Some((_, held)) = find_kept(region, at, state) else { return Ok(()) };
    let stacks = held.slots.iter().flatten().count();
    if stacks == 0 && player.is_creative() && !holds_items(&held.components) {
        return Ok(());
    }
    let is_packed = is_portable(region, state);
    let drops = if is_packed { 1 } else { stacks.max(1) };
    let cost = check_drops(region, player, at, drops, held.size())?;
    if is_packed {
        pay_for_handling(region, player, held.size())?;
    }
    pay_for_copies(region, player, cost)
}

/// Whether the block drops as its own item with items inside, whatever else it drops.
pub(crate) fn drops_packed(region: &Region<'_>, at: BlockPos, state: BlockState) -> bool {
    find_kept(region, at, state).is_some_and(|(_, held)| {
        holds_items(&held.components)
            || (is_portable(region, state) && held.slots.iter().any(Option::is_some))
    })
}

/// Takes out what a block that is about to break gives back with its item. A shulker box's stacks
/// go with it.
pub(crate) fn take_kept(region: &mut Region<'_>, at: BlockPos, state: BlockState) -> Components {
    let Some((keeper, held)) = find_kept(region, at, state) else { return Components::default() };
    if !is_portable(region, state) {
        return held.components.clone();
    }
    let packed = held.components.with_contents(&held.slots);
    region.block_entities(keeper).set(keeper, None);
    packed
}

/// An item with such components drops whatever the tool, the mode and the game rules, as the stacks
/// of a chest do.
pub(crate) fn holds_items(components: &Components) -> bool {
    components.has_gained("container")
}

/// The block entity of a door or a bed is at one of its two places.
fn find_kept<'r>(
    region: &'r Region<'_>,
    at: BlockPos,
    state: BlockState,
) -> Option<(BlockPos, &'r BlockEntity)> {
    let mut places = [at].into_iter().chain(other_half(region, at, state).map(|(other, _)| other));
    places.find_map(|at| Some((at, region.block_entity(at)?)))
}

fn is_portable(region: &Region<'_>, state: BlockState) -> bool {
    region.registries.blocks.family::<Container>(state.block()).is_some_and(|it| it.is_portable)
}
