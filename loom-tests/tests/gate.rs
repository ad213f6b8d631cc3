//! The save gate. The state is in loom's `UnsafeCell`s, so a cut that is not ordered against a step
//! fails as a data race even when the values happen to add up.
#![cfg(loom)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "loom checks each access")]

use std::sync::Arc;
use std::time::Duration;

use loom::cell::UnsafeCell;
use loom::thread;
use loom_tests::model;
use terrane_sync::{Epoch, Gate, Pace, Patience, Who};

const FOREVER: Duration = Duration::MAX;

struct World {
    gate: Gate,
    /// For each region, the epoch of each of its steps.
    steps: [UnsafeCell<Vec<Epoch>>; 2],
}

unsafe impl Sync for World {}

/// Returns whether the cut succeeded.
fn cut_against_two_regions(patience: Patience) -> bool {
    let steps = [(), ()].map(|()| UnsafeCell::new(Vec::new()));
    let world = Arc::new(World { gate: Gate::new(), steps });
    let regions = [(0, Pace::Healthy), (1, Pace::Slow)].map(|(index, pace)| {
        let world = world.clone();
        thread::spawn(move || {
            let mut pass = world.gate.enter(Who::Region(index as u64), pace);
            for _ in 0..2 {
                world.steps[index].with_mut(|steps| unsafe { (*steps).push(pass.epoch()) });
                pass.safepoint();
            }
        })
    });
    let read = |region: &UnsafeCell<Vec<Epoch>>| region.with(|steps| unsafe { (*steps).clone() });
    let mut saved = None;
    let outcome = world.gate.cut(patience, |_| saved = Some(world.steps.each_ref().map(read)));
    regions.into_iter().for_each(|region| region.join().unwrap());

    let mut in_first_epoch = world.steps.each_ref().map(read);
    in_first_epoch.iter_mut().for_each(|steps| steps.retain(|&epoch| epoch == Epoch(1)));
    match &outcome {
        Ok(_) => assert_eq!(saved, Some(in_first_epoch), "the save is exactly the first epoch"),
        Err(stalled) => {
            assert!(saved.is_none() && !stalled.culprits.is_empty());
            assert_eq!(in_first_epoch.map(|steps| steps.len()), [2, 2]);
        }
    }
    outcome.is_ok()
}

#[test]
fn a_cut_holds_exactly_the_steps_of_its_epoch() {
    model(|| assert!(cut_against_two_regions(Patience { shut: FOREVER, total: FOREVER })));
}

#[test]
fn a_gate_that_runs_out_of_time_parks_the_stragglers_and_still_cuts() {
    model(|| assert!(cut_against_two_regions(Patience { shut: Duration::ZERO, total: FOREVER })));
}

#[test]
fn a_cut_that_gives_up_changes_nothing_and_releases_everybody() {
    model(|| _ = cut_against_two_regions(Patience { shut: Duration::ZERO, total: Duration::ZERO }));
}

#[test]
fn a_lone_write_and_a_paused_turn_are_each_before_a_cut_or_after_it() {
    model(|| {
        let steps = [(), ()].map(|()| UnsafeCell::new(Vec::new()));
        let world = Arc::new(World { gate: Gate::new(), steps });
        let [writer, region] = [world.clone(), world.clone()];
        let writer = thread::spawn(move || {
            let permit = writer.gate.permit().unwrap();
            writer.steps[0].with_mut(|steps| unsafe { (*steps).push(permit.epoch()) });
        });
        let region = thread::spawn(move || {
            let mut pass = region.gate.enter(Who::Region(1), Pace::Healthy);
            region.steps[1].with_mut(|steps| unsafe { (*steps).push(pass.epoch()) });
            pass.step_outside(|| ());
            region.steps[1].with_mut(|steps| unsafe { (*steps).push(pass.epoch()) });
        });
        let read = |steps: &UnsafeCell<Vec<Epoch>>| steps.with(|steps| unsafe { (*steps).clone() });
        let mut saved = Vec::new();
        let patience = Patience { shut: FOREVER, total: FOREVER };
        world.gate.cut(patience, |_| saved = world.steps.each_ref().map(read).concat()).unwrap();
        writer.join().unwrap();
        region.join().unwrap();
        let mut all = world.steps.each_ref().map(read).concat();
        all.retain(|&epoch| epoch == Epoch(1));
        assert_eq!(saved, all);
    });
}
