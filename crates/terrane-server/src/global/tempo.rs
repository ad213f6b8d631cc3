//! Tick control: the rate, freezing, stepping and sprinting. None of it is saved.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use terrane_protocol::clientbound::{StepTicks, TickingState};
use terrane_regions::Tempo;
use terrane_world::PlayerHandle;

use super::context::Global;

/// The ticks a second that can be asked for.
pub const TICK_RATES: RangeInclusive<f32> = 1.0..=10_000.0;

/// How a sprint went.
#[derive(Clone, Copy, Debug)]
pub struct SprintReport {
    /// The ticks that it ran.
    pub ticks: u32,
    /// Real time, whatever the server's clock.
    pub took: Duration,
}

/// What the global tick keeps beside the engine's tempo.
#[derive(Default)]
pub(crate) struct TickControl {
    sprint: RefCell<Option<Sprint>>,
    is_hurried: Cell<bool>,
}

struct Sprint {
    started: Instant,
    first_age_ticks: i64,
    report: oneshot::Sender<SprintReport>,
}

impl Global {
    /// Sets the ticks a second, or the nearest of [`TICK_RATES`].
    pub fn set_tick_rate(&self, rate: f32) {
        let rate = if rate >= *TICK_RATES.start() { rate } else { *TICK_RATES.start() };
        let rate = rate.min(*TICK_RATES.end());
        let period = Duration::from_nanos((1e9 / f64::from(rate)).round() as u64);
        self.change_tempo(rate, |tempo| tempo.period = period);
    }

    /// Freezes or unfreezes the game. Either ends a step, and freezing ends a sprint.
    pub fn set_frozen(&self, is_frozen: bool) {
        if is_frozen {
            self.stop_sprint();
        }
        self.stop_steps();
        self.change_tempo(self.shard().ticking().rate, |tempo| tempo.is_frozen = is_frozen);
    }

    /// Lets exactly this many ticks pass at the tick rate, in place of any steps that are left.
    /// Returns false, and does nothing, unless the game is frozen.
    pub fn step_ticks(&self, ticks: u32) -> bool {
        let is_frozen = self.shard().ticking().is_frozen;
        if is_frozen {
            self.engine().change_tempo(|tempo| tempo.steps_left = ticks);
            self.broadcast(&steps_packet(ticks));
        }
        is_frozen
    }

    /// Drops the steps that are left, and says whether there were any.
    pub fn stop_steps(&self) -> bool {
        self.engine().tempo().steps_left > 0 && self.step_ticks(0)
    }

    /// Runs this many ticks as fast as the work allows, in place of any sprint or step under way.
    /// A frozen game is frozen again afterwards. The sprint goes on if the result is dropped.
    pub fn sprint(&self, ticks: u32) -> impl Future<Output = Option<SprintReport>> + use<> {
        self.stop_sprint();
        self.stop_steps();
        let (report, ended) = oneshot::channel();
        let started = Instant::now();
        let first_age_ticks = self.shard().age_ticks();
        self.0.tick_control.sprint.replace(Some(Sprint { started, first_age_ticks, report }));
        self.change_tempo(self.shard().ticking().rate, |tempo| tempo.sprint_left = Some(ticks));
        async { ended.await.ok() }
    }

    /// Ends the sprint, and says whether there was one.
    pub fn stop_sprint(&self) -> bool {
        let Some(sprint) = self.0.tick_control.sprint.take() else { return false };
        self.change_tempo(self.shard().ticking().rate, |tempo| tempo.sprint_left = None);
        let ticks = (self.shard().age_ticks() - sprint.first_age_ticks) as u32;
        let _ = sprint.report.send(SprintReport { ticks, took: sprint.started.elapsed() });
        true
    }

    /// Whether ticks come faster than clients are served.
    pub(crate) fn is_hurried(&self) -> bool {
        self.0.tick_control.is_hurried.get()
    }

    pub(super) fn send_ticking(&self, player: &PlayerHandle) {
        self.send(player, &self.ticking_packet());
        self.send(player, &steps_packet(self.engine().tempo().steps_left));
    }

    fn change_tempo(&self, rate: f32, change: impl FnOnce(&mut Tempo)) {
        self.engine().change_tempo(change);
        let tempo = self.engine().tempo();
        self.0.tick_control.is_hurried.set(tempo.is_hurried());
        let is_frozen = tempo.is_frozen && tempo.sprint_left.is_none();
        self.shard().set_ticking(self.token(), rate, is_frozen, self.engine().now());
        self.broadcast(&self.ticking_packet());
    }

    fn ticking_packet(&self) -> TickingState {
        let ticking = self.shard().ticking();
        TickingState { ticks_per_second: ticking.rate, is_frozen: ticking.is_frozen }
    }
}

fn steps_packet(ticks: u32) -> StepTicks {
    StepTicks(ticks.try_into().unwrap_or(i32::MAX))
}
