//! Making entities.

use terrane_data::{ItemStack, Vec3};
use terrane_world::{Entity, MobSpec, Region};

use super::error::{OperationError, check_place, check_stack};
use crate::items::{SPILLED_DELAY_TICKS, check_ground, drop_stack};

/// The checks of [`summon`] that need no region.
pub fn check_mob(spec: &MobSpec) -> Result<(), OperationError> {
    if !spec.kind.is_mob() {
        return Err(OperationError::NotAMob(spec.kind));
    }
    if spec.health.is_nan() || spec.health <= 0.0 {
        return Err(OperationError::NoHealth);
    }
    check_place(spec.pose.position, Some(spec.pose.rotation))
}

/// Makes a creature in this region.
pub fn summon<'r>(
    region: &'r mut Region<'_>,
    spec: MobSpec,
) -> Result<&'r mut Entity, OperationError> {
    check_mob(&spec)?;
    let chunk = spec.pose.position.chunk();
    region.check_chunk(chunk)?;
    Ok(region.add_entity(spec.into()).expect("the chunk has been checked"))
}

/// Puts a stack on the ground in this region.
pub fn drop_item(
    region: &mut Region<'_>,
    at: Vec3,
    stack: ItemStack,
) -> Result<(), OperationError> {
    check_place(at, None)?;
    check_stack(&stack, stack.max_stack_size())?;
    region.check_chunk(at.chunk())?;
    check_ground(region, at.block(), stack.components.size())
        .map_err(OperationError::GroundIsFull)?;
    drop_stack(region, stack, at, Vec3::ZERO, SPILLED_DELAY_TICKS);
    Ok(())
}
