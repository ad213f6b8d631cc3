//! Collections that hold their first element in place. Most targets have one job, and each further
//! allocation would be a cache miss in every run of it.

use std::collections::BTreeSet;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::job::JobId;

/// A job's tick and id, which give its place in a list and that list's in a queue.
pub(super) type Rank = (u64, JobId);

/// An ordered set. Invariant: `first` is the least, and is `None` only if the set is empty.
#[derive(Default)]
pub(super) struct Ranks {
    first: Option<Rank>,
    rest: BTreeSet<Rank>,
}

pub(super) struct ById<V> {
    one: Option<(JobId, V)>,
    rest: FxHashMap<JobId, V>,
}

impl Ranks {
    pub(super) fn first(&self) -> Option<Rank> {
        self.first
    }

    pub(super) fn insert(&mut self, rank: Rank) {
        if let Some(first) = self.first.replace(self.first.map_or(rank, |first| first.min(rank))) {
            self.rest.insert(first.max(rank));
        }
    }

    pub(super) fn remove(&mut self, rank: Rank) {
        if self.first == Some(rank) {
            self.first = self.rest.pop_first();
        } else {
            self.rest.remove(&rank);
        }
    }

    /// Those that are due at `tick`, in order.
    pub(super) fn due(&self, tick: u64) -> impl Iterator<Item = Rank> {
        self.first.iter().chain(&self.rest).copied().take_while(move |rank| rank.0 <= tick)
    }
}

impl<V> Default for ById<V> {
    fn default() -> Self {
        Self { one: None, rest: FxHashMap::default() }
    }
}

impl<V> ById<V> {
    pub(super) fn len(&self) -> usize {
        usize::from(self.one.is_some()) + self.rest.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn get(&self, id: JobId) -> Option<&V> {
        match &self.one {
            Some((own, value)) if *own == id => Some(value),
            _ => self.rest.get(&id),
        }
    }

    pub(super) fn get_mut(&mut self, id: JobId) -> Option<&mut V> {
        match &mut self.one {
            Some((own, value)) if *own == id => Some(value),
            _ => self.rest.get_mut(&id),
        }
    }

    /// The id must be new.
    pub(super) fn insert(&mut self, id: JobId, value: V) {
        match self.one {
            None => self.one = Some((id, value)),
            Some(_) => _ = self.rest.insert(id, value),
        }
    }

    pub(super) fn remove(&mut self, id: JobId) -> Option<V> {
        match self.one.take_if(|(own, _)| *own == id) {
            Some((_, value)) => Some(value),
            None => self.rest.remove(&id),
        }
    }

    /// They come in no order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (JobId, &V)> {
        let one = self.one.iter().map(|(id, value)| (*id, value));
        one.chain(self.rest.iter().map(|(id, value)| (*id, value)))
    }
}

impl<V> Index<JobId> for ById<V> {
    type Output = V;

    fn index(&self, id: JobId) -> &V {
        self.get(id).expect("the job has not ended")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn they_hold_what_the_standard_collections_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut ranks, mut by_id, mut model) =
            (Ranks::default(), ById::default(), BTreeMap::new());
        for _ in 0..5000 {
            let (id, tick) = (random.u64(..4), random.u64(..6));
            if let Some(old) = model.remove(&id) {
                ranks.remove((old, id));
                assert_eq!(by_id.remove(id), Some(old));
            } else {
                ranks.insert((tick, id));
                by_id.insert(id, tick);
                model.insert(id, tick);
            }
            let sorted = BTreeSet::from_iter(model.iter().map(|(&id, &tick)| (tick, id)));
            assert_eq!(ranks.first(), sorted.first().copied());
            assert!(ranks.due(tick).eq(sorted.into_iter().filter(|rank| rank.0 <= tick)));
            assert_eq!(BTreeMap::from_iter(by_id.iter().map(|(id, &tick)| (id, tick))), model);
        }
    }
}
