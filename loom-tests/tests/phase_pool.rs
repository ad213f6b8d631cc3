//! Sharing a parallel phase's items with helpers.
#![cfg(loom)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "loom checks each access")]

use std::sync::Arc;
use std::time::Duration;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicUsize, Ordering};
use loom::thread;
use loom_tests::model;
use terrane_regions::share_out;
use terrane_sync::{Gate, Pace, Patience, Who};

#[test]
fn each_item_is_done_once_before_the_phase_ends_however_late_helpers_start() {
    model(|| {
        let (mut items, mut helpers) = ([0, 0, 0].map(UnsafeCell::new), Vec::new());
        let work = |item: &mut UnsafeCell<u8>| item.with_mut(|count| unsafe { *count += 1 });
        share_out(&mut items, work, 2, |helper| helpers.push(thread::spawn(|| helper.help())));
        assert_eq!(items.each_ref().map(|item| item.with(|count| unsafe { *count })), [1, 1, 1]);
        helpers.into_iter().for_each(|helper| helper.join().unwrap());
    });
}

/// A helper that took a pass for its write would wait for the cut, which waits for the region.
#[test]
fn a_cut_sees_all_of_a_phase_though_helpers_write_under_permits() {
    model(|| {
        let shared = Arc::new((Gate::new(), AtomicUsize::new(0)));
        let (gate, writes) = &*shared;
        let pass = gate.enter(Who::Region(1), Pace::Healthy);
        let for_cut = shared.clone();
        let mut threads = vec![thread::spawn(move || {
            let (gate, writes) = &*for_cut;
            let patience = Patience { shut: Duration::MAX, total: Duration::MAX };
            gate.cut(patience, |_| assert_eq!(writes.load(Ordering::Relaxed), 2)).unwrap();
        })];
        let write = |(): &mut ()| {
            let _permit = gate.permit();
            writes.fetch_add(1, Ordering::Relaxed);
        };
        share_out(&mut [(), ()], write, 1, |helper| threads.push(thread::spawn(|| helper.help())));
        drop(pass);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}
