//! The four game modes, and who may fly.

use terrane_data::GameMode;
use terrane_protocol::clientbound::{Abilities, GameEvent};

use super::{News, Player};
use crate::region::Region;

impl Player {
    /// Whether it is part of the world: neither dead nor a spectator.
    pub(crate) fn can_act(&self) -> bool {
        self.state.mode != GameMode::Spectator && !self.is_dead()
    }

    pub(crate) fn set_mode(&mut self, region: &mut Region<'_, '_>, mode: GameMode) -> bool {
        if self.state.mode == mode {
            return false;
        }
        self.movement.lag.note_leaving(self.state.mode, region.0.engine().now());
        let state = self.state.edit();
        (state.mode, state.vitals.fall_distance) = (mode, 0.0);
        state.flying = mode == GameMode::Spectator || (mode == GameMode::Creative && state.flying);
        // The client goes on flying until it hears of this.
        self.flight.take_off(state.pose.position.y);
        self.allow_for_push(1.0);
        if mode == GameMode::Spectator {
            self.close_container(region);
        }
        self.send(&GameEvent::ChangeGameMode(mode));
        self.send_abilities();
        self.gear_may_differ = true;
        self.publish();
        self.report(News::ChangedMode);
        true
    }

    pub(super) fn ask_to_fly(&mut self, flying: bool) {
        match self.state.mode {
            GameMode::Creative => self.state.edit().flying = flying,
            _ => self.send_abilities(),
        }
    }

    pub(super) fn send_abilities(&mut self) {
        let mode = self.state.mode;
        let may_fly = matches!(mode, GameMode::Creative | GameMode::Spectator);
        let flying = (may_fly && self.state.flying) || mode == GameMode::Spectator;
        let instant_break = mode == GameMode::Creative;
        self.send(&Abilities { invulnerable: may_fly, flying, may_fly, instant_break });
    }
}
