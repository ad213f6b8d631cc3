//! The status effects that a player is under.

use terrane_data::StatusEffect;

#[derive(Clone, Default)]
pub struct Effects {
    /// It has at most one of each kind.
    pub active: Vec<ActiveEffect>,
    /// Extra health that is lost first, in half hearts.
    pub absorption: f32,
    /// Effects that act now and then count on this clock. It is not saved.
    pub age_ticks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActiveEffect {
    pub effect: StatusEffect,
    /// From 1 to 256.
    pub level: u16,
    /// With `None` it lasts until it is removed, or the player dies.
    pub ticks_left: Option<u32>,
    pub shows_icon: bool,
}

impl Effects {
    /// It is 0 for an effect that the player is not under.
    #[inline]
    pub fn level(&self, effect: StatusEffect) -> f32 {
        self.active.iter().find(|it| it.effect == effect).map_or(0.0, |it| it.level.into())
    }

    #[inline]
    pub fn has(&self, effect: StatusEffect) -> bool {
        self.active.iter().any(|it| it.effect == effect)
    }
}
