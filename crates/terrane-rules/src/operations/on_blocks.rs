//! What can be done to the blocks of one chunk.

use terrane_data::{BlockPos, BlockState, ChunkPos};
use terrane_world::{PlaceError, Region};

use super::error::OperationError;
use crate::building::harvest_block;
use crate::cause::Cause;
use crate::predicates::BlockPredicate;
use crate::setting::set_block;

#[derive(Clone, Debug)]
pub enum BlockOperation {
    Fill(Fill),
}

/// A box of blocks, corners included, and what to put there.
#[derive(Clone, Debug)]
pub struct Fill {
    pub min: BlockPos,
    pub max: BlockPos,
    pub block: BlockState,
    pub mode: FillMode,
    /// Only the blocks that it matches are changed.
    pub filter: Option<BlockPredicate>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FillMode {
    Replace,
    /// Breaking a block counts as a change, even if the same one takes its place.
    Destroy,
    /// Only where there is air.
    Keep,
    /// Only the faces of the box.
    Outline,
    /// The faces, with air inside.
    Hollow,
}

impl BlockOperation {
    /// Does the part that lies in one chunk, and counts the blocks that have changed.
    pub fn apply(
        &self,
        region: &mut Region<'_>,
        chunk: ChunkPos,
        cause: Cause,
    ) -> Result<usize, OperationError> {
        let Self::Fill(fill) = self;
        let (first, last) = (chunk.block(0, 0, 0), chunk.block(15, 0, 15));
        let mut changed = 0;
        for y in fill.min.y..=fill.max.y {
            for z in fill.min.z.max(first.z)..=fill.max.z.min(last.z) {
                for x in fill.min.x.max(first.x)..=fill.max.x.min(last.x) {
                    changed += usize::from(fill.apply_at(region, BlockPos::new(x, y, z), cause)?);
                }
            }
        }
        Ok(changed)
    }
}

impl Fill {
    fn apply_at(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        cause: Cause,
    ) -> Result<bool, PlaceError> {
        let before = region.block(at)?;
        let is_face =
            [self.min, self.max].iter().any(|end| at.x == end.x || at.y == end.y || at.z == end.z);
        let block = match self.mode {
            _ if self.filter.as_ref().is_some_and(|filter| !filter.matches(before)) => {
                return Ok(false);
            }
            FillMode::Keep if !before.is_air() => return Ok(false),
            FillMode::Outline if !is_face => return Ok(false),
            FillMode::Hollow if !is_face => BlockState::AIR,
            _ => self.block,
        };
        let breaks = self.mode == FillMode::Destroy && !before.is_air();
        if breaks {
            harvest_block(region, at, None, cause)?;
        }
        set_block(region, at, block, cause)?;
        Ok(block != before || breaks)
    }
}
