//! Whether a straight line leads from an eye to some part of a block or a body.

use terrane_data::{BlockPos, CollisionBox, Vec3};

use super::Blocks;
use super::shapes::any_screen;

/// Lines aim this far inside the target's edges, so that they miss the blocks beside it.
const INSET: f64 = 0.005;
/// A line ends this far inside the target, so that it must pass what lies flush against that.
const DEPTH: f64 = 1e-4;
/// Blocks grow by this much, so that no line passes between two that share only an edge.
const SEAM: f64 = 1e-7;

/// Tries the line along `gaze`, which finds a target through any slit, and then the lines to the
/// target's middle, faces, edges and corners.
pub fn sees(blocks: &impl Blocks, eye: Vec3, gaze: Vec3, target: CollisionBox) -> bool {
    let target = target.moved(-eye);
    let reaches = |way: Vec3| match target.entered_at(Vec3::ZERO, way) {
        Some(0.0) => true,
        Some(share) => is_open(blocks, eye, way * (share + DEPTH / way.length()), target),
        None => false,
    };
    let CollisionBox { min, max } = target.grown(-INSET, -INSET);
    let [xs, ys, zs] = [0, 1, 2].map(|it| [(min[it] + max[it]) / 2.0, min[it], max[it]]);
    let beyond = target.distance_to(Vec3::ZERO) + 2.0;
    reaches(gaze * beyond)
        || xs.iter().any(|&x| ys.iter().any(|&y| zs.iter().any(|&z| reaches(Vec3::new(x, y, z)))))
}

/// Walks the blocks along `way`, from the first. What the eye is inside hides nothing, and nor does
/// the target itself, whose box is relative to the eye.
fn is_open(blocks: &impl Blocks, eye: Vec3, way: Vec3, target: CollisionBox) -> bool {
    let own = target.grown(DEPTH, DEPTH);
    let from = [eye.x, eye.y, eye.z];
    let along = [way.x, way.y, way.z];
    let mut block = from.map(BlockPos::floor);
    loop {
        let at = BlockPos::new(block[0], block[1], block[2]);
        let is_crossed = |screen: CollisionBox| {
            let screen = screen.moved(at.corner() - eye).grown(SEAM, SEAM);
            screen.entered_at(Vec3::ZERO, way).is_some_and(|share| share > 0.0)
                && own.including(screen) != own
        };
        if blocks.all(at, |state| any_screen(state, is_crossed)) {
            return false;
        }
        // The share of the way at which the line leaves this block, along each axis.
        let exits = [0, 1, 2].map(|axis| {
            let side = f64::from(block[axis]) + f64::from(along[axis] > 0.0);
            if along[axis] == 0.0 { f64::INFINITY } else { (side - from[axis]) / along[axis] }
        });
        let axis = (0..3).fold(0, |first, it| if exits[it] < exits[first] { it } else { first });
        if exits[axis] >= 1.0 {
            return true;
        }
        block[axis] += if along[axis] > 0.0 { 1 } else { -1 };
    }
}
