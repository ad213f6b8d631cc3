//! Drawing and loosing a bow.

use terrane_data::{EntityType, Item, Rotation, SoundCategory, Vec3};
use terrane_scoreboard::Statistic;
use terrane_world::{
    Detail, EntityKind, EntityState, EventKind, Player, Pose, Projectile, Region, split_off,
};

use super::melee::as_attacker;
use crate::items::{add_loose_thing, wear};
use crate::statistics::tally;

/// In blocks a tick, at a full draw.
const TOP_SPEED: f64 = 3.0;
const FULL_DRAW_TICKS: f32 = 20.0;
const WEAKEST_SHOT: f32 = 0.1;

pub(crate) fn can_shoot(player: &Player) -> bool {
    player.is_creative() || quiver(player).is_some()
}

pub(crate) fn shoot(
    region: &mut Region<'_>,
    player: &mut Player,
    bow_slot: usize,
    drawn_ticks: f32,
) {
    let draw = drawn_ticks / FULL_DRAW_TICKS;
    let power = ((draw * draw + 2.0 * draw) / 3.0).min(1.0);
    let Some(bow) = player.state.inventory.slots[bow_slot].clone() else { return };
    if power < WEAKEST_SHOT || !can_shoot(player) {
        return;
    }
    let launch = || Detail::Launch { weapon: bow.clone(), power };
    // A handler may also have taken the bow or the arrows.
    if !region.allows(EventKind::ProjectileLaunch, player, launch)
        || player.state.inventory.slots[bow_slot].as_ref() != Some(&bow)
        || !can_shoot(player)
    {
        return player.window.resend();
    }
    let is_free = player.is_creative() || bow.enchantment("infinity") > 0;
    let quiver = quiver(player).filter(|_| !is_free);
    let arrow = Projectile {
        stack: quiver.and_then(|at| split_off(&mut player.inventory_mut().slots[at], 1)),
        shooter: as_attacker(player, Some(&bow)),
        power: bow.enchantment("power"),
        punch: bow.enchantment("punch"),
        is_critical: power == 1.0,
        age_ticks: 0,
        is_spent: false,
    };
    let velocity = player.state.pose.rotation.direction() * (TOP_SPEED * f64::from(power));
    let pose =
        Pose { rotation: pointing(velocity), ..Pose::at(player.eyes() - Vec3::new(0.0, 0.1, 0.0)) };
    let state = EntityState::new(EntityType::ARROW, pose, EntityKind::Projectile(Box::new(arrow)));
    add_loose_thing(region, EntityState { velocity, ..state });
    region.play_sound("entity.arrow.shoot", SoundCategory::Player, pose.position);
    tally(region.shard, player, Statistic::Used(Item::BOW), 1);
    wear(region, player, bow_slot, 1);
}

/// An arrow's angles run the other way from a player's.
pub(crate) fn pointing(way: Vec3) -> Rotation {
    let (yaw, pitch) = (way.x.atan2(way.z), way.y.atan2(way.level().length()));
    Rotation::new(yaw.to_degrees() as f32, pitch.to_degrees() as f32)
}

/// The slot that the next arrow comes from.
fn quiver(player: &Player) -> Option<usize> {
    player.state.inventory.find(|stack| stack.item.is_arrow())
}
