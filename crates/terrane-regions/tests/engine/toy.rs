//! A game just big enough to lose or duplicate something if the engine lets it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use terrane_regions::{
    Bounds, Cell, CellPos, Clock, Engine, EngineSettings, Journal, Load, ManualClock,
    RegionContext, SendError, Simulation, Survey, TICK, Tick, TimerWheel,
};
use terrane_sync::{Epoch, Gate};

pub type Context<'a> = RegionContext<'a, Toy>;
type Task = Box<dyn FnOnce(&mut Context<'_>, CellPos) + Send>;
pub type Routine = Arc<dyn Fn(&mut Context<'_>, CellPos) + Send + Sync>;

/// Token ids by cell, or under `None` for those in transit.
type Records = BTreeMap<Option<CellPos>, Vec<u32>>;

#[derive(Default)]
pub struct Toy {
    captured: Mutex<Records>,
    departed: Mutex<Records>,
    /// Tokens whose own timer fired, with the token's age in ticks.
    pub rung: Mutex<Vec<(u32, u64)>>,
}

#[derive(Default)]
pub struct Field {
    pub tokens: Vec<Token>,
    pub ticks: u64,
    pub each_tick: Option<Routine>,
}

#[derive(Default)]
pub struct Token {
    pub id: u32,
    pub timers: TimerWheel<()>,
}

pub enum Message {
    Token(Token),
    Run(Task),
}

/// The region that has this cell weighs as much as a great many players.
pub const CROWDED: CellPos = CellPos { world: 0, x: -500, z: 0 };

pub fn at(x: i32, z: i32) -> CellPos {
    CellPos { world: 0, x, z }
}

pub fn token(id: u32) -> Token {
    Token { id, ..Token::default() }
}

pub fn task(run: impl FnOnce(&mut Context<'_>, CellPos) + Send + 'static) -> Message {
    Message::Run(Box::new(run))
}

pub fn field<'a>(region: &'a mut Context<'_>, cell: CellPos) -> &'a mut Field {
    &mut region.cell(cell).unwrap().state
}

pub fn engine(workers: usize, clock: Arc<dyn Clock>) -> Arc<Engine<Toy>> {
    let settings = EngineSettings { workers, helpers: 0, clock, gate: Arc::new(Gate::new()) };
    Engine::new(Toy::default(), settings).unwrap()
}

pub fn each_tick(
    engine: &Arc<Engine<Toy>>,
    cell: CellPos,
    routine: impl Fn(&mut Context<'_>, CellPos) + Send + Sync + 'static,
) {
    let install = task(|region, cell| field(region, cell).each_tick = Some(Arc::new(routine)));
    engine.load_and_send(cell, install).unwrap();
}

/// Moves one token, the way a game moves an entity. Returns whether there was one.
pub fn ferry(region: &mut Context<'_>, from: CellPos, to: CellPos) -> Result<bool, SendError> {
    let reservation = region.engine().reserve(to)?;
    let token = field(region, from).tokens.pop();
    Ok(token.map(|token| reservation.send(Message::Token(token))).is_some())
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// An engine on a manual clock, run by the test's thread.
pub struct Stepped {
    pub engine: Arc<Engine<Toy>>,
    pub clock: Arc<ManualClock>,
}

impl Stepped {
    pub fn new() -> Self {
        let clock = Arc::new(ManualClock::default());
        Self { engine: engine(1, clock.clone()), clock }
    }

    pub fn settle(&self) {
        while self.engine.run_turn(0) {}
    }

    pub fn ticks(&self, count: u32) {
        for _ in 0..count {
            self.settle();
            self.clock.advance(TICK);
        }
    }

    pub fn ask<R: Send + 'static>(
        &self,
        cell: CellPos,
        question: impl FnOnce(&mut Context<'_>, CellPos) -> R + Send + 'static,
    ) -> R {
        let (answer, wait) = std::sync::mpsc::channel();
        let message = task(move |region, cell| answer.send(question(region, cell)).unwrap());
        self.engine.load_and_send(cell, message).unwrap();
        self.settle();
        wait.try_recv().unwrap()
    }
}

/// Collects token ids. The survey is over when the test holds the only reference to the list.
pub struct RollCall(pub Arc<Mutex<Vec<u32>>>);

impl Survey<Toy> for RollCall {
    fn concerns(&self, _: Bounds) -> bool {
        true
    }

    fn cell(&self, cell: &mut Cell<Toy>) {
        self.0.lock().extend(cell.state.tokens.iter().map(|token| token.id));
    }

    fn message(&self, _: CellPos, message: &mut Message) {
        if let Message::Token(token) = message {
            self.0.lock().push(token.id);
        }
    }
}

impl Toy {
    /// The ids of the tokens that a restart from the last cut would find, in order.
    pub fn take_save(&self) -> Vec<u32> {
        let mut records = self.departed.lock().clone();
        records.append(&mut self.captured.lock());
        let mut ids: Vec<_> = records.into_values().flatten().collect();
        ids.sort_unstable();
        ids
    }

    /// The ids of the tokens in cells that have departed and are not among `loaded`.
    pub fn unloaded(&self, loaded: &[CellPos]) -> Vec<u32> {
        let mut records = self.departed.lock().clone();
        loaded.iter().for_each(|&cell| _ = records.remove(&Some(cell)));
        records.into_values().flatten().collect()
    }
}

impl Journal for Toy {
    type Heap = Records;

    fn capture(&self, fill: impl FnOnce(&mut Self::Heap)) {
        fill(&mut self.captured.lock());
    }

    fn depart(&self, _: Epoch, fill: impl FnOnce(&mut Self::Heap)) {
        fill(&mut self.departed.lock());
    }
}

impl Simulation for Toy {
    type Cell = Field;
    type Message = Message;
    type Census = Vec<CellPos>;
    type Journal = Self;

    fn journal(&self) -> &Self {
        self
    }

    fn weight(census: &Vec<CellPos>) -> u32 {
        if census.contains(&CROWDED) { u32::MAX } else { 1 }
    }

    fn load(&self, load: Load<Self>) {
        let ids = self.departed.lock().get(&Some(load.cell())).cloned().unwrap_or_default();
        let tokens = ids.into_iter().map(token).collect();
        load.finish(Field { tokens, ..Field::default() });
    }

    fn tick(&self, region: &mut Context<'_>, tick: Tick) -> Vec<CellPos> {
        let cells: Vec<_> = region.cells().1.iter().map(Cell::pos).collect();
        for &cell in cells.iter().filter(|_| tick.plays) {
            let field = field(region, cell);
            field.ticks += 1;
            for token in &mut field.tokens {
                token.timers.advance();
                while token.timers.pop_due().is_some() {
                    self.rung.lock().push((token.id, token.timers.now()));
                }
            }
            if let Some(routine) = field.each_tick.clone() {
                routine(region, cell);
            }
            region.safepoint();
        }
        cells
    }

    fn handle(&self, region: &mut Context<'_>, cell: CellPos, message: Message) {
        match message {
            Message::Token(token) => field(region, cell).tokens.push(token),
            Message::Run(run) => run(region, cell),
        }
    }

    fn capture_cell(&self, cell: &mut Cell<Self>, _: Epoch, heap: &mut Records) {
        heap.insert(Some(cell.pos()), cell.state.tokens.iter().map(|token| token.id).collect());
    }

    fn capture_message(&self, _: CellPos, message: &mut Message, _: Epoch, heap: &mut Records) {
        if let Message::Token(token) = message {
            heap.entry(None).or_default().push(token.id);
        }
    }
}
