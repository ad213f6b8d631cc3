//! Letting only so many of the global tick's tasks do something at once, first come, first served.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures::channel::oneshot;

pub(super) struct Slots {
    free: Cell<usize>,
    waiting: RefCell<VecDeque<oneshot::Sender<Slot>>>,
}

/// Dropping it lets the next in.
pub(super) struct Slot(Option<Rc<Slots>>);

impl Slots {
    pub(super) fn new(count: usize) -> Rc<Self> {
        Rc::new(Self { free: Cell::new(count), waiting: RefCell::default() })
    }

    pub(super) async fn take(self: &Rc<Self>) -> Slot {
        if let Some(fewer) = self.free.get().checked_sub(1) {
            self.free.set(fewer);
            return Slot(Some(self.clone()));
        }
        let (give, given) = oneshot::channel();
        self.waiting.borrow_mut().push_back(give);
        given.await.expect("the slots outlive those who wait")
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(slots) = self.0.take() else { return };
        loop {
            let Some(next) = slots.waiting.borrow_mut().pop_front() else { break };
            match next.send(Self(Some(slots.clone()))) {
                Ok(()) => return,
                Err(mut refused) => refused.0 = None,
            }
        }
        slots.free.set(slots.free.get() + 1);
    }
}
