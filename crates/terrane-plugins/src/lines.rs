//! The requests that take a while, such as teleports and commands, each behind the earlier ones of its line.
//!
//! Invariant: a line with requests has exactly one [`Serving`], or its name is on the way to the global
//! tick. The entity's own region serves what it can, and drops that value to leave the rest to the global
//! tick. So one entity's requests happen in order, whoever does them.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_sync::Sharded;

use crate::refusal::{Refusal, RefusalKind};

/// How many requests can wait in one line.
const MAX_IN_LINE: usize = 4096;

/// The requests of one line run in order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Line {
    Entity(Uuid),
    /// The commands of the plugin with this name.
    Commands(Arc<str>),
    Worlds,
}

/// Every line, with requests of the type `R`.
pub struct Lines<R> {
    parts: Sharded<FxHashMap<Line, LineState<R>>>,
    /// It is told of each line whose [`Serving`] has been dropped with requests left.
    on_abandoned: Box<dyn Fn(Line) + Send + Sync>,
}

struct LineState<R> {
    places: usize,
    waiting: VecDeque<R>,
    is_served: bool,
}

/// Room in a line, from the call until its request has ended.
pub struct Place<R> {
    lines: Arc<Lines<R>>,
    line: Line,
}

/// The right to do the requests of one line.
pub struct Serving<R> {
    lines: Arc<Lines<R>>,
    line: Line,
    has_ended: bool,
}

impl<R> Lines<R> {
    pub fn new(on_abandoned: impl Fn(Line) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { parts: Sharded::default(), on_abandoned: Box::new(on_abandoned) })
    }

    pub fn reserve(self: &Arc<Self>, line: Line) -> Result<Place<R>, Refusal> {
        let mut part = self.parts.lock(&line);
        let empty = || LineState { places: 0, waiting: VecDeque::new(), is_served: false };
        let state = part.entry(line.clone()).or_insert_with(empty);
        if state.places >= MAX_IN_LINE {
            let what = match line {
                Line::Entity(_) => "teleports and hurts of this entity",
                Line::Commands(_) => "commands of this plugin",
                Line::Worlds => "changes of worlds",
            };
            return Err(RefusalKind::Busy
                .because(format!("{MAX_IN_LINE} {what} wait already; spread them over ticks")));
        }
        state.places += 1;
        Ok(Place { lines: self.clone(), line })
    }

    /// Adds a request, which holds a place in `line`. If nobody serves the line, the caller does now.
    pub fn push(self: &Arc<Self>, line: Line, request: R) -> Option<Serving<R>> {
        let mut part = self.parts.lock(&line);
        let state = part.get_mut(&line).expect("the request has a place");
        state.waiting.push_back(request);
        let was_served = std::mem::replace(&mut state.is_served, true);
        drop(part);
        (!was_served).then(|| self.resume(line))
    }

    /// Takes over a line that has been abandoned.
    pub fn resume(self: &Arc<Self>, line: Line) -> Serving<R> {
        Serving { lines: self.clone(), line, has_ended: false }
    }

    pub fn has_any(&self, line: &Line) -> bool {
        self.parts.lock(line).get(line).is_some_and(|state| state.places > 0)
    }
}

impl<R> Place<R> {
    pub fn line(&self) -> &Line {
        &self.line
    }
}

impl<R> Serving<R> {
    /// After `None` the line is no longer this value's to serve.
    pub fn pop(&mut self) -> Option<R> {
        self.with_waiting(VecDeque::pop_front).flatten()
    }

    /// After `false` the line is no longer this value's to serve.
    pub fn has_more(&mut self) -> bool {
        self.with_waiting(|_| ()).is_some()
    }

    /// Leaves the request that was last popped, and all behind it, to the global tick.
    pub fn abandon(self, request: R) {
        let mut part = self.lines.parts.lock(&self.line);
        part.get_mut(&self.line).expect("the line is served").waiting.push_front(request);
    }

    /// Ends the serving if nothing waits.
    fn with_waiting<T>(&mut self, look: impl FnOnce(&mut VecDeque<R>) -> T) -> Option<T> {
        if self.has_ended {
            return None;
        }
        let mut part = self.lines.parts.lock(&self.line);
        let state = part.get_mut(&self.line).expect("the line is served");
        if !state.waiting.is_empty() {
            return Some(look(&mut state.waiting));
        }
        self.has_ended = true;
        state.is_served = false;
        if state.places == 0 {
            part.remove(&self.line);
        }
        None
    }
}

impl<R> Drop for Serving<R> {
    fn drop(&mut self) {
        if self.has_more() {
            (self.lines.on_abandoned)(self.line.clone());
        }
    }
}

impl<R> Drop for Place<R> {
    fn drop(&mut self) {
        let mut part = self.lines.parts.lock(&self.line);
        let state = part.get_mut(&self.line).expect("the place was counted");
        state.places -= 1;
        if state.places == 0 && !state.is_served {
            part.remove(&self.line);
        }
    }
}
