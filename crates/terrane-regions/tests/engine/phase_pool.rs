//! Parallel phases on a real pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::thread;

use terrane_regions::PhasePool;

#[test]
fn every_item_is_worked_on_exactly_once() {
    let phase_pool = PhasePool::new("helper", 3, || ()).unwrap();
    for size in 0..200 {
        let mut items = vec![0; size];
        phase_pool.for_each(&mut items, |item| *item += 1);
        assert_eq!(items, vec![1; size]);
    }
}

#[test]
fn a_phase_finishes_while_another_regions_phase_holds_every_helper() {
    let phase_pool = PhasePool::new("helper", 1, || ()).unwrap();
    let (all_held, released) = (Barrier::new(3), Barrier::new(3));
    thread::scope(|scope| {
        scope.spawn(|| {
            phase_pool.for_each(&mut [(), ()], |()| _ = (all_held.wait(), released.wait()))
        });
        all_held.wait();
        let mut items = [1, 2, 3];
        phase_pool.for_each(&mut items, |item| *item *= 2);
        released.wait();
        assert_eq!(items, [2, 4, 6]);
    });
}

#[test]
fn a_helpers_panic_resumes_on_the_tick_thread() {
    let (phase_pool, both_in) = (PhasePool::new("helper", 1, || ()).unwrap(), Barrier::new(2));
    let phase = || {
        phase_pool.for_each(&mut [(), ()], |()| {
            both_in.wait();
            assert_ne!(thread::current().name(), Some("helper-1"), "on purpose");
        });
    };
    assert!(catch_unwind(AssertUnwindSafe(phase)).is_err());
}
