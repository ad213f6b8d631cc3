//! One region, for the length of a step.

use std::collections::VecDeque;
use std::time::Duration;

use terrane_data::{BlockPos, BlockState, ChunkPos, CollisionBox, Direction, SoundCategory, Vec3};
use terrane_regions::{AccessError, Bounds, CellPos, TICK};

use super::events::Listener;
use super::extent::Extent;
use super::registries::Registries;
use crate::cell::{BlockChange, BlockEntities, BlockEntity, Cell, Effect, Surroundings, Terrain};
use crate::entity::SoundAt;
use crate::grid::{cell_of, chunk_slot, is_in_world};
use crate::shard::Shard;
use crate::volume::BlockBox;
use crate::worlds::World;

/// A walker gets no further than this in the longest lag that is made up for.
const LAG_DISTANCE: f64 = 60.0;

/// The cells of one region, or those of an [`Extent`] of it. The server lends them from the engine.
pub trait Cells {
    fn cell(&self, pos: CellPos) -> Result<&Cell, AccessError>;

    fn cell_mut(&mut self, pos: CellPos) -> Result<&mut Cell, AccessError>;

    #[inline]
    fn terrain(&self, pos: CellPos) -> Result<&Terrain, AccessError> {
        Ok(&self.cell(pos)?.terrain)
    }

    /// Where they all are. There is at least one.
    fn positions(&self) -> Vec<CellPos>;

    /// The time on the engine's clock.
    fn now(&self) -> Duration;
}

/// One region, on the thread that owns it. It lies in one world.
pub struct Region<'a> {
    pub world: &'a World,
    pub shard: &'a Shard,
    pub registries: &'a Registries,
    pub(super) cells: &'a mut dyn Cells,
    pub(super) listener: &'a dyn Listener,
    pub(super) extent: Extent<'a>,
    /// This is `Some` while neighbours are being updated, and holds the updates that are still to run.
    pub(super) updates: Option<VecDeque<(BlockPos, Direction)>>,
}

/// Why a place cannot be read or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlaceError {
    /// It is not in this region's loaded cells.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// It is above, below or beyond the world.
    #[error("that position is out of this world")]
    OutOfWorld,
    /// Its chunk could not be read from the save.
    #[error("that chunk is quarantined, because its saved form is damaged")]
    Quarantined,
}

impl<'a> Region<'a> {
    #[inline]
    pub fn new(
        cells: &'a mut dyn Cells,
        world: &'a World,
        shard: &'a Shard,
        registries: &'a Registries,
        listener: &'a dyn Listener,
    ) -> Self {
        Self { world, shard, registries, cells, listener, extent: Extent::Whole, updates: None }
    }

    /// The same for a step that shares the region with other threads.
    #[inline]
    pub fn within(self, extent: Extent<'a>) -> Self {
        Self { extent, ..self }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Region<'_> {
        Region::new(self.cells, self.world, self.shard, self.registries, self.listener)
            .within(self.extent.reborrow())
    }

    pub fn cell(&self, pos: CellPos) -> Result<&Cell, AccessError> {
        self.cells.cell(pos)
    }

    pub fn cell_mut(&mut self, pos: CellPos) -> Result<&mut Cell, AccessError> {
        self.cells.cell_mut(pos)
    }

    pub fn cell_positions(&self) -> Vec<CellPos> {
        self.cells.positions()
    }

    /// The cell that holds a chunk of this world.
    pub fn cell_at(&self, chunk: ChunkPos) -> Result<&Cell, AccessError> {
        self.cell(cell_of(self.world.id, chunk))
    }

    pub fn cell_at_mut(&mut self, chunk: ChunkPos) -> Result<&mut Cell, AccessError> {
        self.cell_mut(cell_of(self.world.id, chunk))
    }

    /// The blocks of the cell that holds a chunk of this world.
    pub fn terrain_at(&self, chunk: ChunkPos) -> Result<&Terrain, AccessError> {
        self.cells.terrain(cell_of(self.world.id, chunk))
    }

    /// Whether the region has the chunk, and it can be changed.
    pub fn check_chunk(&self, chunk: ChunkPos) -> Result<(), PlaceError> {
        self.terrain_at(chunk)?.chunk(chunk).ok_or(PlaceError::Quarantined)?;
        Ok(())
    }

    pub fn block(&self, at: BlockPos) -> Result<BlockState, PlaceError> {
        if !self.world.dimension.height.contains(at.y) || !is_in_world(at.corner()) {
            return Err(PlaceError::OutOfWorld);
        }
        self.terrain_at(at.chunk())?.block(at).ok_or(PlaceError::Quarantined)
    }

