//! The save coordinator on real threads, with a game whose cells each hold one number.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use terrane_regions::{
    Cell, CellPos, Clock, Engine, EngineSettings, Load, ManualClock, RegionContext, Simulation,
    SystemClock, Threads, Tick, Tickets,
};
use terrane_store::sim::{Fault, SimDisk};
use terrane_store::{Heap, Options, Record, Registry, SaveError, SaveReport, Saves, Store};
use terrane_sync::{Epoch, Gate, Patience, Who};

/// Two regions, which a cell at `BRIDGE` joins.
const WEST: i32 = 0;
const BRIDGE: i32 = 2;
const EAST: i32 = 4;
const OFTEN: Option<Duration> = Some(Duration::from_millis(1));

#[test]
fn a_request_made_during_a_save_is_answered_by_the_next() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.set(WEST, 1);
    let ((entered, is_writing), (resume, paused)) = (flume::unbounded(), flume::bounded::<()>(0));
    rig.disk.observe(move || _ = (entered.send(()), paused.recv()));
    let mut first = pin!(rig.saves.save());
    assert!(poll(&mut first).is_pending());
    is_writing.recv().unwrap();

    rig.set(WEST, 2);
    let (mut second, mut third) = (pin!(rig.saves.save()), pin!(rig.saves.save()));
    assert!(poll(&mut second).is_pending() && poll(&mut third).is_pending());
    drop(resume);
    let saves = [finish(first), finish(second), finish(third)].map(|it| it.unwrap().stats.save);
    assert_eq!(saves, [1, 2, 2]);
    assert_eq!(rig.after_a_crash(WEST), Some(2));
}

#[test]
fn a_hung_region_is_named_while_others_go_on_and_saving_resumes_after_it() {
    let rig = Rig::start(SystemClock::default(), None);
    let (hung, release) = rig.occupy(WEST, |_| ());
    let mut save = pin!(rig.saves.save());
    assert!(poll(&mut save).is_pending());
    rig.set(EAST, 1);
    let Err(SaveError::Stalled(stalled)) = finish(save) else { panic!("the save should stall") };
    assert!(stalled.culprits.contains(&hung), "{stalled}");
    assert!(matches!(rig.saves.status().failure, Some(SaveError::Stalled(_))));

    drop(release);
    rig.save().unwrap();
    assert_eq!(rig.after_a_crash(EAST), Some(1));
    assert!(rig.saves.status().failure.is_none());
}

#[test]
fn a_step_that_holds_up_autosaves_is_told_to_end_and_the_save_goes_through() {
    let rig = Rig::start(SystemClock::default(), OFTEN);
    let failures_by_then = rig.hang_until_overdue(WEST);
    rig.set(EAST, 1);
    assert!(failures_by_then.recv().unwrap() > 0, "the first stalled save stops nobody");
    until(|| rig.after_a_crash(EAST) == Some(1) && rig.saves.status().failure.is_none());
    assert!(!rig.saves.overdue().is_raised());
}

#[test]
fn the_last_save_tells_a_step_to_end_at_once_and_gives_up_on_one_that_does_not() {
    let rig = Rig::start(SystemClock::default(), None);
    let failures_by_then = rig.hang_until_overdue(WEST);
    rig.set(EAST, 1);
    finish(rig.saves.save_last()).unwrap();
    assert_eq!((failures_by_then.recv(), rig.after_a_crash(EAST)), (Ok(0), Some(1)));

    let _deaf = rig.occupy(WEST, |_| ());
    assert!(matches!(finish(rig.saves.save_last()), Err(SaveError::Stalled(_))));
    assert!(!rig.saves.overdue().is_raised());
}

#[test]
fn a_slow_region_with_safepoints_does_not_stop_saves() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.set(WEST, 1);
    let _endless_turn = rig.occupy(WEST, |region| region.safepoint());
    for number in 1..=3 {
        rig.set(EAST, number);
        rig.save().unwrap();
        assert_eq!([WEST, EAST].map(|x| rig.after_a_crash(x)), [Some(1), Some(number)]);
    }
}

