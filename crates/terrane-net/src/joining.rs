//! From the handshake to the start of play.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use terrane_data::Text;
use terrane_protocol::clientbound::login;
use terrane_protocol::serverbound::{Handshake, Intent, Login, Settings};
use terrane_protocol::{GAME_VERSION, PROTOCOL_VERSION};

use crate::addresses::Lease;
use crate::auth::Identity;
use crate::ending::Ending;
use crate::lobby::{Seat, Stage};
use crate::wire::{State, Wire};
use crate::{Host, configuring, status};

/// How long a connection over its address's limit gets to ask for the reason.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(2);

/// A proxy may hold configuration open, as for a resource pack.
const PROXY_PATIENCE: Duration = Duration::from_secs(600);

/// A connection, and what it holds of the limits.
pub(crate) struct Visitor {
    pub(crate) wire: Wire,
    /// Once a proxy has forwarded the player's address, that one.
    pub(crate) peer: SocketAddr,
    pub(crate) seat: Seat,
    /// Whether it has asked to log in, as scanners and health checks do not.
    pub(crate) is_login: bool,
    /// Once that has been vouched for.
    pub(crate) name: Option<String>,
    pub(crate) lease: Lease,
}

/// A client that is ready to play.
pub(crate) struct Joined {
    pub(crate) identity: Identity,
    pub(crate) address: IpAddr,
    pub(crate) settings: Settings,
}

impl Visitor {
    /// A status ping ends as [`Ending::Closed`].
    pub(crate) async fn join(&mut self, host: &Host) -> Result<Joined, Ending> {
        // Behind a proxy everybody comes from one address.
        if !host.is_behind_proxy() {
            match host.addresses.lease(self.peer.ip()) {
                Ok(lease) => self.lease = lease,
                Err(refusal) => return Err(self.turn_away(refusal).await),
            }
        }
        self.seat.sit(Stage::Silent);
        let identity = within(host.settings.timeout, self.log_in(host)).await?;
        self.seat.rise();
        let settings = configuring::wait_for_turn(host, &mut self.wire).await?;
        self.seat.sit(Stage::Identified);
        let configured = configuring::configure(host, &mut self.wire, settings);
        let patience = if host.is_behind_proxy() { PROXY_PATIENCE } else { host.settings.timeout };
        let settings = within(patience, configured).await?;
        self.wire.start_play(&host.read_limits);
        self.seat.rise();
        Ok(Joined { identity, address: self.peer.ip(), settings })
    }

    async fn turn_away(&mut self, refusal: Ending) -> Ending {
        self.seat.sit(Stage::Refused);
        let packet = within(REFUSAL_PATIENCE, self.wire.exchange()).await.unwrap_or_default();
        if Handshake::decode(&packet).is_ok_and(|it| it.intent != Intent::Status) {
            self.wire.enter(State::Login);
        }
        refusal
    }

    async fn log_in(&mut self, host: &Host) -> Result<Identity, Ending> {
        let (wire, game) = (&mut self.wire, host.server.game());
        greet(host, wire).await?;
        self.is_login = true;
        self.seat.sit(Stage::Greeted);
        let packet = wire.exchange().await?;
        let Login::Start { name, .. } = Login::decode(&packet)? else {
            return Err(Ending::OutOfTurn("the start of a login"));
        };
        // Before the account service is troubled.
        self.lease.count_login()?;
        let is_direct = !host.is_behind_proxy();
        if let Some(ban) = game.access.lists().address_refusal(self.peer.ip()).filter(|_| is_direct)
        {
            return Err(Ending::Refused(ban));
        }
        let identity = host.settings.auth.identify(wire, name).await?;
        let Identity { uuid, ref name, ref properties, forwarded_address } = identity;
        self.name = Some(name.clone());
        if let Some(address) = forwarded_address {
            self.peer.set_ip(address.to_canonical());
            self.lease = host.addresses.lease(address)?;
            self.lease.count_login()?;
        }
        if let Some(reason) = game.refusal(uuid, self.peer.ip()) {
            return Err(Ending::Refused(reason));
        }
        self.seat.sit(Stage::Identified);
        if let Some(threshold) = game.settings.framing.compression_threshold {
            wire.writer.queue(&login::Compress { threshold: threshold as i32 });
            wire.set_framing(game.settings.framing);
        }
        wire.writer.queue(&login::Success { uuid, name, properties });
        // The client switches as it reads that, so a goodbye must be in the next state's form.
        wire.enter(State::Configuration);
        match Login::decode(&wire.exchange().await?)? {
            Login::Acknowledged => Ok(identity),
            _ => Err(Ending::OutOfTurn("the acknowledgement of the login")),
        }
    }
}

/// Succeeds if the client wants to log in, and speaks our version.
async fn greet(host: &Host, wire: &mut Wire) -> Result<(), Ending> {
    if let Some(ping) = wire.reader.legacy_ping().await? {
        status::answer_legacy(host, wire, ping).await;
        return Err(Ending::Closed);
    }
    let packet = wire.exchange().await?;
    let Handshake { protocol_version, intent, .. } = Handshake::decode(&packet)?;
    if intent == Intent::Status {
        status::answer(host, wire).await?;
        return Err(Ending::Closed);
    }
    wire.enter(State::Login);
    if protocol_version != PROTOCOL_VERSION {
        // Clients from before 1.16.4 lack the better string.
        let key = "multiplayer.disconnect.outdated_client";
        let key = if protocol_version < 754 { key } else { "multiplayer.disconnect.incompatible" };
        return Err(Ending::Refused(Text::translate(key, [GAME_VERSION.into()])));
    }
    Ok(())
}

async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Ending>>,
) -> Result<T, Ending> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Ending::TimedOut))
}
