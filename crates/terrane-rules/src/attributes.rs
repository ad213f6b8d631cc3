//! A player's attributes, which follow from its base values, its mode, its gear and its effects.

use terrane_data::{Armour, Hand, Item, StatusEffect};
use terrane_world::{Attribute, MAX_HEALTH, Player};

pub(crate) const WALKING_SPEED: f32 = 0.1;
const BLOCK_REACH: f32 = 4.5;
const ENTITY_REACH: f32 = 3.0;
const CREATIVE_REACH: f32 = 5.0;
const JUMP_STRENGTH: f32 = 0.42;
pub(crate) const SAFE_FALL: f32 = 3.0;
const FIST_DAMAGE: f32 = 1.0;
const FIST_SPEED: f32 = 4.0;

/// The value of one of a player's attributes now.
pub fn attribute(player: &Player, attribute: Attribute) -> f32 {
    let base = base_attribute(player, attribute);
    let held = || player.held(Hand::Main);
    let weapon = || held().map_or(Item::AIR, |stack| stack.item).weapon();
    let level = |effect| player.state.effects.level(effect);
    let value = match attribute {
        Attribute::Armor => base + sum_of_armour(player, |piece| piece.points),
        Attribute::ArmorToughness => base + sum_of_armour(player, |piece| piece.toughness),
        Attribute::KnockbackResistance => {
            base + sum_of_armour(player, |piece| piece.knockback_resistance)
        }
        Attribute::AttackDamage => {
            let gained = 3.0 * level(StatusEffect::STRENGTH) - 4.0 * level(StatusEffect::WEAKNESS);
            base - FIST_DAMAGE + weapon().damage + gained
        }
        Attribute::AttackSpeed => {
            (base - FIST_SPEED + weapon().attacks_per_second)
                * (1.0 + 0.1 * level(StatusEffect::HASTE))
                * (1.0 - 0.1 * level(StatusEffect::MINING_FATIGUE))
        }
        Attribute::BlockInteractionRange if player.is_creative() => {
            base + CREATIVE_REACH - BLOCK_REACH
        }
        Attribute::EntityInteractionRange if player.is_creative() => {
            base + CREATIVE_REACH - ENTITY_REACH
        }
        Attribute::MiningEfficiency => {
            match held().map_or(0, |tool| tool.enchantment("efficiency")) {
                0 => base,
                level => base + f32::from(level).powi(2) + 1.0,
            }
        }
        Attribute::MaxHealth => base + 4.0 * level(StatusEffect::HEALTH_BOOST),
        Attribute::MovementSpeed => {
            base * (1.0 + 0.2 * level(StatusEffect::SPEED))
                * (1.0 - 0.15 * level(StatusEffect::SLOWNESS))
        }
        Attribute::SafeFallDistance => return base + level(StatusEffect::JUMP_BOOST),
        _ => base,
    };
    value.max(0.0)
}

/// The value before mode, gear and effects.
pub fn base_attribute(player: &Player, attribute: Attribute) -> f32 {
    player.state.attributes.get(attribute).unwrap_or(match attribute {
        Attribute::AttackDamage => FIST_DAMAGE,
        Attribute::AttackSpeed => FIST_SPEED,
        Attribute::BlockBreakSpeed | Attribute::FallDamageMultiplier => 1.0,
        Attribute::BlockInteractionRange => BLOCK_REACH,
        Attribute::EntityInteractionRange => ENTITY_REACH,
        Attribute::JumpStrength => JUMP_STRENGTH,
        Attribute::MaxHealth => MAX_HEALTH,
        Attribute::MovementSpeed => WALKING_SPEED,
        Attribute::SafeFallDistance => SAFE_FALL,
        _ => 0.0,
    })
}

/// What the speed of the player's tool is multiplied by.
pub(crate) fn mining_factor(player: &Player) -> f32 {
    let level = |effect| player.state.effects.level(effect);
    let haste = level(StatusEffect::HASTE).max(level(StatusEffect::CONDUIT_POWER));
    let fatigue =
        [1.0, 0.3, 0.09, 0.0027, 0.00081][level(StatusEffect::MINING_FATIGUE).min(4.0) as usize];
    attribute(player, Attribute::BlockBreakSpeed) * (1.0 + 0.2 * haste) * fatigue
}

fn sum_of_armour(player: &Player, of: impl Fn(Armour) -> f32) -> f32 {
    let pieces = player.state.inventory.worn().filter_map(|(_, stack)| stack.item.armour());
    pieces.fold(0.0, |sum, piece| sum + of(piece))
}
