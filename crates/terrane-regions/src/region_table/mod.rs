//! Everything that the engine's threads share.
//!
//! A region's state is a value. It rests in its [`Berth`], or one thread has checked it out for a turn;
//! so ticks of one region cannot overlap, and the berth's lock orders each turn after the last. Nobody
//! else touches a region: they leave [`News`] for its next turn.
//!
//! | Lock | Guards | Is taken by |
//! |---|---|---|
//! | the [`Map`] | which region has which cell, and the tempo | loads, unloads, merges, splits, cuts, surveys |
//! | a part of the directory | some cells' owners, mailboxes and tickets | whoever sends to those cells |
//! | a berth | one region | its turns, and whoever wakes it |
//! | a worker | one queue | its turns, and thieves |
//!
//! They are taken in this order, after the gate's. Only the holder of the map locks two berths.
//! Invariant: a turn takes the map only to unload, merge or split.
//!
//! Nothing of the game's is dropped under these locks, since it may hold [`Tickets`](crate::Tickets).

mod berth;
mod directory;
mod hand_over;
mod reshape;
mod rounds;

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use terrane_sync::shim::ArcSwap;
use terrane_sync::shim::atomic::AtomicUsize;
use terrane_sync::{Epoch, Sharded, SharedLock};

pub(crate) use self::berth::{Berth, Call, News};
pub(crate) use self::directory::Wanted;
pub(crate) use self::hand_over::{Outcome, Turn};

use crate::doorbell::Doorbell;
use crate::region::Cell;
use crate::scheduler::Scheduler;
use crate::{CellPos, RegionId, Regionizer, Simulation, Survey, Tempo};

pub(crate) struct RegionTable<S: Simulation> {
    pub(crate) map: SharedLock<Map<S>>,
    directory: Sharded<directory::Part<S>>,
    /// It is written under the map's lock.
    open_surveys: ArcSwap<Vec<Weak<dyn Survey<S>>>>,
    pub(crate) scheduler: Arc<Scheduler<Call<S>>>,
    /// Listed cells that have no owner yet and, while play goes in rounds, regions that are awaited.
    unsettled: AtomicUsize,
    /// How many participants have yet to capture the last cut.
    pub(crate) uncaptured: AtomicUsize,
    pub(crate) global_bell: Arc<Doorbell>,
}

pub(crate) struct Map<S: Simulation> {
    regionizer: Regionizer,
    berths: FxHashMap<RegionId, Arc<Berth<S>>>,
    /// The cells that have loaded and that no region has got yet.
    unowned: FxHashMap<CellPos, Cell<S>>,
    pub(crate) tempo: Tempo,
    /// The gate's epoch, for regions founded by threads that hold no pass.
    pub(crate) epoch: Epoch,
    /// How many [`Region`](crate::region::Region) values and global ticks exist. Each captures once
    /// after a cut.
    pub(crate) participants: usize,
}

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn new(scheduler: Arc<Scheduler<Call<S>>>) -> Self {
        let map = Map {
            regionizer: Regionizer::default(),
            berths: FxHashMap::default(),
            unowned: FxHashMap::default(),
            tempo: Tempo::NORMAL,
            epoch: Epoch(1),
            participants: 0,
        };
        Self {
            map: SharedLock::new(map),
            directory: Sharded::default(),
            open_surveys: ArcSwap::from_pointee(Vec::new()),
            scheduler,
            unsettled: AtomicUsize::new(0),
            uncaptured: AtomicUsize::new(0),
            global_bell: Doorbell::new(),
        }
    }

    /// Every region, by id.
    pub(crate) fn berths(&self) -> Vec<Arc<Berth<S>>> {
        let mut berths = Vec::from_iter(self.map.lock().berths.values().cloned());
        berths.sort_unstable_by_key(|berth| berth.id);
        berths
    }

    /// A message that is delivered from now on is shown to the survey. One that was delivered before is
    /// still in its mailbox, or else with a region that has yet to be asked.
    pub(crate) fn begin_survey(&self, survey: &Arc<dyn Survey<S>>) {
        let map = self.map.lock();
        let mut open = Vec::clone(&self.open_surveys.load());
        open.retain(|open| open.strong_count() > 0);
        open.push(Arc::downgrade(survey));
        self.open_surveys.store(Arc::new(open));
        self.for_each_message(|cell, message| survey.message(cell, message));
        for berth in map.berths.values() {
            let mut state = berth.state.lock();
            if survey.concerns(state.bounds) {
                state.news.surveys.push(survey.clone());
                self.wake(berth, &mut state);
            }
        }
    }

    pub(crate) fn wake_all(&self) {
        for berth in self.map.lock().berths.values() {
            self.wake(berth, &mut berth.state.lock());
        }
    }
}

impl<S: Simulation> Map<S> {
    pub(crate) fn cells_of(&self, id: RegionId) -> Vec<CellPos> {
        self.regionizer.cells(id).collect()
    }
}
