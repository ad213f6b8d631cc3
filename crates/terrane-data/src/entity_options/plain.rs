//! Options as plugins have them.

use serde_json::{Value, json};

use super::{EntityOption, MAX_SKIN_BYTES, MAX_TEXT_BYTES, OptionValue, PAINTING_FACING, Shape};
use crate::properties::Axis;
use crate::{Compound, Direction, Item, ItemStack, Nbt, Text, names, registry};

impl EntityOption {
    /// Reads any value but an item, which each language writes in its own way. `false` is the default.
    pub fn read_plain(&self, given: &Value) -> Result<Option<OptionValue>, String> {
        if *given == false {
            return Ok(None);
        }
        let value = match self.shape {
            Shape::Flag => given.as_bool().map(OptionValue::Flag),
            Shape::Whole(least, most, _) => {
                let whole = whole(given).filter(|it| (least..=most).contains(it));
                whole.map(|it| OptionValue::Whole(it as i32))
            }
            Shape::Number(least, most, _) => {
                number(given).filter(|it| (least..=most).contains(it)).map(OptionValue::Number)
            }
            Shape::Word(_) | Shape::Facing | Shape::Painting => {
                let word = given.as_str().map(names::without_namespace);
                self.words().into_iter().find(|&it| Some(it) == word).map(OptionValue::Word)
            }
            Shape::Brightness => brightness(given).map(OptionValue::Whole),
            Shape::Text => return self.blame(text(given)),
            Shape::Block => match given.as_str() {
                Some(name) => {
                    return self.blame(
                        name.parse().map(OptionValue::Block).map_err(|why| format!("{why}")),
                    );
                }
                None => None,
            },
            Shape::Vector(_) => numbers(given).map(OptionValue::Vector),
            Shape::Quaternion => {
                numbers(given).or_else(|| turn(given)).map(OptionValue::Quaternion)
            }
            Shape::Skin => return self.blame(skin(given)),
            Shape::Item => None,
        };
        value.map(Some).ok_or_else(|| format!("`{}` takes {}", self.name, self.expected()))
    }

    /// The inverse of [`read_plain`](Self::read_plain). An item is null.
    pub fn to_plain(&self, value: &OptionValue) -> Value {
        match value {
            OptionValue::Flag(flag) => json!(flag),
            OptionValue::Whole(light) if self.shape == Shape::Brightness => {
                json!({ "block": light >> 4 & 15, "sky": light >> 20 & 15 })
            }
            OptionValue::Whole(whole) if matches!(self.shape, Shape::Whole(_, 0xffff_ffff, _)) => {
                json!(*whole as u32)
            }
            OptionValue::Whole(whole) => json!(whole),
            OptionValue::Number(number) => shortest(*number),
            OptionValue::Word(word) => json!(word),
            OptionValue::Text(text) => text.as_plain().map_or_else(|| text.to_json(), Value::from),
            OptionValue::Block(state) => json!(names::without_namespace(&state.to_string())),
            OptionValue::Vector(numbers) => numbers.map(shortest).into(),
            OptionValue::Quaternion(numbers) => numbers.map(shortest).into(),
            OptionValue::Skin(components) => {
                components.get("profile").map_or(Value::Null, |it| it.to_json())
            }
            OptionValue::Item(_) => Value::Null,
        }
    }

    /// The words that it takes, if it takes any.
    pub fn words(&self) -> Vec<&'static str> {
        let is_possible = |side: &Direction| *self != PAINTING_FACING || side.axis() != Axis::Y;
        match self.shape {
            Shape::Word(words) => words.to_vec(),
            Shape::Facing => {
                Direction::ALL.into_iter().filter(is_possible).map(Direction::name).collect()
            }
            Shape::Painting => registry::paintings().iter().map(|it| it.name).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn blame(
        &self,
        read: Result<OptionValue, String>,
    ) -> Result<Option<OptionValue>, String> {
        read.map(Some).map_err(|why| format!("`{}`: {why}", self.name))
    }

    fn expected(&self) -> String {
        match self.shape {
            Shape::Flag => "true or false".into(),
            Shape::Whole(least, most, _) => format!("a whole number from {least} to {most}"),
            Shape::Number(least, most, _) => format!("a number from {least} to {most}"),
            Shape::Word(_) | Shape::Facing | Shape::Painting => {
                format!("one of {}", self.words().join(", "))
            }
            Shape::Brightness => "`block` and `sky`, each from 0 to 15".into(),
            Shape::Text => "text".into(),
            Shape::Item => "an item".into(),
            Shape::Block => "a block".into(),
            Shape::Vector(_) => "a list of 3 numbers".into(),
            Shape::Quaternion => "a list of 4 numbers, or `angle` and `axis`".into(),
            Shape::Skin => "a skin".into(),
        }
    }
}

/// So that 0.1 is read back as 0.1.
fn shortest(number: f32) -> Value {
    number.to_string().parse::<f64>().ok().into()
}

fn whole(given: &Value) -> Option<i64> {
    given.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i64)
}

fn number(given: &Value) -> Option<f32> {
    Some(given.as_f64()? as f32).filter(|it| it.is_finite())
}

fn numbers<const N: usize>(given: &Value) -> Option<[f32; N]> {
    given.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A turn by an angle in radians around an axis, as a quaternion.
fn turn(given: &Value) -> Option<[f32; 4]> {
    let [x, y, z] = numbers(given.get("axis")?)?;
    let (sin, cos) = (number(given.get("angle")?)? / 2.0).sin_cos();
    let factor = Some(sin / x.hypot(y).hypot(z)).filter(|it| it.is_finite())?;
    Some([x * factor, y * factor, z * factor, cos])
}

fn brightness(given: &Value) -> Option<i32> {
    let level = |name| whole(given.get(name)?).filter(|it| (0..16).contains(it));
    Some((level("block")? << 4 | level("sky")? << 20) as i32)
}

fn text(given: &Value) -> Result<OptionValue, String> {
    if given.to_string().len() > MAX_TEXT_BYTES {
        return Err(format!("an entity's text takes {} KiB at most", MAX_TEXT_BYTES >> 10));
    }
    if given.is_number() {
        return Ok(OptionValue::Text(Text::literal(given.to_string())));
    }
    Text::from_json(given).map(OptionValue::Text).map_err(|why| why.to_string())
}

/// A player's name, a texture's `value` with its `signature`, or the game's `profile`.
fn skin(given: &Value) -> Result<OptionValue, String> {
    let mut profile = given.clone();
    if given.get("value").is_some() {
        profile["name"] = "textures".into();
        profile = json!({ "properties": [profile] });
    }
    skin_of(Nbt::from_json(profile).ok_or("it is empty")?)
}

pub(super) fn skin_of(profile: Nbt) -> Result<OptionValue, String> {
    let head = Item::from_name("player_head").expect("the game has this item");
    let data = Compound::from([("minecraft:profile".into(), profile)]);
    let components =
        ItemStack::from_data(head, 1, &data).map_err(|why| why.to_string())?.components;
    if components.size() > MAX_SKIN_BYTES {
        return Err(format!("a skin takes {} KiB at most", MAX_SKIN_BYTES >> 10));
    }
    Ok(OptionValue::Skin(components))
}
