//! Food heals, and an empty stomach hurts, as at the game's normal difficulty.

use terrane_data::{Hand, Item, ItemStack, SoundCategory};
use terrane_world::{
    Attribute, DamageType, Detail, EntityMut, Event, EventKind, MAX_FOOD, Notice, Player, Region,
    Slot, Vitals,
};

use crate::attributes::attribute;
use crate::combat::suffer;
use crate::exhaustion::tire;
use crate::items::{hand_over, use_up};

/// This much exhaustion uses up one point of saturation, or else of food.
const EXHAUSTION_PER_POINT: f32 = 4.0;
/// What healing half a heart costs.
const HEALING_EXHAUSTION: f32 = 6.0;
const HEALING_FOOD: u8 = 18;
const SLOW_TICKS: u8 = 80;
/// With a full bar and saturation to spare.
const FAST_TICKS: u8 = 10;

/// Whether a part of the region is enough for [`digest`].
pub(crate) fn can_digest(region: &Region<'_>, player: &Player) -> bool {
    player.state.vitals.exhaustion <= EXHAUSTION_PER_POINT || !region.listens_for(EventKind::Food)
}

/// Call once a tick.
pub(crate) fn digest(region: &mut Region<'_>, player: &mut Player) {
    if !player.is_vulnerable() {
        return;
    }
    if player.state.vitals.exhaustion > EXHAUSTION_PER_POINT {
        let vitals = &mut player.state.edit().vitals;
        vitals.exhaustion -= EXHAUSTION_PER_POINT;
        if vitals.saturation > 0.0 {
            vitals.saturation = (vitals.saturation - 1.0).max(0.0);
        } else if let Some(less) = vitals.food.checked_sub(1)
            && let Some(food) = review(region, player, less, None)
        {
            player.state.edit().vitals.food = food;
        }
    }
    let Vitals { health, food, saturation, .. } = player.state.vitals;
    let max_health = attribute(player, Attribute::MaxHealth);
    let heals = health < max_health
        && food >= HEALING_FOOD
        && region.world.rules().natural_health_regeneration;
    let is_fast = heals && food == MAX_FOOD && saturation > 0.0;
    player.digestion_ticks = if heals || food == 0 { player.digestion_ticks + 1 } else { 0 };
    if player.digestion_ticks < if is_fast { FAST_TICKS } else { SLOW_TICKS } {
        return;
    }
    player.digestion_ticks = 0;
    if heals {
        let cost = if is_fast { saturation.min(HEALING_EXHAUSTION) } else { HEALING_EXHAUSTION };
        player.state.edit().vitals.health = (health + cost / HEALING_EXHAUSTION).min(max_health);
        tire(player, cost);
    } else if health > 1.0 {
        suffer(region, player, DamageType::Starving, 1.0);
    }
}

pub(crate) fn wants_to_eat(player: &Player, item: Item) -> bool {
    let has_room = player.state.vitals.food < MAX_FOOD || player.is_creative();
    item.food().is_some_and(|food| has_room || food.always_edible)
}

pub(crate) fn eat(region: &mut Region<'_>, player: &mut Player, hand: Hand, item: Item) {
    let Some(food) = item.food() else { return };
    player.notify(Notice::FinishedUsing);
    let eaten = player.held(hand).map(|stack| stack.with_count(1));
    let fuller = (player.state.vitals.food + food.nutrition).min(MAX_FOOD);
    let level = review(region, player, fuller, eaten);
    // A handler may have changed the hand.
    let Some(level) = level.filter(|_| player.held(hand).is_some_and(|it| it.item == item)) else {
        return player.window.resend();
    };
    let vitals = &mut player.state.edit().vitals;
    vitals.food = level;
    vitals.saturation = (vitals.saturation + food.saturation).min(level.into());
    use_up(region, player, hand);
    if let Some(leftover) = food.leftover.filter(|_| !player.is_creative()) {
        hand_over(region, player, &ItemStack::new(leftover, 1), 1);
    }
    region.play_sound("entity.player.burp", SoundCategory::Player, player.state.pose.position);
}

/// What the listeners leave of a new level of food, unless they cancel the change.
fn review(region: &mut Region<'_>, player: &mut Player, to: u8, eaten: Slot) -> Option<u8> {
    let from = player.state.vitals.food;
    match region.raise(EventKind::Food, EntityMut::Player(player), || Detail::Food {
        from,
        to,
        eaten,
    }) {
        Some(Event { is_cancelled: true, .. }) => None,
        Some(Event { detail: Detail::Food { to, .. }, .. }) => Some(to.min(MAX_FOOD)),
        _ => Some(to),
    }
}
