//! The registries whose entries components name.

use super::shape::{Result, excerpt};
use crate::{Block, EntityType, Item, Sound, names, registry};

/// A registry, which turns names into protocol ids and back.
#[derive(Clone, Copy)]
pub(super) enum Catalog {
    Block,
    Component,
    EntityType,
    /// Every item but air.
    Item,
    Sound,
    /// A small one that is built into the client: its name and its entries.
    BuiltIn(&'static str, &'static [&'static str]),
    /// One that the server sends.
    Synced(&'static str),
}

// The names in some registries, in the order of their protocol ids.
pub(crate) const ATTRIBUTE_NAMES: &[&str] = ATTRIBUTE.built_in_entries();
pub(crate) const EFFECT_NAMES: &[&str] = MOB_EFFECT.built_in_entries();
pub(crate) const PARTICLE_NAMES: &[&str] = PARTICLE_TYPE.built_in_entries();

impl Catalog {
    const fn built_in_entries(self) -> &'static [&'static str] {
        let Self::BuiltIn(_, entries) = self else { panic!("it is not built in") };
        entries
    }

    pub fn id_of(self, name: &str) -> Result<i32> {
        let id = match self {
            Self::Block => Block::from_name(name).map(|block| block.0.into()),
            Self::Component => super::table::id_of(name).map(|id| id as i32),
            Self::EntityType => EntityType::from_name(name).map(EntityType::id),
            Self::Item => Item::from_name(name).filter(|&item| item != Item::AIR).map(Item::id),
            Self::Sound => Sound::from_name(name).map(Sound::id),
            Self::BuiltIn(_, entries) => {
                let name = names::without_namespace(name);
                entries.iter().position(|&entry| entry == name).map(|id| id as i32)
            }
            Self::Synced(registry) => registry::id_of(registry, name),
        };
        id.ok_or_else(|| format!("unknown {} {}", self.name(), excerpt(name)))
    }

    /// The name with its namespace.
    pub fn name_of(self, id: i32) -> Result<String> {
        let index = id as usize;
        let name = match self {
            Self::Block => Block::from_id(id).map(Block::name),
            Self::Component => super::table::COMPONENTS.get(index).map(|&(name, _)| name),
            Self::EntityType => EntityType::from_id(id).map(EntityType::name),
            Self::Item => Item::from_id(id).map(Item::name),
            Self::Sound => Sound::from_id(id).map(Sound::name),
            Self::BuiltIn(_, entries) => entries.get(index).copied(),
            Self::Synced(registry) => registry::entries(registry).get(index).map(|it| it.name),
        };
        let name = name.ok_or_else(|| format!("no {} has the id {id}", self.name()))?;
        Ok(format!("minecraft:{}", names::without_namespace(name)))
    }

    /// The tag's name with its namespace. A client disconnects over a tag that it was not sent.
    pub fn tag(self, name: &str) -> Result<&'static str> {
        let is = |full: &str, short: &str| names::without_namespace(full) == short;
        let tags = registry::TAGS.iter().filter(|tags| is(tags.registry, self.name()));
        let mut known = tags.flat_map(|tags| tags.tags).map(|&(tag, _)| tag);
        let found = known.find(|tag| is(tag, names::without_namespace(name)));
        found.ok_or_else(|| format!("unknown {} tag {}", self.name(), excerpt(name)))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Component => "component",
            Self::EntityType => "entity_type",
            Self::Item => "item",
            Self::Sound => "sound_event",
            Self::BuiltIn(name, _) | Self::Synced(name) => name,
        }
    }
}

impl Block {
    /// The name of the type of its block entity, with the namespace, if it has one.
    pub fn entity_type_name(self) -> Option<String> {
        BLOCK_ENTITY_TYPE.name_of(self.entity_type_id()?).ok()
    }
}

include!("../../generated/catalogs.rs");
