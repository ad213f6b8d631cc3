//! The real engine, with loom's threads as its workers: hand-over, merge, split, unloading, moving
//! an entity, and saves, surveys and sprints against those.
#![cfg(loom)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "loom checks each access")]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, Ordering};
use loom::thread;
use loom_tests::model;
use terrane_regions::{
    Bounds, Cell, CellPos, Engine, EngineSettings, GlobalLoop, GlobalTick, Inbox, InboxId, Journal,
    Load, ManualClock, RegionContext, Simulation, Survey, TICK, Tick, Tickets,
};
use terrane_sync::{Epoch, Gate, Patience};

/// The engine's own, which are short under loom.
const SWEEP_INTERVAL_BEATS: u64 = 1;
const SWEEPS_BEFORE_UNLOAD: u64 = 4;
const SPLIT_INTERVAL_BEATS: u64 = 6;

/// The standard mutexes here only record results; loom does not take them for ordering.
#[derive(Default)]
struct Game {
    saved_tokens: Mutex<u32>,
    letters_read: Mutex<u32>,
    /// The cell of each play.
    plays: Mutex<Vec<i32>>,
}

/// Two threads in one cell without an ordering between them is a data race to loom.
struct Field {
    tokens: UnsafeCell<u32>,
    inbox: Option<Inbox<()>>,
}

enum Message {
    Token,
    PassTokenTo(CellPos),
    Keep(Inbox<()>),
    PassInboxTo(CellPos),
    /// Loads this cell in mid-turn.
    Bridge(CellPos),
    Answer(Arc<AtomicBool>),
}

struct Count(Arc<Mutex<u32>>);

/// A global tick that asks cell 0 a question each time that it plays.
struct Asker {
    engine: Arc<Engine<Game>>,
    answer: Arc<AtomicBool>,
    is_waiting: bool,
}

struct World {
    engine: Arc<Engine<Game>>,
    clock: Arc<ManualClock>,
}

#[test]
fn a_region_handed_between_workers_is_never_on_two_and_misses_no_wake_up() {
    model(|| {
        let (world, _held) = World::with(&[0]);
        world.clock.advance(TICK);
        let workers = [0, 1].map(|index| world.worker(index));
        world.send(0, Message::Token);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        // The clock stands still, so only the wake-up can get the message handled.
        world.settle();
        assert_eq!(world.census_after_a_tick(), [(1, 1)]);
    });
}

#[test]
fn mail_for_an_addressed_entity_wakes_its_owner() {
    model(|| {
        let (world, _held) = World::with(&[0]);
        let inbox = Inbox::new(0, at(0));
        let address = inbox.address();
        world.send(0, Message::Keep(inbox));
        let worker = world.worker(0);
        assert!(address.send(world.engine.mailer(), ()).is_ok());
        worker.join().unwrap();
        world.settle();
        assert_eq!(*world.engine.simulation().letters_read.lock().unwrap(), 1);
    });
}

#[test]
fn mail_that_races_an_entitys_move_to_another_region_is_read_there() {
    model(|| {
        let (world, _held) = World::with(&[0, 9]);
        let inbox = Inbox::new(0, at(0));
        let address = inbox.address();
        world.send(0, Message::Keep(inbox));
        world.settle();
        world.send(0, Message::PassInboxTo(at(9)));
        let engine = world.engine.clone();
        let mover = thread::spawn(move || while (0..3).any(|worker| engine.run_turn(worker)) {});
        assert!(address.send(world.engine.mailer(), ()).is_ok());
        mover.join().unwrap();
        world.settle();
        assert_eq!(*world.engine.simulation().letters_read.lock().unwrap(), 1);
    });
}

#[test]
fn a_message_that_races_a_split_is_handled_by_the_new_region() {
    model(|| {
        let (world, _held) = World::about_to_split();
        let worker = world.worker(0);
        world.send(0, Message::Token);
        world.send(4, Message::Token);
        worker.join().unwrap();
        assert_eq!(world.census_after_a_tick(), [(1, 1), (1, 1)]);
    });
}

