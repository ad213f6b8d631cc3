//! Blocks that do nothing once they are placed, and the way that any block points when it is.

use terrane_data::properties::{
    AXIS, Axis, FACING, HALF, HANGING, Half, MOUNT, Mount, PERSISTENT, ROTATION, SLAB_TYPE,
    SlabType,
};
use terrane_data::{Block, BlockPos, BlockState, Direction, Item};
use terrane_world::{BlockBehaviour, Click, Region, Registries};

use super::families::{ending_with, named, tagged};

#[derive(Default)]
pub struct Plain(Front);

/// Which way a block points when it is placed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Front {
    #[default]
    ToPlayer,
    /// As `ToPlayer`, but its turn is counted from its back.
    Head,
    /// The compass direction in which the player looks.
    Ahead,
    /// To the right of that.
    Across,
    /// The way that the player looks, up and down too.
    Gaze,
    /// Out of the face that was clicked.
    OutOfFace,
    /// The same, and it goes on a wall only.
    OutOfWall,
    /// Along the wall that it hangs on.
    AlongWall,
    /// Out of a wall, and otherwise to the player.
    Trapdoor,
    /// Into a wall, and otherwise down.
    Hopper,
}

pub(super) fn register(registries: &mut Registries) {
    let blocks = &mut registries.blocks;
    blocks.set(ending_with("_head").chain(ending_with("_skull")), Plain(Front::Head));
    blocks.set(
        tagged("campfires").chain(named(&["decorated_pot", "calibrated_sculk_sensor", "bell"])),
        Plain(Front::Ahead),
    );
    blocks.set(tagged("anvil"), Plain(Front::Across));
    blocks.set(named(&["observer"]), Plain(Front::Gaze));
    blocks.set(named(&["hopper"]), Plain(Front::Hopper));
    let spikes =
        ending_with("_rod").chain(ending_with("amethyst_bud")).chain(named(&["amethyst_cluster"]));
    blocks.set(spikes, Plain(Front::OutOfFace));
    let on_walls =
        Item::all().filter_map(Item::wall_block).chain(named(&["ladder", "tripwire_hook"]));
    blocks.set(on_walls, Plain(Front::OutOfWall));
}

impl BlockBehaviour for Plain {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, self.0, click)
    }
}

/// The state of a block that points as `front` says, and takes the half of its place that was clicked.
pub(super) fn oriented(block: Block, front: Front, click: Click) -> Option<BlockState> {
    let face = click.face;
    let is_on_wall = face.axis() != Axis::Y;
    if matches!(front, Front::OutOfWall | Front::AlongWall) && !is_on_wall {
        return None;
    }
    let is_in_upper_half = face == Direction::Down || (is_on_wall && click.cursor[1] > 0.5);
    let mount = match face {
        Direction::Up => Mount::Floor,
        Direction::Down => Mount::Ceiling,
        _ => Mount::Wall,
    };
    let yaw = click.rotation.yaw + if front == Front::Head { 0.0 } else { 180.0 };
    let state = block.default_state();
    let state = state
        .set(FACING, facing(state, front, click))
        .set(AXIS, face.axis())
        .set(HALF, if is_in_upper_half { Half::Top } else { Half::Bottom })
        .set(SLAB_TYPE, if is_in_upper_half { SlabType::Top } else { SlabType::Bottom })
        .set(MOUNT, mount)
        .set(ROTATION, ((yaw / 22.5).round() as i32 & 15) as u8)
        .set(HANGING, face == Direction::Down)
        .set(PERSISTENT, true);
    Some(state)
}

fn facing(state: BlockState, front: Front, Click { face, rotation, .. }: Click) -> Direction {
    let is_on_wall = face.axis() != Axis::Y;
    let ahead = rotation.facing();
    let gaze = match rotation.pitch {
        _ if !state.accepts(FACING, Direction::Up) => ahead,
        ..-45.0 => Direction::Up,
        45.0.. => Direction::Down,
        _ => ahead,
    };
    if state.value(MOUNT).is_some() {
        return if is_on_wall { face } else { ahead };
    }
    match front {
        Front::OutOfFace | Front::OutOfWall => face,
        Front::AlongWall => face.clockwise(),
        Front::Trapdoor if is_on_wall => face,
        Front::Hopper if is_on_wall => face.opposite(),
        Front::Hopper => Direction::Down,
        Front::Ahead => ahead,
        Front::Across => ahead.clockwise(),
        Front::Gaze => gaze,
        Front::ToPlayer | Front::Head | Front::Trapdoor => gaze.opposite(),
    }
}
