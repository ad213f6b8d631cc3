//! A player's attributes, which follow from its mode and its gear.

use terrane_data::{Armour, Hand, Item};
use terrane_world::{Attribute, MAX_HEALTH, Player};

const BLOCK_REACH: f32 = 4.5;
const ENTITY_REACH: f32 = 3.0;
const CREATIVE_REACH: f32 = 5.0;
const WALKING_SPEED: f32 = 0.1;

/// The value of one of a player's attributes now.
pub fn attribute(player: &Player, attribute: Attribute) -> f32 {
    let held = player.held(Hand::Main);
    let weapon = || held.map_or(Item::AIR, |stack| stack.item).weapon();
    match attribute {
        Attribute::Armor => sum_of_armour(player, |piece| piece.points),
        Attribute::ArmorToughness => sum_of_armour(player, |piece| piece.toughness),
        Attribute::KnockbackResistance => sum_of_armour(player, |piece| piece.knockback_resistance),
        Attribute::AttackDamage => weapon().damage,
        Attribute::AttackSpeed => weapon().attacks_per_second,
        Attribute::BlockInteractionRange | Attribute::EntityInteractionRange
            if player.is_creative() =>
        {
            CREATIVE_REACH
        }
        Attribute::BlockInteractionRange => BLOCK_REACH,
        Attribute::EntityInteractionRange => ENTITY_REACH,
        Attribute::MiningEfficiency => {
            match held.map_or(0, |tool| tool.enchantment("efficiency")) {
                0 => 0.0,
                level => f32::from(level).powi(2) + 1.0,
            }
        }
        Attribute::MaxHealth => MAX_HEALTH,
        Attribute::MovementSpeed => WALKING_SPEED,
        Attribute::FollowRange => 0.0,
    }
}

fn sum_of_armour(player: &Player, of: impl Fn(Armour) -> f32) -> f32 {
    let pieces = player.state.inventory.worn().filter_map(|(_, stack)| stack.item.armour());
    pieces.fold(0.0, |sum, piece| sum + of(piece))
}
