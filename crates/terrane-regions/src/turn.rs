//! One turn of one region: take in the news, handle mail, and if a tick is due, tick and tidy up.

use std::sync::Arc;

use terrane_sync::shim::atomic::Ordering;
use terrane_sync::{Pace, Who};

use crate::activity::{self, Phase};
use crate::region_table::{News, Outcome, Runner, Turn};
use crate::{CellPos, Engine, Journal, RegionContext, Simulation, detached_parts};

/// How often a region looks for cells that nobody needs.
const SWEEP_INTERVAL_BEATS: u64 = 20;
/// A cell unloads at this many sweeps in a row, so pacing over a border reloads nothing.
const SWEEPS_BEFORE_UNLOAD: u8 = 4;
/// How often a region whose shape has changed looks for parts that have come apart.
const SPLIT_INTERVAL_BEATS: u64 = 60;

/// Runs a turn and returns the thread's role from now on.
pub(crate) fn run<S: Simulation>(
    engine: &Arc<Engine<S>>,
    runner: &Runner,
    turn: Turn<S>,
) -> Runner {
    let Turn { id, region, news, tick, pace } = turn;
    activity::begin(Who::Region(id.0), region.cells.first().map(|cell| cell.pos));
    let pass = engine.gate.enter(Who::Region(id.0), pace);
    let phase_pool = if pace == Pace::Slow { &engine.slow_phase_pool } else { &engine.phase_pool };
    let mut context = RegionContext { engine, id, region, pass, phase_pool };
    context.take_in(news);
    let mut outcome = Outcome { census: None, shrunk_to: None };
    if tick.is_due() {
        let _span = tracing::debug_span!("tick", region = id.0).entered();

        activity::enter(Phase::TICK);
        outcome.census = Some(engine.simulation().tick(&mut context, tick));
        context.safepoint();
        activity::enter(Phase::RESHAPE);
        if tick.is_beat && context.tidy_up() {
            outcome.shrunk_to = context.region.bounds();
        }
    }
    let RegionContext { region, pass, .. } = context;
    activity::end();
    let now = engine.now();
    let role = engine.table.lock().check_in(runner, id, region, outcome, now);
    drop(pass);
    role
}

impl<S: Simulation> RegionContext<'_, S> {
    fn take_in(&mut self, news: News<S>) {
        activity::enter(Phase::RESHAPE);
        self.safepoint();
        for mut absorbed in news.absorbed {
            if absorbed.epoch != self.pass.epoch() {
                self.engine.capture_region(&mut absorbed, self.pass.epoch());
            }
            absorbed.cells.into_iter().for_each(|cell| self.region.add(cell));
            self.region.may_have_come_apart = true;
            self.engine.table.lock().participants -= 1;
        }
        news.granted.into_iter().for_each(|cell| self.region.add(cell));
        activity::enter(Phase::MAIL);
        for survey in news.surveys {
            for cell in &mut self.region.cells {
                activity::visit(cell.pos, 0);
                survey.cell(cell);
            }
        }
        news.knocked.into_iter().for_each(|cell| self.handle_mail(cell));
    }

    fn handle_mail(&mut self, pos: CellPos) {
        let simulation = self.engine.simulation();
        let cell = self.cell(pos).expect("a cell with mail does not unload");
        cell.idle_sweeps = 0;
        let mailbox = cell.link.mailbox.clone();
        // Later messages have knocked again, so a flood cannot keep the turn from ending.
        for message in std::iter::from_fn(|| mailbox.pop()).take(mailbox.len()) {
            activity::visit(pos, 0);
            simulation.handle(self, pos, message);
            self.safepoint();
        }
        activity::visit(pos, 0);
        simulation.knock(self, pos);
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
            let mut table = engine.table.lock();
            if table.try_unlist(pos) {
                table.settle(engine.now());
                drop(table);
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
            let done = self.engine.table.lock().split(self.id, &mut self.region, &part, now);
            self.region.may_have_come_apart |= !done;
        }
    }
}
