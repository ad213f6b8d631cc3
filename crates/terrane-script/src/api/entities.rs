//! Finding, making and changing entities.

use mlua::Result;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use terrane_data::{EntityType, GameMode, Vec3};
use terrane_plugins::{Target, entity_data, options_data, read_options};
use terrane_world::{Experience, MobSpec, Pose};

use super::convert::{Data, Shaped, Who, Whole, Words};
use super::object::{Answer, Object};
use super::position::Place;
use super::refusal::{Outcome, invalid};
use super::stacks::{read_stack, stack_data};

const MAX_TAG_BYTES: usize = 256;

#[derive(Deserialize)]
struct Spawn {
    #[serde(default)]
    no_ai: bool,
    #[serde(default, deserialize_with = "terrane_plugins::list")]
    tags: Vec<String>,
    #[serde(flatten)]
    options: Map<String, Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a velocity, such as { x = 0, y = 1, z = 0 }")]
struct Velocity {
    x: f64,
    y: f64,
    z: f64,
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.method("players", |scope, ()| {
        let shard = scope.shard();
        Ok(Answer(shard.players().iter().map(|it| entity_data(shard, &it.entity().info)).collect()))
    })?;
    ctx.method("get_entity", |scope, Who(entity)| {
        Ok(scope.entity(entity).map(|it| Answer(entity_data(scope.shard(), &it))))
    })?;
    ctx.method(
        "entities_near",
        |scope, (Place(at, _), radius, kind): (_, f64, Option<String>)| {
            let kind = kind.as_deref().map(entity_type).transpose()?;
            let found = scope.entities_near(at, radius, kind)?;
            Ok(Answer(found.iter().map(|it| entity_data(scope.shard(), it)).collect()))
        },
    )?;
    ctx.method(
        "spawn",
        |scope, (kind, Place(at, rotation), Shaped(Spawn { no_ai, tags, options })): (String, _, _)| {
            let pose = Pose { rotation: rotation.unwrap_or_default(), ..Pose::at(at.position) };
            let tags = tags.iter().map(|it| tag(it)).collect::<Outcome<_>>()?;
            let mut spec =
                MobSpec { pose, no_ai, tags, ..MobSpec::new(entity_type(&kind)?, at.position) };
            if no_ai && spec.kind.is_fixture() {
 return Err(invalid(format!("{} has no AI to turn off", spec.kind.name())));
 }
            spec.options.extend(read_options(spec.kind, &options, read_stack)?);
            let mob = scope.summon(at.world, spec)?;
            Ok(Answer(entity_data(scope.shard(), &mob)))
        },
    )?;
    ctx.method("get_options", |scope, Who(entity)| {
        Ok(Answer(
            options_data(&scope.known_entity(entity)?, |stack| stack_data(stack, None)).into(),
        ))
    })?;
    ctx.method("set_options", |scope, (Who(entity), Shaped(options))| {
        scope.set_options(entity, &options, read_stack)
    })?;
    ctx.method("set_velocity", |scope, (Who(entity), Shaped(Velocity { x, y, z }))| {
        scope.set_velocity(entity, Vec3::new(x, y, z))
    })?;
    ctx.method("mount", |scope, (Who(rider), Who(vehicle))| scope.mount(rider, vehicle))?;
    ctx.method("dismount", |scope, Who(rider)| scope.dismount(rider))?;
    ctx.method("get_vehicle", |scope, Who(rider)| {
        Ok(scope.vehicle(rider)?.map(|it| Answer(entity_data(scope.shard(), &it))))
    })?;
    ctx.method("get_passengers", |scope, Who(vehicle)| {
        Ok(Answer(
            scope.passengers(vehicle)?.iter().map(|it| entity_data(scope.shard(), it)).collect(),
        ))
    })?;
    ctx.method("has_permission", |scope, (Who(who), node): (_, String)| {
        Ok(matches!(who, Target::Player(uuid) if scope.plugins().access.has_permission(uuid, &node)))
    })?;
    ctx.method(
        "check_access",
        |scope, (Who(player), Place(at, _), task, Data(args)): (_, _, String, _)| {
            scope.check_access(player, at.block(), &task, &args)
        },
    )?;
    ctx.method("get_status", |scope, Who(entity)| {
        let body = scope.body(entity)?;
        let (food, level, slot) = (body.player.map(|it| it.0), body.player.map(|it| it.1.level), body.player.map(|it| it.2 + 1));
        Ok(Answer(json!({ "health": body.health, "max_health": body.max_health, "food": food, "level": level, "held_slot": slot })))
    })?;
    ctx.method("set_health", |scope, (Who(entity), health)| scope.set_health(entity, health))?;
    ctx.method("set_food", |scope, (Who(player), Whole(food))| scope.set_food(player, food))?;
    ctx.method("set_level", |scope, (Who(player), Whole(level)): (_, Whole<u16>)| {
        let before = scope.body(player)?.player.map(|it| it.1).unwrap_or_default();
        scope.set_experience(player, Experience { level: level.into(), points: 0, ..before })
    })?;
    ctx.method("set_game_mode", |scope, (Who(player), Shaped(mode)): (_, Shaped<GameMode>)| {
        scope.set_game_mode(player, mode)
    })?;
    ctx.method("set_spawn_point", |scope, (Who(player), at): (_, Option<Place>)| {
        scope.set_spawn_point(
            player,
            at.map(|Place(at, rotation)| (at.block(), rotation.unwrap_or_default())),
        )
    })?;
    ctx.method("add_tag", |scope, (Who(entity), name): (_, String)| {
        let name = tag(&name)?;
        scope.edit_tags(entity, |tags| tags.insert(name))
    })?;
    ctx.method("remove_tag", |scope, (Who(entity), name): (_, String)| {
        scope.edit_tags(entity, |tags| tags.remove(&name))
    })?;
    ctx.method("teleport", |scope, (Who(entity), Place(to, rotation))| {
        scope.teleport(entity, to, rotation)
    })?;
    ctx.method("damage", |scope, (Who(entity), amount, attacker): (_, _, Option<Who>)| {
        scope.damage(entity, amount, attacker.map(|it| it.0))
    })?;
    ctx.method("kill", |scope, Who(entity)| scope.kill(entity))?;
    ctx.method("kick", |scope, (Who(player), Words(reason))| scope.kick(player, reason))
}

fn entity_type(name: &str) -> Outcome<EntityType> {
    EntityType::from_name(name).ok_or_else(|| invalid(format!("there is no entity type {name:?}")))
}

fn tag(name: &str) -> Outcome<&str> {
    Some(name)
        .filter(|it| it.len() <= MAX_TAG_BYTES)
        .ok_or_else(|| invalid(format!("a tag takes {MAX_TAG_BYTES} bytes at most")))
}
