//! Items on the ground: falling, merging, being picked up and despawning.

use terrane_data::CollisionBox;
use terrane_data::entity_options::INVULNERABLE;
use terrane_scoreboard::Statistic;
use terrane_world::{
    Audience, Cell, Detail, Entity, EntityKind, EntityMut, EntityState, Event, EventKind, Gesture,
    Player, Region, pour,
};

use super::{DeferredAction, Environment};
use crate::physics::tumble;
use crate::statistics::tally;

/// Five minutes, of the ticks in which its cell is loaded.
const LIFE_TICKS: u16 = 6000;
/// How far beyond its body a player picks things up, across and up. It is just under a block, so that
/// a body which leans on a wall does not reach what lies flush behind it.
const PICKUP_REACH: (f64, f64) = (0.999, 0.5);
const MERGE_INTERVAL_TICKS: u64 = 10;
/// How far apart two stacks can be to merge, across and up.
const MERGE_REACH: (f64, f64) = (0.75, 0.25);
/// Each is tried against this many others, so that a large pile costs no more than sorting it.
const NEIGHBOURS: usize = 16;

pub(super) fn tick(
    state: &mut EntityState,
    environment: &Environment<'_>,
) -> Option<DeferredAction> {
    (state.pose, state.velocity) = tumble(state, &environment.around);
    let body = state.body();
    let burns = environment.around.block_at(state.pose.position).is_lava()
        && !state.options.is(&INVULNERABLE);
    let EntityKind::Item(item) = &mut state.kind else { return None };
    item.age_ticks += 1;
    item.delay_ticks = item.delay_ticks.saturating_sub(1);
    if burns || item.age_ticks >= LIFE_TICKS {
        return Some(DeferredAction::Vanish);
    }
    (item.delay_ticks == 0 && is_by_a_player(body, environment))
        .then_some(DeferredAction::BePickedUp)
}

pub(super) fn is_by_a_player(body: CollisionBox, environment: &Environment<'_>) -> bool {
    environment.near.within(pickup_range(body)).next().is_some()
}

/// Hands a dropped item, or an arrow that has landed, to the players who stand by it.
pub(super) fn offer(region: &mut Region<'_>, entity: &mut Entity) {
    for near in region.players_in(pickup_range(entity.state.body())) {
        region.with_entity(near.place, |region, other| {
            if let EntityMut::Player(player) = other {
                pick_up(region, player, entity);
            }
        });
    }
}

/// Makes one stack of like items that lie together in a cell. Call once a tick.
pub fn merge_dropped_items(cell: &mut Cell) {
    if cell.loose_things() < 2 || !cell.age_ticks.is_multiple_of(MERGE_INTERVAL_TICKS) {
        return;
    }
    let mut loose = Vec::new();
    for (key, entity) in cell.entities.iter() {
        if let EntityKind::Item(item) = &entity.state.kind
            && let Some(stack) = item.stack.as_ref().filter(|it| it.count < it.max_stack_size())
        {
            loose.push((stack.item, entity.state.pose.position, key));
        }
    }
    loose.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)));
    for (first, &(item, here, key)) in loose.iter().enumerate() {
        let mut to = cell.entities.lend(key).expect("no step has it");
        for &(other_item, there, other) in loose[first + 1..].iter().take(NEIGHBOURS) {
            let apart = there - here;
            let is_near =
                apart.x.abs().max(apart.z.abs()) <= MERGE_REACH.0 && apart.y.abs() <= MERGE_REACH.1;
            if item == other_item && is_near {
                merge(cell.entities.get_mut(other).expect("it is another"), &mut to);
            }
        }
        cell.entities.put_back(key, to);
    }
}

fn pickup_range(body: CollisionBox) -> CollisionBox {
    body.grown(PICKUP_REACH.0, PICKUP_REACH.1)
}

fn pick_up(region: &mut Region<'_>, player: &mut Player, entity: &mut Entity) {
    let wanted = entity.state.stack().filter(|stack| player.state.inventory.has_room_for(stack));
    let Some(stack) = wanted else { return };
    let item = stack.item;
    if region.listens_for(EventKind::ItemPickup) {
        let detail = Detail::Item { item: stack.clone() };
        let mut event = Event::new(EventKind::ItemPickup, Some(player.info()), detail);
        event.other = Some(entity.info());
        let taker = EntityMut::Player(player);
        region.raise_to(Audience::All, &mut event, taker, Some(EntityMut::Other(entity)));
        if event.is_cancelled {
            return;
        }
    }
    let count = match &mut entity.state.edit().kind {
        EntityKind::Item(dropped) => player.inventory_mut().add(&mut dropped.stack),
        EntityKind::Projectile(arrow) => {
            let count = player.inventory_mut().add(&mut arrow.stack);
            arrow.is_spent = arrow.stack.is_none();
            count
        }
        EntityKind::Creature(_) | EntityKind::Fixture { .. } => return,
    };
    if count == 0 {
        return;
    }
    tally(region.shard, player, Statistic::PickedUp(item), count.into());
    entity.show(Gesture::PickedUp { taker: player.handle.id, count });
    show_new_count(entity);
}

/// The stack lasts as long as the newer of the two would have.
fn merge(from: &mut Entity, to: &mut Entity) {
    if from.state.options != to.state.options {
        return;
    }
    let kinds = (&mut from.state.edit().kind, &mut to.state.edit().kind);
    let (EntityKind::Item(source), EntityKind::Item(target)) = kinds else { return };
    if target.stack.is_some() && pour(&mut source.stack, &mut target.stack, u8::MAX) > 0 {
        target.age_ticks = target.age_ticks.min(source.age_ticks);
        target.delay_ticks = target.delay_ticks.max(source.delay_ticks);
        show_new_count(from);
        show_new_count(to);
    }
}

fn show_new_count(entity: &mut Entity) {
    if let Some(stack) = entity.state.stack().cloned() {
        entity.show(Gesture::Stack(stack));
    }
}
