//! Reading and writing signs, whether or not they are waxed.

use std::sync::Arc;

use terrane_data::BlockPos;
use terrane_world::{BlockEntity, Region};

use super::error::OperationError;
use crate::blocks::{MAX_SIGNS_PER_CHUNK, Sign, is_sign};

pub fn read_sign(region: &Region<'_>, at: BlockPos) -> Result<Sign, OperationError> {
    if !is_sign(region.registries, region.block(at)?) {
        return Err(OperationError::NoSign(at));
    }
    Ok(region.block_entity(at).and_then(BlockEntity::data).cloned().unwrap_or_default())
}

pub fn write_sign(region: &mut Region<'_>, at: BlockPos, sign: Sign) -> Result<(), OperationError> {
    read_sign(region, at)?;
    let is_new = region.block_entity(at).is_none_or(|held| held.data.is_none());
    if is_new && region.block_entities(at).with_data_in(at.chunk()) >= MAX_SIGNS_PER_CHUNK {
        return Err(OperationError::TooManySigns(MAX_SIGNS_PER_CHUNK));
    }
    region.block_entities(at).edit(at, |held| held.data = Some(Arc::new(sign)));
    Ok(())
}
