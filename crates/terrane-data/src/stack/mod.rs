//! Some items of one kind, as a slot holds them.
//!
//! A component has two forms. Its *data form* is the NBT that the game uses in commands and saves,
//! which has names and outlives a version. Its *wire form* is what packets carry, with protocol ids.
//! `table` states both at once for every component, and `to_wire` and `from_wire` follow it.

mod abridged;
mod catalog;
mod components;
mod contents;
mod conversions;
mod defaults;
mod facts;
mod from_wire;
mod limits;
mod packed;
mod plain;
mod salvage;
mod shape;
mod sharing;
mod stored;
mod table;
mod to_wire;

pub use abridged::MAX_SHOWN_BYTES;
pub(crate) use catalog::{ATTRIBUTE_NAMES, EFFECT_NAMES, PARTICLE_NAMES};
pub use components::{ComponentError, Components};
pub use limits::MAX_COMPONENT_BYTES;
pub use packed::PackedComponents;
pub use salvage::Salvaged;

use crate::nbt::{Compound, Nbt};
use crate::{HoverEvent, Item, NamedColor, Text, names, registry};

/// The contents of a slot that is not empty. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemStack {
    /// What it holds.
    pub item: Item,
    /// How many, from 1 to 99.
    pub count: u8,
    /// How it differs from a plain one.
    pub components: Components,
}

impl ItemStack {
    /// Plain items.
    pub fn new(item: Item, count: u8) -> Self {
        Self { item, count, components: Components::default() }
    }

    /// Items with components in their data form, such as `{damage: 3, "!food": {}}`.
    pub fn from_data(item: Item, count: u8, data: &Compound) -> Result<Self, ComponentError> {
        let mut data = components::canonical(data)?;
        data.retain(|key, value| {
            defaults::value(item, names::without_namespace(key)).as_ref() != Some(value)
        });
        let stack = Self { item, count, components: Components::checked(data)? };
        let is_changed = !stack.components.is_empty();
        if is_changed && stack.max_stack_size() > 1 && stack.has("max_damage") {
            return Err(ComponentError::WearsAndStacks);
        }
        Ok(stack)
    }

    /// Items from a creative client: the ids and bytes of components gained, and the ids of those lost.
    pub fn from_wire(
        item: Item,
        count: u8,
        gained: &[(i32, &[u8])],
        lost: &[i32],
    ) -> Result<Self, ComponentError> {
        Self::from_data(item, count, &components::data_of(gained, lost)?)
    }

    /// Items as a server sends them, whose components `from` starts with.
    pub fn read_components(item: Item, count: u8, from: &mut &[u8]) -> Option<Self> {
        let data = from_wire::patch(from, true, limits::Depth::default()).ok()?;
        Self::from_data(item, count, &data).ok()
    }

    /// The same items in another number.
    #[must_use]
    pub fn with_count(&self, count: u8) -> Self {
        Self { count, ..self.clone() }
    }

    /// How many of these fit in one slot.
    pub fn max_stack_size(&self) -> u8 {
        let own = self.components.facts().and_then(|facts| facts.max_stack_size);
        own.unwrap_or_else(|| self.item.max_stack_size())
    }

    /// Whether the two differ in nothing but their number.
    pub fn is_like(&self, other: &Self) -> bool {
        self.item == other.item && self.components == other.components
    }

    /// Whether it has a component, of its own or as every such item does.
    pub fn has(&self, component: &str) -> bool {
        let name = names::without_namespace(component);
        self.components.change_of(name).unwrap_or_else(|| defaults::has(self.item, name))
    }

    /// A component's value in its data form. Of the values that an item has by default, only
    /// numbers and empty ones are known.
    pub fn get(&self, component: &str) -> Option<Nbt> {
        let name = names::without_namespace(component);
        match self.components.change_of(name) {
            Some(_) => self.components.get(name),
            None => defaults::value(self.item, name),
        }
    }

    /// How worn it is.
    pub fn damage(&self) -> u16 {
        self.components.facts().map_or(0, |facts| facts.damage)
    }

    /// The damage at which it breaks, or `None` if it does not wear.
    pub fn durability(&self) -> Option<u16> {
        match self.components.facts() {
            Some(facts) if facts.never_wears => None,
            facts => facts.and_then(|facts| facts.max_damage).or_else(|| self.item.durability()),
        }
    }

    /// Sets how worn it is. It takes time in proportion to the size of the components.
    pub fn set_damage(&mut self, damage: u16) {
        if damage == self.damage() {
            return;
        }
        let mut data = self.components.to_data();
        data.remove("!minecraft:damage");
        data.remove("minecraft:damage");
        if damage > 0 {
            data.insert("minecraft:damage".into(), Nbt::Int(damage.into()));
        }
        self.components = Components::keeping(data);
    }

    /// The level of an enchantment such as `sharpness`, or 0.
    pub fn enchantment(&self, name: &str) -> u8 {
        let levels = self.components.facts().map_or(&[][..], |facts| &facts.enchantments);
        if levels.is_empty() {
            return 0;
        }
        let wanted = registry::id_of("enchantment", name);
        levels.iter().find(|&&(id, _)| Some(id) == wanted).map_or(0, |&(_, level)| level)
    }

    /// The name that an anvil or a command gave it. A very long one is cut.
    pub fn custom_name(&self) -> Option<Text> {
        let name = self.components.facts()?.name.as_ref()?;
        name.is_custom.then(|| name.text.clone())
    }

    /// Its name as chat shows it: in brackets, with the plain item as its tooltip.
    pub fn display_name(&self) -> Text {
        let facts = self.components.facts();
        let given = facts.and_then(|facts| facts.name.as_ref());
        let plain = || Text::translate(self.item.translation_key(), []);
        let mut name = Text::empty().append(given.map_or_else(plain, |name| name.text.clone()));
        name.style_mut().italic = given.filter(|name| name.is_custom).map(|_| true);

        let color = facts.map_or(NamedColor::White, |facts| facts.color);
        let shown = Text::translate("chat.square_brackets", [name]).color(color);
        match self.item {
            Item::AIR => shown,
            item => shown.on_hover(HoverEvent::ShowItem { item, count: self.count.clamp(1, 99) }),
        }
    }

    /// The most bytes that it takes in a packet. Whoever puts several stacks in one packet
    /// must add these up, and send on their own those that would overfill the frame.
    pub fn encoded_len(&self) -> usize {
        const COUNT_AND_ITEM_BYTES: usize = 3;
        COUNT_AND_ITEM_BYTES + self.components.wire().len()
    }
}
