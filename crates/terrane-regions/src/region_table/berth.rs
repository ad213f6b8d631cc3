//! Where one region rests between its turns, and how it is queued for the next.

use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::time::Duration;

use terrane_sync::shim::Mutex;
use terrane_sync::shim::atomic::Ordering;

use super::RegionTable;
use crate::prefetch::prefetch;
use crate::region::{Cell, Region};
use crate::scheduler::{Queued, Usage};
use crate::stats::{LoggedTick, TickLog};
use crate::tempo::Cadence;
use crate::{Bounds, CellPos, Lane, RegionId, RegionReport, Simulation, Survey, TICK, Tempo};

pub(crate) struct Berth<S: Simulation> {
    pub(crate) id: RegionId,
    pub(crate) state: Mutex<BerthState<S>>,
    pub(super) footprint: Footprint<S>,
}

/// Where the next turn will find what it reads first, as of the end of the last. These are only prefetched.
pub(super) struct Footprint<S: Simulation> {
    region: AtomicPtr<Region<S>>,
    first_cell: AtomicPtr<Cell<S>>,
    log_ends: [AtomicPtr<LoggedTick>; 2],
}

/// Invariant: a region at rest is queued for its deadline, and also as ready if it is woken.
pub(crate) struct BerthState<S: Simulation> {
    /// It is `None` during a turn, and once the berth is closed.
    pub(super) region: Option<Box<Region<S>>>,
    pub(crate) news: News<S>,
    /// The region has merged into another, or has lost its last cell.
    pub(super) is_closed: bool,
    /// Whether a turn has been asked for since the last one began.
    pub(super) is_woken: bool,
    /// Whether it counts as unsettled, from a wake-up until the end of the turn that answers it.
    pub(super) is_awaited: bool,
    /// Whether a round has begun whose play has not.
    pub(super) owes_play: bool,
    /// Whether a merge waits for the end of its turn.
    pub(super) has_rival: bool,
    pub(super) tempo: Tempo,
    pub(super) cadence: Cadence,
    /// The deadline for which a queue has a [`Call`].
    pub(super) queued_for: Option<Duration>,
    pub(super) turn_started: Duration,
    /// The worker whose queue it goes to.
    pub(super) home: usize,
    pub(super) usage: Usage,
    /// For how many more healthy ticks it is reported as slow.
    pub(super) slow_ticks: u8,
    /// For how many more ticks a save expects long steps of it.
    pub(super) long_step_ticks: u8,
    pub(super) bounds: Bounds,
    pub(super) census: S::Census,
    pub(crate) log: TickLog,
}

/// What happened to a region since its last turn began.
pub(crate) struct News<S: Simulation> {
    /// Regions that merged into it.
    #[allow(clippy::vec_box, reason = "regions are handed over boxed")]
    pub(crate) absorbed: Vec<Box<Region<S>>>,
    /// Cells that loaded beside it.
    pub(crate) granted: Vec<Cell<S>>,
    /// Cells with messages, or with an inbox that was sent to. Some may have split off since.
    pub(crate) knocked: Vec<CellPos>,
    pub(crate) surveys: Vec<Arc<dyn Survey<S>>>,
}

/// A reason to look at a berth. It is never taken back, so the region may have had its turn since.
pub(crate) struct Call<S: Simulation> {
    pub(super) berth: Arc<Berth<S>>,
    /// It is `None` for a wake-up.
    pub(super) deadline: Option<Duration>,
}

impl<S: Simulation> Berth<S> {
    pub(super) fn new(
        id: RegionId,
        region: Box<Region<S>>,
        tempo: Tempo,
        cadence: Cadence,
        home: usize,
    ) -> Arc<Self> {
        let state = BerthState {
            bounds: region.bounds().expect("a new region has a cell"),
            region: Some(region),
            news: News::default(),
            is_closed: false,
            is_woken: false,
            is_awaited: false,
            owes_play: false,
            has_rival: false,
            tempo,
            cadence,
            queued_for: None,
            turn_started: cadence.deadline(),
            home,
            usage: Usage::default(),
            slow_ticks: 0,
            long_step_ticks: 0,
            census: S::Census::default(),
            log: TickLog::new(cadence.deadline()),
        };
        let footprint = Footprint {
            region: AtomicPtr::default(),
            first_cell: AtomicPtr::default(),
            log_ends: Default::default(),
        };
        Arc::new(Self { id, state: Mutex::new(state), footprint })
    }

