//! Sharing a parallel phase's items with helpers.
#![cfg(loom)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "loom checks each access")]

use loom::cell::UnsafeCell;
use loom::thread;
use loom_tests::model;
use terrane_regions::share_out;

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
