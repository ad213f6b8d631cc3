//! Adding items to an inventory or a container, and taking them out.

use terrane_data::{Hand, ItemStack, Vec3};
use terrane_scoreboard::Statistic;
use terrane_world::{Player, Region, Slot, count_in, split_off};

use super::dropping::drop_stack;
use crate::statistics::tally;

/// Adds `count` items like `sample` with `add`, a stack at a time, and returns how many did not fit.
pub(crate) fn add_items(
    sample: &ItemStack,
    mut count: usize,
    mut add: impl FnMut(&mut Slot),
) -> usize {
    while count > 0 {
        let share = count.min(sample.max_stack_size().max(1).into());
        let mut rest = Some(sample.with_count(share as u8));
        add(&mut rest);
        count -= share - usize::from(count_in(&rest));
        if rest.is_some() {
            break;
        }
    }
    count
}

/// Takes up to `most` such items out of the slots, in this order, and returns them.
pub(crate) fn take_items(
    slots: &mut [Slot],
    order: impl Iterator<Item = usize>,
    wanted: impl Fn(&ItemStack) -> bool,
    mut most: usize,
) -> Vec<ItemStack> {
    let mut taken = Vec::new();
    for at in order {
        if slots[at].as_ref().is_some_and(&wanted) {
            let part = split_off(&mut slots[at], most.try_into().unwrap_or(u8::MAX));
            most -= usize::from(count_in(&part));
            taken.extend(part);
        }
    }
    taken
}

/// Gives a player `count` items like `sample`. What does not fit lands at the player's feet.
pub(crate) fn hand_over(
    region: &mut Region<'_>,
    player: &mut Player,
    sample: &ItemStack,
    count: usize,
) {
    let inventory = player.inventory_mut();
    let left = add_items(sample, count, |stack| _ = inventory.add(stack));
    let feet = player.state.pose.position;
    add_items(sample, left, |stack| {
        if let Some(stack) = stack.take() {
            drop_stack(region, stack, feet, Vec3::ZERO, 0);
        }
    });
}

/// Counts one held item as used, and outside creative mode takes it.
pub(crate) fn use_up(region: &Region<'_>, player: &mut Player, hand: Hand) {
    let Some(item) = player.held(hand).map(|stack| stack.item) else { return };
    tally(region.shard, player, Statistic::Used(item), 1);
    if !player.is_creative() {
        player.inventory_mut().take_held(hand, 1);
    }
}
