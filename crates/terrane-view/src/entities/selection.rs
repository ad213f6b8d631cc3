//! Which entities one client has, and which of them it gets every move of.
//!
//! A tick is a few copies of shared bytes. The viewer itself, players who are hidden from it, and any
//! beyond the nearest-N cap are gaps between the copied runs.

use terrane_data::{EntityId, Uuid, Vec3};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::DestroyEntities;
use terrane_regions::Bounds;
use terrane_world::Hiding;

use super::rides::ToldRides;
use super::subscription::{ListKey, Subscription, follow, for_each_run};
use super::updates::EntityUpdates;
use crate::beat::Beat;
use crate::cell::VisibleCells;
use crate::pacing::Backlog;

/// So many of the nearest move on every beat, and the rest on thin ones.
const NEAR_ENTITIES: usize = 48;
/// A viewer at the cap chooses the nearest again after this many beats, and one more for each so many
/// that it must rank. That spreads the cost of a large crowd.
const RECHOOSE: (usize, usize) = (10, 64);
/// The same once somebody has come or gone.
const RECHOOSE_SOON: (usize, usize) = (0, 128);
const LONGEST_WAIT_BEATS: usize = 40;
/// On every so many thin beats, a viewer sorts its entities into near and far.
const RESORT_THIN_BEATS: u32 = 5;
/// An entity in view counts as this much nearer, squared, so that those at the edge do not flicker.
const KEEP_BIAS: f32 = 0.6;
/// Likewise for players, who matter more than mobs.
const PLAYER_BIAS: f32 = 0.25;
/// Added to each squared distance, so that in a dense crowd a step or two nearer replaces nobody.
const CLOSE_SQUARED: f32 = 64.0;

#[derive(Default)]
pub(crate) struct EntityView {
    subscriptions: Vec<Subscription>,
    /// Set while something is hidden.
    beats_to_rechoose: Option<usize>,
    thin_beats: u32,
    pub(crate) rides: ToldRides,
    /// That of the [`Hiding`] by which it has last chosen.
    hiding_revision: u64,
}

/// Who looks.
#[derive(Clone, Copy)]
pub(crate) struct Watcher<'a> {
    pub(crate) id: EntityId,
    pub(crate) uuid: Uuid,
    pub(crate) eye: Vec3,
    pub(crate) hiding: &'a Hiding,
}

/// One viewer on one beat. Its subscriptions match the lists.
struct Selection<'a> {
    me: Watcher<'a>,
    rides: &'a mut ToldRides,
    subscriptions: &'a mut [Subscription],
    lists: &'a [(ListKey, &'a EntityUpdates)],
}

/// Why a client lacks some of the entities in its range.
enum Hidden {
    None,
    ByCap,
    ByBacklog,
}

