//! The engine's half of a save: cut at one instant, then have everybody capture.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use terrane_sync::shim::atomic::{AtomicBool, Ordering};
use terrane_sync::{CutReport, Epoch, Patience, Stalled};

use crate::doorbell::Doorbell;
use crate::region::Region;
use crate::region_table::Berth;
use crate::{Engine, Journal, Simulation};

/// How the last cut is going.
pub(crate) struct Saving {
    is_under_way: AtomicBool,
    longest_capture_nanos: AtomicU64,
    /// It rings when the last capture is in, and when the engine halts.
    pub(crate) progress: Arc<Doorbell>,
}

impl Saving {
    pub(crate) fn new() -> Self {
        Self {
            is_under_way: AtomicBool::new(false),
            longest_capture_nanos: AtomicU64::new(0),
            progress: Doorbell::new(),
        }
    }
}

/// A save under way. Commit the journal once it [is captured](Self::wait), then drop this; no cell
/// unloads until then.
pub struct Cut<'a, S: Simulation> {
    engine: &'a Engine<S>,
    /// The epoch that it ended, and how long that held the gate.
    pub report: CutReport,
}

impl<S: Simulation> Engine<S> {
    /// Ends the current epoch. Messages in flight are captured at once; each region and the global
    /// tick captures before its next step. One thread saves, one cut at a time.
    pub fn cut(&self, patience: Patience) -> Result<Cut<'_, S>, Stalled> {
        let simulation = self.simulation();
        let table = self.table();
        let report = self.gate.cut(patience, |ended| {
            let mut map = table.map.lock();
            map.epoch = Epoch(ended.0 + 1);
            let left_over = table.uncaptured.swap(map.participants, Ordering::AcqRel);
            assert!(left_over == 0 || self.is_halted(), "the last cut was not captured");
            drop(map);
            self.saving.longest_capture_nanos.store(0, Ordering::Relaxed);
            self.saving.is_under_way.store(true, Ordering::Relaxed);
            simulation.journal().capture(|heap| {
                table.for_each_message(|to, message| {
                    simulation.capture_message(to, message, ended, heap)
                });
            });
            simulation.freeze();
        })?;
        table.wake_all();
        table.global_bell.ring();
        simulation.capture_frozen();
        Ok(Cut { engine: self, report })
    }

    pub(crate) fn save_is_under_way(&self) -> bool {
        self.saving.is_under_way.load(Ordering::Acquire)
    }

    /// Captures a region in mid-turn, and those that have merged into it during that turn: they
    /// get no turn of their own, and this one may go on for any length of time.
    #[cold]
    pub(crate) fn capture_in_turn(
        &self,
        berth: &Berth<S>,
        region: &mut Region<S>,
        new_epoch: Epoch,
    ) {
        let mut absorbed = std::mem::take(&mut berth.state.lock().news.absorbed);
        if !absorbed.is_empty() {
            absorbed.iter_mut().for_each(|other| self.capture_region(other, new_epoch));
            berth.state.lock().news.absorbed.append(&mut absorbed);
        }
        self.capture_region(region, new_epoch);
    }

    #[cold]
    pub(crate) fn capture_region(&self, region: &mut Region<S>, new_epoch: Epoch) {
        let (simulation, started) = (self.simulation(), self.now());
        simulation.journal().capture(|heap| {
            region
                .cells
                .iter_mut()
                .for_each(|cell| simulation.capture_cell(cell, region.epoch, heap));
        });
        region.epoch = new_epoch;
        self.count_capture(started);
    }

    pub(crate) fn count_capture(&self, started: Duration) {
        let took = self.now() - started;
        self.saving.longest_capture_nanos.fetch_max(took.as_nanos() as u64, Ordering::Relaxed);
        if self.table().uncaptured.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.saving.progress.ring();
        }
    }
}

impl<S: Simulation> Cut<'_, S> {
    /// Whether every capture is in.
    pub fn is_captured(&self) -> bool {
        self.engine.table().uncaptured.load(Ordering::Acquire) == 0
    }

    /// The longest that one region, or the global tick, has spent on its capture so far.
    pub fn longest_capture(&self) -> Duration {
        Duration::from_nanos(self.engine.saving.longest_capture_nanos.load(Ordering::Relaxed))
    }

    /// Waits until every capture is in. False means that the engine halted first, and that what
    /// was captured must not be committed.
    #[must_use]
    pub fn wait(&self) -> bool {
        while !self.is_captured() && !self.engine.is_halted() {
            self.engine.saving.progress.wait(Duration::MAX);
        }
        !self.engine.is_halted()
    }
}

impl<S: Simulation> Drop for Cut<'_, S> {
    fn drop(&mut self) {
        self.engine.saving.is_under_way.store(false, Ordering::Release);
    }
}
