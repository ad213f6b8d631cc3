//! Which worlds there are, how each makes its terrain, and their forced chunks.

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, ChunkPos, Uuid, WorldId};
use terrane_store::{Heap, Record, Registry, Store};
use terrane_terrain::{Generator, GeneratorKind};
use terrane_world::{ChunkLocation, World, WorldName, WorldSpec};

use crate::conditions::{delete_conditions, load_conditions};
use crate::error::{LoadError, unknown};
use crate::folder;
use crate::keys::{chunk_key, number_in, world_key};

/// What is fixed when a shard's first world is made. Backups tell shards apart by its record.
#[derive(Clone, Copy)]
pub struct Level {
    pub generator: GeneratorKind,
    pub seed: i64,
    pub spawn: BlockPos,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LevelV1 {
    pub(crate) generator: String,
    pub(crate) seed: i64,
    spawn: [i32; 3],
}

#[derive(Serialize, Deserialize)]
struct ForcedChunkV1 {
    x: i32,
    z: i32,
}

impl Record for LevelV1 {
    const NAME: &str = "terrane:level";
    const VERSION: u16 = 1;
}

impl Record for ForcedChunkV1 {
    const NAME: &str = "terrane:forced_chunk";
    const VERSION: u16 = 1;
}

/// It is drawn when a shard is made, so every copy and backup of it has the same. It tells apart two
/// shards that were made with one seed.
#[derive(Serialize, Deserialize)]
struct IdentityV1 {
    id: String,
}

impl Record for IdentityV1 {
    const NAME: &str = "terrane:identity";
    const VERSION: u16 = 1;
}

/// Any world but the first, under its id.
#[derive(Serialize, Deserialize)]
pub(crate) struct WorldV1 {
    pub(crate) name: String,
    pub(crate) generator: String,
    pub(crate) seed: i64,
    pub(crate) is_temporary: bool,
}

impl Record for WorldV1 {
    const NAME: &str = "terrane:world";
    const VERSION: u16 = 1;
}

pub(crate) fn register(registry: &mut Registry) {
    registry
        .register::<LevelV1>()
        .register::<IdentityV1>()
        .register::<WorldV1>()
        .register::<ForcedChunkV1>();
}

/// Starts a new shard, whose settings are therefore of the present format.
pub fn save_new_shard(heap: &mut Heap, level: Level) {
    save_level(heap, level);
    folder::save_settings_format(heap);
    heap.put(&[], &IdentityV1 { id: Uuid::new_v4().to_string() });
}

pub fn save_level(heap: &mut Heap, Level { generator, seed, spawn }: Level) {
    let record =
        LevelV1 { generator: generator.to_string(), seed, spawn: [spawn.x, spawn.y, spawn.z] };
    heap.put(&world_key(WorldId::OVERWORLD), &record);
}

pub fn load_level(store: &Store) -> Result<Option<Level>, LoadError> {
    let Some(LevelV1 { generator, seed, spawn: [x, y, z] }) =
        store.get(&world_key(WorldId::OVERWORLD))?
    else {
        return Ok(None);
    };
    let generator = generator.parse().map_err(|_| unknown("the generator", generator))?;
    Ok(Some(Level { generator, seed, spawn: BlockPos::new(x, y, z) }))
}

/// For any world but the first.
pub fn save_world(heap: &mut Heap, world: &World) {
    let record = WorldV1 {
        name: world.name.to_string(),
        generator: world.generator.kind().to_string(),
        seed: world.generator.seed(),
        is_temporary: world.is_temporary,
    };
    heap.put(&world_key(world.id), &record);
}

/// Its chunks stay until they are swept.
pub fn delete_world(heap: &mut Heap, world: WorldId) {
    heap.delete::<WorldV1>(&world_key(world));
    delete_conditions(heap, world);
}

/// Every world, oldest first. The first one has `generator`, which may differ from that of its `level`.
pub fn load_worlds(
    store: &Store,
    level: Level,
    generator: Generator,
) -> Result<Vec<WorldSpec>, LoadError> {
    let first = load_conditions(store, WorldId::OVERWORLD, level.seed, level.spawn, None)?;
    let mut worlds = vec![WorldSpec {
        id: WorldId::OVERWORLD,
        name: WorldName::first(),
        generator,
        is_temporary: false,
        conditions: first,
    }];
    for (key, WorldV1 { name, generator, seed, is_temporary }) in store.load_all()? {
        let id = number_in(&key, 0)
            .filter(|&id| id != 0)
            .ok_or_else(|| unknown("a world under the key", &key))?;
        let name = name.parse().map_err(|_| unknown("the world", name))?;
        let generator = Generator::new(
            generator.parse().map_err(|_| unknown("the generator", generator))?,
            seed,
        );
        let conditions =
            load_conditions(store, WorldId(id), seed, BlockPos::default(), Some(first.rules))?;
        worlds.push(WorldSpec { id: WorldId(id), name, generator, is_temporary, conditions });
    }
    Ok(worlds)
}

pub fn save_forced(heap: &mut Heap, chunk: ChunkLocation, is_forced: bool) {
    let key = chunk_key(chunk.world.0, chunk.pos);
    if is_forced {
        heap.put(&key, &ForcedChunkV1 { x: chunk.pos.x, z: chunk.pos.z });
    } else {
        heap.delete::<ForcedChunkV1>(&key);
    }
}

/// For start-up only.
pub fn load_forced(store: &Store) -> Result<Vec<ChunkLocation>, LoadError> {
    let restore = |(key, ForcedChunkV1 { x, z }): (Vec<u8>, _)| {
        let world =
            number_in(&key, 0).ok_or_else(|| unknown("a forced chunk under the key", &key))?;
        Ok(ChunkLocation::new(WorldId(world), ChunkPos::new(x, z)))
    };
    store.load_all()?.into_iter().map(restore).collect()
}
