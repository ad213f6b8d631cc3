//! Runs `async` tasks on the global tick, and lets them wait.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures::channel::oneshot;
use futures::future::{Either, LocalBoxFuture, select};
use futures::stream::{FuturesUnordered, StreamExt};
use terrane_regions::{TimerId, TimerWheel};

use super::context::Global;

#[derive(Default)]
pub(super) struct Executor(FuturesUnordered<LocalBoxFuture<'static, ()>>);

/// The part that running tasks can reach.
pub(super) struct Spawner {
    unstarted: RefCell<Vec<LocalBoxFuture<'static, ()>>>,
    sleepers: RefCell<TimerWheel<oneshot::Sender<()>>>,
    signal: Arc<Signal>,
}

struct Signal {
    raised: AtomicBool,
    thread: Waker,
}

struct CancelOnDrop<'a>(&'a Spawner, TimerId);

impl Global {
    /// Starts a task on the global tick.
    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.0.spawner.unstarted.borrow_mut().push(Box::pin(task));
        self.0.spawner.signal.wake_by_ref();
    }

    /// Ends the current step, so that ticks, saves and other tasks get their turn.
    pub async fn breathe(&self) {
        let mut has_yielded = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    /// How many beats have passed since the start.
    pub(super) fn beat(&self) -> u64 {
        self.0.spawner.sleepers.borrow().now()
    }

    /// Waits for this many beats, at least one. A beat is 50 ms whatever the tick rate, and a frozen
    /// game has them too.
    pub async fn sleep(&self, beats: u64) {
        let (ring, rung) = oneshot::channel();
        let spawner = &self.0.spawner;
        let _timer = CancelOnDrop(spawner, spawner.sleepers.borrow_mut().insert(beats, ring));
        let _ = rung.await;
    }

    /// The result of `work`, unless `beats` pass first.
    pub(super) async fn within<T>(&self, beats: u64, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(work), pin!(self.sleep(beats))).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        }
    }
}

impl Executor {
    /// Polls tasks that have been woken, and says whether there were any.
    pub(super) fn step(&mut self, spawner: &Spawner) -> bool {
        if !spawner.signal.raised.swap(false, Ordering::AcqRel) {
            return false;
        }
        self.0.extend(spawner.unstarted.take());
        let waker = Waker::from(spawner.signal.clone());
        if self.0.poll_next_unpin(&mut Context::from_waker(&waker)) == Poll::Ready(Some(())) {
            waker.wake();
        }
        true
    }
}

impl Spawner {
    pub(super) fn new(thread: Waker) -> Self {
        let signal = Arc::new(Signal { raised: AtomicBool::new(false), thread });
        Self { unstarted: RefCell::default(), sleepers: RefCell::default(), signal }
    }

    pub(super) fn tick(&self) {
        let mut sleepers = self.sleepers.borrow_mut();
        sleepers.advance();
        while let Some(sleeper) = sleepers.pop_due() {
            let _ = sleeper.send(());
        }
    }

    pub(super) fn drop_unstarted(&self) {
        drop(self.unstarted.take());
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        if !self.raised.swap(true, Ordering::AcqRel) {
            self.thread.wake_by_ref();
        }
    }
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.sleepers.borrow_mut().cancel(self.1);
    }
}
