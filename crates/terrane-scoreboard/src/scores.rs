//! Reads and writes of scores, from any thread.
//!
//! Whatever changes a shard finds its objective only after locking that shard. That is what orders
//! it with the objective's removal.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use terrane_data::Text;

use crate::shard::{Row, Shard};
use crate::{Criterion, Error, Name, NumberFormat, Objective, Operation, Result};
use crate::{Scoreboard, Structure};

/// One holder's entry in one objective.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// The number.
    pub value: i32,
    /// Whether the holder may use it as a trigger.
    pub enabled: bool,
    /// What clients show in place of the holder's name.
    pub display_name: Option<Text>,
    /// What overrides the objective's format.
    pub number_format: Option<NumberFormat>,
}

/// Whose score is being set. A plain name converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Holder<'a> {
    /// A player's name, an entity's UUID, or anything else.
    pub name: &'a str,
    /// A live entity's display name, for objectives that update theirs automatically.
    pub display_name: Option<&'a Text>,
}

impl<'a, S: AsRef<str> + ?Sized> From<&'a S> for Holder<'a> {
    fn from(name: &'a S) -> Self {
        Self { name: name.as_ref(), display_name: None }
    }
}

impl Scoreboard {
    /// A score's value, if it is set. A score that is read often takes a lock only after a change.
    pub fn get(&self, holder: &str, objective: &str) -> Result<Option<i32>> {
        let row = Row::of(holder);
        let id = self.structure().objective(objective)?.id;
        if let Ok(value) = self.shards.get_without_lock(id, row) {
            return Ok(value);
        }
        let mut shard = self.shards.of(row).lock();
        Ok(shard.get_and_publish(self.structure().objective(objective)?.id, row))
    }

    /// An objective's highest scores with their holders, and equal ones in the order of the names'
    /// bytes. Writes made during the call may show for some holders only.
    ///
    /// The first call for an objective sorts its scores. Later ones do not depend on their number.
    pub fn top(&self, objective: &str, limit: usize) -> Result<Vec<(Name, i32)>> {
        let id = self.structure().objective(objective)?.id;
        let mut best = BinaryHeap::new();
        for shard in self.shards.iter() {
            let shard = &mut *shard.lock();
            // An index that was made after the objective's removal would never be freed.
            if self.structure().objective(objective)?.id != id {
                return Err(Error::UnknownObjective(objective.into()));
            }
            for row in shard.top_order.rows(id, &shard.pages) {
                if best.len() < limit {
                    best.push(row.clone());
                    continue;
                }
                match best.peek_mut() {
                    Some(mut last) if *row < *last => *last = row.clone(),
                    _ => break,
                }
            }
        }
        Ok(best.into_sorted_vec().into_iter().map(|row| (row.holder, row.value.0)).collect())
    }

    /// All of a holder's scores at one moment, by objective name.
    pub fn scores_of(&self, holder: &str) -> Vec<(Arc<Objective>, Score)> {
        let row = Row::of(holder);
        let shard = self.shards.of(row).lock();
        (self.structure().objectives())
            .filter_map(|it| shard.pages.get(it.id, row).map(|score| (it.clone(), score.clone())))
            .collect()
    }

    /// All of an objective's scores. Writes made during the call may show for some holders only.
    pub fn scores_in(&self, objective: &str) -> Result<BTreeMap<Name, Score>> {
        let id = self.structure().objective(objective)?.id;
        let mut scores = BTreeMap::new();
        self.shards.snapshots().for_each(|pages| scores.extend(pages.scores(id)));
        Ok(scores)
    }

    /// Every holder with any score, by name: what `*` stands for.
    pub fn holders(&self) -> Vec<Name> {
        // A removed objective's pages outlast it until the sweep has passed.
        let live: HashSet<_> = self.structure().objectives().map(|it| it.id).collect();
        let mut holders = BTreeSet::new();
        for pages in self.shards.snapshots() {
            let pages = pages.0.iter().filter(|((id, _), _)| live.contains(id));
            holders.extend(pages.flat_map(|(_, page)| page.keys().cloned()));
        }
        holders.into_iter().collect()
    }

