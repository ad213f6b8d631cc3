//! What the world needs from a connection, and what a connection feeds it.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use terrane_data::{Text, Uuid};
use terrane_protocol::Property;
use terrane_protocol::serverbound::{Play, Settings};

/// How many of a client's packets can wait for its region, and as many for the global tick.
/// Beyond that the connection is not read until there is room.
const QUEUE_PACKETS: usize = 512;

/// The way to one client. No method blocks.
pub trait ClientSink: Send + Sync {
    /// Queues whole frames, in order. A client that is too far behind is disconnected instead.
    fn send(&self, frames: Bytes);

    /// The same, but this thread may put them on the socket itself, if that takes them at once. It costs
    /// a system call, and saves handing the bytes to another core.
    fn send_now(&self, frames: &[u8]) {
        self.send(Bytes::copy_from_slice(frames));
    }

    /// About how many bytes are queued that the client's connection has not taken yet.
    fn backlog_bytes(&self) -> usize {
        0
    }

    /// How long the client took to answer, when it last did.
    fn latency(&self) -> Duration {
        Duration::ZERO
    }

    /// False for a player of a plugin's test, which stays where it is put, even in mid-air.
    fn can_fall(&self) -> bool {
        true
    }

    /// Ends the connection after what is queued. Only the first reason counts.
    fn disconnect(&self, reason: Text);
}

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
    /// A client to [`join`](crate::World::join) with, and its input.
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
