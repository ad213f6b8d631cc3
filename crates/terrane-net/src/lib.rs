//! Connections: framing, encryption, status, login, configuration and keep-alives. Whatever a client
//! does wrong ends its own connection and nothing else.
//!
//! This crate is internal to Terrane and makes no stability promise.

mod addresses;
mod auth;
mod configuring;
mod ending;
mod joining;
mod lobby;
mod playing;
mod queue;
mod quota;
mod runtime;
mod sink;
mod status;
mod wire;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use ipnet::IpNet;
use terrane_data::Text;
use terrane_server::Server;
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use crate::addresses::{Addresses, Lease};
pub use crate::auth::{AccountService, Auth, ServerKey};
use crate::ending::Ending;
use crate::joining::Visitor;
use crate::lobby::{Lobby, Stage};
use crate::queue::LoginQueue;
pub use crate::runtime::runtime;
use crate::wire::{ReadLimits, Wire};

/// How many connections the system may queue for us: after a restart, everybody comes at once.
const BACKLOG: u32 = 4096;
/// The pause after `accept` fails, which is usually for lack of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(250);

/// The network's tunables.
pub struct NetSettings {
    /// Who vouches for a player's name.
    pub auth: Auth,
    /// The line under the server's name in the server list.
    pub motd: Text,
    /// Whether the server list leaves out the names of those who are online.
    pub hide_online_players: bool,
    /// How long a client has to log in, and to answer a keep-alive.
    pub timeout: Duration,
    /// A client that keeps sending more is disconnected.
    pub max_packets_per_second: u32,
    /// How many connections there may be that neither play nor wait in the queue.
    pub max_pending_logins: usize,
    /// For one IPv4 address or one IPv6 /64.
    pub max_connections_per_address: usize,
    /// The addresses that have no limits of their own.
    pub throttle_exempt: Vec<IpNet>,
    /// Further players wait in a queue.
    pub max_logins_per_second: u32,
}

struct Host {
    server: Arc<Server>,
    settings: NetSettings,
    addresses: Arc<Addresses>,
    lobby: Arc<Lobby>,
    queue: LoginQueue,
    read_limits: ReadLimits,
    listing: status::ReviewedListing,
    /// The registries and tags, framed for the first login and shared by the rest.
    configuration: OnceLock<Bytes>,
}

impl Host {
    fn is_behind_proxy(&self) -> bool {
        matches!(self.settings.auth, Auth::Velocity(_))
    }
}

/// Binds `address`. Call it inside a tokio runtime.
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets a restart bind while the last run's connections linger. On Windows it would instead let
    // two servers share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Accepts clients until dropped. Connections that are open by then go on.
pub async fn serve(listener: TcpListener, server: Arc<Server>, settings: NetSettings) {
    let host = Arc::new(Host {
        addresses: Addresses::new(
            settings.max_connections_per_address,
            settings.throttle_exempt.clone(),
        ),
        lobby: Lobby::new(settings.max_pending_logins),
        queue: LoginQueue::new(settings.max_logins_per_second, server.game().settings.max_players),
        read_limits: ReadLimits::new(settings.max_packets_per_second),
        server,
        settings,
        listing: status::ReviewedListing::default(),
        configuration: OnceLock::new(),
    });
    let mut is_failing = false;
    loop {
        let accepted = listener.accept().await;
        let was_failing = std::mem::replace(&mut is_failing, accepted.is_err());
        match accepted {
            Ok((stream, peer)) => _ = tokio::spawn(connection(host.clone(), stream, peer)),
            Err(error) => {
                if !was_failing {
                    tracing::warn!("Cannot accept a connection: {error}");
                }
                tokio::time::sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

async fn connection(host: Arc<Host>, stream: TcpStream, peer: SocketAddr) {
    let visitor = Visitor {
        wire: Wire::new(stream, &host.read_limits),
        peer: SocketAddr::new(peer.ip().to_canonical(), peer.port()),
        seat: host.lobby.seat(),
        is_login: false,
        name: None,
        lease: Lease::EXEMPT,
    };
    let evicted = visitor.seat.evicted();
    tokio::select! {
        biased;
        () = evicted => tracing::warn!("Dropping unfinished logins: there are more than network.max_pending_logins"),
        () = visit(&host, visitor) => {}
    }
}

async fn visit(host: &Host, mut visitor: Visitor) {
    let joined = visitor.join(host).await;
    let Visitor { mut wire, peer, mut seat, is_login, name, lease: _lease } = visitor;
    let name = name.unwrap_or_default();
    let ending = match joined {
        Ok(joined) => {
            tracing::info!("UUID of player {name} is {}", joined.identity.uuid);
            tracing::info!("{name}[/{peer}] logged in");
            let ending;
            (wire, ending) = playing::play(host, wire, joined).await;
            tracing::info!("{name} lost connection: {ending}");
            ending
        }
        Err(ending) => {
            // Anybody can cause these, so they are warnings, whose repeats the log leaves out.
            let who = format!("{name}/{}", peer.ip());
            match ending {
                Ending::Refused(_) => tracing::warn!("Refused {who}: {ending}"),
                _ if is_login && !matches!(ending, Ending::Closed | Ending::Socket(_)) => {
                    tracing::warn!("{who} failed to log in: {ending}");
                }
                _ => tracing::debug!("{who} lost connection: {ending}"),
            }
            seat.sit(Stage::Refused);
            ending
        }
    };
    wire.close(ending.farewell()).await;
}

/// The client gives up after 30 s of silence, and should get three chances within our time-out.
fn keep_alive_interval(timeout: Duration) -> Duration {
    (timeout / 3).min(Duration::from_secs(10))
}
