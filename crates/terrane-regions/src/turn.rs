//! One turn of one region: take in the news, handle mail, and if a tick is due, tick and tidy up.

use std::sync::Arc;
use std::time::Duration;

use terrane_sync::shim::atomic::Ordering;
use terrane_sync::{Pace, Who};

use crate::activity::{self, Phase};
use crate::region_table::{Call, News, Outcome, Turn};
use crate::scheduler::Runner;
use crate::{CellPos, Engine, Journal, RegionContext, RegionId, Simulation, detached_parts};

/// How often a region looks for cells that nobody needs. A model must get there in each of its runs.
const SWEEP_INTERVAL_BEATS: u64 = if cfg!(loom) { 1 } else { 20 };
/// A cell unloads at this many sweeps in a row, so pacing over a border reloads nothing.
const SWEEPS_BEFORE_UNLOAD: u8 = 4;
/// How often a region whose shape has changed looks for parts that have come apart.
const SPLIT_INTERVAL_BEATS: u64 = if cfg!(loom) { 6 } else { 60 };
/// The log names a slow region at most this often.
const SLOW_WARNING_SECONDS: u64 = 10;

impl<S: Simulation> Turn<S> {
    pub(crate) fn run(self, engine: &Arc<Engine<S>>, runner: &Runner<Call<S>>, started: Duration) {
        let Self { berth, region, news, tick, play_was_due, next_deadline, pace, usage } = self;
        let who = Who::Region(berth.id.0);
        activity::begin(who, region.cells.first().map(|cell| cell.pos));
        runner.begin_turn(usage, started);
        if pace == Pace::Slow && engine.gate.would_hold(pace) {
            runner.pass_permit_on();
        }
        let mut context = RegionContext {
            engine,
            runner,
            berth: &berth,
            region,
            pass: engine.gate.enter(who, pace),
            started,
            play_was_due,
            next_deadline,
        };
        context.take_in(news);
        let mut census = None;
        let mut shrunk_to = None;
        if tick.is_due() {
            let _span = tracing::debug_span!("tick", region = berth.id.0).entered();

            activity::enter(Phase::TICK);
            census = Some(engine.simulation().tick(&mut context, tick));
            context.safepoint();
            activity::enter(Phase::RESHAPE);
            if tick.is_beat && context.tidy_up() {
                shrunk_to = context.region.bounds();
            }
        }
        let RegionContext { region, pass, .. } = context;
        activity::end();
        let now = engine.now();
        let worked = runner.end_turn(now);
        let outcome =
            Outcome { worker: runner.worker(), worked, has_played: tick.plays, census, shrunk_to };
        let has_become_slow = engine.table().check_in(&berth, region, outcome, now);
        drop(pass);
        if has_become_slow {
            warn_of_slow_region(engine, berth.id, now);
        }
    }
}

fn warn_of_slow_region<S: Simulation>(engine: &Engine<S>, id: RegionId, now: Duration) {
    let postpone = |next| (next <= now.as_secs()).then_some(now.as_secs() + SLOW_WARNING_SECONDS);
    if engine.next_slow_warning.fetch_update(Ordering::Relaxed, Ordering::Relaxed, postpone).is_ok()
    {
        tracing::warn!("Region {id} overran its tick; \"regions {id}\" shows where its time goes");
    }
}

impl<S: Simulation> RegionContext<'_, S> {
    fn take_in(&mut self, news: News<S>) {
        activity::enter(Phase::RESHAPE);
        self.safepoint();
        for mut absorbed in news.absorbed {
            if absorbed.epoch != self.pass.epoch() {
                self.engine.capture_region(&mut absorbed, self.pass.epoch());
            }
            for cell in absorbed.cells {
                self.region.add(cell);
            }
            self.region.may_have_come_apart = true;
            self.engine.table().map.lock().participants -= 1;
        }
        for cell in news.granted {
            self.region.add(cell);
        }
        activity::enter(Phase::MAIL);
        for survey in news.surveys {
            for cell in &mut self.region.cells {
                activity::visit(cell.pos, 0);
                survey.cell(cell);
            }
        }
        for cell in news.knocked {
            self.handle_mail(cell);
        }
    }

    fn handle_mail(&mut self, pos: CellPos) {
        let engine = self.engine;
        let simulation = engine.simulation();
        // If the cell has split off, its new owner has been told.
        let Ok(cell) = self.cell(pos) else { return };
        let Some(inboxes) = engine.table().answer_knock(pos) else { return };
        cell.keep_loaded();
        let mailbox = cell.link.mailbox.clone();
        // Later messages have knocked again, so a flood cannot keep the turn from ending.
        for message in std::iter::from_fn(|| mailbox.pop()).take(mailbox.len()) {
            activity::visit(pos, 0);
            simulation.handle(self, pos, message);
            self.safepoint();
        }
        activity::visit(pos, 0);
        simulation.knock(self, pos, &inboxes);
        self.safepoint();
    }

    /// Returns whether the region lost cells.
    fn tidy_up(&mut self) -> bool {
        let before = self.region.cells.len();
        self.region.beats += 1;
        if self.region.beats.is_multiple_of(SWEEP_INTERVAL_BEATS) {
            self.unload_idle_cells();
        }
        if self.region.beats.is_multiple_of(SPLIT_INTERVAL_BEATS) && self.region.may_have_come_apart
        {
            self.split();
        }
        self.region.cells.len() < before
    }

    fn unload_idle_cells(&mut self) {
        let mut idle = Vec::new();
        for cell in &mut self.region.cells {
            let needed = cell.link.tickets.load(Ordering::Relaxed) > 0;
            cell.idle_sweeps = if needed { 0 } else { cell.idle_sweeps.saturating_add(1) };
            idle.extend((cell.idle_sweeps >= SWEEPS_BEFORE_UNLOAD).then_some(cell.pos));
        }
        let (engine, simulation) = (self.engine, self.engine.simulation());
        for pos in idle {
            // Until a save is committed, what it captured is nowhere that a load would look.
            if engine.save_is_under_way() {
                return;
            }
            let epoch = self.pass.epoch();
            let cell = self.cell(pos).expect("an idle cell is still here");
            simulation.journal().depart(epoch, |heap| simulation.capture_cell(cell, epoch, heap));
            if engine.table().try_unload(pos, engine.now()) {
                drop(self.region.take(pos));
                self.region.may_have_come_apart = true;
            }
            self.safepoint();
        }
    }

    fn split(&mut self) {
        let cells: Vec<_> = self.region.cells.iter().map(|cell| cell.pos).collect();
        self.region.may_have_come_apart = false;
        for part in detached_parts(&cells) {
            let now = self.engine.now();
            let done = self.engine.table().split(self.berth, &mut self.region, &part, now);
            self.region.may_have_come_apart |= !done;
        }
    }
}
