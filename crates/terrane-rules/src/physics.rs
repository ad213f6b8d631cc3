//! How mobs walk, fall, float and slide.

use terrane_data::entity_options::NO_GRAVITY;
use terrane_data::{BlockPos, BlockState, Collision, Rotation, Vec3};
use terrane_world::{EntityState, Heading, Pose, Surroundings};

// The game's own figures, in blocks and ticks.
pub(crate) const GRAVITY: f64 = 0.08;
pub(crate) const DRAG: f64 = 0.98;
const JUMP: f64 = 0.42;
/// What is left of a body's speed across, on the ground and in the air.
const FRICTION: (f64, f64) = (0.546, 0.91);
/// How fast a mob rises while it is under water.
const FLOAT: f64 = 0.05;
/// Anything slower has stopped.
const STILL: f64 = 0.003;

/// The upward speed to give a creature for it to rise this far in its next tick.
pub(crate) const fn launch_speed(rise: f64) -> f64 {
    rise / DRAG + GRAVITY
}

/// How far a creature has fallen, if it began at rest and now has this upward speed.
pub(crate) fn distance_fallen(rise: f64) -> f32 {
    let speeds = std::iter::successors(Some(0.0), |speed| Some((speed - GRAVITY) * DRAG));
    -speeds.take(200).take_while(|&speed| speed >= rise).sum::<f64>() as f32
}

/// A creature's pose and speed after one tick.
#[inline]
pub(crate) fn walk_one_tick(
    entity: &EntityState,
    heading: Option<Heading>,
    around: &Surroundings<'_>,
) -> (Pose, Vec3) {
    let (Pose { position: at, on_ground, .. }, height) = (entity.pose, entity.entity_type.height());
    let block_at = |y: f64| {
        around.block(BlockPos::new(
            BlockPos::floor(at.x),
            BlockPos::floor(y),
            BlockPos::floor(at.z),
        ))
    };
    let is_wet = |y: f64| block_at(y).is_some_and(BlockState::has_fluid);
    let submerged = is_wet(at.y + height * 0.5);
    if heading.is_none() && !submerged && is_at_rest(entity, around) {
        return (entity.pose, Vec3::ZERO);
    }
    let (swimming, rise) = (submerged || (!on_ground && is_wet(at.y)), entity.velocity.y);
    let rise = match (submerged, swimming) {
        (true, _) => FLOAT.max(rise - GRAVITY),
        (_, true) if is_wet(at.y + height * 0.25) => 0_f64.max(rise - GRAVITY),
        _ => (rise - GRAVITY) * DRAG,
    };
    let [stride_x, stride_z] = heading.map_or([0.0; 2], |heading| heading.stride.map(f64::from));
    let (mut pose, mut velocity, is_blocked) =
        travel(entity, Vec3::new(stride_x, rise, stride_z), around);
    if let Some(heading) = heading {
        pose.rotation = Rotation::new(heading.yaw, 0.0);
        if is_blocked && (pose.on_ground || swimming) {
            velocity.y = launch_speed(JUMP);
        }
    }
    (pose, velocity)
}

/// The same for a dropped item, which falls half as fast.
pub(crate) fn tumble(item: &EntityState, around: &Surroundings<'_>) -> (Pose, Vec3) {
    if item.options.is(&NO_GRAVITY) {
        return drift(item, around);
    }
    let is_wet = around.block_at(item.pose.position + Vec3::new(0.0, 0.1, 0.0)).has_fluid();
    if !is_wet && is_at_rest(item, around) {
        return (item.pose, Vec3::ZERO);
    }
    let rise = if is_wet { FLOAT } else { (item.velocity.y - GRAVITY / 2.0) * DRAG };
    let (pose, velocity, _) = travel(item, Vec3::new(0.0, rise, 0.0), around);
    (pose, velocity)
}

/// The same for what has no gravity.
pub(crate) fn drift(entity: &EntityState, around: &Surroundings<'_>) -> (Pose, Vec3) {
    if entity.velocity == Vec3::ZERO {
        return (entity.pose, Vec3::ZERO);
    }
    let rise = if entity.velocity.y.abs() > STILL { entity.velocity.y * FRICTION.1 } else { 0.0 };
    let (pose, velocity, _) = travel(entity, Vec3::new(0.0, rise, 0.0), around);
    (pose, velocity)
}

/// Most mobs are standing still on a whole block.
#[inline]
fn is_at_rest(entity: &EntityState, around: &Surroundings<'_>) -> bool {
    let Pose { position: Vec3 { x, y, z }, on_ground, .. } = entity.pose;
    let ground = || {
        around.block(BlockPos::new(BlockPos::floor(x), BlockPos::floor(y) - 1, BlockPos::floor(z)))
    };
    on_ground
        && entity.velocity == Vec3::ZERO
        && f64::from(BlockPos::floor(y)) == y
        && ground().is_some_and(|state| state.collision() == Collision::Full)
}

/// Moves by `own` and by its speed across. Also says whether it has run into a wall.
#[inline]
fn travel(entity: &EntityState, own: Vec3, around: &Surroundings<'_>) -> (Pose, Vec3, bool) {
    let (at, wanted, mut body) =
        (entity.pose.position, own + entity.velocity.level(), entity.body());
    let rose = around.slide::<1>(&mut body, wanted.y);
    let (east, south) =
        (around.slide::<0>(&mut body, wanted.x), around.slide::<2>(&mut body, wanted.z));

    let on_ground = wanted.y < 0.0 && rose != wanted.y;
    let friction = if on_ground { FRICTION.0 } else { FRICTION.1 };
    let slowed = |speed: f64, is_free: bool| {
        if is_free && speed.abs() > STILL { speed * friction } else { 0.0 }
    };
    let velocity = Vec3 {
        x: slowed(entity.velocity.x, east == wanted.x),
        y: if rose == wanted.y { rose } else { 0.0 },
        z: slowed(entity.velocity.z, south == wanted.z),
    };
    // Rounding takes off the error that landing leaves, so that a mob at rest is exactly at rest.
    let y = if on_ground {
        f64::from(BlockPos::floor(body.min[1] * 1024.0 + 0.5)) / 1024.0
    } else {
        body.min[1]
    };
    // What is not loaded does not stop a body that already leans into it.
    let position =
        Some(Vec3::new(at.x + east, y, at.z + south)).filter(|&to| around.admits(at, to));
    let pose = Pose { position: position.unwrap_or(at), on_ground, ..entity.pose };
    (pose, velocity, (east, south) != (wanted.x, wanted.z))
}