#[test]
fn a_region_that_merged_into_an_endless_turn_is_saved_all_the_same() {
    // With time standing still, a region at rest never minds joining one in mid-turn.
    let rig = Rig::start(ManualClock::default(), None);
    rig.set(EAST, 1);
    let _endless_turn = rig.occupy(WEST, |region| region.safepoint());
    let _bridge = Tickets::new(&rig.engine, [at(BRIDGE)]);
    until(|| rig.engine.regions().len() == 1);
    rig.save().unwrap();
    assert_eq!(rig.after_a_crash(EAST), Some(1));
}

#[test]
fn a_region_that_has_not_captured_does_not_merge_into_an_endless_turn() {
    let engine = new_engine(&SimDisk::default(), ManualClock::default());
    let _cells = Tickets::new(&engine, [WEST, EAST].map(at));
    while engine.run_turn(0) | engine.run_turn(1) {}
    let (steps, stepped) = flume::bounded(1);
    send(&engine, WEST, move |region| {
        while !steps.is_disconnected() {
            region.safepoint();
            let _ = steps.try_send(());
        }
    });
    thread::scope(|scope| {
        let stepped = stepped;
        scope.spawn(|| engine.run_turn(0));
        stepped.recv().unwrap();
        let cut = engine.cut(Patience::default()).unwrap();
        // One may have been waiting and one under way; the third began after the cut.
        assert_eq!(stepped.iter().take(3).count(), 3);
        let _bridge = Tickets::new(&engine, [at(BRIDGE)]);
        while engine.run_turn(1) {}
        assert!(cut.is_captured());
        assert_eq!(engine.regions().len(), 1);
    });
}

#[test]
fn a_full_disk_loses_nothing_and_autosave_resumes() {
    let rig = Rig::start(SystemClock::default(), OFTEN);
    rig.disk.set_fault(Fault::From(0));
    rig.set(WEST, 1);
    assert!(matches!(rig.save(), Err(SaveError::Store(_))));
    rig.set(EAST, 2);
    assert!(matches!(rig.save(), Err(SaveError::Store(_))));
    assert_eq!(rig.after_a_crash(WEST), None);

    rig.disk.set_fault(Fault::None);
    until(|| rig.saves.status().failure.is_none());
    assert_eq!([WEST, EAST].map(|x| rig.after_a_crash(x)), [Some(1), Some(2)]);
}

#[test]
fn switching_off_stops_autosave_but_not_a_requested_save() {
    let rig = Rig::start(SystemClock::default(), OFTEN);
    assert!(finish(rig.saves.switch(false)).unwrap());
    let files = rig.disk.files();
    rig.set(WEST, 1);
    // Each tick is fifty intervals.
    let ticks = || rig.engine.regions()[0].rate.ticks;
    let before = ticks();
    until(|| ticks() > before + 2);
    assert!(!finish(rig.saves.switch(false)).unwrap());
    assert_eq!(rig.disk.files(), files);

    rig.save().unwrap();
    assert_eq!(rig.after_a_crash(WEST), Some(1));
    rig.set(WEST, 2);
    assert!(finish(rig.saves.switch(true)).unwrap());
    until(|| rig.after_a_crash(WEST) == Some(2));
}

#[test]
fn every_save_after_a_halt_is_refused() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.set(WEST, 1);
    let _turn_that_outlasts_it = rig.occupy(WEST, |region| region.safepoint());
    rig.engine.halt();
    for _ in 0..3 {
        assert!(matches!(rig.save(), Err(SaveError::Stopped)));
    }
    assert_eq!(rig.after_a_crash(WEST), None);
    assert!(!rig.coordinator.is_finished(), "the coordinator panicked");
}

#[test]
fn a_request_that_is_waiting_when_the_coordinator_goes_is_refused() {
    let (saves, coordinator) = Saves::new();
    let mut save = pin!(saves.save());
    assert!(poll(&mut save).is_pending());
    drop(coordinator);
    assert!(matches!(poll(&mut save), Poll::Ready(Err(SaveError::Stopped))));
}

#[test]
fn settling_shows_changes_to_loads_and_is_no_save_even_with_saving_off_and_a_failing_disk() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.save().unwrap();
    finish(rig.saves.switch(false)).unwrap();
    rig.disk.set_fault(Fault::From(0));
    let (files, durable) = (rig.disk.files(), rig.saves.durable_epoch());
    for number in 1..=3 {
        rig.set(WEST, number);
        finish(rig.saves.settle()).unwrap();
        assert_eq!(rig.load(WEST), Some(number));
    }
    let status = rig.saves.status();
    assert_eq!((status.successes, status.failures), (1, 0));
    assert_eq!((rig.disk.files(), rig.saves.durable_epoch()), (files, durable));

    rig.disk.set_fault(Fault::None);
    rig.save().unwrap();
    assert_eq!(rig.after_a_crash(WEST), Some(3));
}

