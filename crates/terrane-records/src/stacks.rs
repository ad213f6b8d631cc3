//! Stacks of items, as the records of players, containers and dropped items hold them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use terrane_data::{Components, Item, ItemStack, PackedComponents};
use terrane_world::Slot;

use crate::error::{LoadError, unknown};

/// A stack of this size is saved once in a list, however many slots have it.
const SHARED_FROM_BYTES: usize = 1 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct StackV2 {
    /// Without `minecraft:`.
    item: Cow<'static, str>,
    count: u8,
    components: PackedComponents,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StackV1 {
    pub(crate) item: Cow<'static, str>,
    pub(crate) count: u8,
    pub(crate) components: Components,
}

/// The slots that are not empty, with their numbers.
#[derive(Serialize, Deserialize)]
pub(crate) struct SlotsV2(Vec<(u8, SlotV2)>);

#[derive(Serialize, Deserialize)]
enum SlotV2 {
    Stack(StackV2),
    /// This many of the items in an earlier slot.
    Like {
        slot: u8,
        count: u8,
    },
}

impl StackV2 {
    pub(crate) fn of(stack: &ItemStack) -> Self {
        let components = PackedComponents(stack.components.clone());
        Self { item: stack.item.name().into(), count: stack.count, components }
    }

    pub(crate) fn restore(self) -> Result<ItemStack, LoadError> {
        let item = Item::from_name(&self.item).ok_or_else(|| unknown("the item", &self.item))?;
        Ok(ItemStack { item, count: self.count, components: self.components.0 })
    }
}

impl SlotsV2 {
    pub(crate) fn of(slots: &[Slot]) -> Self {
        let mut list = Vec::new();
        for (at, slot) in slots.iter().enumerate() {
            let Some(stack) = slot else { continue };
            let is_large = stack.components.size() >= SHARED_FROM_BYTES;
            let earlier = if is_large { &slots[..at] } else { &[] };
            let like =
                earlier.iter().position(|it| it.as_ref().is_some_and(|it| it.is_like(stack)));
            let saved = match like {
                Some(slot) => SlotV2::Like { slot: slot as u8, count: stack.count },
                None => SlotV2::Stack(StackV2::of(stack)),
            };
            list.push((at as u8, saved));
        }
        Self(list)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn restore<const N: usize>(self) -> Result<[Slot; N], LoadError> {
        let mut slots = [const { None }; N];
        self.restore_into(&mut slots)?;
        Ok(slots)
    }

    pub(crate) fn restore_into(self, slots: &mut [Slot]) -> Result<(), LoadError> {
        for (at, saved) in self.0 {
            let stack = match saved {
                SlotV2::Stack(stack) => stack.restore()?,
                SlotV2::Like { slot, count } => {
                    let earlier = slots.get(usize::from(slot)).and_then(Option::as_ref);
                    earlier.ok_or_else(|| unknown("a copy of the slot", slot))?.with_count(count)
                }
            };
            *slots.get_mut(usize::from(at)).ok_or_else(|| unknown("the slot", at))? = Some(stack);
        }
        Ok(())
    }
}

impl From<StackV1> for StackV2 {
    fn from(StackV1 { item, count, components }: StackV1) -> Self {
        Self { item, count, components: PackedComponents(components) }
    }
}

impl From<Vec<(u8, StackV1)>> for SlotsV2 {
    fn from(list: Vec<(u8, StackV1)>) -> Self {
        Self(list.into_iter().map(|(at, stack)| (at, SlotV2::Stack(stack.into()))).collect())
    }
}
