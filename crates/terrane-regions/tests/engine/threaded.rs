//! The whole engine on its real threads and clock. Nothing here asserts on speed: a test blocks one
//! region for good and waits for the others to make progress.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use terrane_regions::scheduler::give_way;
use terrane_regions::{
    CellPos, Engine, Lane, RegionReport, SendError, SystemClock, Threads, Tickets,
};
use terrane_sync::{Patience, Who};

use crate::toy::{
    self, CROWDED, Context, RollCall, Toy, at, each_tick, ferry, field, task, token, wait_until,
};

const PATIENT: Patience =
    Patience { shut: Duration::from_millis(10), total: Duration::from_secs(60) };

fn start(workers: usize, cells: &[CellPos]) -> (Arc<Engine<Toy>>, impl Sized + use<>) {
    let engine = toy::engine(workers, Arc::new(SystemClock::default()));
    let threads = Threads::start(&engine, |crash| panic!("{crash:?}")).unwrap();
    let tickets = Tickets::new(&engine, cells.iter().copied());
    wait_until("all tick", || cells.iter().all(|&cell| region_of(&engine, cell).is_some()));
    (engine, (threads, tickets))
}

fn region_of(engine: &Engine<Toy>, cell: CellPos) -> Option<RegionReport<Vec<CellPos>>> {
    engine.regions().into_iter().find(|region| region.census.contains(&cell))
}

fn wait_for_more_ticks(engine: &Engine<Toy>, cell: CellPos) {
    let ticks = || region_of(engine, cell).unwrap().rate.ticks;
    let before = ticks();
    wait_until("the region ticks on", || ticks() >= before + 3);
}

/// Blocks the region of `cell` in the middle of a step, until the result is dropped.
fn hang(engine: &Arc<Engine<Toy>>, cell: CellPos) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    engine.load_and_send(cell, task(move |_, _| _ = released.recv())).unwrap();
    let (hung, is_hung) = (region_of(engine, cell).unwrap().id, Lane::Slow);
    wait_until("it is slow", || region_of(engine, cell).unwrap().lane == is_hung(hung));
    release
}

fn saved_ids(engine: &Engine<Toy>) -> Vec<u32> {
    assert!(engine.cut(PATIENT).unwrap().wait());
    engine.simulation().take_save()
}

fn put_tokens(engine: &Arc<Engine<Toy>>, cell: CellPos, count: u32) {
    let (done, wait) = mpsc::channel();
    let put = task(move |region, cell| {
        field(region, cell).tokens.extend((0..count).map(token));
        done.send(()).unwrap();
    });
    engine.load_and_send(cell, put).unwrap();
    wait.recv().unwrap();
}

#[test]
fn two_regions_on_two_workers_each_get_a_thread() {
    let (engine, _running) = start(2, &[at(0, 0), at(9, 0)]);
    wait_until(
        "they are on different workers",
        || matches!(engine.regions()[..], [ref a, ref b] if a.lane != b.lane),
    );
}

#[test]
fn hung_regions_that_outnumber_the_workers_stop_only_themselves_and_recover() {
    let cells = [0, 10, 20, 30].map(|x| at(x, 0));
    let (engine, _running) = start(1, &cells);
    let hung: Vec<_> = cells[1..].iter().map(|&cell| hang(&engine, cell)).collect();
    wait_for_more_ticks(&engine, cells[0]);

    let impatient = Patience { total: Duration::from_millis(300), ..PATIENT };
    let stalled = engine.cut(impatient).err().expect("a save cannot cut through a step");
    assert!(stalled.culprits.contains(&Who::Region(region_of(&engine, cells[1]).unwrap().id.0)));

    drop(hung);
    wait_until("all recover", || engine.regions().iter().all(|r| r.lane == Lane::Worker(0)));
    assert!(engine.cut(PATIENT).unwrap().wait());
}