    pub(crate) fn is_in_rounds(&self) -> bool {
        self.state.lock().tempo.is_in_rounds()
    }

    /// The result is `None` if the berth is closed.
    pub(crate) fn report(&self, now: Duration) -> Option<RegionReport<S::Census>> {
        let state = self.state.lock();
        if state.is_closed {
            return None;
        }
        let is_overrunning = state.region.is_none() && now > state.turn_started + TICK;
        let is_slow = is_overrunning || state.slow_ticks > 0;
        Some(RegionReport {
            id: self.id,
            lane: if is_slow { Lane::Slow(self.id) } else { Lane::Worker(state.home) },
            bounds: state.bounds.grown(1),
            census: state.census.clone(),
            rate: state.log.rate(now, state.tempo),
        })
    }
}

impl<S: Simulation> RegionTable<S> {
    /// Asks for a turn before the next tick.
    pub(super) fn wake(&self, berth: &Arc<Berth<S>>, state: &mut BerthState<S>) {
        if state.tempo.is_in_rounds() && !std::mem::replace(&mut state.is_awaited, true) {
            self.unsettled.fetch_add(1, Ordering::AcqRel);
        }
        let was_woken = std::mem::replace(&mut state.is_woken, true);
        if !was_woken && state.region.is_some() && !self.queue_now(berth, state) {
            self.scheduler.wake_a_sleeper();
        }
    }

    /// Says whether that has woken the region's worker.
    pub(super) fn queue_now(&self, berth: &Arc<Berth<S>>, state: &BerthState<S>) -> bool {
        let now = self.scheduler.now();
        let call = Call { berth: berth.clone(), deadline: None };
        self.scheduler.add_now(state.home, now, state.usage.claim(now), call)
    }

    pub(super) fn queue_for_deadline(&self, berth: &Arc<Berth<S>>, state: &mut BerthState<S>) {
        let deadline = state.cadence.deadline();
        if state.queued_for.replace(deadline) != Some(deadline) {
            let call = Call { berth: berth.clone(), deadline: Some(deadline) };
            self.scheduler.add_later(state.home, deadline, state.usage.claim(deadline), call);
        }
    }
}

impl<S: Simulation> Queued for Call<S> {
    fn warm<'a>(upcoming: impl Iterator<Item = &'a Self> + Clone) {
        for call in upcoming.clone() {
            prefetch(Arc::as_ptr(&call.berth));
        }
        for call in upcoming {
            call.berth.footprint.prefetch();
        }
    }
}

impl<S: Simulation> Footprint<S> {
    pub(super) fn note(&self, region: &Region<S>, log: &TickLog) {
        self.region.store(std::ptr::from_ref(region).cast_mut(), Ordering::Relaxed);
        self.first_cell.store(region.cells.as_ptr().cast_mut(), Ordering::Relaxed);
        for (own, end) in self.log_ends.iter().zip(log.ends()) {
            own.store(end.cast_mut(), Ordering::Relaxed);
        }
    }

    fn prefetch(&self) {
        prefetch(self.region.load(Ordering::Relaxed));
        prefetch(self.first_cell.load(Ordering::Relaxed));
        for end in &self.log_ends {
            prefetch(end.load(Ordering::Relaxed));
        }
    }
}

impl<S: Simulation> Default for News<S> {
    fn default() -> Self {
        Self { absorbed: Vec::new(), granted: Vec::new(), knocked: Vec::new(), surveys: Vec::new() }
    }
}
