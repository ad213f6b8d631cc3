//! A bounded queue in front of a writer, which a sender may skip while it is empty.
//!
//! The writer is a value. It rests here, or one thread has it: the one task that drains the queue, or
//! a sender that writes at once. So writes never overlap, and the lock is never held during one.
//!
//! **Invariant:** items are written in the order in which they were accepted. A sender gets the writer
//! only if nothing waits, and what it cannot write goes before all that has come since.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Poll, Waker};

use crate::shim::{Mutex, MutexGuard};

/// See the module's description.
pub struct Outlet<W, T> {
    max_weight: usize,
    state: Mutex<State<W, T>>,
}

/// The draining task's hold on the writer. Dropping it gives that back, and counts the items as written.
pub struct Turn<'a, W, T> {
    outlet: &'a Outlet<W, T>,
    writer: Option<W>,
    /// What was waiting.
    pub items: VecDeque<T>,
}

struct State<W, T> {
    writer: Option<W>,
    queue: VecDeque<T>,
    queued_weight: usize,
    /// Of the items of the [`Turn`] that is under way.
    taken_weight: usize,
    /// Once an item is refused all later ones are, so nothing follows a gap.
    is_refusing: bool,
    drainer: Option<Waker>,
}

impl<W, T> Outlet<W, T> {
    /// It refuses items once more than `max_weight` waits.
    pub fn new(writer: W, max_weight: usize) -> Self {
        let state = State {
            writer: Some(writer),
            queue: VecDeque::new(),
            queued_weight: 0,
            taken_weight: 0,
            is_refusing: false,
            drainer: None,
        };
        Self { max_weight, state: Mutex::new(state) }
    }

    /// Queues an item, and says whether it was accepted.
    pub fn push(&self, item: T, weight: usize) -> bool {
        let mut state = self.state.lock();
        state.is_refusing |= state.queued_weight + state.taken_weight > self.max_weight;
        if state.is_refusing {
            return false;
        }
        state.queued_weight += weight;
        state.queue.push_back(item);
        wake_drainer(state);
        true
    }

    /// The weight of the items that are queued or being written.
    pub fn waiting_weight(&self) -> usize {
        let state = self.state.lock();
        state.queued_weight + state.taken_weight
    }

    /// Runs `write` on this thread if nothing waits, and says whether it did. `write` returns what it
    /// has left for the draining task. It must not panic.
    pub fn write_now(&self, write: impl FnOnce(&mut W) -> Option<T>) -> bool {
        let mut state = self.state.lock();
        let is_free = state.queue.is_empty() && !state.is_refusing;
        let Some(mut writer) = state.writer.take_if(|_| is_free) else { return false };
        drop(state);
        let left = write(&mut writer);
        let mut state = self.state.lock();
        state.writer = Some(writer);
        left.into_iter().for_each(|item| state.queue.push_front(item));
        if state.is_refusing || !state.queue.is_empty() {
            wake_drainer(state);
        }
        true
    }

    /// Waits for items. Only one task drains.
    pub async fn next(&self) -> Turn<'_, W, T> {
        let (writer, items) = self.take(|state| !state.queue.is_empty()).await;
        Turn { outlet: self, writer: Some(writer), items }
    }

    /// For the draining task: takes the writer for good, with what was waiting.
    pub async fn close(&self) -> (W, VecDeque<T>) {
        self.state.lock().is_refusing = true;
        self.take(|_| true).await
    }

    async fn take(&self, is_due: impl Fn(&State<W, T>) -> bool) -> (W, VecDeque<T>) {
        poll_fn(|context| {
            let mut state = self.state.lock();
            let is_due = is_due(&state);
            let Some(writer) = state.writer.take_if(|_| is_due) else {
                state.drainer = Some(context.waker().clone());
                return Poll::Pending;
            };
            state.taken_weight = std::mem::take(&mut state.queued_weight);
            Poll::Ready((writer, std::mem::take(&mut state.queue)))
        })
        .await
    }
}

impl<W, T> Turn<'_, W, T> {
    /// The writer.
    pub fn writer(&mut self) -> &mut W {
        self.writer.as_mut().expect("it is here until the turn ends")
    }
}

impl<W, T> Drop for Turn<'_, W, T> {
    fn drop(&mut self) {
        let mut state = self.outlet.state.lock();
        (state.writer, state.taken_weight) = (self.writer.take(), 0);
    }
}

fn wake_drainer<W, T>(mut state: MutexGuard<'_, State<W, T>>) {
    let drainer = state.drainer.take();
    drop(state);
    drainer.into_iter().for_each(Waker::wake);
}
