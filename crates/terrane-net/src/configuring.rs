//! The configuration state, in which a client waits for its turn and then gets the registries.

use std::pin::pin;

use bytes::Bytes;
use terrane_data::registry;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::configuration;
use terrane_protocol::serverbound::{Configuration, KnownPack, Settings};
use tokio::time::{Instant, sleep_until};

use crate::auth::Auth;
use crate::ending::Ending;
use crate::wire::{State, Wire};
use crate::{Host, keep_alive_interval};

/// Takes as long as the queue does, if the client answers keep-alives. Gives any settings it sent.
pub(crate) async fn wait_for_turn(host: &Host, wire: &mut Wire) -> Result<Settings, Ending> {
    let (mut turn, mut settings) =
        (pin!(host.queue.turn(|| weight_of_a_join(host))), Settings::default());
    let (timeout, mut heard_at) = (host.settings.timeout, Instant::now());
    let mut next_keep_alive = heard_at + keep_alive_interval(timeout);
    loop {
        tokio::select! {
            biased;
            turn = &mut turn => return turn.map(|()| settings),
            () = sleep_until(next_keep_alive) => {
                if heard_at.elapsed() > timeout {
                    return Err(Ending::TimedOut);
                }
                wire.writer.queue(&configuration::KeepAlive(0));
                next_keep_alive = Instant::now() + keep_alive_interval(timeout);
            }
            packet = wire.exchange() => match Configuration::decode(&packet?)? {
                Configuration::Settings(new) => settings = new,
                Configuration::KeepAlive(_) => heard_at = Instant::now(),
                Configuration::Ignored => {}
                _ => return Err(Ending::OutOfTurn("a keep-alive, while waiting to join")),
            },
        }
    }
}

pub(crate) async fn configure(
    host: &Host,
    wire: &mut Wire,
    mut settings: Settings,
) -> Result<Settings, Ending> {
    wire.writer.queue(&configuration::Brand("Terrane"));
    wire.writer.queue(&configuration::FeatureFlags);
    wire.writer.queue(&configuration::KnownPacks(&[KnownPack::CORE]));
    let mut has_registries = false;
    loop {
        match Configuration::decode(&wire.exchange().await?)? {
            Configuration::Settings(new) => settings = new,
            // Entries go in full whatever the client has, so that every client gets the same bytes.
            Configuration::KnownPacks(_) if !has_registries => {
                let framing = host.server.game().settings.framing;
                let frames = host.configuration.get_or_init(|| registries_and_finish(framing));
                wire.writer.queue_frames(frames.clone());
                wire.enter(State::Finishing);
                has_registries = true;
            }
            Configuration::Finished if has_registries => return Ok(settings),
            Configuration::KnownPacks(_) => {
                return Err(Ending::OutOfTurn("the end of configuration"));
            }
            Configuration::Finished => return Err(Ending::OutOfTurn("the list of known packs")),
            Configuration::KeepAlive(_) | Configuration::Ignored => {}
        }
    }
}

fn registries_and_finish(framing: Framing) -> Bytes {
    let mut out = Vec::new();
    for registry in registry::REGISTRIES {
        framing.write(&mut out, &configuration::RegistryData(registry));
    }
    framing.write(&mut out, &configuration::Tags);
    framing.write(&mut out, &configuration::Finish);
    out.into()
}

/// A player who joins is sent everybody's skin, over a kilobyte each, and the cipher is slow.
fn weight_of_a_join(host: &Host) -> usize {
    match host.settings.auth {
        Auth::Online(..) => 1 + host.server.game().shard.player_count() / 100,
        _ => 1,
    }
}
