//! Chests, double chests, barrels and shulker boxes: their contents, and opening them.

use terrane_data::{Block, BlockPos, BlockState, Item, ItemStack, Text};
use terrane_protocol::clientbound::{ActionBar, ChestLid, SoundCategory};
use terrane_protocol::serverbound::Hand;
use terrane_scoreboard::CustomStatistic;

use super::Slot;
use crate::block_entities::{BlockContent, BlockEntity};
use crate::building::{is_chest, other_half_of_chest};
use crate::player::Player;
use crate::plugin::{Asking, EventKind};
use crate::region::Region;

/// Of a barrel, a shulker box, or one half of a double chest.
pub const CONTAINER_SLOTS: usize = 27;

/// Whether players can keep items in this block.
pub fn is_container(state: BlockState) -> bool {
    is_chest(state) || state.block().name() == "barrel" || is_shulker_box(state.block())
}

pub(crate) fn is_shulker_box(block: Block) -> bool {
    block.name().ends_with("shulker_box")
}

impl Region<'_, '_> {
    /// A copy of what the container at `at` holds. Each half of a double chest has its own 27 slots.
    pub fn container(&mut self, at: BlockPos) -> [Slot; CONTAINER_SLOTS] {
        match self.block_entity(at) {
            Some(BlockEntity { content: BlockContent::Container(slots), .. }) => (**slots).clone(),
            _ => [const { None }; CONTAINER_SLOTS],
        }
    }

    /// The block must be a container of this region.
    pub(crate) fn set_container(&mut self, at: BlockPos, slots: &[Slot]) {
        if self.container(at) != slots {
            let slots = Box::new(std::array::from_fn(|at| slots[at].clone()));
            self.block_entities(at).set_content(at, BlockContent::Container(slots));
        }
    }

    /// The blocks that open together with this one, top half first. None if it is no container.
    pub(crate) fn container_parts(&mut self, at: BlockPos) -> Vec<BlockPos> {
        let Some(state) = self.block(at).ok().filter(|&state| is_container(state)) else {
            return Vec::new();
        };
        match other_half_of_chest(self, at, state) {
            Some(other) if state.get("type") == Some("right") => vec![at, other],
            Some(other) => vec![other, at],
            None => vec![at],
        }
    }

    /// The lid is up while anybody has the container open.
    pub(super) fn count_opener(&mut self, at: BlockPos, change: i32) {
        let Some(state) = self.block(at).ok() else { return };
        let now = self.block_entities(at).count_opener(at, change);
        if now != change.max(0) || !is_container(state) {
            return;
        }
        let (is_open, action) = (now > 0, if now > 0 { "open" } else { "close" });
        let kind = kind_of(state).0;
        match state.with("open", if is_open { "true" } else { "false" }) {
            Ok(barrel) => _ = self.set_block(at, barrel),
            Err(_) => self.notify(at, &ChestLid { position: at, block: state.block(), is_open }),
        }
        if state.get("type") != Some("left") {
            self.play_sound(&format!("block.{kind}.{action}"), SoundCategory::Block, at.center());
        }
    }

    /// The name of the item that a container was placed from, if that had one.
    fn container_name(&mut self, at: BlockPos) -> Option<Text> {
        let components = self.block_entity(at)?.components.clone();
        ItemStack { item: Item::AIR, count: 1, components }.custom_name()
    }
}

impl Player {
    /// Opens the block, and says whether it is a container.
    pub(crate) fn open_container(&mut self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        let parts = region.container_parts(at);
        if parts.is_empty() {
            return false;
        }
        let (_, title, statistic) = kind_of(region.block(at).unwrap_or_default());
        let title = if parts.len() == 2 { "container.chestDouble" } else { title };
        // Both halves, so that a chest that is joined on from outside opens no guarded one.
        for &part in &parts {
            let state = region.block(part).unwrap_or_default();
            let asking = if part == at { Asking::Directly } else { Asking::Indirectly };
            if !self.is_allowed(region, EventKind::ContainerOpen, part, state, asking) {
                return true;
            }
        }
        let name = parts.iter().find_map(|&part| region.container_name(part));
        let title = name.unwrap_or_else(|| Text::translate(title, []));
        if parts.iter().all(|&part| self.unlocks(region, part, &title)) {
            let slots = parts.len() * CONTAINER_SLOTS;
            self.open_menu(region, parts, &title, slots);
            self.tally(region.game(), statistic, 1);
        }
        true
    }

    /// Whether the container has no lock, or the player holds its key. If not, the player is told.
    fn unlocks(&mut self, region: &mut Region<'_, '_>, at: BlockPos, title: &Text) -> bool {
        let held = region.block_entity(at).map(|held| held.components.clone());
        let Some(locked) = held.filter(|components| components.has_gained("lock")) else {
            return true;
        };
        let key = self.state.inventory.held(Hand::Main).cloned();
        let size = locked.size() + key.as_ref().map_or(0, |key| key.components.size());
        if let Err(why) = self.pay_for_handling(region, size) {
            self.refuse(why);
            return false;
        }
        let is_unlocked = locked.is_unlocked_by(key.as_ref());
        if !is_unlocked {
            self.send(&ActionBar(&Text::translate("container.isLocked", [title.clone()])));
            region.play_sound("block.chest.locked", SoundCategory::Block, at.center());
        }
        is_unlocked
    }
}

/// What a container is called in sounds and in its window, and the statistic for opening it.
fn kind_of(container: BlockState) -> (&'static str, &'static str, CustomStatistic) {
    if is_chest(container) {
        ("chest", "container.chest", CustomStatistic::OPEN_CHEST)
    } else if is_shulker_box(container.block()) {
        ("shulker_box", "container.shulkerBox", CustomStatistic::OPEN_SHULKER_BOX)
    } else {
        ("barrel", "container.barrel", CustomStatistic::OPEN_BARREL)
    }
}
