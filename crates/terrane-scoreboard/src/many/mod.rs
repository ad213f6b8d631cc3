//! An operation of many targets with many sources, in far fewer steps than there are pairs.
//!
//! The game takes each target in turn, and applies each source to it. A score that is on both sides
//! is a source with the value that it has at that moment. The result here is the same.

mod sources;
mod swaps;

use std::collections::{HashMap, HashSet};

use self::sources::{Sources, ZeroDivisor};
use crate::scores::writable;
use crate::{Error, Holder, Operation, Result, Scoreboard};

/// The most pairs of a target and a source for `%=` with divisors of both signs. Such divisors can
/// change a remainder at every step, so no pair can be skipped.
pub const MAX_MIXED_MODULO_PAIRS: usize = 25_000_000;

/// Some holders' scores in one objective.
#[derive(Clone, Copy, Debug)]
pub struct Operands<'a> {
    /// The holders, in order.
    pub holders: &'a [Holder<'a>],
    /// The objective's name.
    pub objective: &'a str,
}

impl Scoreboard {
    /// Applies every source to every target, and returns the wrapping sum of the targets' new
    /// values. It awaits `pace` after each small piece of work.
    ///
    /// Each write is atomic, and none undoes another thread's write. With several holders on both
    /// sides, each source is read once, and a holder that is listed twice counts once.
    pub async fn operate_on_all(
        &self,
        targets: Operands<'_>,
        operation: Operation,
        sources: Operands<'_>,
        pace: impl AsyncFn(),
    ) -> Result<i32> {
        if targets.holders.len() < 2 || sources.holders.len() < 2 {
            return self.operate_on_each_pair(targets, operation, sources, pace).await;
        }
        let structure = self.structure.share();
        writable(structure.objective(targets.objective)?)?;
        let targets = Operands { holders: &distinct(targets.holders, &pace).await, ..targets };
        let sources = Operands { holders: &distinct(sources.holders, &pace).await, ..sources };
        let places = places_among_sources(targets, sources, &pace).await;
        if operation == Operation::Swap {
            writable(structure.objective(sources.objective)?)?;
            return self.swap_all(targets, sources, &places, pace).await;
        }
        self.combine_all(targets, operation, sources, &places, pace).await
    }

    async fn operate_on_each_pair(
        &self,
        targets: Operands<'_>,
        operation: Operation,
        sources: Operands<'_>,
        pace: impl AsyncFn(),
    ) -> Result<i32> {
        let mut sum = 0_i32;
        for &target in targets.holders {
            let mut value = 0;
            for &source in sources.holders {
                value =
                    self.operate(target, targets.objective, operation, source, sources.objective)?;
                pace().await;
            }
            sum = sum.wrapping_add(value);
        }
        Ok(sum)
    }

    async fn combine_all(
        &self,
        targets: Operands<'_>,
        operation: Operation,
        sources: Operands<'_>,
        places: &[Option<usize>],
        pace: impl AsyncFn(),
    ) -> Result<i32> {
        let mut values = Vec::with_capacity(sources.holders.len());
        for source in sources.holders {
            // A missing divisor stops the operation, so it is created only when it is reached.
            values.push(match operation {
                Operation::Divide | Operation::Modulo => {
                    self.read_once(source.name, sources.objective)?.unwrap_or(0)
                }
                _ => self.create(source.name, sources.objective)?,
            });
            pace().await;
        }
        let mut values = Sources::new(operation, &values);
        let pairs = targets.holders.len().saturating_mul(sources.holders.len());
        if values.can_skip_nothing() && pairs > MAX_MIXED_MODULO_PAIRS {
            return Err(Error::TooManyPairs { pairs });
        }
        let mut sum = 0_i32;
        for (&target, &place) in targets.holders.iter().zip(places) {
            let value = self.combine(target, targets.objective, place, &values, sources)?;
            if let Some(place) = place {
                values.set(place, value);
            }
            sum = sum.wrapping_add(value);
            for _ in 0..values.pieces_of_work_per_target() {
                pace().await;
            }
        }
        Ok(sum)
    }

    /// Applies all sources to one target. The arithmetic is done outside the shard's lock, and done
    /// again if somebody else has changed the target meanwhile.
    fn combine(
        &self,
        target: Holder<'_>,
        objective: &str,
        place: Option<usize>,
        values: &Sources,
        sources: Operands<'_>,
    ) -> Result<i32> {
        let mut old = self.read_once(target.name, objective)?;
        loop {
            let outcome = values.apply_to(old.unwrap_or(0), place);
            let (Ok(new) | Err(ZeroDivisor { value: new, .. })) = outcome;
            match (self.compare_and_set(target, objective, old, new), outcome) {
                (Err(Error::Mismatch { found }), _) => old = found,
                (Err(error), _) => return Err(error),
                (Ok(()), Ok(_)) => return Ok(new),
                (Ok(()), Err(ZeroDivisor { place, .. })) => {
                    self.create(sources.holders[place].name, sources.objective)?;
                    return Err(Error::DivideByZero);
                }
            }
        }
    }

    /// Every write is a swap of two scores, so no save or reader finds a value doubled or lost.
    async fn swap_all(
        &self,
        targets: Operands<'_>,
        sources: Operands<'_>,
        places: &[Option<usize>],
        pace: impl AsyncFn(),
    ) -> Result<i32> {
        let mut scores = Vec::from_iter(sources.holders.iter().map(|&it| (it, sources.objective)));
        for (&target, place) in targets.holders.iter().zip(places) {
            if place.is_none() {
                scores.push((target, targets.objective));
            }
        }
        let mut values = Vec::with_capacity(scores.len());
        for &(holder, objective) in &scores {
            // This also creates a missing score and updates a display name, as any swap does.
            values.push(self.add(holder, objective, 0)?);
            pace().await;
        }
        let plan = swaps::plan(sources.holders.len(), places);
        for (one, other) in plan.swaps {
            let (one, other) = (scores[one], scores[other]);
            self.operate(one.0, one.1, Operation::Swap, other.0, other.1)?;
            pace().await;
        }
        Ok(plan.taken.iter().fold(0, |sum, &score| values[score].wrapping_add(sum)))
    }
}

async fn distinct<'a>(holders: &[Holder<'a>], pace: &impl AsyncFn()) -> Vec<Holder<'a>> {
    let mut seen = HashSet::with_capacity(holders.len());
    let mut kept = Vec::with_capacity(holders.len());
    for &holder in holders {
        if seen.insert(holder.name) {
            kept.push(holder);
        }
        pace().await;
    }
    kept
}

/// For each target, its place among the sources if the same score is a source too.
async fn places_among_sources(
    targets: Operands<'_>,
    sources: Operands<'_>,
    pace: &impl AsyncFn(),
) -> Vec<Option<usize>> {
    if targets.objective != sources.objective {
        return vec![None; targets.holders.len()];
    }
    let mut by_name = HashMap::with_capacity(sources.holders.len());
    for (place, source) in sources.holders.iter().enumerate() {
        by_name.insert(source.name, place);
        pace().await;
    }
    let mut places = Vec::with_capacity(targets.holders.len());
    for target in targets.holders {
        places.push(by_name.get(target.name).copied());
        pace().await;
    }
    places
}
