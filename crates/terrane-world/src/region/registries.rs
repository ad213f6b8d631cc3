//! The tables that say how blocks and creatures behave. They are values, built at start-up.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::{EntityId, EntityType, Item, registry};

use super::block_behaviour::{BlockBehaviour, BlockTable};
use super::bystanders::Bystanders;
use crate::cell::{BlockData, Surroundings};
use crate::entity::{Attributes, Entity, Heading};

pub struct Registries {
    pub blocks: BlockTable,
    /// The ids of the items in each tag, by its name with the namespace.
    pub item_tags: FxHashMap<Cow<'static, str>, Cow<'static, [u16]>>,
    creatures: Vec<CreatureType>,
    block_data: FxHashMap<&'static str, ReadBlockData>,
}

/// Makes a kind of [`BlockData`] from its saved form. The error says what is wrong with that.
pub type ReadBlockData = fn(&str) -> Result<Arc<dyn BlockData>, String>;

/// What the creatures of one type have in common.
#[derive(Clone)]
pub struct CreatureType {
    pub attributes: Attributes,
    /// With none, the creature only wanders.
    pub goal: Option<Arc<dyn Goal>>,
}

/// What a creature does about the players near it. It runs in a parallel phase, so it only reads.
pub trait Goal: Send + Sync {
    /// With `None` the creature wanders.
    fn pursue(
        &self,
        creature: &Entity,
        attributes: &Attributes,
        around: &Surroundings<'_>,
        near: &Bystanders<'_>,
    ) -> Option<Intent>;
}

pub struct Intent {
    pub heading: Heading,
    /// The player to hit in this tick.
    pub attack: Option<EntityId>,
}

impl Registries {
    /// Tables in which every block has this behaviour, and every creature the type that `creature` gives.
    pub fn new(
        plain_block: Arc<dyn BlockBehaviour>,
        creature: impl Fn(EntityType) -> CreatureType,
    ) -> Self {
        let mut item_tags = FxHashMap::default();
        for tags in registry::TAGS.iter().filter(|tags| tags.registry == "minecraft:item") {
            item_tags
                .extend(tags.tags.iter().map(|&(name, members)| (name.into(), members.into())));
        }
        Self {
            blocks: BlockTable::new(plain_block),
            item_tags,
            creatures: EntityType::all().map(creature).collect(),
            block_data: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn creature(&self, entity_type: EntityType) -> &CreatureType {
        &self.creatures[entity_type.id() as usize]
    }

    pub fn creature_mut(&mut self, entity_type: EntityType) -> &mut CreatureType {
        &mut self.creatures[entity_type.id() as usize]
    }

    pub fn is_in_tag(&self, item: Item, tag: &str) -> bool {
        self.item_tags.get(tag).is_some_and(|members| members.contains(&(item.id() as u16)))
    }

    pub fn add_block_data(&mut self, kind: &'static str, read: ReadBlockData) {
        self.block_data.insert(kind, read);
    }

    pub fn read_block_data(&self, kind: &str, json: &str) -> Result<Arc<dyn BlockData>, String> {
        let read = self.block_data.get(kind).ok_or("there is no such kind")?;
        read(json)
    }
}
