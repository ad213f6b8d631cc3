//! Taking due tasks to where they run.
//!
//! Each destination has a queue of ids and a courier, which is an `async` function on the global tick
//! with one letter under way. So a destination gets its tasks in order and is never flooded, and one
//! that is slow delays only its own.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_regions::{CellPos, JobId};
use terrane_sync::Epoch;

use super::mob_search::{MobSearches, Whereabouts};
use super::sidebar::Sidebars;
use super::task::Run;
use super::turns::Turns;
use super::{PluginSource, Scope, Stores, Target, Task};
use crate::background::Background;
use crate::entity::Entity;
use crate::grid::{cell_of, chunks_of};
use crate::{EntityRef, Global, Region, TaskError};

/// How many async tasks run at once.
const ASYNC_THREADS: usize = 8;
/// How many tasks for one cell travel together.
const BATCH: usize = 64;

/// The global tick's part of the plugins' state.
#[derive(Default)]
pub(crate) struct Desk {
    lanes: RefCell<FxHashMap<Stop, Lane>>,
    /// Due tasks that wait for a player to join or a cell to load.
    asleep: RefCell<FxHashMap<Stop, Vec<JobId>>>,
    /// Due tasks that wait for a save.
    unsaved_tasks: RefCell<Vec<(Epoch, JobId)>>,
    is_held: Cell<bool>,
    pub(super) turns: Turns,
    pub(super) mob_searches: MobSearches,
    pub(super) source: RefCell<Option<Rc<dyn PluginSource>>>,
    pub(super) sidebars: RefCell<Sidebars>,
    pub(crate) unsaved_keys: RefCell<Stores>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stop {
    Global,
    Async,
    Cell(CellPos),
    Player(Uuid),
    Mob(Uuid),
}

#[derive(Default)]
struct Lane {
    queue: VecDeque<JobId>,
    couriers: usize,
}

impl Global {
    /// Lets tasks run, in a world that was opened with them held.
    pub fn release_tasks(&self) {
        self.desk().is_held.set(false);
        self.game().plugins.ring();
    }

    /// No further task starts. The durable ones are in the next save.
    pub(super) fn hold_tasks(&self) {
        self.desk().is_held.set(true);
    }

    pub(crate) fn start_dispatch(&self) {
        self.desk().is_held.set(self.game().settings.hold_tasks);
        let (global, bell) = (self.clone(), self.game().plugins.bell.1.clone());
        self.spawn(async move {
            while bell.recv_async().await.is_ok() {
                global.route_due_tasks();
            }
        });
        let (global, errands) = (self.clone(), self.game().plugins.errands.1.clone());
        self.spawn(async move {
            while let Ok(errand) = errands.recv_async().await {
                errand(&global);
                global.breathe().await;
            }
        });
    }

    /// Call once a tick, when the calendar has moved on.
    pub(crate) fn advance_tasks(&self) {
        self.game().plugins.agenda.advance(self.game().calendar().day_ticks);
        self.route_due_tasks();
    }

    pub(crate) fn wake_tasks_of(&self, player: Uuid) {
        self.wake(Stop::Player(player));
    }

    fn route_due_tasks(&self) {
        let (plugins, desk) = (&self.game().plugins, self.desk());
        std::mem::take(&mut *plugins.loaded.lock())
            .into_iter()
            .for_each(|cell| self.wake(Stop::Cell(cell)));
        if desk.is_held.get() {
            return;
        }
        if !desk.unsaved_tasks.borrow().is_empty() {
            let durable = self.game().saves.durable_epoch();
            let saved: Vec<_> =
                desk.unsaved_tasks.borrow_mut().extract_if(.., |it| it.0 <= durable).collect();
            saved.into_iter().for_each(|(_, id)| self.route_again(id));
        }
        for (id, task) in plugins.agenda.take_ready() {
            match task.after_save.filter(|&epoch| epoch > self.game().saves.durable_epoch()) {
                Some(epoch) => {
                    let waiting = &mut desk.unsaved_tasks.borrow_mut();
                    self.push_pruning(waiting, (epoch, id), |it| it.1);
                }
                None => self.route(id, &task),
            }
        }
    }

