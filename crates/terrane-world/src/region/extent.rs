//! How much of a region a step has, when several threads share the region's tick.
//!
//! | Extent | May read | May change | Runs beside |
//! |---|---|---|---|
//! | `Body` | the states of all blocks | the player in hand | all other players |
//! | `Patch` | a cell and the eight around it | the same | the patches that it does not overlap |
//! | `Whole` | everything | everything, and it may raise events | nothing |
//!
//! Nothing is undone, so work asks whether it fits its extent before it begins, and otherwise waits
//! for a wider one in the same tick. Invariant: a step that reaches beyond its extent panics. It never
//! takes another thread's cell for one that is not loaded.

use terrane_data::{BlockPos, EntityId};
use terrane_regions::{AccessError, Bounds, CellPos};

use super::block_updates::UpdateChain;
use super::context::Region;
use crate::entity::{Entity, EntityKey, EntityState};
use crate::grid::blocks_of;
use crate::spot::CELL_BLOCKS;

/// How far from its block, along x and z, a hook of a [`BlockBehaviour`](super::BlockBehaviour) may
/// read and change the world. A search for entities looks 8 blocks beyond the area that it is given.
pub const HOOK_REACH: i32 = 32;
/// A patch works on blocks this far outside its middle cell. What is left of the cells around is for
/// the hooks' reach, and for those of the blocks beside the one that a player clicks.
const PATCH_MARGIN: i32 = CELL_BLOCKS - HOOK_REACH - 16;
/// What an entity that was made in a patch has for an id until the patch has ended.
const NO_ID_YET: EntityId = EntityId(-1);

/// See the module's description.
pub enum Extent<'a> {
    Body,
    Patch { middle: CellPos, leftovers: &'a mut Leftovers },
    Whole,
}

/// What a patch leaves for the region's thread. It must be [finished](Region::finish) before the next
/// safepoint, since no save would hold it.
#[derive(Default)]
pub struct Leftovers {
    /// Ids come from one counter, so they are drawn afterwards and in the order of the patches.
    new_entities: Vec<(CellPos, EntityKey)>,
    /// The neighbour updates that have run out of the patch, and all that were asked for after those.
    pub(super) chains: Vec<UpdateChain>,
}

impl Extent<'_> {
    #[inline]
    pub(super) fn reborrow(&mut self) -> Extent<'_> {
        match self {
            Self::Body => Extent::Body,
            Self::Patch { middle, leftovers } => Extent::Patch { middle: *middle, leftovers },
            Self::Whole => Extent::Whole,
        }
    }
}

impl Region<'_> {
    /// Whether this step has the whole region, on the region's own thread.
    #[inline]
    pub fn is_whole(&self) -> bool {
        matches!(self.extent, Extent::Whole)
    }

    /// Whether this step may change what is within [`HOOK_REACH`] of `at`. A patch that has left
    /// updates unfinished may change nothing more, so that nothing overtakes them.
    #[inline]
    pub fn has_area_around(&self, at: BlockPos) -> bool {
        match &self.extent {
            Extent::Body => false,
            Extent::Patch { middle, leftovers } => {
                let (min, max) = blocks_of(Bounds::of(*middle));
                leftovers.chains.is_empty()
                    && (min.x - PATCH_MARGIN..=max.x + PATCH_MARGIN).contains(&at.x)
                    && (min.z - PATCH_MARGIN..=max.z + PATCH_MARGIN).contains(&at.z)
            }
            Extent::Whole => true,
        }
    }

    /// Whether the player in hand may end this step in `cell`.
    #[inline]
    pub fn lets_player_enter(&self, cell: CellPos) -> bool {
        match self.extent {
            Extent::Patch { middle, .. } => cell == middle,
            Extent::Body | Extent::Whole => true,
        }
    }

    /// Whether this step may run the hooks of the block at `at`.
    #[inline]
    pub fn can_run_hooks_at(&self, at: BlockPos) -> bool {
        if self.is_whole() {
            return true;
        }
        self.has_area_around(at)
            && !self.registries.blocks.of(self.block_or_air(at).block()).needs_whole_region(self)
    }

    /// Makes an entity that has never existed before. In a patch it gets its id only at the end.
    pub fn add_entity(&mut self, state: EntityState) -> Result<&mut Entity, AccessError> {
        let id = if self.is_whole() { self.shard.new_entity_id() } else { NO_ID_YET };
        let entity = Entity::create(id, self.world.id, state);
        let cell = self.cells.cell_mut(entity.location().cell())?;
        let key = cell.add_entity(entity);
        if let Extent::Patch { leftovers, .. } = &mut self.extent {
            leftovers.new_entities.push((cell.pos, key));
        }
        Ok(cell.entities.get_mut(key).expect("it has just been added"))
    }

    /// Does what the patches of one phase have left, in their order.
    pub fn finish(&mut self, leftovers: Vec<Leftovers>) {
        assert!(self.is_whole(), "leftovers can reach anywhere");
        // All ids come first, since an update may lead to a handler that looks at any entity.
        for &(cell, key) in leftovers.iter().flat_map(|it| &it.new_entities) {
            let id = self.shard.new_entity_id();
            let cell = self.cell_mut(cell).expect("a region's cells stay for the whole turn");
            cell.entities.get_mut(key).expect("a rule removes no other entity").set_id(id);
        }
        for chain in leftovers.into_iter().flat_map(|it| it.chains) {
            self.run_chain(chain);
        }
    }
}
