//! What waits for one worker: turns that are not due yet, and whatever is ready, best claim first.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::claim::Claim;
use super::handoff::Handoff;

pub(super) enum Waiter<T> {
    Turn(T),
    /// A thread in the middle of a turn, which needs a permit to go on.
    Paused(Arc<Handoff>, Pause),
}

/// Where a turn has paused.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    BetweenSteps,
    /// It holds its pass, so no save can happen until it has gone on.
    WithinStep,
}

pub(super) struct Queue<T> {
    /// Small regions share a few deadlines, so this costs much less than a place each in a tree.
    later: BTreeMap<Duration, Vec<(Claim, T)>>,
    /// It is sorted. Most claims are no better than all before them, and so go to the back.
    ready: VecDeque<(Claim, Waiter<T>)>,
    /// Since when `ready` has not been empty.
    ready_since: Duration,
    len: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { later: BTreeMap::new(), ready: VecDeque::new(), ready_since: Duration::ZERO, len: 0 }
    }
}

impl<T> Queue<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn first_deadline(&self) -> Option<Duration> {
        self.later.first_key_value().map(|(&deadline, _)| deadline)
    }

    pub(super) fn best(&self) -> Claim {
        self.ready.front().map_or(Claim::NONE, |&(claim, _)| claim)
    }

    /// For how long something or other has been ready.
    pub(super) fn backlog(&self, now: Duration) -> Duration {
        if self.ready.is_empty() { Duration::ZERO } else { now.saturating_sub(self.ready_since) }
    }

    pub(super) fn add_later(&mut self, deadline: Duration, claim: Claim, turn: T) {
        self.later.entry(deadline).or_default().push((claim, turn));
        self.len += 1;
    }

    pub(super) fn add_ready(&mut self, now: Duration, claim: Claim, waiter: Waiter<T>) {
        if self.ready.is_empty() {
            self.ready_since = now;
        }
        if self.ready.back().is_none_or(|&(last, _)| last <= claim) {
            self.ready.push_back((claim, waiter));
        } else {
            let at = self.ready.partition_point(|&(other, _)| other <= claim);
            self.ready.insert(at, (claim, waiter));
        }
        self.len += 1;
    }

    /// Makes ready whatever is due.
    pub(super) fn advance(&mut self, now: Duration) {
        while let Some(due) = self.later.first_entry().filter(|first| *first.key() <= now) {
            let mut turns = due.remove();
            turns.sort_by_key(|&(claim, _)| claim);
            self.len -= turns.len();
            for (claim, turn) in turns {
                self.add_ready(now, claim, Waiter::Turn(turn));
            }
        }
    }

    pub(super) fn pop(&mut self) -> Option<(Claim, Waiter<T>)> {
        let best = self.ready.pop_front()?;
        self.len -= 1;
        Some(best)
    }

    /// The turns that are ready, in order.
    pub(super) fn upcoming(&self) -> impl Iterator<Item = &T> + Clone {
        self.ready.iter().filter_map(|(_, waiter)| match waiter {
            Waiter::Turn(turn) => Some(turn),
            Waiter::Paused(..) => None,
        })
    }

    /// Of the turns that have paused within a step, the one with the best claim goes to the front.
    pub(super) fn promote_a_paused_step(&mut self) {
        let is_within_step = |it: &Waiter<T>| matches!(it, Waiter::Paused(_, Pause::WithinStep));
        let first = self.ready.iter().position(|(_, waiter)| is_within_step(waiter));
        if let Some((_, waiter)) = first.and_then(|at| self.ready.remove(at)) {
            self.ready.push_front((Claim::at(Duration::ZERO), waiter));
        }
    }

    pub(super) fn release_paused(&self) {
        for (_, waiter) in &self.ready {
            if let Waiter::Paused(handoff, _) = waiter {
                handoff.close();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TICK;

    #[test]
    fn what_is_due_comes_out_by_claim() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut queue, mut list) = (Queue::default(), Vec::new());
        for tick in 0..3000 {
            let now = TICK * tick;
            for _ in 0..random.u8(..3) {
                let (deadline, claim) = (now + TICK * random.u32(..4), Claim(random.u64(..9)));
                queue.add_later(deadline, claim, deadline);
                list.push((claim, deadline));
            }
            queue.advance(now);
            let best = list.iter().filter(|it| it.1 <= now).map(|it| it.0).min();
            assert_eq!((queue.best(), queue.len()), (best.unwrap_or(Claim::NONE), list.len()));
            if let Some((claim, Waiter::Turn(deadline))) = queue.pop() {
                assert!(deadline <= now);
                list.swap_remove(list.iter().position(|&it| it == (claim, deadline)).unwrap());
            }
        }
    }
}
