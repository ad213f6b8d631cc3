//! Which blocks a player may touch or change.

use terrane_data::{BlockPos, CollisionBox, GameMode};
use terrane_protocol::clientbound::BlockChange;

use crate::Game;
use crate::player::Player;
use crate::region::Region;

/// From the eyes to a block's surface.
const REACH: f32 = 4.5;
const CREATIVE_REACH: f32 = 5.0;
/// The client acts before it reports the move of the same tick, and its eyes may be lower.
const TOLERANCE: f64 = 1.5;
/// An open chest or sign is lost at this distance.
const KEPT_REACH: f64 = 8.5;

impl Player {
    /// How far the client lets its player reach for a block.
    pub(crate) fn block_reach(&self) -> f32 {
        if self.state.mode == GameMode::Creative { CREATIVE_REACH } else { REACH }
    }

    pub(crate) fn may_touch(&self, game: &Game, at: BlockPos) -> bool {
        let reach = f64::from(self.block_reach()) + TOLERANCE;
        self.is_within(reach, at) && game.border().contains_block(at)
    }

    pub(super) fn may_build(&self, game: &Game, at: BlockPos) -> bool {
        self.may_touch(game, at) && self.state.mode != GameMode::Adventure
    }

    pub(crate) fn stays_near(&self, at: BlockPos) -> bool {
        self.is_within(KEPT_REACH, at)
    }

    /// Undoes what the client may have predicted at `position`.
    pub(super) fn correct(&mut self, region: &mut Region<'_, '_>, position: BlockPos) {
        if let Ok(state) = region.block(position)
            && self.chunks.has(position.chunk())
        {
            self.send(&BlockChange { position, state });
        }
    }

    fn is_within(&self, reach: f64, at: BlockPos) -> bool {
        self.can_act() && CollisionBox::of_block(at).distance_to(self.eyes()) <= reach
    }
}
