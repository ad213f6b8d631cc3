//! The answer to the server list.

use terrane_protocol::LegacyPing;
use terrane_protocol::clientbound::status;
use terrane_protocol::serverbound::Status;

use crate::Host;
use crate::ending::Ending;
use crate::wire::Wire;

/// How many players the status ping names.
const SAMPLE_PLAYERS: usize = 12;

pub(crate) async fn answer(host: &Host, wire: &mut Wire) -> Result<(), Ending> {
    let mut request = Status::decode(&wire.exchange().await?)?;
    if request == Status::Request {
        let game = host.server.game();
        let players = game.shard.players();
        let most = if host.settings.hide_online_players { 0 } else { SAMPLE_PLAYERS };
        let listed = players.iter().filter(|player| player.allows_listing).take(most);
        wire.writer.queue(&status::Response {
            motd: &host.settings.motd,
            online_players: players.len(),
            max_players: game.settings.max_players,
            sample: &Vec::from_iter(listed.map(|player| (&*player.name, player.uuid))),
        });
        request = Status::decode(&wire.exchange().await?)?;
    }
    let Status::Ping(number) = request else { return Err(Ending::OutOfTurn("a ping")) };
    wire.writer.queue(&status::Pong(number));
    Ok(())
}

pub(crate) fn answer_legacy(host: &Host, wire: &mut Wire, ping: LegacyPing) {
    let (game, motd) = (host.server.game(), host.settings.motd.to_string());
    let answer = ping.answer(&motd, game.shard.player_count(), game.settings.max_players);
    wire.writer.queue_frames(answer.into());
}
