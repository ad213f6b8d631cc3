//! Chests, double chests and barrels: their contents, and opening them.

use terrane_data::{BlockPos, BlockState, Text};
use terrane_protocol::clientbound::{ChestLid, SoundCategory};
use terrane_scoreboard::CustomStatistic;

use super::Slot;
use crate::block_entities::BlockEntity;
use crate::building::{is_chest, other_half_of_chest};
use crate::grid::cell_of;
use crate::player::Player;
use crate::plugin::{Asking, EventKind};
use crate::region::Region;

/// Of a barrel, or one half of a double chest.
pub const CONTAINER_SLOTS: usize = 27;

/// Whether players can keep items in this block.
pub fn is_container(state: BlockState) -> bool {
    is_chest(state) || state.block().name() == "barrel"
}

impl Region<'_, '_> {
    /// A copy of what the container at `at` holds. Each half of a double chest has its own 27 slots.
    pub fn container(&mut self, at: BlockPos) -> [Slot; CONTAINER_SLOTS] {
        match self.block_entity(at) {
            Some(BlockEntity::Container(slots)) => (**slots).clone(),
            _ => [const { None }; CONTAINER_SLOTS],
        }
    }

    /// The block must be a container of this region.
    pub(crate) fn set_container(&mut self, at: BlockPos, slots: &[Slot]) {
        if self.container(at) != slots {
            let slots = Box::new(std::array::from_fn(|at| slots[at].clone()));
            self.contents(cell_of(at.chunk()))
                .block_entities
                .set(at, Some(BlockEntity::Container(slots)));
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
        let now = self.contents(cell_of(at.chunk())).block_entities.count_opener(at, change);
        if now != change.max(0) || !is_container(state) {
            return;
        }
        let (is_open, action) = (now > 0, if now > 0 { "open" } else { "close" });
        let kind = if is_chest(state) { "chest" } else { "barrel" };
        match state.with("open", if is_open { "true" } else { "false" }) {
            Ok(barrel) => _ = self.set_block(at, barrel),
            Err(_) => self.notify(at, &ChestLid { position: at, block: state.block(), is_open }),
        }
        if state.get("type") != Some("left") {
            self.play_sound(&format!("block.{kind}.{action}"), SoundCategory::Block, at.center());
        }
    }
}

impl Player {
    /// Opens the block, and says whether it is a container.
    pub(crate) fn open_container(&mut self, region: &mut Region<'_, '_>, at: BlockPos) -> bool {
        let parts = region.container_parts(at);
        let (title, statistic) = match parts.len() {
            0 => return false,
            2 => ("container.chestDouble", CustomStatistic::OPEN_CHEST),
            _ if region.block(at).is_ok_and(is_chest) => {
                ("container.chest", CustomStatistic::OPEN_CHEST)
            }
            _ => ("container.barrel", CustomStatistic::OPEN_BARREL),
        };
        // Both halves, so that a chest that is joined on from outside opens no guarded one.
        for &part in &parts {
            let state = region.block(part).unwrap_or_default();
            let asking = if part == at { Asking::Directly } else { Asking::Indirectly };
            if !self.is_allowed(region, EventKind::ContainerOpen, part, state, asking) {
                return true;
            }
        }
        let slots = parts.len() * CONTAINER_SLOTS;
        self.open_menu(region, parts, &Text::translate(title, []), slots);
        self.tally(region.game(), statistic, 1);
        true
    }
}
