//! A player's step of each tick: what the client has sent, and then the rules that never rest.
//!
//! The step can stop before any action or routine that does not fit the extent of the region that it
//! has, and go on later in the tick with a wider one. Invariant: its parts run once each and in their
//! order, whatever the extents.

use terrane_regions::Tick;
use terrane_rules::players::{self, Routine, suffer_owed_damage};
use terrane_world::{EntityMut, Player, Region, note_work_at};

use super::connection::Connection;
use super::entity_context::{EntityContext, Fate};
use super::state::Game;

/// Handlers that keep asking for more hold a player who has quit for ten seconds at most.
const MAX_QUITTING_BEATS: u32 = 200;
/// A parallel phase has no safepoint, so it takes only this many requests from each player.
const REQUESTS_PER_PHASE: usize = 8;

const PARTS: [Part; 10] = [
    Part::Routine(Routine::Greet, When::Always),
    Part::Requests,
    Part::Routine(Routine::FinishClosing, When::Always),
    Part::Routine(Routine::Fall, When::OnBeat),
    Part::Routine(Routine::ContinueActions, When::OnBeat),
    Part::Routine(Routine::SufferHazards, When::Living),
    Part::Routine(Routine::Digest, When::Living),
    Part::Routine(Routine::KeepScores, When::Living),
    Part::Routine(Routine::EndBeat, When::OnBeat),
    Part::View,
];

/// What kind of tick it is for players.
#[derive(Clone, Copy)]
pub(super) struct PlayerTick {
    is_beat: bool,
    lives: bool,
}

/// How far a player has got in this tick.
#[derive(Default)]
pub(super) struct Progress {
    parts_done: usize,
    /// What arrives after the step has begun waits for the next beat.
    requests_left: usize,
    has_ended: bool,
}

/// Why a step has stopped before its end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    /// Its next part does not fit the extent.
    NeedsMore,
    /// It has had its share of this phase.
    HadItsShare,
}

#[derive(Clone, Copy)]
enum Part {
    Routine(Routine, When),
    Requests,
    View,
}

#[derive(Clone, Copy)]
enum When {
    Always,
    OnBeat,
    Living,
}

impl PlayerTick {
    pub(super) fn new(tick: Tick, is_frozen: bool) -> Self {
        // Freezing leaves players out.
        Self { is_beat: tick.is_beat, lives: if is_frozen { tick.is_beat } else { tick.plays } }
    }
}

/// The whole step at once.
pub(super) fn step_player(context: &mut EntityContext<'_, '_>, tick: PlayerTick) {
    if let Some(connection) = &mut context.connection {
        begin_step(connection, tick);
    }
    finish_step(context, tick);
}

pub(super) fn begin_step(connection: &mut Connection, tick: PlayerTick) {
    // This is read first, so that everything sent before the connection ended still counts.
    let has_ended = tick.is_beat && connection.has_ended();
    let requests_left = if tick.is_beat { connection.waiting_requests() } else { 0 };
    connection.progress = Progress { parts_done: 0, requests_left, has_ended };
}

/// Goes on with a step that has begun, as far as a part of the region allows.
pub(super) fn continue_step(
    region: &mut Region<'_>,
    player: &mut Player,
    connection: &mut Connection,
    tick: PlayerTick,
) -> Result<(), Pause> {
    if connection.progress.has_ended {
        return Err(Pause::NeedsMore);
    }
    run_parts(region, player, connection, tick)?;
    player.publish();
    // The order of tickets decides the order of loads, so only the region's thread takes them.
    if tick.is_beat && !connection.holds_view(player) { Err(Pause::NeedsMore) } else { Ok(()) }
}

/// Does all that is left of a step that has begun.
pub(super) fn finish_step(context: &mut EntityContext<'_, '_>, tick: PlayerTick) {
    let game = context.game();
    let EntityContext {
        region,
        entity: EntityMut::Player(player),
        connection: Some(connection),
        engine,
        fate,
    } = context
    else {
        return;
    };
    let outcome = run_parts(region, player, connection, tick);
    assert!(outcome.is_ok(), "everything fits the whole region");
    if connection.progress.has_ended && quit(game, region, player) {
        *fate = Fate::Gone;
    } else if tick.is_beat {
        connection.hold_view(engine, player);
    }
}

/// The step of a player whose connection has ended stops after the requests.
fn run_parts(
    region: &mut Region<'_>,
    player: &mut Player,
    connection: &mut Connection,
    tick: PlayerTick,
) -> Result<(), Pause> {
    note_work_at(player.location().block());
    while let Some(&part) = PARTS.get(connection.progress.parts_done) {
        require(suffer_owed_damage(region, player))?;
        match part {
            Part::Routine(routine, when) => {
                let is_due = match when {
                    When::Always => true,
                    When::OnBeat => tick.is_beat,
                    When::Living => tick.lives && !player.has_quit(),
                };
                if is_due {
                    require(routine.fits(region, player))?;
                    routine.perform(region, player);
                }
            }
            Part::Requests => {
                act_on_requests(region, player, connection)?;
                if connection.progress.has_ended {
                    break;
                }
            }
            Part::View if tick.is_beat => connection.viewer.end_step(region, player),
            Part::View => {}
        }
        connection.progress.parts_done += 1;
    }
    Ok(())
}

fn act_on_requests(
    region: &mut Region<'_>,
    player: &mut Player,
    connection: &mut Connection,
) -> Result<(), Pause> {
    let mut taken = 0;
    while connection.progress.requests_left > 0 {
        require(suffer_owed_damage(region, player))?;
        if taken == REQUESTS_PER_PHASE && !region.is_whole() {
            return Err(Pause::HadItsShare);
        }
        let Some(request) = connection.next_request(player) else { break };
        if let Some(action) = &request.action {
            if !action.fits(region, player) {
                connection.hold_back(request);
                return Err(Pause::NeedsMore);
            }
            if !connection.progress.has_ended && action.must_wait(region, player) {
                connection.hold_back(request);
                break;
            }
        }
        if let Some(action) = request.action {
            action.perform(region, player);
        }
        connection.viewer.acknowledge(request.sequence);
        connection.progress.requests_left -= 1;
        taken += 1;
    }
    Ok(())
}

fn require(fits: bool) -> Result<(), Pause> {
    if fits { Ok(()) } else { Err(Pause::NeedsMore) }
}

/// Says whether the body can go now. A teleport, a hurt or a command that a plugin has asked for is a
/// step of its own, so the body stays, without acting, until none of them waits for it any more.
fn quit(game: &Game, region: &mut Region<'_>, player: &mut Player) -> bool {
    let waited = players::quit(region, player);
    if !game.plugins.has_requests_for(player.handle.uuid) {
        return true;
    }
    if waited >= MAX_QUITTING_BEATS {
        tracing::warn!(
            "{} has left with teleports, damage or commands of plugins still waiting",
            player.handle.name
        );
    }
    waited >= MAX_QUITTING_BEATS
}
