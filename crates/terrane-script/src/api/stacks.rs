//! Items as plain data.

use mlua::{Error, FromLua, Lua, Result, Value};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use terrane_data::{Components, Item, ItemStack, Nbt, Style, Text};

use super::convert::Words;
use crate::data::to_data;

/// More than any inventory holds.
const MAX_COUNT: usize = 1 << 16;

/// Some items that a script names. There may be more than a stack of them.
pub(super) struct Items {
    pub(super) sample: ItemStack,
    pub(super) count: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    item: String,
    count: Option<usize>,
    name: Option<Words>,
    #[serde(default, deserialize_with = "terrane_plugins::list")]
    lore: Vec<Words>,
    #[serde(default)]
    components: Map<String, Json>,
    exact: Option<String>,
    /// An item that was read has it.
    #[serde(rename = "slot")]
    _slot: Option<usize>,
}

impl Items {
    /// As one stack.
    pub(super) fn stack(&self) -> std::result::Result<ItemStack, String> {
        let (most, name) = (self.sample.max_stack_size(), self.sample.item.name());
        let count = u8::try_from(self.count).ok().filter(|count| (1..=most).contains(count));
        count
            .map(|count| self.sample.with_count(count))
            .ok_or_else(|| format!("a stack of {name} has 1 to {most} items"))
    }
}

impl FromLua for Items {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        Self::read(to_data(&value)?)
    }
}

impl Items {
    fn read(data: Json) -> Result<Self> {
        let data = match data {
            Json::String(name) => json!({ "item": name }),
            other => other,
        };
        let Spec { item, count, name, lore, components, exact, .. } =
            serde_json::from_value(data).map_err(Error::runtime)?;
        let known = Item::from_name(&item).filter(|&it| it != Item::AIR);
        let item = known.ok_or_else(|| Error::runtime(format!("there is no item {item:?}")))?;
        let count = Some(count.unwrap_or(1)).filter(|&count| count <= MAX_COUNT);
        let count =
            count.ok_or_else(|| Error::runtime(format!("a count is {MAX_COUNT} at most")))?;

        let mut data = Components::data_from_plain(components, exact.as_deref());
        // The game shows names and lore in italics unless told otherwise.
        let upright = Text::empty().with_style(Style { italic: Some(false), ..Style::default() });
        let upright = |Words(text)| Nbt::from_json(upright.clone().append(text).to_json());
        let lore =
            (!lore.is_empty()).then(|| Nbt::List(lore.into_iter().filter_map(upright).collect()));
        for (component, value) in [("custom_name", name.and_then(upright)), ("lore", lore)] {
            if let Some(value) = value {
                data.remove(component);
                data.insert(format!("minecraft:{component}"), value);
            }
        }
        Ok(Self { sample: ItemStack::from_data(item, 1, &data).map_err(Error::runtime)?, count })
    }
}

/// One stack, as an option of an entity.
pub(super) fn read_stack(data: &Json) -> std::result::Result<ItemStack, String> {
    match Items::read(data.clone()) {
        Ok(items) => items.stack(),
        Err(Error::RuntimeError(why)) => Err(why),
        Err(other) => Err(other.to_string()),
    }
}

/// `slot` counts from 0.
pub(super) fn stack_data(stack: &ItemStack, slot: Option<usize>) -> Json {
    let mut data = json!({ "item": stack.item.name(), "count": stack.count, "slot": slot.map(|slot| slot + 1) });
    if let (components, Some(exact)) = stack.components.to_plain() {
        (data["components"], data["exact"]) = (components.into(), exact.into());
    }
    data
}
