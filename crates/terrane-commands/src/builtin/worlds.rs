//! `world`.

use std::collections::HashMap;

use terrane_data::{Text, WorldId};
use terrane_plugins::WorldChange;
use terrane_terrain::GeneratorKind;
use terrane_world::WorldName;

use crate::arguments::Argument;
use crate::arguments::world::{generator, new_world, world};
use crate::call::{Call, count};
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};

const WORLD: Argument<WorldName> = world("world");
const NAME: Argument<WorldName> = new_world("name");
const GENERATOR: Argument<GeneratorKind> = generator("generator");

pub(super) fn grammar() -> Node {
    let name_of_copy = argument(NAME)
        .runs(|call| copy(call, false))
        .then(literal("temporary").runs(|call| copy(call, true)));
    literal("world").requires(level::OWNER).then_each([
        literal("list").runs(list),
        literal("create").then(argument(NAME).runs(create).then(argument(GENERATOR).runs(create))),
        literal("copy").then(argument(WORLD).then(name_of_copy)),
        literal("remove").then(argument(WORLD).runs(remove)),
    ])
}

async fn list(call: Call) -> Result<i32> {
    let worlds = call.shard().worlds();
    let mut players_in = HashMap::<WorldId, usize>::new();
    for player in call.shard().players() {
        *players_in.entry(player.world()).or_default() += 1;
    }
    let width = worlds.iter().map(|world| world.name.as_str().len()).max().unwrap_or(0);
    let row = |name: &str, generator: &str, players: &str, temporary: &str| {
        call.reply(format!("{name:<width$} {generator:<10} {players:>7} {temporary}").into());
    };
    row("world", "generator", "players", "temporary");
    for world in &worlds {
        let players = players_in.get(&world.id).copied().unwrap_or(0).to_string();
        let temporary = if world.is_temporary { "yes" } else { "no" };
        row(world.name.as_str(), world.generator.kind().name(), &players, temporary);
        call.pace().await;
    }
    Ok(count(worlds.len()))
}

async fn create(call: Call) -> Result<i32> {
    let change = WorldChange::Create {
        name: call.get(NAME).clone(),
        generator: call.optional(GENERATOR).copied(),
        seed: None,
        is_temporary: false,
    };
    let world = call.global().change_worlds(change).await?;
    let generator = world.generator.kind();
    call.announce(
        format!("Created the world {} with the generator {generator}", world.name).into(),
    );
    Ok(1)
}

async fn copy(call: Call, is_temporary: bool) -> Result<i32> {
    let from = call.get(WORLD);
    let name = call.get(NAME);
    let change = WorldChange::Copy { from: from.clone(), name: name.clone(), is_temporary };
    call.global().change_worlds(change).await?;
    let lifetime = if is_temporary { ", until the server restarts" } else { "" };
    call.announce(format!("Copied the world {from} to {name}{lifetime}").into());
    Ok(1)
}

async fn remove(call: Call) -> Result<i32> {
    let name = call.get(WORLD);
    let world = call.global().change_worlds(WorldChange::Remove(name.clone())).await?;
    let have_left = call.global().players_have_left(world.id).await;
    call.announce(format!("Removed the world {name}").into());
    if !have_left {
        let why = format!(r#"Some players have yet to be moved out of {name}; see "regions""#);
        return Err(Text::literal(why).into());
    }
    Ok(1)
}
