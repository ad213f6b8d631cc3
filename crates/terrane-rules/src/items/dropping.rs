//! Putting items on the ground.

use fastrand::Rng;
use terrane_data::{BlockPos, EntityType, ItemStack, Vec3};
use terrane_world::{DroppedItem, EntityKind, EntityState, Pose, Region, chunks_of};

pub(crate) const SPILLED_DELAY_TICKS: u8 = 10;

/// Drops items as a broken block does.
pub fn spill(region: &mut Region<'_>, stack: ItemStack, from: BlockPos) {
    let mut random = Rng::with_seed((from.x ^ from.z << 8) as u64 ^ stack.item.id() as u64);
    let velocity = Vec3::new(random.f64() * 0.1 - 0.05, 0.2, random.f64() * 0.1 - 0.05);
    drop_stack(region, stack, from.center(), velocity, SPILLED_DELAY_TICKS);
}

pub(crate) fn drop_stack(
    region: &mut Region<'_>,
    stack: ItemStack,
    at: Vec3,
    velocity: Vec3,
    delay_ticks: u8,
) {
    let item = DroppedItem { stack: Some(stack), age_ticks: 0, delay_ticks };
    let state = EntityState::new(EntityType::ITEM, Pose::at(at), EntityKind::Item(Box::new(item)));
    add_loose_thing(region, EntityState { velocity, ..state });
}

/// Makes a dropped item or a projectile. It cannot fail, so that no item is lost: a place that the
/// region does not have, or cannot save, gives way to the nearest chunk that it can.
pub(crate) fn add_loose_thing(region: &mut Region<'_>, mut state: EntityState) {
    let wanted = state.pose.position;
    if region.check_chunk(wanted.chunk()).is_err() {
        let chunks = region.cell_positions().into_iter().flat_map(chunks_of);
        let nearest =
            chunks.min_by_key(|&it| (region.check_chunk(it).is_err(), it.distance(wanted.chunk())));
        let nearest = nearest.expect("a region has a cell");
        state.pose.position = Vec3 { y: wanted.y, ..nearest.block(8, 0, 8).center() };
    }
    region.add_entity(state).expect("the region has its chunk");
}