#[test]
fn a_save_that_races_a_split_captures_both_parts_once() {
    model(|| {
        let (world, _held) = World::about_to_split();
        world.send(0, Message::Token);
        world.send(4, Message::Token);
        let worker = world.worker(0);
        assert_eq!(world.save(worker), 2);
        assert_eq!(world.engine.regions().len(), 2);
    });
}

#[test]
fn regions_bridged_in_mid_tick_merge_with_every_cell_and_message() {
    model(|| {
        let (world, _held) = World::with(&[-2, 2]);
        world.send(-2, Message::Token);
        world.send(2, Message::Token);
        world.clock.advance(TICK);
        let workers = [0, 1].map(|index| world.worker(index));
        world.send(0, Message::Token);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        assert_eq!(world.census_after_a_tick(), [(3, 3)]);
    });
}

#[test]
fn a_message_that_races_an_unload_is_handled() {
    model(|| {
        let (world, held) = World::with(&[0]);
        drop(held);
        world.tick_until(SWEEPS_BEFORE_UNLOAD * SWEEP_INTERVAL_BEATS - 1);
        world.clock.advance(TICK);
        let worker = world.worker(0);
        world.send(0, Message::Token);
        worker.join().unwrap();
        assert_eq!(world.census_after_a_tick(), [(1, 1)]);
    });
}

#[test]
fn a_save_holds_an_entity_in_transit_exactly_once() {
    model(|| {
        let (world, _held) = World::about_to_pass_a_token(9);
        let worker = world.worker(0);
        assert_eq!(world.save(worker), 1);
    });
}

#[test]
fn a_save_that_races_a_merge_captures_both_regions_once() {
    model(|| {
        let (world, _held) = World::about_to_pass_a_token(4);
        let engine = world.engine.clone();
        let bridge = thread::spawn(move || {
            engine.load_and_send(at(2), Message::PassTokenTo(at(0))).unwrap();
            while engine.run_turn(0) {}
        });
        assert_eq!(world.save(bridge), 1);
    });
}

#[test]
fn a_region_that_merges_into_a_running_turn_is_captured_once_whenever_the_cut_falls() {
    model(|| {
        let (world, _held) = World::with(&[0, 4]);
        world.send(4, Message::Token);
        world.settle();
        world.send(0, Message::Bridge(at(2)));
        let worker = world.worker(0);
        assert_eq!(world.save(worker), 1);
        assert_eq!(world.census_after_a_tick(), [(3, 1)]);
    });
}

#[test]
fn a_survey_does_not_miss_an_entity_in_transit() {
    model(|| {
        let (world, _held) = World::about_to_pass_a_token(9);
        let (workers, seen) = ([0, 1].map(|index| world.worker(index)), Arc::default());
        world.engine.survey(Arc::new(Count(Arc::clone(&seen))));
        while world.engine.run_turn(2) {}
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        world.settle();
        assert!(Arc::strong_count(&seen) == 1 && *seen.lock().unwrap() >= 1);
    });
}

#[test]
fn a_sprint_starts_no_round_until_the_last_one_is_played_and_answered() {
    model(|| {
        let (world, _held) = World::with(&[0]);
        let mut global = world.sprint(2);
        global.run_due();
        let worker = world.worker(0);
        global.run_due();
        worker.join().unwrap();
        assert_eq!(world.plays_to_the_end(global), [0, 0]);
    });
}

#[test]
fn regions_that_merge_in_a_round_play_it_once_each() {
    model(|| {
        let (world, _held) = World::with(&[0, 4]);
        let mut global = world.sprint(1);
        global.run_due();
        let worker = world.worker(0);
        let _bridge = Tickets::new(&world.engine, [at(2)]);
        worker.join().unwrap();
        let mut plays = world.plays_to_the_end(global);
        plays.retain(|&x| x != 2);
        assert_eq!(plays, [0, 4]);
        assert_eq!(world.engine.regions().len(), 1);
    });
}

