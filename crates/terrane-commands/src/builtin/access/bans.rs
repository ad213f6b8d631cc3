//! `kick`, `ban`, `ban-ip`, `banlist`, `pardon` and `pardon-ip`.

use std::net::IpAddr;

use terrane_access::{AddressBan, Ban, PlayerBan};
use terrane_data::Text;
use terrane_protocol::clientbound::Parser;

use super::{TARGETS, changed, report, targets};
use crate::arguments::Argument;
use crate::arguments::selector::{Selector, players};
use crate::arguments::text::message;
use crate::call::{Call, count};
use crate::feedback::{Result, list};
use crate::grammar::{Node, argument, level, literal};
use crate::source::Source;

const PLAYERS: Argument<Selector> = players("targets");
const REASON: Argument<Text> = message("reason");
/// A word has no colons, so a client shows an IPv6 address in red; it sends it all the same.
const ADDRESS: Argument<String> =
    Argument::new("target", Parser::Word, |reader, _| Ok(reader.until_space().into()));

pub(super) fn grammar() -> [Node; 6] {
    let banned_players = TARGETS.suggesting(|source| {
        source.access().lists().player_bans.iter().map(|it| it.account.name.clone()).collect()
    });
    let banned_addresses = ADDRESS.suggesting(|source| {
        source.access().lists().address_bans.iter().map(|it| it.ip.to_string()).collect()
    });
    let address_or_player = ADDRESS.suggesting(Source::player_names);
    [
        literal("kick").then(argument(PLAYERS).runs(kick).then(argument(REASON).runs(kick))),
        literal("ban").then(argument(TARGETS).runs(ban).then(argument(REASON).runs(ban))),
        literal("ban-ip").then(
            argument(address_or_player).runs(ban_address).then(argument(REASON).runs(ban_address)),
        ),
        literal("banlist")
            .runs(|call| list_bans(call, true, true))
            .then(literal("ips").runs(|call| list_bans(call, false, true)))
            .then(literal("players").runs(|call| list_bans(call, true, false))),
        literal("pardon").then(argument(banned_players).runs(pardon)),
        literal("pardon-ip").then(argument(banned_addresses).runs(pardon_address)),
    ]
    .map(|command| command.requires(level::ADMIN))
}

async fn kick(call: Call) -> Result<i32> {
    let players = call.players(call.get(PLAYERS)).await?;
    let reason =
        call.optional_text(REASON).await?.unwrap_or_else(|| tr!("multiplayer.disconnect.kicked"));
    for player in &players {
        call.announce(tr!("commands.kick.success", call.name_of(&player.entity()), reason));
        call.global().disconnect(player, reason.clone());
        call.pace().await;
    }
    Ok(count(players.len()))
}

async fn new_ban(call: &Call) -> Result<Ban> {
    let reason = call.optional_text(REASON).await?;
    Ok(Ban::new(call.plain_name(), reason.map(|it| it.to_string())))
}

async fn ban(call: Call) -> Result<i32> {
    let (ban, mut count) = (new_ban(&call).await?, 0);
    for account in targets(&call, []).await? {
        let line = tr!("commands.ban.success", account.name, ban.reason());
        let entry = PlayerBan { account, ban: ban.clone() };
        let change = call.global().edit_access(|it| &mut it.player_bans, |list| list.add(entry));
        count += i32::from(report(&call, change.await, line));
    }
    changed(count, tr!("commands.ban.failed"))
}

async fn pardon(call: Call) -> Result<i32> {
    let (access, mut count) = (call.access().lists(), 0);
    for account in targets(&call, access.player_bans.iter().map(|it| &it.account)).await? {
        let line = tr!("commands.pardon.success", account.name);
        let change = call
            .global()
            .edit_access(|it| &mut it.player_bans, move |list| list.remove(&account.uuid));
        count += i32::from(report(&call, change.await, line));
    }
    changed(count, tr!("commands.pardon.failed"))
}

async fn ban_address(call: Call) -> Result<i32> {
    let target = call.get(ADDRESS);
    let address = target.parse().ok().or_else(|| Some(call.shard().player(target)?.ip_address));
    let address: IpAddr = address.ok_or_else(|| tr!("commands.banip.invalid"))?;
    let entry = AddressBan { ip: address.to_canonical(), ban: new_ban(&call).await? };
    let mut players = call.shard().players();
    let line = tr!("commands.banip.success", entry.ip.to_string(), entry.ban.reason());
    let change = call.global().edit_access(|it| &mut it.address_bans, |list| list.add(entry)).await;
    changed(report(&call, change, line).into(), tr!("commands.banip.failed"))?;
    players.retain(|player| call.access().lists().address_refusal(player.ip_address).is_some());
    if !players.is_empty() {
        let names = list(players.iter().map(|player| call.name_of(&player.entity())));
        call.announce(tr!("commands.banip.info", players.len(), names));
    }
    Ok(count(players.len()))
}

async fn pardon_address(call: Call) -> Result<i32> {
    let address: IpAddr =
        call.get(ADDRESS).parse().map_err(|_| tr!("commands.pardonip.invalid"))?;
    let key = address.to_canonical();
    let line = tr!("commands.pardonip.success", key.to_string());
    let change =
        call.global().edit_access(|it| &mut it.address_bans, move |list| list.remove(&key));
    changed(report(&call, change.await, line).into(), tr!("commands.pardonip.failed"))
}

async fn list_bans(call: Call, of_players: bool, of_addresses: bool) -> Result<i32> {
    let access = call.access().lists();
    let players = access.player_bans.iter().map(|it| (it.account.name.clone(), &it.ban));
    let addresses = access.address_bans.iter().map(|it| (it.ip.to_string(), &it.ban));
    let mut bans = Vec::from_iter(players.filter(|_| of_players));
    bans.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    bans.extend(addresses.filter(|_| of_addresses));
    call.reply(match bans.len() {
        0 => tr!("commands.banlist.none"),
        length => tr!("commands.banlist.list", length),
    });
    for (name, ban) in &bans {
        call.reply(tr!("commands.banlist.entry", name, ban.source(), ban.reason()));
        call.pace().await;
    }
    Ok(count(bans.len()))
}
