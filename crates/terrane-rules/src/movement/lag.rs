//! Which changes a client may not have heard of yet.
//!
//! A ping follows the news of nearby blocks or of a new mode. The client answers it in its turn, so
//! whatever it sends before the answer is judged by the old state too, for up to six seconds.
//! A client that has never answered a ping gets no such allowance.

use std::time::Duration;

use terrane_data::GameMode;
use terrane_world::{LONGEST_LAG, Lag, Notice, Player, Region};

use crate::reach::unheard_since;

/// Where blocks keep changing, a client gets one ping in this time, once it has had [`QUICK_PINGS`].
const PING_INTERVAL: Duration = Duration::from_millis(250);
const QUICK_PINGS: u32 = 8;

pub(crate) fn note_answer(lag: &mut Lag, number: i32) {
    let heard_until = lag.heard_until.get_or_insert_default();
    if let Some(at) = lag.unanswered.iter().position(|&(sent, _)| sent == number) {
        *heard_until = lag.unanswered[at].1;
        lag.unanswered.drain(..=at);
    }
}

pub(crate) fn note_leaving_mode(lag: &mut Lag, mode: GameMode, now: Duration) {
    if mode == GameMode::Spectator {
        lag.left_spectator = Some(now);
    }
    if matches!(mode, GameMode::Creative | GameMode::Spectator) {
        lag.left_flight = Some(now);
    }
}

pub(crate) fn may_still_spectate(lag: &Lag, now: Duration) -> bool {
    lag.left_spectator.is_some_and(|left| left >= unheard_since(lag, now))
}

pub(crate) fn may_still_fly(lag: &Lag, now: Duration) -> bool {
    lag.left_flight.is_some_and(|left| left >= unheard_since(lag, now))
}

/// Call once a beat, before clients are told of its changes.
pub(crate) fn plan_ping(region: &Region<'_>, player: &mut Player) {
    let now = region.engine_time();
    let lag = &mut player.movement.lag;
    let Some((_, pinged_at)) = lag.last_ping else { return add_ping(lag, now) };
    if lag.heard_until.is_none() || lag.rested_at >= now + PING_INTERVAL * QUICK_PINGS {
        return;
    }
    let changed = region.surroundings(player.state.pose.position).last_change();
    if changed.max(lag.left_flight).is_some_and(|changed| changed >= pinged_at) {
        add_ping(lag, now);
    }
}

/// Call after the client has been told of the beat's block changes.
pub fn send_due_ping(player: &mut Player) {
    let lag = &mut player.movement.lag;
    if std::mem::take(&mut lag.is_ping_due)
        && let Some((number, _)) = lag.last_ping
    {
        player.notify(Notice::Ping(number));
    }
}

fn add_ping(lag: &mut Lag, now: Duration) {
    let number = lag.last_ping.map_or(1, |(number, _)| number.wrapping_add(1));
    lag.last_ping = Some((number, now));
    lag.unanswered.retain(|&(_, sent)| sent + LONGEST_LAG >= now);
    lag.unanswered.push_back((number, now));
    lag.rested_at = lag.rested_at.max(now) + PING_INTERVAL;
    lag.is_ping_due = true;
}
