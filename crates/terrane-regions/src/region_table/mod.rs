//! Everything that the engine's threads share, behind one short lock.
//!
//! A region's state is a value. It rests in its [`Berth`] here, or one thread has checked it out
//! for a turn; so ticks of one region cannot overlap, and the lock orders each turn after the last.
//! Nobody else touches a region: they leave [`News`] for its next turn.
//!
//! Nothing of the game's is dropped under this lock, since it may hold [`Tickets`](crate::Tickets).
//! A cut takes the gate's lock before this one, so nothing here calls the gate.

mod directory;
mod hand_over;
mod reshape;
mod rounds;

use std::sync::{Arc, Weak};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_sync::Epoch;

pub(crate) use self::hand_over::{Next, Outcome, Runner, Turn};
use crate::doorbell::Doorbell;
use crate::region::{Cell, Region};
use crate::schedule::Schedule;
use crate::stats::TickLog;
use crate::tempo::Cadence;
use crate::{
    Bounds, CellPos, Lane, RegionId, RegionReport, Regionizer, Simulation, Survey, Tempo, Tick,
};

pub(crate) struct RegionTable<S: Simulation> {
    directory: FxHashMap<CellPos, directory::Listing<S>>,
    /// Every cell whose mailbox holds a message, and some whose mailbox has been emptied since.
    with_mail: FxHashSet<CellPos>,
    regionizer: Regionizer,
    berths: FxHashMap<RegionId, Berth<S>>,
    open_surveys: Vec<Weak<dyn Survey<S>>>,
    /// What each tick worker is running.
    running: Vec<Option<RegionId>>,
    slow_regions: usize,
    tempo: Tempo,
    /// Regions that are awaited, and listed cells that have no owner yet.
    unsettled: usize,
    global_bell: Arc<Doorbell>,
    pub(crate) schedule: Schedule,
    /// The gate's epoch, for regions founded by threads that hold no pass.
    pub(crate) epoch: Epoch,
    /// How many [`Region`] values and global ticks exist. Each captures once after a cut.
    pub(crate) participants: usize,
    /// How many of them have yet to capture the last cut.
    pub(crate) uncaptured: usize,
    /// The longest that one region has spent capturing the last cut.
    pub(crate) longest_capture: Duration,
    pub(crate) halted: bool,
}

struct Berth<S: Simulation> {
    /// `None` during a turn.
    region: Option<Box<Region<S>>>,
    news: News<S>,
    /// Whether a turn has been asked for since the last one began.
    woken: bool,
    /// From a wake-up until the end of the turn that answers it.
    is_awaited: bool,
    /// Whether a round has begun whose play has not.
    owes_play: bool,
    cadence: Cadence,
    /// What the turn under way does.
    tick: Tick,
    turn_started: Duration,
    home: usize,
    slow: Option<SlowLane>,
    bounds: Bounds,
    census: S::Census,
    log: TickLog,
}

struct SlowLane {
    bell: Arc<Doorbell>,
    healthy_ticks: u32,
}

/// What happened to a region since its last turn began.
pub(crate) struct News<S: Simulation> {
    /// Regions that merged into it.
    #[allow(clippy::vec_box, reason = "regions are handed over boxed")]
    pub(crate) absorbed: Vec<Box<Region<S>>>,
    /// Cells that loaded beside it.
    pub(crate) granted: Vec<Cell<S>>,
    /// Cells with messages, or with an inbox that was sent to.
    pub(crate) knocked: Vec<CellPos>,
    pub(crate) surveys: Vec<Arc<dyn Survey<S>>>,
}

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn new(workers: usize, global_bell: Arc<Doorbell>) -> Self {
        Self {
            directory: FxHashMap::default(),
            with_mail: FxHashSet::default(),
            regionizer: Regionizer::default(),
            berths: FxHashMap::default(),
            open_surveys: Vec::new(),
            running: vec![None; workers],
            slow_regions: 0,
            tempo: Tempo::NORMAL,
            unsettled: 0,
            global_bell,
            schedule: Schedule::new(workers),
            epoch: Epoch(1),
            participants: 0,
            uncaptured: 0,
            longest_capture: Duration::ZERO,
            halted: false,
        }
    }

    pub(crate) fn report(&self, id: RegionId, now: Duration) -> Option<RegionReport<S::Census>> {
        self.berths.get(&id).map(|berth| RegionReport {
            id,
            lane: if berth.slow.is_some() { Lane::Slow(id) } else { Lane::Worker(berth.home) },
            bounds: berth.bounds.grown(1),
            census: berth.census.clone(),
            rate: berth.log.rate(now, self.tempo),
        })
    }

    pub(crate) fn cells(&self) -> usize {
        self.directory.len()
    }

    pub(crate) fn cells_of(&self, id: RegionId) -> Vec<CellPos> {
        self.regionizer.cells(id).collect()
    }

    pub(crate) fn logs(&self) -> impl Iterator<Item = &TickLog> {
        self.berths.values().map(|berth| &berth.log)
    }

    pub(crate) fn begin_survey(&mut self, survey: &Arc<dyn Survey<S>>) {
        self.for_each_message(|cell, message| survey.message(cell, message));
        self.open_surveys.retain(|open| open.strong_count() > 0);
        self.open_surveys.push(Arc::downgrade(survey));
        for id in self.region_ids() {
            let berth = self.berth(id);
            if survey.concerns(berth.bounds) {
                berth.news.surveys.push(survey.clone());
                self.wake(id);
            }
        }
    }

    pub(crate) fn news(&mut self, id: RegionId) -> &mut News<S> {
        &mut self.berth(id).news
    }

    pub(crate) fn wake_all(&mut self) {
        self.region_ids().into_iter().for_each(|id| self.wake(id));
    }

    pub(crate) fn halt(&mut self) {
        self.halted = true;
        self.schedule.rouse_all();
        self.berths.values().flat_map(|berth| &berth.slow).for_each(|lane| lane.bell.ring());
    }

    /// Asks for a turn before the next tick.
    fn wake(&mut self, id: RegionId) {
        let berth = self.berths.get_mut(&id).expect("a region has a berth");
        self.unsettled += usize::from(!std::mem::replace(&mut berth.is_awaited, true));
        if std::mem::replace(&mut berth.woken, true) || berth.region.is_none() {
            return;
        }
        match &berth.slow {
            Some(lane) => lane.bell.ring(),
            None => self.schedule.wake(id, berth.home),
        }
    }

    fn berth(&mut self, id: RegionId) -> &mut Berth<S> {
        self.berths.get_mut(&id).expect("a region has a berth")
    }

    pub(crate) fn region_ids(&self) -> Vec<RegionId> {
        self.berths.keys().copied().collect()
    }
}

impl<S: Simulation> Default for News<S> {
    fn default() -> Self {
        let (absorbed, granted, knocked, surveys) = Default::default();
        Self { absorbed, granted, knocked, surveys }
    }
}
