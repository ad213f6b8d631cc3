//! Makes a stack of components that another server saved, of which some may be bad or unknown.

use super::abridged::sendable;
use super::components::canonical;
use super::limits::Depth;
use super::to_wire::Patch;
use super::{ComponentError, Components, ItemStack, defaults};
use crate::nbt::{Compound, Nbt};
use crate::{Item, names};

/// The most that one stack keeps in the save. A shulker box of the longest books fits.
const MAX_KEPT_BYTES: usize = 12 << 20;

/// See [`ItemStack::salvage`].
#[derive(Debug)]
pub struct Salvaged {
    /// The items.
    pub stack: ItemStack,
    /// The keys of components that are saved with them, but that clients are not sent.
    pub unsent: Vec<String>,
    /// The keys of components that were left out.
    pub dropped: Vec<String>,
}

impl ItemStack {
    /// Like [`from_data`](Self::from_data), but judges each component alone. One that is unknown or
    /// too large for a packet is kept as it is, and one that is malformed is left out.
    pub fn salvage(item: Item, count: u8, data: Compound) -> Salvaged {
        if let Ok(stack) = Self::from_data(item, count, &data) {
            return Salvaged { stack, unsent: Vec::new(), dropped: Vec::new() };
        }
        let (mut kept, mut dropped, mut room) = (Compound::new(), Vec::new(), MAX_KEPT_BYTES);
        for (key, value) in data {
            let alone = Compound::from([(key.clone(), value)]);
            match canonical(&alone) {
                Ok(entry) => kept.extend(entry.into_iter().filter(|(key, value)| {
                    defaults::value(item, names::without_namespace(key)).as_ref() != Some(value)
                })),
                Err(why) if is_worth_keeping(&alone, &why) => match saved(alone, &mut room) {
                    Some(entry) => kept.extend(entry),
                    None => dropped.push(key),
                },
                Err(_) => dropped.push(key),
            }
        }

        let assemble =
            |data: &Compound| Self { item, count, components: Components::keeping(data.clone()) };
        let mut stack = assemble(&kept);
        for key in ["minecraft:max_stack_size", "minecraft:max_damage"] {
            if stack.max_stack_size() > 1 && stack.has("max_damage") && kept.remove(key).is_some() {
                dropped.push(key.into());
                stack = assemble(&kept);
            }
        }
        let sent = sendable(&kept);
        Salvaged { stack, unsent: kept.into_keys().filter(|key| !sent.has(key)).collect(), dropped }
    }
}

fn is_worth_keeping(entry: &Compound, why: &ComponentError) -> bool {
    let ComponentError::Malformed { name, .. } = why else { return true };
    // Custom data can only be too large, and a container may fail only for what its items keep.
    *name == "custom_data" && entry.values().all(|value| value.as_compound().is_some())
        || Patch::of(entry, Depth::LENIENT).is_ok()
}

/// The entry as it comes back from a save, if it does and there is room for it.
fn saved(entry: Compound, room: &mut usize) -> Option<Compound> {
    let mut bytes = Vec::new();
    Nbt::Compound(entry).write(&mut bytes);
    let left = room.checked_sub(bytes.len())?;
    let Ok(Nbt::Compound(entry)) = Nbt::read(&mut &bytes[..]) else { return None };
    *room = left;
    Some(entry)
}
