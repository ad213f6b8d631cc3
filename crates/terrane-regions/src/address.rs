//! Reaching an entity wherever it is.
//!
//! An addressed entity carries one [`Inbox`] through every move, so one sender's messages stay in
//! order. A sender queues its message, then reads the entity's cell and knocks there; a mover
//! writes the new cell, then looks for mail. So at least one of them knocks at the new cell.

use terrane_sync::shim::{Arc, Mutex};
use terrane_sync::{Mailbox, Refused};

use crate::{CellPos, Engine, Mailer, Simulation};

/// The game's own number for an entity, by which the entity's owner finds it.
pub type InboxId = u128;

/// The entity's end. Dropping it drops the waiting messages and refuses later ones.
pub struct Inbox<T>(Arc<Shared<T>>);

/// The senders' end.
pub struct Address<T>(Arc<Shared<T>>);

struct Shared<T> {
    id: InboxId,
    mailbox: Mailbox<T>,
    /// `None` once the entity is gone for good.
    cell: Mutex<Option<CellPos>>,
}

const CAPACITY: usize = 1024;

impl<T> Inbox<T> {
    /// An inbox for an entity in `cell`.
    pub fn new(id: InboxId, cell: CellPos) -> Self {
        Self(Arc::new(Shared { id, mailbox: Mailbox::new(CAPACITY), cell: Mutex::new(Some(cell)) }))
    }

    /// A way to send to this inbox.
    pub fn address(&self) -> Address<T> {
        Address(self.0.clone())
    }

    /// Notes the cell that the entity has just been put in.
    pub fn moved_to<S: Simulation>(&self, engine: &Engine<S>, cell: CellPos) {
        *self.0.cell.lock() = Some(cell);
        if self.waiting() > 0 {
            engine.table().knock(cell, Some(self.0.id));
        }
    }

    /// Queues a message that is read once the entity has been put in a cell, or hands it back.
    pub fn take_along(&self, message: T) -> Result<(), (Refused, T)> {
        self.0.mailbox.send(message)
    }

    /// Notes that the entity is gone for good.
    pub fn retire(&self) {
        *self.0.cell.lock() = None;
    }

    /// Whether no address and no message is left, so that the entity can do without this inbox.
    pub fn is_forgotten(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some_and(|shared| shared.mailbox.is_empty())
    }

    /// The oldest message.
    pub fn pop(&self) -> Option<T> {
        self.0.mailbox.pop()
    }

    /// How many messages wait.
    pub fn waiting(&self) -> usize {
        self.0.mailbox.len()
    }
}

impl<T> Drop for Inbox<T> {
    fn drop(&mut self) {
        self.0.mailbox.close();
    }
}

impl<T> Address<T> {
    /// Queues a message and wakes the entity's owner, or hands the message back.
    pub fn send<S: Simulation>(&self, mailer: &Mailer<S>, message: T) -> Result<(), (Refused, T)> {
        self.0.mailbox.send(message)?;
        let cell = *self.0.cell.lock();
        if let Some(cell) = cell {
            mailer.0.knock(cell, Some(self.0.id));
        }
        Ok(())
    }

    /// The cell that the entity was last put in. It is exact only for that cell's owner.
    pub fn cell(&self) -> Option<CellPos> {
        *self.0.cell.lock()
    }

    /// Whether the entity is gone for good, and not just unloaded.
    pub fn is_retired(&self) -> bool {
        self.0.cell.lock().is_none()
    }
}

impl<T> Clone for Address<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
