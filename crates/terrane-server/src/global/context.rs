//! The context that every task of the global tick holds.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use terrane_plugins::{GlobalAccess, Plugins};
use terrane_regions::{Engine, Urgency};
use terrane_sync::GlobalToken;
use terrane_view::Outbox;
use terrane_world::Shard;

use super::commands::Commands;
use super::dispatcher::Dispatcher;
use super::executor::Spawner;
use super::forced::ForcedChunks;
use super::mob_search::MobSearches;
use super::plugin_host::PluginSource;
use super::plugin_requests::ThisBeat;
use super::session::Sessions;
use super::tempo::TickControl;
use crate::game::Game;

/// The global context. It cannot leave the global tick's thread, and cloning it is cheap.
#[derive(Clone)]
pub struct Global(pub(super) Rc<GlobalParts>);

/// Work that another thread hands to the global tick.
pub(crate) type GlobalJob = Box<dyn FnOnce(&Global) + Send>;

pub(super) struct GlobalParts {
    engine: Arc<Engine<Game>>,
    token: GlobalToken,
    stop_requests: flume::Sender<()>,
    pub(super) commands: Rc<dyn Commands>,
    pub(super) spawner: Spawner,
    pub(super) outbox: RefCell<Outbox>,
    pub(super) sessions: Sessions,
    pub(super) forced: RefCell<ForcedChunks>,
    pub(super) dispatcher: Dispatcher,
    pub(super) requests: RefCell<ThisBeat>,
    pub(super) mob_searches: MobSearches,
    pub(super) plugin_source: RefCell<Option<Rc<dyn PluginSource>>>,
    pub(super) tick_control: TickControl,
    /// One task holds it from reading a list's file to publishing the list. It says whether a task is
    /// retrying the writes that have failed.
    pub(super) list_turn: futures::lock::Mutex<bool>,
    /// One task holds it while it makes, copies or removes a world.
    pub(super) world_turn: futures::lock::Mutex<()>,
}

impl Global {
    /// The global tick that a plugin's callback was lent.
    pub fn of(access: &dyn GlobalAccess) -> &Self {
        (access as &dyn Any).downcast_ref().expect("nothing else is the global tick")
    }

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

    /// The worlds, the players who are online and the scoreboard.
    pub fn shard(&self) -> &Shard {
        &self.game().shard
    }

    pub fn plugins(&self) -> &Plugins {
        &self.game().plugins
    }

    /// Asks whoever runs the server to close it. No further command starts, except those of plugins.
    pub fn request_stop(&self) {
        self.0.sessions.closing.set(true);
        let _ = self.0.stop_requests.try_send(());
    }

    pub(crate) fn new(
        engine: Arc<Engine<Game>>,
        token: GlobalToken,
        commands: Rc<dyn Commands>,
        stop_requests: flume::Sender<()>,
    ) -> Self {
        let settings = &engine.simulation().settings;
        Self(Rc::new(GlobalParts {
            spawner: Spawner::new(engine.global_waker()),
            outbox: RefCell::new(Outbox::new(settings.framing)),
            sessions: Sessions::default(),
            forced: RefCell::default(),
            dispatcher: Dispatcher::default(),
            requests: RefCell::default(),
            mob_searches: MobSearches::default(),
            plugin_source: RefCell::default(),
            tick_control: TickControl::default(),
            list_turn: futures::lock::Mutex::default(),
            world_turn: futures::lock::Mutex::default(),
            engine,
            token,
            commands,
            stop_requests,
        }))
    }

    /// Runs `work` on the background pool. The result is `None` if the server is halting.
    pub(super) async fn in_background<R: Send + 'static>(
        &self,
        urgency: Urgency,
        work: impl FnOnce(&Game) -> R + Send + 'static,
    ) -> Option<R> {
        let engine = self.engine().clone();
        self.game().background.run(urgency, move || work(engine.simulation())).await.ok()
    }
}

impl GlobalAccess for Global {
    fn token(&self) -> &GlobalToken {
        &self.0.token
    }

    fn plugins_changed(&self) {
        if self.0.commands.adopt(&self.plugins().generation()) {
            for player in self.shard().players() {
                self.send_permissions(&player);
            }
        }
    }
}
