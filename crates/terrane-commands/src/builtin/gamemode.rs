//! `gamemode`.

use terrane_data::{GameMode, Text};
use terrane_protocol::clientbound::{Parser, SystemChat};
use terrane_rules::operations::EntityOperation;

use crate::arguments::Argument;
use crate::arguments::selector::{Selector, players};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};

const MODE: Argument<GameMode> = Argument::new("gamemode", Parser::GameMode, |reader, _| {
    let name = reader.word();
    GameMode::from_name(name).ok_or_else(|| reader.fail(tr!("argument.gamemode.invalid", name)))
});
const TARGETS: Argument<Selector> = players("target");

pub(super) fn grammar() -> Node {
    let mode = argument(MODE).runs(set).then(argument(TARGETS).runs(set));
    literal("gamemode").requires(level::GAME_MASTER).then(mode)
}

/// As in vanilla, nothing is said of a player who is in that mode already.
async fn set(call: Call) -> Result<i32> {
    let mode = *call.get(MODE);
    let targets = call.player_entities(call.optional(TARGETS)).await?;
    let outcomes = call.operate_on(&targets, EntityOperation::SetGameMode(mode)).await?;
    let name = Text::translate(format!("gameMode.{}", mode.name()), []);
    let mut changed = 0;
    for (target, _) in outcomes.into_iter().filter(|&(_, changes)| changes > 0) {
        if call.executor.as_ref().is_some_and(|executor| executor.info.uuid == target.info.uuid) {
            call.announce(tr!("commands.gamemode.success.self", name));
        } else {
            if let Some(player) = call.shard().player_by_id(target.info.uuid)
                && call.hears_feedback(&player)
            {
                call.global().send(&player, &SystemChat(&tr!("gameMode.changed", name)));
            }
            call.announce(tr!("commands.gamemode.success.other", call.name_of(target), name));
        }
        changed += 1;
        call.pace().await;
    }
    Ok(changed)
}
