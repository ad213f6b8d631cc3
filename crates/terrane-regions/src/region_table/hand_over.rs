//! Checking a region out to a thread and back in, and moving it to and from the slow lane.
//!
//! A turn that overruns is not interrupted. Its thread *becomes* that region's slow-lane thread,
//! and a new thread takes over as the worker, so even a turn that never ends costs nobody else.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use terrane_sync::Pace;

use super::{News, RegionTable, SlowLane};
use crate::doorbell::Doorbell;
use crate::region::Region;
use crate::schedule::LOOK_AHEAD;
use crate::{Bounds, RegionId, Simulation, TICK, Tick};

/// A region leaves the slow lane after this many ticks in a row that each took under
/// [`HEALTHY_TICK`].
const RECOVERY_TICKS: u32 = 10;
const HEALTHY_TICK: Duration = Duration::from_millis(40);

/// The role of a thread that runs turns.
#[derive(Clone)]
pub(crate) enum Runner {
    Worker(usize),
    /// The bell tells this stay in the slow lane from a later one of the same region.
    Slow(RegionId, Arc<Doorbell>),
}

pub(crate) enum Next<S: Simulation> {
    Run(Turn<S>),
    SleepUntil(Duration),
    End,
}

/// A region checked out, with what it has to do.
pub(crate) struct Turn<S: Simulation> {
    pub(crate) id: RegionId,
    pub(crate) region: Box<Region<S>>,
    pub(crate) news: News<S>,
    pub(crate) tick: Tick,
    pub(crate) pace: Pace,
}

