//! What operators are told about plugins.

use std::sync::Arc;
use std::time::Duration;

use terrane_records as records;
use terrane_regions::{JobId, Tally};
use terrane_store::Store;

use super::generation::{Entry, PluginStatus};
use super::state::Plugins;
use crate::manifest::Capability;
use crate::needs::{Need, PluginVersion};
use crate::task::Target;

/// How a plugin has been doing since the server started.
#[derive(Clone, Debug)]
pub struct PluginReport {
    pub name: Arc<str>,
    pub version: Option<PluginVersion>,
    pub needs: Vec<Need>,
    /// What it has declared.
    pub uses: Option<Vec<Capability>>,
    /// What it has used so far while it declared nothing.
    pub undeclared: Vec<Capability>,
    pub status: PluginStatus,
    pub errors: u64,
    pub last_error: Option<String>,
    /// Why the newest source is not the code in force.
    pub load_error: Option<String>,
    pub cpu_time: Duration,
    /// The tasks that it has scheduled.
    pub tasks: Tally,
}

/// A durable task that has failed, or that no running plugin has.
#[derive(Clone, Debug)]
pub struct ParkedTask {
    pub id: JobId,
    /// The plugin that scheduled it.
    pub plugin: Arc<str>,
    /// As `PLUGIN:TASK`.
    pub task: Arc<str>,
    pub on: Target,
    pub args_json: Arc<str>,
    pub reason: Arc<str>,
}

impl Plugins {
    /// Every plugin, by name.
    pub fn reports(&self) -> Vec<PluginReport> {
        let report = |(name, Entry { version, status, health, .. }): (&Arc<str>, &Entry)| {
            let log = health.log.lock();
            PluginReport {
                name: name.clone(),
                version: version.as_ref().and_then(|it| it.manifest.version.clone()),
                needs: version.iter().flat_map(|it| it.manifest.needs.clone()).collect(),
                uses: version.as_ref().and_then(|it| it.manifest.uses.clone()),
                undeclared: log.undeclared.iter().copied().collect(),
                status: *status,
                errors: log.errors,
                last_error: log.last_error.clone(),
                load_error: log.load_error.clone(),
                cpu_time: log.cpu_time
                    + version.as_ref().map_or(Duration::ZERO, |it| it.code.cpu_time()),
                tasks: self.tasks.tally(name),
            }
        };
        self.generation().plugins.iter().map(report).collect()
    }

    /// Each plugin that has something in the save but is not loaded, and what it has. It reads the
    /// disk, so it is for start-up only.
    pub fn missing(&self, store: &Store) -> Result<Vec<(Arc<str>, String)>, records::LoadError> {
        let generation = self.generation();
        let is_loaded =
            |name: &str| generation.plugins.get(name).is_some_and(|it| it.version.is_some());
        let missing =
            records::saved_plugins(store)?.into_iter().filter(|(name, _)| !is_loaded(name));
        Ok(missing.map(|(name, kept)| (name, Vec::from_iter(kept).join(", "))).collect())
    }

    /// The tasks that wait for an operator, oldest first. Their plugins may be gone.
    pub fn parked_tasks(&self) -> Vec<ParkedTask> {
        let parked = self.tasks.parked().into_iter().map(|(id, it)| ParkedTask {
            id,
            plugin: it.job.owner.clone(),
            task: it.job.name.clone(),
            on: it.job.on,
            args_json: it.job.args.json.clone(),
            reason: it.parked.unwrap_or_default(),
        });
        parked.collect()
    }
}
