//! Changing the tempo, and playing in lock-step.
//!
//! In a *round* the global tick and every region play once. The next begins only when the engine is
//! *settled*: every region that was woken has had its turn, and every wanted cell has an owner.

use std::time::Duration;

use terrane_sync::shim::atomic::Ordering;

use super::{Map, RegionTable};
use crate::{Simulation, Tempo};

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn set_tempo(&self, map: &mut Map<S>, tempo: Tempo, now: Duration) {
        let begins_rounds = tempo.is_in_rounds() && !map.tempo.is_in_rounds();
        map.tempo = tempo;
        for berth in map.berths.values() {
            let mut state = berth.state.lock();
            state.tempo = tempo;
            state.cadence.retime(tempo.region_period(), now);
            if state.region.is_some() {
                self.queue_for_deadline(berth, &mut state);
            }
            // Wake-ups were not counted until now, and one may be under way.
            if begins_rounds {
                self.wake(berth, &mut state);
            }
        }
        self.global_bell.ring();
    }

    pub(crate) fn is_settled(&self) -> bool {
        // In the middle of a merge or a split, a knock may not have reached the new owner.
        let _map = self.map.lock();
        self.unsettled.load(Ordering::Acquire) == 0
    }

    /// Counts off a round, if a sprint or a step has one left, and says whether it had.
    pub(crate) fn take_round(&self) -> bool {
        let Tempo { sprint_left, steps_left, .. } = &mut self.map.lock().tempo;
        let left = sprint_left.as_mut().unwrap_or(steps_left);
        let Some(fewer) = left.checked_sub(1) else { return false };
        *left = fewer;
        true
    }

    /// Has every region play once.
    pub(crate) fn play_round(&self) {
        for berth in self.map.lock().berths.values() {
            let mut state = berth.state.lock();
            state.owes_play = true;
            self.wake(berth, &mut state);
        }
    }

    /// Ends a sprint that has no round left, and says whether there was one.
    pub(crate) fn finish_sprint(&self, now: Duration) -> bool {
        let map = &mut *self.map.lock();
        let is_over = map.tempo.sprint_left == Some(0);
        if is_over {
            self.set_tempo(map, Tempo { sprint_left: None, ..map.tempo }, now);
        }
        is_over
    }

    /// Call when a region or a cell that was counted in `unsettled` no longer is.
    pub(super) fn count_settled(&self) {
        if self.unsettled.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.global_bell.ring();
        }
    }
}
