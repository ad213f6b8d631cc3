//! Which code of which plugins is in force.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use terrane_regions::{Agenda, CellPos, JobId};
use terrane_sync::{GlobalOwner, Swmr};

use super::conduct::Conduct;
use super::turns::TurnCounts;
use super::{
    Attached, CommandSpec, EventKind, Handler, Manifest, Plugin, Refusal, RefusalKind, Task,
};
use crate::Game;
use crate::background::Background;
use crate::global::Errand;

/// Messages, teleports and the like on their way to the global tick. Beyond it a call is refused.
pub(super) const QUEUE_ERRANDS: usize = 65_536;

/// What all threads share about plugins.
pub(crate) struct Plugins {
    pub(crate) generation: Swmr<Generation>,
    /// A bit for each kind of event that has a handler.
    pub(super) listened: AtomicU32,
    pub(crate) agenda: Agenda<Task>,
    /// The server is closing, and the plugins have been told.
    pub(super) have_stopped: AtomicBool,
    pub(crate) stores: Swmr<Attached>,
    pub(super) errands: (flume::Sender<Errand>, flume::Receiver<Errand>),
    pub(super) turns: TurnCounts,
    /// Rung when a task may be ready.
    pub(super) bell: (flume::Sender<()>, flume::Receiver<()>),
    /// Cells that have loaded since the global tick last looked.
    pub(super) loaded: Mutex<FxHashSet<CellPos>>,
    pub(super) async_pool: OnceLock<std::io::Result<Background>>,
}

/// The plugins at one moment. A callback runs wholly in one generation.
#[derive(Clone, Default)]
pub struct Generation {
    pub(super) number: u64,
    pub(super) plugins: BTreeMap<Arc<str>, Entry>,
    hooks: [Vec<Hook>; EventKind::ALL.len()],
}

/// Whether a plugin's code runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PluginStatus {
    /// It does.
    Running,
    /// An operator has turned it off.
    Disabled,
    /// It kept failing, or it guards something and its files are gone. Its tasks and commands do not
    /// run, but it still refuses what it guarded.
    SwitchedOff,
    /// No version of it has loaded.
    #[default]
    Broken,
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) version: Option<Arc<Version>>,
    pub(super) status: PluginStatus,
    /// Its files are gone, and only its guards still run.
    pub(super) is_deleted: bool,
    pub(super) conduct: Arc<Conduct>,
}

pub(super) struct Version {
    pub(super) manifest: Manifest,
    pub(super) code: Arc<dyn Plugin>,
    pub(super) conduct: Arc<Conduct>,
}

#[derive(Clone)]
pub(super) struct Hook {
    pub(super) version: Arc<Version>,
    pub(super) index: usize,
    pub(super) handler: Handler,
    /// The handler fails closed and its plugin keeps failing, so it cancels without running.
    pub(super) only_cancels: bool,
}

impl Plugins {
    pub(crate) fn new(owner: &GlobalOwner, agenda: Agenda<Task>, stores: Attached) -> Self {
        Self {
            generation: Swmr::new(owner, Generation::default()),
            listened: AtomicU32::new(0),
            agenda,
            have_stopped: AtomicBool::new(false),
            stores: Swmr::new(owner, stores),
            errands: flume::bounded(QUEUE_ERRANDS),
            turns: TurnCounts::default(),
            bell: flume::bounded(1),
            loaded: Mutex::default(),
            async_pool: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn listen_for(&self, kind: EventKind) -> bool {
        self.listened.load(Ordering::Acquire) >> kind as u32 & 1 != 0
    }

    pub(crate) fn note_loaded(&self, cell: CellPos) {
        self.loaded.lock().insert(cell);
        self.ring();
    }

    /// No task starts after `stop`, not even one that was on its way.
    pub(super) fn claim(&self, id: JobId) -> Option<Arc<Task>> {
        if self.have_stopped.load(Ordering::Acquire) { None } else { self.agenda.claim(id) }
    }

    pub(super) fn ring(&self) {
        let _ = self.bell.0.try_send(());
    }

    /// Has the global tick run `errand` soon, in the order of asking. It is not saved.
    pub(super) fn later(&self, errand: Errand) -> Result<(), Refusal> {
        self.errands.0.try_send(errand).map_err(|_| too_many_errands())
    }
}

pub(super) fn too_many_errands() -> Refusal {
    RefusalKind::Busy.because("too many messages and teleports wait for the global tick")
}

impl Game {
    /// The plugins as they are now.
    pub fn plugins(&self) -> Arc<Generation> {
        self.plugins.generation.share()
    }
}

impl Generation {
    /// It grows with every change to the plugins.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The commands of the running plugins, each with its plugin's name.
    pub fn commands(&self) -> impl Iterator<Item = (&Arc<str>, &CommandSpec)> {
        let running = self.plugins.keys().filter_map(|name| self.running(name));
        running.flat_map(|it| it.manifest.commands.iter().map(|spec| (&it.manifest.name, spec)))
    }

    pub(super) fn running(&self, name: &str) -> Option<&Arc<Version>> {
        self.plugins
            .get(name)
            .filter(|entry| entry.status == PluginStatus::Running)?
            .version
            .as_ref()
    }

    pub(super) fn hooks(&self, kind: EventKind) -> impl Iterator<Item = &Hook> {
        self.hooks[kind as usize].iter()
    }

    /// Call after a change. Returns the bits for [`Plugins::listened`].
    pub(super) fn index(&mut self) -> u32 {
        self.number += 1;
        self.hooks = Default::default();
        for entry in self.plugins.values() {
            let Some(version) = &entry.version else { continue };
            for (index, &handler) in version.manifest.handlers.iter().enumerate() {
                let listens = match entry.status {
                    PluginStatus::Running => true,
                    PluginStatus::SwitchedOff if entry.is_deleted => handler.fails_closed,
                    PluginStatus::SwitchedOff => handler.kind.is_cancellable(),
                    PluginStatus::Disabled | PluginStatus::Broken => false,
                };
                let only_cancels = entry.status == PluginStatus::SwitchedOff
                    && !entry.is_deleted
                    && handler.fails_closed;
                if listens {
                    let hook = Hook { version: version.clone(), index, handler, only_cancels };
                    self.hooks[handler.kind as usize].push(hook);
                }
            }
        }
        self.hooks.iter_mut().for_each(|hooks| {
            hooks.sort_by(|a, b| b.handler.priority.total_cmp(&a.handler.priority))
        });
        self.hooks.iter().rfold(0, |bits, hooks| bits << 1 | u32::from(!hooks.is_empty()))
    }
}