    fn route(&self, id: JobId, task: &Task) {
        let stop = match task.on {
            Target::Global => Stop::Global,
            Target::Async => Stop::Async,
            Target::Block(at) => Stop::Cell(cell_of(at.chunk())),
            Target::Player(uuid) => Stop::Player(uuid),
            Target::Mob(uuid) => Stop::Mob(uuid),
        };
        let mut lanes = self.desk().lanes.borrow_mut();
        let lane = lanes.entry(stop).or_default();
        if lane.queue.len() == lane.queue.capacity() {
            lane.queue.retain(|&id| self.game().plugins.agenda.get(id).is_some());
            lane.queue.reserve(lane.queue.len());
        }
        lane.queue.push_back(id);
        if lane.couriers < if stop == Stop::Async { ASYNC_THREADS } else { 1 } {
            lane.couriers += 1;
            self.spawn(self.clone().courier(stop));
        }
    }

    fn route_again(&self, id: JobId) {
        self.game().plugins.agenda.get(id).inspect(|task| self.route(id, task));
    }

    fn wake(&self, stop: Stop) {
        let ids = self.desk().asleep.borrow_mut().remove(&stop);
        ids.into_iter().flatten().for_each(|id| self.route_again(id));
    }

    fn put_to_sleep(&self, until: Stop, id: JobId) {
        let asleep = &mut *self.desk().asleep.borrow_mut();
        // A place may never wake, so it goes when all its tasks have been cancelled.
        if asleep.len() == asleep.capacity() {
            let agenda = &self.game().plugins.agenda;
            asleep.retain(|_, ids| ids.iter().any(|&id| agenda.get(id).is_some()));
            asleep.reserve(asleep.len() + 1);
        }
        self.push_pruning(asleep.entry(until).or_default(), id, |&id| id);
    }

    /// Tasks that were cancelled go before the list grows, so it is bounded as the agenda is.
    fn push_pruning<T>(&self, list: &mut Vec<T>, new: T, id: impl Fn(&T) -> JobId) {
        if list.len() == list.capacity() {
            list.retain(|it| self.game().plugins.agenda.get(id(it)).is_some());
            list.reserve(list.len());
        }
        list.push(new);
    }

    async fn courier(self, stop: Stop) {
        while let Some(ids) = self.next_batch(stop) {
            match stop {
                Stop::Global => self.game().plugins().perform(ids[0], &mut Scope::on_global(&self)),
                Stop::Async => self.run_async(ids[0]).await,
                Stop::Cell(cell) => self.visit_cell(cell, ids).await,
                Stop::Player(uuid) => self.visit_player(uuid, ids[0]).await,
                Stop::Mob(uuid) => self.visit_mob(uuid, ids[0]).await,
            }
            self.breathe().await;
        }
    }

    /// With `None`, the courier's work has ended.
    fn next_batch(&self, stop: Stop) -> Option<Vec<JobId>> {
        let mut lanes = self.desk().lanes.borrow_mut();
        let lane = lanes.get_mut(&stop)?;
        let size = lane.queue.len().min(if let Stop::Cell(_) = stop { BATCH } else { 1 });
        if size > 0 && !self.desk().is_held.get() {
            return Some(lane.queue.drain(..size).collect());
        }
        lane.couriers -= 1;
        if lane.couriers == 0 {
            lanes.remove(&stop);
        }
        None
    }

