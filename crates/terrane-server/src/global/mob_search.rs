//! Finding a mob by its UUID, whether or not it is loaded.
//!
//! A mob that plugins have seen since it loaded is in the directory. One with data or tasks has a
//! saved locator. Any other, as when a plugin has only kept its id, is searched for among all the
//! mobs in memory and in the save. One search serves everybody who is waiting for one.

use std::cell::RefCell;
use std::sync::Arc;

use futures::channel::oneshot;
use rustc_hash::{FxHashMap, FxHashSet};
use terrane_data::Uuid;
use terrane_plugins::Task;
use terrane_records as records;
use terrane_regions::{Hold, SendError, Urgency};
use terrane_world::{ChunkLocation, EntityRef};

use super::asking::Loaded;
use super::context::Global;
use crate::error::TaskError;
use crate::game::CellMessage;

/// How many mobs are remembered as gone, so that a plugin's stale ids cost one search each.
const MAX_GONE: usize = 65_536;
const STOPPING: &str = "the server is stopping";

/// Whether [`Global::find_mob`] loads the mob's chunk.
#[derive(Clone, Copy)]
pub(super) enum Load<'a> {
    Never,
    /// It does behind other loads, if these tasks still ask for it then.
    ForTasks(&'a Hold<Task>),
    AtOnce,
}

/// The outcome of [`Global::find_mob`].
pub(super) enum Whereabouts {
    /// It is in memory, and stays there while the second field lives.
    Here(EntityRef, Option<Loaded>),
    /// It is saved in a chunk that was not to be loaded.
    Unloaded,
    Gone,
}

#[derive(Default)]
pub(super) struct MobSearches {
    /// `None` while no search runs.
    waiting: RefCell<Option<Vec<(Uuid, TraceAnswer)>>>,
    gone: RefCell<FxHashSet<Uuid>>,
}

type TraceAnswer = oneshot::Sender<Result<Trace, String>>;

#[derive(Clone)]
enum Trace {
    InMemory(EntityRef),
    Saved(ChunkLocation),
    None,
}

impl Global {
    /// The error says why the save or the mob's chunk cannot be read.
    pub(super) async fn find_mob(&self, uuid: Uuid, load: Load<'_>) -> Result<Whereabouts, String> {
        let urgency = if matches!(load, Load::AtOnce) { Urgency::Command } else { Urgency::Idle };
        let mut searched: Option<(ChunkLocation, Loaded)> = None;
        loop {
            let chunk = match self.trace_mob(uuid, urgency).await? {
                Trace::InMemory(mob) => return Ok(Whereabouts::Here(mob, searched.map(|it| it.1))),
                Trace::Saved(chunk) if self.shard().world(chunk.world).is_none() => {
                    return Ok(Whereabouts::Gone);
                }
                Trace::Saved(chunk) if searched.as_ref().is_none_or(|it| it.0 != chunk) => chunk,
                // If it is not in memory with its chunk loaded, it has died since it was saved.
                Trace::Saved(_) | Trace::None => return Ok(Whereabouts::Gone),
            };
            let loaded = match load {
                Load::ForTasks(tasks) => self.load_for_tasks(chunk, tasks).await,
                Load::Never
                    if self.engine().reserve(chunk.cell()).err() == Some(SendError::NotLoaded) =>
                {
                    None
                }
                Load::Never | Load::AtOnce => Some(self.load_around(chunk, 0, urgency).await),
            };
            let Some(loaded) = loaded else { return Ok(Whereabouts::Unloaded) };
            let Ok(loaded) = loaded else { continue };
            if let Err(TaskError::Refused(error)) =
                self.ask_cell(chunk.cell(), |to| CellMessage::CheckChunk(chunk.pos, to)).await
            {
                return Err(error.to_string());
            }
            searched = Some((chunk, loaded));
        }
    }

    async fn trace_mob(&self, uuid: Uuid, urgency: Urgency) -> Result<Trace, String> {
        let directory = &self.shard().directory;
        if let Some(mob) = directory.find(uuid) {
            return Ok(Trace::InMemory(mob));
        } else if self.0.mob_searches.gone.borrow().contains(&uuid) {
            return Ok(Trace::None);
        }
        let locator = self
            .in_background(urgency, move |game| records::locate_entity(&game.store, uuid))
            .await
            .ok_or(STOPPING)?;
        if let Some(mob) = directory.find(uuid) {
            return Ok(Trace::InMemory(mob));
        }
        match locator.map_err(|error| error.to_string())? {
            Some(chunk) => Ok(Trace::Saved(chunk)),
            None => self.join_search(uuid).await.map_err(|_| STOPPING)?,
        }
    }

    fn join_search(&self, uuid: Uuid) -> oneshot::Receiver<Result<Trace, String>> {
        let (answer, trace) = oneshot::channel();
        let mut waiting = self.0.mob_searches.waiting.borrow_mut();
        if waiting.is_none() {
            self.spawn(self.clone().serve_searches());
        }
        waiting.get_or_insert_default().push((uuid, answer));
        trace
    }

    async fn serve_searches(self) {
        let MobSearches { waiting, gone } = &self.0.mob_searches;
        loop {
            let batch = waiting.replace(Some(Vec::new())).unwrap_or_default();
            if batch.is_empty() {
                waiting.replace(None);
                return;
            }
            let found = self.search(batch.iter().map(|it| it.0).collect()).await;
            for (uuid, answer) in batch {
                let trace = found.as_ref().map(|it| it.get(&uuid).cloned().unwrap_or(Trace::None));
                if let Ok(Trace::None) = trace {
                    let mut gone = gone.borrow_mut();
                    if gone.len() >= MAX_GONE {
                        gone.clear();
                    }
                    gone.insert(uuid);
                }
                let _ = answer.send(trace.map_err(String::clone));
            }
        }
    }

    /// Memory is searched before the save and after it, since a mob can unload or load meanwhile.
    async fn search(&self, mut wanted: FxHashSet<Uuid>) -> Result<FxHashMap<Uuid, Trace>, String> {
        let mut found = FxHashMap::from_iter(self.search_memory(Arc::new(wanted.clone())).await);
        wanted.retain(|uuid| !found.contains_key(uuid));
        if wanted.is_empty() {
            return Ok(found);
        }
        let wanted = Arc::new(wanted);
        let in_save = wanted.clone();
        let saved = self
            .in_background(Urgency::Idle, move |game| {
                records::search_entities(game.cell_store(), &in_save)
            })
            .await
            .ok_or(STOPPING)?;
        let saved = saved.map_err(|error| error.to_string())?;
        found.extend(saved.into_iter().map(|(uuid, chunk)| (uuid, Trace::Saved(chunk))));
        found.extend(self.search_memory(wanted).await);
        Ok(found)
    }

    async fn search_memory(&self, wanted: Arc<FxHashSet<Uuid>>) -> Vec<(Uuid, Trace)> {
        loop {
            let wanted = wanted.clone();
            match self.find_mobs(None, move |mob| wanted.contains(&mob.uuid)).await {
                Ok(mobs) => {
                    return mobs
                        .into_iter()
                        .map(|it| (it.info.uuid, Trace::InMemory(it)))
                        .collect();
                }
                // A region that has not answered may have the mob.
                Err(_) => self.sleep(1).await,
            }
        }
    }
}
