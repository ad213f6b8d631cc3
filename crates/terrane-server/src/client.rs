//! What a connection feeds the server.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use terrane_data::Uuid;
use terrane_protocol::Property;
use terrane_protocol::serverbound::{Play, Settings};
use terrane_view::ClientSink;

/// How many of a client's packets can wait for its region, and as many for the global tick.
/// Beyond that the connection is not read until there is room.
const QUEUE_PACKETS: usize = 512;

/// A client that has logged in and been configured.
pub struct Client {
    pub(crate) uuid: Uuid,
    pub(crate) name: Arc<str>,
    /// Where the player is, behind any proxy. It starts as loopback.
    pub address: IpAddr,
    /// The player's skin. It starts empty.
    pub properties: Vec<Property>,
    pub(crate) settings: Settings,
    pub(crate) sink: Arc<dyn ClientSink>,
    /// Packets about the player's body, for its region.
    pub(crate) actions: flume::Receiver<Play>,
    /// Chat, commands and the like, for the global tick.
    pub(crate) requests: flume::Receiver<Play>,
}

/// The way from one client. Dropping it is how the player leaves, so that happens exactly once.
pub struct ClientInput {
    actions: flume::Sender<Play>,
    requests: flume::Sender<Play>,
}

impl Client {
    /// A client to [`join`](crate::Server::join) with, and its input.
    pub fn new(
        uuid: Uuid,
        name: &str,
        settings: Settings,
        sink: Arc<dyn ClientSink>,
    ) -> (Self, ClientInput) {
        let (action_sender, actions) = flume::bounded(QUEUE_PACKETS);
        let (request_sender, requests) = flume::bounded(QUEUE_PACKETS);
        let (address, properties) = (Ipv4Addr::LOCALHOST.into(), Vec::new());
        let client = Self {
            uuid,
            name: name.into(),
            address,
            properties,
            settings,
            sink,
            actions,
            requests,
        };
        (client, ClientInput { actions: action_sender, requests: request_sender })
    }
}

impl ClientInput {
    /// Passes a packet on, waiting while its queue is full. After the player is gone it is dropped.
    pub async fn send(&self, packet: Play) {
        let queue = match packet {
            Play::Chat(_)
            | Play::Command(_)
            | Play::TabComplete { .. }
            | Play::Respawn
            | Play::Screen(_)
            | Play::Spectate(_) => &self.requests,
            _ => &self.actions,
        };
        if let Err(flume::TrySendError::Full(packet)) = queue.try_send(packet) {
            let _ = queue.send_async(packet).await;
        }
    }
}
