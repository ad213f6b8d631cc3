//! Installing, replacing and turning off plugins, all on the global tick.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use terrane_world::{Audience, Detail, Event, EventKind};

use super::generation::{Entry, Generation, PluginStatus};
use super::state::Plugins;
use super::tasks::UNKNOWN_TASK;
use super::version::Version;
use crate::code::Plugin;
use crate::global_access::GlobalAccess;
use crate::labels::CallbackLabels;
use crate::manifest::Manifest;
use crate::needs::{check_no_circle, is_plugin_name, load_order};
use crate::scope::Scope;

impl Plugins {
    /// Runs the `start` handlers of a new or changed plugin, and then puts its code in force
    /// everywhere at once. If they fail, the old code stays, and their data, scores, tasks and
    /// messages are taken back. A disabled plugin stays disabled.
    pub fn install(
        &self,
        global: &dyn GlobalAccess,
        manifest: Manifest,
        code: Arc<dyn Plugin>,
    ) -> Result<(), String> {
        let name = manifest.name.clone();
        if !is_plugin_name(&name) {
            return Err(format!(
                "a plugin's name takes 1 to 64 letters, digits, _ and -, so it cannot be {name:?}"
            ));
        }
        let old = self.entry(&name).unwrap_or_default();
        let labels = CallbackLabels::new(&self.labels, &manifest);
        let version = Version {
            number: self.generation().number(),
            manifest,
            code,
            health: old.health.clone(),
            labels,
        };
        let status =
            if old.status == PluginStatus::Disabled { old.status } else { PluginStatus::Running };
        if let Err(error) = self.put_in_force(global, Arc::new(version), status) {
            self.note_broken(global, &name, &error);
            return Err(error);
        }
        let mut log = old.health.log.lock();
        log.cpu_time += old.version.map_or(Duration::ZERO, |it| it.code.cpu_time());
        log.load_error = None;
        Ok(())
    }

    /// Installs every built-in plugin, in order but after those that it needs. The error names the first whose `start` fails and
    /// that is not among the `optional` ones, which are logged and skipped.
    pub fn install_built_in(
        &self,
        global: &dyn GlobalAccess,
        optional: &[String],
    ) -> Result<(), String> {
        let manifests = Vec::from_iter(self.built_in.iter().map(|(plugin, _)| plugin.manifest()));
        for index in load_order(&manifests) {
            let (manifest, code) = (manifests[index], self.built_in[index].0.clone());
            let name = &manifest.name;
            let find = |name: &str| manifests.iter().copied().find(|it| *it.name == *name);
            let installed = check_no_circle(manifest, find)
                .and_then(|()| self.install(global, manifest.clone(), code));
            let Err(error) = installed else { continue };
            if !optional.iter().any(|it| **it == **name) {
                return Err(format!("cannot start the plugin {name}: {error}"));
            }
            tracing::error!("Cannot start the plugin {name}: {error}");
        }
        Ok(())
    }

    /// Has the reports show why the newest source of a plugin is not in force.
    pub fn note_broken(&self, global: &dyn GlobalAccess, name: &str, error: &str) {
        let entry = self.entry(name).unwrap_or_default();
        entry.health.log.lock().load_error = Some(error.into());
        self.set_entry(global, name, Some(entry));
    }

    /// Stops a plugin whose files are gone, and says whether it is forgotten too. One with guards is
    /// not: those go on until it is disabled or installed again. Its data and durable tasks stay.
    pub fn remove(&self, global: &dyn GlobalAccess, name: &str) -> bool {
        self.raise_stop(global, Audience::Only(name));
        if let Some(others) = self.generation().dependants(name) {
            tracing::warn!("The plugin {name} is gone, so the calls of {others} to it will fail");
        }
        let mut entry = self.entry(name).unwrap_or_default();
        let has_guards =
            entry.version.iter().flat_map(|it| &it.manifest.handlers).any(|it| it.fails_closed);
        if entry.status == PluginStatus::Disabled || !has_guards {
            self.set_entry(global, name, None);
            return true;
        }
        entry.status = PluginStatus::SwitchedOff;
        entry.is_deleted = true;
        entry.health.log.lock().load_error =
            Some(format!("its files are gone; its guards stay until \"plugins disable {name}\""));
        self.set_entry(global, name, Some(entry));
        false
    }

