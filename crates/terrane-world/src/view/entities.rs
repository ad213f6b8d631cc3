//! Which entities one client has, and which of them it gets every move of.
//!
//! A tick is a few copies of shared bytes. The viewer itself, and any beyond the nearest-N cap, are
//! gaps between the copied runs.

use terrane_data::{EntityId, Vec3};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::DestroyEntities;
use terrane_regions::Bounds;

use super::roll::Roll;
use super::watch::{Key, Watch, follow, for_each_run};
use super::{Backlog, Beat, Outlook};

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
    watches: Vec<Watch>,
    /// Set while something is hidden.
    beats_to_rechoose: Option<usize>,
    thin_beats: u32,
}

/// One viewer on one beat. Its watches match the rolls.
struct Glance<'a> {
    me: EntityId,
    eye: Vec3,
    watches: &'a mut [Watch],
    rolls: &'a [(Key, &'a Roll)],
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
        (me, eye): (EntityId, Vec3),
        watched: Bounds,
        outlook: &Outlook<'_>,
        (beat, backlog): (Beat, Backlog),
        out: &mut Vec<u8>,
    ) {
        if backlog.is_far_behind() {
            return self.clear(beat.framing, out);
        }
        let mut rolls = Vec::with_capacity(2 * outlook.feeds.len());
        for &(cell, feed) in outlook.feeds.iter().filter(|(cell, _)| watched.contains(*cell)) {
            rolls.extend(feed.players.as_deref().map(|roll| ((cell, true), roll)));
            rolls.extend(feed.mobs.as_deref().map(|roll| ((cell, false), roll)));
        }
        let turnover = follow(&mut self.watches, &rolls);
        // Destroy first: a player who has rejoined has a new id and the same UUID.
        destroy(&turnover.gone, beat.framing, out);
        let mut glance = Glance { me, eye, watches: &mut self.watches, rolls: &rolls };

        let in_range = rolls.iter().map(|(_, roll)| roll.roster.len()).sum::<usize>();
        let delay =
            |(beats, ranked): (usize, usize)| LONGEST_WAIT_BEATS.min(beats + in_range / ranked);
        let mut wait = self.beats_to_rechoose.map(|beats| beats - 1);
        if turnover.has_newcomers || !turnover.gone.is_empty() {
            let soon = if in_range <= beat.cap { 0 } else { delay(RECHOOSE_SOON) };
            wait = Some(wait.unwrap_or(soon).min(soon));
        }
        if wait == Some(0) {
            wait = match glance.choose(beat, backlog.room_for_entities(), out) {
                Hidden::None => None,
                Hidden::ByCap => Some(delay(RECHOOSE)),
                Hidden::ByBacklog => Some(1),
            };
        }
        self.beats_to_rechoose = wait;

        glance.copy_packets(out);
        self.thin_beats = self.thin_beats.wrapping_add(beat.is_thin.into());
        // The id keeps a crowd from all doing it on one beat.
        if beat.is_thin
            && self.thin_beats.wrapping_add(me.0 as u32).is_multiple_of(RESORT_THIN_BEATS)
        {
            glance.sort_by_distance();
        }
    }

    /// Makes the client forget every entity.
    pub(crate) fn clear(&mut self, framing: Framing, out: &mut Vec<u8>) {
        destroy(&follow(&mut self.watches, &[]).gone, framing, out);
    }
}

