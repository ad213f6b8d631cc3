//! Installs the plugin under test, and keeps every error that it raises.

use std::sync::Arc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use parking_lot::Mutex;
use terrane_plugins::{Fault, Invocation, Manifest, Plugin, Scope};
use terrane_server::{Global, PluginSource};
use terrane_world::{Event, Stored};

use crate::sources::Sources;
use crate::{Limits, Script};

/// Further ones add nothing to a report.
const MAX_FAULTS: usize = 1000;

pub(super) type Faults = Arc<Mutex<Vec<String>>>;

/// The plugin's files as they were when the tool started.
pub(super) struct Recorder {
    pub(super) sources: Sources,
    pub(super) faults: Faults,
}

struct Recorded {
    script: Script,
    faults: Faults,
}

impl Recorder {
    pub(super) fn install(&self, global: &Global) -> Result<Manifest, String> {
        let script = Script::compile(&self.sources, Limits::default());
        let script = script.map_err(|error| error.to_string())?;
        let manifest = script.manifest().clone();
        let recorded = Recorded { script, faults: self.faults.clone() };
        global.plugins().install(global, manifest.clone(), Arc::new(recorded)).map(|()| manifest)
    }
}

impl PluginSource for Recorder {
    fn reload(&self, global: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>> {
        let outcome = match name == self.sources.name {
            true => self.install(&global).map(drop),
            false => Err(format!("there is no {name}.luau or {name}/init.luau")),
        };
        Box::pin(std::future::ready(outcome))
    }
}

impl Recorded {
    fn note(&self, outcome: Result<(), Fault>) -> Result<(), Fault> {
        outcome.inspect_err(|fault| {
            let mut faults = self.faults.lock();
            if faults.len() < MAX_FAULTS {
                faults.push(fault.message.clone());
            }
        })
    }
}

impl Plugin for Recorded {
    fn handle(
        &self,
        handler: usize,
        scope: &mut Scope<'_>,
        event: &mut Event,
    ) -> Result<(), Fault> {
        self.note(self.script.handle(handler, scope, event))
    }

    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault> {
        self.note(self.script.run_task(task, scope, args, error))
    }

    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_>,
        call: &mut Invocation,
    ) -> Result<(), Fault> {
        self.note(self.script.run_command(command, scope, call))
    }

    fn cpu_time(&self) -> Duration {
        self.script.cpu_time()
    }
}
