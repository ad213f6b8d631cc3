//! The first rows of an objective in a sidebar's order, kept up as its scores change.
//!
//! A ranking holds more rows than clients get, and knows a rank above which it lacks none. So a
//! change costs the same whatever the size of the objective. Only once hundreds of the first rows
//! have dropped out does the objective get an ordered index, from which the ranking is filled again.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use crate::index::Ranked;
use crate::shard::Shards;
use crate::{Id, Name};

/// How many of an objective's first rows clients get. A sidebar shows fifteen.
pub const LEADING_ROWS: usize = 64;
const KEPT_ROWS: usize = 1024;
/// The protocol cannot carry a longer name.
const MAX_SENT_HOLDER_BYTES: usize = 32_767;

#[derive(Default)]
pub(super) struct Ranking {
    rows: BTreeSet<SidebarRank>,
    values: HashMap<Name, i32>,
    /// The best rank that has been left out. Every row that comes before it is in `rows`.
    cut_off: Option<SidebarRank>,
}

/// A sidebar puts high scores first, and equal ones in the order of their holders in any case. It
/// never shows a holder that starts with `#`, so those come last here.
#[derive(PartialEq, Eq)]
pub(crate) struct SidebarRank {
    holder: Name,
    value: i32,
}

impl Ranking {
    /// Reads every score of an objective.
    pub fn from_scan(shards: &Shards, id: Id) -> Self {
        let mut ranking = Self::default();
        for pages in shards.snapshots() {
            for (holder, value) in pages.values(id) {
                ranking.add(holder, value);
            }
        }
        ranking
    }

    /// Reads only the first rows of each shard. Only the global tick may call it, since that thread
    /// also removes objectives and their indexes.
    pub fn from_index(shards: &Shards, id: Id) -> Self {
        let mut ranking = Self::default();
        for shard in shards.iter() {
            let shard = &mut *shard.lock();
            for row in shard.sidebar_order.rows(id, &shard.pages) {
                if ranking.leaves_out(&row.holder, row.value) {
                    break;
                }
                ranking.add(&row.holder, row.value);
            }
        }
        ranking
    }

    /// Notes a holder's score, or with `None` that it has none.
    pub fn update(&mut self, holder: &Name, value: Option<i32>) {
        if let Some(value) = self.values.remove(holder) {
            self.rows.remove(&SidebarRank { holder: holder.clone(), value });
        }
        if let Some(value) = value {
            self.add(holder, value);
        }
    }

    /// Notes the score of a holder that the ranking does not have.
    fn add(&mut self, holder: &Name, value: i32) {
        if self.leaves_out(holder, value) || holder.len() > MAX_SENT_HOLDER_BYTES {
            return;
        }
        self.values.insert(holder.clone(), value);
        self.rows.insert(SidebarRank { holder: holder.clone(), value });
        if self.rows.len() > KEPT_ROWS {
            let last = self.rows.pop_last().expect("there are rows");
            self.values.remove(&last.holder);
            self.cut_off = Some(last);
        }
    }

    fn leaves_out(&self, holder: &str, value: i32) -> bool {
        self.cut_off.as_ref().is_some_and(|it| it.compare(holder, value).is_le())
    }

    /// Whether a row that was left out may be among the first now.
    pub fn is_depleted(&self) -> bool {
        self.cut_off.is_some() && self.rows.len() < LEADING_ROWS
    }

    pub fn leaders(&self) -> BTreeSet<Name> {
        self.rows.iter().take(LEADING_ROWS).map(|rank| rank.holder.clone()).collect()
    }
}

impl SidebarRank {
    fn compare(&self, holder: &str, value: i32) -> Ordering {
        let is_hidden = |holder: &str| holder.starts_with('#');
        (is_hidden(&self.holder).cmp(&is_hidden(holder)))
            .then(value.cmp(&self.value))
            .then_with(|| self.holder.chars().map(fold_case).cmp(holder.chars().map(fold_case)))
            .then_with(|| str::cmp(&self.holder, holder))
    }
}

impl Ranked for SidebarRank {
    fn new(holder: Name, value: i32) -> Self {
        Self { holder, value }
    }
}

impl Ord for SidebarRank {
    fn cmp(&self, other: &Self) -> Ordering {
        self.compare(&other.holder, other.value)
    }
}

impl PartialOrd for SidebarRank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn fold_case(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    character.to_lowercase().next().unwrap_or(character)
}
