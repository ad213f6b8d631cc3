//! The rules that never rest.

use terrane_world::{Player, Presence, Region};

use super::effects::tick_effects;
use super::presence::greet;
use crate::building::{can_keep_digging, keep_digging};
use crate::combat::note_weapon;
use crate::menus::{close_menu_out_of_reach, finish_closing};
use crate::movement::{expire_lifts, fall_if_silent, plan_ping};
use crate::statistics::keep_scores;
use crate::survival::{can_digest, digest, suffer_hazards};
use crate::using::{can_keep_using, keep_using};

/// A part of a player's step that no client asks for. A step has them in this order.
#[derive(Clone, Copy, PartialEq)]
pub enum Routine {
    /// This comes before the player's actions.
    Greet,
    /// This follows them.
    FinishClosing,
    /// This and the next run on each beat.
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
            Self::FinishClosing => {
                !player.window.has_overflow && player.window.closed_menus.is_empty()
            }
            Self::ContinueActions => {
                can_keep_digging(region, player) && can_keep_using(region, player)
            }
            Self::Digest => can_digest(region, player),
            Self::Fall | Self::SufferHazards | Self::KeepScores => true,
            // A menu may ask the guards, and its blocks may be anywhere after a teleport.
            Self::EndBeat => player.window.open.is_none(),
        }
    }

    #[inline]
    pub fn perform(self, region: &mut Region<'_>, player: &mut Player) {
        match self {
            Self::Greet => greet(region, player),
            Self::FinishClosing => finish_closing(region, player),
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
                tick_effects(region, player);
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
