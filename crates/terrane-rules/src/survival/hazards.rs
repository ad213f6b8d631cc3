//! Places that hurt: the void, deep water, lava, and beyond the border.

use terrane_data::StatusEffect;
use terrane_world::{DamageType, MAX_AIR_TICKS, Player, Region};

use crate::combat::suffer;

// Each time that the mercy after the last hurt has passed.
const VOID_DAMAGE: f32 = 4.0;
const LAVA_DAMAGE: f32 = 4.0;
/// Once a second, with no air left.
const DROWNING_DAMAGE: f32 = 2.0;
const AIR_REGAINED: i16 = 4;

/// Call once a tick.
pub(crate) fn suffer_hazards(region: &mut Region<'_>, player: &mut Player) {
    let feet = player.state.pose.position;
    if feet.y < region.world.void_y() {
        suffer(region, player, DamageType::Void, VOID_DAMAGE);
    }
    if !player.is_vulnerable() {
        return breathe(region, player, false);
    }
    let [at_feet, at_eyes] = [feet, player.eyes()].map(|at| region.block_or_air(at.block()));
    let has_gills = || {
        let gills = [
            StatusEffect::WATER_BREATHING,
            StatusEffect::CONDUIT_POWER,
            StatusEffect::BREATH_OF_THE_NAUTILUS,
        ];
        gills.into_iter().any(|effect| player.state.effects.has(effect))
    };
    let is_out_of_air = at_eyes.is_water() && !has_gills();
    breathe(region, player, is_out_of_air);
    if (at_feet.is_lava() || at_eyes.is_lava()) && region.world.rules().fire_damage {
        suffer(region, player, DamageType::Lava, LAVA_DAMAGE);
    }
    let beyond = region.world.border().damage_at(feet);
    if beyond > 0.0 {
        suffer(region, player, DamageType::Border, beyond);
    }
}

fn breathe(region: &mut Region<'_>, player: &mut Player, is_under_water: bool) {
    let before = player.state.vitals.air_ticks;
    let air = if is_under_water { before - 1 } else { (before + AIR_REGAINED).min(MAX_AIR_TICKS) };
    if air != before {
        player.state.edit().vitals.air_ticks = if air <= -20 { 0 } else { air };
    }
    if air <= -20 && region.world.rules().drowning_damage {
        suffer(region, player, DamageType::Drowning, DROWNING_DAMAGE);
    }
}