impl EntityView {
    pub(crate) fn update(
        &mut self,
        me: Watcher<'_>,
        watched: Bounds,
        visible: &VisibleCells<'_>,
        (beat, backlog): (Beat, Backlog),
        out: &mut Vec<u8>,
    ) {
        if backlog.is_far_behind() {
            return self.clear(beat.framing, out);
        }
        let mut lists = Vec::with_capacity(2 * visible.feeds.len());
        for &(cell, feed) in visible.feeds.iter().filter(|(cell, _)| watched.contains(*cell)) {
            lists.extend(feed.players.as_deref().map(|updates| ((cell, true), updates)));
            lists.extend(feed.others.as_deref().map(|updates| ((cell, false), updates)));
        }
        let comings = follow(&mut self.subscriptions, &lists);
        // Destroy first: a player who has rejoined has a new id and the same UUID.
        destroy(&comings.gone, &mut self.rides, beat.framing, out);
        let mut selection = Selection {
            me,
            rides: &mut self.rides,
            subscriptions: &mut self.subscriptions,
            lists: &lists,
        };

        let in_range = lists.iter().map(|(_, updates)| updates.ids.len()).sum::<usize>();
        let delay =
            |(beats, ranked): (usize, usize)| LONGEST_WAIT_BEATS.min(beats + in_range / ranked);
        let mut wait = self.beats_to_rechoose.map(|beats| beats - 1);
        if comings.has_newcomers || !comings.gone.is_empty() {
            let soon = if in_range <= beat.cap { 0 } else { delay(RECHOOSE_SOON) };
            wait = Some(wait.unwrap_or(soon).min(soon));
        }
        if std::mem::replace(&mut self.hiding_revision, me.hiding.revision) != me.hiding.revision {
            selection.drop_hidden_players(beat.framing, out);
            wait = Some(0);
        }
        if wait == Some(0) {
            selection.rides.are_stale = true;
            wait = match selection.choose(beat, backlog.room_for_entities(), out) {
                Hidden::None => None,
                Hidden::ByCap => Some(delay(RECHOOSE)),
                Hidden::ByBacklog => Some(1),
            };
        }
        self.beats_to_rechoose = wait;

        selection.copy_packets(out);
        self.thin_beats = self.thin_beats.wrapping_add(beat.is_thin.into());
        // The id keeps a crowd from all doing it on one beat.
        if beat.is_thin
            && self.thin_beats.wrapping_add(me.id.0 as u32).is_multiple_of(RESORT_THIN_BEATS)
        {
            selection.sort_by_distance();
        }
        let cells = visible.feeds.iter().map(|&(cell, feed)| (cell, &feed.rides));
        self.rides.update(me.id, cells, &self.subscriptions, beat.framing, out);
    }

    /// Makes the client forget every entity.
    pub(crate) fn clear(&mut self, framing: Framing, out: &mut Vec<u8>) {
        destroy(&follow(&mut self.subscriptions, &[]).gone, &mut self.rides, framing, out);
    }
}

