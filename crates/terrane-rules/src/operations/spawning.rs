//! Making entities.

use terrane_data::{EntityType, ItemStack, Uuid, Vec3};
use terrane_world::{Entity, EntityMut, MobSpec, Region};

use super::error::{OperationError, check_place, check_stack, check_velocity};
use crate::items::{SPILLED_DELAY_TICKS, check_ground, drop_stack};
use crate::riding::{MAX_RIDERS, MAX_STACKED, get_on};

/// Whether entities of this type can be made by [`summon`].
pub fn can_be_summoned(kind: EntityType) -> bool {
    kind.is_mob() || kind.is_fixture() || kind == EntityType::MANNEQUIN
}

/// The checks of [`summon`] that need no region.
pub fn check_mob(spec: &MobSpec) -> Result<(), OperationError> {
    check_with_riders(spec, 0)
}

/// Makes a creature or a fixture in this region, with those who ride on it.
pub fn summon<'r>(
    region: &'r mut Region<'_>,
    spec: MobSpec,
) -> Result<&'r mut Entity, OperationError> {
    check_mob(&spec)?;
    let chunk = spec.pose.position.chunk();
    region.check_chunk(chunk)?;
    let uuid = add_with_riders(region, spec, None);
    let cell = region.cell_at_mut(chunk).expect("the chunk has been checked");
    let place = cell.find(uuid).expect("it has just been added");
    Ok(cell.entities.get_mut(place.key).expect("no step has it"))
}

fn check_with_riders(spec: &MobSpec, depth: usize) -> Result<(), OperationError> {
    if !can_be_summoned(spec.kind) {
        return Err(OperationError::NotAMob(spec.kind));
    }
    if spec.health.is_nan() || spec.health <= 0.0 {
        return Err(OperationError::NoHealth);
    }
    if depth > MAX_STACKED || spec.riders.len() > MAX_RIDERS {
        return Err(OperationError::TooManyRiders);
    }
    if depth > 0 && spec.kind.hangs() {
        return Err(OperationError::CannotRide);
    }
    check_velocity(spec.velocity)?;
    check_place(spec.pose.position, Some(spec.pose.rotation))?;
    spec.riders.iter().try_for_each(|rider| check_with_riders(rider, depth + 1))
}

fn add_with_riders(region: &mut Region<'_>, mut spec: MobSpec, vehicle: Option<Uuid>) -> Uuid {
    let riders = std::mem::take(&mut spec.riders);
    let position = spec.pose.position;
    let entity = region.add_entity(spec.into()).expect("the chunk has been checked");
    let uuid = entity.uuid;
    if let Some(vehicle) = vehicle {
        get_on(EntityMut::Other(entity), vehicle);
    }
    for mut rider in riders {
        rider.pose.position = position;
        add_with_riders(region, rider, Some(uuid));
    }
    uuid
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
