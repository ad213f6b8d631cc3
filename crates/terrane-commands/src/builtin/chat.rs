//! `say`, `msg`, `teammsg` and `tellraw`.

use std::sync::Arc;

use terrane_data::{ClickEvent, HoverEvent, NamedColor, Text, registry};
use terrane_protocol::clientbound::{ChatFormat, ProfilelessChat, SystemChat};
use terrane_world::PlayerHandle;

use crate::arguments::Argument;
use crate::arguments::selector::{Selector, players};
use crate::arguments::text::{component, message};
use crate::call::{Call, count};
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};
use crate::holder::team_label;
use crate::source::Source;
use crate::template::Template;

const TARGETS: Argument<Selector> = players("targets");
const MESSAGE: Argument<Text> = message("message");
const TEXT: Argument<Text> = component("message");

pub(super) fn grammar() -> [Node; 7] {
    [
        literal("say").requires(level::GAME_MASTER).then(argument(MESSAGE).runs(say)),
        literal("msg").then(argument(TARGETS).then(argument(MESSAGE).runs(whisper))),
        literal("tell").continues_as("msg"),
        literal("w").continues_as("msg"),
        literal("teammsg").then(argument(MESSAGE).runs(tell_team)),
        literal("tm").continues_as("teammsg"),
        literal("tellraw")
            .requires(level::GAME_MASTER)
            .then(argument(TARGETS).then(argument(TEXT).runs(tell_raw))),
    ]
}

/// Has `send` show each player the text, with that player's own scores in it.
pub(super) async fn show_each(
    source: &Source,
    players: &[Arc<PlayerHandle>],
    text: &Text,
    send: impl Fn(&PlayerHandle, &Text),
) -> Result<()> {
    let template = Template::new(source, text).await?;
    let mut text = template.render(None)?;
    for player in players {
        if template.is_personal {
            text = template.render(Some(&player.entity()))?;
        }
        send(player, &text);
        source.global().breathe().await;
    }
    Ok(())
}

async fn say(call: Call) -> Result<i32> {
    let (message, name) = (call.resolve(call.get(MESSAGE)).await?, call.name());
    tracing::info!("{}", tr!("chat.type.announcement", name, message));
    call.global().broadcast(&chat("say_command", &name, None, &message));
    Ok(1)
}

async fn whisper(call: Call) -> Result<i32> {
    let targets = call.players(call.get(TARGETS)).await?;
    let (message, name) = (call.resolve(call.get(MESSAGE)).await?, call.name());
    let speaker =
        call.executing_player().ok().and_then(|it| call.shard().player(&it.info.holder()));
    for target in &targets {
        let target_name = call.name_of(&target.entity());
        if let Some(speaker) = &speaker {
            let echo = chat("msg_command_outgoing", &name, Some(&target_name), &message);
            call.global().send(speaker, &echo);
        } else {
            let echo = tr!("commands.message.display.outgoing", target_name, message);
            call.insist(echo.color(NamedColor::Gray));
        }
        call.global().send(target, &chat("msg_command_incoming", &name, None, &message));
        call.pace().await;
    }
    Ok(count(targets.len()))
}

async fn tell_team(call: Call) -> Result<i32> {
    let speaker = &call.executing_entity()?.info;
    let team =
        call.board().team_of(&speaker.holder()).ok_or(tr!("commands.teammsg.failed.noteam"))?;
    let (message, name) = (call.resolve(call.get(MESSAGE)).await?, call.name());
    let label = team_label(&team)
        .on_hover(HoverEvent::ShowText(tr!("chat.type.team.hover")))
        .on_click(ClickEvent::SuggestCommand("/teammsg ".into()));
    let mut members = call.shard().players();
    members.retain(|player| call.board().membership().team_of(&player.name) == Some(&team.name));
    for member in &members {
        let chat_type = match member.uuid == speaker.uuid {
            true => "team_msg_command_outgoing",
            false => "team_msg_command_incoming",
        };
        call.global().send(member, &chat(chat_type, &name, Some(&label), &message));
        call.pace().await;
    }
    Ok(count(members.len()))
}

async fn tell_raw(call: Call) -> Result<i32> {
    let targets = call.players(call.get(TARGETS)).await?;
    let send = |player: &PlayerHandle, text: &Text| call.global().send(player, &SystemChat(text));
    show_each(&call, &targets, call.get(TEXT), send).await?;
    Ok(count(targets.len()))
}

fn chat<'a>(
    chat_type: &str,
    sender: &'a Text,
    target: Option<&'a Text>,
    message: &'a Text,
) -> ProfilelessChat<'a> {
    let chat_type = registry::id_of("chat_type", chat_type).expect("it is in the tables");
    ProfilelessChat { message, format: ChatFormat { chat_type, sender, target } }
}
