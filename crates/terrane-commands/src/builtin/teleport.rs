//! `teleport` and `tp`.

use terrane_data::{EntityType, Rotation, Vec3};
use terrane_protocol::clientbound::Parser;
use terrane_rules::operations::check_place;
use terrane_world::{EntityRef, Location};

use crate::arguments::Argument;
use crate::arguments::coordinates::{Angles, Coordinates, angles, point};
use crate::arguments::selector::{Selector, entities, entity};
use crate::call::{Call, count};
use crate::feedback::{Failure, Result, Who};
use crate::grammar::{Node, argument, level, literal};

const TARGETS: Argument<Selector> = entities("targets");
const DESTINATION: Argument<Selector> = entity("destination");
const LOCATION: Argument<Coordinates> = point("location");
const ROTATION: Argument<Angles> = angles("rotation");
const FACING_LOCATION: Argument<Coordinates> = point("facingLocation");
const FACING_ENTITY: Argument<Selector> = entity("facingEntity");
const FACES_EYES: Argument<bool> =
    Argument::new("facingAnchor", Parser::EntityAnchor, |reader, _| {
        match (reader.cursor, reader.word()) {
            (_, "eyes") => Ok(true),
            (_, "feet") => Ok(false),
            (start, other) => Err(Failure::at(start, tr!("argument.anchor.invalid", other))),
        }
    });

pub(super) fn grammar() -> [Node; 2] {
    let faced =
        argument(FACING_ENTITY).runs(to_location).then(argument(FACES_EYES).runs(to_location));
    let facing = literal("facing")
        .then(literal("entity").then(faced))
        .then(argument(FACING_LOCATION).runs(to_location));
    let location = || argument(LOCATION).runs(to_location);
    let destination = || argument(DESTINATION).runs(to_entity);
    let targets = argument(TARGETS)
        .then(location().then(argument(ROTATION).runs(to_location)).then(facing))
        .then(destination());
    [
        literal("teleport").then_each([location(), destination(), targets]),
        literal("tp").continues_as("teleport"),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

async fn to_entity(call: Call) -> Result<i32> {
    let targets = targets(&call).await?;
    let destination = call.entity(call.get(DESTINATION)).await?;
    let place = call.name_of(&destination);
    let rotation = Some(destination.info.pose.rotation);
    let (who, moved) = teleport(&call, &targets, destination.info.location(), rotation).await?;
    call.announce(match who {
        Who::One(name) => tr!("commands.teleport.success.entity.single", name, place),
        Who::Many(total) => tr!("commands.teleport.success.entity.multiple", total, place),
    });
    Ok(moved)
}

async fn to_location(call: Call) -> Result<i32> {
    let (targets, to) = (targets(&call).await?, call.locate(call.get(LOCATION)));
    let rotation = match faced_point(&call).await? {
        Some(point) => Some(looking_along(point - to)),
        None => call.optional(ROTATION).map(|angles| angles.resolve(call.rotation)),
    };
    let (who, moved) = teleport(&call, &targets, Location::new(call.world, to), rotation).await?;
    let [x, y, z] = [to.x, to.y, to.z].map(|coordinate| format!("{coordinate:.6}"));
    call.announce(match who {
        Who::One(name) => tr!("commands.teleport.success.location.single", name, x, y, z),
        Who::Many(total) => tr!("commands.teleport.success.location.multiple", total, x, y, z),
    });
    Ok(moved)
}

async fn targets(call: &Call) -> Result<Vec<EntityRef>> {
    match call.optional(TARGETS) {
        Some(targets) => call.entities(targets).await,
        None => Ok(vec![call.executing_entity()?.clone()]),
    }
}

async fn teleport(
    call: &Call,
    targets: &[EntityRef],
    to: Location,
    rotation: Option<Rotation>,
) -> Result<(Who, i32)> {
    if check_place(to.position, rotation).is_err() {
        return Err(tr!("commands.teleport.invalidPosition").into());
    }
    let _held_between_batches = call.global().load(to.chunk()).await?;
    let moved = call.act_on(targets, |target| call.global().teleport(target, to, rotation)).await?;
    Ok((Who::of(&moved, |(entity, ())| call.name_of(entity)), count(moved.len())))
}

async fn faced_point(call: &Call) -> Result<Option<Vec3>> {
    let Some(faced) = call.optional(FACING_ENTITY) else {
        return Ok(call.optional(FACING_LOCATION).map(|point| call.locate(point)));
    };
    let faced = call.entity(faced).await?.info;
    let height = match (call.optional(FACES_EYES), faced.kind) {
        (Some(true), EntityType::PLAYER) => 1.62,
        (Some(true), kind) => kind.height() * 0.85,
        _ => 0.0,
    };
    Ok(Some(faced.pose.position + Vec3::new(0.0, height, 0.0)))
}

fn looking_along(line: Vec3) -> Rotation {
    let (yaw, pitch) = (-line.x.atan2(line.z), -line.y.atan2(line.x.hypot(line.z)));
    Rotation::new(yaw.to_degrees() as f32, pitch.to_degrees() as f32)
}
