//! The answer to the server list.

use std::time::{Duration, Instant};

use terrane_data::Uuid;
use terrane_protocol::LegacyPing;
use terrane_protocol::clientbound::status;
use terrane_protocol::serverbound::Status;
use terrane_world::{EventKind, Listener, ServerEntry};
use tokio::sync::Mutex;

use crate::Host;
use crate::ending::Ending;
use crate::wire::Wire;

/// How many players the status ping names.
const SAMPLE_PLAYERS: usize = 12;
/// Anybody can ping, so the plugins are asked only this often. They also have this long to answer.
const REVIEW_INTERVAL: Duration = Duration::from_secs(1);

/// What the plugins have last said, and until when that holds.
#[derive(Default)]
pub(crate) struct ReviewedListing(Mutex<Option<(ServerEntry, Instant)>>);

pub(crate) async fn answer(host: &Host, wire: &mut Wire) -> Result<(), Ending> {
    let mut request = Status::decode(&wire.exchange().await?)?;
    if request == Status::Request {
        let ServerEntry { motd, online_players, max_players, sample } = &listing(host).await;
        let shard = &host.server.game().shard;
        let id_of = |name| shard.player(name).map_or(Uuid::nil(), |player| player.uuid);
        wire.writer.queue(&status::Response {
            motd,
            online_players: *online_players,
            max_players: *max_players,
            sample: &Vec::from_iter(sample.iter().map(|name| (name.as_str(), id_of(name)))),
        });
        request = Status::decode(&wire.exchange().await?)?;
    }
    let Status::Ping(number) = request else { return Err(Ending::OutOfTurn("a ping")) };
    wire.writer.queue(&status::Pong(number));
    Ok(())
}

pub(crate) async fn answer_legacy(host: &Host, wire: &mut Wire, ping: LegacyPing) {
    let ServerEntry { motd, online_players, max_players, .. } = listing(host).await;
    wire.writer.queue_frames(ping.answer(&motd.to_string(), online_players, max_players).into());
}

async fn listing(host: &Host) -> ServerEntry {
    if !host.server.game().plugins.listens_for(EventKind::ServerPing) {
        return own_listing(host);
    }
    let mut reviewed = host.listing.0.lock().await;
    if let Some((listing, _)) = reviewed.as_ref().filter(|(_, until)| Instant::now() < *until) {
        return listing.clone();
    }
    let review =
        tokio::time::timeout(REVIEW_INTERVAL, host.server.review_listing(own_listing(host)));
    // A late global tick must not show players whom a plugin has hidden.
    let earlier = reviewed.as_ref().map(|(listing, _)| listing.clone());
    let listing = review.await.ok().flatten().or(earlier);
    let listing =
        listing.unwrap_or_else(|| ServerEntry { sample: Vec::new(), ..own_listing(host) });
    *reviewed = Some((listing.clone(), Instant::now() + REVIEW_INTERVAL));
    listing
}

fn own_listing(host: &Host) -> ServerEntry {
    let game = host.server.game();
    let mut players = game.shard.players();
    let hiding = game.shard.hiding();
    players.retain(|player| !hiding.hides_from_all(player.uuid));
    let most = if host.settings.hide_online_players { 0 } else { SAMPLE_PLAYERS };
    let listed = players.iter().filter(|player| player.allows_listing).take(most);
    ServerEntry {
        motd: host.settings.motd.clone(),
        online_players: players.len(),
        max_players: game.settings.max_players,
        sample: listed.map(|player| player.name.to_string()).collect(),
    }
}
