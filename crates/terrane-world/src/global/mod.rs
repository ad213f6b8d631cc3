//! The global tick: time, the player list, the scoreboard's structure, sessions and commands.
//!
//! Whatever spans several owners is written as an `async` function that runs here and awaits steps
//! on regions. Between two `await`s it is one step; it never blocks the thread.

mod board;
mod chat;
mod commands;
mod executor;
mod forced;
mod outbox;
mod player_list;
mod respawn;
mod screens;
mod session;
mod tasks;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use terrane_data::ChunkPos;
use terrane_protocol::clientbound::Time;
use terrane_regions::{Engine, GlobalTick, Tick};
use terrane_store::Heap;
use terrane_sync::GlobalToken;

pub(crate) use self::commands::NoCommands;
pub use self::commands::{Commands, Completions, Console, Sender};
use self::executor::{Executor, Spawner};
use self::forced::ForcedChunks;
use self::outbox::Outbox;
use self::player_list::Rows;
use self::session::Sessions;
pub use self::tasks::{Loaded, TaskError};
use crate::plugin::Desk;
use crate::worldwide::{Audience, Stored, TickControl};
use crate::{Calendar, Game, GlobalSystem, records};

/// Clients run their own clocks; this often, they are set right.
const TIME_PACKET_INTERVAL_TICKS: i64 = 20;

/// The global context. It cannot leave the global tick's thread, and cloning it is cheap.
#[derive(Clone)]
pub struct Global(Rc<Inner>);

/// Work that another thread hands to the global tick.
pub(crate) type Errand = Box<dyn FnOnce(&Global) + Send>;

pub(crate) struct GlobalState {
    global: Global,
    executor: Executor,
    systems: Vec<Box<dyn GlobalSystem>>,
    stored: Stored,
    level_is_unsaved: bool,
    time_is_unsent: bool,
}

struct Inner {
    engine: Arc<Engine<Game>>,
    token: GlobalToken,
    commands: Rc<dyn Commands>,
    stop_requests: flume::Sender<()>,
    spawner: Spawner,
    outbox: RefCell<Outbox>,
    sessions: Sessions,
    rows: Rows,
    forced: RefCell<ForcedChunks>,
    audience: Audience,
    desk: Desk,
    tick_control: TickControl,
}

impl Global {
    /// The state that all threads share.
    pub fn game(&self) -> &Game {
        self.0.engine.simulation()
    }

    /// The engine, for its reports.
    pub fn engine(&self) -> &Arc<Engine<Game>> {
        &self.0.engine
    }

    /// The proof of being here that writes to global state ask for.
    pub fn token(&self) -> &GlobalToken {
        &self.0.token
    }

    /// Sets [`Calendar::day_ticks`].
    pub fn set_day_ticks(&self, day_ticks: i64) {
        self.game().calendar.write(self.token(), |calendar| calendar.day_ticks = day_ticks);
        self.game().plugins.agenda.set_dial(day_ticks);
        self.broadcast(&self.time_packet());
    }

    /// Asks whoever runs the world to close it. No further command starts, except those of plugins.
    pub fn request_stop(&self) {
        self.0.sessions.closing.set(true);
        let _ = self.0.stop_requests.try_send(());
    }

    pub(crate) fn new(
        engine: Arc<Engine<Game>>,
        token: GlobalToken,
        commands: Rc<dyn Commands>,
        stop_requests: flume::Sender<()>,
        forced: &[ChunkPos],
    ) -> Self {
        Self(Rc::new(Inner {
            spawner: Spawner::new(engine.global_waker()),
            outbox: RefCell::new(Outbox::new(engine.simulation().settings.framing)),
            sessions: Sessions::default(),
            rows: Rows::default(),
            forced: RefCell::new(ForcedChunks::new(&engine, forced)),
            audience: Audience::default(),
            desk: Desk::default(),
            tick_control: TickControl::default(),
            engine,
            token,
            commands,
            stop_requests,
        }))
    }

