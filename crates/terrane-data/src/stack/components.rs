//! The components that a stack has gained or lost.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::facts::Facts;
use super::limits::{self, Depth, MAX_COMPONENT_BYTES, MAX_VALUES, VALUE_BYTES};
use super::stored::{self, Digest, Stored};
use super::table::{self, COMPONENTS};
use super::to_wire::Patch;
use super::{abridged, from_wire, sharing};
use crate::names;
use crate::nbt::{Compound, Nbt};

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
    #[error("its components have more than {MAX_VALUES} values")]
    TooManyValues,
    #[error("an item cannot be both damageable and stackable")]
    WearsAndStacks,
}

pub(super) struct Shared {
    stored: Stored,
    wire: Box<[u8]>,
    /// `None` if it is the same as `wire`.
    shown: Option<Box<[u8]>>,
    size: usize,
    /// `Some` if a client gets less than all of them, or could not send them back.
    abridged: Option<Box<Abridged>>,
    facts: Facts,
}

struct Abridged {
    mark: u128,
    stand_in: OnceLock<Components>,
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
        let nbt = self.stored().map(Stored::nbt).unwrap_or_default();
        match Nbt::read(&mut &nbt[..]) {
            Ok(Nbt::Compound(data)) => data,
            _ => Compound::new(),
        }
    }

    /// Whether a component was gained. Its name may lack `minecraft:`.
    pub fn has_gained(&self, name: &str) -> bool {
        self.change_of(name) == Some(true)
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

    /// The same for a client that only sees the stack, held, worn or on the ground.
    #[inline]
    pub fn shown_wire(&self) -> &[u8] {
        self.0.as_ref().and_then(|shared| shared.shown.as_deref()).unwrap_or_else(|| self.wire())
    }

    /// What limits count: their bytes as NBT, and some more for each value, since reading one takes
    /// time and memory however short it is.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |shared| shared.size)
    }

    /// What a creative client gets. It is these very components, unless the client could not send
    /// them all back.
    #[must_use]
    pub fn for_creative_client(&self) -> Self {
        let Some(Abridged { mark, stand_in }) = self.abridged() else { return self.clone() };
        let marked = |mut wire: &[u8]| {
            let mut data = from_wire::patch(&mut wire, true, Depth::default()).ok()?;
            abridged::add_mark(&mut data, *mark);
            Self::checked(data).ok()
        };
        let make = || marked(self.wire()).or_else(|| marked(&[0, 0])).expect("a mark is small");
        stand_in.get_or_init(make).clone()
    }

    /// Whether these came from [`for_creative_client`](Self::for_creative_client) in place of others.
    pub fn is_stand_in(&self) -> bool {
        self.facts().is_some_and(|facts| facts.stands_for.is_some())
    }

    /// Whether a creative client that sends these means `whole`.
    pub fn stands_for(&self, whole: &Self) -> bool {
        let mark = self.facts().and_then(|facts| facts.stands_for);
        self == whole || whole.abridged().is_some_and(|abridged| Some(abridged.mark) == mark)
    }

    /// Appends what follows the item's id in a packet from a creative client.
    pub fn write_with_lengths(&self, out: &mut Vec<u8>) {
        abridged::sendable(&self.to_data()).write(out, true);
    }

    /// Takes canonical data, if all of it can be sent and it is within the limits.
    pub(super) fn checked(data: Compound) -> Result<Self, ComponentError> {
        let (data, nbt) = written(data);
        let patch = whole_patch(&data, nbt.len())?;
        Ok(Self::shared_or(&nbt, |digest| Self::assemble(&data, &nbt, digest, Some(patch))))
    }

    /// Keeps all of `data`, even what this version cannot send.
    pub(super) fn keeping(data: Compound) -> Self {
        let (data, nbt) = written(data);
        Self::shared_or(&nbt, |digest| {
            Self::assemble(&data, &nbt, digest, whole_patch(&data, nbt.len()).ok())
        })
    }

    /// Likewise. Components that are in memory already are not parsed again.
    pub(super) fn from_saved(mut nbt: &[u8]) -> Result<Self, String> {
        if nbt.is_empty() {
            return Ok(Self::default());
        }
        if let Some(shared) = stored::digest_if_large(nbt).and_then(|it| sharing::find(&it)) {
            return Ok(Self(Some(shared)));
        }
        match Nbt::read(&mut nbt).map_err(|why| why.to_string())? {
            Nbt::Compound(data) if nbt.is_empty() => Ok(Self::keeping(data)),
            _ => Err("item components are not one compound".into()),
        }
    }

    fn shared_or(nbt: &[u8], make: impl FnOnce(Option<Digest>) -> Self) -> Self {
        let Some(digest) = stored::digest_if_large(nbt) else { return make(None) };
        if let Some(shared) = sharing::find(&digest) {
            return Self(Some(shared));
        }
        let made = make(Some(digest));
        if let Some(shared) = &made.0 {
            sharing::remember(digest, shared);
        }
        made
    }

    /// `whole` is the patch of all of `data`, if a client can have that.
    fn assemble(data: &Compound, nbt: &[u8], digest: Option<Digest>, whole: Option<Patch>) -> Self {
        if data.is_empty() {
            return Self(None);
        }
        let stored = Stored::new(nbt, digest);
        let abridged = whole.is_none().then(|| {
            let mark = u128::from_be_bytes(*stored.digest().first_chunk().expect("it has 32"));
            Box::new(Abridged { mark, stand_in: OnceLock::new() })
        });
        let patch = whole.unwrap_or_else(|| abridged::sendable(data));
        let (mut wire, mut shown) = (Vec::new(), Vec::new());
        patch.write(&mut wire, false);
        abridged::shown(&patch, data).write(&mut shown, false);
        Self(Some(Arc::new(Shared {
            stored,
            shown: (shown != wire).then(|| shown.into()),
            wire: wire.into(),
            size: nbt.len() + VALUE_BYTES * limits::count_values(data.values()),
            abridged,
            facts: Facts::of(data),
        })))
    }

    /// True if a component was gained, and false if it was lost.
    pub(super) fn change_of(&self, name: &str) -> Option<bool> {
        let (facts, bit) = (self.facts()?, 1 << table::id_of(name)?);
        ((facts.gained | facts.lost) & bit != 0).then_some(facts.gained & bit != 0)
    }

    pub(super) fn facts(&self) -> Option<&Facts> {
        self.0.as_ref().map(|shared| &shared.facts)
    }

    pub(super) fn stored(&self) -> Option<&Stored> {
        self.0.as_ref().map(|shared| &shared.stored)
    }

    fn abridged(&self) -> Option<&Abridged> {
        self.0.as_ref()?.abridged.as_deref()
    }
}

