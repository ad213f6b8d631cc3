//! Counting the requests that take a while, such as teleports and commands.
//!
//! A call takes its [`Turn`] at once, on its own thread. So one that is over a limit is refused with an
//! error, and a request that was accepted is never dropped.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrane_data::Uuid;

use crate::refusal::{Refusal, RefusalKind};

/// How many requests can wait in one line, and in all of them.
const QUEUE_TURNS: usize = 4096;
const QUEUE_ALL_TURNS: usize = 65_536;

/// The requests of one line run in order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Line {
    Entity(Uuid),
    /// The commands of the plugin with this name.
    Commands(Arc<str>),
    Worlds,
}

/// How many requests have been accepted and have not ended. Any thread can ask.
#[derive(Clone, Default)]
pub(crate) struct TurnCounts(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    by_line: FxHashMap<Line, usize>,
    total: usize,
}

/// One request's place in the counts, which it keeps until this is dropped.
pub struct Turn {
    counts: TurnCounts,
    line: Line,
}

impl Turn {
    pub fn line(&self) -> &Line {
        &self.line
    }
}

impl TurnCounts {
    pub(crate) fn take(&self, line: Line) -> Result<Turn, Refusal> {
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
                Line::Worlds => "changes of worlds",
            };
            return Err(RefusalKind::Busy
                .because(format!("{QUEUE_TURNS} {what} wait already; spread them over ticks")));
        }
        *in_line += 1;
        counts.total += 1;
        Ok(Turn { counts: self.clone(), line })
    }

    pub(crate) fn has_any(&self, line: &Line) -> bool {
        self.0.lock().by_line.contains_key(line)
    }

    pub(crate) fn is_empty(&self) -> bool {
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
