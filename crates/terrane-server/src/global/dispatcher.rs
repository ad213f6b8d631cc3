//! The due tasks that no cell has: the global tick's own, async ones, and those whose target is not loaded.
//!
//! For the last kind the global tick only finds the target, and loads it if a task asks for that. The
//! target's cell then takes all its tasks, and keeps them for as long as it is loaded.

use std::cell::OnceCell;
use std::io;
use std::rc::Rc;

use terrane_data::{Uuid, WorldId};
use terrane_plugins::{Home, Run, Site, Task};
use terrane_regions::{CellPos, Claim, Hold, STACK_BYTES, SendError, Urgency};
use terrane_world::{ChunkLocation, chunks_of};

use super::asking::Loaded;
use super::context::Global;
use super::mob_search::{Load, Whereabouts};
use super::slots::Slots;
use crate::background::Background;
use crate::error::TaskError;
use crate::game::EntityMessage;

/// How many async tasks run at once.
const ASYNC_THREADS: usize = 8;
/// How many cells load for tasks at once. More would only lengthen the way for players and commands.
const LOADS_AT_ONCE: usize = 32;
/// How many lists are looked at in one step.
const BATCH: usize = 256;

pub(super) struct Dispatcher {
    pub(super) loads: Rc<Slots>,
    async_runs: Rc<Slots>,
    async_pool: OnceCell<io::Result<Background>>,
}

impl Default for Dispatcher {
    fn default() -> Self {
        Self {
            loads: Slots::new(LOADS_AT_ONCE),
            async_runs: Slots::new(ASYNC_THREADS),
            async_pool: OnceCell::new(),
        }
    }
}

impl Global {
    /// Lets tasks run, in a server that was opened with them held.
    pub fn release_tasks(&self) {
        self.plugins().hold_tasks(false);
    }

    pub(super) async fn dispatch_tasks(self) {
        let plugins = self.plugins();
        let bell = plugins.bell();
        while bell.recv_async().await.is_ok() {
            if !plugins.may_start_tasks() {
                continue;
            }
            plugins.pass_on(plugins.tasks.note_saved(self.game().saves.durable_epoch()));
            // All are taken first, since one that cannot go anywhere now comes straight back.
            let due = Vec::from_iter(std::iter::from_fn(|| plugins.tasks.pop_unheld()));
            for (number, tasks) in due.into_iter().enumerate() {
                self.route(tasks);
                if number % BATCH == BATCH - 1 {
                    self.breathe().await;
                }
            }
        }
    }

    /// Call once a player's body is on its way to a cell.
    pub(super) fn wake_tasks_of(&self, player: Uuid) {
        if let Some(tasks) = self.plugins().tasks.take(Home::Player(player)) {
            self.plugins().owners().offer_tasks(tasks);
        }
    }

    /// Loads a chunk that nobody waits for, behind the others of its kind. The result is `None` if by
    /// then none of the `tasks` asks for that, as after a cancel.
    pub(super) async fn load_for_tasks(
        &self,
        chunk: ChunkLocation,
        tasks: &Hold<Task>,
    ) -> Option<Result<Loaded, TaskError>> {
        let since = self.plugins().tasks.tick();
        let _slot = self.0.dispatcher.loads.take().await;
        if !self.ask_for_a_load(tasks) {
            return None;
        }
        self.note_lateness(since);
        Some(self.load_around(chunk, 0, Urgency::Idle).await)
    }

    fn ask_for_a_load(&self, tasks: &Hold<Task>) -> bool {
        tasks.has_due(self.plugins().tasks.tick(), |task| !task.waits_for_load)
    }

    fn route(&self, tasks: Hold<Task>) {
        let global = self.clone();
        match tasks.target() {
            Home::Global => self.spawn(global.run_own(tasks)),
            Home::Async => self.spawn(global.start_async(tasks)),
            Home::Edits(_) => self.spawn(global.run_edits(tasks)),
            Home::Cell(cell) => self.route_to_cell(cell, tasks),
            Home::Player(uuid) => self.route_to_player(uuid, tasks),
            Home::Mob(uuid) => self.spawn(global.route_to_mob(uuid, tasks)),
        }
    }

