//! Writing the first save of a world that was made elsewhere. Nothing runs meanwhile.

use std::path::Path;

use terrane_data::{
    BlockPos, BlockState, ChunkPos, Collision, DimensionType, EntityId, EntityType, GameMode,
    ItemStack, MAX_Y, Rotation, Uuid, WorldId,
};
use terrane_scoreboard::Scoreboard;
use terrane_store::{Encoded, Error, Heap, Options, Store};
use terrane_sync::{Epoch, GlobalToken};
use terrane_terrain::{Generator, GeneratorKind};
use terrane_world::{
    Attached, BlockEntity, Border, BossBar, Calendar, ChunkLocation, Conditions, DroppedItem,
    Entity, EntityKind, EntityState, Experience, GameRules, Inventory, MobSpec, PlayerState, Pose,
    Sky, Spawn, SpawnPoint, Spell, Tags, Tracked, Vitals,
};

use crate::block_entity::save_block_entity;
use crate::boss_bars::save_boss_bar;
use crate::chunk::{ChunkV2, read_column, save_column};
use crate::conditions::save_conditions;
use crate::entity::save_entity;
use crate::error::LoadError;
use crate::keys::FIRST_LAYER;
use crate::player::save_player;
use crate::worlds::{Level, save_forced, save_new_shard};

/// Records other than chunks are committed once they take about this much memory.
const BATCH_BYTES: usize = 2 << 20;
/// The room above a platform that has to be cut out of barrier blocks.
const ROOM_HEIGHT: i32 = 3;

/// A save that is being filled. It is no world until [`finish`](Self::finish) has returned.
pub struct NewSave {
    store: Store,
}

/// The terrain where the save has no chunk.
pub struct OuterTerrain {
    kind: GeneratorKind,
    seed: i64,
    generator: Generator,
}

/// Something in the world besides its terrain.
pub enum SaveEntry {
    /// What a container holds or a sign says.
    BlockEntity(BlockPos, BlockEntity),
    /// A creature.
    Creature(Uuid, MobSpec),
    /// A stack on the ground, and its age in ticks.
    Item(Uuid, Pose, ItemStack, u16),
    /// A player.
    Player(Box<NewPlayer>),
}

/// A player who has yet to join.
pub struct NewPlayer {
    pub uuid: Uuid,
    pub name: String,
    pub pose: Pose,
    pub mode: GameMode,
    pub flying: bool,
    pub vitals: Vitals,
    pub experience: Experience,
    pub spawn_point: Option<SpawnPoint>,
    /// By the slot in the inventory window.
    pub items: [Option<ItemStack>; 46],
    pub selected_slot: u8,
    pub tags: Tags,
}

/// What there is one of in a world.
pub struct WorldDetails {
    pub spawn: BlockPos,
    pub spawn_rotation: Rotation,
    /// Whether to build a floor under the spawn.
    pub needs_platform: bool,
    pub calendar: Calendar,
    pub rules: GameRules,
    /// It must pass [`Border::check`].
    pub border: Border,
    /// With the ticks that are left. Without them, the weather is that of a new world.
    pub rain_and_thunder: Option<[Spell; 2]>,
    pub boss_bars: Vec<(String, BossBar)>,
    pub forced_chunks: Vec<ChunkPos>,
}

impl OuterTerrain {
    /// What this generator makes, but without the void's platform.
    pub fn new(kind: GeneratorKind, seed: i64) -> Self {
        Self { kind, seed, generator: Generator::new(kind, seed) }
    }

    /// The blocks of a chunk.
    pub fn blocks(&self, chunk: ChunkPos) -> impl Fn(BlockPos) -> BlockState + use<> {
        let column = self.generator.bare_column(chunk);
        move |at| column.get(at)
    }
}

impl NewSave {
    /// Starts a save in a shard's folder, which has none.
    pub fn create(shard: &Path) -> Result<Self, Error> {
        let mut options = Options::default();
        options.parallel = false;
        options.background_compaction = false;
        Ok(Self { store: Store::open(shard.join("save"), crate::registry(), options)? })
    }

    /// Writes all the terrain. The chunks must ascend by x and then z, each taken as unsigned.
    pub fn write_chunks<E: From<Error>>(
        &self,
        chunks: impl IntoIterator<Item = Result<Encoded<ChunkV2>, E>>,
    ) -> Result<(), E> {
        self.store.write_beneath(chunks)
    }

    /// It may wait for the disk, and may be called while chunks are being written.
    pub fn add(&self, entries: impl IntoIterator<Item = SaveEntry>) -> Result<(), Error> {
        let held = self.store.capture(|heap| {
            entries.into_iter().for_each(|entry| entry.save(heap));
            heap.memory_bytes()
        });
        if held >= BATCH_BYTES { self.commit() } else { Ok(()) }
    }

