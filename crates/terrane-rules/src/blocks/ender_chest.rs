//! Ender chests. Each shows the items of whoever opens it, which are saved with that player.

use std::sync::Arc;

use terrane_data::{Block, BlockPos, BlockState, SoundCategory, Text, WindowClick, WindowKind};
use terrane_scoreboard::CustomStatistic;
use terrane_world::{
    BlockBehaviour, Click, ENDER_SLOTS, Effect, Menu, MenuPurpose, Player, Region, Registries,
    Slot, size_of_slots,
};

use super::families::named;
use super::opening::is_still_at;
use super::plain::{Front, oriented};
use crate::items::{ItemLimit, MAX_CONTAINER_BYTES, check_growth};
use crate::menus::{move_items, open_menu};
use crate::statistics::tally;

struct EnderChest;

struct EnderMenu(BlockPos);

pub(super) fn register(registries: &mut Registries) {
    registries.blocks.set(named(&["ender_chest"]), EnderChest);
}

impl BlockBehaviour for EnderChest {
    fn state_for_placement(
        &self,
        _: &Region<'_>,
        _: BlockPos,
        block: Block,
        click: Click,
    ) -> Option<BlockState> {
        oriented(block, Front::ToPlayer, click)
    }

    fn used(&self, region: &mut Region<'_>, player: &mut Player, click: Click) -> bool {
        open_menu(
            region,
            player,
            Arc::new(EnderMenu(click.block)),
            Text::translate("container.enderchest", []),
        );
        tally(region.shard, player, CustomStatistic::OPEN_ENDERCHEST, 1);
        true
    }
}

impl Menu for EnderMenu {
    fn purpose(&self) -> MenuPurpose<'_> {
        MenuPurpose::Container(self.0)
    }

    fn kind(&self) -> WindowKind {
        WindowKind::Chest(3)
    }

    fn slots(&self, _: &Region<'_>, player: &Player) -> Vec<Slot> {
        let mut slots = player.state.inventory.ender.clone();
        slots.resize(ENDER_SLOTS, None);
        slots
    }

    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick) {
        let slots = self.slots(region, player);
        let (before, limit) = (size_of_slots(&slots), MAX_CONTAINER_BYTES);
        let check = |_: &Region<'_>, after: &[Slot]| {
            check_growth(before, size_of_slots(after), limit, ItemLimit::Container(limit))
        };
        if let Some(slots) = move_items(region, player, click, slots, check) {
            player.inventory_mut().ender = slots;
        }
    }

    fn is_within_reach(&self, region: &Region<'_>, player: &mut Player) -> bool {
        self.block(region).is_some() && is_still_at(region, player, &[self.0])
    }

    fn opened(&self, region: &mut Region<'_>) {
        self.count_opener(region, 1);
    }

    fn closed(&self, region: &mut Region<'_>) {
        self.count_opener(region, -1);
    }
}

impl EnderMenu {
    fn block(&self, region: &Region<'_>) -> Option<Block> {
        let block = region.block_or_air(self.0).block();
        region.registries.blocks.family::<EnderChest>(block).map(|_| block)
    }

    /// The lid is up while anybody has it open.
    fn count_opener(&self, region: &mut Region<'_>, change: i32) {
        if region.block(self.0).is_err() {
            return;
        }
        let openers = region.block_entities(self.0).count_opener(self.0, change);
        let Some(block) = self.block(region).filter(|_| openers == change.max(0)) else { return };
        region.show(Effect::Lid { at: self.0, block, is_open: openers > 0 });
        let sound = if openers > 0 { "block.ender_chest.open" } else { "block.ender_chest.close" };
        region.play_sound(sound, SoundCategory::Block, self.0.center());
    }
}
