//! What there is one of in a world: its terrain's recipe, its time and its forced chunks.

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, ChunkPos};
use terrane_store::{Heap, Record, Store};

use super::{LoadError, WORLD_KEY, chunk_key, unknown};
use crate::{Calendar, GeneratorKind};

/// What is fixed when a world is made. Backups tell worlds apart by its record.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub(crate) generator: GeneratorKind,
    pub(crate) seed: i64,
    pub(crate) spawn: BlockPos,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LevelV1 {
    generator: String,
    seed: i64,
    spawn: [i32; 3],
}

#[derive(Serialize, Deserialize)]
pub(super) struct CalendarV1 {
    age_ticks: i64,
    day_ticks: i64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ForcedChunkV1 {
    x: i32,
    z: i32,
}

impl Record for LevelV1 {
    const NAME: &str = "terrane:level";
    const VERSION: u16 = 1;
}

impl Record for CalendarV1 {
    const NAME: &str = "terrane:calendar";
    const VERSION: u16 = 1;
}

impl Record for ForcedChunkV1 {
    const NAME: &str = "terrane:forced_chunk";
    const VERSION: u16 = 1;
}

/// Starts a new world, whose settings are therefore of the present format.
pub(crate) fn save_level(heap: &mut Heap, level: Level) {
    save_level_again(heap, level);
    super::folder::save_settings_format(heap);
    super::identity::save_new_identity(heap);
}

pub(crate) fn save_level_again(heap: &mut Heap, Level { generator, seed, spawn }: Level) {
    let (generator, spawn) = (generator.to_string(), [spawn.x, spawn.y, spawn.z]);
    heap.put(&WORLD_KEY, &LevelV1 { generator, seed, spawn });
}

pub(crate) fn load_level(store: &Store) -> Result<Option<Level>, LoadError> {
    let Some(LevelV1 { generator, seed, spawn: [x, y, z] }) = store.get(&WORLD_KEY)? else {
        return Ok(None);
    };
    let generator = generator.parse().map_err(|_| unknown("the generator", generator))?;
    Ok(Some(Level { generator, seed, spawn: BlockPos::new(x, y, z) }))
}

pub(crate) fn save_calendar(heap: &mut Heap, Calendar { age_ticks, day_ticks }: Calendar) {
    heap.put(&WORLD_KEY, &CalendarV1 { age_ticks, day_ticks });
}

pub(crate) fn load_calendar(store: &Store) -> Result<Option<Calendar>, LoadError> {
    let restore = |CalendarV1 { age_ticks, day_ticks }| Calendar { age_ticks, day_ticks };
    Ok(store.get(&WORLD_KEY)?.map(restore))
}

pub(crate) fn save_forced(heap: &mut Heap, chunk: ChunkPos, is_forced: bool) {
    if is_forced {
        heap.put(&chunk_key(chunk), &ForcedChunkV1 { x: chunk.x, z: chunk.z });
    } else {
        heap.delete::<ForcedChunkV1>(&chunk_key(chunk));
    }
}

/// For start-up only.
pub(crate) fn load_forced(store: &Store) -> Result<Vec<ChunkPos>, LoadError> {
    let records = store.load_all::<ForcedChunkV1>()?.into_iter();
    Ok(records.map(|(_, ForcedChunkV1 { x, z })| ChunkPos::new(x, z)).collect())
}
