//! A player's connection, which travels with the body, and the player's step of each tick.

use std::sync::Arc;

use terrane_protocol::serverbound::Play;
use terrane_regions::{Bounds, Engine, Tick, Tickets};
use terrane_rules::players;
use terrane_view::{Request, Viewer};
use terrane_world::{EntityMut, Player, Region, nearest_first};

use super::entity_context::{EntityContext, Fate};
use super::state::Game;

/// Handlers that keep asking for more hold a player who has quit for ten seconds at most.
const MAX_QUITTING_BEATS: u32 = 200;

pub(crate) struct Connection {
    pub(super) viewer: Viewer,
    packets: flume::Receiver<Play>,
    /// A request that waits for a block to break, and so holds up the packets behind it.
    held_back: Option<Request>,
    tickets: Option<(Bounds, Tickets<Game>)>,
}

impl Connection {
    pub(crate) fn new(viewer: Viewer, packets: flume::Receiver<Play>) -> Box<Self> {
        Box::new(Self { viewer, packets, held_back: None, tickets: None })
    }

    /// Keeps the cells in view loaded, and asks for the nearest first.
    pub(crate) fn hold_view(&mut self, engine: &Arc<Engine<Game>>, player: &Player) {
        let held = self.tickets.as_ref().map(|(held, _)| *held);
        let bounds = self.viewer.cells_to_hold(player, held);
        if held != Some(bounds) {
            let cells = nearest_first(bounds, player.location().cell());
            self.tickets = Some((bounds, Tickets::new(engine, cells)));
        }
    }

    /// Acts on what the client has sent, and says whether the connection has ended.
    fn act_on_packets(&mut self, region: &mut Region<'_>, player: &mut Player) -> bool {
        // This is read first, so that everything sent before the connection ended still counts.
        let has_ended = self.packets.is_disconnected();
        for _ in 0..self.packets.len() + usize::from(self.held_back.is_some()) {
            let Some(request) = self.next_request(player) else { break };
            if !has_ended && request.action.as_ref().is_some_and(|it| it.must_wait(region, player))
            {
                self.held_back = Some(request);
                break;
            }
            if let Some(action) = request.action {
                action.perform(region, player);
            }
            self.viewer.acknowledge(request.sequence);
        }
        has_ended
    }

    fn next_request(&mut self, player: &mut Player) -> Option<Request> {
        if self.held_back.is_some() {
            return self.held_back.take();
        }
        Some(self.viewer.receive(player, self.packets.try_recv().ok()?))
    }
}

/// Acts on what the client has sent, and then runs the rules that never rest.
pub(super) fn step_player(context: &mut EntityContext<'_, '_>, tick: Tick, is_frozen: bool) {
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
    players::greet(region, player);
    if tick.is_beat {
        if connection.act_on_packets(region, player) {
            if quit(game, region, player) {
                *fate = Fate::Gone;
            } else {
                connection.hold_view(engine, player);
            }
            return;
        }
        players::continue_actions(region, player);
    }
    // Freezing leaves players out.
    let lives = if is_frozen { tick.is_beat } else { tick.plays };
    if lives && !player.has_quit() {
        players::live(region, player);
    }
    if tick.is_beat {
        players::end_beat(region, player);
        connection.viewer.end_step(region, player);
        connection.hold_view(engine, player);
    }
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
