//! Tests of blocks and of stacks, as data.

use std::ops::RangeInclusive;
use std::sync::Arc;

use terrane_data::{Block, BlockState, Item, ItemStack, Nbt};

/// Any of some blocks, with the properties that were spelled out.
#[derive(Clone, Debug)]
pub struct BlockPredicate {
    pub blocks: Vec<Block>,
    pub properties: Vec<(String, String)>,
}

/// A test of a stack. The default matches every stack.
#[derive(Clone, Debug, Default)]
pub struct ItemPredicate {
    pub kind: ItemKind,
    /// Of each group, one test must come out as the flag beside it.
    pub groups: Arc<[Vec<(ItemTest, bool)>]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum ItemKind {
    #[default]
    Any,
    Item(Item),
    /// The ids of a tag's members.
    Tag(&'static [u16]),
}

#[derive(Debug)]
pub enum ItemTest {
    Has(String),
    Equals(String, Nbt),
    Count(RangeInclusive<i64>),
    CustomData(Nbt),
}

impl BlockPredicate {
    pub fn matches(&self, state: BlockState) -> bool {
        self.blocks.contains(&state.block())
            && self.properties.iter().all(|(name, value)| state.get(name) == Some(value))
    }
}

impl ItemPredicate {
    pub fn matches(&self, stack: &ItemStack) -> bool {
        let is_kind = match self.kind {
            ItemKind::Any => true,
            ItemKind::Item(item) => stack.item == item,
            ItemKind::Tag(members) => members.contains(&(stack.item.id() as u16)),
        };
        let holds = |(test, outcome): &(ItemTest, bool)| test.passes(stack) == *outcome;
        is_kind && self.groups.iter().all(|group| group.iter().any(holds))
    }
}

impl ItemTest {
    fn passes(&self, stack: &ItemStack) -> bool {
        match self {
            Self::Has(name) => stack.has(name),
            Self::Equals(name, value) => stack.get(name).as_ref() == Some(value),
            Self::Count(range) => range.contains(&stack.count.into()),
            Self::CustomData(part) => {
                let empty = || Nbt::Compound(Default::default());
                stack.get("custom_data").unwrap_or_else(empty).includes(part)
            }
        }
    }
}
