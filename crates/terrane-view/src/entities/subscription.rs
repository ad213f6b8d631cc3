//! Which slots of each list one viewer has, and carrying that over as entities change slots.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use terrane_data::EntityId;
use terrane_regions::CellPos;

use super::updates::{EntityList, EntityUpdates};

/// A list, by its cell and whether it is the players'.
pub(crate) type ListKey = (CellPos, bool);

/// The client has exactly the entities in the slots of `near` and `far`, and no slot is in both.
/// They may be longer than the list of ids.
pub(crate) struct Subscription {
    pub(crate) key: ListKey,
    pub(crate) ids: EntityList,
    pub(crate) near: FixedBitSet,
    pub(crate) far: FixedBitSet,
}

/// Which stream of a list the client gets an entity from.
#[derive(Clone, Copy)]
pub(crate) enum Tier {
    Near,
    Far,
}

/// What [`follow`] found.
pub(crate) struct Comings {
    /// The client has them, and they are in none of the lists.
    pub(crate) gone: Vec<EntityId>,
    /// Whether the lists hold an entity that the last ones did not.
    pub(crate) has_newcomers: bool,
}

/// Makes `subscriptions` match `lists`, one for one. The cost follows the number of entities that have
/// changed slots.
pub(crate) fn follow(
    subscriptions: &mut Vec<Subscription>,
    lists: &[(ListKey, &EntityUpdates)],
) -> Comings {
    let mut comings = Comings { gone: Vec::new(), has_newcomers: false };
    let is_current = |(subscription, (_, updates)): (&Subscription, &(ListKey, &EntityUpdates))| {
        subscription.is_on(&updates.ids)
    };
    if subscriptions.len() == lists.len() && subscriptions.iter().zip(lists).all(is_current) {
        return comings;
    }
    // First all who have moved leave their slots. Whoever is then still in a slot that has changed is gone.
    let mut carried =
        Vec::with_capacity(lists.iter().map(|(_, updates)| updates.arrivals.len()).sum());
    for &((_, are_players), updates) in lists {
        carried.extend(updates.arrivals.iter().map(|arrival| {
            let origin = arrival.from.and_then(|(cell, slot)| {
                let from = subscriptions.iter_mut().find(|from| from.key == (cell, are_players))?;
                let was_there = from.ids.get(slot as usize) == Some(&updates.ids[arrival.slot]);
                was_there.then(|| from.vacate(slot as usize))
            });
            comings.has_newcomers |= origin.is_none();
            origin.flatten()
        }));
    }
    let mut carried = carried.into_iter();
    for (at, &(key, updates)) in lists.iter().enumerate() {
        let found =
            (at..subscriptions.len()).find(|&old| subscriptions[old].can_follow(key, updates));
        let found = found.unwrap_or_else(|| {
            comings.has_newcomers = true;
            let [near, far] = Default::default();
            subscriptions.push(Subscription { key, ids: updates.ids.clone(), near, far });
            subscriptions.len() - 1
        });
        subscriptions.swap(at, found);
        subscriptions[at].follow_moves(updates, &mut carried, &mut comings.gone);
    }
    for subscription in subscriptions.drain(lists.len()..) {
        comings.gone.extend(subscription.entities());
    }
    comings
}

impl Subscription {
    #[inline]
    pub(crate) fn has(&self, slot: usize) -> bool {
        self.near.contains(slot) || self.far.contains(slot)
    }

    /// Those that the client has.
    pub(crate) fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.near.ones().chain(self.far.ones()).map(|slot| self.ids[slot])
    }

    pub(crate) fn count(&self) -> usize {
        self.near.count_ones(..) + self.far.count_ones(..)
    }

    /// Says how the client had the entity there, if it had it.
    #[inline]
    pub(crate) fn vacate(&mut self, slot: usize) -> Option<Tier> {
        let (slots, tier) = match self.near.contains(slot) {
            true => (&mut self.near, Tier::Near),
            false => (&mut self.far, Tier::Far),
        };
        if !slots.contains(slot) {
            return None;
        }
        slots.remove(slot);
        Some(tier)
    }

    fn is_on(&self, ids: &EntityList) -> bool {
        Arc::ptr_eq(&self.ids, ids)
    }

    fn can_follow(&self, key: ListKey, updates: &EntityUpdates) -> bool {
        let is_on_earlier = || updates.earlier.as_ref().is_some_and(|earlier| self.is_on(earlier));
        self.key == key && (self.is_on(&updates.ids) || is_on_earlier())
    }

    /// Takes from `carried` one for each of the list's arrivals.
    fn follow_moves(
        &mut self,
        updates: &EntityUpdates,
        carried: &mut impl Iterator<Item = Option<Tier>>,
        gone: &mut Vec<EntityId>,
    ) {
        self.near.grow(updates.ids.len());
        self.far.grow(updates.ids.len());
        let removed = (updates.ids.len()..self.ids.len()).map(|slot| (slot, None));
        for (slot, tier) in updates.arrivals.iter().map(|it| it.slot).zip(carried).chain(removed) {
            if self.vacate(slot).is_some() {
                gone.push(self.ids[slot]);
            }
            match tier {
                Some(Tier::Near) => self.near.insert(slot),
                Some(Tier::Far) => self.far.insert(slot),
                None => {}
            }
        }
        if !self.is_on(&updates.ids) {
            self.ids = updates.ids.clone();
        }
    }
}

/// Calls `visit` with each stretch of neighbouring slots.
#[inline]
pub(crate) fn for_each_run(slots: &FixedBitSet, mut visit: impl FnMut(Range<usize>)) {
    let (mut start, mut carry) = (0, 0);
    for (first, &block) in (0..).step_by(usize::BITS as usize).zip(slots.as_slice()) {
        let mut edges = block ^ (block << 1 | carry);
        while edges != 0 {
            let bit = edges.trailing_zeros() as usize;
            match block >> bit & 1 {
                1 => start = first + bit,
                _ => visit(start..first + bit),
            }
            edges &= edges - 1;
        }
        carry = block >> (usize::BITS - 1);
    }
    if carry == 1 {
        visit(start..slots.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_exactly_the_slots_and_none_touches_the_next() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, percent) in (0..200).flat_map(|length| [0, 10, 90, 100].map(|it| (length, it)))
        {
            let mut slots = FixedBitSet::with_capacity(length);
            slots.extend((0..length).filter(|_| random.u8(..100) < percent));
            let mut runs = Vec::new();
            for_each_run(&slots, |run| runs.push(run));
            assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
            assert!(runs.into_iter().flatten().eq(slots.ones()));
        }
    }
}
