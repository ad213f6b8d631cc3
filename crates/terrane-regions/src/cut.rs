//! The engine's half of a save: cut at one instant, then have everybody capture.

use std::time::Duration;

use terrane_sync::shim::atomic::Ordering;
use terrane_sync::{CutReport, Epoch, Patience, Stalled};

use crate::region::Region;
use crate::{Engine, Journal, RegionId, Simulation};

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
        let report = self.gate.cut(patience, |ended| {
            let mut table = self.table.lock();
            assert!(table.uncaptured == 0 || table.halted, "the last cut was not captured");
            (table.epoch, table.uncaptured) = (Epoch(ended.0 + 1), table.participants);
            table.longest_capture = Duration::ZERO;
            self.saving.store(true, Ordering::Relaxed);
            simulation.journal().capture(|heap| {
                table.for_each_message(|to, message| {
                    simulation.capture_message(to, message, ended, heap)
                });
            });
            drop(table);
            simulation.freeze();
        })?;
        self.table.lock().wake_all();
        self.global_bell.ring();
        Ok(Cut { engine: self, report })
    }

    pub(crate) fn save_is_under_way(&self) -> bool {
        self.saving.load(Ordering::Acquire)
    }

    /// Captures a region in mid-turn, and those that have merged into it during that turn: they
    /// get no turn of their own, and this one may go on for any length of time.
    #[cold]
    pub(crate) fn capture_in_turn(&self, id: RegionId, region: &mut Region<S>, new_epoch: Epoch) {
        let mut absorbed = std::mem::take(&mut self.table.lock().news(id).absorbed);
        if !absorbed.is_empty() {
            absorbed.iter_mut().for_each(|other| self.capture_region(other, new_epoch));
            self.table.lock().news(id).absorbed.append(&mut absorbed);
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
        let mut table = self.table.lock();
        table.longest_capture = table.longest_capture.max(took);
        table.uncaptured -= 1;
        if table.uncaptured == 0 {
            self.all_captured.notify_all();
        }
    }
}

impl<S: Simulation> Cut<'_, S> {
    /// Whether every capture is in.
    pub fn is_captured(&self) -> bool {
        self.engine.table.lock().uncaptured == 0
    }

    /// The longest that one region, or the global tick, has spent on its capture so far.
    pub fn longest_capture(&self) -> Duration {
        self.engine.table.lock().longest_capture
    }

    /// Waits until every capture is in. False means that the engine halted first, and that what
    /// was captured must not be committed.
    #[must_use]
    pub fn wait(&self) -> bool {
        let mut table = self.engine.table.lock();
        while table.uncaptured > 0 && !table.halted {
            self.engine.all_captured.wait(&mut table);
        }
        !table.halted
    }
}

impl<S: Simulation> Drop for Cut<'_, S> {
    fn drop(&mut self) {
        self.engine.saving.store(false, Ordering::Release);
    }
}
