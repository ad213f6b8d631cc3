//! Kinds of status effect.

use crate::names;
use crate::stack::EFFECT_NAMES;

/// A kind of status effect. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StatusEffect(u8);

#[allow(missing_docs)]
impl StatusEffect {
    pub const ABSORPTION: Self = Self::named("absorption");
    pub const BREATH_OF_THE_NAUTILUS: Self = Self::named("breath_of_the_nautilus");
    pub const CONDUIT_POWER: Self = Self::named("conduit_power");
    pub const DOLPHINS_GRACE: Self = Self::named("dolphins_grace");
    pub const FIRE_RESISTANCE: Self = Self::named("fire_resistance");
    pub const GLOWING: Self = Self::named("glowing");
    pub const HASTE: Self = Self::named("haste");
    pub const HEALTH_BOOST: Self = Self::named("health_boost");
    pub const HUNGER: Self = Self::named("hunger");
    pub const INSTANT_DAMAGE: Self = Self::named("instant_damage");
    pub const INSTANT_HEALTH: Self = Self::named("instant_health");
    pub const INVISIBILITY: Self = Self::named("invisibility");
    pub const JUMP_BOOST: Self = Self::named("jump_boost");
    pub const LEVITATION: Self = Self::named("levitation");
    pub const MINING_FATIGUE: Self = Self::named("mining_fatigue");
    pub const POISON: Self = Self::named("poison");
    pub const REGENERATION: Self = Self::named("regeneration");
    pub const RESISTANCE: Self = Self::named("resistance");
    pub const SATURATION: Self = Self::named("saturation");
    pub const SLOW_FALLING: Self = Self::named("slow_falling");
    pub const SLOWNESS: Self = Self::named("slowness");
    pub const SPEED: Self = Self::named("speed");
    pub const STRENGTH: Self = Self::named("strength");
    pub const WATER_BREATHING: Self = Self::named("water_breathing");
    pub const WEAKNESS: Self = Self::named("weakness");
    pub const WITHER: Self = Self::named("wither");
}

impl StatusEffect {
    /// The effect of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = names::without_namespace(name);
        EFFECT_NAMES.iter().position(|&known| known == name).map(|id| Self(id as u8))
    }

    /// The protocol id, which changes between game versions.
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        EFFECT_NAMES[usize::from(self.0)]
    }

    const fn named(name: &str) -> Self {
        let mut id = 0;
        while !EFFECT_NAMES[id].eq_ignore_ascii_case(name) {
            id += 1;
        }
        Self(id as u8)
    }
}

names::display_by_name!(StatusEffect);
