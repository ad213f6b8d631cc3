//! The global tick's loop.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use terrane_sync::{Epoch, Pace, Pass, Who};

use crate::activity::{self, Phase};
use crate::clock::first_global_deadline;
use crate::tempo::Cadence;
use crate::{Engine, Heap, Journal, Simulation, Tick};

/// The state that belongs to no place. It never leaves its thread, so it need not be `Send`.
pub trait GlobalTick<S: Simulation> {
    /// One tick, which is one step.
    fn tick(&mut self, tick: Tick);

    /// Every round of a sprint has been played. This is one step.
    fn sprint_finished(&mut self) {}

    /// Does one step of any other work that is ready, and says whether there may be more. New
    /// work must use [`Engine::global_waker`], or it waits for the next tick.
    fn step(&mut self) -> bool;

    /// Writes what has changed since the last capture.
    fn capture(&mut self, heap: &mut Heap<S>);
}

/// Gives a [`GlobalTick`] its deadlines and its part in saves. An engine has at most one.
pub struct GlobalLoop<S: Simulation, G> {
    engine: Arc<Engine<S>>,
    state: G,
    cadence: Cadence,
    /// Everything from before this epoch has been captured.
    epoch: Epoch,
}

impl<S: Simulation, G: GlobalTick<S>> GlobalLoop<S, G> {
    /// From now on no save is complete without this loop's capture.
    pub fn new(engine: Arc<Engine<S>>, state: G) -> Self {
        let mut map = engine.table().map.lock();
        map.participants += 1;
        let epoch = map.epoch;
        let cadence = Cadence::new(first_global_deadline(engine.now()), map.tempo.global_period());
        drop(map);
        Self { engine, state, cadence, epoch }
    }

    /// Ticks if that is due, then steps until no work is left or the next tick is due. Returns
    /// whether anything ran.
    pub fn run_due(&mut self) -> bool {
        let engine = self.engine.clone();
        activity::begin(Who::Global, None);
        let mut pass = engine.gate.enter(Who::Global, Pace::Healthy);
        self.safepoint(&mut pass);
        activity::enter(Phase::MAIL);
        let started = engine.now();
        let tempo = engine.tempo();
        engine.global_log.lock().begin(started);
        self.cadence.retime(tempo.global_period(), started);
        let mut tick = self.cadence.due(started);
        let mut ran = false;
        if tempo.is_in_rounds() {
            let wants_round = tick.plays || tempo.sprint_left.is_some();
            // In this order: a region's answer comes before the end of its turn, so once the engine
            // is settled, a step that finds nothing to do has missed nothing.
            let is_settled = wants_round && engine.table().is_settled();
            ran = is_settled && self.state.step();
            self.safepoint(&mut pass);
            tick.plays = is_settled && !ran && engine.table().take_round();
            if is_settled && !ran && !tick.plays && engine.table().finish_sprint(started) {
                self.state.sprint_finished();
                ran = true;
            }
        }
        if tick.is_due() {
            if tick.plays && !tempo.is_in_rounds() {
                let due = self.cadence.next_play().as_nanos() as u64;
                engine.global_played_at.store(due, Ordering::Relaxed);
            }
            self.cadence.pass(tick, started);
            activity::enter(Phase::TICK);
            self.state.tick(tick);
            // Regions come second, so that they find the tasks of this round due.
            if tick.plays && tempo.is_in_rounds() {
                engine.table().play_round();
            }
            activity::enter(Phase::MAIL);
            let (now, mut log) = (engine.now(), engine.global_log.lock());
            log.end(now, Duration::ZERO, tick.plays, tempo);
            log.begin(now);
            ran = true;
        }
        self.safepoint(&mut pass);
        while self.state.step() {
            ran = true;
            self.safepoint(&mut pass);
            if engine.now() >= self.cadence.deadline() {
                break;
            }
        }
        engine.global_log.lock().end(engine.now(), Duration::ZERO, false, tempo);
        activity::end();
        ran
    }

    pub(crate) fn run_until_halted(mut self) {
        while !self.engine.is_halted() {
            let before = self.engine.now();
            if self.run_due() {
                continue;
            }
            // A step that is overdue waits for the regions, and the last of those rings.
            let deadline = Some(self.cadence.deadline()).filter(|&deadline| deadline > before);
            let alarm = deadline.unwrap_or(self.cadence.next_beat());
            self.engine.table().global_bell.wait(alarm.saturating_sub(self.engine.now()));
        }
    }

    fn safepoint(&mut self, pass: &mut Pass<'_>) {
        activity::between_steps(|| {
            pass.safepoint();
            if self.epoch != pass.epoch() {
                let started = self.engine.now();
                self.engine.simulation().journal().capture(|heap| self.state.capture(heap));
                self.epoch = pass.epoch();
                self.engine.count_capture(started);
            }
        });
    }
}
