//! What can be set on an entity beyond its place and health: its name, what a display shows, and so on.
//!
//! `table` is the one description. Each row has an option's name for plugins and saves, its key in the
//! game's NBT, which entities have it, its values, and how clients are told.

mod nbt;
mod plain;
mod table;

use std::sync::Arc;

pub use self::table::*;
use crate::{BlockState, Components, Direction, EntityType, EquipmentSlot, ItemStack, Text};

/// Every viewer of an entity is sent its texts.
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_SKIN_BYTES: usize = 8 << 10;

/// One row of the table. Two are the same only if they are the same row.
#[derive(Debug)]
pub struct EntityOption {
    /// What plugins and saves call it. No two options of one type of entity share a name.
    pub name: &'static str,
    /// Its path in the game's NBT, with dots. It is empty if the game has none.
    nbt: &'static str,
    /// The classes of entity that have it.
    classes: u16,
    /// Its values.
    pub shape: Shape,
    /// How clients are told of it.
    pub wire: Wire,
}

/// The values that an option takes. Numbers are the least, the most and the default.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Shape {
    /// It is off by default.
    Flag,
    Whole(i64, i64, i32),
    Number(f32, f32, f32),
    /// One of these, by default the first.
    Word(&'static [&'static str]),
    /// By default south.
    Facing,
    Painting,
    /// Block light and sky light, packed as a client takes them.
    Brightness,
    Text,
    Item,
    Block,
    Vector([f32; 3]),
    Quaternion,
    Skin,
}

/// Where an option goes on its way to a client. The first number is an index of entity metadata.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Wire {
    /// The server acts on it, or tells clients in a way of its own.
    Nowhere,
    /// A field whose serializer follows from the shape.
    Field(u8),
    Byte(u8),
    OptionalText(u8),
    Angles(u8),
    Pose(u8),
    /// The bits of a byte from this one up.
    Bits(u8, u8),
    Equipment(EquipmentSlot),
}

/// The value of an option.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum OptionValue {
    Flag(bool),
    Whole(i32),
    Number(f32),
    Word(&'static str),
    Text(Text),
    Item(ItemStack),
    Block(BlockState),
    Vector([f32; 3]),
    Quaternion([f32; 4]),
    /// It holds only `profile`, as a player's head does.
    Skin(Components),
}

/// An option with its new value. `None` is its default.
pub type OptionChange = (&'static EntityOption, Option<OptionValue>);

/// The options of one entity that are not at their defaults. Cloning is cheap, and most entities have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EntityOptions(Option<Arc<Vec<(&'static EntityOption, OptionValue)>>>);

impl PartialEq for EntityOption {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl EntityOption {
    /// The options that entities of this type have.
    pub fn all_of(kind: EntityType) -> impl Iterator<Item = &'static Self> {
        let class = class_of(kind);
        ALL.iter().copied().filter(move |option| option.classes & class != 0)
    }

    /// The error lists the options that the type does have.
    pub fn named(kind: EntityType, name: &str) -> Result<&'static Self, String> {
        Self::all_of(kind).find(|option| option.name == name).ok_or_else(|| {
            let known = Vec::from_iter(Self::all_of(kind).map(|option| option.name));
            format!("{} has no option `{name}`; it has {}", kind.name(), known.join(", "))
        })
    }

    /// Its value where it is not set. Texts, items, skins and brightness have none.
    pub fn default(&self) -> Option<OptionValue> {
        Some(match self.shape {
            Shape::Flag => OptionValue::Flag(false),
            Shape::Whole(.., default) => OptionValue::Whole(default),
            Shape::Number(.., default) => OptionValue::Number(default),
            Shape::Word(words) => OptionValue::Word(words[0]),
            Shape::Facing => OptionValue::Word(Direction::South.name()),
            Shape::Painting => OptionValue::Word("kebab"),
            Shape::Block => OptionValue::Block(BlockState::AIR),
            Shape::Vector(default) => OptionValue::Vector(default),
            Shape::Quaternion => OptionValue::Quaternion([0.0, 0.0, 0.0, 1.0]),
            Shape::Brightness | Shape::Text | Shape::Item | Shape::Skin => return None,
        })
    }
}

impl EntityOptions {
    /// Whether every option is at its default.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether one is a clone of the other. If not, they may still be equal.
    #[inline]
    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// The options that are set, in the order of setting.
    pub fn iter(&self) -> impl Iterator<Item = (&'static EntityOption, &OptionValue)> {
        self.0.iter().flat_map(|list| list.iter()).map(|(option, value)| (*option, value))
    }

    /// It is `None` at the option's default.
    #[inline]
    pub fn get(&self, option: &EntityOption) -> Option<&OptionValue> {
        self.0.as_ref()?.iter().find(|(known, _)| *known == option).map(|(_, value)| value)
    }

    /// The value, or else the option's default.
    pub fn value(&self, option: &EntityOption) -> Option<OptionValue> {
        self.get(option).cloned().or_else(|| option.default())
    }

    /// Whether a flag is on.
    #[inline]
    pub fn is(&self, flag: &EntityOption) -> bool {
        self.get(flag).is_some()
    }

    /// The value of an option that takes a number, whole or not.
    pub fn number(&self, option: &EntityOption) -> f32 {
        match self.value(option) {
            Some(OptionValue::Number(number)) => number,
            Some(OptionValue::Whole(whole)) => whole as f32,
            _ => 0.0,
        }
    }

    /// The value of an option that takes text.
    pub fn text(&self, option: &EntityOption) -> Option<&Text> {
        if let Some(OptionValue::Text(text)) = self.get(option) { Some(text) } else { None }
    }

    /// The value of an option that takes an item.
    pub fn item(&self, option: &EntityOption) -> Option<&ItemStack> {
        if let Some(OptionValue::Item(stack)) = self.get(option) { Some(stack) } else { None }
    }

    /// All the items that it holds or wears.
    pub fn items(&self) -> impl Iterator<Item = &ItemStack> {
        self.iter().filter_map(|(_, value)| {
            if let OptionValue::Item(stack) = value { Some(stack) } else { None }
        })
    }

    /// The way that a frame or a painting faces.
    pub fn facing(&self) -> Direction {
        let word = self.get(&FRAME_FACING).or(self.get(&PAINTING_FACING));
        let is_named = |side: &Direction| word == Some(&OptionValue::Word(side.name()));
        Direction::ALL.into_iter().find(is_named).unwrap_or(Direction::South)
    }

    /// The width and height of a painting, in blocks.
    pub fn painting_size(&self) -> [i32; 2] {
        let Some(OptionValue::Word(name)) = self.get(&VARIANT) else { return [1, 1] };
        crate::registry::paintings().iter().find(|it| it.name == *name).map_or([1, 1], |it| it.size)
    }

    /// With `None` the option goes back to its default.
    pub fn set(&mut self, option: &'static EntityOption, value: Option<OptionValue>) {
        let value = value.filter(|value| Some(value) != option.default().as_ref());
        if self.get(option) == value.as_ref() {
            return;
        }
        let list = Arc::make_mut(self.0.get_or_insert_default());
        list.retain(|(known, _)| *known != option);
        list.extend(value.map(|value| (option, value)));
        if list.is_empty() {
            self.0 = None;
        }
    }
}

impl Extend<OptionChange> for EntityOptions {
    fn extend<I: IntoIterator<Item = OptionChange>>(&mut self, changes: I) {
        for (option, value) in changes {
            self.set(option, value);
        }
    }
}
