//! Changing the tempo, and playing in lock-step.
//!
//! In a *round* the global tick and every region play once. The next begins only when the engine is
//! *settled*: every region that was woken has had its turn, and every wanted cell has an owner.

use std::time::Duration;

use super::RegionTable;
use crate::{Simulation, Tempo};

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn tempo(&self) -> Tempo {
        self.tempo
    }

    pub(crate) fn set_tempo(&mut self, tempo: Tempo, now: Duration) {
        self.tempo = tempo;
        for (&id, berth) in &mut self.berths {
            let before = berth.cadence.deadline();
            berth.cadence.retime(tempo.region_period(), now);
            if let Some(lane) = &berth.slow {
                lane.bell.ring();
            } else if berth.region.is_some() {
                self.schedule.remove(id, before, berth.home);
                berth.home = self.schedule.insert(id, berth.cadence.deadline(), berth.home);
            }
        }
        self.schedule.keep_a_lookout();
        self.global_bell.ring();
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.unsettled == 0
    }

    /// Has every region play once, if a sprint or a step has a round left. Says whether it had.
    pub(crate) fn begin_round(&mut self) -> bool {
        let Tempo { sprint_left, steps_left, .. } = &mut self.tempo;
        let left = sprint_left.as_mut().unwrap_or(steps_left);
        let Some(fewer) = left.checked_sub(1) else { return false };
        *left = fewer;
        self.berths.values_mut().for_each(|berth| berth.owes_play = true);
        self.wake_all();
        true
    }

    /// Ends a sprint that has no round left, and says whether there was one.
    pub(crate) fn finish_sprint(&mut self, now: Duration) -> bool {
        let is_over = self.tempo.sprint_left == Some(0);
        if is_over {
            self.set_tempo(Tempo { sprint_left: None, ..self.tempo }, now);
        }
        is_over
    }

    /// Call when a region or a cell that was counted in `unsettled` no longer is.
    pub(super) fn count_settled(&mut self) {
        self.unsettled -= 1;
        if self.is_settled() && (self.tempo.sprint_left.is_some() || self.tempo.steps_left > 0) {
            self.global_bell.ring();
        }
    }
}
