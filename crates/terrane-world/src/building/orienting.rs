//! Which way a placed block points, and which half of its place it takes.

use terrane_data::properties::{Axis, PropertyValue};
use terrane_data::{Block, BlockState, Direction, Item, Rotation};

use super::{Click, flag, is_any, right_of, with};

/// These point the way the player looks. Most other blocks turn their front to the player.
const POINT_AWAY: &[&str] = &[
    "_stairs",
    "_door",
    "_bed",
    "_fence_gate",
    "campfire",
    "decorated_pot",
    "calibrated_sculk_sensor",
    "bell",
];
/// These point out of the face that was clicked.
const POINT_OUT: &[&str] = &["shulker_box", "_rod", "amethyst_bud", "amethyst_cluster"];
/// These hang on a wall and nowhere else.
const WALL_ONLY: &[&str] = &["ladder", "tripwire_hook"];

/// The state that `item` takes when placed by `click`, if it can be placed on that face.
pub(super) fn state_for(item: Item, click: Click) -> Option<BlockState> {
    let Click { face, rotation, .. } = click;
    let on_wall = face.axis() != Axis::Y;
    if let Some(block) = item.wall_block().filter(|_| on_wall) {
        let hangs_across = block.name().ends_with("_hanging_sign");
        let facing = if hangs_across { right_of(face) } else { face };
        return Some(with(block.default_state(), "facing", facing.name()));
    }
    let state = item.block()?.default_state();
    if is_any(state, WALL_ONLY) && !on_wall {
        return None;
    }
    let in_upper_half = face == Direction::Down || (on_wall && click.cursor[1] > 0.5);
    let half = if in_upper_half { "top" } else { "bottom" };
    let mount = match face {
        Direction::Up => "floor",
        Direction::Down => "ceiling",
        _ => "wall",
    };
    let properties = [
        ("facing", front(state, click).name()),
        ("axis", face.axis().name()),
        ("half", half),
        ("type", half),
        ("face", mount),
        ("rotation", &sixteenths(state, rotation).to_string()),
        ("hanging", flag(face == Direction::Down)),
        ("persistent", "true"),
    ];
    Some(properties.into_iter().fold(state, |state, (name, value)| with(state, name, value)))
}

pub(super) fn is_half_slab(state: BlockState, of: Block) -> bool {
    state.block() == of && matches!(state.get("type"), Some("top" | "bottom"))
}

pub(super) fn hits_open_side_of_slab(state: BlockState, of: Block, face: Direction) -> bool {
    let open_side = if state.get("type") == Some("top") { Direction::Down } else { Direction::Up };
    is_half_slab(state, of) && face == open_side
}

pub(super) fn double_slab(half: BlockState) -> BlockState {
    with(with(half, "type", "double"), "waterlogged", "false")
}

fn front(state: BlockState, Click { face, rotation, .. }: Click) -> Direction {
    let (on_wall, ahead) = (face.axis() != Axis::Y, rotation.facing());
    let is_mounted = state.get("face").is_some();
    let gaze = match rotation.pitch {
        _ if state.with("facing", "up").is_err() => ahead,
        ..-45.0 => Direction::Up,
        45.0.. => Direction::Down,
        _ => ahead,
    };
    match state.block().name() {
        _ if is_any(state, POINT_OUT) || is_any(state, WALL_ONLY) => face,
        _ if on_wall && (is_mounted || is_any(state, &["_trapdoor"])) => face,
        _ if is_mounted || is_any(state, POINT_AWAY) => ahead,
        _ if is_any(state, &["anvil"]) => right_of(ahead),
        "hopper" if on_wall => face.opposite(),
        "hopper" => Direction::Down,
        "observer" => gaze,
        _ => gaze.opposite(),
    }
}

/// The turn of a sign, banner or head that faces the player. A head's is counted from its back.
fn sixteenths(state: BlockState, Rotation { yaw, .. }: Rotation) -> i32 {
    let yaw = if is_any(state, &["_head", "_skull"]) { yaw } else { yaw + 180.0 };
    (yaw / 22.5).round() as i32 & 15
}
