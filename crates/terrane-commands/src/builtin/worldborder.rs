//! `worldborder`.

use terrane_data::Text;
use terrane_world::{Border, BorderError};

use crate::arguments::coordinates::{Coordinates, flat_point};
use crate::arguments::decimal::{double, float};
use crate::arguments::{Argument, integer, ticks};
use crate::call::Call;
use crate::feedback::{Failure, Result};
use crate::grammar::{Node, argument, level, literal};

const SIZE: Argument<f64> = double("distance", -Border::MAX_SIZE, Border::MAX_SIZE);
const TIME: Argument<i32> = ticks("time", 0);
const CENTER: Argument<Coordinates> = flat_point("pos");
const DAMAGE: Argument<f32> = float("damagePerBlock", 0.0, None);
const BUFFER: Argument<f32> = float("distance", 0.0, None);
const WARNING_BLOCKS: Argument<i32> = integer("distance", Some(0));

pub(super) fn grammar() -> Node {
    literal("worldborder").requires(level::GAME_MASTER).then_each([
        literal("add").then(argument(SIZE).runs(add).then(argument(TIME).runs(add))),
        literal("set").then(argument(SIZE).runs(set).then(argument(TIME).runs(set))),
        literal("center").then(argument(CENTER).runs(set_center)),
        literal("damage")
            .then(literal("amount").then(argument(DAMAGE).runs(set_damage)))
            .then(literal("buffer").then(argument(BUFFER).runs(set_buffer))),
        literal("get").runs(get),
        literal("warning")
            .then(literal("distance").then(argument(WARNING_BLOCKS).runs(set_warning_blocks)))
            .then(literal("time").then(argument(TIME).runs(set_warning_ticks))),
    ])
}

async fn get(call: Call) -> Result<i32> {
    let size = call.world()?.border().size.round() as i32;
    call.reply(tr!("commands.worldborder.get", size));
    Ok(size)
}

/// A time is added to what a move that is under way has left.
async fn add(call: Call) -> Result<i32> {
    let Border { size, moving, .. } = call.world()?.border();
    let left = moving.map_or(0, |moving| moving.ticks_left);
    let ticks = call.optional(TIME).map_or(0, |time| left.saturating_add(time.unsigned_abs()));
    resize(&call, size + call.get(SIZE), ticks)
}

async fn set(call: Call) -> Result<i32> {
    resize(&call, *call.get(SIZE), call.optional(TIME).map_or(0, |time| time.unsigned_abs()))
}

fn resize(call: &Call, to: f64, ticks: u32) -> Result<i32> {
    let border = call.world()?.border();
    if to == border.size && border.moving.is_none() {
        return Err(tr!("commands.worldborder.set.failed.nochange").into());
    }
    call.world()?.set_border(call.token(), border.resized(to, ticks))?;
    let size = format!("{to:.1}");
    call.announce(match ticks {
        0 => tr!("commands.worldborder.set.immediate", size),
        _ if to > border.size => tr!("commands.worldborder.set.grow", size, seconds(ticks)),
        _ => tr!("commands.worldborder.set.shrink", size, seconds(ticks)),
    });
    Ok((to - border.size) as i32)
}

async fn set_center(call: Call) -> Result<i32> {
    let at = call.locate(call.get(CENTER));
    change(&call, |it| it.center = [at.x, at.z], tr!("commands.worldborder.center.failed"))?;
    let [x, z] = [at.x, at.z].map(|along| format!("{along:.2}"));
    call.announce(tr!("commands.worldborder.center.success", x, z));
    Ok(0)
}

async fn set_damage(call: Call) -> Result<i32> {
    let damage = as_typed(*call.get(DAMAGE));
    let unchanged = tr!("commands.worldborder.damage.amount.failed");
    change(&call, |it| it.damage_per_block = damage, unchanged)?;
    call.announce(tr!("commands.worldborder.damage.amount.success", format!("{damage:.2}")));
    Ok(damage as i32)
}

async fn set_buffer(call: Call) -> Result<i32> {
    let blocks = as_typed(*call.get(BUFFER));
    let unchanged = tr!("commands.worldborder.damage.buffer.failed");
    change(&call, |it| it.damage_buffer = blocks, unchanged)?;
    call.announce(tr!("commands.worldborder.damage.buffer.success", format!("{blocks:.2}")));
    Ok(blocks as i32)
}

async fn set_warning_blocks(call: Call) -> Result<i32> {
    let blocks = *call.get(WARNING_BLOCKS);
    let unchanged = tr!("commands.worldborder.warning.distance.failed");
    change(&call, |it| it.warning_blocks = blocks, unchanged)?;
    call.announce(tr!("commands.worldborder.warning.distance.success", blocks));
    Ok(blocks)
}

async fn set_warning_ticks(call: Call) -> Result<i32> {
    let ticks = *call.get(TIME);
    change(&call, |it| it.warning_ticks = ticks, tr!("commands.worldborder.warning.time.failed"))?;
    call.announce(tr!("commands.worldborder.warning.time.success", seconds(ticks)));
    Ok(ticks)
}

fn change(call: &Call, edit: impl FnOnce(&mut Border), unchanged: Text) -> Result<()> {
    let mut border = call.world()?.border();
    edit(&mut border);
    if border == call.world()?.border() {
        return Err(unchanged.into());
    }
    Ok(call.world()?.set_border(call.token(), border)?)
}

/// A cast would make 0.7 into 0.69999…, and ten blocks of that round down to 6 damage.
fn as_typed(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn seconds(ticks: impl Into<f64>) -> String {
    format!("{:.2}", ticks.into() / 20.0)
}

impl From<BorderError> for Failure {
    fn from(error: BorderError) -> Self {
        let (size, distance) = (Border::MAX_SIZE as i32, Border::MAX_COORDINATE as i32);
        Self::from(match error {
            BorderError::TooSmall => tr!("commands.worldborder.set.failed.small"),
            BorderError::TooBig => tr!("commands.worldborder.set.failed.big", size),
            BorderError::TooFar => tr!("commands.worldborder.set.failed.far", distance),
            BorderError::BadAmount => tr!("command.exception", error.to_string()),
        })
    }
}
