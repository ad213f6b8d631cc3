//! Plants that are two blocks high.

use terrane_data::properties::{TALL_HALF, TallHalf};
use terrane_data::{Block, BlockPos, BlockState, Direction};
use terrane_world::{BlockBehaviour, Click, Region, Registries};

use super::plain::{Front, oriented};

struct TallPlant;

pub(super) fn register(registries: &mut Registries) {
    let tall = Block::all().filter(|block| block.default_state().value(TALL_HALF).is_some());
    registries.blocks.set(tall, TallPlant);
}

impl BlockBehaviour for TallPlant {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, Front::ToPlayer, click)
    }

    fn other_half(&self, state: BlockState) -> Option<(Direction, BlockState)> {
        other_tall_half(state)
    }
}

pub(super) fn other_tall_half(state: BlockState) -> Option<(Direction, BlockState)> {
    Some(match state.value(TALL_HALF)? {
        TallHalf::Lower => (Direction::Up, state.set(TALL_HALF, TallHalf::Upper)),
        TallHalf::Upper => (Direction::Down, state.set(TALL_HALF, TallHalf::Lower)),
    })
}
