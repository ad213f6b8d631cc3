//! Naming the blocks of a family at start-up, and what families share.

use terrane_data::{Block, BlockPos, BlockState, registry};
use terrane_world::Region;

/// The blocks of one of the game's tags.
pub(super) fn tagged(tag: &str) -> impl Iterator<Item = Block> + use<> {
    let members = registry::tag_members("minecraft:block", &format!("minecraft:{tag}"));
    members.expect("the game has this tag").iter().filter_map(|&id| Block::from_id(id.into()))
}

/// The blocks of these names.
pub(super) fn named(names: &[&str]) -> impl Iterator<Item = Block> {
    names.iter().map(|name| Block::from_name(name).expect("the game has this block"))
}

/// The blocks whose names end so, for a family that has no tag.
pub(super) fn ending_with(ending: &str) -> impl Iterator<Item = Block> {
    Block::all().filter(move |block| block.name().ends_with(ending))
}

/// The other half of the door, bed or the like at `at`, if it has one and that is still there.
pub(crate) fn other_half(
    region: &Region<'_>,
    at: BlockPos,
    state: BlockState,
) -> Option<(BlockPos, BlockState)> {
    let behaviour = region.registries.blocks.of(state.block());
    let (side, _) = behaviour.other_half(state)?;
    let other =
        region.block(at.neighbor(side)).ok().filter(|other| other.block() == state.block())?;
    let (back, _) = behaviour.other_half(other)?;
    (back != side).then_some((at.neighbor(side), other))
}
