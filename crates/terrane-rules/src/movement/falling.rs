//! Fall damage. The server finds the ground itself, whatever the client says.

use terrane_world::{Attribute, DamageType, Player, Region};

use super::flight::{bounce, floats};
use super::walking::Footing;
use crate::attributes::attribute;
use crate::combat::suffer;

/// Each block beyond the safe distance costs half a heart.
pub(crate) fn fall_damage(beyond_safe: f32, factor: f32) -> f32 {
    ((beyond_safe + 1e-4) * factor).floor()
}

pub(crate) fn fall(region: &mut Region<'_>, player: &mut Player, rise: f64, footing: &Footing) {
    let before = player.state.vitals.fall_distance;
    let fallen =
        if footing.is_caught || floats(player) { 0.0 } else { before - rise.min(0.0) as f32 };
    let after = if footing.ground.is_some() { 0.0 } else { fallen };
    if after != before {
        player.state.edit().vitals.fall_distance = after;
    }
    let Some(ground) = footing.ground.filter(|_| fallen > 0.0) else { return };
    if ground.bounces() {
        bounce(&mut player.movement.flight, fallen.into());
    }
    let beyond_safe = fallen - attribute(player, Attribute::SafeFallDistance);
    if beyond_safe > 0.0 && region.world.rules().fall_damage {
        let factor =
            ground.fall_damage_factor() * attribute(player, Attribute::FallDamageMultiplier);
        suffer(region, player, DamageType::Fall, fall_damage(beyond_safe, factor));
    }
}
