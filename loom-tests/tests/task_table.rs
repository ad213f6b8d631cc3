//! The task table: cancelling and replacing against a run, and adding against a cut.
#![cfg(loom)]

use std::sync::Arc;
use std::time::Duration;

use loom::sync::atomic::{AtomicU32, Ordering};
use loom::thread::{self, JoinHandle};
use loom_tests::model;
use terrane_regions::{Due, Job, JobId, Outcome, TaskTable};
use terrane_sync::{Gate, Pace, Patience, Who};

/// All have the same key.
struct Chore;

#[test]
fn a_job_is_cancelled_or_runs_and_never_both() {
    model(|| {
        let (tasks, id) = due(1);
        let runners = [(); 2].map(|()| run(&tasks, id));
        let shared = tasks.clone();
        let is_cancelled = thread::spawn(move || shared.cancel(&())).join().unwrap();
        let runs: u64 = runners.into_iter().map(|it| u64::from(it.join().unwrap())).sum();
        let tally = tasks.tally(&());
        assert_eq!(runs + u64::from(is_cancelled), 1);
        assert_eq!((tally.ran, tally.cancelled, tally.pending), (runs, 1 - runs, 0));
    });
}

#[test]
fn a_repeating_job_that_is_replaced_in_mid_run_does_not_come_back() {
    model(|| {
        let (tasks, id) = due(u64::MAX);
        let runner = run(&tasks, id);
        let new = tasks.add(Chore, Some(5), 1);
        runner.join().unwrap();
        assert!(tasks.get(id).is_none());
        assert_eq!(tasks.remaining(&()), Some(5));
        tasks.freeze();
        assert_eq!(saved(&tasks), [new]);
    });
}

#[test]
fn a_cut_finds_a_coin_in_the_purse_or_in_its_job() {
    model(|| {
        let (tasks, gate) = (Arc::new(TaskTable::new(0, 0, Vec::new())), Arc::new(Gate::new()));
        let purse = Arc::new(AtomicU32::new(1));
        let region = thread::spawn({
            let (tasks, gate, purse) = (tasks.clone(), gate.clone(), purse.clone());
            move || {
                let mut pass = gate.enter(Who::Region(0), Pace::Healthy);
                purse.fetch_sub(1, Ordering::Relaxed);
                let id = tasks.add(Chore, Some(0), 1);
                pass.safepoint();
                tasks.claim(id).unwrap();
                purse.fetch_add(1, Ordering::Relaxed);
                tasks.finish(id, Outcome::Ran);
            }
        });
        let mut coins = 0;
        let instant = |_| {
            coins = purse.load(Ordering::Relaxed) as usize;
            tasks.freeze();
        };
        gate.cut(Patience { shut: Duration::MAX, total: Duration::MAX }, instant).unwrap();
        assert_eq!(coins + saved(&tasks).len(), 1);
        region.join().unwrap();
    });
}

fn due(runs: u64) -> (Arc<TaskTable<Chore>>, JobId) {
    let tasks = TaskTable::new(0, 0, Vec::new());
    let id = tasks.add(Chore, Some(0), runs);
    (Arc::new(tasks), id)
}

/// Says whether it ran.
fn run(tasks: &Arc<TaskTable<Chore>>, id: JobId) -> JoinHandle<bool> {
    let tasks = tasks.clone();
    thread::spawn(move || tasks.claim(id).map(|_| tasks.finish(id, Outcome::Ran)).is_some())
}

fn saved(tasks: &TaskTable<Chore>) -> Vec<JobId> {
    tasks.take_frozen().filter_map(|(id, now)| now.map(|_| id)).collect()
}

impl Job for Chore {
    type Owner = ();
    type Key = ();
    type Subject = ();

    fn owner(&self) -> &() {
        &()
    }

    fn key(&self) -> Option<()> {
        Some(())
    }

    fn subject(&self) -> Option<()> {
        None
    }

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
