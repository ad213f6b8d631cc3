//! Options in the game's NBT, as `summon` takes them.

use serde_json::Value;

use super::plain::skin_of;
use super::{EntityOption, OptionChange, OptionValue, PAINTING_FACING, Shape};
use crate::{BlockState, Compound, Direction, EntityType, Item, ItemStack, Nbt};

/// A painting counts its sides in this order.
const WALLS: [Direction; 4] =
    [Direction::South, Direction::West, Direction::North, Direction::East];

impl EntityOption {
    /// The keys of an entity's NBT that hold options of this type.
    pub fn nbt_keys(kind: EntityType) -> Vec<&'static str> {
        let mut keys = Vec::from_iter(Self::all_of(kind).filter_map(|it| it.nbt.split('.').next()));
        keys.retain(|key| !key.is_empty());
        keys.dedup();
        keys
    }

    /// The options that one of the [`nbt_keys`](Self::nbt_keys) sets.
    pub fn read_nbt(kind: EntityType, key: &str, given: &Nbt) -> Result<Vec<OptionChange>, String> {
        let find = |path: &str| Self::all_of(kind).find(|option| option.nbt == path);
        if let Some(option) = find(key) {
            return Ok(vec![(option, option.value_from_nbt(given)?)]);
        }
        let mut changes = Vec::new();
        for (inner, given) in
            given.as_compound().ok_or_else(|| format!("{key} must be a compound"))?
        {
            let option = find(&format!("{key}.{inner}"))
                .ok_or_else(|| format!("{key} has no key '{inner}'"))?;
            changes.push((option, option.value_from_nbt(given)?));
        }
        Ok(changes)
    }

    fn value_from_nbt(&self, given: &Nbt) -> Result<Option<OptionValue>, String> {
        let plain = match (self.shape, given.as_i64()) {
            (Shape::Item, _) => return self.blame(stack(given).map(OptionValue::Item)),
            (Shape::Skin, _) => return self.blame(skin_of(given.clone())),
            (Shape::Block, _) if given.as_compound().is_some() => {
                return self.blame(block(given).map(OptionValue::Block));
            }
            (Shape::Flag, Some(number)) => Value::Bool(number != 0),
            (Shape::Facing, Some(number)) => {
                let sides = if *self == PAINTING_FACING { &WALLS[..] } else { &Direction::ALL };
                sides.get(number as usize).map(|side| side.name()).into()
            }
            _ => given.to_json(),
        };
        self.read_plain(&plain)
    }
}

fn stack(given: &Nbt) -> Result<ItemStack, String> {
    let id = given.get("id").and_then(Nbt::as_str).ok_or("an item needs its `id`")?;
    let item = Item::from_name(id)
        .filter(|&it| it != Item::AIR)
        .ok_or_else(|| format!("there is no item {id:?}"))?;
    let count = given.get("count").map_or(Some(1), Nbt::as_i64).filter(|it| (1..=99).contains(it));
    let count = count.ok_or("a count is from 1 to 99")? as u8;
    let none = Compound::new();
    let components = given
        .get("components")
        .map_or(Some(&none), Nbt::as_compound)
        .ok_or("`components` must be a compound")?;
    let stack = ItemStack::from_data(item, count, components).map_err(|why| why.to_string())?;
    if count > stack.max_stack_size() {
        return Err(format!("a stack of {} has {} at most", item.name(), stack.max_stack_size()));
    }
    Ok(stack)
}

fn block(given: &Nbt) -> Result<BlockState, String> {
    let name = given.get("Name").and_then(Nbt::as_str).ok_or("a block needs its `Name`")?;
    let mut state = name.parse::<BlockState>().map_err(|why| why.to_string())?;
    for (property, value) in
        given.get("Properties").and_then(Nbt::as_compound).into_iter().flatten()
    {
        let value = value.as_str().ok_or("a block's properties must be strings")?;
        state = state.with(property, value).map_err(|why| why.to_string())?;
    }
    Ok(state)
}
