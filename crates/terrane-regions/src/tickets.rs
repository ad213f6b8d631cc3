//! Keeping cells loaded.

use std::sync::{Arc, Weak};

use crate::{CellPos, Engine, Simulation};

/// Keeps a set of cells loaded for as long as it lives.
pub struct Tickets<S: Simulation> {
    /// Weak, because tickets usually live inside a cell of the same engine.
    engine: Weak<Engine<S>>,
    cells: Vec<CellPos>,
}

/// Who waits for a load. The greatest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Nobody does: it is for a task or a forced chunk.
    Idle,
    /// A command does.
    Command,
    /// A player does, to join or to see.
    Player,
}

impl<S: Simulation> Tickets<S> {
    /// Holds `cells` for a player. Those that are not loaded start loading, in the order given.
    pub fn new(engine: &Arc<Engine<S>>, cells: impl IntoIterator<Item = CellPos>) -> Self {
        Self::with_urgency(engine, cells, Urgency::Player)
    }

    /// The same for anybody.
    pub fn with_urgency(
        engine: &Arc<Engine<S>>,
        cells: impl IntoIterator<Item = CellPos>,
        urgency: Urgency,
    ) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        for &cell in &cells {
            engine.add_ticket(cell, urgency);
        }
        Self { engine: Arc::downgrade(engine), cells }
    }
}

impl<S: Simulation> Drop for Tickets<S> {
    fn drop(&mut self) {
        if let Some(engine) = self.engine.upgrade() {
            for &cell in &self.cells {
                engine.table().remove_ticket(cell);
            }
        }
    }
}
