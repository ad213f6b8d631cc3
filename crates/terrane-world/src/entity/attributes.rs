//! The figures by which living entities differ.

use std::ops::RangeInclusive;

/// The names and units are the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Armor,
    ArmorToughness,
    AttackDamage,
    AttackKnockback,
    AttackSpeed,
    BlockBreakSpeed,
    BlockInteractionRange,
    EntityInteractionRange,
    FallDamageMultiplier,
    FollowRange,
    JumpStrength,
    KnockbackResistance,
    MaxHealth,
    MiningEfficiency,
    MovementSpeed,
    SafeFallDistance,
}

const ATTRIBUTE_COUNT: usize = Attribute::SafeFallDistance as usize + 1;
/// A step that shares its region can look only this far for what a player touches.
const LONGEST_REACH: f32 = 16.0;

/// The base values that have been set for one player.
#[derive(Clone, Default)]
pub struct BaseAttributes(Vec<(Attribute, f32)>);

/// A value for each [`Attribute`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes([f32; ATTRIBUTE_COUNT]);

impl Attribute {
    /// Those that players have, each with its name and the values that it can take.
    pub const OF_PLAYERS: [(Self, &str, RangeInclusive<f32>); 15] = [
        (Self::Armor, "armor", 0.0..=30.0),
        (Self::ArmorToughness, "armor_toughness", 0.0..=20.0),
        (Self::AttackDamage, "attack_damage", 0.0..=2048.0),
        (Self::AttackKnockback, "attack_knockback", 0.0..=5.0),
        (Self::AttackSpeed, "attack_speed", 0.0..=1024.0),
        (Self::BlockBreakSpeed, "block_break_speed", 0.0..=1024.0),
        (Self::BlockInteractionRange, "block_interaction_range", 0.0..=LONGEST_REACH),
        (Self::EntityInteractionRange, "entity_interaction_range", 0.0..=LONGEST_REACH),
        (Self::FallDamageMultiplier, "fall_damage_multiplier", 0.0..=100.0),
        (Self::JumpStrength, "jump_strength", 0.0..=32.0),
        (Self::KnockbackResistance, "knockback_resistance", 0.0..=1.0),
        (Self::MaxHealth, "max_health", 1.0..=1024.0),
        (Self::MiningEfficiency, "mining_efficiency", 0.0..=1024.0),
        (Self::MovementSpeed, "movement_speed", 0.0..=10.0),
        (Self::SafeFallDistance, "safe_fall_distance", -1024.0..=1024.0),
    ];

    /// The attribute of players that has this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("minecraft:").unwrap_or(name);
        Self::OF_PLAYERS.into_iter().find(|it| it.1 == name).map(|it| it.0)
    }
}

impl BaseAttributes {
    #[inline]
    pub fn get(&self, attribute: Attribute) -> Option<f32> {
        self.0.iter().find(|it| it.0 == attribute).map(|it| it.1)
    }

    /// With `None` the attribute has the game's base value again.
    pub fn set(&mut self, attribute: Attribute, value: Option<f32>) {
        self.0.retain(|it| it.0 != attribute);
        self.0.extend(value.map(|value| (attribute, value)));
    }
}

impl Attributes {
    pub const ZERO: Self = Self([0.0; ATTRIBUTE_COUNT]);

    #[inline]
    pub const fn get(&self, attribute: Attribute) -> f32 {
        self.0[attribute as usize]
    }

    #[must_use]
    pub const fn with(mut self, attribute: Attribute, value: f32) -> Self {
        self.0[attribute as usize] = value;
        self
    }
}
