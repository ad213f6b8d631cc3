//! `bossbar`.

use std::sync::Arc;

use terrane_data::{NamedColor, Text};
use terrane_protocol::clientbound::{BarColor, BarStyle, Parser};
use terrane_world::{BossBar, BossBarError};

use crate::arguments::selector::{Selector, players};
use crate::arguments::text::component;
use crate::arguments::{Argument, boolean, integer};
use crate::call::{Call, count};
use crate::feedback::{self, Failure, Result};
use crate::grammar::{Node, argument, level, literal};
use crate::holder::bracketed;

const NEW_ID: Argument<String> =
    Argument::new("id", Parser::ResourceLocation, |reader, _| reader.identifier());
pub(super) const ID: Argument<String> = NEW_ID
    .suggesting(|source| source.shard().boss_bars().iter().map(|(id, _)| id.to_string()).collect());
const NAME: Argument<Text> = component("name");
const VALUE: Argument<i32> = integer("value", Some(0));
const MAX: Argument<i32> = integer("max", Some(1));
const VISIBLE: Argument<bool> = boolean("visible");
const TARGETS: Argument<Selector> = players("targets");

pub(super) fn grammar() -> Node {
    let colors = BarColor::ALL.map(|it| literal(it.name()).runs(move |call| set_color(call, it)));
    let styles = BarStyle::ALL.map(|it| literal(it.name()).runs(move |call| set_style(call, it)));
    let set = argument(ID).then_each([
        literal("name").then(argument(NAME).runs(set_name)),
        literal("color").then_each(colors),
        literal("style").then_each(styles),
        literal("value").then(argument(VALUE).runs(set_value)),
        literal("max").then(argument(MAX).runs(set_max)),
        literal("visible").then(argument(VISIBLE).runs(set_visible)),
        literal("players").runs(set_players).then(argument(TARGETS).runs(set_players)),
    ]);
    let get = argument(ID).then_each([
        literal("value").runs(get_value),
        literal("max").runs(get_max),
        literal("visible").runs(get_visible),
        literal("players").runs(get_players),
    ]);
    literal("bossbar").requires(level::GAME_MASTER).then_each([
        literal("add").then(argument(NEW_ID).then(argument(NAME).runs(add))),
        literal("remove").then(argument(ID).runs(remove)),
        literal("list").runs(list),
        literal("set").then(set),
        literal("get").then(get),
    ])
}

/// The bar that [`ID`] names, as it is now.
pub(super) fn named_in(call: &Call) -> Result<Arc<BossBar>> {
    let id = call.get(ID);
    call.shard().boss_bar(id).ok_or_else(|| tr!("commands.bossbar.unknown", id).into())
}

async fn add(call: Call) -> Result<i32> {
    let (id, bar) = (call.get(NEW_ID), BossBar::new(call.resolve(call.get(NAME)).await?));
    if call.shard().boss_bar(id).is_some() {
        return Err(tr!("commands.bossbar.create.failed", id).into());
    }
    let label = label(id, &bar);
    call.shard().set_boss_bar(call.token(), id, bar)?;
    call.announce(tr!("commands.bossbar.create.success", label));
    Ok(count(call.shard().boss_bars().iter().count()))
}

async fn remove(call: Call) -> Result<i32> {
    let (_, label) = labelled(&call)?;
    call.shard().remove_boss_bar(call.token(), call.get(ID));
    call.announce(tr!("commands.bossbar.remove.success", label));
    Ok(count(call.shard().boss_bars().iter().count()))
}

async fn list(call: Call) -> Result<i32> {
    let bars = call.shard().boss_bars();
    let total = bars.iter().count();
    let labels = feedback::list(bars.iter().map(|(id, bar)| label(id, bar)));
    call.reply(match total {
        0 => tr!("commands.bossbar.list.bars.none"),
        _ => tr!("commands.bossbar.list.bars.some", total, labels),
    });
    Ok(count(total))
}

async fn get_value(call: Call) -> Result<i32> {
    let (bar, label) = labelled(&call)?;
    call.reply(tr!("commands.bossbar.get.value", label, bar.value));
    Ok(bar.value)
}

async fn get_max(call: Call) -> Result<i32> {
    let (bar, label) = labelled(&call)?;
    call.reply(tr!("commands.bossbar.get.max", label, bar.max));
    Ok(bar.max)
}

async fn get_visible(call: Call) -> Result<i32> {
    let (bar, label) = labelled(&call)?;
    call.reply(match bar.is_visible {
        true => tr!("commands.bossbar.get.visible.visible", label),
        false => tr!("commands.bossbar.get.visible.hidden", label),
    });
    Ok(bar.is_visible.into())
}

