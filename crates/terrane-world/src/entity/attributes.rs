//! The figures by which living entities differ.

/// The names and units are the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Armor,
    ArmorToughness,
    AttackDamage,
    AttackSpeed,
    BlockInteractionRange,
    EntityInteractionRange,
    FollowRange,
    KnockbackResistance,
    MaxHealth,
    MiningEfficiency,
    MovementSpeed,
}

const ATTRIBUTE_COUNT: usize = Attribute::MovementSpeed as usize + 1;

/// A value for each [`Attribute`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes([f32; ATTRIBUTE_COUNT]);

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
