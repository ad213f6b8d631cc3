//! Fall damage. The server finds the ground itself, whatever the client says.

use terrane_world::{DamageType, Player, Region};

use super::flight::bounce;
use super::walking::Footing;
use crate::combat::suffer;

/// A fall of this many blocks does no harm. Each further one costs half a heart.
const SAFE_FALL: f32 = 3.0;

pub(crate) fn fall_damage(fallen: f32, factor: f32) -> f32 {
    ((fallen - SAFE_FALL + 1e-4) * factor).floor()
}

pub(crate) fn fall(region: &mut Region<'_>, player: &mut Player, rise: f64, footing: &Footing) {
    let before = player.state.vitals.fall_distance;
    let fallen = if footing.is_caught { 0.0 } else { before - rise.min(0.0) as f32 };
    let after = if footing.ground.is_some() { 0.0 } else { fallen };
    if after != before {
        player.state.edit().vitals.fall_distance = after;
    }
    let Some(ground) = footing.ground.filter(|_| fallen > 0.0) else { return };
    if ground.bounces() {
        bounce(&mut player.movement.flight, fallen.into());
    }
    if fallen > SAFE_FALL && region.world.rules().fall_damage {
        suffer(region, player, DamageType::Fall, fall_damage(fallen, ground.fall_damage_factor()));
    }
}
