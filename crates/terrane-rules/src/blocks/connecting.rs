//! Fences, panes and walls, which reach out to their neighbours.

use terrane_data::properties::{FACING, UP, WallSide, joins, wall_side};
use terrane_data::{Block, BlockPos, BlockState, Direction};
use terrane_world::{BlockBehaviour, Click, Region, Registries};

use super::door::is_gate;
use super::families::{ending_with, named, tagged};
use crate::cause::Cause;
use crate::setting::set_block;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    WoodenFence,
    BrickFence,
    Pane,
    Wall,
}

struct Connecting {
    kind: Kind,
    /// Full blocks that it does not attach to all the same.
    slippery: Vec<Block>,
}

pub(super) fn register(registries: &mut Registries) {
    let others = named(&["barrier", "pumpkin", "carved_pumpkin", "jack_o_lantern", "melon"]);
    let slippery: Vec<Block> =
        tagged("leaves").chain(tagged("shulker_boxes")).chain(others).collect();
    let family = |kind| Connecting { kind, slippery: slippery.clone() };
    let blocks = &mut registries.blocks;
    blocks.set(tagged("wooden_fences"), family(Kind::WoodenFence));
    blocks.set(named(&["nether_brick_fence"]), family(Kind::BrickFence));
    blocks.set(tagged("bars").chain(ending_with("_pane")), family(Kind::Pane));
    blocks.set(tagged("walls"), family(Kind::Wall));
}

pub(super) fn is_wall(registries: &Registries, state: BlockState) -> bool {
    kind_of(registries, state) == Some(Kind::Wall)
}

impl BlockBehaviour for Connecting {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        _: Click,
    ) -> Option<BlockState> {
        Some(block.default_state())
    }

    /// A neighbour that is not loaded counts as air.
    fn neighbour_changed(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        mut state: BlockState,
        _: Option<Direction>,
    ) {
        let beside = |side| region.block_or_air(at.neighbor(side));
        let joined =
            Direction::HORIZONTAL.map(|side| self.attaches(region.registries, beside(side), side));
        if self.kind == Kind::Wall {
            state = shape_wall(region.registries, state, joined, beside(Direction::Up));
        } else {
            for (side, is_joined) in Direction::HORIZONTAL.into_iter().zip(joined) {
                state = state.set(joins(side), is_joined);
            }
        }
        let _ = set_block(region, at, state, Cause::Rule);
    }
}

impl Connecting {
    /// Whether it reaches out to `neighbour`, which lies on that `side` of it.
    fn attaches(&self, registries: &Registries, neighbour: BlockState, side: Direction) -> bool {
        if is_gate(registries, neighbour) {
            let is_in_line =
                neighbour.value(FACING).is_some_and(|front| front.axis() != side.axis());
            return is_in_line && self.kind != Kind::Pane;
        }
        match (self.kind, kind_of(registries, neighbour)) {
            (Kind::Pane | Kind::Wall, Some(Kind::Pane | Kind::Wall)) => true,
            (own, Some(other)) => own == other,
            (_, None) => {
                is_solid_on(neighbour, side.opposite())
                    && !self.slippery.contains(&neighbour.block())
            }
        }
    }
}

fn kind_of(registries: &Registries, state: BlockState) -> Option<Kind> {
    registries.blocks.family::<Connecting>(state.block()).map(|family| family.kind)
}

fn shape_wall(
    registries: &Registries,
    mut wall: BlockState,
    joined: [bool; 4],
    above: BlockState,
) -> BlockState {
    let carries_wall = is_wall(registries, above);
    let height = if carries_wall || is_solid_on(above, Direction::Down) {
        WallSide::Tall
    } else {
        WallSide::Low
    };
    for (side, is_joined) in Direction::HORIZONTAL.into_iter().zip(joined) {
        wall = wall.set(wall_side(side), if is_joined { height } else { WallSide::None });
    }
    let is_straight = matches!(joined, [true, false, true, false] | [false, true, false, true]);
    wall.set(UP, !is_straight || (carries_wall && above.is(UP)))
}

/// Whether the block's boxes cover the whole of one face.
fn is_solid_on(state: BlockState, face: Direction) -> bool {
    let (axis, is_far) = ([1, 2, 0][face as usize / 2], face as usize % 2 == 1);
    let touching = state
        .collision_boxes()
        .iter()
        .filter(|it| if is_far { it.max[axis] == 1.0 } else { it.min[axis] == 0.0 });
    let area: f64 = touching
        .map(|it| [1, 2].map(|n| it.max[(axis + n) % 3] - it.min[(axis + n) % 3]))
        .map(|[a, b]| a * b)
        .sum();
    area >= 1.0
}
