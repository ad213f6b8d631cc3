//! Charging a player for copying, handling and dropping items, and saying why something is refused.

use std::fmt;

use terrane_data::{BlockPos, NamedColor, Text};
use terrane_regions::TICK;
use terrane_world::{Notice, Player, Region};

use super::limits::{COPYING, DROP_BYTES, HANDLING, ItemLimit, check_clutter, check_ground};

/// Charges for item data that comes from nowhere. It goes by the shard's age and is saved, so
/// joining again gains nothing.
pub(crate) fn pay_for_copies(
    region: &Region<'_>,
    player: &mut Player,
    bytes: usize,
) -> Result<(), ItemLimit> {
    let now = TICK.mul_f64(region.shard.age_ticks().max(0) as f64);
    let mut whole_at = player.state.inventory.copying_whole_at;
    if !COPYING.take(&mut whole_at, now, bytes) {
        return Err(ItemLimit::Copying);
    }
    if bytes > 0 {
        player.state.edit().inventory.copying_whole_at = whole_at;
    }
    Ok(())
}

/// Charges for item data that this tick must read or write.
pub fn pay_for_handling(
    region: &Region<'_>,
    player: &mut Player,
    bytes: usize,
) -> Result<(), ItemLimit> {
    let is_paid = HANDLING.take(&mut player.window.handling_whole_at, region.now(), bytes);
    if is_paid { Ok(()) } else { Err(ItemLimit::Handling) }
}

/// Whether the player may drop this many stacks, of this size in all, at `at`. It gives the
/// bytes for [`pay_for_copies`].
pub(crate) fn check_drops(
    region: &Region<'_>,
    player: &Player,
    at: BlockPos,
    stacks: usize,
    size: usize,
) -> Result<usize, ItemLimit> {
    if player.is_creative() && stacks > 0 {
        check_clutter(region, at)?;
    }
    check_ground(region, at, size)?;
    Ok(if player.is_creative() { stacks * DROP_BYTES } else { 0 })
}

/// Says why nothing happened, and undoes what the client has predicted in its window.
pub(crate) fn refuse(player: &mut Player, why: impl fmt::Display) {
    player.window.resend();
    let message = Text::literal(format!("That item is refused: {why}"));
    player.notify(Notice::Chat(message.color(NamedColor::Red)));
}
