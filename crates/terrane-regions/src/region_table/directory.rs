//! Every cell that is loading or loaded, with its owner, its tickets and its mailbox.
//!
//! A cell is listed from the first ticket or message until its owner unloads it. Slots are taken and
//! the mailbox is closed under the lock of the cell's part, so no message is accepted for a cell that
//! is going, and a cell never loads before its last departure is in the journal.
//!
//! Invariant: a knock stays in the listing until the cell's owner answers it. Each new owner is told
//! of it, so a knock that reaches the old owner during a merge or a split is not lost.

use std::sync::Weak;

use rustc_hash::{FxHashMap, FxHashSet};
use terrane_sync::shim::Arc;
use terrane_sync::shim::atomic::{AtomicUsize, Ordering};
use terrane_sync::{Mailbox, Slot};

use super::RegionTable;
use super::berth::Berth;
use crate::region::CellLink;
use crate::{CellPos, InboxId, SendError, Simulation, Urgency};

/// Messages and reservations that one cell can have waiting. Beyond it, senders get `Busy`.
const MAILBOX_CAPACITY: usize = 4096;

pub(super) struct Part<S: Simulation> {
    listings: FxHashMap<CellPos, Listing<S>>,
    /// Every cell whose mailbox holds a message, and some whose mailbox has been emptied since.
    with_mail: FxHashSet<CellPos>,
}

struct Listing<S: Simulation> {
    link: CellLink<S::Message>,
    /// It is `None` once the cell has loaded.
    loading: Option<Urgency>,
    owner: Option<Arc<Berth<S>>>,
    is_knocked: bool,
    /// The inboxes that have been sent to since the last answer. Their capacity bounds this.
    inboxes: Vec<InboxId>,
}

/// What a new ticket asks of the game.
pub(crate) enum Wanted {
    Load,
    Hasten,
}

impl<S: Simulation> RegionTable<S> {
    pub(crate) fn cells(&self) -> usize {
        self.directory.lock_each().map(|part| part.listings.len()).sum()
    }

    pub(crate) fn add_ticket(&self, cell: CellPos, urgency: Urgency) -> Option<Wanted> {
        let mut part = self.directory.lock(&cell);
        if let Some(listing) = part.listings.get_mut(&cell) {
            listing.link.tickets.fetch_add(1, Ordering::Relaxed);
            *listing.loading.as_mut().filter(|so_far| urgency > **so_far)? = urgency;
            return Some(Wanted::Hasten);
        }
        self.unsettled.fetch_add(1, Ordering::AcqRel);
        let listing = Listing {
            link: CellLink {
                mailbox: Arc::new(Mailbox::new(MAILBOX_CAPACITY)),
                tickets: Arc::new(AtomicUsize::new(1)),
            },
            loading: Some(urgency),
            owner: None,
            is_knocked: false,
            inboxes: Vec::new(),
        };
        part.listings.insert(cell, listing);
        Some(Wanted::Load)
    }

    pub(crate) fn remove_ticket(&self, cell: CellPos) {
        self.directory.lock(&cell).listing(cell).link.tickets.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn reserve(
        &self,
        cell: CellPos,
        must_be_loaded: bool,
    ) -> Result<Slot<S::Message>, SendError> {
        let part = self.directory.lock(&cell);
        let listing = part.listings.get(&cell).filter(|it| it.loading.is_none() || !must_be_loaded);
        let mailbox = &listing.ok_or(SendError::NotLoaded)?.link.mailbox;
        mailbox.reserve().map_err(|_| SendError::Busy)
    }

    pub(crate) fn deliver(&self, cell: CellPos, slot: Slot<S::Message>, mut message: S::Message) {
        let mut part = self.directory.lock(&cell);
        // Its sender may not have answered a survey that its receiver has.
        for survey in self.open_surveys.load().iter().filter_map(Weak::upgrade) {
            survey.message(cell, &mut message);
        }
        slot.fill(message);
        part.with_mail.insert(cell);
        self.knock_at(cell, part.listing(cell));
    }

    /// Has the owner of `cell` look at it soon. A cell with no owner is looked at when it gets one.
    pub(crate) fn knock(&self, cell: CellPos, inbox: Option<InboxId>) {
        if let Some(listing) = self.directory.lock(&cell).listings.get_mut(&cell) {
            listing.inboxes.extend(inbox);
            self.knock_at(cell, listing);
        }
    }

    /// For the cell's owner, before it looks. The result is `None` if it has answered already.
    pub(crate) fn answer_knock(&self, cell: CellPos) -> Option<Vec<InboxId>> {
        let mut part = self.directory.lock(&cell);
        let listing = part.listing(cell);
        std::mem::take(&mut listing.is_knocked).then(|| std::mem::take(&mut listing.inboxes))
    }

    pub(crate) fn for_each_message(&self, mut visit: impl FnMut(CellPos, &mut S::Message)) {
        for mut part in self.directory.lock_each() {
            let Part { listings, with_mail } = &mut *part;
            with_mail.retain(|&cell| {
                let mailbox = &listings[&cell].link.mailbox;
                mailbox.for_each(|message| visit(cell, message));
                !mailbox.is_empty()
            });
        }
    }

    pub(super) fn mark_loaded(&self, cell: CellPos) -> CellLink<S::Message> {
        let mut part = self.directory.lock(&cell);
        let listing = part.listing(cell);
        listing.loading = None;
        listing.link.clone()
    }

    /// Call once the cell is in the region, or in its news.
    pub(super) fn set_owner(&self, cell: CellPos, owner: &Arc<Berth<S>>) {
        let mut part = self.directory.lock(&cell);
        let listing = part.listing(cell);
        listing.owner = Some(owner.clone());
        if listing.is_knocked {
            self.tell_of_knock(cell, owner);
        }
    }

    /// Strikes a cell off, unless it has been wanted since its owner last looked.
    pub(super) fn try_unlist(&self, cell: CellPos) -> bool {
        let mut part = self.directory.lock(&cell);
        let Listing { link, is_knocked, .. } = &*part.listing(cell);
        let is_wanted = *is_knocked || link.tickets.load(Ordering::Relaxed) > 0;
        if is_wanted || !link.mailbox.close_if_idle() {
            return false;
        }
        part.listings.remove(&cell);
        part.with_mail.remove(&cell);
        true
    }

    fn knock_at(&self, cell: CellPos, listing: &mut Listing<S>) {
        if !std::mem::replace(&mut listing.is_knocked, true)
            && let Some(owner) = &listing.owner
        {
            self.tell_of_knock(cell, owner);
        }
    }

    fn tell_of_knock(&self, cell: CellPos, owner: &Arc<Berth<S>>) {
        let mut state = owner.state.lock();
        if !state.is_closed {
            state.news.knocked.push(cell);
            self.wake(owner, &mut state);
        }
    }
}

impl<S: Simulation> Part<S> {
    fn listing(&mut self, cell: CellPos) -> &mut Listing<S> {
        self.listings.get_mut(&cell).expect("a cell in use is listed")
    }
}

impl<S: Simulation> Default for Part<S> {
    fn default() -> Self {
        Self { listings: FxHashMap::default(), with_mail: FxHashSet::default() }
    }
}
