//! `setworldspawn` and `spawnpoint`.

use terrane_data::{BlockPos, Content, Rotation, Text};
use terrane_rules::operations::EntityOperation;
use terrane_world::{BlockLocation, Spawn, SpawnPoint, is_in_world};

use crate::arguments::Argument;
use crate::arguments::coordinates::{Angles, Coordinates, angles, block_position};
use crate::arguments::selector::{Selector, players};
use crate::call::{Call, count};
use crate::feedback::{Result, Who};
use crate::grammar::{Node, argument, level, literal};

const TARGETS: Argument<Selector> = players("targets");
const POSITION: Argument<Coordinates> = block_position("pos");
const ROTATION: Argument<Angles> = angles("rotation");

pub(super) fn grammar() -> [Node; 2] {
    let place = argument(POSITION).runs(set_world).then(argument(ROTATION).runs(set_world));
    let own_place = argument(POSITION).runs(set_own).then(argument(ROTATION).runs(set_own));
    [
        literal("setworldspawn").runs(set_world).then(place),
        literal("spawnpoint").runs(set_own).then(argument(TARGETS).runs(set_own).then(own_place)),
    ]
    .map(|command| command.requires(level::GAME_MASTER))
}

async fn set_world(call: Call) -> Result<i32> {
    let (at, rotation) = place(&call)?;
    let world = call.world()?;
    world.set_spawn(call.token(), Spawn { position: at, rotation })?;
    let (BlockPos { x, y, z }, Rotation { yaw, pitch }) = (at, rotation);
    let said = tr!("commands.setworldspawn.success.new", x, y, z, yaw, pitch, world.name);
    call.announce(with_fallback(said));
    Ok(1)
}

async fn set_own(call: Call) -> Result<i32> {
    let targets = call.player_entities(call.optional(TARGETS)).await?;
    let (at, rotation) = place(&call)?;
    let world = call.world()?;
    let point = SpawnPoint { at: BlockLocation::new(world.id, at), rotation, is_bed: false };
    let done = call.operate_on(&targets, EntityOperation::SetSpawnPoint(Some(point))).await?;
    let (BlockPos { x, y, z }, Rotation { yaw, pitch }) = (at, rotation);
    let said = match Who::of(&done, |(player, _)| call.name_of(player)) {
        Who::One(name) => {
            tr!("commands.spawnpoint.success.single.new", x, y, z, yaw, pitch, world.name, name)
        }
        Who::Many(n) => {
            tr!("commands.spawnpoint.success.multiple.new", x, y, z, yaw, pitch, world.name, n)
        }
    };
    call.announce(with_fallback(said));
    Ok(count(done.len()))
}

fn place(call: &Call) -> Result<(BlockPos, Rotation)> {
    let at = call.optional(POSITION).map_or(call.position, |at| call.locate(at)).block();
    let rotation = call.optional(ROTATION).map(|it| it.resolve(call.rotation)).unwrap_or_default();
    if !is_in_world(at.bottom_center()) {
        return Err(tr!("argument.pos.outofbounds").into());
    }
    Ok((at, rotation))
}

/// A client may know a key that ends in `.new` only under the name of the one that it replaces.
fn with_fallback(message: Text) -> Text {
    let Content::Translate { key, args, .. } = message.content().clone() else { return message };
    let pattern = Text::translate(&key, args.iter().map(|_| "%s".into())).to_string();
    Content::Translate { key, fallback: Some(pattern), args }.into()
}
