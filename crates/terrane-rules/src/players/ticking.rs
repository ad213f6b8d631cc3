//! The rules that never rest.

use terrane_scoreboard::CustomStatistic;
use terrane_world::{Detail, EntityMut, EventKind, Player, Presence, Region};

use crate::building::{can_keep_digging, keep_digging};
use crate::combat::note_weapon;
use crate::menus::{close_menu_out_of_reach, release_menu};
use crate::movement::{expire_lifts, fall_if_silent, plan_ping};
use crate::statistics::{keep_scores, tally};
use crate::survival::{digest, suffer_hazards};
use crate::using::keep_using;

/// A part of a player's step that no client asks for. A step has them in this order.
#[derive(Clone, Copy, PartialEq)]
pub enum Routine {
    /// This comes before the player's actions.
    Greet,
    /// This and the next follow the actions on each beat.
    Fall,
    ContinueActions,
    /// This and the next two run on each tick that the player lives through.
    SufferHazards,
    Digest,
    KeepScores,
    /// This ends each beat.
    EndBeat,
}

impl Routine {
    /// Whether all that it may do now lies within the extent of `region`.
    #[inline]
    pub fn fits(self, region: &Region<'_>, player: &Player) -> bool {
        if region.is_whole() {
            return true;
        }
        match self {
            Self::Greet => !matches!(player.presence, Presence::Joining { .. }),
            Self::ContinueActions => {
                let feet = player.state.pose.position.block();
                can_keep_digging(region, player)
                    && (player.using.is_none() || region.has_area_around(feet))
            }
            Self::Fall | Self::SufferHazards | Self::Digest | Self::KeepScores => true,
            // A menu may ask the guards, and its blocks may be anywhere after a teleport.
            Self::EndBeat => player.window.open.is_none(),
        }
    }

    #[inline]
    pub fn perform(self, region: &mut Region<'_>, player: &mut Player) {
        match self {
            Self::Greet => greet(region, player),
            Self::Fall => {
                expire_lifts(&mut player.movement.flight);
                fall_if_silent(region, player);
            }
            Self::ContinueActions => {
                note_weapon(region, player);
                keep_digging(region, player);
                keep_using(region, player);
            }
            Self::SufferHazards => {
                player.wounds.tick();
                suffer_hazards(region, player);
            }
            Self::Digest => digest(region, player),
            Self::KeepScores => keep_scores(region.shard, player),
            Self::EndBeat => {
                player.corpse_ticks = player.corpse_ticks.saturating_sub(1);
                close_menu_out_of_reach(region, player);
                plan_ping(region, player);
            }
        }
    }
}

/// Raises `join`, unless that has been done.
pub fn greet(region: &mut Region<'_>, player: &mut Player) {
    if let Presence::Joining { is_first } = player.presence {
        player.presence = Presence::Playing;
        region.raise(EventKind::Join, EntityMut::Player(player), || Detail::Join { is_first });
    }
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