async fn get_players(call: Call) -> Result<i32> {
    let (bar, label) = labelled(&call)?;
    let (online, names) = online(&call, &bar);
    call.reply(match online {
        0 => tr!("commands.bossbar.get.players.none", label),
        _ => tr!("commands.bossbar.get.players.some", label, online, names),
    });
    Ok(count(online))
}

async fn set_name(call: Call) -> Result<i32> {
    let name = call.resolve(call.get(NAME)).await?;
    let label = change(&call, |bar| bar.name = name, tr!("commands.bossbar.set.name.unchanged"))?;
    call.announce(tr!("commands.bossbar.set.name.success", label));
    Ok(0)
}

async fn set_color(call: Call, color: BarColor) -> Result<i32> {
    let label =
        change(&call, |bar| bar.color = color, tr!("commands.bossbar.set.color.unchanged"))?;
    call.announce(tr!("commands.bossbar.set.color.success", label));
    Ok(0)
}

async fn set_style(call: Call, style: BarStyle) -> Result<i32> {
    let label =
        change(&call, |bar| bar.style = style, tr!("commands.bossbar.set.style.unchanged"))?;
    call.announce(tr!("commands.bossbar.set.style.success", label));
    Ok(0)
}

async fn set_value(call: Call) -> Result<i32> {
    let value = *call.get(VALUE);
    let label =
        change(&call, |bar| bar.value = value, tr!("commands.bossbar.set.value.unchanged"))?;
    call.announce(tr!("commands.bossbar.set.value.success", label, value));
    Ok(value)
}

async fn set_max(call: Call) -> Result<i32> {
    let max = *call.get(MAX);
    let label = change(&call, |bar| bar.max = max, tr!("commands.bossbar.set.max.unchanged"))?;
    call.announce(tr!("commands.bossbar.set.max.success", label, max));
    Ok(max)
}

async fn set_visible(call: Call) -> Result<i32> {
    let is_visible = *call.get(VISIBLE);
    let unchanged = match is_visible {
        true => tr!("commands.bossbar.set.visibility.unchanged.visible"),
        false => tr!("commands.bossbar.set.visibility.unchanged.hidden"),
    };
    let label = change(&call, |bar| bar.is_visible = is_visible, unchanged)?;
    call.announce(match is_visible {
        true => tr!("commands.bossbar.set.visible.success.visible", label),
        false => tr!("commands.bossbar.set.visible.success.hidden", label),
    });
    Ok(0)
}

async fn set_players(call: Call) -> Result<i32> {
    let targets = match call.optional(TARGETS) {
        Some(targets) => call.select(targets).await?,
        None => Vec::new(),
    };
    let players = targets.iter().filter(|it| it.info.player.is_some()).map(|it| it.info.uuid);
    let unchanged = tr!("commands.bossbar.set.players.unchanged");
    let label = change(&call, |bar| bar.players = players.collect(), unchanged)?;
    let (online, names) = online(&call, &*named_in(&call)?);
    call.announce(match online {
        0 => tr!("commands.bossbar.set.players.success.none", label),
        _ => tr!("commands.bossbar.set.players.success.some", label, online, names),
    });
    Ok(count(online))
}

/// Edits the bar, and gives its new label.
fn change(call: &Call, edit: impl FnOnce(&mut BossBar), unchanged: Text) -> Result<Text> {
    let before = named_in(call)?;
    let mut bar = BossBar::clone(&before);
    edit(&mut bar);
    if bar == *before {
        return Err(unchanged.into());
    }
    let label = label(call.get(ID), &bar);
    call.shard().set_boss_bar(call.token(), call.get(ID), bar)?;
    Ok(label)
}

/// How many of its players are online, and their names.
fn online(call: &Call, bar: &BossBar) -> (usize, Text) {
    let mut players = call.shard().players();
    players.retain(|player| bar.players.contains(&player.uuid));
    (players.len(), feedback::list(players.iter().map(|player| call.name_of(&player.entity()))))
}

fn labelled(call: &Call) -> Result<(Arc<BossBar>, Text)> {
    let bar = named_in(call)?;
    let label = label(call.get(ID), &bar);
    Ok((bar, label))
}

fn label(id: &str, bar: &BossBar) -> Text {
    bracketed(&bar.name, id).color(match bar.color {
        BarColor::Pink => NamedColor::Red,
        BarColor::Blue => NamedColor::Blue,
        BarColor::Red => NamedColor::DarkRed,
        BarColor::Green => NamedColor::Green,
        BarColor::Yellow => NamedColor::Yellow,
        BarColor::Purple => NamedColor::DarkBlue,
        BarColor::White => NamedColor::White,
    })
}

impl From<BossBarError> for Failure {
    fn from(error: BossBarError) -> Self {
        Text::literal(error.to_string()).into()
    }
}
