//! A short cut through the physics, for a creature that stands or walks on open, level ground.
//!
//! Reading blocks is most of what a mob costs. One that has found its ground clear reads none until it
//! reaches other blocks, or the terrain changes. A debug build checks each result against the long way.

use terrane_data::{BlockPos, BlockState, Collision, Rotation, Vec3};
use terrane_world::{EntityState, Heading, Pose, Surroundings, is_in_world};

use crate::physics::walk_one_tick;

/// Blocks that a body only touches count too, so that rounding decides nothing.
const MARGIN: f64 = 1e-6;

/// The columns of blocks that a body is in, as least and greatest x and z, and the level of its feet.
#[derive(Clone, Copy, PartialEq)]
struct Patch {
    min: [i32; 2],
    max: [i32; 2],
    y: i32,
}

/// Gives what [`walk_one_tick`] does. Whatever else moves the creature must take it off the ground.
/// `found` is whether its [`Patch`] is clear, and the terrain's revision when that was found.
#[inline]
pub(super) fn step(
    found: &mut Option<(bool, u64)>,
    mob: &EntityState,
    heading: Option<Heading>,
    around: &Surroundings<'_>,
    revision: u64,
) -> (Pose, Vec3) {
    let Pose { position: at, on_ground, .. } = mob.pose;
    if !on_ground || mob.velocity != Vec3::ZERO || f64::from(BlockPos::floor(at.y)) != at.y {
        *found = None;
        return walk_one_tick(mob, heading, around);
    }
    let here = Patch::of(mob, at);
    let is_clear = match *found {
        Some((is_clear, found_at)) if found_at == revision => is_clear,
        _ => here.is_clear(mob, around),
    };
    *found = Some((is_clear, revision));
    if is_clear && let Some(pose) = stroll(mob, heading, here, around) {
        debug_assert_eq!((pose, Vec3::ZERO), walk_one_tick(mob, heading, around));
        return (pose, Vec3::ZERO);
    }
    let (pose, velocity) = walk_one_tick(mob, heading, around);
    if Patch::of(mob, pose.position) != here {
        *found = None;
    }
    (pose, velocity)
}

/// `None` if the step leaves clear ground.
#[inline]
fn stroll(
    mob: &EntityState,
    heading: Option<Heading>,
    here: Patch,
    around: &Surroundings<'_>,
) -> Option<Pose> {
    let Some(Heading { yaw, stride: [x, z] }) = heading else { return Some(mob.pose) };
    let position = mob.pose.position + Vec3::new(x.into(), 0.0, z.into());
    let both = here.including(Patch::of(mob, position));
    let is_open = (both == here || both.is_clear(mob, around)) && is_in_world(position);
    is_open.then(|| Pose { position, rotation: Rotation::new(yaw, 0.0), on_ground: true })
}

impl Patch {
    #[inline]
    fn of(mob: &EntityState, feet: Vec3) -> Self {
        let reach = mob.entity_type.width() / 2.0 + MARGIN;
        let corner = |by: f64| [BlockPos::floor(feet.x + by), BlockPos::floor(feet.z + by)];
        Self { min: corner(-reach), max: corner(reach), y: BlockPos::floor(feet.y) }
    }

    #[inline]
    fn including(self, Self { min, max, .. }: Self) -> Self {
        Self {
            min: [self.min[0].min(min[0]), self.min[1].min(min[1])],
            max: [self.max[0].max(max[0]), self.max[1].max(max[1])],
            y: self.y,
        }
    }

    /// Whether whole blocks are under all of it, and nothing solid or wet is in the body's way.
    fn is_clear(self, mob: &EntityState, around: &Surroundings<'_>) -> bool {
        let is_layer = |y: i32, wanted: fn(BlockState) -> bool| {
            (self.min[1]..self.max[1] + 1).all(|z| {
                (self.min[0]..self.max[0] + 1)
                    .all(|x| around.block(BlockPos::new(x, y, z)).is_some_and(wanted))
            })
        };
        let is_open = |it: BlockState| it.collision() == Collision::Empty && !it.has_fluid();
        is_layer(self.y - 1, |it| it.collision() == Collision::Full)
            && (0..BlockPos::floor(mob.entity_type.height()) + 1)
                .all(|up| is_layer(self.y + up, is_open))
    }
}
