//! Numbers for plugins' callbacks, so that a thread can tell the profiler which one it runs with one store.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::manifest::{Callback, Manifest};

/// A name keeps its number through reloads. Names beyond this many in one run get none.
const MAX_LABELS: usize = 1 << 16;

#[derive(Default)]
pub struct Labels(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// Label 1 is the first.
    names: Vec<(Arc<str>, Arc<str>)>,
    labels: FxHashMap<(Arc<str>, Arc<str>), u32>,
}

/// The labels of one version of a plugin.
pub(crate) struct CallbackLabels {
    handlers: Vec<u32>,
    tasks: Vec<u32>,
    commands: Vec<u32>,
    services: Vec<u32>,
}

impl Labels {
    /// The name of the plugin, and that of the callback, as in `task grind`.
    pub fn get(&self, label: u32) -> Option<(Arc<str>, Arc<str>)> {
        let index = label.checked_sub(1)?;
        self.0.lock().names.get(index as usize).cloned()
    }

    pub(crate) fn add(&self, plugin: &Manifest, callback: &str) -> u32 {
        let name = (plugin.name.clone(), callback.into());
        let Table { names, labels } = &mut *self.0.lock();
        if names.len() < MAX_LABELS && !labels.contains_key(&name) {
            names.push(name.clone());
            labels.insert(name.clone(), names.len() as u32);
        }
        labels.get(&name).copied().unwrap_or(0)
    }
}

impl CallbackLabels {
    pub(crate) fn new(labels: &Labels, manifest: &Manifest) -> Self {
        let add = |kind: &str, name: &str| labels.add(manifest, &format!("{kind} {name}"));
        Self {
            handlers: (0..manifest.handlers.len())
                .map(|it| add("event", manifest.event_of(it)))
                .collect(),
            services: manifest.services.iter().map(|name| add("service", name)).collect(),
            tasks: manifest.tasks.iter().map(|name| add("task", name)).collect(),
            commands: manifest.commands.iter().map(|it| add("command", &it.name)).collect(),
        }
    }

    #[inline]
    pub(crate) fn of(&self, callback: Callback) -> u32 {
        match callback {
            Callback::Handler(index) => self.handlers[index],
            Callback::Task(index) => self.tasks[index],
            Callback::Command(index) => self.commands[index],
            Callback::Service(index) => self.services[index],
        }
    }
}
