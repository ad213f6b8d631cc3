//! Taking plugins' due tasks to where they run.
//!
//! Each destination has a queue of ids, which an `async` function on the global tick serves with one
//! message under way. So a destination gets its tasks in order and is never flooded, and one that is
//! slow delays only its own.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::io;

use rustc_hash::FxHashMap;
use terrane_data::{Uuid, WorldId};
use terrane_plugins::{Run, Site, Target, Task};
use terrane_regions::{CellPos, JobId};
use terrane_sync::Epoch;
use terrane_world::{ChunkLocation, EntityRef, chunks_of};

use super::context::Global;
use super::mob_search::Whereabouts;
use crate::background::Background;
use crate::error::TaskError;
use crate::game::{CellMessage, EntityMessage};

/// How many async tasks run at once.
const ASYNC_THREADS: usize = 8;
/// How many tasks for one cell travel together.
const BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Dispatcher {
    queues: RefCell<FxHashMap<Destination, Queue>>,
    /// The due tasks that wait for a player to join or a cell to load.
    asleep: RefCell<FxHashMap<Destination, Vec<JobId>>>,
    /// The due tasks that wait for a save.
    awaiting_save: RefCell<Vec<(Epoch, JobId)>>,
    is_held: Cell<bool>,
    async_pool: OnceCell<io::Result<Background>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Destination {
    Global,
    Async,
    Cell(CellPos),
    Player(Uuid),
    Mob(Uuid),
}

#[derive(Default)]
struct Queue {
    ids: VecDeque<JobId>,
    /// How many functions serve it.
    servers: usize,
}

impl Dispatcher {
    pub(super) fn new(is_held: bool) -> Self {
        Self { is_held: Cell::new(is_held), ..Self::default() }
    }
}

impl Global {
    /// Lets tasks run, in a server that was opened with them held.
    pub fn release_tasks(&self) {
        self.0.dispatcher.is_held.set(false);
        self.plugins().ring();
    }

    /// No further task starts. The durable ones are in the next save.
    pub(super) fn hold_tasks(&self) {
        self.0.dispatcher.is_held.set(true);
    }

    pub(super) async fn dispatch_tasks(self) {
        let bell = self.plugins().bell();
        while bell.recv_async().await.is_ok() {
            self.route_due_tasks();
        }
    }

    pub(super) fn wake_tasks_of(&self, player: Uuid) {
        self.wake(Destination::Player(player));
    }

    pub(super) fn route_due_tasks(&self) {
        let dispatcher = &self.0.dispatcher;
        let loaded = std::mem::take(&mut *self.game().newly_loaded.lock());
        for cell in loaded {
            self.wake(Destination::Cell(cell));
        }
        if dispatcher.is_held.get() {
            return;
        }
        let durable = self.game().saves.durable_epoch();
        let saved: Vec<_> =
            dispatcher.awaiting_save.borrow_mut().extract_if(.., |it| it.0 <= durable).collect();
        for (_, id) in saved {
            self.route_again(id);
        }
        for (id, task) in self.plugins().tasks.take_ready() {
            match task.after_save.filter(|&epoch| epoch > durable) {
                Some(epoch) => self.push_pruning(
                    &mut dispatcher.awaiting_save.borrow_mut(),
                    (epoch, id),
                    |it| it.1,
                ),
                None => self.route(id, &task),
            }
        }
    }

    fn route(&self, id: JobId, task: &Task) {
        let destination = match task.on {
            Target::Global => Destination::Global,
            Target::Async => Destination::Async,
            Target::Block(at) => Destination::Cell(at.chunk().cell()),
            Target::Player(uuid) => Destination::Player(uuid),
            Target::Mob(uuid) => Destination::Mob(uuid),
        };
        let mut queues = self.0.dispatcher.queues.borrow_mut();
        let queue = queues.entry(destination).or_default();
        if queue.ids.len() == queue.ids.capacity() {
            queue.ids.retain(|&id| self.is_pending(id));
            queue.ids.reserve(queue.ids.len());
        }
        queue.ids.push_back(id);
        let most_servers = if destination == Destination::Async { ASYNC_THREADS } else { 1 };
        if queue.servers < most_servers {
            queue.servers += 1;
            self.spawn(self.clone().serve_queue(destination));
        }
    }

    fn route_again(&self, id: JobId) {
        if let Some(task) = self.plugins().tasks.get(id) {
            self.route(id, &task);
        }
    }

    fn is_pending(&self, id: JobId) -> bool {
        self.plugins().tasks.get(id).is_some()
    }

    fn wake(&self, destination: Destination) {
        let ids = self.0.dispatcher.asleep.borrow_mut().remove(&destination);
        for id in ids.unwrap_or_default() {
            self.route_again(id);
        }
    }

    fn put_to_sleep(&self, until: Destination, id: JobId) {
        let asleep = &mut *self.0.dispatcher.asleep.borrow_mut();
        // A place may never wake, so it goes when all its tasks have been cancelled.
        if asleep.len() == asleep.capacity() {
            asleep.retain(|_, ids| ids.iter().any(|&id| self.is_pending(id)));
            asleep.reserve(asleep.len() + 1);
        }
        self.push_pruning(asleep.entry(until).or_default(), id, |&id| id);
    }

    /// Tasks that were cancelled go before the list grows, so it is bounded as the table of tasks is.
    fn push_pruning<T>(&self, list: &mut Vec<T>, new: T, id: impl Fn(&T) -> JobId) {
        if list.len() == list.capacity() {
            list.retain(|it| self.is_pending(id(it)));
            list.reserve(list.len());
        }
        list.push(new);
    }

    async fn serve_queue(self, destination: Destination) {
        while let Some(ids) = self.next_batch(destination) {
            match destination {
                Destination::Global => self.plugins().perform(ids[0], Site::Global(&self)),
                Destination::Async => self.run_async(ids[0]).await,
                Destination::Cell(cell) => self.run_in_cell(cell, ids).await,
                Destination::Player(uuid) => self.run_on_player(uuid, ids[0]).await,
                Destination::Mob(uuid) => self.run_on_mob(uuid, ids[0]).await,
            }
            self.breathe().await;
        }
    }

    /// With `None`, the caller no longer serves the queue.
    fn next_batch(&self, destination: Destination) -> Option<Vec<JobId>> {
        let mut queues = self.0.dispatcher.queues.borrow_mut();
        let queue = queues.get_mut(&destination)?;
        let size =
            queue.ids.len().min(if let Destination::Cell(_) = destination { BATCH } else { 1 });
        if size > 0 && !self.0.dispatcher.is_held.get() {
            return Some(queue.ids.drain(..size).collect());
        }
        queue.servers -= 1;
        if queue.servers == 0 {
            queues.remove(&destination);
        }
        None
    }

    async fn run_in_cell(&self, cell: CellPos, mut ids: Vec<JobId>) {
        let world = WorldId(cell.world);
        let mut _loaded = None;
        while !ids.is_empty() {
            if self.shard().world(world).is_none() {
                for id in ids {
                    self.plugins().give_up(id, Run::Gone);
                }
                return;
            }
            match self.ask_cell(cell, |to| CellMessage::RunTasks(ids.clone(), to)).await {
                Ok(()) => return,
                Err(TaskError::NotLoaded) => {
                    for id in std::mem::take(&mut ids) {
                        match self.plugins().tasks.get(id) {
                            Some(task) if task.waits_for_load => {
                                self.put_to_sleep(Destination::Cell(cell), id)
                            }
                            Some(_) => ids.push(id),
                            None => {}
                        }
                    }
                    if !ids.is_empty() {
                        _loaded =
                            self.load(ChunkLocation::new(world, chunks_of(cell)[0])).await.ok();
                    }
                }
                // Whatever has run meanwhile cannot be claimed again, unless it is due again.
                Err(_) => self.sleep(1).await,
            }
        }
    }

    async fn run_on_player(&self, uuid: Uuid, id: JobId) {
        while let Some(task) = self.plugins().tasks.get(id) {
            match self.shard().player_by_id(uuid) {
                Some(player) if self.deliver(&player.entity(), id).await => return,
                Some(_) => self.sleep(1).await,
                None if task.ends_offline => return self.plugins().give_up(id, Run::Gone),
                None => return self.put_to_sleep(Destination::Player(uuid), id),
            }
        }
    }

    async fn run_on_mob(&self, uuid: Uuid, id: JobId) {
        while let Some(task) = self.plugins().tasks.get(id) {
            match self.find_mob(uuid, !task.waits_for_load).await {
                Ok(Whereabouts::Here(mob, _loaded)) => {
                    if self.deliver(&mob, id).await {
                        return;
                    }
                    self.sleep(1).await;
                }
                Ok(Whereabouts::Unloaded(chunk)) => {
                    return self.put_to_sleep(Destination::Cell(chunk.cell()), id);
                }
                Ok(Whereabouts::Gone) => return self.plugins().give_up(id, Run::Gone),
                Err(error) => return self.plugins().give_up(id, Run::Failed(error.into())),
            }
        }
    }

    /// Says whether the task got to the entity.
    async fn deliver(&self, entity: &EntityRef, id: JobId) -> bool {
        self.ask_entity(entity, |to| EntityMessage::RunTask(id, to)).await.unwrap_or(false)
    }

    async fn run_async(&self, id: JobId) {
        let game = self.game();
        let Some(task) = game.plugins.claim(id) else { return };
        let start = || Background::new("async", ASYNC_THREADS, game.settings.on_crash.clone());
        let pool = if game.background.is_diverted() {
            Ok(&game.background)
        } else {
            self.0.dispatcher.async_pool.get_or_init(start).as_ref()
        };
        let pool = match pool {
            Ok(pool) => pool,
            Err(error) => {
                return game.plugins.conclude(
                    id,
                    &task,
                    Run::Failed(format!("cannot start a thread: {error}").into()),
                );
            }
        };
        let engine = self.engine().clone();
        let own = task.clone();
        match pool.run(move || engine.simulation().plugins.run_async(&own)).await {
            Ok(run) => game.plugins.finish_async(id, &task, run),
            Err(_) => game.plugins.conclude(id, &task, Run::Unknown),
        }
    }
}
