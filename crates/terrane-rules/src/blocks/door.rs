//! Doors, trapdoors and fence gates.

use terrane_data::properties::{FACING, HINGE, Hinge, IN_WALL, OPEN};
use terrane_data::{Block, BlockPos, BlockState, Direction, SoundCategory};
use terrane_world::{BlockBehaviour, Click, Gesture, Player, Region, Registries, SoundAt};

use super::connecting::is_wall;
use super::families::{named, other_half, tagged};
use super::plain::{Front, oriented};
use super::tall_plant::other_tall_half;
use crate::cause::Cause;
use crate::setting::{set_block, set_blocks};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Door,
    Trapdoor,
    Gate,
}

struct Openable {
    kind: Kind,
    opens_by_hand: bool,
}

pub(super) fn register(registries: &mut Registries) {
    let blocks = &mut registries.blocks;
    for (tag, kind) in
        [("doors", Kind::Door), ("trapdoors", Kind::Trapdoor), ("fence_gates", Kind::Gate)]
    {
        blocks.set(tagged(tag), Openable { kind, opens_by_hand: true });
    }
    blocks.set(named(&["iron_door"]), Openable { kind: Kind::Door, opens_by_hand: false });
    blocks.set(named(&["iron_trapdoor"]), Openable { kind: Kind::Trapdoor, opens_by_hand: false });
}

pub(super) fn is_gate(registries: &Registries, state: BlockState) -> bool {
    registries.blocks.family::<Openable>(state.block()).is_some_and(|it| it.kind == Kind::Gate)
}

/// Opens or shuts the clicked block, and says whether it is one that a hand can.
pub fn open_or_shut(region: &mut Region<'_>, click: Click, cause: Cause) -> bool {
    let state = region.block_or_air(click.block);
    let family = region.registries.blocks.family::<Openable>(state.block());
    let Some(family) = family.filter(|it| it.opens_by_hand) else { return false };
    let opens = !state.is(OPEN);
    let ahead = click.rotation.facing();
    let mut changed = state.set(OPEN, opens);
    // A gate swings away from whoever opens it.
    if opens && family.kind == Kind::Gate && state.value(FACING) == Some(ahead.opposite()) {
        changed = changed.set(FACING, ahead);
    }
    let mut blocks = vec![(click.block, changed)];
    if let Some((at, other)) = other_half(region, click.block, state) {
        blocks.push((at, other.set(OPEN, opens)));
    }
    set_blocks(region, &blocks, cause).is_ok()
}

impl BlockBehaviour for Openable {
    fn state_for_placement(
        &self,
        region: &Region<'_>,
        at: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        match self.kind {
            Kind::Door => {
                Some(oriented(block, Front::Ahead, click)?.set(HINGE, hinge(region, at, click)))
            }
            Kind::Trapdoor => oriented(block, Front::Trapdoor, click),
            Kind::Gate => oriented(block, Front::Ahead, click),
        }
    }

    fn other_half(&self, state: BlockState) -> Option<(Direction, BlockState)> {
        other_tall_half(state)
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        if !open_or_shut(region, click, Cause::of(player)) {
            return false;
        }
        let kind = match self.kind {
            Kind::Door => "wooden_door",
            Kind::Trapdoor => "wooden_trapdoor",
            Kind::Gate => "fence_gate",
        };
        let action = if region.block_or_air(click.block).is(OPEN) { "open" } else { "close" };
        let sound = SoundAt::new(
            &format!("block.{kind}.{action}"),
            SoundCategory::Block,
            click.block.center(),
        );
        player.show(Gesture::Sound(sound));
        true
    }

    fn is_used_whole(&self) -> bool {
        self.opens_by_hand
    }

    /// A gate sits lower between walls.
    fn neighbour_changed(
        &self,
        region: &mut Region<'_>,
        at: BlockPos,
        state: BlockState,
        _: Option<Direction>,
    ) {
        let Some(front) = state.value(FACING).filter(|_| self.kind == Kind::Gate) else { return };
        let posts = [front.clockwise(), front.clockwise().opposite()];
        let is_in_wall = posts
            .into_iter()
            .any(|side| is_wall(region.registries, region.block_or_air(at.neighbor(side))));
        let _ = set_block(region, at, state.set(IN_WALL, is_in_wall), Cause::Rule);
    }
}

/// A door beside another makes a double door. A lone one hinges on the side that was clicked.
fn hinge(region: &Region<'_>, at: BlockPos, click: Click) -> Hinge {
    let right = click.rotation.facing().clockwise();
    let has_door = |side| region.block_or_air(at.neighbor(side)).value(HINGE).is_some();
    let (x, _, z) = right.offset();
    let rightwards = x as f32 * (click.cursor[0] - 0.5) + z as f32 * (click.cursor[2] - 0.5);
    match (has_door(right.opposite()), has_door(right)) {
        (true, false) => Hinge::Right,
        (false, true) => Hinge::Left,
        _ if rightwards > 0.0 => Hinge::Right,
        _ => Hinge::Left,
    }
}
