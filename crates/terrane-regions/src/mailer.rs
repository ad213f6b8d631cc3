//! Sending to loaded cells. It needs only the engine's table, so the game itself can keep a way to do so.

use std::sync::Arc;

use terrane_sync::Slot;

use crate::region_table::RegionTable;
use crate::{CellPos, Simulation};

/// Sends to the cells of one engine, from any thread.
pub struct Mailer<S: Simulation>(pub(crate) Arc<RegionTable<S>>);

/// Room for one message in a loaded cell, which stays loaded meanwhile.
pub struct Reservation<'a, S: Simulation> {
    pub(crate) table: &'a RegionTable<S>,
    pub(crate) cell: CellPos,
    pub(crate) slot: Slot<S::Message>,
}

/// Why a cell takes no message now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// Its mailbox is full.
    #[error("the region there is too busy; try again")]
    Busy,
    /// It is not loaded.
    #[error("that position is not loaded")]
    NotLoaded,
}

impl<S: Simulation> Mailer<S> {
    /// See [`Engine::reserve`](crate::Engine::reserve).
    pub fn reserve(&self, cell: CellPos) -> Result<Reservation<'_, S>, SendError> {
        Ok(Reservation { table: &self.0, cell, slot: self.0.reserve(cell, true)? })
    }

    /// Has [`Simulation::knock`] called soon for a cell that is loaded or loading.
    pub fn knock(&self, cell: CellPos) {
        self.0.knock(cell, None);
    }
}

impl<S: Simulation> Clone for Mailer<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: Simulation> Reservation<'_, S> {
    /// Sends the message and wakes the cell's owner. It cannot fail.
    pub fn send(self, message: S::Message) {
        self.table.deliver(self.cell, self.slot, message);
    }
}
