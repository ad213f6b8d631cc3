//! Writing the first save of a world that was made elsewhere. Nothing runs meanwhile.

use std::path::Path;

use terrane_data::{
    BlockPos, BlockState, ChunkPos, Collision, EntityId, EntityType, GameMode, ItemStack, MAX_Y,
    Rotation, Uuid, Vec3,
};
use terrane_scoreboard::Scoreboard;
use terrane_store::{Encoded, Error, Heap, Options, Store};
use terrane_sync::{Epoch, GlobalToken};

pub use crate::block_entities::{BlockContent, BlockEntity};
pub use crate::body::Vitals;
pub use crate::building::{MAX_SIGNS_PER_CHUNK, Side, Sign, is_sign};
use crate::entity::{Mob, MobState, Thing};
pub use crate::items::{CONTAINER_SLOTS, is_container};
use crate::items::{DroppedItem, Inventory};
use crate::player::PlayerState;
pub use crate::player::SpawnPoint;
use crate::records::{self, Level};
pub use crate::records::{ChunkV2 as ChunkRecord, PackedSection, encode_chunk};
use crate::terrain::{self, Generator};
pub use crate::terrain::{Palette, Paletted};
use crate::tracked::Tracked;
pub use crate::worldwide::Spell;
use crate::worldwide::{Forecast, Spawn};
use crate::{
    Border, BossBar, Calendar, Experience, GameRules, GeneratorKind, LoadError, MobSpec, Pose, Tags,
};

/// Records other than chunks are committed once they take about this much memory.
const BATCH_BYTES: usize = 2 << 20;
/// The room above a platform that has to be cut out of barrier blocks.
const ROOM_HEIGHT: i32 = 3;

/// A save that is being filled. It is no world until [`finish`](Self::finish) has returned.
pub struct Founder {
    store: Store,
}

/// The terrain where the save has no chunk.
pub struct Wilderness {
    kind: GeneratorKind,
    seed: i64,
    generator: Generator,
}

/// Something in the world besides its terrain.
pub enum Arrival {
    /// What a container holds or a sign says.
    BlockEntity(BlockPos, BlockEntity),
    /// A creature.
    Creature(Uuid, MobSpec),
    /// A stack on the ground, and its age in ticks.
    Item(Uuid, Pose, ItemStack, u16),
    /// A player.
    Player(Box<Settler>),
}

/// A player who has yet to join.
#[allow(missing_docs)]
pub struct Settler {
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
#[allow(missing_docs)]
pub struct Charter {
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

impl Wilderness {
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

impl Founder {
    /// Starts a save in a shard's folder, which has none.
    pub fn create(shard: &Path) -> Result<Self, Error> {
        let mut options = Options::default();
        (options.parallel, options.background_compaction) = (false, false);
        Ok(Self { store: Store::open(shard.join("save"), records::registry(), options)? })
    }

    /// Writes all the terrain. The chunks must ascend by x and then z, each taken as unsigned.
    pub fn write_chunks<E: From<Error>>(
        &self,
        chunks: impl IntoIterator<Item = Result<Encoded<ChunkRecord>, E>>,
    ) -> Result<(), E> {
        self.store.write_beneath(chunks)
    }

    /// It may wait for the disk, and may be called while chunks are being written.
    pub fn add(&self, arrivals: impl IntoIterator<Item = Arrival>) -> Result<(), Error> {
        let held = self.store.capture(|heap| {
            arrivals.into_iter().for_each(|arrival| arrival.save(heap));
            heap.memory_bytes()
        });
        if held >= BATCH_BYTES { self.commit() } else { Ok(()) }
    }

    /// Makes the save whole and durable.
    pub fn finish(
        self,
        charter: Charter,
        wilderness: &Wilderness,
        (scoreboard, token): (&Scoreboard, &GlobalToken),
    ) -> Result<(), LoadError> {
        self.mend_terrain(wilderness, charter.needs_platform.then_some(charter.spawn))?;
        scoreboard.freeze();
        self.store.capture(|heap| {
            terrane_records::scoreboard::save(scoreboard, token, heap);
            charter.save(heap, wilderness);
        });
        self.commit()?;
        Ok(self.store.forget_earlier_saves()?)
    }

