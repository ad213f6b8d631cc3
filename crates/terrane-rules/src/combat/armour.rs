//! What armour and its enchantments take off a hurt.

use terrane_world::{ARMOUR, Attribute, DamageType, Player, Region};

use crate::attributes::attribute;
use crate::items::wear;

pub(crate) fn is_stopped_by_armour(kind: DamageType) -> bool {
    matches!(kind, DamageType::Player | DamageType::Mob | DamageType::Arrow | DamageType::Lava)
}

/// What is left of a hurt. The armour wears.
pub(crate) fn after_armour(
    region: &Region<'_>,
    player: &mut Player,
    kind: DamageType,
    mut amount: f32,
) -> f32 {
    let protection = protection_from(player, kind);
    if is_stopped_by_armour(kind) {
        let worn_off = (amount / 4.0).max(1.0) as u16;
        let points = attribute(player, Attribute::Armor);
        let toughness = attribute(player, Attribute::ArmorToughness);
        // A hard blow gets through more of it.
        let working = (points - amount / (2.0 + toughness / 4.0)).max(points / 5.0).min(20.0);
        amount *= 1.0 - working / 25.0;
        for slot in ARMOUR {
            if player.state.inventory.slots[slot]
                .as_ref()
                .is_some_and(|it| it.item.armour().is_some())
            {
                wear(region, player, slot, worn_off);
            }
        }
    }
    amount * (1.0 - protection.min(20.0) / 25.0)
}

fn protection_from(player: &Player, kind: DamageType) -> f32 {
    let (special, weight) = match kind {
        DamageType::Void | DamageType::Starving | DamageType::Kill => return 0.0,
        DamageType::Fall => ("feather_falling", 3.0),
        DamageType::Arrow => ("projectile_protection", 2.0),
        DamageType::Lava => ("fire_protection", 2.0),
        _ => ("protection", 0.0),
    };
    let levels = |name| {
        player.state.inventory.worn().map(|(_, it)| f32::from(it.enchantment(name))).sum::<f32>()
    };
    levels("protection") + weight * levels(special)
}
