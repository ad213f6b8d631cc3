//! The task table: cancelling and replacing against a run, adding against a cut, and passing lists on.
#![cfg(loom)]

use std::sync::Arc;
use std::time::Duration;

use loom::sync::atomic::{AtomicU32, Ordering};
use loom::thread::{self, JoinHandle};
use loom_tests::model;
use terrane_regions::{Alert, CellPos, Due, Frozen, Job, JobId, Outcome, TaskQueue, TaskTable};
use terrane_sync::{Gate, Pace, Patience, Who};

/// All have the same target and key.
struct Chore;

const CELL: CellPos = CellPos { world: 0, x: 0, z: 0 };

#[test]
fn a_job_is_cancelled_or_runs_and_never_both() {
    model(|| {
        let tasks = due(1);
        let runners = [(); 2].map(|()| run(&tasks));
        let shared = tasks.clone();
        let is_cancelled = thread::spawn(move || shared.cancel((), &())).join().unwrap();
        let runs: u64 = runners.into_iter().map(|it| u64::from(it.join().unwrap())).sum();
        let tally = tasks.tally(&());
        assert_eq!(runs + u64::from(is_cancelled), 1);
        assert_eq!((tally.ran, tally.cancelled, tally.pending), (runs, 1 - runs, 0));
    });
}

#[test]
fn a_repeating_job_that_is_replaced_in_mid_run_does_not_come_back() {
    model(|| {
        let tasks = due(u64::MAX);
        let runner = run(&tasks);
        let (new, _) = tasks.add(Chore, Some(5), 1);
        runner.join().unwrap();
        assert_eq!(tasks.tally(&()).pending, 1);
        assert_eq!(tasks.remaining((), &()), Some(5));
        assert_eq!(saved(tasks.freeze()), [new]);
    });
}

#[test]
fn a_cut_finds_a_coin_in_the_purse_or_in_its_job() {
    model(|| {
        let (tasks, gate) = (Arc::new(TaskTable::new(0, 0, Vec::new())), Arc::new(Gate::new()));
        let purse = Arc::new(AtomicU32::new(1));
        let mut pass = gate.enter(Who::Region(0), Pace::Healthy);
        let saver = thread::spawn({
            let (tasks, gate, purse) = (tasks.clone(), gate.clone(), purse.clone());
            move || {
                let mut coins = 0;
                let mut frozen = None;
                let instant = |_| {
                    coins = purse.load(Ordering::Relaxed) as usize;
                    frozen = Some(tasks.freeze());
                };
                gate.cut(Patience { shut: Duration::MAX, total: Duration::MAX }, instant).unwrap();
                assert_eq!(coins + saved(frozen.unwrap()).len(), 1);
            }
        });
        purse.fetch_sub(1, Ordering::Relaxed);
        tasks.add(Chore, Some(0), 1);
        // Without the yield, loom never tries a cut between the two steps.
        pass.step_outside(thread::yield_now);
        let claim = tasks.claim(&tasks.pop_unheld().unwrap(), 0).unwrap();
        purse.fetch_add(1, Ordering::Relaxed);
        tasks.finish(claim, Outcome::Ran, 0);
        drop(pass);
        saver.join().unwrap();
    });
}

#[test]
fn a_job_that_is_added_as_its_cell_unloads_is_left_to_the_global_tick() {
    model(|| {
        let tasks = Arc::new(TaskTable::new(0, 0, Vec::new()));
        let queue = TaskQueue::new(CELL);
        let (_, Some(Alert::Offer(hold))) = tasks.add(Chore, Some(9), 1) else { unreachable!() };
        queue.push(hold);
        let unloading = thread::spawn(move || drop(queue));
        tasks.add(Chore, Some(0), 1);
        unloading.join().unwrap();
        assert!(tasks.claim(&tasks.pop_unheld().unwrap(), 0).is_some());
    });
}

#[test]
fn a_job_that_is_added_as_the_last_of_its_list_ends_is_not_lost_with_that_list() {
    model(|| {
        let tasks = due(1);
        let claim = tasks.claim(&tasks.pop_unheld().unwrap(), 0).unwrap();
        let shared = tasks.clone();
        let runner = thread::spawn(move || shared.finish(claim, Outcome::Ran, 0));
        let (id, _) = tasks.add(Chore, Some(0), 1);
        runner.join().unwrap();
        assert_eq!(tasks.claim(&tasks.take(()).unwrap(), 0).unwrap().id, id);
    });
}

#[test]
fn a_cell_that_loads_as_the_global_tick_gives_up_on_it_still_gets_its_job() {
    model(|| {
        let tasks = due(1);
        let shared = tasks.clone();
        let global = thread::spawn(move || {
            if let Some(hold) = shared.pop_unheld() {
                hold.await_target(0, |_| true);
            }
        });
        let queue = TaskQueue::new(CELL);
        queue.push(tasks.take(()).unwrap());
        global.join().unwrap();
        assert!(tasks.pop_unheld().is_none());
        assert!(tasks.claim(&queue.pop_due(0).unwrap(), 0).is_some());
    });
}

fn due(runs: u64) -> Arc<TaskTable<Chore>> {
    let tasks = TaskTable::new(0, 0, Vec::new());
    tasks.add(Chore, Some(0), runs);
    Arc::new(tasks)
}

/// Says whether it ran.
fn run(tasks: &Arc<TaskTable<Chore>>) -> JoinHandle<bool> {
    let tasks = tasks.clone();
    thread::spawn(move || {
        let claim = tasks.take(()).and_then(|hold| tasks.claim(&hold, 0));
        claim.map(|claim| tasks.finish(claim, Outcome::Ran, 0)).is_some()
    })
}

fn saved(frozen: Frozen<Chore>) -> Vec<JobId> {
    frozen.filter_map(|(id, now)| now.map(|_| id)).collect()
}

impl Job for Chore {
    type Owner = ();
    type Key = ();
    type Target = ();

    fn owner(&self) -> &() {
        &()
    }

    fn key(&self) -> Option<()> {
        Some(())
    }

    fn target(&self) {}

    fn is_durable(&self) -> bool {
        true
    }

    fn bytes(&self) -> usize {
        1
    }

    fn next_due(&self, tick: u64, _: i64) -> Due {
        Due::Tick(tick + 1)
    }
}
