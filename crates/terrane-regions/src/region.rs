//! A region's state: its cells. Whoever holds the value owns them.

use rustc_hash::FxHashMap;
use terrane_sync::shim::Arc;
use terrane_sync::shim::atomic::AtomicUsize;
use terrane_sync::{Epoch, Mailbox};

use crate::{Bounds, CellPos, Simulation};

/// One loaded cell. A merge or split moves this value and touches nothing inside it.
pub struct Cell<S: Simulation> {
    /// The game's state.
    pub state: S::Cell,
    pub(crate) pos: CellPos,
    pub(crate) link: CellLink<S::Message>,
    /// For how many sweeps in a row nobody has needed the cell.
    pub(crate) idle_sweeps: u8,
}

/// Finds a cell in the slice that [`RegionContext::cells`](crate::RegionContext::cells) gives.
#[derive(Default)]
pub struct CellIndex(FxHashMap<CellPos, u32>);

/// What a cell shares with the directory, so that its owner can look without the directory's lock.
pub(crate) struct CellLink<M> {
    pub(crate) mailbox: Arc<Mailbox<M>>,
    /// Written under the directory's lock, and only a hint without it.
    pub(crate) tickets: Arc<AtomicUsize>,
}

pub(crate) struct Region<S: Simulation> {
    pub(crate) cells: Vec<Cell<S>>,
    pub(crate) index: CellIndex,
    /// Everything from before this epoch has been captured.
    pub(crate) epoch: Epoch,
    pub(crate) beats: u64,
    /// Whether cells have gone, or come by a merge, since the last search for detached parts.
    pub(crate) may_have_come_apart: bool,
}

impl<S: Simulation> Cell<S> {
    /// Where the cell is.
    pub fn pos(&self) -> CellPos {
        self.pos
    }

    /// Keeps the cell loaded for a few more seconds, as mail does.
    pub fn keep_loaded(&mut self) {
        self.idle_sweeps = 0;
    }
}

impl CellIndex {
    /// The cell's place in the slice.
    #[inline]
    pub fn get(&self, cell: CellPos) -> Option<usize> {
        self.0.get(&cell).map(|&at| at as usize)
    }
}

impl<M> Clone for CellLink<M> {
    fn clone(&self) -> Self {
        Self { mailbox: self.mailbox.clone(), tickets: self.tickets.clone() }
    }
}

impl<S: Simulation> Region<S> {
    pub(crate) fn new(epoch: Epoch) -> Box<Self> {
        let index = CellIndex::default();
        Box::new(Self { cells: Vec::new(), index, epoch, beats: 0, may_have_come_apart: false })
    }

    pub(crate) fn add(&mut self, cell: Cell<S>) {
        let earlier = self.index.0.insert(cell.pos, self.cells.len() as u32);
        assert!(earlier.is_none(), "cell {:?} is loaded twice", cell.pos);
        self.cells.push(cell);
    }

    pub(crate) fn take(&mut self, pos: CellPos) -> Cell<S> {
        let at = self.index.0.remove(&pos).expect("a region gives up only its own cells");
        let cell = self.cells.swap_remove(at as usize);
        if let Some(moved) = self.cells.get(at as usize) {
            self.index.0.insert(moved.pos, at);
        }
        cell
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let first = Bounds::of(self.cells.first()?.pos);
        Some(self.cells.iter().fold(first, |bounds, cell| bounds.including(cell.pos)))
    }
}
