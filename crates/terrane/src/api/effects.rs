//! Players' status effects and attributes.

use super::{Context, PlayerId, Result};

/// A status effect, such as `"speed"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Effect {
    name: String,
    level: u16,
    ticks: Option<u32>,
    shows_icon: bool,
}

/// The effects and attributes of this region's players. They are saved with the player.
impl Context<'_> {
    /// Gives an effect, in the place of any of its kind.
    pub fn add_effect(&self, player: PlayerId, effect: &Effect) -> Result {
        self.try_scope(|scope| {
            scope.add_effect(
                player.raw(),
                &effect.name,
                effect.level,
                effect.ticks,
                effect.shows_icon,
            )
        })
    }

    /// Ends one effect, or with `None` all. Says whether there was one.
    pub fn remove_effect(&self, player: PlayerId, name: Option<&str>) -> Result<bool> {
        self.try_scope(|scope| scope.remove_effect(player.raw(), name))
    }

    /// The effects that a player is under.
    pub fn get_effects(&self, player: PlayerId) -> Result<Vec<Effect>> {
        let active = self.try_scope(|scope| scope.effects(player.raw()))?.into_iter();
        Ok(active
            .map(|it| Effect {
                name: it.effect.name().into(),
                level: it.level,
                ticks: it.ticks_left,
                shows_icon: it.shows_icon,
            })
            .collect())
    }

    /// An attribute such as `"max_health"`, with the player's gear and effects.
    pub fn get_attribute(&self, player: PlayerId, name: &str) -> Result<f32> {
        self.try_scope(|scope| scope.attribute(player.raw(), name)).map(|(value, _)| value)
    }

    /// The same without gear and effects.
    pub fn get_base_attribute(&self, player: PlayerId, name: &str) -> Result<f32> {
        self.try_scope(|scope| scope.attribute(player.raw(), name)).map(|(_, base)| base)
    }

    /// Sets an attribute's base value, or with `None` gives it the game's again.
    pub fn set_attribute(&self, player: PlayerId, name: &str, base: Option<f32>) -> Result {
        self.try_scope(|scope| scope.set_attribute(player.raw(), name, base))
    }
}

impl Effect {
    /// At level 1, and without end.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), level: 1, ticks: None, shows_icon: true }
    }

    /// At a level from 1 to 256.
    pub fn with_level(self, level: u16) -> Self {
        Self { level, ..self }
    }

    /// For so many ticks.
    pub fn with_ticks(self, ticks: u32) -> Self {
        Self { ticks: Some(ticks), ..self }
    }

    /// With no icon on the player's screen.
    pub fn without_icon(self) -> Self {
        Self { shows_icon: false, ..self }
    }

    /// Its kind.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its level, from 1.
    pub fn level(&self) -> u16 {
        self.level
    }

    /// The ticks that are left, unless it has no end.
    pub fn ticks(&self) -> Option<u32> {
        self.ticks
    }
}
