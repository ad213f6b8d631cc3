//! `summon`, `kill` and `tag`.

use std::collections::BTreeSet;
use std::sync::Arc;

use terrane_data::{Compound, EntityOption, EntityType, Nbt, Rotation, Text, Vec3};
use terrane_protocol::clientbound::Parser;
use terrane_rules::operations::{EntityOperation, can_be_summoned};
use terrane_world::{MobSpec, Tags, is_in_world};

use crate::arguments::coordinates::{Coordinates, point};
use crate::arguments::selector::{Selector, entities};
use crate::arguments::snbt::compound;
use crate::arguments::{Argument, word};
use crate::call::{Call, count};
use crate::feedback::{Failure, Result, Who, sorted_list};
use crate::grammar::{Node, argument, level, literal};

const TARGETS: Argument<Selector> = entities("targets");
const TAG: Argument<String> = word("name");
const POSITION: Argument<Coordinates> = point("pos");
const NBT: Argument<Compound> = compound("nbt");
const KIND: Argument<EntityType> =
    Argument::new("entity", Parser::Resource("minecraft:entity_type"), |reader, _| {
        let (start, name) = (reader.cursor, reader.identifier()?);
        let refusal = match EntityType::from_name(&name) {
            Some(kind) if can_be_summoned(kind) => return Ok(kind),
            Some(_) => {
                format!("Can't summon entity of type {name}: Terrane does not have it yet").into()
            }
            None => tr!("argument.resource.not_found", name, "minecraft:entity_type"),
        };
        Err(Failure::at(start, refusal))
    });

