//! Waking a scheduler thread. A wait never times out here, so a lost ring is a deadlock.
#![cfg(loom)]

use std::sync::Arc;
use std::time::Duration;

use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use loom::thread;
use loom_tests::model;
use terrane_regions::Doorbell;

#[test]
fn a_sleeper_sees_all_work_that_was_rung_for() {
    model(|| {
        let (bell, work) = (Doorbell::new(), Arc::new(AtomicUsize::new(0)));
        let ringers = [(); 2].map(|()| {
            let (bell, work) = (bell.clone(), work.clone());
            thread::spawn(move || {
                // Relaxed, so that only the bell orders it.
                work.fetch_add(1, Relaxed);
                bell.ring();
            })
        });
        while work.load(Relaxed) < ringers.len() {
            bell.wait(Duration::MAX);
        }
        ringers.into_iter().for_each(|ringer| ringer.join().unwrap());
    });
}