    /// Sets a score.
    pub fn set<'a>(&self, holder: impl Into<Holder<'a>>, objective: &str, to: i32) -> Result<()> {
        self.replace(holder.into(), objective, |_| Ok(to)).map(drop)
    }

    /// Adds to a score, wrapping, and returns the new value. An unset score counts as 0.
    pub fn add<'a>(
        &self,
        holder: impl Into<Holder<'a>>,
        objective: &str,
        amount: i32,
    ) -> Result<i32> {
        self.replace(holder.into(), objective, |old| Ok(old.unwrap_or(0).wrapping_add(amount)))
    }

    /// Like [`add`](Self::add), but refuses a result outside `bounds`, and so never wraps.
    pub fn add_bounded<'a>(
        &self,
        holder: impl Into<Holder<'a>>,
        objective: &str,
        amount: i32,
        bounds: RangeInclusive<i32>,
    ) -> Result<i32> {
        self.replace(holder.into(), objective, |old| bounded_sum(old, amount, &bounds))
    }

    /// Sets a score only if it is `expected`, where `None` means unset.
    pub fn compare_and_set<'a>(
        &self,
        holder: impl Into<Holder<'a>>,
        objective: &str,
        expected: Option<i32>,
        to: i32,
    ) -> Result<()> {
        let check = |found| if found == expected { Ok(to) } else { Err(Error::Mismatch { found }) };
        self.replace(holder.into(), objective, check).map(drop)
    }

    /// Combines two scores in one atomic step, and returns the target's new value. A missing score
    /// on either side is created as 0.
    pub fn operate<'a, 'b>(
        &self,
        target: impl Into<Holder<'a>>,
        target_objective: &str,
        operation: Operation,
        source: impl Into<Holder<'b>>,
        source_objective: &str,
    ) -> Result<i32> {
        let (target, source) = (target.into(), source.into());
        let (target_row, source_row) = (Row::of(target.name), Row::of(source.name));
        let mut rows = [target_row, source_row];
        rows.sort_by_key(|row| row.shard());

        let _permit = self.gate.permit();
        let first = self.shards.of(rows[0]).lock();
        let second = (rows[0].shard() != rows[1].shard()).then(|| self.shards.of(rows[1]).lock());
        let mut locked = (first, second);
        let mut update = |objective: &Objective, row: Row<'_>, change: &dyn Fn(&mut Score)| {
            let shard = match &mut locked {
                (_, Some(second)) if row.shard() != rows[0].shard() => second,
                (first, _) => first,
            };
            shard.update(objective.id, row, change)
        };

        let structure = self.structure();
        let into = writable(structure.objective(target_objective)?)?;
        let from = structure.objective(source_objective)?;
        if operation == Operation::Swap {
            writable(from)?;
        }
        let old = update(into, target_row, &|_| ());
        let operand = update(from, source_row, &|_| ());
        let new = operation.apply(old, operand).ok_or(Error::DivideByZero)?;
        if operation == Operation::Swap {
            update(from, source_row, &|score| score.assign(old, source, from));
        }
        Ok(update(into, target_row, &|score| score.assign(new, target, into)))
    }

    /// Removes a score, even a read-only one. Returns whether it was set.
    pub fn reset(&self, holder: &str, objective: &str) -> Result<bool> {
        self.write(holder, |shard, row, structure| {
            Ok(shard.remove(structure.objective(objective)?.id, row))
        })
    }

    /// Removes all of a holder's scores, and returns how many they were.
    pub fn reset_all(&self, holder: &str) -> usize {
        self.write(holder, |shard, row, structure| {
            structure.objectives().filter(|objective| shard.remove(objective.id, row)).count()
        })
    }

    /// Lets a holder use a trigger once. Returns false if it already could.
    pub fn enable_trigger(&self, holder: &str, objective: &str) -> Result<bool> {
        self.write(holder, |shard, row, structure| {
            let id = trigger(structure.objective(objective)?)?.id;
            let mut was_enabled = false;
            shard.update(id, row, |it| was_enabled = std::mem::replace(&mut it.enabled, true));
            Ok(!was_enabled)
        })
    }

    /// Uses an enabled trigger to add to its score, and returns the new value.
    pub fn trigger_add<'a>(
        &self,
        holder: impl Into<Holder<'a>>,
        objective: &str,
        amount: i32,
    ) -> Result<i32> {
        self.use_trigger(holder.into(), objective, |old| old.wrapping_add(amount))
    }

    /// Uses an enabled trigger to set its score, and returns the new value.
    pub fn trigger_set<'a>(
        &self,
        holder: impl Into<Holder<'a>>,
        objective: &str,
        to: i32,
    ) -> Result<i32> {
        self.use_trigger(holder.into(), objective, |_| to)
    }

    /// Sets or clears the name that clients show for a score. An unset score is created as 0.
    pub fn set_display_name(&self, holder: &str, objective: &str, to: Option<Text>) -> Result<()> {
        self.restyle(holder, objective, |score| score.display_name = to)
    }

    /// Sets or clears a score's own number format. An unset score is created as 0.
    pub fn set_number_format(
        &self,
        holder: &str,
        objective: &str,
        to: Option<NumberFormat>,
    ) -> Result<()> {
        self.restyle(holder, objective, |score| score.number_format = to)
    }

    /// For an import: replaces a whole score, read-only or not. Returns whether it is new.
    pub fn restore(&self, holder: &str, objective: &str, score: Score) -> Result<bool> {
        self.write(holder, |shard, row, structure| {
            let id = structure.objective(objective)?.id;
            let is_new = shard.pages.get(id, row).is_none();
            shard.update(id, row, |old| *old = score);
            Ok(is_new)
        })
    }

    /// For the game: sets a holder's score in every objective with this criterion, read-only or not.
    pub fn game_set<'a>(&self, holder: impl Into<Holder<'a>>, criterion: Criterion, to: i32) {
        self.track(holder.into(), criterion, |_| to);
    }

    /// For the game: adds to a holder's score in every objective with this criterion.
    pub fn game_add<'a>(&self, holder: impl Into<Holder<'a>>, criterion: Criterion, amount: i32) {
        self.track(holder.into(), criterion, |old| old.wrapping_add(amount));
    }

    /// Reads a score without making a copy of its page for later reads.
    pub(crate) fn read_once(&self, holder: &str, objective: &str) -> Result<Option<i32>> {
        let row = Row::of(holder);
        let shard = self.shards.of(row).lock();
        Ok(shard.pages.get(self.structure().objective(objective)?.id, row).map(|it| it.value))
    }

    /// A score's value. One that is not set is created as 0, even a read-only one.
    pub(crate) fn create(&self, holder: &str, objective: &str) -> Result<i32> {
        self.write(holder, |shard, row, structure| {
            Ok(shard.update(structure.objective(objective)?.id, row, |_| ()))
        })
    }

    fn write<R>(&self, holder: &str, work: impl FnOnce(&mut Shard, Row<'_>, &Structure) -> R) -> R {
        let row = Row::of(holder);
        let _permit = self.gate.permit();
        let mut shard = self.shards.of(row).lock();
        work(&mut shard, row, &self.structure())
    }

    fn replace(
        &self,
        holder: Holder<'_>,
        objective: &str,
        new_value: impl FnOnce(Option<i32>) -> Result<i32>,
    ) -> Result<i32> {
        self.write(holder.name, |shard, row, structure| {
            let objective = writable(structure.objective(objective)?)?;
            let value = new_value(shard.pages.get(objective.id, row).map(|score| score.value))?;
            Ok(shard.update(objective.id, row, |score| score.assign(value, holder, objective)))
        })
    }

    fn use_trigger(
        &self,
        holder: Holder<'_>,
        objective: &str,
        new_value: impl FnOnce(i32) -> i32,
    ) -> Result<i32> {
        self.write(holder.name, |shard, row, structure| {
            let objective = trigger(structure.objective(objective)?)?;
            if !shard.pages.get(objective.id, row).is_some_and(|score| score.enabled) {
                return Err(Error::TriggerLocked(objective.name.clone()));
            }
            Ok(shard.update(objective.id, row, |score| {
                score.enabled = false;
                score.assign(new_value(score.value), holder, objective);
            }))
        })
    }

    fn restyle(&self, holder: &str, objective: &str, edit: impl FnOnce(&mut Score)) -> Result<()> {
        self.write(holder, |shard, row, structure| {
            shard.update(structure.objective(objective)?.id, row, edit);
            Ok(())
        })
    }

    fn track(&self, holder: Holder<'_>, criterion: Criterion, new_value: impl Fn(i32) -> i32) {
        // The game reports every event, and most are counted nowhere.
        if self.structure().tracking(criterion).next().is_none() {
            return;
        }
        self.write(holder.name, |shard, row, structure| {
            for it in structure.tracking(criterion) {
                shard.update(it.id, row, |score| score.assign(new_value(score.value), holder, it));
            }
        });
    }
}

impl Score {
    pub(crate) fn assign(&mut self, value: i32, holder: Holder<'_>, objective: &Objective) {
        self.value = value;
        if objective.options.auto_update && holder.display_name.is_some() {
            self.display_name = holder.display_name.cloned();
        }
    }
}

pub(crate) fn bounded_sum(
    old: Option<i32>,
    amount: i32,
    bounds: &RangeInclusive<i32>,
) -> Result<i32> {
    let result = i64::from(old.unwrap_or(0)) + i64::from(amount);
    let within = i32::try_from(result).ok().filter(|value| bounds.contains(value));
    within.ok_or(Error::OutOfBounds { result, min: *bounds.start(), max: *bounds.end() })
}

pub(crate) fn writable(objective: &Objective) -> Result<&Objective> {
    match objective.criterion.is_read_only() {
        true => Err(Error::ReadOnly(objective.name.clone())),
        false => Ok(objective),
    }
}

fn trigger(objective: &Objective) -> Result<&Objective> {
    match objective.criterion {
        Criterion::Trigger => Ok(objective),
        _ => Err(Error::NotTrigger(objective.name.clone())),
    }
}