pub(super) fn grammar() -> [Node; 3] {
    let position = argument(POSITION).runs(summon).then(argument(NBT).runs(summon));
    let tag_actions = [
        literal("add").then(argument(TAG).runs(add_tag)),
        literal("remove").then(argument(TAG).runs(remove_tag)),
        literal("list").runs(list_tags),
    ];
    [
        literal("summon").then(argument(KIND).runs(summon).then(position)),
        literal("kill").runs(kill).then(argument(TARGETS).runs(kill)),
        literal("tag").then(argument(TARGETS).then_each(tag_actions)),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

async fn summon(call: Call) -> Result<i32> {
    let position = call.optional(POSITION).map_or(call.position, |at| call.locate(at));
    if !is_in_world(position) {
        return Err(tr!("commands.summon.invalidPosition").into());
    }
    let mut spec = MobSpec::new(*call.get(KIND), position);
    for (key, value) in call.optional(NBT).into_iter().flatten() {
        apply_nbt(&mut spec, key, value).map_err(Text::from)?;
    }
    let mob = call.global().summon(call.world, spec).await?;
    call.announce(tr!("commands.summon.success", call.name_of(&mob)));
    Ok(1)
}

fn apply_nbt(spec: &mut MobSpec, key: &str, value: &Nbt) -> Result<(), String> {
    let is_creature = !spec.kind.is_fixture();
    match key {
        "Health" if is_creature => {
            let health = value.as_f64().map(|health| health as f32).filter(|&health| health > 0.0);
            spec.health = health.ok_or("Health must be a number above 0")?;
        }
        "NoAI" if is_creature => {
            spec.no_ai = value.as_f64().ok_or("NoAI must be true, false or a number")? != 0.0;
        }
        "Tags" => {
            let list = items(value).filter(|tags| tags.len() <= Tags::MAX);
            let tags = list.and_then(|tags| tags.iter().map(Nbt::as_str).collect());
            spec.tags =
                tags.ok_or(format!("Tags must be a list of at most {} strings", Tags::MAX))?;
        }
        "Rotation" => {
            let [yaw, pitch] = numbers(value).ok_or("Rotation must be a list of 2 numbers")?;
            spec.pose.rotation =
                Rotation::new((yaw % 360.0) as f32, pitch.clamp(-90.0, 90.0) as f32);
        }
        "Motion" => {
            let [x, y, z] = numbers(value).ok_or("Motion must be a list of 3 numbers")?;
            spec.velocity = Vec3::new(x, y, z);
        }
        "Passengers" => {
            for rider in items(value).ok_or("Passengers must be a list")? {
                spec.riders.push(read_rider(rider, spec.pose.position)?);
            }
        }
        _ if EntityOption::nbt_keys(spec.kind).contains(&key) => {
            spec.options.extend(EntityOption::read_nbt(spec.kind, key, value)?);
        }
        _ => {
            let own = if is_creature { "Health, NoAI, " } else { "" };
            let options = EntityOption::nbt_keys(spec.kind).join(", ");
            return Err(format!(
                "Unsupported NBT key '{key}'; {} takes {own}Tags, Rotation, Motion, Passengers, {options}",
                spec.kind.name()
            ));
        }
    }
    Ok(())
}

fn read_rider(rider: &Nbt, position: Vec3) -> Result<MobSpec, String> {
    let id = rider.get("id").and_then(Nbt::as_str).ok_or("A passenger needs its id")?;
    let mut spec = MobSpec::new(
        EntityType::from_name(id).ok_or_else(|| format!("There is no entity type '{id}'"))?,
        position,
    );
    for (key, value) in rider.as_compound().into_iter().flatten().filter(|(key, _)| *key != "id") {
        apply_nbt(&mut spec, key, value)?;
    }
    Ok(spec)
}

fn items(list: &Nbt) -> Option<&[Nbt]> {
    if let Nbt::List(items) = list { Some(items) } else { None }
}

fn numbers<const N: usize>(list: &Nbt) -> Option<[f64; N]> {
    items(list)?.iter().map(Nbt::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

async fn kill(call: Call) -> Result<i32> {
    let targets = match call.optional(TARGETS) {
        Some(targets) => call.entities(targets).await?,
        None => vec![call.executing_entity()?.clone()],
    };
    let killed = call.operate_on(&targets, EntityOperation::Kill).await?;
    // A region answers just before it forgets a dead mob, and the next command must not find it.
    for (mob, _) in killed.iter().filter(|(entity, _)| entity.info.player.is_none()) {
        call.board().forget(&mob.info.holder());
    }
    call.announce(match Who::of(&killed, |(entity, _)| call.name_of(entity)) {
        Who::One(name) => tr!("commands.kill.success.single", name),
        Who::Many(total) => tr!("commands.kill.success.multiple", total),
    });
    Ok(count(killed.len()))
}

async fn add_tag(call: Call) -> Result<i32> {
    let (who, changed) = edit_tags(&call, EntityOperation::AddTag).await?;
    call.announce(match who {
        _ if changed == 0 => Err(tr!("commands.tag.add.failed"))?,
        Who::One(name) => tr!("commands.tag.add.success.single", call.get(TAG), name),
        Who::Many(total) => tr!("commands.tag.add.success.multiple", call.get(TAG), total),
    });
    Ok(count(changed))
}

async fn remove_tag(call: Call) -> Result<i32> {
    let (who, changed) = edit_tags(&call, EntityOperation::RemoveTag).await?;
    call.announce(match who {
        _ if changed == 0 => Err(tr!("commands.tag.remove.failed"))?,
        Who::One(name) => tr!("commands.tag.remove.success.single", call.get(TAG), name),
        Who::Many(total) => tr!("commands.tag.remove.success.multiple", call.get(TAG), total),
    });
    Ok(count(changed))
}

/// Gives the targets, and for how many of them `edit` made a change.
async fn edit_tags(call: &Call, edit: fn(Arc<str>) -> EntityOperation) -> Result<(Who, usize)> {
    let targets = call.entities(call.get(TARGETS)).await?;
    let outcomes = call.operate_on(&targets, edit(call.get(TAG).as_str().into())).await?;
    let changed = outcomes.iter().map(|(_, changed)| changed).sum();
    Ok((Who::of(&outcomes, |(entity, _)| call.name_of(entity)), changed))
}

async fn list_tags(call: Call) -> Result<i32> {
    let targets = call.entities(call.get(TARGETS)).await?;
    let mut tags = BTreeSet::new();
    for target in &targets {
        tags.extend(target.info.tags.as_slice());
        call.pace().await;
    }
    let (total, tags) = (tags.len(), sorted_list(tags));
    call.reply(match (Who::of(&targets, |entity| call.name_of(entity)), total) {
        (Who::One(name), 0) => tr!("commands.tag.list.single.empty", name),
        (Who::One(name), _) => tr!("commands.tag.list.single.success", name, total, tags),
        (Who::Many(many), 0) => tr!("commands.tag.list.multiple.empty", many),
        (Who::Many(many), _) => tr!("commands.tag.list.multiple.success", many, total, tags),
    });
    Ok(count(total))
}
