//! Installing, replacing, turning off and reporting on plugins, all on the global tick.

use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use terrane_regions::{JobId, Tally};

use super::event::Audience;
use super::registry::{Entry, Version};
use super::task::UNKNOWN;
use super::{
    Detail, Event, EventKind, Generation, Manifest, Plugin, PluginSource, PluginStatus, Scope,
    Target,
};
use crate::profile::Labelled;
use crate::{Game, Global, LoadError};

/// How long closing waits for the teleports and commands that `stop` handlers have asked for.
const STOP_BEATS: u32 = 30;

/// How a plugin has been doing since the server started.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct PluginReport {
    pub name: Arc<str>,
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
#[allow(missing_docs)]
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

impl Game {
    /// Every plugin, by name.
    pub fn plugin_reports(&self) -> Vec<PluginReport> {
        let report = |(name, Entry { version, status, conduct, .. }): (&Arc<str>, &Entry)| {
            let log = conduct.log.lock();
            PluginReport {
                name: name.clone(),
                status: *status,
                errors: log.errors,
                last_error: log.last_error.clone(),
                load_error: log.load_error.clone(),
                cpu_time: log.cpu_time
                    + version.as_ref().map_or(Duration::ZERO, |it| it.code.cpu_time()),
                tasks: self.plugins.agenda.tally(name),
            }
        };
        self.plugins().plugins.iter().map(report).collect()
    }

    /// Each plugin that has something in the save but is not loaded, and what it has. It reads the
    /// disk, so it is for start-up only.
    pub fn missing_plugins(&self) -> Result<Vec<(Arc<str>, String)>, LoadError> {
        let generation = self.plugins();
        let is_loaded =
            |name: &str| generation.plugins.get(name).is_some_and(|it| it.version.is_some());
        let missing = self.saved_plugins()?.into_iter().filter(|(name, _)| !is_loaded(name));
        Ok(missing.map(|(name, kept)| (name, Vec::from_iter(kept).join(", "))).collect())
    }

