//! A plugin's CPU time, which each VM counts in a cache line of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

/// The sum over all VMs of one version of a plugin.
#[derive(Default)]
pub(super) struct CpuTime(Arc<Mutex<Counters>>);

/// One VM's part. It stays in the sum when the VM is dropped.
pub(super) struct CpuCounter {
    nanos: Arc<Nanos>,
    all: Arc<Mutex<Counters>>,
}

#[derive(Default)]
struct Counters {
    live: Vec<Arc<Nanos>>,
    dropped_nanos: u64,
}

/// Processors fetch cache lines of 64 bytes in pairs.
#[derive(Default)]
#[repr(align(128))]
struct Nanos(AtomicU64);

impl CpuTime {
    pub(super) fn new_counter(&self) -> CpuCounter {
        let nanos = Arc::new(Nanos::default());
        self.0.lock().live.push(nanos.clone());
        CpuCounter { nanos, all: self.0.clone() }
    }

    pub(super) fn total(&self) -> Duration {
        let counters = self.0.lock();
        let live: u64 = counters.live.iter().map(|nanos| nanos.0.load(Ordering::Relaxed)).sum();
        Duration::from_nanos(counters.dropped_nanos + live)
    }
}

impl CpuCounter {
    #[inline]
    pub(super) fn add(&self, spent: Duration) {
        self.nanos.0.fetch_add(spent.as_nanos() as u64, Ordering::Relaxed);
    }
}

impl Drop for CpuCounter {
    fn drop(&mut self) {
        let mut counters = self.all.lock();
        counters.live.retain(|nanos| !Arc::ptr_eq(nanos, &self.nanos));
        counters.dropped_nanos += self.nanos.0.load(Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_has_the_time_of_live_and_dropped_counters_of_every_thread() {
        let (time, millisecond) = (CpuTime::default(), Duration::from_millis(1));
        let live = time.new_counter();
        live.add(millisecond);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let counter = time.new_counter();
                    (0..100).for_each(|_| counter.add(millisecond));
                });
            }
        });
        assert_eq!(time.total(), 401 * millisecond);
        assert_eq!(time.0.lock().live.len(), 1);
    }
}
