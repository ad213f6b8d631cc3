//! Checking a region out to a thread, and back in.

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::Pace;

use super::RegionTable;
use super::berth::{Berth, BerthState, Call, News};
use crate::region::Region;
use crate::scheduler::{Usage, Worked};
use crate::{Bounds, Simulation, TICK, Tick};

/// A region that has overrun counts as slow until this many ticks in a row have each taken under
/// [`HEALTHY_TICK`]. A long step is remembered for as many.
const RECOVERY_TICKS: u8 = 10;
const HEALTHY_TICK: Duration = Duration::from_millis(40);
/// A region that has been stolen stays with the thief. This often it looks for a worker that has fewer.
const REHOMING_BEATS: u64 = 20;

/// A region checked out, with what it has to do.
pub(crate) struct Turn<S: Simulation> {
    pub(crate) berth: Arc<Berth<S>>,
    pub(crate) region: Box<Region<S>>,
    pub(crate) news: News<S>,
    pub(crate) tick: Tick,
    /// When the play of this tick was due, if it had a deadline.
    pub(crate) play_was_due: Option<Duration>,
    pub(crate) next_deadline: Duration,
    pub(crate) pace: Pace,
    pub(crate) usage: Usage,
}

/// What a turn did.
pub(crate) struct Outcome<S: Simulation> {
    pub(crate) worker: usize,
    pub(crate) worked: Worked,
    pub(crate) has_played: bool,
    pub(crate) census: Option<S::Census>,
    /// The bounds of the cells that the region holds, if it has lost some.
    pub(crate) shrunk_to: Option<Bounds>,
}

impl<S: Simulation> Call<S> {
    /// The result is `None` if the region has nothing to do, is in a turn, or has merged.
    pub(crate) fn check_out(self, now: Duration) -> Option<Turn<S>> {
        // The thread that found the call due may have read the clock later than this one.
        let now = now.max(self.deadline.unwrap_or_default());
        let mut state = self.berth.state.lock();
        if self.deadline == state.queued_for {
            state.queued_for = None;
        }
        if !state.is_woken && state.cadence.deadline() > now {
            return None;
        }
        let region = state.region.take()?;
        let now = now.max(state.turn_started);
        state.is_woken = false;
        state.turn_started = now;
        state.log.begin(now);
        let mut tick = state.cadence.due(now);
        let play_was_due = tick.plays.then(|| state.cadence.next_play());
        tick.plays |= std::mem::take(&mut state.owes_play);
        state.cadence.pass(tick, now);
        let news = std::mem::take(&mut state.news);
        let next_deadline = state.cadence.deadline();
        let pace = if state.long_step_ticks > 0 { Pace::Slow } else { Pace::Healthy };
        let usage = state.usage;
        drop(state);
        Some(Turn {
            berth: self.berth,
            region,
            news,
            tick,
            play_was_due,
            next_deadline,
            pace,
            usage,
        })
    }
}

impl<S: Simulation> RegionTable<S> {
    /// Ends a turn, and says whether the region has just become slow. The caller still holds its pass,
    /// so no cut falls between the region's last capture and its end.
    pub(crate) fn check_in(
        &self,
        berth: &Arc<Berth<S>>,
        region: Box<Region<S>>,
        outcome: Outcome<S>,
        now: Duration,
    ) -> bool {
        let mut map = None;
        let mut state = berth.state.lock();
        if state.has_rival || region.cells.is_empty() {
            drop(state);
            map = Some(self.map.lock());
            state = berth.state.lock();
            state.has_rival = false;
        }
        let was_slow = state.slow_ticks > 0;
        let has_ticked = outcome.census.is_some();
        state.note(outcome, now);
        if has_ticked && region.beats.wrapping_add(berth.id.0).is_multiple_of(REHOMING_BEATS) {
            state.home = self.scheduler.rehome(state.home);
        }
        let has_become_slow = !was_slow && state.slow_ticks > 0;

        // The map counts the cells in the news too.
        if let Some(map) = map.as_mut().filter(|map| map.regionizer.size(berth.id) == 0) {
            self.close_berth(map, berth.id, &mut state);
            map.participants -= 1;
        } else {
            berth.footprint.note(&region, &state.log);
            state.region = Some(region);
            self.queue_for_deadline(berth, &mut state);
            if state.is_woken {
                self.queue_now(berth, &state);
            } else if std::mem::take(&mut state.is_awaited) {
                self.count_settled();
            }
        }
        drop(state);
        if let Some(map) = &mut map {
            self.merge_rivals(map, now);
        }
        has_become_slow
    }
}

impl<S: Simulation> BerthState<S> {
    fn note(&mut self, outcome: Outcome<S>, now: Duration) {
        let Outcome { worker, worked, has_played, census, shrunk_to } = outcome;
        self.usage = worked.usage;
        if let Some(census) = census {
            self.usage.weight = S::weight(&census).max(1);
            self.census = census;
            self.home = worker;
            self.slow_ticks = self.slow_ticks.saturating_sub(1);
            self.long_step_ticks = self.long_step_ticks.saturating_sub(1);
        }
        let took = now.saturating_sub(self.turn_started);
        if took > TICK || (self.slow_ticks > 0 && took >= HEALTHY_TICK) {
            self.slow_ticks = RECOVERY_TICKS;
        }
        if worked.longest_step > TICK {
            self.long_step_ticks = RECOVERY_TICKS;
        }
        self.log.end(now, worked.paused_for, has_played, self.tempo);
        if let Some(shrunk) = shrunk_to.filter(|_| self.news.absorbed.is_empty()) {
            self.bounds = self.news.granted.iter().fold(shrunk, |all, new| all.including(new.pos));
        }
    }
}
