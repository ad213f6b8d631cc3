//! Players' effects and attributes, what they see, and where their clients go.

use mlua::{Error, LuaString, Result, Value};
use serde::Deserialize;
use serde_json::json;
use terrane_data::{Item, Particle, ParticleLook, Particles};
use terrane_plugins::ResourcePack;

use super::convert::{Shaped, Who, Whole, Words, option, read_options};
use super::object::{Answer, Object, with};
use super::position::Place;

const DEFAULT_PORT: u16 = 25565;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EffectOptions {
    level: Option<u16>,
    ticks: Option<u32>,
    icon: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pack {
    url: String,
    sha1: Option<String>,
    #[serde(default)]
    required: bool,
    prompt: Option<Words>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a number, or { x, y, z }")]
enum Spread {
    Even(f32),
    ByAxis { x: f32, y: f32, z: f32 },
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method(
        "add_effect",
        |scope, (Who(player), name, Shaped(options)): (_, String, Shaped<EffectOptions>)| {
            scope.add_effect(
                player,
                &name,
                options.level.unwrap_or(1),
                options.ticks,
                options.icon.unwrap_or(true),
            )
        },
    )?;
    ctx.method("remove_effect", |scope, (Who(player), name): (_, Option<String>)| {
        scope.remove_effect(player, name.as_deref())
    })?;
    ctx.method("get_effects", |scope, Who(player)| {
        let effects = scope.effects(player)?.into_iter();
        Ok(Answer(
            effects
                .map(|it| (it.effect.name(), json!({ "level": it.level, "ticks": it.ticks_left })))
                .collect(),
        ))
    })?;
    ctx.method("get_attribute", |scope, (Who(player), name): (_, String)| {
        scope.attribute(player, &name)
    })?;
    ctx.method("set_attribute", |scope, (Who(player), name, base): (_, String, _)| {
        scope.set_attribute(player, &name, base)
    })?;

    for (name, is_hidden) in [("hide_player", true), ("show_player", false)] {
        ctx.method(name, move |scope, (Who(player), viewer): (_, Option<Who>)| {
            scope.set_hidden(player, viewer.map(|it| it.0), is_hidden)
        })?;
    }
    ctx.method("can_see", |scope, (Who(viewer), Who(player))| scope.can_see(viewer, player))?;
    ctx.method("set_list_text", |scope, (Who(player), Words(header), Words(footer))| {
        scope.set_list_text(player, header, footer)
    })?;
    ctx.method("open_book", |scope, (Who(player), pages): (_, Vec<Words>)| {
        scope.open_book(player, &Vec::from_iter(pages.into_iter().map(|it| it.0)))
    })?;
    install_particles(ctx)?;

    ctx.method(
        "add_resource_pack",
        |scope, (Who(player), Shaped(Pack { url, sha1, required, prompt }))| {
            let pack =
                ResourcePack { url, sha1, is_required: required, prompt: prompt.map(|it| it.0) };
            scope.add_resource_pack(player, pack).map(|id| id.to_string())
        },
    )?;
    ctx.method("remove_resource_pack", |scope, (Who(player), id): (_, Option<String>)| {
        scope.remove_resource_pack(player, id.as_deref())
    })?;
    ctx.method("transfer", |scope, (Who(player), host, port): (_, String, Option<Whole<u16>>)| {
        scope.transfer(player, &host, port.map_or(DEFAULT_PORT, |it| it.0))
    })?;
    ctx.method("connect", |scope, (Who(player), server): (_, String)| {
        scope.connect(player, &server)
    })?;
    ctx.method(
        "send_plugin_message",
        |scope, (Who(player), channel, data): (_, String, LuaString)| {
            scope.send_plugin_message(player, &channel, data.as_bytes().to_vec())
        },
    )
}

fn install_particles(ctx: &Object<'_>) -> Result<()> {
    ctx.function("particles", |lua, (name, Place(at, _), options): (String, _, Value)| {
        let known =
            ["count", "spread", "speed", "to", "block", "item", "color", "to_color", "size"];
        let options = read_options(lua, options, &known)?;
        let whole = |name| Ok::<_, Error>(option::<Whole<u32>>(&options, name)?.map(|it| it.0));
        let item = |name: String| {
            Item::from_name(&name)
                .ok_or_else(|| Error::runtime(format!("there is no item {name:?}")))
        };
        let look = ParticleLook {
            block: option::<String>(&options, "block")?
                .map(|it| it.parse().map_err(Error::runtime))
                .transpose()?,
            item: option(&options, "item")?.map(item).transpose()?,
            color: whole("color")?,
            to_color: whole("to_color")?,
            size: option(&options, "size")?,
        };
        let burst = Particles {
            particle: Particle::new(&name, look).map_err(Error::runtime)?,
            position: at.position,
            count: whole("count")?.unwrap_or(1),
            spread: match option(&options, "spread")? {
                None => [0.0; 3],
                Some(Shaped(Spread::Even(spread))) => [spread; 3],
                Some(Shaped(Spread::ByAxis { x, y, z })) => [x, y, z],
            },
            speed: option(&options, "speed")?.unwrap_or(0.0),
        };
        let viewer = option::<Who>(&options, "to")?.map(|it| it.0);
        with(lua, |scope| scope.particles(at.world, burst, viewer))
    })
}
