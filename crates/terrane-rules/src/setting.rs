//! Setting blocks. Every change of a block goes through here, but for edits in bulk.

use terrane_data::{BlockPos, BlockState};
use terrane_world::{PlaceError, Region};

use crate::cause::Cause;

/// Sets the block at `at` and returns what was there. What another kind of block held is gone.
pub fn set_block(
    region: &mut Region<'_>,
    at: BlockPos,
    state: BlockState,
    cause: Cause,
) -> Result<BlockState, PlaceError> {
    let before = replace(region, at, state)?;
    if before != state && cause.updates_neighbours() {
        region.update_neighbours(at);
    }
    Ok(before)
}

/// Sets blocks that belong together, such as the halves of a door. No neighbour hears of one before
/// all are set, and with an error none is.
pub fn set_blocks(
    region: &mut Region<'_>,
    blocks: &[(BlockPos, BlockState)],
    cause: Cause,
) -> Result<(), PlaceError> {
    for &(at, _) in blocks {
        region.block(at)?;
    }
    for &(at, state) in blocks {
        replace(region, at, state)?;
    }
    if cause.updates_neighbours() {
        for &(at, _) in blocks {
            region.update_neighbours(at);
        }
    }
    Ok(())
}

fn replace(
    region: &mut Region<'_>,
    at: BlockPos,
    state: BlockState,
) -> Result<BlockState, PlaceError> {
    let before = region.block(at)?;
    if before != state && before.block() != state.block() {
        region.block_entities(at).set(at, None);
        region.registries.blocks.of(before.block()).removed(region, at, before);
    }
    region.write_block(at, state)
}