    async fn run_own(self, tasks: Hold<Task>) {
        while let Some(claim) = self.claim_in_turn(&tasks) {
            self.plugins().perform(claim, self.plugins().tasks.tick(), Site::Global(&self));
            self.breathe().await;
        }
    }

    async fn start_async(self, tasks: Hold<Task>) {
        loop {
            let slot = self.0.dispatcher.async_runs.take().await;
            let Some(claim) = self.claim_in_turn(&tasks) else { return };
            let global = self.clone();
            self.spawn(async move {
                global.run_async(claim).await;
                drop(slot);
            });
        }
    }

    fn route_to_cell(&self, cell: CellPos, tasks: Hold<Task>) {
        let plugins = self.plugins();
        let world = WorldId(cell.world);
        let now = plugins.tasks.tick();
        if self.shard().world(world).is_none() {
            plugins.retire_tasks(Home::Cell(cell));
        } else if self.engine().reserve(cell).err() != Some(SendError::NotLoaded) {
            plugins.owners().offer_tasks(tasks);
        } else if self.ask_for_a_load(&tasks) {
            let global = self.clone();
            // The cell takes its tasks as it loads. After a failure they are due again.
            self.spawn(async move {
                global.load_for_tasks(ChunkLocation::new(world, chunks_of(cell)[0]), &tasks).await;
            });
        } else {
            tasks.await_target(now, |task| task.waits_for_load);
        }
    }

    fn route_to_player(&self, uuid: Uuid, tasks: Hold<Task>) {
        let plugins = self.plugins();
        if self.shard().player_by_id(uuid).is_some() {
            plugins.owners().offer_tasks(tasks);
        } else {
            plugins.retire_tasks(Home::Player(uuid));
            let now = plugins.tasks.tick();
            tasks.await_target(now, |task| !task.ends_offline && !task.loads_offline());
            if tasks.has_due(now, Task::loads_offline) {
                self.spawn(self.clone().run_offline(uuid, tasks));
            }
        }
    }

    async fn route_to_mob(self, uuid: Uuid, tasks: Hold<Task>) {
        let plugins = self.plugins();
        let now = plugins.tasks.tick();
        let load = if self.ask_for_a_load(&tasks) { Load::ForTasks(&tasks) } else { Load::Never };
        match self.find_mob(uuid, load).await {
            Ok(Whereabouts::Here(mob, _loaded)) => {
                let offer = Box::new(EntityMessage::TakeTasks(tasks));
                let _ = mob.address.send(self.engine().mailer(), offer);
            }
            Ok(Whereabouts::Unloaded) => tasks.await_target(now, |task| task.waits_for_load),
            Ok(Whereabouts::Gone) => plugins.retire_tasks(Home::Mob(uuid)),
            Err(error) => {
                let due = Vec::from_iter(std::iter::from_fn(|| plugins.claim(&tasks, now)));
                for claim in due {
                    plugins.conclude(claim, Run::Failed(error.clone().into()));
                }
            }
        }
    }

    pub(super) fn claim_in_turn(&self, tasks: &Hold<Task>) -> Option<Claim<Task>> {
        let due = tasks.first_tick()?;
        let claim = self.plugins().claim(tasks, self.plugins().tasks.tick())?;
        self.note_lateness(due);
        Some(claim)
    }

    fn note_lateness(&self, due: u64) {
        let late_ticks = self.plugins().tasks.tick().saturating_sub(due);
        self.game().late_tasks.note(late_ticks, self.engine().now());
    }

    async fn run_async(&self, claim: Claim<Task>) {
        let game = self.game();
        let start =
            || Background::new("async", ASYNC_THREADS, STACK_BYTES, game.settings.on_crash.clone());
        let pool = if game.background.is_diverted() {
            Ok(&game.background)
        } else {
            self.0.dispatcher.async_pool.get_or_init(start).as_ref()
        };
        let pool = match pool {
            Ok(pool) => pool,
            Err(error) => {
                let failure = Run::Failed(format!("cannot start a thread: {error}").into());
                return game.plugins.conclude(claim, failure);
            }
        };
        let engine = self.engine().clone();
        let task = claim.job.clone();
        match pool.run(Urgency::Idle, move || engine.simulation().plugins.run_async(&task)).await {
            Ok(run) => game.plugins.finish_async(claim, run),
            Err(_) => game.plugins.conclude(claim, Run::Unknown),
        }
    }
}