    /// Takes away the void's own platform, and builds one under `spawn`.
    fn mend_terrain(&self, wild: &Wilderness, spawn: Option<BlockPos>) -> Result<(), LoadError> {
        let own = (wild.kind == GeneratorKind::Void).then(|| wild.generator.spawn());
        let floors = own.into_iter().chain(spawn).flat_map(terrain::platform_under);
        let mut chunks = Vec::from_iter(floors.map(BlockPos::chunk));
        chunks.sort_by_key(|chunk| (chunk.x, chunk.z));
        chunks.dedup();
        for chunk in chunks {
            let saved = records::load_column(&self.store, chunk)?;
            let is_wall = saved.is_none() && wild.kind == GeneratorKind::Barrier;
            let mut column = saved.unwrap_or_else(|| wild.generator.bare_column(chunk));
            let floor = spawn.into_iter().flat_map(terrain::platform_under);
            for at in floor.filter(|at| at.chunk() == chunk) {
                if is_wall {
                    for y in at.y..=(at.y + ROOM_HEIGHT).min(MAX_Y) {
                        column.set(BlockPos { y, ..at }, BlockState::AIR);
                    }
                }
                if column.get(at).collision() == Collision::Empty {
                    column.set(at, terrain::block("stone"));
                }
            }
            self.store.capture(|heap| records::save_column(heap, chunk, column));
        }
        Ok(())
    }

    fn commit(&self) -> Result<(), Error> {
        self.store.commit(Epoch(1)).map(drop)
    }
}

impl Arrival {
    fn save(self, heap: &mut Heap) {
        let (uuid, MobSpec { kind, pose, health, no_ai, tags }, thing) = match self {
            Self::BlockEntity(at, held) => {
                return records::save_block_entity(heap, at, Some(&held));
            }
            Self::Player(settler) => return settler.save(heap),
            Self::Creature(uuid, spec) => (uuid, spec, None),
            Self::Item(uuid, pose, stack, age_ticks) => {
                let (kind, tags) = (EntityType::ITEM, Tags::default());
                let item = DroppedItem { stack: Some(stack), age_ticks, delay_ticks: 0 };
                let spec = MobSpec { kind, pose, health: kind.max_health(), no_ai: false, tags };
                (uuid, spec, Some(Box::new(Thing::Item(item))))
            }
        };
        let state = MobState { kind, pose, velocity: Vec3::ZERO, health, no_ai, tags, thing };
        records::save_mob(heap, &mut Mob::new(EntityId(0), uuid, Tracked::unsaved(state)));
    }
}

impl Settler {
    fn save(self, heap: &mut Heap) {
        let Self { pose, mode, flying, vitals, experience, spawn_point, tags, .. } = self;
        let mut inventory = Inventory { selected: self.selected_slot, ..Inventory::EMPTY };
        inventory.slots.iter_mut().zip(self.items).for_each(|(slot, item)| *slot = item);
        let data = Default::default();
        let state = PlayerState {
            pose,
            mode,
            flying,
            vitals,
            experience,
            spawn_point,
            inventory,
            tags,
            data,
        };
        records::save_player(heap, self.uuid, &self.name, &state);
    }
}

impl Charter {
    fn save(self, heap: &mut Heap, &Wilderness { kind, seed, .. }: &Wilderness) {
        records::save_level(heap, Level { generator: kind, seed, spawn: self.spawn });
        records::save_spawn(heap, Spawn { position: self.spawn, rotation: self.spawn_rotation });
        records::save_calendar(heap, self.calendar);
        records::save_rules(heap, self.rules);
        records::save_border(heap, self.border);
        if let Some([rain, thunder]) = self.rain_and_thunder {
            records::save_forecast(heap, Forecast { is_advancing: false, rain, thunder });
        }
        self.boss_bars.iter().for_each(|(id, bar)| records::save_boss_bar(heap, id, Some(bar)));
        self.forced_chunks.iter().for_each(|&chunk| records::save_forced(heap, chunk, true));
    }
}
