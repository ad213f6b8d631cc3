//! An item in a save: compact in a `Saved` type, and in a plugin's data as scripts have it.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value};
use terrane_data::{Components, ItemStack};

use super::{Error, Item, Result};

/// Frozen: saves hold it.
#[derive(Serialize, Deserialize)]
struct CompactV1 {
    item: String,
    count: u32,
    components: Components,
}

#[derive(Serialize, Deserialize)]
struct Readable {
    item: String,
    count: Option<u32>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    components: Map<String, Value>,
    /// The components as NBT in base64, since JSON loses the widths of numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<String>,
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (item, count, components) = (self.kind().into(), self.count(), &self.sample.components);
        if !to.is_human_readable() {
            return CompactV1 { item, count, components: components.clone() }.serialize(to);
        }
        let (components, exact) = components.to_plain();
        Readable { item, count: Some(count), components, exact }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            return Readable::deserialize(from)?.into_item().map_err(de::Error::custom);
        }
        let CompactV1 { item, count, components } = CompactV1::deserialize(from)?;
        let mut item = Self::new(&item, count).map_err(de::Error::custom)?;
        item.sample.components = components;
        Ok(item)
    }
}

impl Readable {
    fn into_item(self) -> Result<Item> {
        let mut item = Item::new(&self.item, self.count.unwrap_or(1))?;
        let data = Components::data_from_plain(self.components, self.exact.as_deref());
        item.sample = ItemStack::from_data(item.sample.item, 1, &data).map_err(Error::invalid)?;
        Ok(item)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use terrane_data::{Compound, Nbt};

    use super::*;

    #[test]
    fn an_item_in_plain_data_keeps_the_widths_of_its_numbers_until_its_components_are_edited() {
        let marks = Compound::from([("level".into(), Nbt::Short(3))]);
        let data = Compound::from([("custom_data".into(), Nbt::Compound(marks))]);
        let plain = Item::new("stick", 300).unwrap();
        let item = Item::of(&ItemStack::from_data(plain.sample.item, 5, &data).unwrap());

        let mut saved = serde_json::to_value(&item).unwrap();
        assert_eq!(Item::deserialize(&saved).unwrap(), item);
        saved["components"]["custom_data"]["level"] = 4.into();
        let edited = Item::deserialize(&saved).unwrap();
        assert_eq!(edited.component("custom_data").unwrap(), Some(json!({ "level": 4 })));
        assert_eq!(serde_json::to_value(plain).unwrap(), json!({ "item": "stick", "count": 300 }));
    }
}
