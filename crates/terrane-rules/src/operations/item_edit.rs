//! Changing the items of a player or a container all at once or not at all.

use terrane_data::{BlockPos, ItemStack};
use terrane_world::{Inventory, Player, Region, Slot, size_of_slots, spread};

use super::error::{OperationError, check_stack};
use super::on_entities::count_items;
use crate::blocks::{
    check_containers, check_furnace, container_parts, container_slots, furnace_slots,
    set_container, set_furnace,
};
use crate::items::{add_items, check_inventory, take_items};

/// A copy of some slots. Its changes count once it is stored. After an error, drop it.
#[derive(Clone)]
pub enum ItemEdit {
    Inventory(Box<Inventory>),
    /// Both halves of a double chest are edited as one, top half first.
    Container {
        parts: Vec<BlockPos>,
        slots: Vec<Slot>,
    },
    Furnace {
        at: BlockPos,
        slots: Vec<Slot>,
    },
}

impl ItemEdit {
    pub fn of_player(player: &Player) -> Self {
        Self::Inventory(Box::new(player.state.inventory.clone()))
    }

    pub fn of_container(region: &Region<'_>, at: BlockPos) -> Result<Self, OperationError> {
        if let Some(slots) = furnace_slots(region, at) {
            return Ok(Self::Furnace { at, slots });
        }
        let parts = container_parts(region, at);
        if parts.is_empty() {
            return Err(OperationError::NoContainer(at));
        }
        Ok(Self::Container { slots: container_slots(region, &parts), parts })
    }

    /// An inventory's slots are numbered as in its window.
    pub fn slots(&self) -> &[Slot] {
        match self {
            Self::Inventory(inventory) => &inventory.slots,
            Self::Container { slots, .. } | Self::Furnace { slots, .. } => slots,
        }
    }

    pub fn set(&mut self, slot: usize, stack: Slot) -> Result<(), OperationError> {
        if let Some(stack) = &stack {
            check_stack(stack, stack.max_stack_size())?;
        }
        let slots = match self {
            Self::Inventory(inventory) => &mut inventory.slots[..],
            Self::Container { slots, .. } | Self::Furnace { slots, .. } => slots,
        };
        *slots.get_mut(slot).ok_or(OperationError::NoSuchSlot)? = stack;
        Ok(())
    }

    /// Adds `count` items like `sample`, which must all fit.
    pub fn give(&mut self, sample: &ItemStack, count: usize) -> Result<(), OperationError> {
        check_stack(&sample.with_count(1), 1)?;
        let left = add_items(sample, count, |stack| match self {
            Self::Inventory(inventory) => inventory.take_back(stack),
            Self::Container { slots, .. } | Self::Furnace { slots, .. } => {
                let order = 0..slots.len();
                spread(stack, slots, order);
            }
        });
        if left > 0 { Err(OperationError::NoRoomFor(sample.item)) } else { Ok(()) }
    }

    /// Removes `count` such items, which must all be there, or with `None` all, and returns them.
    pub fn take(
        &mut self,
        wanted: impl Fn(&ItemStack) -> bool,
        count: Option<usize>,
    ) -> Result<Vec<ItemStack>, OperationError> {
        let most = count.unwrap_or(usize::MAX);
        let taken = match self {
            Self::Inventory(inventory) => {
                take_items(&mut inventory.slots, Inventory::taking_order(), wanted, most)
            }
            Self::Container { slots, .. } | Self::Furnace { slots, .. } => {
                let order = 0..slots.len();
                take_items(slots, order, wanted, most)
            }
        };
        let found = count_items(&taken);
        match count {
            Some(wanted) if found < wanted => Err(OperationError::TooFew { found, wanted }),
            _ => Ok(taken),
        }
    }

    /// Whether the limits on bytes allow these slots in the place of those `before`.
    pub fn check(&self, region: &Region<'_>, before: &Self) -> Result<(), OperationError> {
        let allowed = match self {
            Self::Inventory(inventory) => {
                check_inventory(size_of_slots(before.slots()), inventory.size())
            }
            Self::Container { parts, slots } => check_containers(region, parts, slots),
            Self::Furnace { at, slots } => check_furnace(region, *at, slots),
        };
        allowed.map_err(OperationError::TooLarge)
    }

    /// An inventory is stored in `player`, who must be the one that it was copied from.
    pub fn store(self, region: &mut Region<'_>, player: Option<&mut Player>) {
        match self {
            Self::Inventory(inventory) => {
                player.expect("an inventory has a player").inventory_mut().slots = inventory.slots
            }
            Self::Container { parts, slots } => set_container(region, &parts, &slots),
            Self::Furnace { at, slots } => set_furnace(region, at, slots),
        }
    }
}
