//! Opening a shard's worlds, and saving what has changed about them.
//!
//! A save compares each part with what was last saved, so no change can go unmarked.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::WorldId;
use terrane_records::{self as records, Level, LoadError, Storages};
use terrane_store::{Heap, Store};
use terrane_terrain::{Generator, GeneratorKind};
use terrane_world::{BossBars, Conditions, Shard, World, WorldName, WorldSpec};

/// The worlds that a shard gets beside its first, once. An operator can remove them for good.
const OTHER_DIMENSIONS: [(&str, GeneratorKind); 2] =
    [("the_nether", GeneratorKind::Nether), ("the_end", GeneratorKind::End)];

/// What the save has of the worlds and the boss bars.
pub(crate) struct SavedShard {
    level: Level,
    is_new: bool,
    worlds: FxHashMap<WorldId, SavedWorld>,
    boss_bars: Arc<BossBars>,
}

struct SavedWorld {
    /// The world's pointer at the last save. It is `None` before the first save of this run.
    as_set: Option<Arc<Conditions>>,
    conditions: Conditions,
}

/// What a shard starts from.
pub(crate) struct OpenedShard {
    pub(crate) worlds: Vec<WorldSpec>,
    pub(crate) storages: Storages,
    pub(crate) boss_bars: BossBars,
    pub(crate) saved: SavedShard,
}

/// `generator` and `seed` are the settings, which apply to a new shard.
pub(crate) fn open_shard(
    store: &Store,
    generator: GeneratorKind,
    seed: Option<i64>,
) -> Result<OpenedShard, LoadError> {
    let saved_level = records::load_level(store)?;
    let level = saved_level.unwrap_or_else(|| {
        let seed = seed.unwrap_or_else(|| fastrand::i64(..));
        Level { generator, seed, spawn: Generator::new(generator, seed).spawn() }
    });
    let kind = first_generator(store, level, generator)?;
    if kind != generator || seed.is_some_and(|wanted| wanted != level.seed) {
        tracing::info!(
            "This world keeps the generator ({kind}) and seed ({}) that it was made with; \
             world.generator and world.seed apply to a new world only",
            level.seed
        );
    }

    let mut worlds = records::load_worlds(store, level, Generator::new(kind, level.seed))?;
    let stored = worlds.iter().filter(|_| saved_level.is_some());
    let stored = stored
        .map(|world| (world.id, SavedWorld { as_set: None, conditions: world.conditions }))
        .collect();
    worlds.retain(|world| !world.is_temporary);
    let storages = Storages::load(store, &worlds.iter().map(|world| world.id).collect())?;
    if storages.has_only_had_one_world() {
        let first = worlds[0].conditions;
        for (name, kind) in OTHER_DIMENSIONS {
            let name = name.parse().expect("the name is valid");
            let mut world =
                new_world(storages.create(), name, Generator::new(kind, level.seed), &first);
            world.conditions.follows_first_rules = true;
            worlds.push(world);
        }
    }

    let boss_bars = BossBars::from_iter(records::load_boss_bars(store)?);
    let saved = SavedShard {
        level,
        is_new: saved_level.is_none(),
        worlds: stored,
        boss_bars: Arc::new(boss_bars.clone()),
    };
    Ok(OpenedShard { worlds, storages, boss_bars, saved })
}

/// A world that starts with the rules of the first, whose conditions are as of now.
pub(crate) fn new_world(
    id: WorldId,
    name: WorldName,
    generator: Generator,
    first: &Conditions,
) -> WorldSpec {
    let conditions = Conditions {
        rules: first.rules,
        ..Conditions::new(generator.spawn(), generator.seed(), first.calendar.age_ticks)
    };
    WorldSpec { id, name, generator, is_temporary: false, conditions }
}

impl SavedShard {
    /// The worlds that the save has and the shard has not. At the start they are the temporary ones.
    pub(crate) fn dropped_worlds(&self, shard: &Shard) -> Vec<WorldId> {
        self.worlds.keys().copied().filter(|&id| shard.world(id).is_none()).collect()
    }

    /// Writes what has changed.
    pub(crate) fn capture(&mut self, shard: &Shard, heap: &mut Heap) {
        if std::mem::take(&mut self.is_new) {
            records::save_new_shard(heap, self.level);
        }
        for id in self.dropped_worlds(shard) {
            self.worlds.remove(&id);
            records::delete_world(heap, id);
        }
        if heap.wants_everything() {
            records::save_level(heap, self.level);
            self.worlds.clear();
            for (id, bar) in shard.boss_bars().iter() {
                records::save_boss_bar(heap, id, Some(bar));
            }
        }
        for world in shard.worlds() {
            self.capture_world(&world, heap);
        }
        let before = std::mem::replace(&mut self.boss_bars, shard.boss_bars());
        for (id, bar) in self.boss_bars.changes_since(&before) {
            records::save_boss_bar(heap, id, bar);
        }
    }

    /// The first world's calendar is the shard's clock, so it is in every save. Any other world is
    /// written only when its conditions have been set.
    fn capture_world(&mut self, world: &World, heap: &mut Heap) {
        let as_set = world.conditions_as_set();
        let saved = self.worlds.get(&world.id);
        if world.id != WorldId::OVERWORLD {
            match saved {
                Some(SavedWorld { as_set: Some(before), .. }) if Arc::ptr_eq(before, &as_set) => {
                    return;
                }
                Some(SavedWorld { as_set: None, conditions }) if *conditions == *as_set => return,
                Some(_) => {}
                None => records::save_world(heap, world),
            }
        }
        let conditions = world.catch_up(&as_set);
        records::save_conditions(heap, world.id, &conditions, saved.map(|it| &it.conditions));
        self.worlds.insert(world.id, SavedWorld { as_set: Some(as_set), conditions });
    }
}

/// What surrounds imported terrain can change, since all of that terrain is in the save.
fn first_generator(
    store: &Store,
    level: Level,
    wanted: GeneratorKind,
) -> Result<GeneratorKind, LoadError> {
    let is_surround = |kind| matches!(kind, GeneratorKind::Void | GeneratorKind::Barrier);
    if level.generator == wanted || !is_surround(level.generator) || !is_surround(wanted) {
        return Ok(level.generator);
    }
    let storage = Storages::load(store, &[WorldId::OVERWORLD].into())?
        .get(WorldId::OVERWORLD)
        .expect("there is a first world");
    let at_spawn =
        records::load_column(store, &storage, level.spawn.chunk(), wanted.dimension().height);
    Ok(if matches!(at_spawn, Ok(None)) { level.generator } else { wanted })
}
