//! Which changes a client may not have heard of yet.
//!
//! A ping follows the news of nearby blocks or of a new mode. The client answers it in its turn, so
//! whatever it sends before the answer is judged by the old state too, for up to [`LONGEST_LAG`].
//! A client that has never answered a ping gets no such allowance.

use std::collections::VecDeque;
use std::time::Duration;

use terrane_data::{BlockPos, BlockState, GameMode};
use terrane_protocol::clientbound::Ping;

use crate::entity::Surroundings;
use crate::geometry::Blocks;
use crate::player::Player;
use crate::region::Region;
use crate::terrain::LONGEST_LAG;

/// Where blocks keep changing, a client gets one ping in this time, once it has had [`QUICK_PINGS`].
const PING_INTERVAL: Duration = Duration::from_millis(250);
const QUICK_PINGS: u32 = 8;

/// Times are those of the engine's clock.
#[derive(Default)]
pub(crate) struct Lag {
    /// The client knows every change before this time. `None` until its first answer.
    heard_until: Option<Duration>,
    /// The number and time of the last ping.
    last_ping: Option<(i32, Duration)>,
    /// The same for those that are unanswered and not too old to matter, oldest first.
    unanswered: VecDeque<(i32, Duration)>,
    is_ping_due: bool,
    /// When the allowance of quick pings will be whole again.
    rested_at: Duration,
    /// When the player last left spectator mode, and a mode that flies.
    left_spectator: Option<Duration>,
    left_flight: Option<Duration>,
}

/// The blocks as they are, and as one client may still have them.
pub(crate) struct KnownBlocks<'a> {
    pub(crate) around: Surroundings<'a>,
    unheard_since: Duration,
}

impl Lag {
    pub(crate) fn note_answer(&mut self, number: i32) {
        let heard_until = self.heard_until.get_or_insert_default();
        if let Some(at) = self.unanswered.iter().position(|&(sent, _)| sent == number) {
            *heard_until = self.unanswered[at].1;
            self.unanswered.drain(..=at);
        }
    }

    pub(crate) fn note_leaving(&mut self, mode: GameMode, now: Duration) {
        if mode == GameMode::Spectator {
            self.left_spectator = Some(now);
        }
        if matches!(mode, GameMode::Creative | GameMode::Spectator) {
            self.left_flight = Some(now);
        }
    }

    pub(super) fn may_still_spectate(&self, now: Duration) -> bool {
        self.left_spectator.is_some_and(|left| left >= self.unheard_since(now))
    }

    pub(super) fn may_still_fly(&self, now: Duration) -> bool {
        self.left_flight.is_some_and(|left| left >= self.unheard_since(now))
    }

    pub(crate) fn blocks<'a>(&self, around: Surroundings<'a>, now: Duration) -> KnownBlocks<'a> {
        KnownBlocks { around, unheard_since: self.unheard_since(now) }
    }

    fn unheard_since(&self, now: Duration) -> Duration {
        self.heard_until.map_or(Duration::MAX, |heard| heard.max(now.saturating_sub(LONGEST_LAG)))
    }

    fn plan_ping(&mut self, now: Duration) {
        let number = self.last_ping.map_or(1, |(number, _)| number.wrapping_add(1));
        self.last_ping = Some((number, now));
        self.unanswered.retain(|&(_, sent)| sent + LONGEST_LAG >= now);
        self.unanswered.push_back((number, now));
        self.rested_at = self.rested_at.max(now) + PING_INTERVAL;
        self.is_ping_due = true;
    }
}

impl Player {
    /// Call once a beat, before clients are told of its changes.
    pub(crate) fn plan_ping(&mut self, region: &mut Region<'_, '_>) {
        let now = region.0.engine().now();
        let lag = &mut self.movement.lag;
        let Some((_, pinged_at)) = lag.last_ping else { return lag.plan_ping(now) };
        if lag.heard_until.is_none() || lag.rested_at >= now + PING_INTERVAL * QUICK_PINGS {
            return;
        }
        let changed = region.surroundings(self.state.pose.cell()).last_change();
        if changed.max(lag.left_flight).is_some_and(|changed| changed >= pinged_at) {
            lag.plan_ping(now);
        }
    }

    /// Call after the client has been told of the beat's block changes.
    pub(super) fn send_ping(&mut self) {
        let lag = &mut self.movement.lag;
        if std::mem::take(&mut lag.is_ping_due)
            && let Some((number, _)) = lag.last_ping
        {
            self.send(&Ping(number));
        }
    }
}

impl KnownBlocks<'_> {
    /// The states that the client may have for the block, other than the present one.
    pub(super) fn former_states(&self, at: BlockPos) -> impl Iterator<Item = BlockState> {
        self.around.former_states(at, self.unheard_since)
    }
}

impl Blocks for KnownBlocks<'_> {
    /// What is not loaded is air, as it is for the client.
    #[inline]
    fn all(&self, at: BlockPos, test: impl Fn(BlockState) -> bool) -> bool {
        test(self.around.block(at).unwrap_or_default()) && self.former_states(at).all(test)
    }
}
