//! The crafting table. What lies on its grid stays in the player's inventory, so it is saved with them.

use std::sync::Arc;

use terrane_data::{Block, BlockPos, BlockState, Text, WindowClick, WindowKind};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    BlockBehaviour, Click, Menu, MenuPurpose, Player, Region, Registries, Slot, TABLE,
};

use super::families::named;
use super::opening::is_still_at;
use crate::menus::{move_items, open_menu};
use crate::statistics::tally;

struct CraftingTable;

struct TableMenu(BlockPos);

pub(super) fn register(registries: &mut Registries) {
    registries.blocks.set(named(&["crafting_table"]), CraftingTable);
}

impl BlockBehaviour for CraftingTable {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        _: Click,
    ) -> Option<BlockState> {
        Some(block.default_state())
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        open_menu(
            region,
            player,
            Arc::new(TableMenu(click.block)),
            Text::translate("container.crafting", []),
        );
        tally(region.shard, player, CustomStatistic::INTERACT_WITH_CRAFTING_TABLE, 1);
        true
    }
}

impl Menu for TableMenu {
    fn purpose(&self) -> MenuPurpose<'_> {
        MenuPurpose::Container(self.0)
    }

    fn kind(&self) -> WindowKind {
        WindowKind::Crafting
    }

    fn slots(&self, _: &Region<'_>, player: &Player) -> Vec<Slot> {
        [&[None], &player.state.inventory.slots[TABLE]].concat()
    }

    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
        let slots = self.slots(region, player);
        if let Some(slots) = move_items(region, player, click, slots, |_, _| Ok(())) {
            player.inventory_mut().slots[TABLE].clone_from_slice(&slots[1..]);
        }
    }

    fn is_within_reach(&self, region: &Region<'_>, player: &mut Player) -> bool {
        let table =
            region.registries.blocks.family::<CraftingTable>(region.block_or_air(self.0).block());
        table.is_some() && is_still_at(region, player, &[self.0])
    }
}
