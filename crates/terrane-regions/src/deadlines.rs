//! One worker's regions, in the order of their deadlines and then of their ids.
//!
//! Small regions share a few deadlines. They are taken from the front of one queue and go to the
//! back of another, which costs much less than a place each in a tree.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::RegionId;

#[derive(Default)]
pub(crate) struct Deadlines {
    /// Each queue is sorted, and none is empty.
    queues: BTreeMap<Duration, VecDeque<RegionId>>,
    len: usize,
}

impl Deadlines {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn first(&self) -> Option<(Duration, RegionId)> {
        self.queues.first_key_value().map(|(&deadline, queue)| (deadline, queue[0]))
    }

    pub(crate) fn due(&self, now: Duration) -> impl Iterator<Item = (Duration, RegionId)> + Clone {
        let due = self.queues.range(..=now);
        due.flat_map(|(&deadline, queue)| queue.iter().map(move |&region| (deadline, region)))
    }

    pub(crate) fn insert(&mut self, deadline: Duration, region: RegionId) {
        let queue = self.queues.entry(deadline).or_default();
        let is_last = queue.back().is_none_or(|&last| last < region);
        let found = if is_last { Err(queue.len()) } else { queue.binary_search(&region) };
        if let Err(at) = found {
            queue.insert(at, region);
            self.len += 1;
        }
    }

    pub(crate) fn remove(&mut self, deadline: Duration, region: RegionId) {
        let Some(queue) = self.queues.get_mut(&deadline) else { return };
        let found = if queue[0] == region { Ok(0) } else { queue.binary_search(&region) };
        let Ok(at) = found else { return };
        queue.remove(at);
        self.len -= 1;
        if queue.is_empty() {
            self.queues.remove(&deadline);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::TICK;

    #[test]
    fn deadlines_behave_as_a_sorted_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut deadlines, mut set) = (Deadlines::default(), BTreeSet::new());
        for _ in 0..10_000 {
            let (deadline, region) = (TICK * random.u32(..4), RegionId(random.u64(..6)));
            if random.bool() {
                deadlines.insert(deadline, region);
                set.insert((deadline, region));
            } else {
                deadlines.remove(deadline, region);
                set.remove(&(deadline, region));
            }
            assert_eq!((deadlines.len(), deadlines.first()), (set.len(), set.first().copied()));
            assert!(deadlines.due(deadline).eq(set.iter().copied().filter(|it| it.0 <= deadline)));
        }
    }
}