    /// The block at `at`, or air if it cannot be read.
    pub fn block_or_air(&self, at: BlockPos) -> BlockState {
        self.block(at).unwrap_or_default()
    }

    /// Changes the state at `at` and nothing else, and returns what it was. Only the rules'
    /// `set_block` is to call this.
    pub fn write_block(
        &mut self,
        at: BlockPos,
        after: BlockState,
    ) -> Result<BlockState, PlaceError> {
        let before = self.block(at)?;
        if before == after {
            return Ok(before);
        }
        let now = self.engine_time();
        let blocks = &self.registries.blocks;
        let cell = self.cell_at_mut(at.chunk())?;
        let chunk = cell.terrain.chunks[chunk_slot(at.chunk())].as_mut();
        chunk.expect("the block has just been read").set(at, after, blocks);
        cell.terrain.has_ticking_sections |= blocks.has_random_ticks(after);
        cell.terrain.history.note(at, before, now);
        cell.terrain.revision = cell.terrain.revision.wrapping_add(1);
        cell.changes.blocks.push(BlockChange { at, before, after });
        Ok(before)
    }

    /// Like [`write_block`](Self::write_block), for a box within one chunk. `wanted` gets each block's
    /// index in the box and its state, and gives the new one. Only the rules' edits in bulk are to call this.
    pub fn write_box(
        &mut self,
        area: BlockBox,
        mut wanted: impl FnMut(usize, BlockState) -> BlockState,
    ) -> Result<(), PlaceError> {
        self.block(area.min)?;
        self.block(area.max)?;
        let now = self.engine_time();
        // The history is for clients that lag, and is most of the cost.
        let near = CollisionBox::between(area.min.corner(), area.max.corner())
            .grown(LAG_DISTANCE, LAG_DISTANCE);
        let is_anybody_near = !self.players_in(near).is_empty();
        let blocks = &self.registries.blocks;
        let cell = self.cell_at_mut(area.min.chunk())?;
        let terrain = &mut cell.terrain;
        for (index, at) in area.positions().enumerate() {
            let before = terrain.block(at).expect("both corners have been read");
            let after = wanted(index, before);
            if after == before {
                continue;
            }
            terrain.chunks[chunk_slot(at.chunk())]
                .as_mut()
                .expect("it has been read")
                .set(at, after, blocks);
            terrain.has_ticking_sections |= blocks.has_random_ticks(after);
            if is_anybody_near {
                terrain.history.note(at, before, now);
            }
            terrain.revision = terrain.revision.wrapping_add(1);
            cell.changes.blocks.push(BlockChange { at, before, after });
        }
        Ok(())
    }

    pub fn block_entity(&self, at: BlockPos) -> Option<&BlockEntity> {
        self.cell_at(at.chunk()).ok()?.block_entities.get(at)
    }

    /// The block entities around `at`, which must be in this region.
    pub fn block_entities(&mut self, at: BlockPos) -> &mut BlockEntities {
        &mut self.cell_at_mut(at.chunk()).expect("the caller has read the block").block_entities
    }

    /// The blocks of the cell that holds `center`, and of the eight around it.
    pub fn surroundings(&self, center: Vec3) -> Surroundings<'_> {
        let center = cell_of(self.world.id, center.chunk());
        let terrain = |pos| self.cells.terrain(pos).ok();
        match self.extent {
            Extent::Patch { middle, .. } => {
                Surroundings::within(center, Bounds::of(middle).grown(1), terrain)
            }
            Extent::Body | Extent::Whole => Surroundings::new(center, terrain),
        }
    }

    /// Shows something to all who have its chunk, after this tick's block changes.
    pub fn show(&mut self, effect: Effect) {
        if let Ok(cell) = self.cell_at_mut(effect.chunk()) {
            cell.changes.effects.push(effect);
        }
    }

    pub fn play_sound(&mut self, name: &str, category: SoundCategory, at: Vec3) {
        self.show(Effect::Sound(SoundAt::new(name, category, at)));
    }

    pub fn engine_time(&self) -> Duration {
        self.cells.now()
    }

    /// The players' clock, which is the engine's but slowed as clients are by a low tick rate.
    pub fn now(&self) -> Duration {
        self.shard.ticking().players_time(self.engine_time())
    }

    /// This goes by the clock, so that it is the same for a client however slow the region is.
    pub fn ticks_since(&self, moment: Duration) -> f32 {
        self.now().saturating_sub(moment).div_duration_f32(TICK)
    }
}
