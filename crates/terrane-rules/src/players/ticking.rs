//! The rules that never rest. A player's step calls them in the order in which they stand here.

use terrane_scoreboard::CustomStatistic;
use terrane_world::{Detail, EntityMut, EventKind, Player, Presence, Region};

use crate::building::keep_digging;
use crate::combat::note_weapon;
use crate::menus::{close_menu_out_of_reach, release_menu};
use crate::movement::{expire_lifts, fall_if_silent, plan_ping};
use crate::statistics::{keep_scores, tally};
use crate::survival::{digest, suffer_hazards};
use crate::using::keep_using;

/// Raises `join`, unless that has been done.
pub fn greet(region: &mut Region<'_>, player: &mut Player) {
    if let Presence::Joining { is_first } = player.presence {
        player.presence = Presence::Playing;
        region.raise(EventKind::Join, EntityMut::Player(player), || Detail::Join { is_first });
    }
}

/// Call on each beat, after the player's actions.
pub fn continue_actions(region: &mut Region<'_>, player: &mut Player) {
    expire_lifts(&mut player.movement.flight);
    fall_if_silent(region, player);
    note_weapon(region, player);
    keep_digging(region, player);
    keep_using(region, player);
}

/// Call on each tick that the player lives through.
pub fn live(region: &mut Region<'_>, player: &mut Player) {
    player.wounds.tick();
    suffer_hazards(region, player);
    digest(region, player);
    keep_scores(region.shard, player);
}

/// Call at the end of the player's step on each beat.
pub fn end_beat(region: &mut Region<'_>, player: &mut Player) {
    player.corpse_ticks = player.corpse_ticks.saturating_sub(1);
    close_menu_out_of_reach(region, player);
    plan_ping(region, player);
}

/// Call on each beat once the connection has ended. The first call raises `quit`. Returns for how
/// many beats the body has stayed since.
pub fn quit(region: &mut Region<'_>, player: &mut Player) -> u32 {
    let beats = if let Presence::Quitting { beats } = player.presence { beats + 1 } else { 0 };
    player.presence = Presence::Quitting { beats };
    if beats == 0 {
        region.raise(EventKind::Quit, EntityMut::Player(player), || Detail::None);
        tally(region.shard, player, CustomStatistic::LEAVE_GAME, 1);
    }
    release_menu(region, player);
    beats
}
