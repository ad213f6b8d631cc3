//! Copying, filling and pasting the blocks of one chunk, with what they hold. No other block hears of it,
//! not even the other half of a chest, so a copy of any box can be put back as it was.

use terrane_data::{Block, BlockPos, BlockState, ChunkPos};
use terrane_world::{BlockBox, BlockEntity, BlockVolume, Region};

use super::error::OperationError;
use crate::blocks::MAX_SIGNS_PER_CHUNK;
use crate::items::check_chunk;

/// What to do with a box that lies within one chunk.
pub enum ChunkEdit {
    Copy(BlockBox),
    /// If `only` names any blocks, all others stay.
    Fill {
        area: BlockBox,
        block: BlockState,
        only: Vec<Block>,
    },
    Paste(BlockVolume),
}

impl ChunkEdit {
    pub fn chunk(&self) -> ChunkPos {
        self.area().min.chunk()
    }

    pub fn area(&self) -> BlockBox {
        match self {
            Self::Copy(area) | Self::Fill { area, .. } => *area,
            Self::Paste(volume) => volume.area,
        }
    }

    /// Gives the copy, or else the blocks that it has changed, as they were. With an error nothing has changed.
    pub fn apply(self, region: &mut Region<'_>) -> Result<BlockVolume, OperationError> {
        let area = self.area();
        region.block(area.min)?;
        region.block(area.max)?;
        let mut before = BlockVolume::empty(area);
        let held = &region.block_entities(area.min);
        before.held.extend(
            held.iter().filter(|(at, _)| area.contains(*at)).map(|(at, held)| (at, held.clone())),
        );
        match self {
            Self::Copy(_) => {
                for (at, slot) in area.positions().zip(&mut before.blocks) {
                    *slot = Some(region.block(at)?);
                }
            }
            Self::Fill { block, only, .. } => {
                let is_chosen = |now: BlockState| only.is_empty() || only.contains(&now.block());
                replace(region, &mut before, |_, now| is_chosen(now).then_some(block))?;
            }
            Self::Paste(volume) => {
                check_room(region, &before, &volume)?;
                replace(region, &mut before, |index, _| volume.blocks[index])?;
                for (at, held) in volume.held {
                    before.blocks[area.index_of(at)].get_or_insert(region.block(at)?);
                    region.block_entities(at).set(at, Some(held));
                }
            }
        }
        Ok(before)
    }
}

/// `before` comes with all that the blocks hold, and is left with only what has been replaced.
fn replace(
    region: &mut Region<'_>,
    before: &mut BlockVolume,
    wanted: impl Fn(usize, BlockState) -> Option<BlockState>,
) -> Result<(), OperationError> {
    let BlockVolume { area, blocks, held } = before;
    // A block that stays the same is emptied too, so it has changed.
    held.retain(|&(at, _)| {
        let now = region.block_or_air(at);
        let is_replaced = wanted(area.index_of(at), now).is_some();
        if is_replaced {
            blocks[area.index_of(at)] = Some(now);
            region.block_entities(at).set(at, None);
        }
        is_replaced
    });
    region.write_box(*area, |index, now| {
        let state = wanted(index, now).unwrap_or(now);
        if state != now {
            blocks[index] = Some(now);
        }
        state
    })?;
    Ok(())
}

fn check_room(
    region: &mut Region<'_>,
    before: &BlockVolume,
    new: &BlockVolume,
) -> Result<(), OperationError> {
    let replaced =
        || before.held.iter().filter(|(at, _)| new.blocks[new.area.index_of(*at)].is_some());
    let size = |(_, held): &(BlockPos, BlockEntity)| held.size();
    let has_data = |(_, held): &&(BlockPos, BlockEntity)| held.has_shown_data();
    let grown = new.held.iter().map(size).sum::<usize>().saturating_sub(replaced().map(size).sum());
    let at = new.area.min;
    check_chunk(region, at, grown).map_err(OperationError::TooLarge)?;
    let more_signs = new
        .held
        .iter()
        .filter(has_data)
        .count()
        .saturating_sub(replaced().filter(has_data).count());
    if more_signs > 0
        && region.block_entities(at).with_data_in(at.chunk()) + more_signs > MAX_SIGNS_PER_CHUNK
    {
        return Err(OperationError::TooManySigns(MAX_SIGNS_PER_CHUNK));
    }
    Ok(())
}
