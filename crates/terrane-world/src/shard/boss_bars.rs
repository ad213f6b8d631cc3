//! Boss bars.

use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::OrdMap;
use terrane_data::{BarColor, BarStyle, Text, Uuid};
use terrane_sync::GlobalToken;

use super::Shard;

const MAX_BARS: usize = 16_384;
const MAX_ID_BYTES: usize = 256;
/// For all names together, as sent: a joining player's queue must have room for every bar.
const MAX_NAME_BYTES: usize = 8 << 20;

/// A bar at the top of some players' screens.
#[derive(Clone, Debug, PartialEq)]
pub struct BossBar {
    /// What it says.
    pub name: Text,
    /// Its colour.
    pub color: BarColor,
    /// Its notches.
    pub style: BarStyle,
    /// It is empty at 0 and full at `max`.
    pub value: i32,
    /// See `value`.
    pub max: i32,
    /// Whether its players see it.
    pub is_visible: bool,
    /// Its players, online or not.
    pub players: BTreeSet<Uuid>,
}

/// Why a boss bar cannot be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BossBarError {
    #[error("There cannot be more than {MAX_BARS} bossbars")]
    TooMany,
    #[error("A bossbar's ID cannot be longer than {MAX_ID_BYTES} bytes")]
    LongId,
    #[error("The names of all bossbars cannot take more than {} MiB", MAX_NAME_BYTES >> 20)]
    LongNames,
}

#[derive(Clone, Default)]
pub struct BossBars {
    by_id: OrdMap<Arc<str>, Arc<BossBar>>,
    name_bytes: usize,
}

/// A change that clients have yet to be told of. `None` means that there is no such bar.
pub struct BossBarChange {
    pub id: String,
    pub before: Option<Arc<BossBar>>,
    pub after: Option<Arc<BossBar>>,
}

impl BossBar {
    /// An empty white bar out of 100, for nobody yet.
    pub fn new(name: Text) -> Self {
        let (color, style, players) = (BarColor::White, BarStyle::Progress, BTreeSet::new());
        Self { name, color, style, value: 0, max: 100, is_visible: true, players }
    }

    pub fn progress(&self) -> f32 {
        if self.value <= 0 { 0.0 } else { (self.value as f32 / self.max as f32).clamp(0.0, 1.0) }
    }

    pub fn is_shown_to(&self, player: Uuid) -> bool {
        self.is_visible && self.players.contains(&player)
    }

    fn name_bytes(&self) -> usize {
        let mut sent = Vec::new();
        self.name.write_nbt(&mut sent);
        sent.len()
    }
}

impl BossBars {
    /// Every bar, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<BossBar>)> {
        self.by_id.iter()
    }

    /// Each bar that differs, with `None` for one that is gone.
    pub fn changes_since<'b>(
        &'b self,
        before: &'b Self,
    ) -> impl Iterator<Item = (&'b str, Option<&'b BossBar>)> {
        // Not `OrdMap::diff`, which in imbl 6 misses a change that follows shared nodes.
        let is_untouched = self.by_id.ptr_eq(&before.by_id);
        let bars = move |of: &'b Self| of.by_id.iter().take_while(move |_| !is_untouched);
        let is_saved = |id, bar| before.by_id.get(id).is_some_and(|old| Arc::ptr_eq(old, bar));
        let changed = bars(self).filter(move |&(id, bar)| !is_saved(id, bar));
        let gone = bars(before).filter(|&(id, _)| !self.by_id.contains_key(id));
        changed.map(|(id, bar)| (&**id, Some(&**bar))).chain(gone.map(|(id, _)| (&**id, None)))
    }

    fn insert(
        &mut self,
        id: &str,
        bar: Arc<BossBar>,
    ) -> Result<Option<Arc<BossBar>>, BossBarError> {
        let before = self.by_id.insert(id.into(), bar.clone());
        if before.as_ref().is_none_or(|before| before.name != bar.name) {
            self.name_bytes += bar.name_bytes();
            self.name_bytes -= before.as_ref().map_or(0, |before| before.name_bytes());
            if id.len() > MAX_ID_BYTES {
                return Err(BossBarError::LongId);
            } else if self.by_id.len() > MAX_BARS {
                return Err(BossBarError::TooMany);
            } else if self.name_bytes > MAX_NAME_BYTES {
                return Err(BossBarError::LongNames);
            }
        }
        Ok(before)
    }
}

impl FromIterator<(String, BossBar)> for BossBars {
    fn from_iter<I: IntoIterator<Item = (String, BossBar)>>(bars: I) -> Self {
        let by_id: OrdMap<Arc<str>, Arc<BossBar>> = bars.into_iter().collect();
        Self { name_bytes: by_id.values().map(|bar| bar.name_bytes()).sum(), by_id }
    }
}

impl Shard {
    pub fn boss_bar(&self, id: &str) -> Option<Arc<BossBar>> {
        self.boss_bars.read().by_id.get(id).cloned()
    }

    pub fn boss_bars(&self) -> Arc<BossBars> {
        self.boss_bars.share()
    }

    /// Adds or replaces a boss bar.
    pub fn set_boss_bar(
        &self,
        token: &GlobalToken,
        id: &str,
        bar: BossBar,
    ) -> Result<(), BossBarError> {
        if self.boss_bar(id).is_some_and(|before| *before == bar) {
            return Ok(());
        }
        let bar = Arc::new(bar);
        let before = self.boss_bars.try_write(token, |bars| bars.insert(id, bar.clone()))?;
        self.boss_bar_changes.lock().push(BossBarChange {
            id: id.into(),
            before,
            after: Some(bar),
        });
        Ok(())
    }

    /// Removes a boss bar, if there is one with this id.
    pub fn remove_boss_bar(&self, token: &GlobalToken, id: &str) {
        let Some(bar) = self.boss_bar(id) else { return };
        self.boss_bars.write(token, |bars| {
            bars.by_id.remove(id);
            bars.name_bytes -= bar.name_bytes();
        });
        self.boss_bar_changes.lock().push(BossBarChange {
            id: id.into(),
            before: Some(bar),
            after: None,
        });
    }

    /// The changes since the last call. The global tick takes them after each of its steps.
    pub fn take_boss_bar_changes(&self) -> Vec<BossBarChange> {
        std::mem::take(&mut self.boss_bar_changes.lock())
    }
}
