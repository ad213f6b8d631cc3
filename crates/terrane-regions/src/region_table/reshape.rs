//! Founding, merging and splitting regions, all under the map's lock.
//!
//! A merge here is only bookkeeping: the absorbed region, which is at rest, goes into the
//! survivor's news, and the survivor moves the cells over in its next turn. So a merge never waits
//! for a tick and takes no cell from a thread that is using it.

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::shim::atomic::Ordering;

use super::berth::{Berth, BerthState};
use super::{Map, RegionTable};
use crate::clock::round_down_to_grid;
use crate::region::{Cell, Region};
use crate::tempo::Cadence;
use crate::{CellPos, Placement, RegionId, Simulation};

impl<S: Simulation> RegionTable<S> {
    /// Finds an owner for a cell that has just loaded.
    pub(crate) fn finish_load(&self, pos: CellPos, state: S::Cell, now: Duration) {
        let map = &mut *self.map.lock();
        let link = self.mark_loaded(pos);
        map.unowned.insert(pos, Cell { state, pos, link, idle_sweeps: 0 });
        let placement = map.regionizer.insert(pos);
        self.hand_to_owner(map, pos, placement, now);
        self.merge_rivals(map, now);
    }

    /// Takes a cell off the map, unless it has been wanted since its owner last looked.
    pub(crate) fn try_unload(&self, cell: CellPos, now: Duration) -> bool {
        let map = &mut *self.map.lock();
        let is_unlisted = self.try_unlist(cell);
        if is_unlisted {
            map.regionizer.remove(cell);
            self.settle(map, now);
            self.merge_rivals(map, now);
        }
        is_unlisted
    }

    /// Moves `part` out of `region`, which is checked out and has captured, into a new region.
    pub(crate) fn split(
        &self,
        parent: &Berth<S>,
        region: &mut Region<S>,
        part: &[CellPos],
        now: Duration,
    ) -> bool {
        let map = &mut *self.map.lock();
        let Some(id) = map.regionizer.split(parent.id, part) else { return false };
        let mut new = Region::new(region.epoch);
        for &cell in part {
            new.add(region.take(cell));
        }
        let parent = parent.state.lock();
        let berth = Berth::new(id, new, map.tempo, parent.cadence, self.scheduler.lightest());
        let mut state = berth.state.lock();
        state.news.surveys = parent.news.surveys.clone();
        state.owes_play = parent.owes_play;
        state.turn_started = parent.turn_started;
        state.usage = parent.usage;
        state.log = parent.log.at_rest();
        drop(parent);
        self.open_berth(map, &berth, &mut state);
        self.wake(&berth, &mut state);
        drop(state);
        for &cell in part {
            self.set_owner(cell, &berth);
        }
        self.settle(map, now);
        self.merge_rivals(map, now);
        true
    }

    pub(super) fn merge_rivals(&self, map: &mut Map<S>, now: Duration) {
        while map.regionizer.rivals().to_vec().into_iter().any(|it| self.try_merge(map, it, now)) {
            self.settle(map, now);
        }
    }

    pub(super) fn close_berth(&self, map: &mut Map<S>, id: RegionId, state: &mut BerthState<S>) {
        map.berths.remove(&id);
        state.is_closed = true;
        if std::mem::take(&mut state.is_awaited) {
            self.count_settled();
        }
    }

    /// Places the contested cells that a change of the map has freed.
    fn settle(&self, map: &mut Map<S>, now: Duration) {
        for (cell, placement) in map.regionizer.settle() {
            self.hand_to_owner(map, cell, placement, now);
        }
    }

    /// If two rivals cannot merge now, each tries again at the end of its next turn.
    fn try_merge(&self, map: &mut Map<S>, (a, b): (RegionId, RegionId), now: Duration) -> bool {
        let (larger, smaller) =
            if map.regionizer.size(a) >= map.regionizer.size(b) { (a, b) } else { (b, a) };
        let (larger, smaller) = (map.berths[&larger].clone(), map.berths[&smaller].clone());
        let mut survivor = (&larger, larger.state.lock());
        let mut absorbed = (&smaller, smaller.state.lock());
        if absorbed.1.region.is_none() {
            std::mem::swap(&mut survivor, &mut absorbed);
        }
        let ((survivor, mut kept), (absorbed, mut gone)) = (survivor, absorbed);
        if !self.can_absorb(&kept, &gone, now) {
            kept.has_rival = true;
            gone.has_rival = true;
            return false;
        }

        let moved = map.cells_of(absorbed.id);
        map.regionizer.merge(survivor.id, absorbed.id);
        kept.bounds = kept.bounds.including(gone.bounds.min).including(gone.bounds.max);
        kept.news.absorbed.extend(gone.region.take());
        kept.news.absorbed.append(&mut gone.news.absorbed);
        kept.news.granted.append(&mut gone.news.granted);
        kept.news.surveys.append(&mut gone.news.surveys);
        self.wake(survivor, &mut kept);
        self.close_berth(map, absorbed.id, &mut gone);
        drop((kept, gone));
        for cell in moved {
            self.set_owner(cell, survivor);
        }
        true
    }

    fn can_absorb(&self, survivor: &BerthState<S>, other: &BerthState<S>, now: Duration) -> bool {
        // One that has played this round would play it again with one that has not.
        if other.region.is_none() || survivor.owes_play != other.owes_play {
            return false;
        }
        // A region at rest that joins one in mid-turn stops ticking until that turn ends. Only the
        // slower of the two does so: the faster keeps ticking, without the contested cells.
        // Nor does it while a cut is being captured, or the save too would wait for that turn.
        let busy_for = now.saturating_sub(survivor.turn_started);
        survivor.region.is_some()
            || (self.uncaptured.load(Ordering::Acquire) == 0
                && other.log.last_took() >= survivor.log.last_took().max(busy_for))
    }

    fn hand_to_owner(&self, map: &mut Map<S>, pos: CellPos, placement: Placement, now: Duration) {
        let (Placement::Founded(id) | Placement::Granted(id)) = placement else { return };
        let cell = map.unowned.remove(&pos).expect("a cell is placed once");
        if let Some(berth) = map.berths.get(&id) {
            let mut state = berth.state.lock();
            state.bounds = state.bounds.including(pos);
            state.news.granted.push(cell);
        } else {
            let mut region = Region::new(map.epoch);
            region.add(cell);
            let cadence = Cadence::new(round_down_to_grid(now), map.tempo.region_period());
            let berth = Berth::new(id, region, map.tempo, cadence, self.scheduler.lightest());
            self.open_berth(map, &berth, &mut berth.state.lock());
        }
        self.set_owner(pos, &map.berths[&id]);
        self.count_settled();
    }

    fn open_berth(&self, map: &mut Map<S>, berth: &Arc<Berth<S>>, state: &mut BerthState<S>) {
        map.berths.insert(berth.id, berth.clone());
        map.participants += 1;
        self.queue_for_deadline(berth, state);
    }
}
