//! A player's connection, which travels with the body.

use std::sync::Arc;

use terrane_protocol::serverbound::Play;
use terrane_regions::{Bounds, Engine, Tickets};
use terrane_view::{Request, Viewer};
use terrane_world::{Player, nearest_first};

use super::player_step::Progress;
use super::state::Game;

pub(crate) struct Connection {
    pub(super) viewer: Viewer,
    pub(super) progress: Progress,
    packets: flume::Receiver<Play>,
    /// A request that waits for a block to break or for more of the region, and so holds up the
    /// packets behind it.
    held_back: Option<Request>,
    tickets: Option<(Bounds, Tickets<Game>)>,
}

impl Connection {
    pub(crate) fn new(viewer: Viewer, packets: flume::Receiver<Play>) -> Box<Self> {
        Box::new(Self {
            viewer,
            progress: Progress::default(),
            packets,
            held_back: None,
            tickets: None,
        })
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

    /// Whether [`hold_view`](Self::hold_view) would change nothing.
    pub(super) fn holds_view(&self, player: &Player) -> bool {
        let held = self.tickets.as_ref().map(|(held, _)| *held);
        held == Some(self.viewer.cells_to_hold(player, held))
    }

    pub(super) fn has_ended(&self) -> bool {
        self.packets.is_disconnected()
    }

    pub(super) fn waiting_requests(&self) -> usize {
        self.packets.len() + usize::from(self.held_back.is_some())
    }

    pub(super) fn next_request(&mut self, player: &mut Player) -> Option<Request> {
        if self.held_back.is_some() {
            return self.held_back.take();
        }
        Some(self.viewer.receive(player, self.packets.try_recv().ok()?))
    }

    /// Makes a request the next one again.
    pub(super) fn hold_back(&mut self, request: Request) {
        self.held_back = Some(request);
    }
}
