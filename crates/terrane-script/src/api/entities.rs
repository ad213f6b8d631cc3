//! Finding, making and changing entities.

use mlua::Result;
use serde::Deserialize;
use serde_json::json;
use terrane_data::{EntityType, GameMode};
use terrane_plugins::{Target, entity_data};
use terrane_world::{Experience, MobSpec, Pose};

use super::convert::{Data, Shaped, Who, Whole, Words};
use super::object::{Answer, Object};
use super::position::Place;
use super::refusal::{Outcome, invalid};

const MAX_TAG_BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spawn {
    #[serde(default)]
    no_ai: bool,
    #[serde(default, deserialize_with = "terrane_plugins::list")]
    tags: Vec<String>,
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
        |scope, (kind, Place(at, rotation), Shaped(Spawn { no_ai, tags })): (String, _, _)| {
            let pose = Pose { rotation: rotation.unwrap_or_default(), ..Pose::at(at.position) };
            let tags = tags.iter().map(|it| tag(it)).collect::<Outcome<_>>()?;
            let spec =
                MobSpec { pose, no_ai, tags, ..MobSpec::new(entity_type(&kind)?, at.position) };
            let mob = scope.summon(at.world, spec)?;
            Ok(Answer(entity_data(scope.shard(), &mob)))
        },
    )?;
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
