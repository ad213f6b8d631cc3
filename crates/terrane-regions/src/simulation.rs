//! What the engine needs from a game and from a store.

use terrane_sync::Epoch;

use crate::{Bounds, Cell, CellPos, InboxId, Load, RegionContext, Tick, Urgency};

/// A game. Every method that gets a [`RegionContext`] runs as a step of that region.
pub trait Simulation: Sized + Send + Sync + 'static {
    /// All that lives in one loaded cell.
    type Cell: Send;
    /// What cells send each other, entities in transit included.
    type Message: Send;
    /// What a region reports about itself.
    type Census: Clone + Default + Send;
    /// Where captured state goes.
    type Journal: Journal;

    /// The store.
    fn journal(&self) -> &Self::Journal;

    /// A cell is wanted. Must not block: finish the load from another thread.
    fn load(&self, load: Load<Self>);

    /// A cell that may still be loading is now wanted more urgently.
    fn hasten_load(&self, _cell: CellPos, _urgency: Urgency) {}

    /// A region's share of the cores, against that of the others.
    fn weight(_census: &Self::Census) -> u32 {
        1
    }

    /// One tick of a region. Call [`RegionContext::safepoint`] between steps.
    fn tick(&self, region: &mut RegionContext<'_, Self>, tick: Tick) -> Self::Census;

    /// A message reached `cell`.
    fn handle(&self, region: &mut RegionContext<'_, Self>, cell: CellPos, message: Self::Message);

    /// Somebody has knocked at `cell`, or has sent to these inboxes, which may have moved on since.
    fn knock(&self, _region: &mut RegionContext<'_, Self>, _cell: CellPos, _inboxes: &[InboxId]) {}

    /// Writes what has changed in `cell` since its last capture, for a save or before it unloads.
    /// The changes belong to `epoch`, though a later one may have begun.
    fn capture_cell(&self, cell: &mut Cell<Self>, epoch: Epoch, heap: &mut Heap<Self>);

    /// Writes the saved state, if any, that a message on its way to `cell` carries. Runs while the
    /// gate is shut and must not call the engine.
    fn capture_message(
        &self,
        cell: CellPos,
        message: &mut Self::Message,
        epoch: Epoch,
        heap: &mut Heap<Self>,
    );

    /// Snapshots state that belongs to no thread. Runs while the gate is shut, so it must be quick.
    fn freeze(&self) {}

    /// Writes some of what [`freeze`](Self::freeze) has set aside, on the thread that cuts.
    fn capture_frozen(&self) {}
}

/// Takes captured state. Neither method may wait for a disk.
pub trait Journal: Send + Sync {
    /// A buffer of records.
    type Heap;

    /// Lends a heap for the save that is under way.
    fn capture(&self, fill: impl FnOnce(&mut Self::Heap));

    /// Lends a heap for state that is leaving memory. Later loads must see it.
    fn depart(&self, epoch: Epoch, fill: impl FnOnce(&mut Self::Heap));
}

/// The buffer of records of `S`'s journal.
pub type Heap<S> = <<S as Simulation>::Journal as Journal>::Heap;

/// A question put to every region, which each answers between its ticks. It is dropped when all
/// have answered. Whatever exists throughout is shown at least once, in a cell or in a message,
/// however it moves meanwhile. No method may call the engine, and neither may `Drop`.
pub trait Survey<S: Simulation>: Send + Sync {
    /// Whether a region within these bounds needs to be asked.
    fn concerns(&self, region: Bounds) -> bool;

    /// Looks at a cell.
    fn cell(&self, cell: &mut Cell<S>);

    /// Looks at a message on its way to `cell`.
    fn message(&self, cell: CellPos, message: &mut S::Message);
}
