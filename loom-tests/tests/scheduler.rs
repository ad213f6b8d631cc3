//! The scheduler: workers' sleep and wake-up, stealing, and permits. No wait times out here, so a lost
//! wake-up or a lost permit is a deadlock.
#![cfg(loom)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "loom checks each access")]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use loom::cell::UnsafeCell;
use loom::thread::{self, JoinHandle};
use loom_tests::model;
use terrane_regions::scheduler::{Claim, Permit, Queued, Runner, Scheduler, Usage};
use terrane_regions::{Clock, ManualClock, TICK};

type Work = dyn FnOnce(&Runner<Turn>) + Send;

struct Turn(Box<Work>);

impl Queued for Turn {}

/// The standard mutexes here only record; loom does not take them for ordering.
struct Rig {
    scheduler: Arc<Scheduler<Turn>>,
    clock: Arc<ManualClock>,
    threads: Mutex<Vec<JoinHandle<()>>>,
    /// The engine halts when this is 0.
    turns_left: Mutex<usize>,
    /// Two turns that touch it with no ordering between them are a data race to loom.
    core: UnsafeCell<Vec<&'static str>>,
}

unsafe impl Sync for Rig {}
unsafe impl Send for Rig {}

#[test]
fn a_worker_that_is_falling_asleep_misses_no_turn() {
    model(|| {
        let rig = Rig::new(1, 2);
        rig.start(Permit::first(0));
        rig.add_now(0, |_, _| ());
        let turn = rig.turn(|_, _| ());
        rig.scheduler.add_later(0, Duration::ZERO, Claim::at(Duration::ZERO), turn);
        rig.finish();
    });
}

#[test]
fn a_turn_runs_once_whether_or_not_it_is_stolen() {
    model(|| {
        let rig = Rig::new(2, 2);
        rig.add_now(0, |_, _| ());
        rig.start(Permit::first(0));
        rig.start(Permit::first(1));
        rig.add_now(0, |_, _| ());
        rig.scheduler.wake_a_sleeper();
        rig.finish();
    });
}

#[test]
fn a_turn_that_gives_way_gets_the_permit_back_and_never_runs_beside_the_other() {
    model(|| {
        let rig = Rig::new(1, 2);
        rig.add_now(0, |rig, runner| {
            rig.work("greedy");
            rig.add_now(0, |rig, _| rig.work("modest"));
            rig.clock.advance(TICK);
            assert!(runner.end_step());
            runner.pause_between_steps();
            rig.work("greedy again");
        });
        rig.start(Permit::first(0));
        rig.finish();
        let order = rig.core.with(|core| unsafe { (*core).clone() });
        assert_eq!(order, ["greedy", "modest", "greedy again"]);
    });
}

#[test]
fn a_turn_whose_permit_is_voided_as_it_ends_leaves_one_thread_serving() {
    model(|| {
        let rig = Rig::new(1, 3);
        rig.add_now(0, |rig, _| {
            rig.clock.advance(2 * TICK);
            let overseer = rig.clone();
            let overseer = thread::spawn(move || overseer.scheduler.oversee());
            rig.threads.lock().unwrap().push(overseer);
            rig.add_now(0, |rig, _| rig.work("second"));
            rig.add_now(0, |rig, _| rig.work("third"));
        });
        rig.start(Permit::first(0));
        rig.finish();
    });
}

#[test]
fn a_halt_releases_a_turn_that_is_pausing() {
    model(|| {
        let rig = Rig::new(1, 1);
        rig.add_now(0, |rig, runner| {
            let halter = rig.clone();
            let halter = thread::spawn(move || halter.scheduler.halt());
            rig.threads.lock().unwrap().push(halter);
            runner.pause_between_steps();
        });
        rig.start(Permit::first(0));
        rig.finish();
    });
}

impl Rig {
    fn new(workers: usize, turns: usize) -> Arc<Self> {
        let clock = Arc::new(ManualClock::default());
        let rig = Arc::new(Self {
            scheduler: Scheduler::new(workers, clock.clone()),
            clock,
            threads: Mutex::default(),
            turns_left: Mutex::new(turns),
            core: UnsafeCell::new(Vec::new()),
        });
        let own = rig.clone();
        rig.scheduler.allow_threads(Arc::new(move |permit| {
            own.start(permit);
            Ok(())
        }));
        rig
    }

    fn start(self: &Arc<Self>, permit: Permit) {
        let runner = Runner::new(self.scheduler.clone(), permit);
        let thread = thread::spawn(move || {
            while let Some((Turn(run), now)) = runner.next() {
                runner.begin_turn(Usage::default(), now);
                run(&runner);
            }
        });
        self.threads.lock().unwrap().push(thread);
    }

    fn turn(self: &Arc<Self>, run: fn(&Arc<Self>, &Runner<Turn>)) -> Turn {
        let rig = self.clone();
        Turn(Box::new(move |runner| {
            run(&rig, runner);
            let mut left = rig.turns_left.lock().unwrap();
            *left -= 1;
            let is_last = *left == 0;
            drop(left);
            if is_last {
                rig.scheduler.halt();
            }
        }))
    }

    fn add_now(self: &Arc<Self>, home: usize, run: fn(&Arc<Self>, &Runner<Turn>)) {
        let now = self.clock.now();
        self.scheduler.add_now(home, now, Claim::at(now), self.turn(run));
    }

    fn work(&self, name: &'static str) {
        self.core.with_mut(|core| unsafe { (*core).push(name) });
    }

    fn finish(&self) {
        let next = || self.threads.lock().unwrap().pop();
        while let Some(thread) = next() {
            thread.join().unwrap();
        }
        assert_eq!(*self.turns_left.lock().unwrap(), 0);
    }
}
