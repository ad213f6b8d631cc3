//! The built-in commands. Each file gives its part of the grammar, and the handlers behind it.

mod access;
mod blocks;
mod bossbar;
mod chat;
mod entities;
mod execute;
mod experience;
mod forceload;
mod gamemode;
mod gamerule;
mod items;
mod objectives;
mod plugins;
mod regions;
mod saves;
mod scores;
mod server;
mod sounds;
mod spawn;
mod team;
mod teleport;
mod tick;
mod time;
mod title;
mod trigger;
mod weather;
mod worldborder;
mod worlds;

use crate::grammar::{Node, level, literal};

pub(crate) fn commands() -> Vec<Node> {
    let scoreboard = literal("scoreboard").requires(level::GAME_MASTER);
    let mut commands = vec![
        bossbar::grammar(),
        execute::grammar(),
        forceload::grammar(),
        gamemode::grammar(),
        gamerule::grammar(),
        plugins::grammar(),
        regions::grammar(),
        scoreboard.then(objectives::grammar()).then(scores::grammar()),
        team::grammar(),
        tick::grammar(),
        time::grammar(),
        title::grammar(),
        trigger::grammar(),
        weather::grammar(),
        worldborder::grammar(),
        worlds::grammar(),
    ];
    commands.extend(access::grammar());
    commands.extend(blocks::grammar());
    commands.extend(chat::grammar());
    commands.extend(entities::grammar());
    commands.extend(experience::grammar());
    commands.extend(items::grammar());
    commands.extend(saves::grammar());
    commands.extend(server::grammar());
    commands.extend(sounds::grammar());
    commands.extend(spawn::grammar());
    commands.extend(teleport::grammar());
    commands.into_iter().map(|command| command.with_permission_node().built_in()).collect()
}
