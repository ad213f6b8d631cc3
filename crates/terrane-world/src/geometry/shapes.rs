//! The parts of a block that surely stop a player's body, and those that surely hide what is behind.
//!
//! For most blocks both are the collision boxes. The exceptions are here.

use std::sync::LazyLock;

use terrane_data::properties::{IN_WALL, WallSide, wall_side};
use terrane_data::{BlockState, Collision, CollisionBox, Direction};

const CUBE: CollisionBox = CollisionBox { min: [0.0; 3], max: [1.0; 3] };

/// How a state that is neither empty nor a cube differs from its collision boxes.
#[derive(Clone, Copy)]
enum Quirk {
    None,
    /// Scaffolding bears a body from above, but a body passes through it in every direction.
    Passable,
    /// Bamboo and dripstone stand up to this far from the middle, by their position. The game's data
    /// has them at the least x and z.
    Shifted(f32),
    /// Fences, walls and gates stop a body up to 1.5 blocks, but are only this high to the eye.
    Low(f32),
}

static QUIRKS: LazyLock<Vec<Quirk>> =
    LazyLock::new(|| (0..).map_while(BlockState::from_id).map(find_quirk).collect());

/// Whether `test` holds for a box that stops a body. Boxes are relative to the block's corner.
///
/// For a shifted block the box is what all its placements share. A thin stalk gives a box whose
/// least side lies beyond its greatest: a body overlaps that only if it overlaps every placement.
#[inline]
pub(super) fn any_obstacle(state: BlockState, test: impl Fn(CollisionBox) -> bool) -> bool {
    match state.collision() {
        Collision::Empty => false,
        Collision::Full => test(CUBE),
        Collision::Other => {
            let shift = match QUIRKS[usize::from(state.id())] {
                Quirk::Passable => return false,
                Quirk::Shifted(most) => 2.0 * f64::from(most),
                Quirk::None | Quirk::Low(_) => 0.0,
            };
            state.collision_boxes().iter().any(|&CollisionBox { min: [x, y, z], max }| {
                test(CollisionBox { min: [x + shift, y, z + shift], max })
            })
        }
    }
}

/// Whether `test` holds for a box that a player cannot point through.
pub(super) fn any_screen(state: BlockState, test: impl Fn(CollisionBox) -> bool) -> bool {
    if state.collision() != Collision::Other {
        return any_obstacle(state, test);
    }
    let top = match QUIRKS[usize::from(state.id())] {
        Quirk::Passable | Quirk::Shifted(_) => return false,
        Quirk::Low(top) => f64::from(top),
        Quirk::None => 1.0,
    };
    state.collision_boxes().iter().any(|&CollisionBox { min, max: [x, y, z] }| {
        test(CollisionBox { min, max: [x, y.min(top), z] })
    })
}

fn find_quirk(state: BlockState) -> Quirk {
    if state.collision() != Collision::Other {
        return Quirk::None;
    }
    match state.block().name() {
        "scaffolding" => Quirk::Passable,
        "bamboo" => Quirk::Shifted(0.25),
        "pointed_dripstone" => Quirk::Shifted(0.125),
        _ if state.is(IN_WALL) => Quirk::Low(0.8125),
        _ if Direction::HORIZONTAL
            .into_iter()
            .any(|side| state.value(wall_side(side)) == Some(WallSide::Low)) =>
        {
            Quirk::Low(0.875)
        }
        _ => Quirk::None,
    }
}
