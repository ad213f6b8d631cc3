//! Bars at the top of the screen.

use super::{Error, ErrorKind, GlobalContext, PlayerId, Result, Text};

/// A bar at the top of some players' screens. It is saved, and `/bossbar` sees it.
#[derive(Clone, Debug)]
#[must_use]
pub struct BossBar(terrane_world::BossBar);

/// The colour of a [`BossBar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum BarColor {
    Pink,
    Blue,
    Red,
    Green,
    Yellow,
    Purple,
    White,
}

/// Boss bars. To `/bossbar`, the id `"timer"` is `PLUGIN:timer`. One that has a namespace stays as it is.
impl GlobalContext<'_> {
    /// Adds or replaces a bar. Its players are sent only what differs.
    pub fn set_boss_bar(&self, id: &str, bar: BossBar) -> Result {
        let global = self.global()?;
        let id = self.try_scope(|scope| scope.boss_bar_id(id))?;
        let set = global.shard().set_boss_bar(global.token(), &id, bar.0);
        set.map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))
    }

    /// Removes a bar, if there is one.
    pub fn remove_boss_bar(&self, id: &str) -> Result {
        let global = self.global()?;
        let id = self.try_scope(|scope| scope.boss_bar_id(id))?;
        global.shard().remove_boss_bar(global.token(), &id);
        Ok(())
    }
}

impl BossBar {
    /// An empty, white bar that nobody sees.
    pub fn new(name: impl Into<Text>) -> Self {
        Self(terrane_world::BossBar::new(name.into().0))
    }

    /// It is empty at 0, and full at `max`.
    pub fn value(mut self, value: u32, max: u32) -> Self {
        let clamped = |number: u32| number.try_into().unwrap_or(i32::MAX);
        (self.0.value, self.0.max) = (clamped(value), clamped(max.max(1)));
        self
    }

    /// Its colour.
    pub fn color(mut self, color: BarColor) -> Self {
        self.0.color = terrane_data::BarColor::ALL[color as usize];
        self
    }

    /// Who sees it, whenever they are online.
    pub fn players(mut self, players: impl IntoIterator<Item = PlayerId>) -> Self {
        self.0.players = players.into_iter().map(|id| id.0).collect();
        self
    }
}