    /// The tasks that wait for an operator, oldest first. Their plugins may be gone.
    pub fn parked_tasks(&self) -> Vec<ParkedTask> {
        let parked = self.plugins.agenda.parked().into_iter().map(|(id, it)| ParkedTask {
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

impl Global {
    /// Runs the `start` handlers of a new or changed plugin, and then puts its code in force
    /// everywhere at once. If they fail, the old code stays, and their data, scores, tasks and
    /// messages are taken back. A disabled plugin stays disabled.
    pub fn install_plugin(&self, manifest: Manifest, code: Arc<dyn Plugin>) -> Result<(), String> {
        let name = manifest.name.clone();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=64).contains(&name.len()) || !name.bytes().all(is_plain) {
            return Err(format!(
                "a plugin's name takes 1 to 64 letters, digits, _ and -, so it cannot be {name:?}"
            ));
        }
        let old = self.game().plugins().plugins.get(&name).cloned().unwrap_or_default();
        let code = Arc::new(Labelled::new(&self.game().profiler.labels, &manifest, code));
        let version = Arc::new(Version { manifest, code, conduct: old.conduct.clone() });
        let status =
            if old.status == PluginStatus::Disabled { old.status } else { PluginStatus::Running };
        self.put_in_force(&name, version, status)
            .inspect_err(|error| self.note_broken_plugin(&name, error))?;
        let mut log = old.conduct.log.lock();
        log.cpu_time += old.version.map_or(Duration::ZERO, |it| it.code.cpu_time());
        log.load_error = None;
        Ok(())
    }

    /// Has `plugins` show why the newest source of a plugin is not in force.
    pub fn note_broken_plugin(&self, name: &str, error: &str) {
        self.change_plugins(|it| {
            it.plugins.entry(name.into()).or_default().conduct.log.lock().load_error =
                Some(error.into())
        });
    }

    /// Stops a plugin whose files are gone, and says whether it is forgotten too. One with guards is
    /// not: those go on until it is disabled or installed again. Its data and durable tasks stay.
    pub fn remove_plugin(&self, name: &str) -> bool {
        self.raise_stop(name);
        let mut entry = self.game().plugins().plugins.get(name).cloned().unwrap_or_default();
        let mut handlers = entry.version.iter().flat_map(|it| &it.manifest.handlers);
        if entry.status == PluginStatus::Disabled || !handlers.any(|it| it.fails_closed) {
            self.change_plugins(|it| _ = it.plugins.remove(name));
            return true;
        }
        entry.status = PluginStatus::SwitchedOff;
        entry.is_deleted = true;
        entry.conduct.log.lock().load_error =
            Some(format!("its files are gone; its guards stay until \"plugins disable {name}\""));
        self.change_plugins(|it| _ = it.plugins.insert(name.into(), entry));
        false
    }

    /// Starts or stops a plugin until the server restarts, and says whether that was a change.
    pub fn set_plugin_enabled(&self, name: &str, is_enabled: bool) -> Result<bool, String> {
        let entry = self.game().plugins().plugins.get(name).cloned();
        let entry = entry.ok_or_else(|| format!("There is no plugin {name}"))?;
        if entry.is_deleted && is_enabled {
            return Err(format!("The files of the plugin {name} are gone; put them back first"));
        } else if entry.is_deleted {
            self.change_plugins(|it| _ = it.plugins.remove(name));
            return Ok(true);
        }
        let status = if is_enabled { PluginStatus::Running } else { PluginStatus::Disabled };
        let version = entry
            .version
            .ok_or_else(|| format!("The plugin {name} has not loaded; mend it first"))?;
        if entry.status != status {
            self.raise_stop(name);
            self.put_in_force(&version.manifest.name.clone(), version, status)?;
        }
        Ok(entry.status != status)
    }

    /// Sets where [`reload_plugin`](Self::reload_plugin) gets code from.
    pub fn set_plugin_source(&self, source: Rc<dyn PluginSource>) {
        self.desk().source.replace(Some(source));
    }

    /// Reads a plugin again and installs it.
    pub async fn reload_plugin(&self, name: &str) -> Result<(), String> {
        let source = self.desk().source.borrow().clone().ok_or("This server loads no scripts")?;
        source.reload(self.clone(), name.to_owned()).await
    }

    /// Lets a parked task run again, or else drops it. Says whether it was parked.
    pub fn unpark_task(&self, id: JobId, runs_again: bool) -> bool {
        self.game().plugins.ring();
        self.game().plugins.agenda.unpark(id, runs_again)
    }

    /// For closing. No task starts after this, and no plugin starts or stops.
    pub(crate) async fn stop_plugins(&self) {
        self.hold_tasks();
        if !self.game().plugins.have_stopped.swap(true, Ordering::AcqRel) {
            self.run_stop_handlers(Audience::All);
        }
        let plugins = &self.game().plugins;
        for _ in 0..STOP_BEATS {
            if plugins.turns.is_empty() && plugins.errands.0.is_empty() {
                return;
            }
            self.sleep(1).await;
        }
        tracing::warn!(
            "The server stops with teleports, damage or commands of plugins still waiting"
        );
    }

    fn raise_stop(&self, name: &str) {
        if !self.game().plugins.have_stopped.load(Ordering::Acquire) {
            self.run_stop_handlers(Audience::Plugin(name));
        }
    }

    fn run_stop_handlers(&self, audience: Audience<'_>) {
        let mut event = Event::new(EventKind::Stop, None, Detail::None);
        self.game().plugins().raise(&mut Scope::on_global(self), &mut event, audience);
    }

    /// Does nothing if the plugin has other code by now.
    pub(super) fn switch_off(&self, name: &str, code: &Weak<dyn Plugin>) {
        if self
            .game()
            .plugins()
            .running(name)
            .is_some_and(|it| Weak::ptr_eq(&Arc::downgrade(&it.code), code))
        {
            tracing::error!(
                "The plugin {name} keeps failing, so it is switched off, and still refuses what it guarded; mend and save it, or use \"plugins enable {name}\""
            );
            self.change_plugins(|it| {
                it.plugins.entry(name.into()).or_default().status = PluginStatus::SwitchedOff
            });
        }
    }

    fn put_in_force(
        &self,
        name: &Arc<str>,
        version: Arc<Version>,
        status: PluginStatus,
    ) -> Result<(), String> {
        if self.game().plugins.have_stopped.load(Ordering::Acquire) {
            return Err("The server is stopping".into());
        }
        let (conduct, mut next) =
            (version.conduct.clone(), Generation::clone(&self.game().plugins()));
        let entry = Entry { version: Some(version.clone()), status, is_deleted: false, conduct };
        let is_reload =
            next.plugins.insert(name.clone(), entry).is_some_and(|old| old.version.is_some());
        next.index();
        let mut event = Event::new(EventKind::Start, None, Detail::Start { is_reload });
        let mut scope = Scope::for_start(self, name);
        let fault = next.raise(&mut scope, &mut event, Audience::Plugin(name));
        let effects = scope.into_start_effects();
        if let Some(fault) = fault {
            effects.take_back(self, name);
            return Err(fault.message);
        }
        version.conduct.forgive();
        self.change_plugins(|generation| *generation = next);
        effects.release(self);
        let generation = self.game().plugins();
        for parked in self.game().parked_tasks().iter().filter(|it| &*it.reason == UNKNOWN) {
            if generation.find_task(&parked.task).is_some() {
                self.unpark_task(parked.id, true);
            }
        }
        Ok(())
    }

    fn change_plugins(&self, change: impl FnOnce(&mut Generation)) {
        let plugins = &self.game().plugins;
        let listened = plugins.generation.write(self.token(), |generation| {
            change(generation);
            generation.index()
        });
        plugins.listened.store(listened, Ordering::Release);
        self.refresh_commands();
    }
}