#[test]
fn requests_to_settle_that_wait_together_share_one_later_cut() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.set(WEST, 1);
    let ((entered, is_writing), (resume, paused)) = (flume::unbounded(), flume::bounded::<()>(0));
    rig.disk.observe(move || _ = (entered.send(()), paused.recv()));
    let mut save = pin!(rig.saves.save());
    assert!(poll(&mut save).is_pending());
    is_writing.recv().unwrap();

    rig.set(WEST, 2);
    let (mut first, mut second) = (pin!(rig.saves.settle()), pin!(rig.saves.settle()));
    assert!(poll(&mut first).is_pending() && poll(&mut second).is_pending());
    drop(resume);
    finish(first).unwrap();
    finish(second).unwrap();
    assert_eq!(rig.load(WEST), Some(2));
    assert_eq!(rig.save().unwrap().epoch.0, finish(save).unwrap().epoch.0 + 2);
}

#[test]
fn a_stream_of_requests_to_settle_does_not_hold_off_autosave() {
    let rig = Rig::start(SystemClock::default(), Some(Duration::from_millis(20)));
    let successes = rig.saves.status().successes;
    let started = Instant::now();
    while rig.saves.status().successes < successes + 3 {
        assert!(started.elapsed() < Duration::from_secs(30), "waited in vain");
        // One poll queues the request, so the coordinator always finds one waiting.
        let _ = poll(&mut pin!(rig.saves.settle()));
        thread::yield_now();
    }
}

#[test]
fn settling_after_a_halt_is_refused() {
    let rig = Rig::start(SystemClock::default(), None);
    rig.set(WEST, 1);
    let _turn_that_outlasts_it = rig.occupy(WEST, |region| region.safepoint());
    rig.engine.halt();
    assert!(matches!(finish(rig.saves.settle()), Err(SaveError::Stopped)));
}

#[test]
fn a_caller_can_take_the_requests_to_settle_and_leaves_the_others_waiting() {
    let (saves, coordinator) = Saves::new();
    assert!(coordinator.take_settle_requests().is_none());
    let (mut first, mut second) = (pin!(saves.settle()), pin!(saves.settle()));
    let mut switch = pin!(saves.switch(false));
    assert!(poll(&mut switch).is_pending() && poll(&mut first).is_pending());
    let taken = coordinator.take_settle_requests().unwrap();
    assert!(poll(&mut first).is_pending() && poll(&mut second).is_pending());
    taken.answer(Ok(()));
    assert!(matches!(poll(&mut first), Poll::Ready(Ok(()))));
    assert!(poll(&mut second).is_pending() && poll(&mut switch).is_pending());
    drop(coordinator.take_settle_requests());
    assert!(matches!(poll(&mut second), Poll::Ready(Err(SaveError::Stopped))));

    saves.end();
    coordinator.run(&new_engine(&SimDisk::default(), ManualClock::default()), None);
    assert!(finish(switch).unwrap());
}

struct Game(Store);

#[derive(Serialize, Deserialize)]
struct Number(u32);