fn at(x: i32) -> CellPos {
    CellPos { world: 0, x, z: 0 }
}

impl World {
    fn with(cells: &[i32]) -> (Self, Tickets<Game>) {
        let (clock, gate) = (Arc::new(ManualClock::default()), Arc::new(Gate::new()));
        let settings = EngineSettings { workers: 3, helpers: 0, clock: clock.clone(), gate };
        let world = Self { engine: Engine::new(Game::default(), settings).unwrap(), clock };
        let held = Tickets::new(&world.engine, cells.iter().copied().map(at));
        world.settle();
        (world, held)
    }

    fn about_to_pass_a_token(to: i32) -> (Self, Tickets<Game>) {
        let (world, held) = Self::with(&[0, to]);
        world.send(0, Message::Token);
        world.settle();
        world.send(0, Message::PassTokenTo(at(to)));
        (world, held)
    }

    /// The next turn of worker 0 parts the cells 0 and 4.
    fn about_to_split() -> (Self, Tickets<Game>) {
        let (world, bridged) = Self::with(&[0, 2, 4]);
        let held = Tickets::new(&world.engine, [at(0), at(4)]);
        drop(bridged);
        world.tick_until(SPLIT_INTERVAL_BEATS - 1);
        assert_eq!(world.engine.regions().len(), 1);
        world.clock.advance(TICK);
        (world, held)
    }

    fn send(&self, x: i32, message: Message) {
        self.engine.load_and_send(at(x), message).unwrap();
    }

    fn worker(&self, index: usize) -> thread::JoinHandle<()> {
        let engine = self.engine.clone();
        thread::spawn(move || while engine.run_turn(index) {})
    }

    fn settle(&self) {
        while (0..3).any(|worker| self.engine.run_turn(worker)) {}
    }

    fn sprint(&self, rounds: u32) -> GlobalLoop<Game, Asker> {
        self.engine.simulation().plays.lock().unwrap().clear();
        self.engine.change_tempo(|tempo| tempo.sprint_left = Some(rounds));
        // The change has woken every region, and no round begins before they have had their turns.
        self.settle();
        let asker =
            Asker { engine: self.engine.clone(), answer: Arc::default(), is_waiting: false };
        GlobalLoop::new(self.engine.clone(), asker)
    }

    fn plays_to_the_end(&self, mut global: GlobalLoop<Game, Asker>) -> Vec<i32> {
        while self.engine.tempo().sprint_left.is_some() {
            self.settle();
            assert!(global.run_due(), "the sprint is stuck");
        }
        let mut plays = self.engine.simulation().plays.lock().unwrap().clone();
        plays.sort_unstable();
        plays
    }

    fn tick_until(&self, ticks: u64) {
        while self.engine.regions()[0].rate.ticks < ticks {
            self.clock.advance(TICK);
            self.settle();
        }
    }

    /// The cells and tokens of each region, once only wake-ups have had the chance to deliver mail.
    fn census_after_a_tick(&self) -> Vec<(usize, u32)> {
        self.settle();
        let in_transit = Arc::default();
        self.engine.survey(Arc::new(Count(Arc::clone(&in_transit))));
        assert_eq!(*in_transit.lock().unwrap(), 0, "a wake-up was lost");
        self.clock.advance(TICK);
        self.settle();
        self.engine.regions().into_iter().map(|region| region.census).collect()
    }

    fn save(&self, racing: thread::JoinHandle<()>) -> u32 {
        let cut = self.engine.cut(Patience { shut: Duration::MAX, total: Duration::MAX }).unwrap();
        racing.join().unwrap();
        self.settle();
        assert!(cut.is_captured());
        *self.engine.simulation().saved_tokens.lock().unwrap()
    }
}