    async fn visit_cell(&self, cell: CellPos, mut ids: Vec<JobId>) {
        let (chunk, mut _loaded) = (chunks_of(cell)[0], None);
        while !ids.is_empty() {
            let batch = ids.clone();
            match self
                .at(chunk, move |region| batch.into_iter().for_each(|id| perform_in(region, id)))
                .await
            {
                Ok(()) => return,
                Err(TaskError::NotLoaded) => {
                    ids.retain(|&id| {
                        let task = self.game().plugins.agenda.get(id);
                        task.iter()
                            .filter(|task| task.waits_for_load)
                            .for_each(|_| self.put_to_sleep(Stop::Cell(cell), id));
                        task.is_some_and(|task| !task.waits_for_load)
                    });
                    _loaded = if ids.is_empty() { None } else { self.load(chunk).await.ok() };
                }
                // Whatever has run meanwhile cannot be claimed again, unless it is due again.
                Err(_) => self.sleep(1).await,
            }
        }
    }

    async fn visit_player(&self, uuid: Uuid, id: JobId) {
        while let Some(task) = self.game().plugins.agenda.get(id) {
            match self.game().player_by_id(uuid) {
                Some(player) if self.deliver(&player.entity(), id).await => return,
                Some(_) => self.sleep(1).await,
                None if task.ends_offline => return self.game().give_up(id, Run::Gone),
                None => return self.put_to_sleep(Stop::Player(uuid), id),
            }
        }
    }

    async fn visit_mob(&self, uuid: Uuid, id: JobId) {
        while let Some(task) = self.game().plugins.agenda.get(id) {
            match self.find_mob(uuid, !task.waits_for_load).await {
                Ok(Whereabouts::Here(mob, _loaded)) => {
                    if self.deliver(&mob, id).await {
                        return;
                    }
                    self.sleep(1).await;
                }
                Ok(Whereabouts::Unloaded(chunk)) => {
                    return self.put_to_sleep(Stop::Cell(cell_of(chunk)), id);
                }
                Ok(Whereabouts::Gone) => return self.game().give_up(id, Run::Gone),
                Err(error) => return self.game().give_up(id, Run::Failed(error.into())),
            }
        }
    }

    /// Says whether the task got to the entity.
    async fn deliver(&self, entity: &EntityRef, id: JobId) -> bool {
        let step = self.with_entity(entity, move |it| {
            if it.has_quit() {
                return false;
            }
            if let Entity::Mob(mob) = &mut it.entity {
                mob.make_known(it.region.game());
            }
            crate::profile::visit(it.entity.pose().position.block());
            it.with_scope(|generation, scope| generation.perform(id, scope));
            true
        });
        step.await.unwrap_or(false)
    }

    /// What it has scheduled takes effect here, in the one step in which it ends. So after a crash it
    /// has either run, with all its effects, or runs again.
    async fn run_async(&self, id: JobId) {
        let (game, engine) = (self.game(), self.engine().clone());
        let Some(task) = game.plugins.claim(id) else { return };
        let start = || Background::new("async", ASYNC_THREADS, game.settings.on_crash.clone());
        let pool = match game.background.is_diverted() {
            true => Ok(&game.background),
            false => game.plugins.async_pool.get_or_init(start).as_ref(),
        };
        let own = task.clone();
        let work = move || {
            let generation = engine.simulation().plugins();
            let mut scope = Scope::off_tick(engine.simulation());
            (generation.run_task(&own, &mut scope), scope.into_changes())
        };
        let (run, changes) = match pool {
            Ok(pool) => pool.run(work).await.unwrap_or((Run::Unknown, Vec::new())),
            Err(error) => {
                (Run::Failed(format!("cannot start a thread: {error}").into()), Vec::new())
            }
        };
        if let Run::Done = run {
            changes.into_iter().for_each(|change| change.apply(game));
        }
        game.conclude(id, &task, run);
    }
}

fn perform_in(region: &mut Region<'_, '_>, id: JobId) {
    let generation = region.game().plugins.generation.read();
    generation.perform(id, &mut Scope::in_region(Region(region.0), [None, None], Target::Global));
    region.0.safepoint();
}
