//! Which code of which plugins is in force.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrane_world::EventKind;

use super::version::Version;
use crate::command::CommandSpec;
use crate::health::Health;
use crate::manifest::Handler;

/// The plugins at one moment. A callback runs wholly in one generation.
#[derive(Clone, Default)]
pub struct Generation {
    number: u64,
    pub(crate) plugins: BTreeMap<Arc<str>, Entry>,
    /// They are indexed by the kind of event.
    hooks: Vec<Vec<Hook>>,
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
pub(crate) struct Entry {
    pub(crate) version: Option<Arc<Version>>,
    pub(crate) status: PluginStatus,
    /// Its files are gone, and only its guards still run.
    pub(crate) is_deleted: bool,
    pub(crate) health: Arc<Health>,
}

#[derive(Clone)]
pub(crate) struct Hook {
    pub(crate) version: Arc<Version>,
    pub(crate) index: usize,
    pub(crate) handler: Handler,
    /// The handler fails closed and its plugin keeps failing, so it cancels without running.
    pub(crate) only_cancels: bool,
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

    pub(crate) fn running(&self, name: &str) -> Option<&Arc<Version>> {
        self.plugins
            .get(name)
            .filter(|entry| entry.status == PluginStatus::Running)?
            .version
            .as_ref()
    }

    pub(crate) fn find_task(&self, name: &str) -> Option<(&Version, usize)> {
        let (plugin, name) = name.split_once(':')?;
        let version = self.running(plugin)?;
        Some((version, version.manifest.tasks.iter().position(|known| known == name)?))
    }

    pub(crate) fn hooks(&self, kind: EventKind) -> impl Iterator<Item = &Hook> {
        self.hooks.get(kind as usize).into_iter().flatten()
    }

    /// Call after a change. Returns the bits for the kinds of event that have a handler.
    pub(crate) fn index(&mut self) -> u64 {
        self.number += 1;
        self.hooks = vec![Vec::new(); EventKind::Custom as usize + 1];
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
        for hooks in &mut self.hooks {
            hooks.sort_by(|a, b| b.handler.priority.total_cmp(&a.handler.priority));
        }
        self.hooks.iter().rfold(0, |bits, hooks| bits << 1 | u64::from(!hooks.is_empty()))
    }
}