/// The data again, and its bytes as a root compound.
fn written(data: Compound) -> (Compound, Vec<u8>) {
    let (root, mut nbt) = (Nbt::Compound(data), Vec::new());
    root.write(&mut nbt);
    let Nbt::Compound(data) = root else { unreachable!("it was made as a compound") };
    (data, nbt)
}

/// The wire form of all of `data`, if a client can both take it and send it back.
fn whole_patch(data: &Compound, nbt_bytes: usize) -> Result<Patch, ComponentError> {
    if nbt_bytes > MAX_COMPONENT_BYTES {
        return Err(ComponentError::TooLarge);
    }
    check_value_count(data)?;
    let patch = Patch::of(data, Depth::default())?;
    match patch.value_bytes() {
        ..=MAX_COMPONENT_BYTES => Ok(patch),
        _ => Err(ComponentError::TooLarge),
    }
}

fn check_value_count(data: &Compound) -> Result<(), ComponentError> {
    match limits::count_values(data.values()) {
        ..=MAX_VALUES => Ok(()),
        _ => Err(ComponentError::TooManyValues),
    }
}

/// Checks `data`, and gives it in the one spelling that equal components share.
pub(super) fn canonical(data: &Compound) -> Result<Compound, ComponentError> {
    check_value_count(data)?;
    let patch = Patch::of(data, Depth::default())?;
    if patch.value_bytes() > MAX_COMPONENT_BYTES {
        return Err(ComponentError::TooLarge);
    }
    let mut wire = Vec::new();
    patch.write(&mut wire, false);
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
        check_value_count(&data)?;
    }
    for &id in lost {
        data.insert(format!("!{}", find(id)?.0), Nbt::Compound(Compound::new()));
    }
    Ok(data)
}

impl PartialEq for Components {
    fn eq(&self, other: &Self) -> bool {
        self.stored() == other.stored()
    }
}

impl Eq for Components {}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_data().fmt(f)
    }
}