impl Selection<'_> {
    /// Gives the client the nearest entities, up to the cap and about `room` bytes of them.
    fn choose(
        &mut self,
        Beat { cap, framing, .. }: Beat,
        room: usize,
        out: &mut Vec<u8>,
    ) -> Hidden {
        if room == 0 {
            return Hidden::ByBacklog;
        }
        let in_range =
            self.subscriptions.iter().map(|subscription| subscription.ids.len()).sum::<usize>();
        let mut hides_any = false;
        let mut wanted = Vec::new();
        if in_range <= cap {
            for (at, subscription) in self.subscriptions.iter().enumerate() {
                let unseen =
                    subscription.near.zeroes().take_while(|&slot| slot < subscription.ids.len());
                let unseen = unseen.filter(|&slot| !subscription.far.contains(slot));
                wanted.extend(unseen.filter(|&slot| self.may_see(at, slot)).map(|it| (at, it)));
            }
        } else {
            let ranks = self.ranks(|subscription| 0..subscription.ids.len(), in_range);
            let first_hidden = nth(&ranks, cap);
            hides_any = first_hidden != u64::MAX;
            let (mut ranks, mut dropped) = (ranks.into_iter(), Vec::new());
            for (at, subscription) in self.subscriptions.iter_mut().enumerate() {
                for (slot, rank) in (0..subscription.ids.len()).zip(&mut ranks) {
                    match (subscription.has(slot), rank < first_hidden) {
                        (false, true) => wanted.push((at, slot)),
                        (true, false) => {
                            dropped.push(subscription.ids[slot]);
                            subscription.vacate(slot);
                        }
                        _ => {}
                    }
                }
            }
            destroy(&dropped, self.rides, framing, out);
        }
        // Players first, in case there is no room for all.
        wanted.sort_by_key(|&(at, _)| !self.subscriptions[at].key.1);
        let end = out.len() + room;
        for (at, slot) in wanted {
            if out.len() >= end {
                return Hidden::ByBacklog;
            }
            self.lists[at].1.introduce(slot, framing, out);
            self.subscriptions[at].near.insert(slot);
        }
        if hides_any { Hidden::ByCap } else { Hidden::None }
    }

    /// Whether a slot of the list at `at` holds neither the viewer, nor a player who is hidden from it.
    #[inline]
    fn may_see(&self, at: usize, slot: usize) -> bool {
        let ((_, are_players), updates) = self.lists[at];
        let Watcher { id, uuid, hiding, .. } = self.me;
        !are_players
            || (updates.ids[slot] != id
                && (hiding.is_empty() || !hiding.hides(updates.spawn_data[slot].uuid, uuid)))
    }

    fn drop_hidden_players(&mut self, framing: Framing, out: &mut Vec<u8>) {
        let mut dropped = Vec::new();
        for (at, (_, updates)) in self.lists.iter().enumerate().filter(|(_, (key, _))| key.1) {
            for slot in 0..updates.ids.len() {
                if !self.may_see(at, slot) && self.subscriptions[at].vacate(slot).is_some() {
                    dropped.push(updates.ids[slot]);
                }
            }
        }
        destroy(&dropped, self.rides, framing, out);
    }

    fn copy_packets(&self, out: &mut Vec<u8>) {
        for (subscription, (_, updates)) in self.subscriptions.iter().zip(self.lists) {
            for (slot, pickup) in &updates.pickups {
                if subscription.has(*slot) && self.has(pickup.taker) {
                    out.extend_from_slice(&pickup.packets);
                }
            }
            for (slots, stream) in
                [(&subscription.near, &updates.near), (&subscription.far, &updates.far)]
            {
                if !stream.is_empty() {
                    for_each_run(slots, |run| out.extend_from_slice(stream.of(run)));
                }
            }
        }
    }

    fn has(&self, player: EntityId) -> bool {
        let mut of_players = self.subscriptions.iter().filter(|subscription| subscription.key.1);
        player == self.me.id
            || of_players.any(|subscription| subscription.entities().any(|id| id == player))
    }

    /// Only after a thin beat's packets, when both streams have led to the same poses.
    fn sort_by_distance(&mut self) {
        for subscription in self.subscriptions.iter_mut() {
            subscription.near.union_with(&subscription.far);
            subscription.far.clear();
        }
        let count = self.subscriptions.iter().map(Subscription::count).sum();
        if count <= NEAR_ENTITIES {
            return;
        }
        let ranks = self.ranks(|subscription| subscription.near.ones(), count);
        let (first_far, mut ranks) = (nth(&ranks, NEAR_ENTITIES), ranks.into_iter());
        for Subscription { near, far, .. } in self.subscriptions.iter_mut() {
            let distant = near.ones().zip(&mut ranks).filter(|(_, rank)| *rank >= first_far);
            for (slot, _) in distant {
                far.insert(slot);
            }
            near.difference_with(far);
        }
    }

    /// For some slots of each subscription, in order. The nearest is lowest, and those that it may not see highest.
    fn ranks<'w, Slots: Iterator<Item = usize>>(
        &'w self,
        slots: impl Fn(&'w Subscription) -> Slots,
        count: usize,
    ) -> Vec<u64> {
        let mut ranks = Vec::with_capacity(count);
        for (list, (subscription, &((_, are_players), updates))) in
            self.subscriptions.iter().zip(self.lists).enumerate()
        {
            let bias = if are_players { PLAYER_BIAS } else { 1.0 };
            ranks.extend(slots(subscription).map(|slot| {
                let (id, at) = (subscription.ids[slot], updates.spawn_data[slot].spawn_at.position);
                let bias = bias * if subscription.has(slot) { KEEP_BIAS } else { 1.0 };
                let distance = bias * (at.distance_squared(self.me.eye) as f32 + CLOSE_SQUARED);
                // The bits of a positive float order as the float does; the id breaks ties.
                let rank = u64::from(distance.to_bits()) << 32 | u64::from(id.0 as u32);
                if self.may_see(list, slot) { rank } else { u64::MAX }
            }));
        }
        ranks
    }
}

/// The rank that has `lower` others below it.
fn nth(ranks: &[u64], lower: usize) -> u64 {
    *ranks.to_vec().select_nth_unstable(lower).1
}

fn destroy(entities: &[EntityId], rides: &mut ToldRides, framing: Framing, out: &mut Vec<u8>) {
    rides.forget(entities);
    for ids in entities.chunks(4096) {
        framing.write(out, &DestroyEntities(ids));
    }
}
