//! An entity's options, as its record holds them: by name, and only those that are set.

use serde::{Deserialize, Serialize};
use terrane_data::{EntityOption, EntityOptions, EntityType, OptionValue, PackedComponents, Text};

use crate::error::{LoadError, unknown};
use crate::stacks::StackV2;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OptionsV1(Vec<(String, ValueV1)>);

#[derive(Serialize, Deserialize)]
enum ValueV1 {
    Flag(bool),
    Whole(i32),
    Number(f32),
    Word(String),
    Text(Text),
    Item(StackV2),
    Block(String),
    Vector([f32; 3]),
    Quaternion([f32; 4]),
    Skin(PackedComponents),
}

impl OptionsV1 {
    pub(crate) fn of(options: &EntityOptions) -> Self {
        let saved = |value: &OptionValue| match value {
            OptionValue::Flag(flag) => ValueV1::Flag(*flag),
            OptionValue::Whole(whole) => ValueV1::Whole(*whole),
            OptionValue::Number(number) => ValueV1::Number(*number),
            OptionValue::Word(word) => ValueV1::Word((*word).into()),
            OptionValue::Text(text) => ValueV1::Text(text.clone()),
            OptionValue::Item(stack) => ValueV1::Item(StackV2::of(stack)),
            OptionValue::Block(state) => ValueV1::Block(state.to_string()),
            OptionValue::Vector(numbers) => ValueV1::Vector(*numbers),
            OptionValue::Quaternion(numbers) => ValueV1::Quaternion(*numbers),
            OptionValue::Skin(components) => ValueV1::Skin(PackedComponents(components.clone())),
        };
        Self(options.iter().map(|(option, value)| (option.name.into(), saved(value))).collect())
    }

    pub(crate) fn restore(self, kind: EntityType) -> Result<EntityOptions, LoadError> {
        let mut options = EntityOptions::default();
        for (name, saved) in self.0 {
            let option =
                EntityOption::named(kind, &name).map_err(|_| unknown("the option", &name))?;
            let value = match saved {
                ValueV1::Flag(flag) => OptionValue::Flag(flag),
                ValueV1::Whole(whole) => OptionValue::Whole(whole),
                ValueV1::Number(number) => OptionValue::Number(number),
                ValueV1::Word(word) => {
                    let known = option.words().into_iter().find(|&it| it == word);
                    OptionValue::Word(known.ok_or_else(|| unknown("an option's value", &word))?)
                }
                ValueV1::Text(text) => OptionValue::Text(text),
                ValueV1::Item(stack) => OptionValue::Item(stack.restore()?),
                ValueV1::Block(name) => {
                    OptionValue::Block(name.parse().map_err(|_| unknown("the block", &name))?)
                }
                ValueV1::Vector(numbers) => OptionValue::Vector(numbers),
                ValueV1::Quaternion(numbers) => OptionValue::Quaternion(numbers),
                ValueV1::Skin(components) => OptionValue::Skin(components.0),
            };
            options.set(option, Some(value));
        }
        Ok(options)
    }
}
