//! A placed block keeps the components of its item, and gives them back when it is mined.
//!
//! A container's stacks move out of the `container` component into its slots. A shulker box puts
//! them back into its item; a chest or a barrel spills them. Any other block keeps that component as
//! it is.

use terrane_data::{BlockPos, BlockState, Components, GameMode, ItemStack};

use super::pairs;
use crate::block_entities::{BlockContent, BlockEntity};
use crate::items::{CONTAINER_SLOTS, ItemLimit, is_container, is_shulker_box, size_of_items};
use crate::player::Player;
use crate::region::Region;

/// Why a block cannot keep what its item has, and so is not placed.
#[derive(Debug, thiserror::Error)]
pub(super) enum KeepError {
    #[error(transparent)]
    Limit(#[from] ItemLimit),
    #[error("its contents do not fit the {CONTAINER_SLOTS} slots of this block")]
    Contents,
    #[error("the block there keeps the data of another item")]
    Occupied,
}

impl Player {
    /// What the block at `at` will hold once `stack` is placed there as `state`. The player pays for it.
    pub(super) fn unpack(
        &mut self,
        region: &mut Region<'_, '_>,
        stack: &ItemStack,
        (at, state): (BlockPos, BlockState),
    ) -> Result<Option<BlockEntity>, KeepError> {
        let size = stack.components.size();
        if size == 0 {
            return Ok(None);
        }
        // A slab that is doubled stays the same block, with what it has kept.
        let stays = region.block(at).is_ok_and(|before| before.block() == state.block());
        if stays && region.block_entity(at).is_some() {
            return Err(KeepError::Occupied);
        }
        region.check_chunk(at, size)?;
        let mut held = BlockEntity { components: stack.components.clone(), ..Default::default() };
        if is_container(state) {
            self.pay_for_handling(region, size)?;
            let (components, slots) =
                held.components.split_contents().ok_or(KeepError::Contents)?;
            held = BlockEntity { content: BlockContent::Container(Box::new(slots)), components };
        }
        if self.state.mode == GameMode::Creative {
            let copied = held.components.size() + size_of_items(held.slots().iter().flatten());
            self.pay_for_copies(region, copied)?;
        }
        Ok(Some(held))
    }

    /// Whether the ground takes what the block at `at` would drop. The player pays for it.
    pub(super) fn check_breaking(
        &mut self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        state: BlockState,
    ) -> Result<(), ItemLimit> {
        let Some(keeper) = region.keeper_of(at, state) else { return Ok(()) };
        let held = region.block_entity(keeper).expect("it has just been found");
        let (size, stacks) = (held.size(), held.slots().iter().flatten().count());
        if stacks == 0 && self.state.mode == GameMode::Creative && !holds_items(&held.components) {
            return Ok(());
        }
        let is_packed = is_shulker_box(state.block());
        let drops = if is_packed { 1 } else { stacks.max(1) };
        let cost = self.check_drops(region, at, (drops, size))?;
        if is_packed {
            self.pay_for_handling(region, size)?;
        }
        self.pay_for_copies(region, cost)
    }
}

impl Region<'_, '_> {
    /// Takes out what a block that is about to break gives back with its item. A shulker box's stacks
    /// go with it.
    pub(super) fn take_kept(&mut self, at: BlockPos, state: BlockState) -> Components {
        let Some(keeper) = self.keeper_of(at, state) else { return Components::default() };
        let held = self.block_entity(keeper).expect("it has just been found");
        if !is_shulker_box(state.block()) {
            return held.components.clone();
        }
        let packed = held.components.with_contents(held.slots());
        self.block_entities(keeper).set(keeper, None);
        packed
    }

    /// The block entity of a door or a bed is at one of its two places.
    fn keeper_of(&mut self, at: BlockPos, state: BlockState) -> Option<BlockPos> {
        let places = [Some(at), pairs::other_half(self, at, state)];
        places.into_iter().flatten().find(|&at| self.block_entity(at).is_some())
    }
}

/// An item with such components drops whatever the tool, the mode and the game rules, as the stacks
/// of a chest do.
pub(super) fn holds_items(components: &Components) -> bool {
    components.has_gained("container")
}
