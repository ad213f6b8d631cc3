//! The components that a stack has gained or lost, and their saved form.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::from_wire;
use super::limits::{Depth, MAX_COMPONENT_BYTES};
use super::table::{self, COMPONENTS};
use super::to_wire::Patch;
use crate::nbt::{Compound, Nbt};
use crate::{names, registry};

/// The components that a stack has gained or lost. It is one pointer wide and cheap to clone.
///
/// **The saved form is frozen.** It is a string of bytes: none if there are no components, and
/// otherwise an unnamed root compound as the game saves under `components`, with sorted keys.
#[derive(Clone, Default)]
pub struct Components(Option<Arc<Shared>>);

/// Why components were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ComponentError {
    #[error("unknown component {0}")]
    Unknown(String),
    #[error("{0} is given twice")]
    Repeated(&'static str),
    #[error("{name}: {why}")]
    Malformed { name: &'static str, why: String },
    #[error("its components take more than {MAX_COMPONENT_BYTES} bytes")]
    TooLarge,
    #[error("an item cannot be both damageable and stackable")]
    WearsAndStacks,
}

struct Shared {
    saved: Box<[u8]>,
    wire: Box<[u8]>,
    facts: Facts,
}

/// What rules of play ask in every tick, read out once.
pub(super) struct Facts {
    pub max_stack_size: Option<u8>,
    pub damage: u16,
    pub max_damage: Option<u16>,
    /// Whether it is unbreakable, or has lost a component that wear needs.
    pub never_wears: bool,
    /// Protocol ids and levels.
    pub enchantments: Box<[(i32, u8)]>,
    /// A bit for each component, by its protocol id.
    gained: u128,
    lost: u128,
}

impl Components {
    /// The name of every component, without `minecraft:`, in the order of their protocol ids.
    pub fn names() -> impl Iterator<Item = &'static str> {
        COMPONENTS.iter().map(|&(name, _)| name)
    }

    /// The one spelling of a component's value that stacks hold, so that it can be compared.
    pub fn canonical_value(name: &str, value: Nbt) -> Result<Nbt, ComponentError> {
        let value = canonical(&Compound::from([(name.into(), value)]))?.into_values().next();
        value.ok_or_else(|| ComponentError::Unknown(name.into()))
    }

    /// Whether nothing was gained or lost.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The data form, such as `{"minecraft:damage": 3, "!minecraft:food": {}}`.
    pub fn to_data(&self) -> Compound {
        match Nbt::read(&mut self.saved()) {
            Ok(Nbt::Compound(data)) => data,
            _ => Compound::new(),
        }
    }

    /// The value of a component that was gained. Its name may lack `minecraft:`.
    pub fn get(&self, name: &str) -> Option<Nbt> {
        self.0.as_ref()?;
        self.to_data().remove(&format!("minecraft:{}", names::without_namespace(name)))
    }

    /// What follows the item's id in a packet to a client.
    #[inline]
    pub fn wire(&self) -> &[u8] {
        self.0.as_ref().map_or(&[0, 0], |shared| &shared.wire)
    }

    /// Appends what follows the item's id in a packet from a creative client.
    pub fn write_with_lengths(&self, out: &mut Vec<u8>) {
        sendable(&self.to_data()).write(out, true);
    }

    /// Takes canonical data, if all of it can be sent and it is within the limit.
    pub(super) fn checked(data: Compound) -> Result<Self, ComponentError> {
        let components = Self::assemble(&Patch::of(&data, Depth::default())?, data);
        match components.saved().len().max(components.wire().len()) {
            ..=MAX_COMPONENT_BYTES => Ok(components),
            _ => Err(ComponentError::TooLarge),
        }
    }

    /// Keeps all of `data`, even what this version cannot send.
    pub(super) fn keeping(data: Compound) -> Self {
        Self::assemble(&sendable(&data), data)
    }

    fn assemble(patch: &Patch, data: Compound) -> Self {
        if data.is_empty() {
            return Self(None);
        }
        let (mut saved, mut wire, facts) = (Vec::new(), Vec::new(), Facts::of(&data));
        patch.write(&mut wire, false);
        Nbt::Compound(data).write(&mut saved);
        Self(Some(Arc::new(Shared { saved: saved.into(), wire: wire.into(), facts })))
    }

    /// True if a component was gained, and false if it was lost.
    pub(super) fn change_of(&self, name: &str) -> Option<bool> {
        let (facts, bit) = (self.facts()?, 1 << table::id_of(name)?);
        ((facts.gained | facts.lost) & bit != 0).then_some(facts.gained & bit != 0)
    }

    pub(super) fn facts(&self) -> Option<&Facts> {
        self.0.as_ref().map(|shared| &shared.facts)
    }

    fn saved(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |shared| &shared.saved)
    }
}

