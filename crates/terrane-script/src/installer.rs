//! Puts what has been compiled in force, on the global tick, each plugin after those that it needs.

use std::collections::{BTreeMap, BTreeSet};

use flume::Sender;
use terrane_plugins::{Manifest, check_no_circle, load_order};
use terrane_server::Global;

use crate::Script;
use crate::error::{ScriptError, one_line};

pub(crate) type Answer = Sender<Result<(), String>>;

pub(crate) struct Update {
    pub(crate) name: String,
    /// `None` if its files are gone.
    pub(crate) script: Option<Result<Script, ScriptError>>,
    /// With nobody to answer, the outcome is logged.
    pub(crate) answer: Option<Answer>,
}

pub(crate) struct Installer {
    global: Global,
    /// The server's plugins that came from the folder, broken or not. The others are Rust's.
    scripts: BTreeSet<String>,
    /// Each of these lacks a plugin that it needs, and starts once that has.
    waiting: BTreeMap<String, Script>,
}

impl Update {
    fn manifest(&self) -> Option<&Manifest> {
        Some(self.script.as_ref()?.as_ref().ok()?.manifest())
    }
}

pub(crate) fn in_load_order(updates: Vec<Update>) -> Vec<Update> {
    let nothing = Manifest::default();
    let order =
        load_order(&Vec::from_iter(updates.iter().map(|it| it.manifest().unwrap_or(&nothing))));
    let mut updates = Vec::from_iter(updates.into_iter().map(Some));
    order.into_iter().filter_map(|index| updates[index].take()).collect()
}

impl Installer {
    pub(crate) fn new(global: Global) -> Self {
        Self { global, scripts: BTreeSet::new(), waiting: BTreeMap::new() }
    }

    /// No `start` handler runs unless all that must load have compiled. The error has each plugin that
    /// is not optional and has failed, with the reason.
    pub(crate) fn start(
        &mut self,
        updates: Vec<Update>,
        optional: &[String],
    ) -> Result<(), Vec<(String, String)>> {
        let mut failures = Vec::new();
        let find = |name: &str| updates.iter().find(|it| it.name == name)?.manifest();
        for Update { name, script, .. } in updates.iter().filter(|it| !optional.contains(&it.name))
        {
            let checked = match script {
                Some(Ok(script)) => check_no_circle(script.manifest(), find),
                Some(Err(error)) => Err(error.to_string()),
                None => Ok(()),
            };
            failures.extend(checked.err().map(|error| (one_line(name), error)));
        }
        if !failures.is_empty() {
            return Err(failures);
        }
        for Update { name, script, .. } in in_load_order(updates) {
            let (is_optional, name) = (optional.contains(&name), one_line(&name));
            match self.change(&name, script, true) {
                Err(error) if !is_optional => return Err(vec![(name, error)]),
                outcome => log(&name, outcome),
            }
        }
        Ok(())
    }

    pub(crate) fn apply(&mut self, Update { name, script, answer }: Update) {
        let name = one_line(&name);
        match (self.change(&name, script, answer.is_none()), answer) {
            (outcome, Some(answer)) => _ = answer.send(outcome.map(drop)),
            (outcome, None) => log(&name, outcome),
        }
    }

    /// Call after updates and now and then, since an operator can enable what a plugin waits for.
    pub(crate) fn start_those_that_waited(&mut self) {
        while let Some((name, script)) = self.take_one_that_can_start() {
            log(&name, script.install(&self.global).map(|()| "Loaded"));
        }
    }

    fn take_one_that_can_start(&mut self) -> Option<(String, Script)> {
        let generation = self.global.plugins().generation();
        self.waiting
            .extract_if(.., |_, script| generation.unmet_need(script.manifest()).is_none())
            .next()
    }

    fn change(
        &mut self,
        name: &str,
        script: Option<Result<Script, ScriptError>>,
        may_unload: bool,
    ) -> Result<&'static str, String> {
        let plugins = self.global.plugins();
        let is_new = !self.scripts.contains(name);
        if is_new && plugins.reports().iter().any(|it| &*it.name == name) {
            return Err(format!("{name} is the name of a plugin that is built into this server"));
        }
        if script.is_some() || may_unload {
            self.waiting.remove(name);
        }
        let Some(script) = script else {
            if !may_unload || is_new {
                return Err(format!("there is no {name}.luau or {name}/init.luau"));
            } else if !plugins.remove(&self.global, name) {
                return Err(format!(
                    "its files are gone, so it is switched off; its guards stay until \"plugins disable {name}\""
                ));
            }
            self.scripts.remove(name);
            return Ok("Unloaded");
        };
        self.scripts.insert(name.to_owned());
        let error = match script {
            Ok(script) => match plugins.generation().unmet_need(script.manifest()) {
                None => {
                    return script
                        .install(&self.global)
                        .map(|()| if is_new { "Loaded" } else { "Reloaded" });
                }
                Some(unmet) => {
                    let find = |name: &str| Some(self.waiting.get(name)?.manifest());
                    let circle = check_no_circle(script.manifest(), find).err();
                    self.waiting.insert(name.to_owned(), script);
                    circle.unwrap_or(unmet)
                }
            },
            Err(error) => error.to_string(),
        };
        plugins.note_broken(&self.global, name, &error);
        Err(error)
    }
}

fn log(name: &str, outcome: Result<&str, String>) {
    match outcome {
        Ok(done) => tracing::info!("{done} the plugin {name}"),
        Err(error) => tracing::error!("Cannot load the plugin {name}: {error}"),
    }
}