impl Field {
    fn tokens<R>(&self, access: impl FnOnce(&mut u32) -> R) -> R {
        self.tokens.with_mut(|tokens| access(unsafe { &mut *tokens }))
    }
}

impl Simulation for Game {
    type Cell = Field;
    type Message = Message;
    type Census = (usize, u32);
    type Journal = Self;

    fn journal(&self) -> &Self {
        self
    }

    fn load(&self, load: Load<Self>) {
        load.finish(Field { tokens: UnsafeCell::new(0), inbox: None });
    }

    fn tick(&self, region: &mut RegionContext<'_, Self>, tick: Tick) -> (usize, u32) {
        let (_, cells) = region.cells();
        let played = cells.iter().filter(|_| tick.plays).map(|cell| cell.pos().x);
        self.plays.lock().unwrap().extend(played);
        (cells.len(), cells.iter().map(|cell| cell.state.tokens(|count| *count)).sum())
    }

    fn handle(&self, region: &mut RegionContext<'_, Self>, cell: CellPos, message: Message) {
        let engine = region.engine();
        let field = &mut region.cell(cell).unwrap().state;
        match message {
            Message::Token => field.tokens(|count| *count += 1),
            Message::PassTokenTo(to) => {
                let reservation = engine.reserve(to).unwrap();
                if field.tokens(std::mem::take) == 1 {
                    reservation.send(Message::Token);
                }
            }
            Message::Answer(answer) => _ = answer.swap(true, Ordering::AcqRel),
            Message::Keep(inbox) => field.inbox.insert(inbox).moved_to(engine, cell),
            Message::PassInboxTo(to) => {
                engine.reserve(to).unwrap().send(Message::Keep(field.inbox.take().unwrap()))
            }
            Message::Bridge(at) => drop(Tickets::new(engine, [at])),
        }
    }

    fn knock(&self, region: &mut RegionContext<'_, Self>, cell: CellPos, inboxes: &[InboxId]) {
        if inboxes.is_empty() {
            return;
        }
        let letter = region.cell(cell).unwrap().state.inbox.as_ref().and_then(Inbox::pop);
        *self.letters_read.lock().unwrap() += u32::from(letter.is_some());
    }

    fn capture_cell(&self, cell: &mut Cell<Self>, _: Epoch, heap: &mut u32) {
        *heap += cell.state.tokens(|count| *count);
    }

    fn capture_message(&self, _: CellPos, message: &mut Message, _: Epoch, heap: &mut u32) {
        *heap += u32::from(matches!(message, Message::Token));
    }
}

impl GlobalTick<Game> for Asker {
    fn tick(&mut self, tick: Tick) {
        if tick.plays {
            assert!(!std::mem::replace(&mut self.is_waiting, true), "an answer is unread");
            self.engine.load_and_send(at(0), Message::Answer(self.answer.clone())).unwrap();
        }
    }

    fn step(&mut self) -> bool {
        let is_answered = self.answer.swap(false, Ordering::AcqRel);
        self.is_waiting &= !is_answered;
        is_answered
    }

    fn capture(&mut self, _: &mut u32) {}
}

impl Journal for Game {
    type Heap = u32;

    fn capture(&self, fill: impl FnOnce(&mut u32)) {
        let mut heap = 0;
        fill(&mut heap);
        *self.saved_tokens.lock().unwrap() += heap;
    }

    fn depart(&self, _: Epoch, fill: impl FnOnce(&mut u32)) {
        fill(&mut 0);
    }
}

impl Survey<Game> for Count {
    fn concerns(&self, _: Bounds) -> bool {
        true
    }

    fn cell(&self, cell: &mut Cell<Game>) {
        let tokens = cell.state.tokens(|count| *count);
        *self.0.lock().unwrap() += tokens;
    }

    fn message(&self, _: CellPos, message: &mut Message) {
        *self.0.lock().unwrap() += u32::from(matches!(message, Message::Token));
    }
}