/// What a turn did.
pub(crate) struct Outcome<S: Simulation> {
    pub(crate) census: Option<S::Census>,
    /// The bounds of the cells that the region holds, if it has lost some.
    pub(crate) shrunk_to: Option<Bounds>,
}

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn next(&mut self, runner: &Runner, now: Duration) -> Next<S> {
        if self.halted {
            return Next::End;
        }
        match runner {
            Runner::Worker(worker) => self.next_for_worker(*worker, now),
            Runner::Slow(id, bell) => match self.berths.get(id) {
                Some(berth) if berth.slow.as_ref().is_some_and(|l| Arc::ptr_eq(&l.bell, bell)) => {
                    if berth.woken || berth.cadence.deadline() <= now {
                        Next::Run(self.check_out(*id, now))
                    } else {
                        Next::SleepUntil(berth.cadence.deadline())
                    }
                }
                _ => Next::End,
            },
        }
    }

    /// Ends a turn and returns the thread's role from now on. The caller still holds its pass, so
    /// no cut falls between the region's last capture and its end.
    pub(crate) fn check_in(
        &mut self,
        runner: &Runner,
        id: RegionId,
        region: Box<Region<S>>,
        outcome: Outcome<S>,
        now: Duration,
    ) -> Runner {
        let berth = self.berths.get_mut(&id).expect("a region has a berth");
        let role = berth.slow.as_ref().map(|lane| Runner::Slow(id, lane.bell.clone()));
        if let (None, &Runner::Worker(worker)) = (&role, runner) {
            self.running[worker] = None;
            berth.home = if outcome.census.is_some() { worker } else { berth.home };
        }
        let took = now.saturating_sub(berth.turn_started);
        if let Some(lane) = &mut berth.slow {
            let ticks = lane.healthy_ticks + u32::from(outcome.census.is_some());
            lane.healthy_ticks = if took < HEALTHY_TICK { ticks } else { 0 };
        }
        if berth.slow.take_if(|lane| lane.healthy_ticks >= RECOVERY_TICKS).is_some() {
            self.slow_regions -= 1;
        }
        if let Some(census) = outcome.census {
            berth.census = census;
        }
        berth.log.end(now, std::mem::take(&mut berth.tick).plays, self.tempo);
        if let Some(shrunk) = outcome.shrunk_to.filter(|_| berth.news.absorbed.is_empty()) {
            berth.bounds =
                berth.news.granted.iter().fold(shrunk, |all, new| all.including(new.pos));
        }
        if !berth.woken && std::mem::take(&mut berth.is_awaited) {
            self.count_settled();
        }
        self.put_to_rest(id, region);
        self.merge_rivals(now);
        if role.is_some() {
            self.schedule.keep_a_lookout();
        }
        role.unwrap_or_else(|| runner.clone())
    }

    /// Moves the region that `worker` is running to the slow lane, if its turn has overrun and the
    /// lane has room. The caller must then give the worker a new thread.
    pub(crate) fn demote(
        &mut self,
        worker: usize,
        lane_cap: usize,
        now: Duration,
    ) -> Option<RegionId> {
        let id = self.running[worker].filter(|_| self.slow_regions < lane_cap)?;
        let berth = self.berth(id);
        if now <= berth.turn_started + TICK {
            return None;
        }
        berth.slow = Some(SlowLane { bell: Doorbell::new(), healthy_ticks: 0 });
        self.slow_regions += 1;
        self.running[worker].take()
    }

    fn next_for_worker(&mut self, worker: usize, now: Duration) -> Next<S> {
        self.warm_upcoming(worker, now);
        while let Some(id) = self.schedule.pick(worker, now) {
            // A wake-up is stale if the region has since had a turn, merged or become slow.
            let ready = self.berths.get(&id).is_some_and(|berth| {
                let wanted = berth.woken || berth.cadence.deadline() <= now;
                wanted && berth.region.is_some() && berth.slow.is_none()
            });
            if ready {
                let turn = self.check_out(id, now);
                self.running[worker] = Some(id);
                self.schedule.keep_a_lookout();
                return Next::Run(turn);
            }
        }
        Next::SleepUntil(self.schedule.sleep(worker))
    }

    /// Thousands of regions do not fit in the cache, and the turn of a small one is mostly a chain
    /// of misses. Following each link for many regions at once lets those misses overlap. The
    /// fields that are read only stand for their neighbours in memory.
    fn warm_upcoming(&mut self, worker: usize, now: Duration) {
        let Some(upcoming) = self.schedule.look_ahead(worker, now) else { return };
        let mut berths = [None; LOOK_AHEAD];
        for (berth, id) in berths.iter_mut().zip(upcoming) {
            *berth = self.berths.get(&id);
        }
        let berths = || berths.iter().flatten();
        let regions = || berths().filter_map(|berth| berth.region.as_deref());
        for berth in berths() {
            black_box((berth.cadence.deadline(), berth.turn_started, berth.woken));
            black_box((berth.news.absorbed.len(), berth.news.knocked.len(), berth.slow.is_some()));
        }
        for region in regions() {
            black_box((region.beats, region.cells.len()));
        }
        berths().for_each(|berth| berth.log.warm());
        for cell in regions().filter_map(|region| region.cells.first()) {
            black_box(cell.pos);
        }
    }

    fn check_out(&mut self, id: RegionId, now: Duration) -> Turn<S> {
        let berth = self.berths.get_mut(&id).expect("a region has a berth");
        self.schedule.remove(id, berth.cadence.deadline(), berth.home);
        (berth.woken, berth.turn_started) = (false, now);
        berth.log.begin(now);
        berth.tick = berth.cadence.due(now);
        berth.tick.plays |= std::mem::take(&mut berth.owes_play);
        berth.cadence.pass(berth.tick, now);
        let turn = Turn {
            id,
            region: berth.region.take().expect("turns of one region do not overlap"),
            news: std::mem::take(&mut berth.news),
            tick: berth.tick,
            pace: if berth.slow.is_some() { Pace::Slow } else { Pace::Healthy },
        };
        turn.news.knocked.iter().for_each(|&cell| self.listing(cell).knocked = false);
        turn
    }

    fn put_to_rest(&mut self, id: RegionId, region: Box<Region<S>>) {
        // The first test spares most turns a cache miss. The second counts cells in the news too.
        if region.cells.is_empty() && self.regionizer.size(id) == 0 {
            self.close_berth(id);
            self.participants -= 1;
            return;
        }
        let berth = self.berths.get_mut(&id).expect("a region has a berth");
        berth.region = Some(region);
        if berth.slow.is_none() {
            berth.home = self.schedule.insert(id, berth.cadence.deadline(), berth.home);
            if berth.woken {
                self.schedule.wake(id, berth.home);
            }
        }
    }
}
