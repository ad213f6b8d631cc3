//! A player being handed items, and letting go of them.

use terrane_data::{ItemStack, Vec3};
use terrane_protocol::serverbound::Hand;
use terrane_scoreboard::{CustomStatistic, Statistic};

use super::{ItemLimit, split_off};
use crate::player::Player;
use crate::region::Region;

/// So that whoever throws something does not catch it again.
const THROWN_DELAY_TICKS: u8 = 40;

impl Player {
    /// What does not fit lands at the player's feet.
    pub(crate) fn give(&mut self, region: &mut Region<'_, '_>, stack: ItemStack) {
        let mut rest = Some(stack);
        self.inventory_mut().add(&mut rest);
        while let Some(size) = rest.as_ref().map(ItemStack::max_stack_size) {
            let stack = split_off(&mut rest, size.max(1)).expect("some are left");
            region.drop_item(stack, self.state.pose.position, Vec3::ZERO, 0);
        }
    }

    pub(crate) fn throw_held(&mut self, region: &mut Region<'_, '_>, most: u8) {
        if self.can_act() && self.state.inventory.held(Hand::Main).is_some() {
            self.throw_from(region, self.state.inventory.hand_slot(Hand::Main), most);
        } else {
            self.menu.resend();
        }
    }

    /// Throws up to `most` items from a slot of the inventory. If the ground refuses them, they stay.
    pub(super) fn throw_from(&mut self, region: &mut Region<'_, '_>, slot: usize, most: u8) {
        let Some(stack) = self.state.inventory.slots[slot].clone() else { return };
        let cost = self.check_throw(region, &[stack]);
        if let Err(why) = cost.and_then(|cost| self.pay_for_copies(region, cost)) {
            return self.refuse(why);
        }
        if let Some(stack) = split_off(&mut self.inventory_mut().slots[slot], most) {
            self.throw(region, stack);
        }
    }

    /// Whether the player may throw these. It gives the bytes to [pay for](Self::pay_for_copies).
    pub(super) fn check_throw(
        &self,
        region: &mut Region<'_, '_>,
        stacks: &[ItemStack],
    ) -> Result<usize, ItemLimit> {
        let size = stacks.iter().map(|stack| stack.components.size()).sum();
        self.check_drops(region, self.state.pose.position.block(), (stacks.len(), size))
    }

    /// Ask [`check_throw`](Self::check_throw) before taking the stack from its place.
    pub(super) fn throw(&mut self, region: &mut Region<'_, '_>, stack: ItemStack) {
        self.tally(region.game(), Statistic::Dropped(stack.item), stack.count.into());
        self.tally(region.game(), CustomStatistic::DROP, 1);
        let velocity = self.state.pose.rotation.direction() * 0.3 + Vec3::new(0.0, 0.1, 0.0);
        region.drop_item(
            stack,
            self.eyes() - Vec3::new(0.0, 0.3, 0.0),
            velocity,
            THROWN_DELAY_TICKS,
        );
    }

    /// Scatters everything, as at a death. What the ground has no room for stays with the player.
    pub(crate) fn drop_everything(&mut self, region: &mut Region<'_, '_>) {
        let from = self.state.pose.position + Vec3::new(0.0, 1.0, 0.0);
        for at in 0..self.state.inventory.slots.len() {
            let has_room = |stack: &mut ItemStack| {
                region.check_ground(from.block(), stack.components.size()).is_ok()
            };
            let Some(stack) = self.inventory_mut().slots[at].take_if(has_room) else { continue };
            let (sin, cos) = (self.random.f64() * std::f64::consts::TAU).sin_cos();
            let outwards = Vec3::new(sin, 0.0, cos) * (self.random.f64() * 0.15);
            region.drop_item(stack, from, outwards + Vec3::new(0.0, 0.2, 0.0), THROWN_DELAY_TICKS);
        }
    }
}
