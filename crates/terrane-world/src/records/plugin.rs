//! What plugins have saved: their data and their tasks. None of it needs the plugin to be there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, ChunkPos, Uuid, WorldId};
use terrane_regions::{Agenda, Appointment, Due};
use terrane_store::{Heap, Record, Registry, Store};

use super::{LoadError, chunk_key, unknown};
use crate::plugin::{Attached, Origin, Stored, Stores, Sun, Target, Task};
use crate::{Calendar, Game};

/// In a global store it is under its plugin's name, a colon and its key.
#[derive(Serialize, Deserialize)]
pub(super) struct ValueV1 {
    plugin: Arc<str>,
    key: Arc<str>,
    version: u32,
    json: Arc<str>,
}

#[derive(Serialize, Deserialize)]
struct ChunkDataV1(Vec<ValueV1>);

/// Under the UUID of a mob that plugins know: the chunk that its record is under.
#[derive(Serialize, Deserialize)]
struct LocatorV1 {
    world: u32,
    x: i32,
    z: i32,
}

/// Under its id, as eight bytes, big-endian.
#[derive(Serialize, Deserialize)]
struct TaskV1 {
    owner: Arc<str>,
    name: Arc<str>,
    args: (u32, Arc<str>),
    on: TargetV1,
    key: Option<Arc<str>>,
    due: DueV1,
    runs_left: u64,
    repeats: bool,
    every: Option<u64>,
    /// The time of day, and the moon's phase.
    at: Option<(u16, Option<u8>)>,
    waits_for_load: bool,
    ends_offline: bool,
    retired: Option<Arc<str>>,
    failed: Option<Arc<str>>,
    error: Option<Arc<str>>,
    parked: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
enum TargetV1 {
    Global,
    Async,
    Block { world: u32, at: [i32; 3] },
    Player(Uuid),
    Mob(Uuid),
}

/// By the calendar's two clocks.
#[derive(Serialize, Deserialize)]
enum DueV1 {
    AgeTicks(u64),
    DayTicks(i64),
}

impl Record for ValueV1 {
    const NAME: &str = "terrane:plugin_value";
    const VERSION: u16 = 1;
}

impl Record for ChunkDataV1 {
    const NAME: &str = "terrane:chunk_data";
    const VERSION: u16 = 1;
}

impl Record for LocatorV1 {
    const NAME: &str = "terrane:locator";
    const VERSION: u16 = 1;
}

impl Record for TaskV1 {
    const NAME: &str = "terrane:task";
    const VERSION: u16 = 1;
}

pub(super) fn register(registry: &mut Registry) {
    registry
        .register::<ValueV1>()
        .register::<ChunkDataV1>()
        .register::<LocatorV1>()
        .register::<TaskV1>();
}

impl ValueV1 {
    pub(super) fn list(data: &Attached) -> Vec<Self> {
        data.iter()
            .map(|(plugin, key, value)| Self::of(plugin.clone(), key.clone(), value))
            .collect()
    }

    pub(super) fn restore(list: impl IntoIterator<Item = Self>) -> Attached {
        let mut data = Attached::default();
        for Self { plugin, key, version, json } in list {
            data.set(&plugin, key, Some(Stored { version, json }));
        }
        data
    }

    fn of(plugin: Arc<str>, key: Arc<str>, value: &Stored) -> Self {
        Self { plugin, key, version: value.version, json: value.json.clone() }
    }
}

/// Writes the changes to the global stores, and to the tasks as of the last cut.
pub(crate) fn save_plugin_state(heap: &mut Heap, game: &Game, mut changed: Stores) {
    let stores = game.plugins.stores.read();
    if heap.wants_everything() {
        changed.extend(stores.iter().map(|(plugin, key, _)| (plugin.clone(), key.clone())));
    }
    for (plugin, key) in changed {
        let under = format!("{plugin}:{key}");
        match stores.get(&plugin, &key) {
            Some(value) => _ = heap.put(under.as_bytes(), &ValueV1::of(plugin, key, value)),
            None => heap.delete::<ValueV1>(under.as_bytes()),
        }
    }
    for (id, appointment) in game.plugins.agenda.take_frozen() {
        match appointment {
            Some(appointment) => _ = heap.put(&id.to_be_bytes(), &TaskV1::from(appointment)),
            None => heap.delete::<TaskV1>(&id.to_be_bytes()),
        }
    }
}

/// For start-up only.
pub(crate) fn load_stores(store: &Store) -> Result<Attached, LoadError> {
    Ok(ValueV1::restore(store.load_all()?.into_iter().map(|(_, value)| value)))
}

/// For start-up only.
pub(crate) fn load_tasks(store: &Store, now: Calendar) -> Result<Agenda<Task>, LoadError> {
    let restore = |(key, task): (Vec<u8>, TaskV1)| {
        let id = key[..].try_into().map_err(|_| unknown("a task under the key", &key))?;
        Ok((u64::from_be_bytes(id), task.into()))
    };
    let saved = store.load_all()?.into_iter().map(restore).collect::<Result<_, LoadError>>()?;
    Ok(Agenda::new(now.age_ticks as u64, now.day_ticks, saved))
}

impl Game {
    /// Every plugin that has something in the save, and what it has. For start-up only.
    pub(crate) fn saved_plugins(
        &self,
    ) -> Result<BTreeMap<Arc<str>, BTreeSet<&'static str>>, LoadError> {
        let (store, mut found) = (&self.store, BTreeMap::<_, BTreeSet<_>>::new());
        for plugin in self.plugins.stores.read().plugins() {
            found.entry(plugin.clone()).or_default().insert("a global store");
        }
        store.visit(
            |_| true,
            |_, task: TaskV1| _ = found.entry(task.owner).or_default().insert("tasks"),
        )?;
        let mut note = |values: Vec<ValueV1>, what| {
            for value in values {
                found.entry(value.plugin).or_default().insert(what);
            }
        };
        store.visit(|_| true, |_, ChunkDataV1(values)| note(values, "data on chunks"))?;
        super::player::visit_data(store, |values| note(values, "data on players"))?;
        // Only a mob that has a locator can have data.
        let mut mobs = FxHashSet::default();
        store.visit(|_| true, |key, _: LocatorV1| mobs.extend(Uuid::from_slice(key).ok()))?;
        if !mobs.is_empty() {
            super::mob::visit_data(store, &mobs, |values| note(values, "data on mobs"))?;
        }
        Ok(found)
    }
}

