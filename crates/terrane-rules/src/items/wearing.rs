//! Tools, weapons and armour wearing out.

use terrane_scoreboard::Statistic;
use terrane_world::{Gesture, Player, Region, split_off};

use crate::statistics::tally;

/// Wears the item in a slot of the inventory, if it is one that does.
pub(crate) fn wear(region: &Region<'_>, player: &mut Player, slot: usize, amount: u16) {
    let Some(stack) = &player.state.inventory.slots[slot] else { return };
    let Some(durability) = stack.durability() else { return };
    let item = stack.item;
    let unbreaking = f32::from(stack.enchantment("unbreaking"));
    let spared = unbreaking / (unbreaking + 1.0) * if item.armour().is_some() { 0.4 } else { 1.0 };
    let amount = (0..amount).filter(|_| player.random.f32() >= spared).count() as u16;
    if amount == 0 || player.is_creative() {
        return;
    }
    let damage = stack.damage().saturating_add(amount);
    let place = &mut player.inventory_mut().slots[slot];
    if let Some(stack) = place.as_mut().filter(|_| damage < durability) {
        return stack.set_damage(damage);
    }
    split_off(place, 1);
    tally(region.shard, player, Statistic::Broken(item), 1);
    if let Some((shown, _)) = player.state.inventory.equipment().into_iter().find(|it| it.1 == slot)
    {
        player.show_everybody(Gesture::ItemBroke(shown));
    }
}
