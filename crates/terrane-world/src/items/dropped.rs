//! Items on the ground: falling, being picked up and despawning.

use terrane_data::{BlockPos, CollisionBox, EntityId, EntityType, ItemStack, Vec3};
use terrane_protocol::clientbound::{Collect, ItemMetadata};
use terrane_scoreboard::Statistic;

use super::Slot;
use crate::entity::{Bystanders, Entity, Mob, MobState, Pose, Surroundings, Thing, Urge, physics};
use crate::region::Region;
use crate::view::Pickup;

/// Five minutes, of the ticks in which its cell is loaded.
const LIFE_TICKS: u16 = 6000;
const SPILLED_DELAY_TICKS: u8 = 10;
/// How far beyond its body a player picks things up, across and up. It is just under a block, so that
/// a body which leans on a wall does not reach what lies flush behind it.
const PICKUP_REACH: (f64, f64) = (0.999, 0.5);

#[derive(Clone)]
pub(crate) struct DroppedItem {
    /// `None` from being taken until the entity is removed.
    pub(crate) stack: Slot,
    pub(crate) age_ticks: u16,
    /// Until it can be picked up.
    pub(crate) delay_ticks: u8,
}

impl Region<'_, '_> {
    /// Drops items as a broken block does.
    pub fn spill(&mut self, stack: ItemStack, from: BlockPos) {
        let mut random =
            fastrand::Rng::with_seed((from.x ^ from.z << 8) as u64 ^ stack.item.id() as u64);
        let velocity = Vec3::new(random.f64() * 0.1 - 0.05, 0.2, random.f64() * 0.1 - 0.05);
        self.drop_item(stack, from.center(), velocity, SPILLED_DELAY_TICKS);
    }

    pub(crate) fn drop_item(
        &mut self,
        stack: ItemStack,
        at: Vec3,
        velocity: Vec3,
        delay_ticks: u8,
    ) {
        let item = DroppedItem { stack: Some(stack), age_ticks: 0, delay_ticks };
        self.add_thing(EntityType::ITEM, Thing::Item(item), Pose::at(at), velocity);
    }
}

impl DroppedItem {
    pub(crate) fn tick(
        state: &mut MobState,
        around: &Surroundings<'_>,
        near: &Bystanders<'_>,
    ) -> Option<Urge> {
        (state.pose, state.velocity) = physics::tumble(state, around);
        let (body, burns) = (state.body(), around.block_at(state.pose.position).is_lava());
        let item = state.item_mut()?;
        item.age_ticks += 1;
        item.delay_ticks = item.delay_ticks.saturating_sub(1);
        if burns || item.age_ticks >= LIFE_TICKS {
            return Some(Urge::Vanish);
        }
        (item.delay_ticks == 0 && near.any_within(&pickup_range(body))).then_some(Urge::Offer)
    }
}

pub(crate) fn pickup_range(body: CollisionBox) -> CollisionBox {
    body.grown(PICKUP_REACH.0, PICKUP_REACH.1)
}

/// Hands a dropped item, or an arrow that has landed, to the players who stand by it.
pub(crate) fn offer(region: &mut Region<'_, '_>, mob: &mut Mob) {
    let game = region.game();
    for near in region.players_in(pickup_range(mob.state.body())) {
        region.with_other(near, |_, other| {
            let Entity::Player(player) = other else { return };
            let wanted =
                mob.state.stack().filter(|stack| player.state.inventory.has_room_for(stack));
            let Some(item) = wanted.map(|stack| stack.item) else { return };
            let count =
                player.inventory_mut().add(mob.state.edit().stack_mut().expect("it has one"));
            player.tally(game, Statistic::PickedUp(item), count.into());
            mob.show_pickup(game, player.handle.id, count);
            mob.show_new_count(game);
        });
    }
}

impl Mob {
    /// A client takes `count` off the stack that it knows, so the gestures so far must come first.
    /// A viewer who gets neither misses nothing: the new count, or the removal, follows.
    fn show_pickup(&mut self, game: &crate::Game, taker: EntityId, count: u8) {
        self.gesture(game, &Collect { entity: self.id, collector: taker, count });
        let stir = self.stir();
        stir.pickups.push(Pickup { taker, packets: std::mem::take(&mut stir.gestures) });
    }

    /// Call after the stack of a dropped item has grown or shrunk. With none left, it is removed.
    pub(super) fn show_new_count(&mut self, game: &crate::Game) {
        match self.state.stack().cloned() {
            Some(stack) => self.gesture(game, &ItemMetadata { entity: self.id, stack: &stack }),
            None => self.state.edit().health = 0.0,
        }
    }
}