/// Keeps the region of `cell` in one tick until the flag is set. It calls `pause` all the time.
fn spin(engine: &Arc<Engine<Toy>>, cell: CellPos, pause: fn(&mut Context<'_>)) -> Arc<Spinner> {
    let spinner = Arc::new(Spinner::default());
    let own = spinner.clone();
    each_tick(engine, cell, move |region, _| {
        while !own.is_released.load(Relaxed) {
            own.rounds.fetch_add(1, Relaxed);
            pause(region);
        }
    });
    spinner
}

#[derive(Default)]
struct Spinner {
    rounds: AtomicU64,
    is_released: AtomicBool,
}

fn wait_for_each_to_run_again(spinners: &[Arc<Spinner>]) {
    for spinner in spinners.iter().cycle().take(3 * spinners.len()) {
        let before = spinner.rounds.load(Relaxed);
        wait_until("it runs again", || spinner.rounds.load(Relaxed) > before);
    }
}

#[test]
fn ticks_that_never_end_take_turns_at_safepoints_and_hold_up_neither_others_nor_saves() {
    let cells = [0, 10, 20, 30, 40].map(|x| at(x, 0));
    let (engine, _running) = start(1, &cells);
    put_tokens(&engine, cells[1], 10);
    let spinners =
        Vec::from_iter(cells[1..].iter().map(|&it| spin(&engine, it, |it| it.safepoint())));
    wait_for_each_to_run_again(&spinners);
    wait_for_more_ticks(&engine, cells[0]);
    assert_eq!(saved_ids(&engine), Vec::from_iter(0..10));
    for spinner in spinners {
        spinner.is_released.store(true, Relaxed);
    }
}

#[test]
fn steps_that_never_end_take_turns_where_they_give_way() {
    let cells = [0, 10, 20].map(|x| at(x, 0));
    let (engine, _running) = start(1, &cells);
    let spinners =
        Vec::from_iter(cells[1..].iter().map(|&it| spin(&engine, it, |_| _ = give_way())));
    wait_for_each_to_run_again(&spinners);
    wait_for_more_ticks(&engine, cells[0]);
    for spinner in spinners {
        spinner.is_released.store(true, Relaxed);
    }
    assert!(engine.cut(PATIENT).unwrap().wait());
}

/// By its claim alone, the long step would get a slice every few seconds.
#[test]
fn a_save_hastens_a_step_that_has_given_way_to_a_crowd() {
    let (engine, _running) = start(1, &[CROWDED, at(10, 0)]);
    let crowd = spin(&engine, CROWDED, |it| it.safepoint());
    let (begun, has_begun) = mpsc::channel();
    let long_step = task(move |_, _| {
        begun.send(()).unwrap();
        for _ in 0..50 {
            std::thread::sleep(Duration::from_millis(5));
            give_way();
        }
    });
    engine.load_and_send(at(10, 0), long_step).unwrap();
    has_begun.recv().unwrap();
    assert!(engine.cut(PATIENT).unwrap().wait());
    crowd.is_released.store(true, Relaxed);
}

#[test]
fn a_region_that_approaches_one_in_mid_tick_keeps_ticking_and_merges_afterwards() {
    let (engine, _running) = start(2, &[at(-2, 0), at(2, 0)]);
    let hung = hang(&engine, at(2, 0));
    let _bridge = Tickets::new(&engine, [at(0, 0)]);
    wait_for_more_ticks(&engine, at(-2, 0));
    assert!(region_of(&engine, at(0, 0)).is_none(), "the contested cell has no owner yet");
    drop(hung);
    wait_until("they merge", || region_of(&engine, at(0, 0)).is_some_and(|r| r.census.len() == 3));
}

#[test]
fn a_thousand_entities_ferried_to_and_fro_exist_once_in_every_save_and_survey() {
    for workers in [1, 2, 32] {
        ferry_to_and_fro(workers);
    }
}

fn ferry_to_and_fro(workers: usize) {
    let ports = [at(0, 0), at(10, 0), at(20, 0)];
    let (engine, _running) = start(workers, &ports);
    put_tokens(&engine, ports[0], 1000);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        each_tick(&engine, ports[from], move |region, here| {
            while ferry(region, here, ports[to]) == Ok(true) {
                region.safepoint();
            }
        });
    }
    while region_of(&engine, ports[0]).unwrap().rate.ticks < 20 {
        assert_eq!(saved_ids(&engine), (0..1000).collect::<Vec<_>>());
        let seen = Arc::new(Mutex::new(Vec::new()));
        engine.survey(Arc::new(RollCall(seen.clone())));
        while Arc::strong_count(&seen) > 1 {
            std::thread::yield_now();
        }
        assert_eq!(BTreeSet::from_iter(seen.lock().iter()).len(), 1000);
    }
}

#[test]
fn a_fast_region_cannot_flood_a_slow_one_and_loses_nothing_trying() {
    let [fast, slow, bystander] = [0, 10, 20].map(|x| at(x, 0));
    let (engine, _running) = start(2, &[fast, slow, bystander]);
    let hung = hang(&engine, slow);
    put_tokens(&engine, fast, 20_000);
    let (refused, drained) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let flags = (refused.clone(), drained.clone());
    each_tick(&engine, fast, move |region, here| {
        let last = std::iter::repeat_with(|| ferry(region, here, slow)).find(|r| *r != Ok(true));
        let flag = if last == Some(Err(SendError::Busy)) { &flags.0 } else { &flags.1 };
        flag.store(true, Relaxed);
    });
    wait_until("the sender is told to wait", || refused.load(Relaxed));
    wait_for_more_ticks(&engine, bystander);
    assert!(!drained.load(Relaxed), "the mailbox is bounded");
    drop(hung);
    wait_until("all have crossed", || drained.load(Relaxed));
    assert_eq!(saved_ids(&engine), (0..20_000).collect::<Vec<_>>());
}

#[test]
fn a_panic_in_a_tick_is_reported_and_nothing_is_saved_after_it() {
    let engine = toy::engine(1, Arc::new(SystemClock::default()));
    let (report, crashes) = mpsc::channel();
    let _threads = Threads::start(&engine, move |crash| report.send(crash).unwrap()).unwrap();
    each_tick(&engine, at(0, 0), |_, _| panic!("on purpose"));
    let crash = crashes.recv().unwrap();
    assert_eq!((&*crash.thread, &*crash.message), ("tick-1", "on purpose"));
    assert!(!engine.cut(PATIENT).unwrap().wait());
}
