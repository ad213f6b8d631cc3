//! Keeping cells loaded.

use std::sync::{Arc, Weak};

use crate::{CellPos, Engine, Simulation};

/// Keeps a set of cells loaded for as long as it lives.
pub struct Tickets<S: Simulation> {
    /// Weak, because tickets usually live inside a cell of the same engine.
    engine: Weak<Engine<S>>,
    cells: Vec<CellPos>,
}

impl<S: Simulation> Tickets<S> {
    /// Holds `cells`. Those that are not loaded start loading, in the order given.
    pub fn new(engine: &Arc<Engine<S>>, cells: impl IntoIterator<Item = CellPos>) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let mut table = engine.table.lock();
        let new: Vec<_> = cells.iter().copied().filter(|&cell| table.add_ticket(cell)).collect();
        drop(table);
        new.into_iter().for_each(|cell| engine.start_load(cell));
        Self { engine: Arc::downgrade(engine), cells }
    }
}

impl<S: Simulation> Drop for Tickets<S> {
    fn drop(&mut self) {
        if let Some(engine) = self.engine.upgrade() {
            let mut table = engine.table.lock();
            self.cells.iter().for_each(|&cell| table.remove_ticket(cell));
        }
    }
}
