//! A player's way out of the world: `quit`, and then what plugins have asked to be done to the player.
//!
//! A teleport, a hurt or a command is a step of its own that follows its callback. So the body stays,
//! without acting, until none of them waits for it any more.

use terrane_scoreboard::CustomStatistic;

use super::turns::Line;
use super::{Detail, EventKind, Held};
use crate::player::Player;
use crate::region::Region;

/// Handlers that keep asking for more hold a player for ten seconds at most.
const MAX_WAIT_BEATS: u32 = 200;

impl Player {
    /// Call on each beat once the connection has ended. Says whether the body can go now.
    pub(crate) fn quit(&mut self, region: &mut Region<'_, '_>) -> bool {
        let game = region.game();
        let waited = self.beats_since_quit.map_or(0, |beats| beats + 1);
        self.beats_since_quit = Some(waited);
        if waited == 0 {
            region.tell_plugins(EventKind::Quit, Held::Player(self), || Detail::None);
            self.tally(game, CustomStatistic::LEAVE_GAME, 1);
        }
        self.release_container(region);
        if !game.plugins.turns.has_any(&Line::Entity(self.handle.uuid)) {
            return true;
        }
        if waited >= MAX_WAIT_BEATS {
            tracing::warn!(
                "{} has left with teleports, damage or commands of plugins still waiting",
                self.handle.name
            );
            return true;
        }
        self.hold_view(region.0.engine());
        false
    }
}

impl crate::EntityContext<'_, '_> {
    /// Whether this is a player whose `quit` has been raised. No task or command runs on it after that.
    pub(super) fn has_quit(&mut self) -> bool {
        self.player().is_some_and(|player| player.beats_since_quit.is_some())
    }
}
