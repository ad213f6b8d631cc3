//! The stacks inside a stack, and the lock in front of them.

use super::ItemStack;
use super::components::Components;
use super::shape::compound;
use crate::nbt::{Compound, Nbt};
use crate::{Item, names, registry};

const CONTAINER: &str = "minecraft:container";

impl Components {
    /// Takes the `container` component apart, and gives the other components and its `N` slots.
    /// It gives `None` if an item in it is unknown, or in a slot that does not exist.
    pub fn split_contents<const N: usize>(&self) -> Option<(Self, [Option<ItemStack>; N])> {
        let mut slots = [const { None }; N];
        if !self.has_gained("container") {
            return Some((self.clone(), slots));
        }
        let mut data = self.to_data();
        let Nbt::List(entries) = data.remove(CONTAINER)? else { return None };
        for entry in entries {
            let Nbt::Compound(mut entry) = entry else { return None };
            let slot = slots.get_mut(usize::try_from(entry.get("slot")?.as_i64()?).ok()?)?;
            if slot.replace(stack_of(entry.remove("item")?)?).is_some() {
                return None;
            }
        }
        Some((Self::keeping(data), slots))
    }

    /// Undoes [`split_contents`](Self::split_contents). No limit applies, so nothing is left out.
    #[must_use]
    pub fn with_contents(&self, slots: &[Option<ItemStack>]) -> Self {
        let full = slots.iter().zip(0..).filter_map(|(stack, slot)| {
            Some(compound([("slot", Nbt::Int(slot)), ("item", data_of(stack.as_ref()?))]))
        });
        let entries: Vec<Nbt> = full.collect();
        if entries.is_empty() {
            return self.clone();
        }
        let mut data = self.to_data();
        data.remove("!minecraft:container");
        data.insert(CONTAINER.into(), Nbt::List(entries));
        Self::keeping(data)
    }

    /// Whether somebody who holds `key` gets past the `lock` component. A lock that this version
    /// does not understand stays shut.
    pub fn is_unlocked_by(&self, key: Option<&ItemStack>) -> bool {
        if !self.has_gained("lock") {
            return true;
        }
        let Some(Nbt::Compound(lock)) = self.get("lock") else { return false };
        let bare_hand = ItemStack::new(Item::AIR, 0);
        let key = key.unwrap_or(&bare_hand);
        let data = key.components.to_data();
        lock.iter().all(|(test, wanted)| match (test.as_str(), wanted) {
            ("items", _) => is_among(key.item, wanted),
            ("count", _) => is_within(key.count, wanted),
            ("components", Nbt::Compound(wanted)) => wanted.iter().all(|(name, value)| {
                let default = || super::defaults::value(key.item, names::without_namespace(name));
                data.get(name).cloned().or_else(default).as_ref() == Some(value)
            }),
            ("predicates", Nbt::Compound(wanted)) => wanted.iter().all(|(name, part)| {
                name == "minecraft:custom_data"
                    && data.get(name).unwrap_or(&compound([])).includes(part)
            }),
            _ => false,
        })
    }
}

fn stack_of(data: Nbt) -> Option<ItemStack> {
    let Nbt::Compound(mut data) = data else { return None };
    let item = Item::from_name(data.get("id")?.as_str()?)?;
    let count = data.get("count").map_or(Some(1), Nbt::as_i64)?.try_into().ok()?;
    let components = match data.remove("components") {
        Some(Nbt::Compound(components)) => Components::keeping(components),
        Some(_) => return None,
        None => Components::default(),
    };
    Some(ItemStack { item, count, components })
}

/// It leaves out defaults, as the canonical form does.
fn data_of(stack: &ItemStack) -> Nbt {
    let id = Nbt::String(format!("minecraft:{}", stack.item.name()));
    let mut data = Compound::from([("id".into(), id)]);
    if stack.count != 1 {
        data.insert("count".into(), Nbt::Int(stack.count.into()));
    }
    if !stack.components.is_empty() {
        data.insert("components".into(), Nbt::Compound(stack.components.to_data()));
    }
    Nbt::Compound(data)
}

/// `set` is a name, a `#tag` or a list of names.
fn is_among(item: Item, set: &Nbt) -> bool {
    match set {
        Nbt::List(names) => names.iter().any(|name| is_among(item, name)),
        Nbt::String(name) => match name.strip_prefix('#') {
            Some(tag) => registry::tag_members("minecraft:item", tag)
                .is_some_and(|members| members.contains(&(item.id() as u16))),
            None => Item::from_name(name) == Some(item),
        },
        _ => false,
    }
}

/// `range` is a number, or has a `min` and a `max`.
fn is_within(count: u8, range: &Nbt) -> bool {
    let bound = |key| range.as_i64().or_else(|| range.get(key)?.as_i64());
    (bound("min").unwrap_or(i64::MIN)..=bound("max").unwrap_or(i64::MAX)).contains(&count.into())
}