    /// Starts or stops a plugin until the server restarts, and says whether that was a change.
    pub fn set_enabled(
        &self,
        global: &dyn GlobalAccess,
        name: &str,
        is_enabled: bool,
    ) -> Result<bool, String> {
        let entry = self.entry(name).ok_or_else(|| format!("There is no plugin {name}"))?;
        if entry.is_deleted && is_enabled {
            return Err(format!("The files of the plugin {name} are gone; put them back first"));
        } else if entry.is_deleted {
            self.set_entry(global, name, None);
            return Ok(true);
        }
        let status = if is_enabled { PluginStatus::Running } else { PluginStatus::Disabled };
        let version = entry
            .version
            .ok_or_else(|| format!("The plugin {name} has not loaded; mend it first"))?;
        if !is_enabled
            && entry.status != status
            && let Some(others) = self.generation().dependants(name)
        {
            return Err(format!("The plugin {name} is needed; disable {others} first"));
        }
        if entry.status != status {
            self.raise_stop(global, Audience::Only(name));
            self.put_in_force(global, version, status)?;
        }
        Ok(entry.status != status)
    }

    /// Raises `stop`, once. After it no task starts, and no plugin starts or stops.
    pub fn stop(&self, global: &dyn GlobalAccess) {
        self.raise_stop(global, Audience::All);
        self.have_stopped.store(true, Ordering::Release);
    }

    /// Switches off a plugin that keeps failing, unless it has another version by now.
    pub fn switch_off(&self, global: &dyn GlobalAccess, name: &str, version: u64) {
        if self.generation().running(name).is_some_and(|it| it.number == version) {
            tracing::error!(
                "The plugin {name} keeps failing, so it is switched off, and still refuses what it guarded; mend and save it, or use \"plugins enable {name}\""
            );
            let entry =
                self.entry(name).map(|entry| Entry { status: PluginStatus::SwitchedOff, ..entry });
            self.set_entry(global, name, entry);
        }
    }

    fn raise_stop(&self, global: &dyn GlobalAccess, audience: Audience<'_>) {
        if !self.have_stopped.load(Ordering::Acquire) {
            let mut event = Event::new(EventKind::Stop, None, Detail::None);
            self.generation().raise(&mut Scope::on_global(self, global), &mut event, audience);
        }
    }

    fn put_in_force(
        &self,
        global: &dyn GlobalAccess,
        version: Arc<Version>,
        status: PluginStatus,
    ) -> Result<(), String> {
        if self.have_stopped.load(Ordering::Acquire) {
            return Err("The server is stopping".into());
        }
        if status == PluginStatus::Running {
            self.generation().check_links(&version.manifest)?;
        }
        let name = &version.manifest.name;
        let entry = Entry {
            version: Some(version.clone()),
            status,
            is_deleted: false,
            health: version.health.clone(),
        };
        let mut next = Generation::clone(&self.generation());
        let is_reload = next
            .plugins
            .insert(name.clone(), entry.clone())
            .is_some_and(|old| old.version.is_some());
        next.index();

        let mut event = Event::new(EventKind::Start, None, Detail::Start { is_reload });
        let mut scope = Scope::for_start(self, global);
        let fault = next.raise(&mut scope, &mut event, Audience::Only(name));
        let effects = scope.into_start_effects();
        if let Some(fault) = fault {
            effects.take_back(self, global);
            return Err(fault.message);
        }
        version.health.forgive();
        self.set_entry(global, name, Some(entry));
        effects.release(self);
        next.warn_of_idle_handlers(&version.manifest);

        for parked in self.parked_tasks() {
            if &*parked.reason == UNKNOWN_TASK && next.find_task(&parked.task).is_some() {
                self.unpark_task(parked.id, true);
            }
        }
        Ok(())
    }

    fn entry(&self, name: &str) -> Option<Entry> {
        self.generation().plugins.get(name).cloned()
    }

    fn set_entry(&self, global: &dyn GlobalAccess, name: &str, entry: Option<Entry>) {
        let listened = self.generation.write(global.token(), |generation| {
            match entry {
                Some(entry) => generation.plugins.insert(name.into(), entry),
                None => generation.plugins.remove(name),
            };
            generation.index()
        });
        self.listened.store(listened, Ordering::Release);
        global.plugins_changed();
    }
}