    /// Makes the save whole and durable.
    pub fn finish(
        self,
        details: WorldDetails,
        outer: &OuterTerrain,
        (scoreboard, token): (&Scoreboard, &GlobalToken),
    ) -> Result<(), LoadError> {
        self.mend_terrain(outer, details.needs_platform.then_some(details.spawn))?;
        scoreboard.freeze();
        self.store.capture(|heap| {
            crate::scoreboard::save(scoreboard, token, heap);
            details.save(heap, outer);
        });
        self.commit()?;
        Ok(self.store.forget_earlier_saves()?)
    }

    /// Takes away the void's own platform, and builds one under `spawn`.
    fn mend_terrain(&self, outer: &OuterTerrain, spawn: Option<BlockPos>) -> Result<(), LoadError> {
        let own = (outer.kind == GeneratorKind::Void).then(|| outer.generator.spawn());
        let floors = own.into_iter().chain(spawn).flat_map(terrane_terrain::platform_under);
        let mut chunks = Vec::from_iter(floors.map(BlockPos::chunk));
        chunks.sort_by_key(|chunk| (chunk.x, chunk.z));
        chunks.dedup();
        for chunk in chunks {
            let saved =
                read_column(&self.store, FIRST_LAYER, chunk, DimensionType::OVERWORLD.height)?;
            let is_wall = saved.is_none() && outer.kind == GeneratorKind::Barrier;
            let mut column = saved.unwrap_or_else(|| outer.generator.bare_column(chunk));
            let floor = spawn.into_iter().flat_map(terrane_terrain::platform_under);
            for at in floor.filter(|at| at.chunk() == chunk) {
                if is_wall {
                    for y in at.y..=(at.y + ROOM_HEIGHT).min(MAX_Y) {
                        column.set(BlockPos { y, ..at }, BlockState::AIR);
                    }
                }
                if column.get(at).collision() == Collision::Empty {
                    column.set(at, terrane_terrain::block("stone"));
                }
            }
            self.store.capture(|heap| save_column(heap, FIRST_LAYER, chunk, column));
        }
        Ok(())
    }

    fn commit(&self) -> Result<(), Error> {
        self.store.commit(Epoch(1)).map(drop)
    }
}

impl SaveEntry {
    fn save(self, heap: &mut Heap) {
        let (uuid, state) = match self {
            Self::BlockEntity(at, held) => {
                return save_block_entity(heap, FIRST_LAYER, at, Some(&held));
            }
            Self::Player(player) => return player.save(heap),
            Self::Creature(uuid, spec) => (uuid, spec.into()),
            Self::Item(uuid, pose, stack, age_ticks) => {
                let item = Box::new(DroppedItem { stack: Some(stack), age_ticks, delay_ticks: 0 });
                (uuid, EntityState::new(EntityType::ITEM, pose, EntityKind::Item(item)))
            }
        };
        save_entity(
            heap,
            FIRST_LAYER,
            &Entity::new(EntityId(0), uuid, WorldId::OVERWORLD, Tracked::unsaved(state)),
        );
    }
}

impl NewPlayer {
    fn save(self, heap: &mut Heap) {
        let Self { pose, mode, flying, vitals, experience, spawn_point, tags, .. } = self;
        let mut inventory = Inventory { selected: self.selected_slot, ..Inventory::EMPTY };
        inventory.slots[..self.items.len()].clone_from_slice(&self.items);
        let (world, data) = (WorldId::OVERWORLD, Attached::default());
        let state = PlayerState {
            world,
            pose,
            mode,
            flying,
            vitals,
            experience,
            spawn_point,
            inventory,
            tags,
            data,
            options: Default::default(),
            attributes: Default::default(),
            effects: Default::default(),
        };
        save_player(heap, self.uuid, &self.name, &state);
    }
}

impl WorldDetails {
    fn save(self, heap: &mut Heap, &OuterTerrain { kind, seed, .. }: &OuterTerrain) {
        save_new_shard(heap, Level { generator: kind, seed, spawn: self.spawn });
        let mut conditions = Conditions {
            calendar: self.calendar,
            rules: self.rules,
            border: self.border,
            spawn: Spawn { position: self.spawn, rotation: self.spawn_rotation },
            ..Conditions::new(self.spawn, seed, self.calendar.age_ticks)
        };
        if let Some([rain, thunder]) = self.rain_and_thunder {
            conditions.sky = Sky::new(rain, thunder);
        }
        save_conditions(heap, WorldId::OVERWORLD, &conditions, None);
        for (id, bar) in &self.boss_bars {
            save_boss_bar(heap, id, Some(bar));
        }
        for &chunk in &self.forced_chunks {
            save_forced(heap, ChunkLocation::new(WorldId::OVERWORLD, chunk), true);
        }
    }
}
