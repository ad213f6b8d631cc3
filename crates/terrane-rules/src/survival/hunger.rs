//! Food heals, and an empty stomach hurts, as at the game's normal difficulty.

use terrane_data::{Hand, Item, ItemStack, SoundCategory};
use terrane_world::{DamageType, MAX_FOOD, MAX_HEALTH, Notice, Player, Region, Vitals};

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

/// Call once a tick.
pub(crate) fn digest(region: &mut Region<'_>, player: &mut Player) {
    if !player.is_vulnerable() {
        return;
    }
    if player.state.vitals.exhaustion > EXHAUSTION_PER_POINT {
        let vitals = &mut player.state.edit().vitals;
        vitals.exhaustion -= EXHAUSTION_PER_POINT;
        vitals.food = vitals.food.saturating_sub(u8::from(vitals.saturation == 0.0));
        vitals.saturation = (vitals.saturation - 1.0).max(0.0);
    }
    let Vitals { health, food, saturation, .. } = player.state.vitals;
    let heals = health < MAX_HEALTH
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
        player.state.edit().vitals.health = (health + cost / HEALING_EXHAUSTION).min(MAX_HEALTH);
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
    let vitals = &mut player.state.edit().vitals;
    vitals.food = (vitals.food + food.nutrition).min(MAX_FOOD);
    vitals.saturation = (vitals.saturation + food.saturation).min(vitals.food.into());
    player.notify(Notice::FinishedUsing);
    use_up(region, player, hand);
    if let Some(leftover) = food.leftover.filter(|_| !player.is_creative()) {
        hand_over(region, player, &ItemStack::new(leftover, 1), 1);
    }
    region.play_sound("entity.player.burp", SoundCategory::Player, player.state.pose.position);
}
