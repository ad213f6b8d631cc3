//! Ordered indexes of one shard's scores.
//!
//! An objective has none until somebody needs its order. From then on each write updates the index
//! under the shard's lock, which it holds anyway, so writers share no further lock.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::shard::Pages;
use crate::{Id, Name};

/// A row whose `Ord` is the order of an index.
pub(crate) trait Ranked: Ord {
    fn new(holder: Name, value: i32) -> Self;
}

/// The order of [`Scoreboard::top`](crate::Scoreboard::top).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HighestFirst {
    pub value: Reverse<i32>,
    pub holder: Name,
}

/// The indexes in one order, by objective.
pub(crate) struct Indexes<R>(BTreeMap<Id, BTreeSet<R>>);

impl<R: Ranked> Indexes<R> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// An objective's rows in order. The first call sorts them.
    pub fn rows(&mut self, id: Id, pages: &Pages) -> &BTreeSet<R> {
        self.0.entry(id).or_insert_with(|| {
            pages.values(id).map(|(holder, value)| R::new(holder.clone(), value)).collect()
        })
    }

    /// `None` stands for a score that is not set.
    pub fn note_write(&mut self, id: Id, holder: &Name, old: Option<i32>, new: Option<i32>) {
        let Some(rows) = self.0.get_mut(&id) else { return };
        if let Some(old) = old {
            let was_there = rows.remove(&R::new(holder.clone(), old));
            debug_assert!(was_there, "an index has every score of its objective");
        }
        if let Some(new) = new {
            rows.insert(R::new(holder.clone(), new));
        }
    }

    /// Takes out an objective's index, so that the caller can free it after unlocking.
    pub fn take(&mut self, id: Id) -> Option<BTreeSet<R>> {
        self.0.remove(&id)
    }
}

impl Ranked for HighestFirst {
    fn new(holder: Name, value: i32) -> Self {
        Self { value: Reverse(value), holder }
    }
}
