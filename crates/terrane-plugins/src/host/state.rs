//! What all threads share about plugins.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use terrane_access::AccessControl;
use terrane_data::WorldId;
use terrane_records as records;
use terrane_regions::{Frozen, TaskTable};
use terrane_store::{Heap, Store};
use terrane_sync::{Epoch, GlobalOwner, GlobalToken, Swmr};
use terrane_world::{Attached, Calendar, Shard, World};

use super::generation::Generation;
use crate::accounts::Accounts;
use crate::code::BuiltIn;
use crate::labels::Labels;
use crate::lines::Lines;
use crate::owners::Owners;
use crate::request::{Request, Waiting};
use crate::saved_task::{from_record, to_record};
use crate::task::Task;

pub struct Plugins {
    pub shard: Arc<Shard>,
    pub access: Arc<AccessControl>,
    /// The hosts that plugins may send requests to, each as `HOST` or `HOST:PORT`.
    pub http_hosts: Vec<String>,
    pub labels: Labels,
    pub tasks: Arc<TaskTable<Task>>,
    /// Each has the label of its entities and systems.
    pub(crate) built_in: Vec<(Arc<dyn BuiltIn>, u32)>,
    pub(crate) generation: Swmr<Generation>,
    /// A bit for each kind of event that has a handler.
    pub(crate) listened: AtomicU64,
    /// Whether the server is closing, and the plugins have been told.
    pub(crate) have_stopped: AtomicBool,
    pub(crate) stores: Swmr<Attached>,
    /// The keys of the global stores that the next save must write, each with its plugin.
    pub(crate) unsaved_keys: Mutex<BTreeSet<(Arc<str>, Arc<str>)>>,
    /// While it is set, no task starts.
    pub(crate) are_tasks_held: AtomicBool,
    /// The tasks that the last cut has set aside, until they are captured.
    frozen_tasks: Mutex<Option<Frozen<Task>>>,
    owners: OnceLock<Box<dyn Owners>>,
    pub(crate) accounts: Accounts,
    pub(crate) lines: Arc<Lines<Waiting>>,
    /// The accounts bound it.
    pub(crate) requests: (flume::Sender<Request>, flume::Receiver<Request>),
    /// It is rung when a task that no cell has may be due.
    bell: (flume::Sender<()>, flume::Receiver<()>),
    /// The epoch that changes belong to now. It changes only while the gate is shut.
    epoch: AtomicU64,
}

impl Plugins {
    /// Reads the plugins' stores and tasks. No plugin is installed yet.
    pub fn open(
        owner: &GlobalOwner,
        store: &Store,
        shard: Arc<Shard>,
        access: Arc<AccessControl>,
        built_in: &[Arc<dyn BuiltIn>],
        http_hosts: Vec<String>,
    ) -> Result<Self, records::LoadError> {
        let saved = records::load_tasks(store)?
            .into_iter()
            .map(|(id, task)| (id, from_record(task)))
            .collect();
        let Calendar { age_ticks, day_ticks } = shard.first_world().calendar();
        let labels = Labels::default();
        let label = |plugin: &Arc<dyn BuiltIn>| {
            (plugin.clone(), labels.add(plugin.manifest(), "entities and systems"))
        };
        let requests = flume::unbounded();
        let to_global = requests.0.clone();
        Ok(Self {
            built_in: built_in.iter().map(label).collect(),
            shard,
            access,
            http_hosts,
            labels,
            tasks: Arc::new(TaskTable::new(age_ticks as u64, day_ticks, saved)),
            generation: Swmr::new(owner, Generation::default()),
            listened: AtomicU64::new(0),
            have_stopped: AtomicBool::new(false),
            stores: Swmr::new(owner, records::load_plugin_values(store)?),
            unsaved_keys: Mutex::default(),
            are_tasks_held: AtomicBool::new(false),
            frozen_tasks: Mutex::default(),
            owners: OnceLock::new(),
            accounts: Accounts::default(),
            lines: Lines::new(move |line| _ = to_global.send(Request::Serve(line))),
            requests,
            bell: flume::bounded(1),
            epoch: AtomicU64::new(1),
        })
    }

    /// The plugins as they are now.
    pub fn generation(&self) -> Arc<Generation> {
        self.generation.share()
    }

    /// Call once, before any callback runs.
    pub fn connect(&self, owners: Box<dyn Owners>) {
        assert!(self.owners.set(owners).is_ok(), "plugins are connected once");
    }

    pub fn owners(&self) -> &dyn Owners {
        &**self.owners.get().expect("the server has connected")
    }

    /// It gives a value whenever a task that no cell has may be due.
    pub fn bell(&self) -> flume::Receiver<()> {
        self.bell.1.clone()
    }

    pub fn ring(&self) {
        let _ = self.bell.0.try_send(());
    }

    /// The first keys with a prefix in a plugin's global store.
    pub fn stored_keys(&self, plugin: &str, prefix: &str, most: usize) -> Vec<String> {
        let entries = self.stores.read().entries(plugin);
        let keys = entries.values.range(Arc::<str>::from(prefix)..).map(|(key, _)| key.to_string());
        keys.take_while(|key| key.starts_with(prefix)).take(most).collect()
    }

    /// Sets a world's time of day. The tasks that wait for a time of day follow the first world's.
    pub fn set_day_ticks(&self, token: &GlobalToken, world: &World, day_ticks: i64) {
        world.set_day_ticks(token, day_ticks);
        if world.id == WorldId::OVERWORLD {
            self.tasks.set_dial(day_ticks);
        }
    }

    /// Logs that something which a plugin has asked for did not happen.
    pub fn warn(&self, plugin: &str, message: &str) {
        let generation = self.generation();
        let entry = generation.plugins.get(plugin);
        if entry.is_none_or(|it| it.health.log.lock().has_room_for(plugin, message, Instant::now()))
        {
            tracing::warn!("[{plugin}] {message}");
        }
    }

    /// Call at the instant of each cut, with the epoch that begins.
    pub fn freeze(&self, epoch: Epoch, wants_everything: bool) {
        self.epoch.store(epoch.0, Ordering::Relaxed);
        if wants_everything {
            self.tasks.mark_all_unsaved();
        }
        *self.frozen_tasks.lock() = Some(self.tasks.freeze());
    }

    /// Writes the tasks that had changed by the last [`freeze`](Self::freeze). Any thread can.
    pub fn capture_tasks(&self, heap: &mut Heap) {
        for (id, task) in self.frozen_tasks.lock().take().into_iter().flatten() {
            records::save_task(heap, id, task.map(to_record));
        }
    }

    /// Writes what has changed in the global stores.
    pub fn capture(&self, heap: &mut Heap) {
        let stores = self.stores.read();
        let mut changed = std::mem::take(&mut *self.unsaved_keys.lock());
        if heap.wants_everything() {
            changed.extend(stores.iter().map(|(plugin, key, _)| (plugin.clone(), key.clone())));
        }
        for (plugin, key) in changed {
            let value = stores.get(&plugin, &key);
            records::save_plugin_value(heap, plugin, key, value);
        }
    }

    pub(crate) fn epoch(&self) -> Epoch {
        Epoch(self.epoch.load(Ordering::Relaxed))
    }
}
