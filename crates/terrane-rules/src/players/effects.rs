//! Status effects that act by themselves. Those that only change a figure are read where that is used.

use terrane_data::{StatusEffect, Vec3};
use terrane_world::{ActiveEffect, Attribute, DamageType, MAX_FOOD, Notice, Player, Region};

use crate::attributes::attribute;
use crate::combat::{allow_for_launch, suffer};
use crate::exhaustion::tire;

/// The health that each level of absorption gives.
const ABSORPTION_PER_LEVEL: f32 = 4.0;

/// It takes the place of any effect of its kind. What it does at once follows in the player's next step.
pub(crate) fn add_effect(player: &mut Player, mut added: ActiveEffect) {
    if [StatusEffect::INSTANT_DAMAGE, StatusEffect::INSTANT_HEALTH].contains(&added.effect) {
        added.ticks_left = Some(1);
    }
    let effects = &mut player.state.edit().effects;
    effects.active.retain(|it| it.effect != added.effect);
    effects.active.push(added);
    if added.effect == StatusEffect::ABSORPTION {
        effects.absorption = ABSORPTION_PER_LEVEL * f32::from(added.level);
    }
    player.notify(Notice::Effect(added));
    follow_attributes(player);
}

/// Says whether the player was under it.
pub(crate) fn remove_effect(player: &mut Player, effect: StatusEffect) -> bool {
    if !player.state.effects.has(effect) {
        return false;
    }
    let level = f64::from(player.state.effects.level(effect));
    let effects = &mut player.state.edit().effects;
    effects.active.retain(|it| it.effect != effect);
    if effect == StatusEffect::ABSORPTION {
        effects.absorption = 0.0;
    }
    // The client goes on rising until it hears of this.
    let rise = match effect {
        StatusEffect::JUMP_BOOST => Some(0.42 + 0.1 * level),
        StatusEffect::LEVITATION => Some(0.05 * level),
        StatusEffect::SLOW_FALLING => Some(0.0),
        _ => None,
    };
    if let Some(rise) = rise {
        allow_for_launch(&mut player.movement, Vec3::new(0.0, rise, 0.0));
    }
    player.notify(Notice::EffectEnded(effect));
    follow_attributes(player);
    true
}

/// Call after anything that may have changed the player's attributes or looks.
pub(crate) fn follow_attributes(player: &mut Player) {
    let most = attribute(player, Attribute::MaxHealth);
    let vitals = &mut player.state.edit().vitals;
    vitals.health = vitals.health.min(most);
    player.attributes_may_differ = true;
    player.notify(Notice::Posture);
}

/// Call once a tick.
#[inline]
pub(crate) fn tick_effects(region: &mut Region<'_>, player: &mut Player) {
    if player.state.effects.active.is_empty() || player.is_dead() {
        return;
    }
    let effects = &mut player.state.edit().effects;
    effects.age_ticks = effects.age_ticks.wrapping_add(1);
    for active in &mut effects.active {
        active.ticks_left = active.ticks_left.map(|ticks| ticks.saturating_sub(1));
    }
    let all = effects.active.clone();
    // Acting can call a handler, which may give the same effect anew.
    for ended in all.iter().filter(|it| it.ticks_left == Some(0)) {
        remove_effect(player, ended.effect);
    }
    for active in all {
        act(region, player, active);
    }
}

fn act(
    region: &mut Region<'_>,
    player: &mut Player,
    ActiveEffect { effect, level, .. }: ActiveEffect,
) {
    let doublings = u32::from(level - 1).min(16);
    let age = player.state.effects.age_ticks;
    let every = |ticks: u32| age.is_multiple_of((ticks >> doublings).max(1));
    let strength = (1 << doublings) as f32;
    match effect {
        StatusEffect::REGENERATION if every(50) => heal(player, 1.0),
        StatusEffect::POISON if every(25) && player.state.vitals.health > 1.0 => {
            suffer(region, player, DamageType::Magic, 1.0)
        }
        StatusEffect::WITHER if every(40) => suffer(region, player, DamageType::Wither, 1.0),
        StatusEffect::INSTANT_HEALTH => heal(player, 4.0 * strength),
        StatusEffect::INSTANT_DAMAGE => suffer(region, player, DamageType::Magic, 6.0 * strength),
        StatusEffect::HUNGER => tire(player, 0.005 * f32::from(level)),
        StatusEffect::SATURATION => {
            let vitals = &mut player.state.edit().vitals;
            vitals.food = (u16::from(vitals.food) + level).min(MAX_FOOD.into()) as u8;
            vitals.saturation =
                (vitals.saturation + 2.0 * f32::from(level)).min(vitals.food.into());
        }
        _ => {}
    }
}

fn heal(player: &mut Player, amount: f32) {
    if !player.is_dead() {
        let most = attribute(player, Attribute::MaxHealth);
        let vitals = &mut player.state.edit().vitals;
        vitals.health = (vitals.health + amount).min(most);
    }
}
