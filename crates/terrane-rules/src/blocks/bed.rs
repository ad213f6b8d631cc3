//! Beds, which set a player's spawn point. Nobody sleeps.

use terrane_data::properties::{BED_PART, BedPart, FACING};
use terrane_data::{Block, BlockPos, BlockState, Direction, Rotation, Text};
use terrane_world::{
    BlockBehaviour, BlockLocation, Click, Notice, Player, Region, Registries, SpawnPoint,
};

use super::families::tagged;
use super::plain::{Front, oriented};

struct Bed;

pub(super) fn register(registries: &mut Registries) {
    registries.blocks.set(tagged("beds"), Bed);
}

pub(crate) fn is_bed(registries: &Registries, state: BlockState) -> bool {
    registries.blocks.family::<Bed>(state.block()).is_some()
}

impl BlockBehaviour for Bed {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, Front::Ahead, click)
    }

    fn other_half(&self, state: BlockState) -> Option<(Direction, BlockState)> {
        let headwards = state.value(FACING)?;
        Some(match state.value(BED_PART)? {
            BedPart::Foot => (headwards, state.set(BED_PART, BedPart::Head)),
            BedPart::Head => (headwards.opposite(), state.set(BED_PART, BedPart::Foot)),
        })
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        if !region.world.dimension.has_working_beds {
            player.notify(Notice::ActionBar(Text::literal(
                "A bed sets no spawn point in this world",
            )));
            return true;
        }
        let at = BlockLocation::new(region.world.id, click.block);
        let rotation = Rotation::new(click.rotation.yaw, 0.0);
        player.state.edit().spawn_point = Some(SpawnPoint { at, rotation, is_bed: true });
        player.notify(Notice::Chat(Text::translate("block.minecraft.set_spawn", [])));
        true
    }

    fn is_used_whole(&self) -> bool {
        true
    }
}
