//! A player letting go of items.

use terrane_data::{Hand, ItemStack, Vec3};
use terrane_scoreboard::{CustomStatistic, Statistic};
use terrane_world::{Detail, EventKind, Player, Region, split_off};

use super::allowances::{check_drops, pay_for_copies, refuse};
use super::dropping::drop_stack;
use super::limits::{ItemLimit, check_ground};
use crate::statistics::tally;

/// So that whoever throws something does not catch it again.
const THROWN_DELAY_TICKS: u8 = 40;

pub(crate) fn throw_held(region: &mut Region<'_>, player: &mut Player, most: u8) {
    if player.can_act() && player.held(Hand::Main).is_some() {
        let slot = player.state.inventory.hand_slot(Hand::Main);
        throw_from(region, player, slot, most);
    } else {
        player.window.resend();
    }
}

/// Throws up to `most` items from a slot of the inventory. If a listener or the ground refuses them,
/// they stay.
pub(crate) fn throw_from(region: &mut Region<'_>, player: &mut Player, slot: usize, most: u8) {
    let Some(stack) = player.state.inventory.slots[slot].clone() else { return };
    if !may_throw(region, player, &stack.with_count(stack.count.min(most)))
        || player.state.inventory.slots[slot].as_ref() != Some(&stack)
    {
        return player.window.resend();
    }
    let cost = check_throw(region, player, &[stack]);
    if let Err(why) = cost.and_then(|cost| pay_for_copies(region, player, cost)) {
        return refuse(player, why);
    }
    if let Some(stack) = split_off(&mut player.inventory_mut().slots[slot], most) {
        throw(region, player, stack);
    }
}

/// Asks the listeners. They can change any item meanwhile, so look again afterwards.
pub(crate) fn may_throw(region: &mut Region<'_>, player: &mut Player, stack: &ItemStack) -> bool {
    region.allows(EventKind::ItemDrop, player, || Detail::Item { item: stack.clone() })
}

/// Whether the limits let the player throw these. It gives the bytes for [`pay_for_copies`].
pub(crate) fn check_throw(
    region: &Region<'_>,
    player: &Player,
    stacks: &[ItemStack],
) -> Result<usize, ItemLimit> {
    let size = stacks.iter().map(|stack| stack.components.size()).sum();
    check_drops(region, player, player.state.pose.position.block(), stacks.len(), size)
}

/// Ask [`check_throw`] before taking the stack from its place.
pub(crate) fn throw(region: &mut Region<'_>, player: &Player, stack: ItemStack) {
    tally(region.shard, player, Statistic::Dropped(stack.item), stack.count.into());
    tally(region.shard, player, CustomStatistic::DROP, 1);
    let velocity = player.state.pose.rotation.direction() * 0.3 + Vec3::new(0.0, 0.1, 0.0);
    let from = player.eyes() - Vec3::new(0.0, 0.3, 0.0);
    drop_stack(region, stack, from, velocity, THROWN_DELAY_TICKS);
}

/// Scatters everything, as at a death. What the ground has no room for stays with the player.
pub(crate) fn drop_everything(region: &mut Region<'_>, player: &mut Player) {
    let from = player.state.pose.position + Vec3::new(0.0, 1.0, 0.0);
    for at in 0..player.state.inventory.slots.len() {
        let has_room = |stack: &mut ItemStack| {
            check_ground(region, from.block(), stack.components.size()).is_ok()
        };
        let Some(stack) = player.inventory_mut().slots[at].take_if(has_room) else { continue };
        let (sin, cos) = (player.random.f64() * std::f64::consts::TAU).sin_cos();
        let outwards = Vec3::new(sin, 0.0, cos) * (player.random.f64() * 0.15);
        drop_stack(region, stack, from, outwards + Vec3::new(0.0, 0.2, 0.0), THROWN_DELAY_TICKS);
    }
}
