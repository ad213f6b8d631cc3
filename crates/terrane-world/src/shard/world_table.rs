//! The shard's worlds, by id and by name.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use imbl::OrdMap;
use terrane_data::WorldId;
use terrane_sync::{GlobalOwner, GlobalToken, Swmr};
use terrane_terrain::Generator;

use super::Shard;
use crate::worlds::{Age, Conditions, GameRules, MAX_WORLDS, World, WorldError, WorldName};

/// What a world is made from.
pub struct WorldSpec {
    pub id: WorldId,
    pub name: WorldName,
    pub generator: Generator,
    pub is_temporary: bool,
    pub conditions: Conditions,
}

#[derive(Clone, Default)]
pub(super) struct WorldTable {
    /// A removed world stays here until its cells have unloaded.
    by_id: OrdMap<WorldId, Arc<World>>,
    by_name: imbl::HashMap<WorldName, Arc<World>>,
}

impl WorldTable {
    pub(super) fn insert(&mut self, spec: WorldSpec, owner: &GlobalOwner, age: &Age) -> Arc<World> {
        let world = Arc::new(World {
            id: spec.id,
            name: spec.name,
            dimension: spec.generator.kind().dimension(),
            generator: spec.generator,
            is_temporary: spec.is_temporary,
            is_removed: AtomicBool::new(false),
            age: age.clone(),
            conditions: Swmr::new(owner, spec.conditions),
        });
        self.by_id.insert(world.id, world.clone());
        self.by_name.insert(world.name.clone(), world.clone());
        world
    }
}

impl Shard {
    /// The world that players join, and that a position with no world is in.
    pub fn first_world(&self) -> Arc<World> {
        self.world(WorldId::OVERWORLD).expect("the first world cannot be removed")
    }

    /// The world with this id, unless it has been removed.
    pub fn world(&self, id: WorldId) -> Option<Arc<World>> {
        self.world_even_if_removed(id).filter(|world| !world.is_removed())
    }

    /// The world with this id, for as long as any of its cells can be loaded.
    pub fn world_even_if_removed(&self, id: WorldId) -> Option<Arc<World>> {
        self.worlds.read().by_id.get(&id).cloned()
    }

    /// The world of this name, with or without `minecraft:`.
    pub fn world_named(&self, name: &str) -> Result<Arc<World>, WorldError> {
        let name: WorldName = name.parse()?;
        self.worlds.read().by_name.get(&name).cloned().ok_or(WorldError::Unknown(name))
    }

    /// The name of a world. One that is long gone has a name that no world can have.
    pub fn world_name(&self, id: WorldId) -> WorldName {
        self.world_even_if_removed(id).map_or_else(WorldName::gone, |world| world.name.clone())
    }

    /// Every world, oldest first.
    pub fn worlds(&self) -> Vec<Arc<World>> {
        self.worlds.read().by_id.values().filter(|world| !world.is_removed()).cloned().collect()
    }

    /// Whether a world of this name can be added.
    pub fn check_new_world(&self, name: &WorldName) -> Result<(), WorldError> {
        let worlds = self.worlds.read();
        if worlds.by_name.contains_key(name) {
            Err(WorldError::Exists(name.clone()))
        } else if worlds.by_name.len() >= MAX_WORLDS {
            Err(WorldError::TooMany)
        } else {
            Ok(())
        }
    }

    /// Call [`check_new_world`](Self::check_new_world) first, in the same step.
    pub fn add_world(&self, token: &GlobalToken, spec: WorldSpec) -> Arc<World> {
        self.worlds.write(token, |worlds| worlds.insert(spec, &self.owner, &self.age))
    }

    /// Frees the world's name, and lets nobody into it any more.
    pub fn remove_world(&self, token: &GlobalToken, world: &World) -> Result<(), WorldError> {
        if world.id == WorldId::OVERWORLD {
            return Err(WorldError::First);
        }
        self.worlds.write(token, |worlds| worlds.by_name.remove(&world.name));
        world.is_removed.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Call once a removed world has no cell in memory.
    pub fn forget_world(&self, token: &GlobalToken, id: WorldId) {
        self.worlds.write(token, |worlds| worlds.by_id.remove(&id));
    }

    /// Replaces a world's game rules. The worlds that follow the first one change with it, until
    /// they are given rules of their own.
    pub fn set_rules(&self, token: &GlobalToken, world: &World, rules: GameRules) {
        world.change(token, |conditions| {
            conditions.rules = rules;
            conditions.follows_first_rules = false;
        });
        if world.id != WorldId::OVERWORLD {
            return;
        }
        for other in self.worlds.read().by_id.values() {
            if other.conditions.read().follows_first_rules {
                other.change(token, |conditions| conditions.rules = rules);
            }
        }
    }
}
