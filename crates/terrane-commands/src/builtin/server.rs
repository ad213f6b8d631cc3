//! `help`, `list` and `stop`.

use crate::arguments::{Argument, rest_of_line};
use crate::call::{Call, count};
use crate::feedback::{Result, list};
use crate::grammar::{Node, argument, level, literal};

const COMMAND: Argument<String> = rest_of_line("command");

pub(super) fn grammar() -> [Node; 3] {
    [
        literal("help").runs(help).then(argument(COMMAND).runs(help)),
        literal("list")
            .runs(|call| list_players(call, false))
            .then(literal("uuids").runs(|call| list_players(call, true))),
        literal("stop").requires(level::OWNER).runs(stop),
    ]
}

async fn help(call: Call) -> Result<i32> {
    let lines = match call.optional(COMMAND) {
        None => call.grammar().usage(call.rights()),
        Some(start) => (call.grammar().usage_after(start.trim_end(), call.rights()))
            .ok_or_else(|| tr!("commands.help.failed"))?,
    };
    lines.iter().for_each(|line| call.reply(line.as_str().into()));
    Ok(count(lines.len()))
}

async fn list_players(call: Call, with_uuids: bool) -> Result<i32> {
    let players = call.visible_players();
    let names = list(players.iter().map(|player| match with_uuids {
        true => tr!("commands.list.nameAndId", player.name, player.uuid.to_string()),
        false => call.name_of(&player.entity()),
    }));
    call.reply(tr!(
        "commands.list.players",
        players.len(),
        call.game().settings.max_players,
        names
    ));
    Ok(count(players.len()))
}

async fn stop(call: Call) -> Result<i32> {
    call.announce(tr!("commands.stop.stopping"));
    call.global().request_stop();
    Ok(1)
}
