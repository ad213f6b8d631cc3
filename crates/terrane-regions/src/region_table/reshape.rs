//! Founding, merging and splitting regions.
//!
//! A merge here is only bookkeeping: the absorbed region, which is at rest, goes into the
//! survivor's news, and the survivor moves the cells over in its next turn. So a merge never waits
//! for a tick and takes no cell from a thread that is using it.

use std::time::Duration;

use super::{Berth, News, RegionTable};
use crate::region::Region;
use crate::stats::TickLog;
use crate::tempo::Cadence;
use crate::{Bounds, CellPos, Placement, RegionId, Simulation, Tick};

/// First deadlines are rounded down to this, so that many small regions share a worker's wake-up.
const DEADLINE_GRID_MS: u64 = 5;

impl<S: Simulation> RegionTable<S> {
    /// Finds an owner for a cell that has just loaded.
    pub(super) fn place(&mut self, cell: CellPos, now: Duration) {
        let placement = self.regionizer.insert(cell);
        self.hand_to_owner(cell, placement, now);
        self.merge_rivals(now);
    }

    /// Places the contested cells that a change of the map has freed.
    pub(crate) fn settle(&mut self, now: Duration) {
        for (cell, placement) in self.regionizer.settle() {
            self.hand_to_owner(cell, placement, now);
        }
    }

    pub(super) fn merge_rivals(&mut self, now: Duration) {
        while let Some((survivor, absorbed)) =
            self.regionizer.rivals().iter().find_map(|&(a, b)| self.merge_order(a, b, now))
        {
            self.merge(survivor, absorbed);
            self.settle(now);
        }
    }

    /// Moves `part` out of `region`, which is checked out and has captured, into a new region.
    pub(crate) fn split(
        &mut self,
        id: RegionId,
        region: &mut Region<S>,
        part: &[CellPos],
        now: Duration,
    ) -> bool {
        let Some(new_id) = self.regionizer.split(id, part) else { return false };
        let mut new = Region::new(region.epoch);
        part.iter().for_each(|&cell| new.add(region.take(cell)));
        let parent = self.berths.get_mut(&id).expect("a region has a berth");
        let left = |cell: &mut CellPos| new.index.get(*cell).is_some();
        let knocked = parent.news.knocked.extract_if(.., left).collect();
        let news = News { knocked, surveys: parent.news.surveys.clone(), ..News::default() };
        let (cadence, owes_play, log) = (parent.cadence, parent.owes_play, parent.log.at_rest());
        self.open_berth(new_id, new, cadence);
        let berth = self.berth(new_id);
        (berth.news, berth.owes_play, berth.log) = (news, owes_play, log);
        self.wake(new_id);
        self.settle(now);
        true
    }

    /// Which of two rivals absorbs the other, if they can merge now.
    fn merge_order(&self, a: RegionId, b: RegionId, now: Duration) -> Option<(RegionId, RegionId)> {
        let (first, second) = (&self.berths[&a], &self.berths[&b]);
        // One that has played this round would play it again with one that has not.
        if first.owes_play != second.owes_play {
            return None;
        }
        // A region at rest that joins one in mid-turn stops ticking until that turn ends. Only the
        // slower of the two does so: the faster keeps ticking, without the contested cells.
        // Nor does it while a cut is being captured, or the save too would wait for that turn.
        let can_wait_for = |resting: &Berth<S>, busy: &Berth<S>| {
            let busy_for = now.saturating_sub(busy.turn_started);
            self.uncaptured == 0 && resting.log.last_took() >= busy.log.last_took().max(busy_for)
        };
        match (first.region.is_some(), second.region.is_some()) {
            (true, true) if self.regionizer.size(a) >= self.regionizer.size(b) => Some((a, b)),
            (true, true) => Some((b, a)),
            (true, false) => can_wait_for(first, second).then_some((b, a)),
            (false, true) => can_wait_for(second, first).then_some((a, b)),
            (false, false) => None,
        }
    }

    fn merge(&mut self, survivor: RegionId, absorbed: RegionId) {
        self.regionizer.merge(survivor, absorbed);
        let Berth { region, news, bounds, .. } = self.close_berth(absorbed);
        let berth = self.berth(survivor);
        berth.bounds = berth.bounds.including(bounds.min).including(bounds.max);
        berth.news.absorbed.push(region.expect("only a region at rest is absorbed"));
        berth.news.absorbed.extend(news.absorbed);
        berth.news.granted.extend(news.granted);
        berth.news.knocked.extend(news.knocked);
        berth.news.surveys.extend(news.surveys);
        self.wake(survivor);
    }

    fn hand_to_owner(&mut self, pos: CellPos, placement: Placement, now: Duration) {
        let (Placement::Founded(id) | Placement::Granted(id)) = placement else { return };
        let cell = *self.listing(pos).unowned.take().expect("a cell is placed once");
        if let Some(berth) = self.berths.get_mut(&id) {
            berth.bounds = berth.bounds.including(pos);
            berth.news.granted.push(cell);
        } else {
            let mut region = Region::new(self.epoch);
            region.add(cell);
            let now_ms = now.as_millis() as u64;
            let first = Duration::from_millis(now_ms - now_ms % DEADLINE_GRID_MS);
            self.open_berth(id, region, Cadence::new(first, self.tempo.region_period()));
        }
        self.knock_if_mail_waits(pos);
        self.count_settled();
    }

    fn open_berth(&mut self, id: RegionId, region: Box<Region<S>>, cadence: Cadence) {
        let deadline = cadence.deadline();
        let bounds: Bounds = region.bounds().expect("a new region has a cell");
        let preferred = id.0 as usize % self.running.len();
        let berth = Berth {
            region: Some(region),
            news: News::default(),
            woken: false,
            is_awaited: false,
            owes_play: false,
            cadence,
            tick: Tick::default(),
            turn_started: deadline,
            home: self.schedule.insert(id, deadline, preferred),
            slow: None,
            bounds,
            census: S::Census::default(),
            log: TickLog::new(deadline),
        };
        self.berths.insert(id, berth);
        self.participants += 1;
        self.schedule.keep_a_lookout();
    }

    pub(super) fn close_berth(&mut self, id: RegionId) -> Berth<S> {
        let berth = self.berths.remove(&id).expect("a region has a berth");
        self.schedule.remove(id, berth.cadence.deadline(), berth.home);
        if berth.is_awaited {
            self.count_settled();
        }
        if let Some(lane) = &berth.slow {
            self.slow_regions -= 1;
            lane.bell.ring();
        }
        berth
    }
}
