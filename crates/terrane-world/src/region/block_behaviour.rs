//! What a block does, and the table that says which block does what.

use std::any::Any;
use std::sync::Arc;

use terrane_data::{Block, BlockPos, BlockState, Direction, Rotation};

use super::context::Region;
use crate::entity::Player;

/// A right click on a block.
#[derive(Clone, Copy, Debug)]
pub struct Click {
    /// The block.
    pub block: BlockPos,
    /// Which of its faces.
    pub face: Direction,
    /// The point that was hit, from 0 to 1 along each axis of the block.
    pub cursor: [f32; 3],
    /// Where the player looks.
    pub rotation: Rotation,
    /// Whether the player sneaks.
    pub sneaking: bool,
}

/// The behaviour of a family of blocks. Each method that has a default does nothing by default.
///
/// Hooks run on several threads at once, each with a part of the region. So a hook stays within
/// [`HOOK_REACH`](super::HOOK_REACH) of its block and raises no event, unless
/// [`needs_whole_region`](Self::needs_whole_region) says yes. The neighbour updates that it starts may
/// run any distance. They end within the tick, though not always before the hook returns.
#[allow(unused_variables, reason = "the defaults ignore their arguments")]
pub trait BlockBehaviour: Any + Send + Sync {
    /// The state that the block takes when `click` places it at `at`, if it can go there.
    fn state_for_placement(
        &self,
        region: &Region<'_>,
        at: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState>;

    /// The side on which the other half of a door, a bed or the like belongs, and its state.
    fn other_half(&self, state: BlockState) -> Option<(Direction, BlockState)> {
        None
    }

    /// A player has placed the block.
    fn placed(&self, region: &mut Region<'_>, at: BlockPos, player: &mut Player) {}

    /// Acts on a right click, and says whether the block has a use.
    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        false
    }

    /// Whether a right click acts on both halves of the block.
    fn is_used_whole(&self) -> bool {
        false
    }

    /// The block on this side of it has changed. A block that was just placed gets `None`.
    fn neighbour_changed(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        state: BlockState,
        side: Option<Direction>,
    ) {
    }

    /// A tick that was asked for with [`Region::schedule_tick`] is due.
    fn scheduled_tick(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) {}

    /// Whether this state gets [`random_tick`](Self::random_tick). It is asked once, at start-up.
    fn has_random_ticks(&self, state: BlockState) -> bool {
        false
    }

    fn random_tick(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) {}

    /// The tick of a furnace, a hopper or the like. It comes in the tick after the block entity has
    /// changed, loaded or been [woken](Region::wake_block_entity), and returns whether the block wants
    /// the next tick too. So one that is idle costs nothing.
    fn block_entity_tick(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) -> bool {
        false
    }

    /// Whether a hook may now reach further than usual, hurt a player, or raise an event that somebody
    /// [listens for](Region::listens_for). The hooks then wait for the region's own thread. A player's
    /// click waits anyway while somebody listens for an event about blocks or containers.
    fn needs_whole_region(&self, region: &Region<'_>) -> bool {
        false
    }

    /// The block is about to give way to another kind, whatever the cause. Any other block can bring
    /// that about, so this hook can never ask for the whole region.
    fn removed(&self, region: &mut Region<'_>, at: BlockPos, state: BlockState) {}
}

/// The behaviour of every block.
pub struct BlockTable {
    by_block: Vec<Arc<dyn BlockBehaviour>>,
    /// For each state, whether it gets random ticks.
    random_ticks: Vec<bool>,
}

impl BlockTable {
    pub(super) fn new(plain: Arc<dyn BlockBehaviour>) -> Self {
        Self {
            by_block: vec![plain; Block::all().count()],
            random_ticks: vec![false; BlockState::COUNT],
        }
    }

    /// Gives these blocks a behaviour, in the place of the one that they had.
    pub fn set(&mut self, blocks: impl IntoIterator<Item = Block>, behaviour: impl BlockBehaviour) {
        let behaviour: Arc<dyn BlockBehaviour> = Arc::new(behaviour);
        for block in blocks {
            self.by_block[block.id() as usize] = behaviour.clone();
            for state in block.states() {
                self.random_ticks[usize::from(state.id())] = behaviour.has_random_ticks(state);
            }
        }
    }

    pub fn of(&self, block: Block) -> &dyn BlockBehaviour {
        &*self.by_block[block.id() as usize]
    }

    /// The block's behaviour, if it is of the family `T`.
    pub fn family<T: BlockBehaviour>(&self, block: Block) -> Option<&T> {
        (self.of(block) as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn has_random_ticks(&self, state: BlockState) -> bool {
        self.random_ticks[usize::from(state.id())]
    }
}
