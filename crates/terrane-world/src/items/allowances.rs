//! Charging a player for copying, handling and dropping items, and saying why something is refused.

use std::fmt::Display;

use terrane_data::{BlockPos, GameMode, NamedColor, Text};
use terrane_protocol::clientbound::SystemChat;
use terrane_regions::TICK;

use super::limits::{COPYING, DROP_BYTES, HANDLING, ItemLimit};
use crate::player::Player;
use crate::region::Region;

impl Player {
    /// Charges for item data that comes from nowhere. It goes by the world's age and is saved, so
    /// joining again gains nothing.
    pub(crate) fn pay_for_copies(
        &mut self,
        region: &Region<'_, '_>,
        bytes: usize,
    ) -> Result<(), ItemLimit> {
        let now = TICK.mul_f64(region.game().calendar().age_ticks.max(0) as f64);
        let mut whole_at = self.state.inventory.copying_whole_at;
        if !COPYING.take(&mut whole_at, now, bytes) {
            return Err(ItemLimit::Copying);
        }
        if bytes > 0 {
            self.state.edit().inventory.copying_whole_at = whole_at;
        }
        Ok(())
    }

    /// Charges for item data that this tick must read or write.
    pub(crate) fn pay_for_handling(
        &mut self,
        region: &Region<'_, '_>,
        bytes: usize,
    ) -> Result<(), ItemLimit> {
        let is_paid = HANDLING.take(&mut self.menu.handling_whole_at, region.now(), bytes);
        if is_paid { Ok(()) } else { Err(ItemLimit::Handling) }
    }

    /// Whether the player may drop this many stacks, of this size in all, at `at`. It gives the
    /// bytes to [pay for](Self::pay_for_copies).
    pub(crate) fn check_drops(
        &self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        (stacks, size): (usize, usize),
    ) -> Result<usize, ItemLimit> {
        let is_creative = self.state.mode == GameMode::Creative;
        if is_creative && stacks > 0 {
            region.check_clutter(at)?;
        }
        region.check_ground(at, size)?;
        Ok(if is_creative { stacks * DROP_BYTES } else { 0 })
    }

    /// Says why nothing happened, and undoes what the client has predicted in its window.
    pub(crate) fn refuse(&mut self, why: impl Display) {
        self.menu.resend();
        let message = Text::literal(format!("That item is refused: {why}"));
        self.send(&SystemChat(&message.color(NamedColor::Red)));
    }
}
