//! What players are shown, and commands.

use mlua::{Result, Table};
use serde::Deserialize;
use terrane_data::{BarColor, BarStyle, Text};
use terrane_plugins::Target;
use terrane_world::{BossBar, Sidebar};

use super::convert::{Shaped, Who, Whole, Words, check_keys, option};
use super::object::{Object, with};
use super::refusal::{Outcome, invalid};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Title {
    subtitle: Option<Words>,
    fade_in: Option<u16>,
    stay: Option<u16>,
    fade_out: Option<u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lines {
    title: Words,
    #[serde(deserialize_with = "terrane_plugins::list")]
    lines: Vec<Words>,
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("tell", |scope, (Who(player), Words(text))| scope.tell(player, text))?;
    ctx.method("broadcast", |scope, Words(text)| scope.broadcast(text))?;
    ctx.method("action_bar", |scope, (Who(player), Words(text))| scope.action_bar(player, text))?;
    ctx.method(
        "title",
        |scope,
         (Who(player), Words(title), Shaped(Title { subtitle, fade_in, stay, fade_out }))| {
            let ticks =
                [fade_in.unwrap_or(10), stay.unwrap_or(70), fade_out.unwrap_or(20)].map(i32::from);
            scope.title(player, title, subtitle.map(|it| it.0).unwrap_or_default(), ticks)
        },
    )?;
    ctx.method("play_sound", |scope, (Who(player), name): (_, String)| {
        scope.play_sound(player, &name)
    })?;
    ctx.method("set_sidebar", |scope, (Who(player), sidebar): (_, Option<Shaped<Lines>>)| {
        let sidebar = sidebar.map(|Shaped(it)| Sidebar {
            title: it.title.0,
            lines: it.lines.into_iter().map(|line| line.0).collect(),
        });
        scope.set_sidebar(player, sidebar)
    })?;
    ctx.method("run_command", |scope, line: String| scope.run_command(&line))?;
    ctx.method("remove_boss_bar", |scope, id: String| {
        let token = scope.global("boss bars")?.token();
        scope.shard().remove_boss_bar(token, &scope.boss_bar_id(&id)?);
        Ok(())
    })?;
    ctx.function("set_boss_bar", |lua, (id, options): (String, Table)| {
        check_keys(&options, &["name", "color", "style", "value", "max", "visible", "players"])?;
        let (name, players) =
            (option::<Words>(&options, "name")?, option::<Vec<Who>>(&options, "players")?);
        let (color, style) =
            (option::<String>(&options, "color")?, option::<String>(&options, "style")?);
        let (value, max) =
            (option::<Whole<i32>>(&options, "value")?, option::<Whole<i32>>(&options, "max")?);
        let visible = option::<Shaped<bool>>(&options, "visible")?;
        with(lua, |scope| {
            let token = scope.global("boss bars")?.token();
            let id = scope.boss_bar_id(&id)?;
            let old = scope
                .shard()
                .boss_bar(&id)
                .map_or_else(|| BossBar::new(Text::empty()), |it| BossBar::clone(&it));
            let player = |Who(who)| {
                if let Target::Player(uuid) = who {
                    Ok(uuid)
                } else {
                    Err(invalid("that is not a player"))
                }
            };
            let bar = BossBar {
                name: name.map_or(old.name, |it| it.0),
                color: color
                    .map_or(Ok(old.color), |it| one_of(&it, BarColor::ALL, BarColor::name))?,
                style: style
                    .map_or(Ok(old.style), |it| one_of(&it, BarStyle::ALL, BarStyle::name))?,
                value: value.map_or(old.value, |it| it.0.max(0)),
                max: max.map_or(old.max, |it| it.0.max(1)),
                is_visible: visible.map_or(old.is_visible, |it| it.0),
                players: players
                    .map_or(Ok(old.players), |it| it.into_iter().map(player).collect())?,
            };
            scope.shard().set_boss_bar(token, &id, bar).map_err(invalid)
        })
    })
}

pub(super) fn one_of<T: Copy, const N: usize>(
    name: &str,
    all: [T; N],
    name_of: impl Fn(T) -> &'static str,
) -> Outcome<T> {
    let found = all.into_iter().find(|&it| name_of(it) == name);
    found.ok_or_else(|| invalid(format!("{name:?} is not one of {}", all.map(name_of).join(", "))))
}
