//! Errands of plugins that take a while, such as teleports and commands, each after the one before.
//!
//! A call takes its [`Turn`] at once, on its own thread. So one that is over a limit is refused with an
//! error, and an errand that was accepted is never dropped.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrane_data::Uuid;

use super::{Refusal, RefusalKind};
use crate::Global;

/// How many errands can wait in one line, and in all of them.
const QUEUE_TURNS: usize = 4096;
const QUEUE_ALL_TURNS: usize = 65_536;
/// An errand can raise an event whose handler asks for the next, and that must not go on for ever
/// with no tick between.
const TURNS_PER_BEAT: u32 = 1024;

/// Errands of one line run in order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Line {
    Entity(Uuid),
    /// The commands of the plugin with this name.
    Commands(Arc<str>),
}

/// How many errands have been accepted and have not ended. Any thread can ask.
#[derive(Clone, Default)]
pub(super) struct TurnCounts(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    by_line: FxHashMap<Line, usize>,
    total: usize,
}

/// One errand's place in the counts, which it keeps until this is dropped.
pub(super) struct Turn {
    counts: TurnCounts,
    line: Line,
}

type Waiting = (Turn, LocalBoxFuture<'static, ()>);

/// The global tick's part: the errands themselves.
#[derive(Default)]
pub(super) struct Turns {
    lines: RefCell<FxHashMap<Line, VecDeque<Waiting>>>,
    taken_this_beat: Cell<u32>,
    commands_running: Cell<u32>,
}

impl TurnCounts {
    pub(super) fn take(&self, line: Line) -> Result<Turn, Refusal> {
        let mut counts = self.0.lock();
        if counts.total >= QUEUE_ALL_TURNS {
            return Err(RefusalKind::Busy.because(format!(
                "{QUEUE_ALL_TURNS} teleports, hurts and commands wait already; spread them over ticks"
            )));
        }
        let in_line = counts.by_line.entry(line.clone()).or_default();
        if *in_line >= QUEUE_TURNS {
            let what = match line {
                Line::Entity(_) => "teleports and hurts of this entity",
                Line::Commands(_) => "commands of this plugin",
            };
            return Err(RefusalKind::Busy
                .because(format!("{QUEUE_TURNS} {what} wait already; spread them over ticks")));
        }
        *in_line += 1;
        counts.total += 1;
        Ok(Turn { counts: self.clone(), line })
    }

    pub(super) fn has_any(&self, line: &Line) -> bool {
        self.0.lock().by_line.contains_key(line)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().total == 0
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut counts = self.counts.0.lock();
        counts.total -= 1;
        let in_line = counts.by_line.get_mut(&self.line).expect("the turn was counted");
        *in_line -= 1;
        if *in_line == 0 {
            counts.by_line.remove(&self.line);
        }
    }
}

impl Turns {
    pub(super) fn is_running_a_command(&self) -> bool {
        self.commands_running.get() > 0
    }
}

impl Global {
    /// Runs `errand` once all earlier ones of the same line have ended.
    pub(super) fn in_turn(&self, turn: Turn, errand: impl Future<Output = ()> + 'static) {
        let (line, mut lines) = (turn.line.clone(), self.desk().turns.lines.borrow_mut());
        if !lines.contains_key(&line) {
            self.spawn(self.clone().serve_line(line.clone()));
        }
        lines.entry(line).or_default().push_back((turn, Box::pin(errand)));
    }

    async fn serve_line(self, line: Line) {
        let Turns { lines, commands_running, .. } = &self.desk().turns;
        let commands = u32::from(matches!(line, Line::Commands(_)));
        let next = || lines.borrow_mut().get_mut(&line)?.pop_front();
        while let Some((turn, errand)) = next() {
            self.wait_for_room_in_beat().await;
            commands_running.set(commands_running.get() + commands);
            errand.await;
            commands_running.set(commands_running.get() - commands);
            drop(turn);
            self.breathe().await;
        }
        lines.borrow_mut().remove(&line);
    }

    async fn wait_for_room_in_beat(&self) {
        let taken = &self.desk().turns.taken_this_beat;
        while taken.get() >= TURNS_PER_BEAT {
            self.sleep(1).await;
        }
        if taken.replace(taken.get() + 1) == 0 {
            let global = self.clone();
            self.spawn(async move {
                global.sleep(1).await;
                global.desk().turns.taken_this_beat.set(0);
            });
        }
    }
}