    pub(crate) fn desk(&self) -> &Desk {
        &self.0.desk
    }

    pub(crate) fn audience(&self) -> &Audience {
        &self.0.audience
    }

    pub(crate) fn tick_control(&self) -> &TickControl {
        &self.0.tick_control
    }

    pub(crate) fn time_packet(&self) -> Time {
        let Calendar { age_ticks, day_ticks } = self.game().calendar();
        Time {
            world_age: age_ticks,
            clock: "minecraft:overworld",
            day_time: day_ticks,
            rate: self.game().rules().advance_time.into(),
        }
    }
}

impl GlobalState {
    pub(crate) fn new(
        global: Global,
        errands: (flume::Sender<Errand>, flume::Receiver<Errand>),
        systems: Vec<Box<dyn GlobalSystem>>,
        stored: Stored,
        is_new: bool,
    ) -> Self {
        global.start_dispatch();
        global.spawn(global.clone().keep_names_written());
        let own = global.clone();
        global.spawn(async move {
            let (_keeps_open, errands) = errands;
            while let Ok(errand) = errands.recv_async().await {
                errand(&own);
                own.breathe().await;
            }
        });
        Self {
            global,
            executor: Executor::default(),
            systems,
            stored,
            level_is_unsaved: is_new,
            time_is_unsent: false,
        }
    }

    pub(crate) fn global(&self) -> &Global {
        &self.global
    }

    /// All that stands still in a frozen game, and follows the tick rate.
    fn play(&mut self) {
        let global = &self.global;
        let advance = global.game().rules().advance_time.into();
        let age_ticks = global.game().calendar.write(global.token(), |calendar| {
            calendar.day_ticks = calendar.day_ticks.saturating_add(advance);
            calendar.age_ticks += 1;
            calendar.age_ticks
        });
        self.time_is_unsent |= age_ticks % TIME_PACKET_INTERVAL_TICKS == 0;
        global.tick_worldwide();
        global.advance_tasks();
        self.systems.iter_mut().for_each(|system| system.tick(global));
    }

    /// All that follows the clock.
    fn beat(&mut self) {
        let global = &self.global;
        if std::mem::take(&mut self.time_is_unsent) {
            global.broadcast(&global.time_packet());
        }
        global.game().resume_held_loads();
        global.broadcast_board_changes();
        global.broadcast_pings();
        global.0.outbox.borrow_mut().flush_all();
        global.0.spawner.tick();
    }
}

impl GlobalTick<Game> for GlobalState {
    fn tick(&mut self, tick: Tick) {
        if tick.plays {
            self.play();
        }
        if tick.is_beat {
            self.beat();
        }
    }

    fn sprint_finished(&mut self) {
        self.global.stop_sprint();
    }

    fn step(&mut self) -> bool {
        let ran = self.executor.step(&self.global.0.spawner);
        // A write for each of thousands of ticks a second would fill a client's queue.
        if !self.global.is_hurried() {
            self.global.0.outbox.borrow_mut().flush_urgent();
        }
        ran
    }

    fn capture(&mut self, heap: &mut Heap) {
        let game = self.global.game();
        if std::mem::take(&mut self.level_is_unsaved) {
            records::save_level(heap, game.level);
        }
        records::save_calendar(heap, game.calendar());
        self.stored.capture(game, heap);
        records::save_plugin_state(heap, game, self.global.desk().unsaved_keys.take());
        self.global.0.forced.borrow_mut().capture(heap);
        self.systems.iter_mut().for_each(|system| system.capture(heap));
        terrane_records::scoreboard::save(&game.scoreboard, self.global.token(), heap);
    }
}

impl Drop for GlobalState {
    /// Tasks hold the context that holds them.
    fn drop(&mut self) {
        self.global.0.spawner.drop_unstarted();
    }
}
