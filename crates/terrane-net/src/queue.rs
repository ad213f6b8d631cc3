//! Lets players in at a steady rate, in the order in which they logged in.

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, RateLimiter};
use tokio::sync::{Mutex, Semaphore};

use crate::ending::Ending;
use crate::quota::quota;

/// The queue holds as many as the server does, and at least this many.
const MIN_ROOM: usize = 1024;

pub(crate) struct LoginQueue {
    room: Semaphore,
    /// The lock is fair, so those who wait for it are the queue.
    rate: Mutex<DefaultDirectRateLimiter>,
}

impl LoginQueue {
    pub(crate) fn new(per_second: u32, max_players: usize) -> Self {
        let room = Semaphore::new(max_players.clamp(MIN_ROOM, Semaphore::MAX_PERMITS));
        Self { room, rate: Mutex::new(RateLimiter::direct(quota(per_second, per_second))) }
    }

    /// Dropping the future gives up the place, and those behind move up. `weight` says for how many
    /// logins this one counts.
    pub(crate) async fn turn(&self, weight: impl FnOnce() -> usize) -> Result<(), Ending> {
        let full = |_| Ending::Refused("The queue to join is full; try again in a minute".into());
        let _place = self.room.try_acquire().map_err(full)?;
        let rate = self.rate.lock().await;
        for _ in 0..weight() {
            // The limiter's own `until_ready` would start a timer thread beside tokio's.
            while let Err(not_until) = rate.check() {
                tokio::time::sleep(not_until.wait_time_from(rate.clock().now())).await;
            }
        }
        Ok(())
    }
}