impl Glance<'_> {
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
        let in_range = self.watches.iter().map(|watch| watch.roster.len()).sum::<usize>();
        let mut hides_any = false;
        let mut wanted = Vec::new();
        if in_range <= cap {
            for (at, watch) in self.watches.iter().enumerate() {
                let unseen = watch.near.zeroes().take_while(|&seat| seat < watch.roster.len());
                let unseen = unseen.filter(|&seat| !watch.far.contains(seat));
                wanted.extend(
                    unseen.filter(|&seat| watch.roster[seat] != self.me).map(|it| (at, it)),
                );
            }
        } else {
            let ranks = self.ranks(|watch| 0..watch.roster.len(), in_range);
            let first_hidden = nth(&ranks, cap);
            hides_any = first_hidden != u64::MAX;
            let (mut ranks, mut dropped) = (ranks.into_iter(), Vec::new());
            for (at, watch) in self.watches.iter_mut().enumerate() {
                for (seat, rank) in (0..watch.roster.len()).zip(&mut ranks) {
                    match (watch.has(seat), rank < first_hidden) {
                        (false, true) => wanted.push((at, seat)),
                        (true, false) => {
                            dropped.push(watch.roster[seat]);
                            watch.vacate(seat);
                        }
                        _ => {}
                    }
                }
            }
            destroy(&dropped, framing, out);
        }
        // Players first, in case there is no room for all.
        wanted.sort_by_key(|&(at, _)| !self.watches[at].key.1);
        let end = out.len() + room;
        for (at, seat) in wanted {
            if out.len() >= end {
                return Hidden::ByBacklog;
            }
            self.rolls[at].1.introduce(seat, framing, out);
            self.watches[at].near.insert(seat);
        }
        if hides_any { Hidden::ByCap } else { Hidden::None }
    }

    fn copy_packets(&self, out: &mut Vec<u8>) {
        for (watch, (_, roll)) in self.watches.iter().zip(self.rolls) {
            for (seat, pickup) in &roll.pickups {
                if watch.has(*seat) && self.has(pickup.taker) {
                    out.extend_from_slice(&pickup.packets);
                }
            }
            for (seats, stream) in [(&watch.near, &roll.near), (&watch.far, &roll.far)] {
                if !stream.is_empty() {
                    for_each_run(seats, |run| out.extend_from_slice(stream.of(run)));
                }
            }
        }
    }

    fn has(&self, player: EntityId) -> bool {
        let mut of_players = self.watches.iter().filter(|watch| watch.key.1);
        player == self.me || of_players.any(|watch| watch.entities().any(|id| id == player))
    }

    /// Only after a thin beat's packets, when both streams have led to the same poses.
    fn sort_by_distance(&mut self) {
        for watch in self.watches.iter_mut() {
            watch.near.union_with(&watch.far);
            watch.far.clear();
        }
        let count = self.watches.iter().map(Watch::count).sum();
        if count <= NEAR_ENTITIES {
            return;
        }
        let ranks = self.ranks(|watch| watch.near.ones(), count);
        let (first_far, mut ranks) = (nth(&ranks, NEAR_ENTITIES), ranks.into_iter());
        for Watch { near, far, .. } in self.watches.iter_mut() {
            let distant = near.ones().zip(&mut ranks).filter(|(_, rank)| *rank >= first_far);
            distant.for_each(|(seat, _)| far.insert(seat));
            near.difference_with(far);
        }
    }

    /// For some seats of each watch, in order. The nearest is lowest, and the viewer itself highest.
    fn ranks<'w, Seats: Iterator<Item = usize>>(
        &'w self,
        seats: impl Fn(&'w Watch) -> Seats,
        count: usize,
    ) -> Vec<u64> {
        let mut ranks = Vec::with_capacity(count);
        for (watch, &((_, are_players), roll)) in self.watches.iter().zip(self.rolls) {
            let bias = if are_players { PLAYER_BIAS } else { 1.0 };
            ranks.extend(seats(watch).map(|seat| {
                let (id, at) = (watch.roster[seat], roll.sightings[seat].spawn_at.position);
                let bias = bias * if watch.has(seat) { KEEP_BIAS } else { 1.0 };
                let distance = bias * (at.distance_squared(self.eye) as f32 + CLOSE_SQUARED);
                // The bits of a positive float order as the float does; the id breaks ties.
                let rank = u64::from(distance.to_bits()) << 32 | u64::from(id.0 as u32);
                if id == self.me { u64::MAX } else { rank }
            }));
        }
        ranks
    }
}

/// The rank that has `lower` others below it.
fn nth(ranks: &[u64], lower: usize) -> u64 {
    *ranks.to_vec().select_nth_unstable(lower).1
}

fn destroy(entities: &[EntityId], framing: Framing, out: &mut Vec<u8>) {
    entities.chunks(4096).for_each(|ids| framing.write(out, &DestroyEntities(ids)));
}