/// Checks `data`, and gives it in the one spelling that equal components share.
pub(super) fn canonical(data: &Compound) -> Result<Compound, ComponentError> {
    let mut wire = Vec::new();
    Patch::of(data, Depth::default())?.write(&mut wire, false);
    if wire.len() > MAX_COMPONENT_BYTES {
        return Err(ComponentError::TooLarge);
    }
    from_wire::patch(&mut &wire[..], true, Depth::default())
        .map_err(|why| ComponentError::Malformed { name: "components", why })
}

/// The data form of a client's components. Their values are still unchecked.
pub(super) fn data_of(gained: &[(i32, &[u8])], lost: &[i32]) -> Result<Compound, ComponentError> {
    if gained.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > MAX_COMPONENT_BYTES {
        return Err(ComponentError::TooLarge);
    }
    let find = |id: i32| {
        COMPONENTS.get(id as usize).ok_or_else(|| ComponentError::Unknown(id.to_string()))
    };
    let mut data = Compound::new();
    for &(id, mut bytes) in gained {
        let (name, shape) = find(id)?;
        let malformed = |why| ComponentError::Malformed { name, why };
        let value = from_wire::read(&mut bytes, shape, Depth::default()).map_err(malformed)?;
        if !bytes.is_empty() {
            return Err(malformed(format!("{} bytes follow its last field", bytes.len())));
        }
        if data.insert((*name).into(), value).is_some() {
            return Err(ComponentError::Repeated(name));
        }
    }
    for &id in lost {
        data.insert(format!("!{}", find(id)?.0), Nbt::Compound(Compound::new()));
    }
    Ok(data)
}

/// Leaves out what a save from another version may hold: unknown components, or unknown values.
pub(super) fn sendable(data: &Compound) -> Patch {
    // Wear can add a few bytes to a stack that was at the limit.
    const MAX_BYTES: usize = MAX_COMPONENT_BYTES + 1024;
    let mut patch = Patch::of_sendable(data, Depth::LENIENT);
    patch.shrink_to(MAX_BYTES);
    patch
}

impl Facts {
    fn of(data: &Compound) -> Self {
        let number = |key, min, max| Some(data.get(key)?.as_i64()?.clamp(min, max));
        let levels = data.get("minecraft:enchantments").and_then(Nbt::as_compound);
        let enchantments = levels.into_iter().flatten().filter_map(|(name, level)| {
            Some((registry::id_of("enchantment", name)?, level.as_i64()?.try_into().ok()?))
        });
        let bits = |prefix| {
            let ids = data.keys().filter_map(|key| table::id_of(key.strip_prefix(prefix)?));
            ids.fold(0, |bits, id| bits | 1 << id)
        };
        Self {
            gained: bits("minecraft:"),
            lost: bits("!minecraft:"),
            max_stack_size: number("minecraft:max_stack_size", 1, 99)
                .map(|size| size as u8)
                .or(data.contains_key("!minecraft:max_stack_size").then_some(1)),
            damage: number("minecraft:damage", 0, 0xffff).map_or(0, |damage| damage as u16),
            max_damage: number("minecraft:max_damage", 1, 0xffff).map(|most| most as u16),
            never_wears: ["minecraft:unbreakable", "!minecraft:max_damage", "!minecraft:damage"]
                .iter()
                .any(|&key| data.contains_key(key)),
            enchantments: enchantments.collect(),
        }
    }
}

impl PartialEq for Components {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.saved(), other.saved()) || self.saved() == other.saved()
    }
}

impl Eq for Components {}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_data().fmt(f)
    }
}

impl Serialize for Components {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.saved())
    }
}

impl<'de> Deserialize<'de> for Components {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Saved)
    }
}

struct Saved;

impl Visitor<'_> for Saved {
    type Value = Components;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("item components as bytes of NBT")
    }

    fn visit_bytes<E: de::Error>(self, mut bytes: &[u8]) -> Result<Components, E> {
        if bytes.is_empty() {
            return Ok(Components::default());
        }
        match Nbt::read(&mut bytes).map_err(E::custom)? {
            Nbt::Compound(data) if bytes.is_empty() => Ok(Components::keeping(data)),
            _ => Err(E::custom("item components are not one compound")),
        }
    }
}
