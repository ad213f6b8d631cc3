//! Items.

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_data::{ItemStack, Nbt};

use super::data::{decode, encode};
use super::{Error, Result, Text};

/// Some number of like items. It can be saved, with its components, and passed to and from scripts.
///
/// ```
/// let prize = terrane::Item::new("diamond", 100)?.with_name("First prize")?;
/// let marked = prize.with_component("enchantment_glint_override", &true)?;
/// assert_eq!((marked.kind(), marked.count()), ("diamond", 100));
/// assert!(!marked.is_like(&prize));
/// # Ok::<(), terrane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Its own count is 1.
    pub(super) sample: ItemStack,
    count: u32,
}

impl Item {
    /// Plain items, such as `"bread"`. There can be more than one slot holds.
    pub fn new(kind: &str, count: u32) -> Result<Self> {
        let item = terrane_data::Item::from_name(kind).filter(|item| item.name() != "air");
        Ok(Self {
            sample: ItemStack::new(item.ok_or_else(|| Error::unknown("item", kind))?, 1),
            count,
        })
    }

    /// Its type without `minecraft:`, such as `"bread"`.
    pub fn kind(&self) -> &'static str {
        self.sample.item.name()
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Another number of the same.
    #[must_use]
    pub fn with_count(&self, count: u32) -> Self {
        Self { count, ..self.clone() }
    }

    /// Whether the two differ in nothing but their count.
    pub fn is_like(&self, other: &Self) -> bool {
        self.sample.is_like(&other.sample)
    }

    /// The same, with a name of its own.
    pub fn with_name(&self, name: impl Into<Text>) -> Result<Self> {
        self.with_component("custom_name", &upright(name.into()))
    }

    /// The same, with lines below its name.
    pub fn with_lore(&self, lines: impl IntoIterator<Item = impl Into<Text>>) -> Result<Self> {
        let lines: Vec<_> = lines.into_iter().map(|line| upright(line.into())).collect();
        self.with_component("lore", &lines)
    }

    /// The same, with one of the game's components, such as `"enchantments"` or `"custom_data"`. The
    /// value has the shape that `/give` takes.
    pub fn with_component<T: Serialize + ?Sized>(&self, name: &str, value: &T) -> Result<Self> {
        let name = name.strip_prefix("minecraft:").unwrap_or(name);
        let value = Nbt::from_json(encode(value)?)
            .ok_or_else(|| Error::invalid("a component needs a value"))?;
        let mut data = self.sample.components.to_data();
        data.retain(|key, _| key.trim_start_matches('!').trim_start_matches("minecraft:") != name);
        data.insert(name.into(), value);
        let sample = ItemStack::from_data(self.sample.item, 1, &data).map_err(Error::invalid)?;
        Ok(Self { sample, count: self.count })
    }

    /// The value of a component. The game keeps a boolean as the number 0 or 1.
    pub fn component<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.sample.get(name.strip_prefix("minecraft:").unwrap_or(name));
        value.map(|value| decode(&value.to_json()).map_err(Error::invalid)).transpose()
    }

    pub(super) fn of(stack: &ItemStack) -> Self {
        Self { sample: stack.with_count(1), count: stack.count.into() }
    }

    /// As the contents of one slot.
    pub(super) fn stack(&self) -> Result<ItemStack> {
        let most = self.sample.max_stack_size();
        let count = u8::try_from(self.count).ok().filter(|count| (1..=most).contains(count));
        let misfit = || Error::invalid(format!("a slot holds 1 to {most} of {}", self.kind()));
        count.map(|count| self.sample.with_count(count)).ok_or_else(misfit)
    }
}

/// The game shows names and lore in italics unless told otherwise.
fn upright(text: Text) -> serde_json::Value {
    Text::default().italic(false).append(text).0.to_json()
}