pub(crate) fn save_chunk_data(heap: &mut Heap, chunk: ChunkPos, data: &Attached) {
    match data.is_empty() {
        true => heap.delete::<ChunkDataV1>(&chunk_key(chunk)),
        false => _ = heap.put(&chunk_key(chunk), &ChunkDataV1(ValueV1::list(data))),
    }
}

pub(crate) fn load_chunk_data(
    store: &Store,
    chunk: ChunkPos,
) -> Result<Option<Attached>, LoadError> {
    Ok(store.get(&chunk_key(chunk))?.map(|ChunkDataV1(list)| ValueV1::restore(list)))
}

pub(super) fn save_locator(heap: &mut Heap, mob: Uuid, ChunkPos { x, z }: ChunkPos) {
    heap.put(mob.as_bytes(), &LocatorV1 { world: WorldId::OVERWORLD.0, x, z });
}

pub(crate) fn delete_locator(heap: &mut Heap, mob: Uuid) {
    heap.delete::<LocatorV1>(mob.as_bytes());
}

pub(crate) fn locate_mob(store: &Store, mob: Uuid) -> Result<Option<ChunkPos>, LoadError> {
    Ok(store.get(mob.as_bytes())?.map(|LocatorV1 { x, z, .. }| ChunkPos::new(x, z)))
}

impl From<Appointment<Task>> for TaskV1 {
    fn from(Appointment { job, due, runs_left, parked }: Appointment<Task>) -> Self {
        let Task {
            owner,
            name,
            args,
            on,
            key,
            every,
            at,
            repeats,
            waits_for_load,
            ends_offline,
            retired,
            failed,
            error,
            ..
        } = Task::clone(&job);
        let on = match on {
            Target::Global => TargetV1::Global,
            Target::Async => TargetV1::Async,
            Target::Block(BlockPos { x, y, z }) => {
                TargetV1::Block { world: WorldId::OVERWORLD.0, at: [x, y, z] }
            }
            Target::Player(uuid) => TargetV1::Player(uuid),
            Target::Mob(uuid) => TargetV1::Mob(uuid),
        };
        let due = match due {
            Due::Tick(ticks) => DueV1::AgeTicks(ticks),
            Due::Dial(ticks) => DueV1::DayTicks(ticks),
        };
        let (args, at) = ((args.version, args.json), at.map(|sun| (sun.time, sun.moon)));
        Self {
            owner,
            name,
            args,
            on,
            key,
            due,
            runs_left,
            repeats,
            every,
            at,
            waits_for_load,
            ends_offline,
            retired,
            failed,
            error,
            parked,
        }
    }
}

impl From<TaskV1> for Appointment<Task> {
    fn from(saved: TaskV1) -> Self {
        let TaskV1 {
            owner,
            name,
            args: (version, json),
            key,
            runs_left,
            repeats,
            every,
            waits_for_load,
            ends_offline,
            retired,
            failed,
            error,
            parked,
            ..
        } = saved;
        let on = match saved.on {
            TargetV1::Global => Target::Global,
            TargetV1::Async => Target::Async,
            TargetV1::Block { at: [x, y, z], .. } => Target::Block(BlockPos::new(x, y, z)),
            TargetV1::Player(uuid) => Target::Player(uuid),
            TargetV1::Mob(uuid) => Target::Mob(uuid),
        };
        let due = match saved.due {
            DueV1::AgeTicks(ticks) => Due::Tick(ticks),
            DueV1::DayTicks(ticks) => Due::Dial(ticks),
        };
        let (args, at) =
            (Stored { version, json }, saved.at.map(|(time, moon)| Sun { time, moon }));
        // It is from a save, which is all that `after_save` waits for.
        let (is_durable, after_save, hops) = (true, None, 0);
        let task = Task {
            owner,
            name,
            args,
            on,
            key,
            every,
            at,
            repeats,
            is_durable,
            waits_for_load,
            ends_offline,
            retired,
            failed,
            error,
            after_save,
            hops,
            // Who started it is not saved, and may have been a player.
            origin: Origin::of(on),
        };
        Self { job: Arc::new(task), due, runs_left, parked }
    }
}
