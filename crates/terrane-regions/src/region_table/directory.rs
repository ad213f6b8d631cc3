//! Every cell that is loading or loaded, with its tickets and its mailbox.
//!
//! A cell is listed from the first ticket or message until its owner unloads it. Slots are taken
//! and the mailbox is closed under the region table's lock, so no message is accepted for a cell that is
//! going, and a cell never loads before its last departure is in the journal.

use std::sync::Weak;
use std::time::Duration;

use terrane_sync::shim::Arc;
use terrane_sync::shim::atomic::{AtomicUsize, Ordering};
use terrane_sync::{Mailbox, Slot};

use super::RegionTable;
use crate::region::{Cell, CellLink};
use crate::{CellPos, SendError, Simulation};

/// Messages and reservations that one cell can have waiting. Beyond it, senders get `Busy`.
const MAILBOX_CAPACITY: usize = 4096;

pub(super) struct Listing<S: Simulation> {
    link: CellLink<S::Message>,
    loaded: bool,
    /// The cell, from the end of its load until a region gets it.
    pub(super) unowned: Option<Box<Cell<S>>>,
    /// Whether the cell is in its owner's `News::knocked`.
    pub(super) knocked: bool,
}

impl<S: Simulation> RegionTable<S> {
    /// Returns whether the cell is newly listed, and so has to be loaded.
    pub(crate) fn add_ticket(&mut self, cell: CellPos) -> bool {
        let new = !self.directory.contains_key(&cell);
        self.unsettled += usize::from(new);
        let listing = self.directory.entry(cell).or_insert_with(|| Listing {
            link: CellLink {
                mailbox: Arc::new(Mailbox::new(MAILBOX_CAPACITY)),
                tickets: Arc::new(AtomicUsize::new(0)),
            },
            loaded: false,
            unowned: None,
            knocked: false,
        });
        listing.link.tickets.fetch_add(1, Ordering::Relaxed);
        new
    }

    pub(crate) fn remove_ticket(&mut self, cell: CellPos) {
        self.listing(cell).link.tickets.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn finish_load(&mut self, pos: CellPos, state: S::Cell, now: Duration) {
        let listing = self.listing(pos);
        let link = listing.link.clone();
        listing.loaded = true;
        listing.unowned = Some(Box::new(Cell { state, pos, link, idle_sweeps: 0 }));
        self.place(pos, now);
    }

    pub(crate) fn reserve(
        &mut self,
        cell: CellPos,
        must_be_loaded: bool,
    ) -> Result<Slot<S::Message>, SendError> {
        let listing = self.directory.get(&cell).filter(|found| found.loaded || !must_be_loaded);
        let mailbox = &listing.ok_or(SendError::NotLoaded)?.link.mailbox;
        mailbox.reserve().map_err(|_| SendError::Busy)
    }

    pub(crate) fn deliver(
        &mut self,
        cell: CellPos,
        slot: Slot<S::Message>,
        mut message: S::Message,
    ) {
        // Its sender may not have answered a survey that its receiver has.
        self.open_surveys.retain(|open| open.strong_count() > 0);
        for survey in self.open_surveys.iter().filter_map(Weak::upgrade) {
            survey.message(cell, &mut message);
        }
        slot.fill(message);
        self.with_mail.insert(cell);
        self.knock(cell);
    }

    /// Has the owner of `cell` look at it soon. A cell with no owner is looked at when it gets one.
    pub(crate) fn knock(&mut self, cell: CellPos) {
        let Some(owner) = self.regionizer.owner(cell) else { return };
        if !std::mem::replace(&mut self.listing(cell).knocked, true) {
            self.berth(owner).news.knocked.push(cell);
            self.wake(owner);
        }
    }

    pub(super) fn knock_if_mail_waits(&mut self, cell: CellPos) {
        if self.with_mail.contains(&cell) {
            self.knock(cell);
        }
    }

    pub(crate) fn for_each_message(&mut self, mut visit: impl FnMut(CellPos, &mut S::Message)) {
        self.with_mail.retain(|&cell| {
            let mailbox = &self.directory[&cell].link.mailbox;
            mailbox.for_each(|message| visit(cell, message));
            !mailbox.is_empty()
        });
    }

    /// Strikes a cell off, unless it has been wanted since its owner last looked.
    pub(crate) fn try_unlist(&mut self, cell: CellPos) -> bool {
        let Listing { link, knocked, .. } = &*self.listing(cell);
        let wanted = *knocked || link.tickets.load(Ordering::Relaxed) > 0;
        if wanted || !link.mailbox.close_if_idle() {
            return false;
        }
        self.directory.remove(&cell);
        self.with_mail.remove(&cell);
        self.regionizer.remove(cell);
        true
    }

    pub(super) fn listing(&mut self, cell: CellPos) -> &mut Listing<S> {
        self.directory.get_mut(&cell).expect("a cell in use is listed")
    }
}
