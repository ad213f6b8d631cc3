//! How a scheduler thread sleeps and is woken.

use std::sync::Arc;
use std::task::Wake;
use std::time::Duration;

use terrane_sync::shim::{Condvar, Mutex};

/// A queue of at most one wake-up, for one sleeper. A ring just before the wait still ends it.
///
/// It is not a channel, since those spin and yield before they sleep, and a worker sleeps hundreds
/// of times a second.
pub struct Doorbell {
    is_ringing: Mutex<bool>,
    rung: Condvar,
}

impl Doorbell {
    /// A silent bell.
    pub fn new() -> Arc<Self> {
        Arc::new(Self { is_ringing: Mutex::new(false), rung: Condvar::new() })
    }

    /// Ends the wait that is under way, or else the next.
    pub fn ring(&self) {
        *self.is_ringing.lock() = true;
        self.rung.notify_one();
    }

    /// Sleeps until a ring, or for `at_most`. It may end early, so look for work and wait again.
    pub fn wait(&self, at_most: Duration) {
        let mut is_ringing = self.is_ringing.lock();
        if !*is_ringing {
            self.rung.wait_for(&mut is_ringing, at_most);
        }
        *is_ringing = false;
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        self.ring();
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn any_number_of_rings_ends_one_wait_and_the_next_times_out() {
        let (bell, patience) = (Doorbell::new(), Duration::from_millis(5));
        bell.ring();
        bell.ring();
        bell.wait(Duration::MAX);

        let started = Instant::now();
        bell.wait(patience);
        assert!(started.elapsed() >= patience);
    }
}
