//! The cell itself.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use terrane_data::{Block, BlockPos, BlockState, ChunkPos, Particles, Uuid};
use terrane_regions::CellPos;

use super::block_entities::BlockEntities;
use super::block_ticks::BlockTicks;
use super::terrain::Terrain;
use crate::attached::Attached;
use crate::entity::{Entity, EntityKey, EntityStore, Player, SoundAt};
use crate::tracked::Tracked;
use crate::worlds::World;

/// An entity is always in the cell that its position is in.
pub struct Cell {
    pub pos: CellPos,
    pub world: Arc<World>,
    pub terrain: Terrain,
    pub players: EntityStore<Box<Player>>,
    pub entities: EntityStore<Entity>,
    pub block_entities: BlockEntities,
    pub block_ticks: BlockTicks,
    pub chunk_data: FxHashMap<ChunkPos, Tracked<Attached>>,
    pub changes: Changes,
    /// Each cell draws from its own, so that no result depends on the order of cells.
    pub random: Rng,
    /// The clock of its waiting block ticks. It may stand still while none waits.
    pub age_ticks: u64,
    /// Each entity's key, and whether it is a player.
    pub(crate) by_uuid: FxHashMap<Uuid, (EntityKey, bool)>,
    /// How many of the entities are dropped items or projectiles.
    loose_things: usize,
    custom_entities: usize,
}

/// What has happened to a cell's blocks since the view last looked.
#[derive(Default)]
pub struct Changes {
    pub blocks: Vec<BlockChange>,
    /// These follow the blocks, for all who have the chunk.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Copy)]
pub struct BlockChange {
    pub at: BlockPos,
    pub before: BlockState,
    pub after: BlockState,
}

/// Something that is seen or heard at a place.
#[derive(Clone, Copy)]
pub enum Effect {
    Sound(SoundAt),
    Particles(Particles),
    /// The lid of a chest or a shulker box moves.
    Lid {
        at: BlockPos,
        block: Block,
        is_open: bool,
    },
}

impl Cell {
    /// A cell with nothing but its terrain.
    pub fn new(pos: CellPos, world: Arc<World>, terrain: Terrain) -> Self {
        let place = u64::from(pos.x as u32) << 32 | u64::from(pos.z as u32);
        let seed = world.generator.seed() ^ world.calendar().age_ticks.rotate_left(16);
        Self {
            pos,
            world,
            terrain,
            players: EntityStore::default(),
            entities: EntityStore::default(),
            block_entities: BlockEntities::default(),
            block_ticks: BlockTicks::default(),
            chunk_data: FxHashMap::default(),
            changes: Changes::default(),
            random: Rng::with_seed(place ^ seed as u64),
            age_ticks: 0,
            by_uuid: FxHashMap::default(),
            loose_things: 0,
            custom_entities: 0,
        }
    }

    pub fn add_entity(&mut self, entity: Entity) -> EntityKey {
        debug_assert_eq!(entity.location().cell(), self.pos);
        self.custom_entities += usize::from(entity.custom.is_some());
        self.loose_things += usize::from(entity.state.is_loose());
        let uuid = entity.uuid;
        let key = self.entities.insert(entity);
        self.by_uuid.insert(uuid, (key, false));
        key
    }

    pub fn add_player(&mut self, player: Box<Player>) -> EntityKey {
        let uuid = player.handle.uuid;
        let key = self.players.insert(player);
        self.by_uuid.insert(uuid, (key, true));
        key
    }

    /// Gives up the place of a player who is lent out.
    pub fn release_player(&mut self, key: EntityKey, player: &Player) {
        self.by_uuid.remove(&player.handle.uuid);
        self.players.release(key);
    }

    /// Gives up the place of an entity that is lent out.
    pub fn release_entity(&mut self, key: EntityKey, entity: &Entity) {
        self.custom_entities -= usize::from(entity.custom.is_some());
        self.loose_things -= usize::from(entity.state.is_loose());
        self.by_uuid.remove(&entity.uuid);
        self.entities.release(key);
    }

    /// How many dropped items and projectiles it has.
    pub fn loose_things(&self) -> usize {
        self.loose_things
    }

    /// The creatures of added types. A cell that has none is not searched.
    pub fn custom_entities(&self) -> impl Iterator<Item = EntityKey> {
        let custom = self.entities.iter().filter(|(_, entity)| entity.custom.is_some());
        custom.map(|(key, _)| key).take(self.custom_entities)
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.effects.is_empty()
    }
}

impl Effect {
    pub fn chunk(&self) -> ChunkPos {
        match self {
            Self::Sound(sound) => sound.position.chunk(),
            Self::Particles(burst) => burst.position.chunk(),
            Self::Lid { at, .. } => at.chunk(),
        }
    }
}