type Step = Box<dyn FnOnce(&mut RegionContext<'_, Game>) + Send>;

struct Rig {
    engine: Arc<Engine<Game>>,
    disk: SimDisk,
    saves: Saves,
    coordinator: JoinHandle<()>,
    _cells: Tickets<Game>,
    _threads: Threads<Game>,
}

impl Record for Number {
    const NAME: &str = "test:number";
    const VERSION: u16 = 1;
}

impl Simulation for Game {
    /// The number, while it is unsaved.
    type Cell = Option<u32>;
    type Message = Step;
    type Census = ();
    type Journal = Store;

    fn journal(&self) -> &Store {
        &self.0
    }

    fn load(&self, load: Load<Self>) {
        load.finish(None);
    }

    fn tick(&self, _: &mut RegionContext<'_, Self>, _: Tick) {}

    fn handle(&self, region: &mut RegionContext<'_, Self>, _: CellPos, step: Step) {
        step(region);
    }

    fn capture_cell(&self, cell: &mut Cell<Self>, _: Epoch, heap: &mut Heap) {
        if let Some(number) = cell.state.take() {
            heap.put(&cell.pos().x.to_be_bytes(), &Number(number));
        }
    }

    fn capture_message(&self, _: CellPos, _: &mut Step, _: Epoch, _: &mut Heap) {}
}

impl Rig {
    fn start(clock: impl Clock, autosave: Option<Duration>) -> Self {
        let disk = SimDisk::default();
        let engine = new_engine(&disk, clock);
        let cells = Tickets::new(&engine, [WEST, EAST].map(at));
        let threads = Threads::start(&engine, |crash| panic!("{crash:?}")).unwrap();
        let ((saves, coordinator), own) = (Saves::new(), engine.clone());
        let coordinator = thread::spawn(move || coordinator.run(&own, autosave));
        Self { engine, disk, saves, coordinator, _cells: cells, _threads: threads }
    }

    fn set(&self, x: i32, number: u32) {
        let (done, wait) = flume::bounded(1);
        send(&self.engine, x, move |region| {
            region.cell(at(x)).unwrap().state = Some(number);
            done.send(()).unwrap();
        });
        finish(wait.recv_async()).unwrap();
    }

    /// Keeps a region in one turn, calling `meanwhile`, until the second result is dropped.
    fn occupy(
        &self,
        x: i32,
        meanwhile: fn(&mut RegionContext<'_, Game>),
    ) -> (Who, flume::Receiver<Who>) {
        let (entered, held) = flume::bounded(1);
        send(&self.engine, x, move |region| {
            entered.send(Who::Region(region.id().0)).unwrap();
            while !entered.is_disconnected() {
                meanwhile(region);
                thread::sleep(Duration::from_millis(20));
            }
        });
        (held.recv().unwrap(), held)
    }

    /// Keeps a region in one step, as a script would. The result then gives the failed saves so far.
    fn hang_until_overdue(&self, x: i32) -> flume::Receiver<u64> {
        let ((report, reports), saves) = (flume::unbounded(), self.saves.clone());
        send(&self.engine, x, move |_| {
            report.send(0).unwrap();
            while !saves.overdue().is_raised() {
                thread::sleep(Duration::from_millis(20));
            }
            report.send(saves.status().failures).unwrap();
        });
        reports.recv().unwrap();
        reports
    }

    fn save(&self) -> Result<SaveReport, SaveError> {
        finish(self.saves.save())
    }

    fn load(&self, x: i32) -> Option<u32> {
        let store = self.engine.simulation().journal();
        store.get::<Number>(&x.to_be_bytes()).unwrap().map(|number| number.0)
    }

    fn after_a_crash(&self, x: i32) -> Option<u32> {
        open(&self.disk.crash(0)).get::<Number>(&x.to_be_bytes()).unwrap().map(|number| number.0)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.saves.end();
    }
}

fn at(x: i32) -> CellPos {
    CellPos { world: 0, x, z: 0 }
}

fn open(disk: &SimDisk) -> Store {
    let mut registry = Registry::new();
    registry.register::<Number>();
    Store::open_on(Arc::new(disk.clone()), registry, Options::default()).unwrap()
}

fn new_engine(disk: &SimDisk, clock: impl Clock) -> Arc<Engine<Game>> {
    let (clock, gate) = (Arc::new(clock), Arc::new(Gate::new()));
    Engine::new(Game(open(disk)), EngineSettings { workers: 2, helpers: 0, clock, gate }).unwrap()
}

fn send(
    engine: &Engine<Game>,
    x: i32,
    step: impl FnOnce(&mut RegionContext<'_, Game>) + Send + 'static,
) {
    engine.reserve(at(x)).unwrap().send(Box::new(step));
}

fn poll<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

#[track_caller]
fn finish<T>(future: impl Future<Output = T>) -> T {
    let (mut future, mut outcome) = (pin!(future), None);
    until(|| poll(&mut future).map(|value| outcome = Some(value)).is_ready());
    outcome.unwrap()
}

#[track_caller]
fn until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(30), "waited in vain");
        thread::sleep(Duration::from_millis(1));
    }
}
