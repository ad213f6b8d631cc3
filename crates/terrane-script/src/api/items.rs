//! Inventories, chests and menus.

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use terrane_data::ItemStack;
use terrane_plugins::{ChestMenu, ItemHolder, Scope};

use super::convert::{Data, Who, Whole, Words, check_keys, expected, option};
use super::object::{Answer, Object, or_why};
use super::position::Place;
use super::refusal::{Outcome, invalid};
use super::stacks::{Items, stack_data};

/// A player's slots after the 36 of the hotbar and the backpack.
const NAMED_SLOTS: [&str; 5] = ["head", "chest", "legs", "feet", "off_hand"];

struct Inventory(ItemHolder);

enum Slot {
    /// From 0.
    At(usize),
    Named(usize),
    Hand,
}

struct Menu(ChestMenu);

pub(super) fn install(object: &Object<'_>) -> Result<()> {
    object.method("get_items", |scope, Inventory(holder)| {
        let slots = scope.items(holder)?;
        Ok(Answer(
            slots
                .iter()
                .enumerate()
                .filter_map(|(at, slot)| Some(stack_data(slot.as_ref()?, Some(at))))
                .collect(),
        ))
    })?;
    object.method("get_item", |scope, (Inventory(holder), slot): (_, Slot)| {
        let at = slot.index(scope, holder)?;
        let stack = scope
            .items(holder)?
            .get(at)
            .cloned()
            .ok_or_else(|| invalid("there is no such slot"))?;
        Ok(stack.map(|stack| Answer(stack_data(&stack, Some(at)))))
    })?;
    object.method(
        "set_item",
        |scope, (Inventory(holder), slot, items): (_, Slot, Option<Items>)| {
            let at = slot.index(scope, holder)?;
            scope.set_item(
                holder,
                at,
                items.as_ref().map(Items::stack).transpose().map_err(invalid)?,
            )
        },
    )?;
    object.method("count_items", |scope, (Inventory(holder), Items { sample, .. })| {
        Ok(scope
            .items(holder)?
            .iter()
            .flatten()
            .filter(|it| it.is_like(&sample))
            .map(|it| usize::from(it.count))
            .sum::<usize>())
    })?;
    object.method("give", |scope, (Inventory(holder), Items { sample, count })| {
        let given = scope.give(holder, &sample, count);
        or_why(scope, given).map(|(done, why)| (done.is_some(), why))
    })?;
    object.method("take", |scope, (Inventory(holder), Items { sample, count })| {
        let taken = scope.take(holder, |it| it.is_like(&sample), Some(count));
        or_why(scope, taken.map(list))
    })?;
    object.method("clear_items", |scope, Inventory(holder)| {
        scope.take(holder, |_| true, None).map(list)
    })
}

pub(super) fn install_outside_transaction(ctx: &Object<'_>) -> Result<()> {
    ctx.method("drop_item", |scope, (Place(at, _), items): (_, Items)| {
        scope.drop_item(at, items.stack().map_err(invalid)?)
    })?;
    ctx.method("open_menu", |scope, (Who(player), Menu(menu))| scope.open_menu(player, menu))?;
    ctx.method("close_menu", |scope, Who(player)| scope.close_menu(player))
}

fn list(stacks: Vec<ItemStack>) -> Answer {
    Answer(stacks.iter().map(|stack| stack_data(stack, None)).collect())
}

impl Slot {
    fn index(&self, scope: &mut Scope<'_>, holder: ItemHolder) -> Outcome<usize> {
        match (self, holder) {
            (Self::At(at), _) => Ok(*at),
            (_, ItemHolder::Container(_)) => Err(invalid("a chest's slots have only numbers")),
            (Self::Named(at), _) => Ok(36 + at),
            (Self::Hand, ItemHolder::Player(player)) => {
                Ok(scope.body(player)?.player.map_or(0, |it| it.2.into()))
            }
        }
    }
}

impl FromLua for Slot {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let Some(name) = value.as_string() else {
            let at = Whole::<usize>::from_lua(value, lua)?.0.checked_sub(1);
            return at.map(Self::At).ok_or_else(|| Error::runtime("slots count from 1"));
        };
        let named = NAMED_SLOTS.iter().position(|it| name == it).map(Self::Named);
        let slot = named.or((name == "hand").then_some(Self::Hand));
        slot.ok_or_else(|| {
            Error::runtime(format!(
                "a slot is a number, or one of hand, {}",
                NAMED_SLOTS.join(", ")
            ))
        })
    }
}

impl FromLua for Inventory {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        match &value {
            Value::Table(table) if table.contains_key("x")? => {
                Ok(Self(ItemHolder::Container(Place::from_lua(value, lua)?.0.block())))
            }
            _ => Ok(Self(ItemHolder::Player(Who::from_lua(value, lua)?.0))),
        }
    }
}

impl FromLua for Menu {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let Value::Table(table) = value else { return Err(expected("a menu", &value)) };
        check_keys(&table, &["name", "title", "rows", "items", "data"])?;
        let mut slots = Vec::new();
        let rows = option::<Whole<u8>>(&table, "rows")?.map(|it| usize::from(it.0));
        if let Some(items) = option::<Table>(&table, "items")? {
            items.for_each(|Whole(slot): Whole<usize>, items: Items| {
                let most = 9 * rows.unwrap_or(6);
                if !(1..=most).contains(&slot) {
                    return Err(Error::runtime(format!("this menu's slots are 1 to {most}")));
                }
                slots.resize(slots.len().max(slot), None);
                slots[slot - 1] = Some(items.stack().map_err(Error::runtime)?);
                Ok(())
            })?;
        }
        slots.resize(rows.map_or(slots.len().max(1).next_multiple_of(9), |rows| 9 * rows), None);
        let (name, title) =
            (option(&table, "name")?.unwrap_or_default(), table.raw_get::<Words>("title")?.0);
        Ok(Self(ChestMenu { name, data: table.raw_get::<Data>("data")?.0, title, slots }))
    }
}
